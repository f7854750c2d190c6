"""Rewrites `execute` clauses as read-only ones that select now at least what they will select later."""

from collections.abc import Iterable, Sequence

from gymcraft.formats.commands.selectors import Selector, parse_selector
from gymcraft.formats.commands.syntax import Clause, Command, split_words
from gymcraft.remote import command_traits

# What an earlier command may have changed: a selector option, or one of these.
PLACES, BLOCKS, _CONDITIONS = "places", "blocks", "conditions"

_BY_ANY_CHANGE = {_CONDITIONS, "advancements", "gamemode", "level", "nbt"}
_BY_COMMAND = {
    "clone": {BLOCKS},
    "damage": {"limit"},
    "kill": {"limit"},
    "scoreboard": {"scores"},
    "tag": {"tag"},
    "team": {"team"},
    "trigger": {"scores"},
}
_BY_KEY = {"Pos": PLACES, "Tags": "tag", "CustomName": "name", "Health": "limit"}


def changed_by(commands: Iterable[Command]) -> set[str]:
    changed = set()
    for command in commands:
        if command_traits.only_reads(command):
            continue
        changed |= _BY_ANY_CHANGE | _BY_COMMAND.get(command.name, set())
        if command_traits.may_move(command) and command.name not in _BY_COMMAND:
            changed.add(PLACES)
        stores = any(clause.words[0] == "store" for clause in command.clauses)
        if stores:
            changed.add("scores")
        if stores or command.name == "data":
            changed |= {option for key, option in _BY_KEY.items() if key in command.text}
    return changed


def read_only_clauses(clauses: Sequence[Clause], last: str, changed: set[str]) -> str | None:
    """Appends the clause `last`. Returns None if the selection cannot be predicted."""
    rows = [*(clause.words for clause in clauses), split_words(last)]
    if PLACES in changed or any(words[0] == "summon" for words in rows):
        return None
    kept = [words for words in rows if not _is_left_out(words, changed)]
    return " ".join(_widened(parse_selector(word), changed) for words in kept for word in words).strip()


def _is_left_out(words: list[str], changed: set[str]) -> bool:
    """A query must not run functions, and predicates or random choices may give another result later."""
    if words[0] not in ("if", "unless"):
        return words[0] == "store"
    is_unstable = any(_unstable_options(parse_selector(word), changed) for word in words)
    return _CONDITIONS in changed or words[1] in ("function", "predicate") or is_unstable


def _widened(selector: Selector, changed: set[str]) -> str:
    if not (unstable := _unstable_options(selector, changed)):
        return selector.text
    # If any option is dropped, the limit must be too, since it would keep different entities. A name cannot
    # be written back, since it has lost its quotes.
    gone = unstable | {"limit", "sort", "name"}
    options = [f"{key}={value}" for key, value in selector.options if key not in gone and "?" not in value]
    kind = {"n": "e", "p": "a", "r": "a"}.get(selector.kind, selector.kind)
    return f"@{kind}[{','.join(options)}]"


def _unstable_options(selector: Selector, changed: set[str]) -> set[str]:
    keys = {key for key, _ in selector.options}
    if selector.kind == "n":
        keys.add("limit")
    if selector.kind == "r" or "random" in selector.values("sort"):
        return keys & (changed | {"predicate"}) | {"sort"}
    return keys & (changed | {"predicate"})
