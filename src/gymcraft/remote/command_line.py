"""Takes a command apart as far as is possible without knowing the server's commands."""

import re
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
_MARKS = re.compile(r"""[ "'\[\]{}]""")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|.*""", re.DOTALL)  # an open one has no end


class Chain(NamedTuple):
    clauses: list[list[str]]  # of every `execute` that leads to the command, in order
    command: list[str]  # the words after the last `run`; none if the line ends in a test


def words_of(line: str) -> list[str]:
    """Splits at the spaces outside quotes and brackets. Joined by spaces, the words are the line again."""
    words, start = [], 0
    while start <= len(line):
        words.append(_word(line, start))
        start += len(words[-1]) + 1
    return words


def chain_of(line: str) -> Chain:
    """Looks through `return run` too.

    Raises `BadInputError` for a clause that vanilla lacks, since what it hides cannot be known.
    """
    clauses: list[list[str]] = []
    at, in_execute = 0, False
    while at <= len(line):
        word = _word(line, at)
        if in_execute and word != "run":
            clauses.append(_clause(line, at))
            word = " ".join(clauses[-1])
        elif in_execute or word.removeprefix("minecraft:") == "execute":
            in_execute = not in_execute
        elif word.removeprefix("minecraft:") == "return" and line.startswith(" run ", at + len(word)):
            word += " run"
        else:
            return Chain(clauses, words_of(line[at:]))
        at += len(word) + 1
    return Chain(clauses, [])


def _word(line: str, start: int) -> str:
    at, depth = start, 0
    while mark := _MARKS.search(line, at):
        at = mark.end()
        if mark[0] == " " and not depth:
            return line[start : at - 1]
        if mark[0] in "[]{}":
            depth = depth + 1 if mark[0] in "[{" else max(0, depth - 1)
        elif mark[0] != " " and (depth or at - 1 == start or line[at - 2] == "."):  # as in the path a."b c"
            at = next(_STRING.finditer(line, at - 1)).end()
    return line[start:]


def _clause(line: str, at: int) -> list[str]:
    words: list[str] = []
    size = None
    while at <= len(line) and (size is None or len(words) < size):
        # A score's holder may have any name, so its quotes and brackets hold nothing together.
        is_plain = "score" in words[1 + (words[:1] == ["store"]) :][:1] and not line.startswith("@", at)
        words.append(line[at:].partition(" ")[0] if is_plain else _word(line, at))
        at += len(words[-1]) + 1
        size = _clause_size(words)
        if size is None and len(words) > 3:
            break
    # The game skips blanks before some arguments, and after a tag's #, so it would read on from there.
    is_hollow = not all(map(str.strip, words)) or (words[1:2] == ["items"] and words[-1].strip() == "#")
    if size is None or is_hollow:
        raise BadInputError(f"execute has no clause {' '.join(words[:2])!r:.60}")
    return words


def _clause_size(words: list[str]) -> int | None:
    is_store = words[0] == "store"  # and then `result` or `success`
    head = ["if" if words[0] == "unless" else words[0], *words[1 + is_store : 3]]
    if head[:2] == ["if", "score"] and words[4:5] == ["matches"]:
        return 6
    for length in (3, 2, 1):
        if len(head) >= length and (key := " ".join(head[:length])) in _CLAUSES:
            return length + is_store + _CLAUSES[key]
    return None
