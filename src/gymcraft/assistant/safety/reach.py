"""Whom a selector may reach, and how `execute` changes that."""

import re
from enum import IntEnum
from typing import NamedTuple

from gymcraft.assistant.safety.policy import POLICY

_MAX_DEPTH = 32
_SELECTOR = re.compile(r"@([aenprs])(?:\[(.*)\])?", re.DOTALL)
_STRING = re.compile(r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'""", re.DOTALL)
_COMPOUND = re.compile(r"\{[^{}]*\}")


class Reach(IntEnum):
    OWN = 0  # the asker, or whoever sets a pack's function off
    MOBS = 1  # a few, or those nearby
    LITTER = 2  # anywhere, but of no worth
    PLAYERS = 3
    WIDE = 4


class Scene(NamedTuple):
    """How a command is run."""

    executor: Reach = Reach.OWN
    at_home: bool = True  # where the asker is, so that @p is they
    repeats: bool = False  # for many entities, or over and over
    everywhere: bool = False  # at so many places that "nearby" means nothing
    swarms: bool = False  # once for each entity of the world, of whatever kind


def reach_of(target: str, scene: Scene, player: str) -> Reach:
    if not (found := _SELECTOR.fullmatch(target)):
        if target.startswith("@"):
            return Reach.WIDE
        return Reach.OWN if player and target.lower() == player.lower() else Reach.PLAYERS
    kind, options = found[1], _options(found[2] or "")
    if kind == "s":
        is_mob = scene.executor == Reach.PLAYERS and _is_one_kind_of_mob(options)
        return Reach.MOBS if is_mob else scene.executor
    if kind in "apr":
        return Reach.OWN if kind == "p" and not options and scene.at_home else Reach.PLAYERS
    count, radius = _most(options, "limit", 1 if kind == "n" else None), _most(options, "distance")
    is_few, limits = count <= POLICY.limits.mobs, POLICY.limits
    far = Reach.LITTER if _is_litter(options) else Reach.WIDE
    if scene.everywhere:
        return far
    if _is_one_kind_of_mob(options):
        return Reach.MOBS if is_few or radius <= limits.radius else far
    if not is_few and radius > limits.mixed_radius:
        return Reach.WIDE
    return Reach.MOBS if "!player" in _types(options) else Reach.PLAYERS


def scene_after(clause: list[str], scene: Scene, player: str) -> Scene:
    kind = clause[0]
    if kind == "summon":
        return scene._replace(executor=Reach.WIDE if scene.everywhere else Reach.MOBS)
    if kind == "on":  # a mob's owner, rider or target may be any player
        return scene._replace(executor=max(scene.executor, Reach.PLAYERS))
    moves = kind in ("at", "positioned", "in", "align")
    if kind in ("as", "at"):
        target = clause[-1]
    elif kind in ("positioned", "rotated", "facing") and clause[1:2] in (["as"], ["entity"]):
        target = "".join(clause[2:3])
    else:
        return scene._replace(at_home=scene.at_home and not moves)
    reach, is_many = reach_of(target, scene, player), _may_be_many(target)
    return Scene(
        reach if kind == "as" else scene.executor,
        reach == Reach.OWN if moves else scene.at_home,
        scene.repeats or is_many,
        scene.everywhere or (reach in (Reach.LITTER, Reach.WIDE) and moves),
        scene.swarms or (reach == Reach.WIDE and is_many and _takes_any_kind(target)),
    )


def _may_be_many(target: str) -> bool:
    if not (found := _SELECTOR.fullmatch(target)):
        return target.startswith("@")
    return _most(_options(found[2] or ""), "limit", None if found[1] in "ae" else 1) > 1


def _takes_any_kind(target: str) -> bool:
    found = _SELECTOR.fullmatch(target)
    return not found or not _picks(_options(found[2] or ""), "type", "tag", "name", "scores", "team", "nbt")


def _options(text: str) -> list[tuple[str, str]]:
    """Strings and compounds are blanked, so that nothing in them passes for an option."""
    text = _STRING.sub(lambda found: re.sub(r"[^\w:]", "?", found[0][1:-1]), text)
    for _ in range(_MAX_DEPTH):
        text, found = _COMPOUND.subn("?", text)
        if not found:
            break
    else:
        return [("nbt", "?")]  # so nothing narrows it
    pairs = (each.partition("=") for each in "".join(text.split()).split(",") if each)
    return [(key, value) for key, _, value in pairs]


def _types(options: list[tuple[str, str]]) -> list[str]:
    return [re.sub(r"^(!?#?)(?:minecraft)?:", r"\1", value) for key, value in options if key == "type"]


def _is_one_kind_of_mob(options: list[tuple[str, str]]) -> bool:
    return any(
        each[1:] in POLICY.mobs_tags if each[:1] == "#" else each != "player"
        for each in _types(options)
        if re.fullmatch(r"#?[a-z0-9_.:/-]+", each)
    )


def _is_litter(options: list[tuple[str, str]]) -> bool:
    kinds = POLICY.litter | POLICY.props if _picks(options, "tag", "name") else POLICY.litter
    return not kinds.isdisjoint(_types(options))


def _picks(options: list[tuple[str, str]], *names: str) -> bool:
    """Whether one of these options says what is wanted, and not only what is left out."""
    return any(key in names and value[:1] not in ("", "!") for key, value in options)


def _most(options: list[tuple[str, str]], name: str, default: float | None = None) -> float:
    """The upper end of an option's number or range."""
    ends = [value.rpartition("..")[2] for key, value in options if key == name]
    numbers = [float(end if re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", end) else "inf") for end in ends]
    return max(numbers, default=default or float("inf"))
