"""Which entities a selector may reach, and how `execute` changes that."""

import re
from enum import IntEnum
from typing import NamedTuple

from gymcraft.assistant.safety.policy import POLICY
from gymcraft.formats.commands.selectors import Selector, SelectorOptions
from gymcraft.formats.commands.syntax import Clause
from gymcraft.rules import vanilla


class SelectorReach(IntEnum):
    OWN = 0  # the requester, or whoever triggers a pack's function
    MOBS = 1  # a few, or those nearby
    LITTER = 2  # anywhere, but dropped items, arrows or props
    PLAYERS = 3
    WIDE = 4


class ExecutionContext(NamedTuple):
    """How a command is run."""

    executor: SelectorReach = SelectorReach.OWN
    at_requester: bool = True  # at the requester's position, so @p selects them
    repeats: bool = False  # for many entities, or repeatedly
    everywhere: bool = False  # at so many places that "nearby" means nothing
    swarms: bool = False  # once for each entity of the world, of whatever kind
    is_disposable: bool = False  # losing the executor would not matter
    near_others: bool = False  # at a place where other players or their belongings are to be expected
    is_click: bool = False  # run by a click, at a time when the world may be different


def selector_reach_of(target: Selector, context: ExecutionContext, player: str) -> SelectorReach:
    kind, options = target.kind, target.options
    if kind == "?":
        return SelectorReach.WIDE
    if not kind:
        is_own = bool(player) and target.text.lower() == player.lower()
        return SelectorReach.OWN if is_own else SelectorReach.PLAYERS
    if kind == "s":
        is_mob = context.executor == SelectorReach.PLAYERS and _is_one_kind_of_mob(options)
        return SelectorReach.MOBS if is_mob else context.executor
    if kind in "apr":
        is_own = kind == "p" and not options and context.at_requester
        return SelectorReach.OWN if is_own else SelectorReach.PLAYERS
    count = _upper_bound(options, "limit", 1 if kind == "n" else None)
    radius = _upper_bound(options, "distance")
    is_few, limits = count <= POLICY.limits.mobs, POLICY.limits
    far = SelectorReach.LITTER if _is_litter(options) else SelectorReach.WIDE
    if context.everywhere:
        return far
    if _is_one_kind_of_mob(options):
        return SelectorReach.MOBS if is_few or radius <= limits.radius else far
    if not is_few and radius > limits.mixed_radius:
        return SelectorReach.WIDE
    return SelectorReach.MOBS if "!player" in _types(options) else SelectorReach.PLAYERS


def context_after(clause: Clause, context: ExecutionContext, player: str) -> ExecutionContext:
    kind, target = clause.words[0], clause.targets
    if kind == "summon":
        return context._replace(
            executor=SelectorReach.WIDE if context.everywhere else SelectorReach.MOBS, is_disposable=True
        )
    if kind == "on":  # a mob's owner, rider or target may be any player
        return context._replace(executor=max(context.executor, SelectorReach.PLAYERS), is_disposable=False)
    moves = kind in ("at", "positioned", "in", "align")
    if target is None:
        near_others = context.near_others or (kind == "positioned" and not is_relative(clause.words[1:]))
        return context._replace(at_requester=context.at_requester and not moves, near_others=near_others)
    reach, is_many = selector_reach_of(target, context, player), _may_be_many(target)
    swarms = reach == SelectorReach.WIDE and is_many and _takes_any_kind(target)
    after = context._replace(repeats=context.repeats or is_many, swarms=context.swarms or swarms)
    if kind == "as":
        return after._replace(executor=reach, is_disposable=is_disposable(target, context))
    if moves:
        return after._replace(
            at_requester=reach == SelectorReach.OWN,
            everywhere=context.everywhere or reach in (SelectorReach.LITTER, SelectorReach.WIDE),
            near_others=reach != SelectorReach.OWN and not _is_weapon_target(target, context),
        )
    return after


def is_disposable(target: Selector, context: ExecutionContext) -> bool:
    """Whether the selected entities are safe to lose in any world."""
    if target.kind == "s" and context.is_disposable:
        return True
    return _is_litter(target.options) and POLICY.valuable.isdisjoint(_types(target.options))


def is_relative(coordinates: list[str]) -> bool:
    return all(each.startswith(("~", "^")) for each in coordinates)


def is_monster(kind: str) -> bool:
    entity = vanilla().entities.get(f"minecraft:{kind}")
    return entity is not None and entity.category == "monster"


def _is_weapon_target(target: Selector, context: ExecutionContext) -> bool:
    """Whether it selects only monsters or projectiles, which a pack's weapon may aim at."""
    kinds = _types(target.options)
    is_tag = any(f"#{tag}" in kinds for tag in POLICY.mobs_tags)
    return is_tag or any(map(is_monster, kinds)) or is_disposable(target, context)


def _may_be_many(target: Selector) -> bool:
    return _upper_bound(target.options, "limit", None if target.kind in ("a", "e", "?") else 1) > 1


def _takes_any_kind(target: Selector) -> bool:
    return not _has_positive_filter(target.options, "type", "tag", "name", "scores", "team", "nbt")


def _types(options: SelectorOptions) -> list[str]:
    return [re.sub(r"^(!?#?)(?:minecraft)?:", r"\1", value) for key, value in options if key == "type"]


def _is_one_kind_of_mob(options: SelectorOptions) -> bool:
    return any(
        each[1:] in POLICY.mobs_tags if each[:1] == "#" else each != "player"
        for each in _types(options)
        if re.fullmatch(r"#?[a-z0-9_.:/-]+", each)
    )


def _is_litter(options: SelectorOptions) -> bool:
    kinds = POLICY.litter | POLICY.props if _has_positive_filter(options, "tag", "name") else POLICY.litter
    return not kinds.isdisjoint(_types(options))


def _has_positive_filter(options: SelectorOptions, *names: str) -> bool:
    """Whether one of these options is a positive filter, not only an exclusion."""
    return any(key in names and value[:1] not in ("", "!") for key, value in options)


def _upper_bound(options: SelectorOptions, name: str, default: float | None = None) -> float:
    """The upper end of an option's number or range."""
    ends = [value.rpartition("..")[2] for key, value in options if key == name]
    numbers = [float(end if re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", end) else "inf") for end in ends]
    return max(numbers, default=default or float("inf"))
