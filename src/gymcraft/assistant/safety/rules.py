"""The rules for one vanilla command. Its name is bare, and `execute` is already taken off.

A harm is the name of a phrase in locale/commands.toml.
"""

import math
import re
from collections.abc import Iterator

from gymcraft.assistant.safety.carried import explosives_in, layers_of
from gymcraft.assistant.safety.policy import HARMFUL, POLICY, beginning
from gymcraft.assistant.safety.reach import Reach, Scene, reach_of
from gymcraft.formats.commands.selectors import parse_selector

_TOO_FAR = {Reach.PLAYERS: "hurts_players", Reach.WIDE: "reaches_far"}
_GUARDED_PATH = re.compile(r"\bCommand\b|click_?[eE]vent")
_POWER_PATH = re.compile(r"ExplosionPower|ExplosionRadius|explosion_power")


def harms_of(words: list[str], scene: Scene, player: str) -> Iterator[str]:
    if words[0] in HARMFUL and not beginning(words, POLICY.queries):
        yield HARMFUL[words[0]]
    if (target := _target(words)) and (
        reason := _TOO_FAR.get(reach_of(parse_selector(target), scene, player))
    ):
        yield reason
    if scene.swarms and words[0] in POLICY.builders:
        yield "swarms"
    match words:
        case ["gamerule", name, value, *_] if not _is_harmless_rule(name, value):
            yield "risky_rule"
        case ["data", "modify", "block", _, _, _, path, *rest] | ["data", "modify", "entity", _, path, *rest]:
            yield from _harms_of_writing(path, rest)


def harms_of_clause(clause: list[str], scene: Scene, player: str) -> Iterator[str]:
    match clause:
        case ["summon", _]:
            yield from harms_of(clause, scene, player)
        case ["store", _, "block" | "entity" as kind, *holder, path, _, _]:
            words = ["data", "modify", kind, *holder, path, "set", "from"]
            yield from (each for each in harms_of(words, scene, player) if each != "copies_unseen")


def explosives_of(words: list[str]) -> float:
    """How many it summons or sets."""
    match words:
        case ["summon", kind, *rest]:
            return (_id(kind) in POLICY.explosives) + explosives_in(" ".join(rest))
        case ["setblock", _, _, _, block, *_] if _id(block) == "tnt":
            return 1
        case ["fill", *rest] if len(rest) > 6 and _id(rest[6]) == "tnt":
            return math.prod(map(_length, rest[:3], rest[3:6]))
    return 0


def _target(words: list[str]) -> str | None:
    if not (entry := beginning(words, POLICY.targets)) or _spares_its_target(words):
        return None
    names_only_a_goal = entry in ("tp", "teleport") and len(words) in (2, 4)
    return "@s" if names_only_a_goal or POLICY.targets[entry] >= len(words) else words[POLICY.targets[entry]]


def _spares_its_target(words: list[str]) -> bool:
    match words:
        case ["effect", "give", _, effect, *rest]:
            most, amplifier = POLICY.strongest.get(_id(effect), 255), "".join(rest[1:2]) or "0"
            return _id(effect) in POLICY.kind_effects and _is_within(amplifier, 0, most)
        case ["xp" | "experience", "add", _, amount, *_]:
            return amount.isdecimal()
        case ["attribute", _, _, *rest]:
            return "get" in rest[:3] and not {"set", "add", "remove"} & {*rest[:3]}
        case ["clear", _, _, "0"]:  # it only counts
            return True
        case ["advancement", "revoke", _, "only", *_]:  # how a pack arms its trigger again
            return True
    return False


def _is_within(number: str, low: int, high: int) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", number)) and low <= int(number) <= high


def _is_harmless_rule(name: str, value: str) -> bool:
    match POLICY.game_rules.get(name.rpartition(":")[2].replace("_", "").lower()):
        case (int(low), int(high)):
            return _is_within(value, low, high)
        case (word,):
            return value == word
    return True


def _harms_of_writing(path: str, rest: list[str]) -> Iterator[str]:
    """`rest` is such as `set value 1` or `insert 0 from storage a:b c`."""
    is_seen = "value" in rest[1 + (rest[:1] == ["insert"]) :][:1]
    spellings = " ".join(layers_of(path))
    if _GUARDED_PATH.search(spellings):
        yield "writes_command"
    elif _POWER_PATH.search(spellings) and not is_seen:
        yield "may_explode"
    elif not is_seen and re.split(r"[.\[{]", path)[0] not in POLICY.number_paths:
        yield "copies_unseen"


def _id(word: str) -> str:
    return re.split(r"[\[{]", word)[0].removeprefix("minecraft").removeprefix(":")


def _length(start: str, end: str) -> float:
    """Of a box's side. It is unknown if only one end is relative, or if the box is turned."""
    ends = [re.fullmatch(r"(~?)(-?[0-9]{0,9}\.?[0-9]*)", each) for each in (start, end)]
    if not ends[0] or not ends[1] or ends[0][1] != ends[1][1]:
        return math.inf
    first, last = (float(each[2]) if each[2].strip("-.") else 0 for each in (ends[0], ends[1]))
    return math.ceil(abs(last - first)) + 1
