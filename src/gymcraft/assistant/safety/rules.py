"""The safety rules for one vanilla command, without its namespace and its `execute` clauses.

A harm is a phrase key in locale/commands.toml.
"""

import math
import re
from collections.abc import Iterator

from gymcraft.assistant.safety.embedded_commands import explosives_in, ids_in, unescaped_layers
from gymcraft.assistant.safety.pack_files import is_in_namespace
from gymcraft.assistant.safety.policy import HARMFUL, POLICY, matching_prefix
from gymcraft.assistant.safety.selector_reach import ExecutionContext, SelectorReach, selector_reach_of
from gymcraft.formats.commands.selectors import Selector, parse_selector
from gymcraft.formats.commands.syntax import BLOCK_COMMANDS

_TOO_FAR = {SelectorReach.PLAYERS: "hurts_players", SelectorReach.WIDE: "reaches_far"}
_UNKNOWN_NUMBER = "?"  # what `execute store` writes
_GRIEFERS = POLICY.explosives | POLICY.griefers
_GUARDED_PATH = re.compile(r"\bCommand\b|click_?[eE]vent")
_LIGHTS_A_FUSE = re.compile(r"\b(ignited|[fF]use)\b")
_POWER_PATH = re.compile(r"ExplosionPower|ExplosionRadius|explosion_power")


def harms_of(words: list[str], context: ExecutionContext, player: str, namespace: str) -> Iterator[str]:
    """`namespace` is that of the enclosing function, and empty for a typed command."""
    if words[0] in HARMFUL and not matching_prefix(words, POLICY.queries):
        yield HARMFUL[words[0]]
    yield from (reason for reason, forms in POLICY.harmful_forms.items() if matching_prefix(words, forms))
    for target in targets_of(words, namespace):
        if reason := _TOO_FAR.get(selector_reach_of(target, context, player)):
            yield reason
    if context.swarms and words[0] in POLICY.builders:
        yield "swarms"
    if namespace and words[0] in BLOCK_COMMANDS:
        yield "changes_blocks"
    edits_entity = matching_prefix(words, ["data merge entity", "data modify entity"])
    if edits_entity and any(map(_LIGHTS_A_FUSE.search, unescaped_layers(" ".join(words[4:])))):
        yield "breaks_blocks"
    match words:
        case ["summon", kind, *rest] if not _GRIEFERS.isdisjoint([id_of(kind), *ids_in(" ".join(rest))]):
            yield "breaks_blocks"
        case ["gamerule", name, value, *_] if not _is_harmless_rule(name, value):
            yield "risky_rule"
        case ["gamerule", name, value, *_] if POLICY.protecting_rules.get(_rule(name), value) != value:
            yield "unprotects"
        case ["data", "modify", "block", _, _, _, path, *rest] | ["data", "modify", "entity", _, path, *rest]:
            yield from _harms_of_writing(path, rest)


def command_of_clause(clause: list[str]) -> list[str]:
    """The command equivalent to an `execute` clause, or [] if the clause changes nothing."""
    match clause:
        case ["summon", _]:
            return clause
        case ["store", _, "score", holder, objective]:
            return ["scoreboard", "players", "set", holder, objective, "0"]
        case ["store", _, "block" | "entity" | "storage" as kind, *holder, path, _, _]:
            return ["data", "modify", kind, *holder, path, "set", "value", _UNKNOWN_NUMBER]
    return []


def is_vanilla_form(words: list[str]) -> bool:
    """False for a subcommand or a game rule that a mod or a later version has added."""
    match words:
        case ["gamerule", name, _, *_]:
            tables = (POLICY.plain_rules, POLICY.game_rules, POLICY.protecting_rules)
            return any(_rule(name) in each for each in tables)
        case [name, subcommand, *_] if name in POLICY.subcommands:
            return subcommand in POLICY.subcommands[name]
    return True


def explosives_of(words: list[str]) -> float:
    """How many explosives the command summons or places."""
    match words:
        case ["summon", kind, *rest]:
            return (id_of(kind) in POLICY.explosives) + explosives_in(" ".join(rest))
        case ["setblock", _, _, _, block, *_] if id_of(block) == "tnt":
            return 1
        case ["fill", *rest] if len(rest) > 6 and id_of(rest[6]) == "tnt":
            return math.prod(map(_length, rest[:3], rest[3:6]))
    return 0


def targets_of(words: list[str], namespace: str) -> list[Selector]:
    """The selectors of the entities that the command hurts, moves or takes from."""
    match words:
        case ["trigger", *_] | ["tp" | "teleport", _] | ["tp" | "teleport", _, _, _]:
            return [parse_selector("@s")]
        case ["ride", rider, "mount", vehicle]:
            return [parse_selector(rider), parse_selector(vehicle)]
    if not (entry := matching_prefix(words, POLICY.targets)) or _spares_its_target(words, namespace):
        return []
    at = POLICY.targets[entry]
    return [parse_selector(words[at] if at < len(words) else "@s")]


def id_of(word: str) -> str:
    """The id of an entity, block or item, without `minecraft:` and its data."""
    return re.sub("^(minecraft)?:", "", re.split(r"[\[{]", word)[0])


def _spares_its_target(words: list[str], namespace: str) -> bool:
    match words:
        case ["effect", "give", _, effect, *rest]:
            most, amplifier = POLICY.strongest.get(id_of(effect), 255), "".join(rest[1:2]) or "0"
            return id_of(effect) in POLICY.kind_effects and _is_within(amplifier, 0, most)
        case ["xp" | "experience", "add", _, amount, *_]:
            return amount.isdecimal()
        case ["attribute", _, _, *rest]:
            return "get" in rest[:3] and not {"set", "add", "remove"} & {*rest[:3]}
        case ["clear", _, _, "0"]:  # it only counts
            return True
        case ["advancement", "grant", _, "only", *_]:  # it can be revoked
            return True
        case ["advancement", "revoke", _, "only", name, *_]:  # how a pack resets its trigger
            return is_in_namespace(name, namespace)
    return False


def _rule(name: str) -> str:
    return name.removeprefix("minecraft:").replace("_", "").lower()


def _is_within(number: str, low: int, high: int) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", number)) and low <= int(number) <= high


def _is_harmless_rule(name: str, value: str) -> bool:
    match POLICY.game_rules.get(_rule(name)):
        case (int(low), int(high)):
            return _is_within(value, low, high)
        case (word,):
            return value == word
    return True


def _harms_of_writing(path: str, rest: list[str]) -> Iterator[str]:
    """`rest` is such as `set value 1` or `insert 0 from storage a:b c`."""
    is_seen = "value" in rest[1 + (rest[:1] == ["insert"]) :][:1]
    spellings = " ".join(unescaped_layers(path))
    if _GUARDED_PATH.search(spellings):
        yield "writes_command"
    elif _POWER_PATH.search(spellings) and (not is_seen or rest[-1] == _UNKNOWN_NUMBER):
        yield "may_explode"
    elif not is_seen and re.split(r"[.\[{]", path)[0] not in POLICY.number_paths:
        yield "copies_unseen"


def _length(start: str, end: str) -> float:
    """The length of a box's side. Infinite if only one end is relative, or the coordinates are local."""
    ends = [re.fullmatch(r"(~?)(-?[0-9]{0,9}\.?[0-9]*)", each) for each in (start, end)]
    if not ends[0] or not ends[1] or ends[0][1] != ends[1][1]:
        return math.inf
    first, last = (float(each[2]) if each[2].strip("-.") else 0 for each in (ends[0], ends[1]))
    return math.ceil(abs(last - first)) + 1
