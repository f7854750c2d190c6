"""Takes a command apart as far as is possible without knowing the server's commands."""

from typing import NamedTuple

from gymcraft._errors import BadInputError

# How many words follow a clause of `execute`, by its first words. The longest match counts.
_CLAUSES = {
    "align": 1, "anchored": 1, "as": 1, "at": 1, "facing": 3, "in": 1, "on": 1, "positioned": 3,
    "positioned as": 1, "positioned over": 1, "rotated": 2, "summon": 1,
    "if biome": 4, "if block": 4, "if blocks": 10, "if data block": 4, "if data entity": 2,
    "if data storage": 2, "if dimension": 1, "if entity": 1, "if function": 1, "if items block": 5,
    "if items entity": 3, "if loaded": 3, "if predicate": 1, "if score": 5, "if stopwatch": 2,
    "store block": 6, "store bossbar": 2, "store entity": 4, "store score": 2, "store storage": 4,
}  # fmt: skip


class Chain(NamedTuple):
    clauses: list[list[str]]  # of every `execute` that leads to the command, in order
    command: list[str]  # the words after the last `run`; none if the line ends in a test


def words_of(line: str) -> list[str]:
    """Splits at the spaces outside quotes and brackets. Joined by spaces, the words are the line again."""
    words, start, depth, quote, escaped = [], 0, 0, "", False
    for at, letter in enumerate(line):
        if escaped:
            escaped = False
        elif quote:
            escaped, quote = letter == "\\", "" if letter == quote else quote
        elif letter in "\"'" and (depth or at == start):
            quote = letter
        elif letter in "[]{}":
            depth = depth + 1 if letter in "[{" else max(0, depth - 1)
        elif letter == " " and not depth:
            words.append(line[start:at])
            start = at + 1
    return [*words, line[start:]]


def chain_of(line: str) -> Chain:
    """Raises `BadInputError` for a clause that vanilla lacks, since what it hides cannot be known."""
    words, clauses = words_of(line), []
    while words and words[0].removeprefix("minecraft:") == "execute":
        words = words[1:]
        while words and words[0] != "run":
            size = _clause_size(words)
            clauses.append(words[:size])
            words = words[size:]
        words = words[1:]
    return Chain(clauses, words)


def _clause_size(words: list[str]) -> int:
    is_store = words[0] == "store"  # and then `result` or `success`
    head = ["if" if words[0] == "unless" else words[0], *words[1 + is_store : 3]]
    if head[:2] == ["if", "score"] and words[4:5] == ["matches"]:
        return 6
    for length in (3, 2, 1):
        if len(head) >= length and (key := " ".join(head[:length])) in _CLAUSES:
            return length + is_store + _CLAUSES[key]
    raise BadInputError(f"execute has no clause {' '.join(words[:2])!r:.60}")
