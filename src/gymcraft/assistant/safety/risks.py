"""What a vanilla command could destroy, depending on the world. `live_check.py` then checks the world."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from gymcraft.assistant.safety.embedded_commands import ids_in
from gymcraft.assistant.safety.pack_files import is_in_namespace
from gymcraft.assistant.safety.policy import POLICY
from gymcraft.assistant.safety.rules import id_of, targets_of
from gymcraft.assistant.safety.selector_reach import (
    ExecutionContext,
    SelectorReach,
    is_disposable,
    is_monster,
    selector_reach_of,
)
from gymcraft.formats.commands.selectors import parse_selector
from gymcraft.rules import vanilla

_HERE = ["~", "~", "~"]


class Risk(NamedTuple):
    """Something to check in the world. The comments say what `subject` is for each kind."""

    kind: Literal[
        "entities",  # the clause that selects them
        "monster",  # the clause that leads to where it appears
        "lightning",  # likewise
        "block",  # its position
        "own_items",  # an item's predicate, or nothing for all
        "own_slot",  # its name, as in `weapon.offhand`
        "objective",  # its name, or nothing for all
        "storage",  # its id, and perhaps a path
        "reload",
    ]
    subject: str = ""


def risks_of(words: list[str], context: ExecutionContext, player: str, namespace: str) -> Iterator[Risk]:
    """`namespace` is that of the enclosing function, and empty for a typed command."""
    yield from _risks_to_entities(words, context, player, namespace)
    yield from _risks_to_own_items(words, context, player)
    yield from _risks_to_scores(words, context, player, namespace)
    match words:
        case ["summon", kind, *rest]:
            yield from _risks_of_summoning({id_of(kind), *ids_in(" ".join(rest[3:]))}, rest[:3] or _HERE)
        case (
            ["data", "merge" | "modify" | "remove", "block", x, y, z, *_]
            | ["item", "modify" | "replace", "block", x, y, z, *_]
            | ["loot", "replace", "block", x, y, z, *_]
        ):
            yield Risk("block", f"{x} {y} {z}")
        case ["data", "modify", "storage", _, _, "append" | "insert" | "prepend", *_]:
            pass
        case ["data", "modify" | "remove", "storage", name, path, *_] if not is_in_namespace(name, namespace):
            yield Risk("storage", f"{name} {path}")
        case ["data", "merge", "storage", name, *_] if not is_in_namespace(name, namespace):
            yield Risk("storage", name)
        case ["reload", *_] | ["datapack", "enable" | "disable", *_]:
            yield Risk("reload")


def _risks_to_entities(
    words: list[str], context: ExecutionContext, player: str, namespace: str
) -> Iterator[Risk]:
    targets = targets_of(words, namespace)
    match words:
        case ["effect", "give", target, effect, *_] if id_of(effect) == "instant_health":
            targets = [parse_selector(target)]  # it hurts the undead
    mobs = [
        each
        for each in targets
        if selector_reach_of(each, context, player) in (SelectorReach.MOBS, SelectorReach.LITTER)
    ]
    yield from (Risk("entities", f"as {each.text}") for each in mobs if not is_disposable(each, context))
    if any(selector_reach_of(each, context, player) == SelectorReach.MOBS for each in mobs):
        match words:
            case ["tp" | "teleport", goal] | ["tp" | "teleport", _, goal]:
                yield Risk("monster", f"at {goal}")
            case ["tp" | "teleport", x, y, z] | ["tp" | "teleport", _, x, y, z, *_]:
                yield Risk("monster", f"positioned {x} {y} {z}")


def _risks_of_summoning(kinds: set[str], position: list[str]) -> Iterator[Risk]:
    clause = " ".join(["positioned", *position])
    if "lightning_bolt" in kinds:
        yield Risk("lightning", clause)
    elif any(map(_may_attack, kinds)):
        yield Risk("monster", clause)


def _may_attack(kind: str) -> bool:
    """Unknown entities, such as modded mobs, are assumed to attack."""
    return kind in POLICY.hazards or is_monster(kind) or not vanilla().entities.get(f"minecraft:{kind}")


def _risks_to_own_items(words: list[str], context: ExecutionContext, player: str) -> Iterator[Risk]:
    match words:
        case ["clear", _, _, "0"]:  # it only counts
            return
        case ["clear" | "kill"]:
            target, risk = "@s", Risk("own_items")
        case ["clear" | "kill", target, *rest]:
            risk = Risk("own_items", "".join(rest[:1]))
        case ["item", "replace", "entity", target, slot, *_]:
            risk = Risk("own_slot", slot)
        case ["loot", "replace", "entity", target, *_]:  # it may fill any number of slots
            risk = Risk("own_slot")
        case _:
            return
    if selector_reach_of(parse_selector(target), context, player) == SelectorReach.OWN:
        yield risk


def _risks_to_scores(
    words: list[str], context: ExecutionContext, player: str, namespace: str
) -> Iterator[Risk]:
    match words:
        case ["scoreboard", "objectives", "add", name, *_] if namespace:  # it may take over another's
            yield Risk("objective", name)
            return
        case ["scoreboard", "players", "operation", holder, objective, "><", other, others]:
            scores = [[holder, objective], [other, others]]
        case ["scoreboard", "players", "operation" | "remove" | "reset" | "set", *rest]:
            scores = [rest[:2]]  # a macro may leave out either
        case _:
            return
    for score in scores:
        if not score or selector_reach_of(parse_selector(score[0]), context, player) != SelectorReach.OWN:
            yield Risk("objective", "".join(score[1:]))
