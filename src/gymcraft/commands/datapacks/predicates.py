"""Predicates: the conditions of loot tables, which commands and advancements use too."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from gymcraft.commands.arguments.items import ItemStack
from gymcraft.commands.arguments.nbt_paths import read_path
from gymcraft.commands.data.storage import Storages
from gymcraft.commands.datapacks.json_fields import flag, id_of, number, required, short_id, typed
from gymcraft.commands.datapacks.matchers import entity_test, item_test, place_test, state_test
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader
from gymcraft.rules import Rules
from gymcraft.world.command_kernels import random_float
from gymcraft.world.state.records import Entity

_UNSUPPORTED = """
damage_source_properties enchantment_active_check killed_by_player random_chance_with_enchanted_bonus
survives_explosion table_bonus
"""
_LOOT_ENTITIES = ("attacker", "direct_attacker", "attacking_player")  # only a loot table has them


class Context(NamedTuple):
    source: CommandSourceStack  # its position is the origin
    this: Entity | None
    tool: ItemStack | None = None
    state: int | None = None
    within: tuple[str, ...] = ()  # the references that have led here


Predicate = Callable[[Context], bool]
_Number = Callable[[Context], float]


class LoadedPredicates(dict[str, Predicate]):
    """The predicates of the enabled packs by id, attached to the console."""


def holds(predicate: Predicate, context: Context) -> bool:
    try:
        return predicate(context)
    except RecursionError:
        raise CommandError("command.exception", "its predicates are nested too deeply") from None


def always_raise(error: UnsupportedError) -> Predicate:
    """Replaces an unsupported predicate. It raises when tested, so it counts as neither true nor false."""

    def fail(_: Context) -> bool:
        raise error.with_traceback(None)

    return fail


def read_predicate(rules: Rules, data: Any) -> Predicate:
    if isinstance(data, list):
        data = {"condition": "all_of", "terms": data}
    match kind := short_id(required(data, "condition")):
        case "all_of" | "any_of":
            terms = [read_predicate(rules, each) for each in typed(required(data, "terms"), list)]
            return lambda c: (all if kind == "all_of" else any)(term(c) for term in terms)
        case "inverted":
            term = read_predicate(rules, required(data, "term"))
            return lambda c: not term(c)
        case "reference":
            name = id_of(required(data, "name"))
            return lambda c: _test_reference(name, c)
        case "entity_properties":
            is_this = _is_this(required(data, "entity"))
            if "predicate" not in data:
                return lambda _: True
            entity = entity_test(rules, data["predicate"])
            return lambda c: is_this and c.this is not None and entity(c.source, c.this)
        case "entity_scores":
            is_this = _is_this(required(data, "entity"))
            scores = {key: _range(each) for key, each in typed(required(data, "scores"), dict).items()}
            return lambda c: (
                is_this
                and c.this is not None
                and all((own := _score(c, key)) is not None and fits(c, own) for key, fits in scores.items())
            )
        case "location_check":
            place = place_test(rules, data.get("predicate", {}))
            dx, dy, dz = (number(data.get(f"offset{axis}", 0)) for axis in "XYZ")
            return lambda c: place(
                c.source.level, ((at := c.source.position)[0] + dx, at[1] + dy, at[2] + dz)
            )
        case "weather_check":
            sky = {key: flag(data[key]) for key in ("raining", "thundering") if key in data}
            return lambda c: all(getattr(c.source.level.header, key) == each for key, each in sky.items())
        case "time_check":
            fits, period = _range(required(data, "value")), typed(data.get("period", 0), int) or 2**63
            return lambda c: fits(c, c.source.level.header.day_time % period)
        case "random_chance":
            chance = _provider(required(data, "chance"))
            return lambda c: random_float(c.source.level.world) < chance(c)
        case "value_check":
            fits, value = _range(required(data, "range")), _provider(required(data, "value"), is_whole=True)
            return lambda c: fits(c, value(c))
        case "match_tool":
            tool = item_test(rules, data.get("predicate", {}))
            return lambda c: c.tool is not None and tool(c.tool)
        case "block_state_property":
            state = state_test(rules, id_of(required(data, "block")), data.get("properties", {}))
            return lambda c: c.state is not None and state(c.state)
    if kind in _UNSUPPORTED.split():
        raise UnsupportedError(f"the condition {kind}")
    raise ValueError(f"Unknown condition: {id_of(kind)}")


def _test_reference(name: str, context: Context) -> bool:
    """As in the game, a missing or recursive reference is false."""
    console = context.source.console
    console.count_command()  # or references could multiply without end
    predicate = console.attached(LoadedPredicates).get(name)
    if predicate is None or name in context.within:
        return False
    return predicate(context._replace(within=(*context.within, name)))


def _is_this(target: Any) -> bool:
    if target != "this" and target not in _LOOT_ENTITIES:
        raise ValueError(f"Unknown element name:{target!s:.80}")
    return bool(target == "this")


def _score(context: Context, objective: str, holder: str = "") -> int | None:
    holder = holder or (context.source.console.score_holder_of(context.this) if context.this else "")
    return context.source.console.score(holder, objective)


def _stored_number(context: Context, name: str, path: str) -> float:
    """0 unless the path leads to exactly one number."""
    console = context.source.console
    found = read_path(ArgumentReader(path, console)).find(console.attached(Storages).read(name))
    is_number = len(found) == 1 and isinstance(found[0], int | float) and math.isfinite(found[0])
    return found[0] if is_number else 0


def _range(data: Any) -> Callable[[Context, float], bool]:
    ends = data if isinstance(data, dict) else dict.fromkeys(("min", "max"), number(data))
    low, high = (_provider(ends[key], is_whole=True) if key in ends else None for key in ("min", "max"))
    return lambda c, value: (not low or low(c) <= value) and (not high or value <= high(c))


def _provider(data: Any, is_whole: bool = False) -> _Number:
    def fit(value: float) -> float:
        return math.floor(value + 0.5) if is_whole else value

    if not isinstance(data, dict):
        data = {"type": "constant", "value": data}
    match kind := short_id(data.get("type", "uniform")):
        case "constant":
            value = fit(number(required(data, "value")))
            return lambda _: value
        case "uniform":
            low = _provider(required(data, "min"), is_whole)
            high = _provider(required(data, "max"), is_whole)

            def uniform(context: Context) -> float:
                least = low(context)
                above = random_float(context.source.level.world) * max(0, high(context) - least + is_whole)
                return least + (math.floor(above) if is_whole else above)

            return uniform
        case "score":
            target, objective = required(data, "target"), typed(required(data, "score"), str)
            is_fixed = isinstance(target, dict) and short_id(required(target, "type")) == "fixed"
            holder = typed(required(target, "name"), str) if is_fixed else ""
            scale = number(data.get("scale", 1))
            is_there = is_fixed or _is_this(
                required(target, "target") if isinstance(target, dict) else target
            )
            return lambda c: fit((_score(c, objective, holder) or 0) * scale * is_there)
        case "storage":
            name, path = id_of(required(data, "storage")), typed(required(data, "path"), str)
            return lambda c: fit(_stored_number(c, name, path))
        case "binomial" | "enchantment_level":
            raise UnsupportedError(f"the number provider {kind}")
    raise ValueError(f"Unknown number provider: {id_of(kind)}")
