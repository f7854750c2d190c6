"""Tests of items, places and entities, as predicates and advancements describe them."""

import math
from collections.abc import Callable
from typing import Any

from gymcraft.commands import unsimulated
from gymcraft.commands.arguments.basic import NumberRange
from gymcraft.commands.arguments.coordinates import biome_at, is_loaded
from gymcraft.commands.arguments.items import COMPONENTS, ItemTest, empty_stack, normalize_component
from gymcraft.commands.arguments.selectors import EntityTest
from gymcraft.commands.arguments.slots import ARMOR_PARTS, HAND, OTHER_HAND, EntitySlots, slots_named
from gymcraft.commands.data.block_data import block_data
from gymcraft.commands.data.entity_data import entity_data
from gymcraft.commands.data.nbt_values import matches
from gymcraft.commands.datapacks.advancements import AdvancementProgress
from gymcraft.commands.datapacks.json_fields import (
    bounds,
    flag,
    id_of,
    members,
    reject_keys,
    required,
    short_id,
    typed,
)
from gymcraft.commands.errors import UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.formats import snbt
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.rules import Rules
from gymcraft.rules.words import ids_of
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Point, cell_of
from gymcraft.util.types import Json
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity
from gymcraft.world.tables.schema import LAVA, WATER

PlaceTest = Callable[[Level, Point], bool]

_WORN = {"mainhand": HAND, "offhand": OTHER_HAND, **ARMOR_PARTS}
_FLAGS: dict[str, Callable[[CommandSourceStack, Entity], bool]] = {
    "is_on_fire": lambda _, e: e.fire_ticks > 0,
    "is_sneaking": lambda _, e: e.crouching,
    "is_on_ground": lambda _, e: e.on_ground,
    "is_baby": lambda *_: False,  # there are no baby mobs
    "is_flying": lambda source, e: source.console.is_flying(e),
}
_AXES = {"x": (0,), "y": (1,), "z": (2,), "horizontal": (0, 2), "absolute": (0, 1, 2)}


def item_test(rules: Rules, data: Any) -> ItemTest:
    ids = members(rules.items, data["items"]) if "items" in typed(data, dict) else None
    count, exact, partial = bounds(data.get("count", {})), dict[str, Any](), None
    for key, value in typed(data.get("components", {}), dict).items():
        if (name := id_of(key)) not in COMPONENTS:
            raise ValueError(f"No component with type: '{name}'")
        exact[name] = normalize_component(name, _nbt(value) if name == "minecraft:custom_data" else value)
    for key, value in typed(data.get("predicates", {}), dict).items():
        if short_id(key) != "custom_data":
            raise UnsupportedError(f"the item predicate {id_of(key)}")
        partial = _nbt(value)
    return lambda stack: (
        (ids is None or stack.item.id in ids)
        and count.holds(stack.count)
        and all(
            stack.all_components.get(k, 0 if k == "minecraft:damage" else None) == v for k, v in exact.items()
        )
        and (partial is None or matches(partial, stack.components.get("minecraft:custom_data", {})))
    )


def state_test(rules: Rules, blocks: Any, properties: Any) -> Callable[[int], bool]:
    ids = None if blocks is None else members(rules.blocks, blocks)
    wanted = {key: _property_test(value) for key, value in typed(properties, dict).items()}

    def test(state: int) -> bool:
        if state >= rules.state_count:  # a mod's block that was added after these rules were built
            return ids is None and not wanted
        own = rules.properties_of(state)
        is_listed = ids is None or rules.block_of(state).id in ids
        return is_listed and all(key in own and holds(own[key]) for key, holds in wanted.items())

    return test


def place_test(rules: Rules, data: Any) -> PlaceTest:
    reject_keys(data, "structures light smokey can_see_sky", "a location predicate")
    position = [bounds(typed(data.get("position", {}), dict).get(axis, {})) for axis in "xyz"]
    is_here = id_of(data.get("dimension", OVERWORLD)) == OVERWORLD
    block, listed = typed(data.get("block", {}), dict), data.get("biomes", [])
    fits = state_test(rules, block.get("blocks"), block.get("state", {}))
    fluid = _fluid_test(data["fluid"]) if "fluid" in data else None
    nbt = _nbt(block["nbt"]) if "nbt" in block else None
    if isinstance(listed, str) and listed.startswith("#"):
        raise UnsupportedError("tags of biomes")
    biomes = {_known(each, "worldgen/biome") for each in (listed if isinstance(listed, list) else [listed])}

    def test(level: Level, point: Point) -> bool:
        cell = cell_of(point)
        if not is_here or not all(map(NumberRange.holds, position, point)):
            return False
        if fluid and not fluid(level, point):
            return False
        return not (block or biomes) or (
            is_loaded(level, cell)
            and (not biomes or biome_at(level, cell) in biomes)
            and fits(level.state_at(cell))
            and (nbt is None or matches(nbt, block_data(level, cell)))
        )

    return test


def entity_test(rules: Rules, data: Any) -> EntityTest:
    """Distances count from the source."""
    reject_keys(data, "movement movement_affected_by", "an entity predicate")
    tests = [test for key, value in data.items() if (test := _part(rules, key, value))]
    return lambda source, entity: all(test(source, entity) for test in tests)


def _part(rules: Rules, key: str, value: Any) -> EntityTest | None:
    match key:
        case "type":
            ids = members(rules.entities, value)
            return lambda _, e: e.type in ids
        case "location" | "stepping_on":
            place, is_floor = place_test(rules, value), key == "stepping_on"
            return lambda source, e: place(source.level, (e.x, e.y - 1e-5 * is_floor, e.z))
        case "distance":
            spans = [
                (_AXES[name], bounds(each)) for name, each in typed(value, dict).items() if name in _AXES
            ]
            return lambda source, e: all(
                span.holds(math.hypot(*((e.x, e.y, e.z)[axis] - source.position[axis] for axis in axes)))
                for axes, span in spans
            )
        case "flags":
            reject_keys(value, "is_sprinting is_swimming", "an entity's flags")
            flags = [(_FLAGS[name], flag(each)) for name, each in value.items() if name in _FLAGS]
            return lambda source, e: all(bool(read(source, e)) == wanted for read, wanted in flags)
        case "equipment":
            reject_keys(value, "body", "an entity's equipment")
            worn = {_WORN[name]: item_test(rules, each) for name, each in value.items() if name in _WORN}
            return lambda source, e: all(
                test(held[n] if n in (held := EntitySlots(source.level, e)) else empty_stack(rules))
                and e.living
                for n, test in worn.items()
            )
        case "effects":
            effects = [_effect_test(name, each) for name, each in typed(value, dict).items()]
            return lambda _, e: all(test(e) for test in effects)
        case "nbt":
            nbt = _nbt(value)
            return lambda source, e: matches(nbt, entity_data(source.console, e))
        case "team":
            return lambda source, e: (team := source.console.team_of(e)) is not None and team["name"] == value
        case "vehicle" | "passenger":
            return lambda *_: False  # nothing rides
        case "slots":
            ranges = [_slots_test(rules, name, each) for name, each in typed(value, dict).items()]
            return lambda source, e: all(test(source, e) for test in ranges)
        case "periodic_tick":
            period = max(1, typed(value, int))
            return lambda source, _: source.level.header.tick % period == 0
        case "targeted_entity":
            target = entity_test(rules, value)
            return lambda source, e: (
                (other := source.console.find(e.mind.target)) is not None and target(source, other)
            )
        case "type_specific":
            return _player_test(value)
    return None


def _slots_test(rules: Rules, name: str, data: Any) -> EntityTest:
    if not (numbers := slots_named(name)):
        raise ValueError(f"Unknown slot '{name}'")
    fits = item_test(rules, data)

    def test(source: CommandSourceStack, entity: Entity) -> bool:
        unsimulated.check_slots(source.console, numbers)
        held = EntitySlots(source.level, entity)
        return any(fits(held[number]) for number in numbers if number in held)

    return test


def _fluid_test(data: Any) -> PlaceTest:
    reject_keys(data, "state", "a fluid predicate")
    listed = data.get("fluids")
    if isinstance(listed, str) and listed.startswith("#"):
        if (tag := short_id(listed[1:])) not in ("water", "lava"):
            raise UnsupportedError("a pack's tags of fluids")
        listed = [tag, f"flowing_{tag}"]
    names = {short_id(each) for each in (listed if isinstance(listed, list) else [listed] if listed else [])}

    def test(level: Level, point: Point) -> bool:
        if not is_loaded(level, cell := cell_of(point)):
            return False
        flags = level.tables.flags[state := level.state_at(cell)]
        name = "water" if flags & WATER else "lava" if flags & LAVA else "empty"
        is_flowing = name != "empty" and level.rules.properties_of(state).get("level", "0") != "0"
        return listed is None or (f"flowing_{name}" if is_flowing else name) in names

    return test


def _player_test(data: Any) -> EntityTest:
    if (kind := short_id(required(data, "type"))) != "player":
        raise UnsupportedError(f"type_specific predicates of the type {kind}")
    reject_keys(data, "stats recipes looking_at", "a player predicate")
    modes, levels = data.get("gamemode"), bounds(data.get("level", {}))
    modes = None if modes is None else typed(modes, list)
    earned = {
        id_of(name): {k: flag(v) for k, v in each.items()} if isinstance(each, dict) else flag(each)
        for name, each in typed(data.get("advancements", {}), dict).items()
    }
    return lambda source, e: (
        levels.holds(0)  # there is no experience
        and (modes is None or source.console.mode_of(e) in modes)
        and source.console.attached(AdvancementProgress).matches(e, earned)
    )


def _effect_test(name: str, data: Any) -> Callable[[Entity], bool]:
    reject_keys(data, "ambient visible", "an effect predicate")
    at = ids_of("mob_effect").index(_known(name, "mob_effect"))
    amplifier, duration = bounds(data.get("amplifier", {})), bounds(data.get("duration", {}))
    return lambda e: (
        e.effect_levels[at] > 0
        and amplifier.holds(e.effect_levels[at] - 1)
        and duration.holds(e.effect_ticks[at])
    )


def _property_test(value: Any) -> Callable[[str], bool]:
    if not isinstance(value, dict):
        return typed(value, str).__eq__
    if not all(str(each).isdecimal() for each in value.values()):
        raise UnsupportedError("ranges of block properties that are not numbers")
    span = bounds({key: int(each) for key, each in value.items()})
    return lambda own: own.isdecimal() and span.holds(int(own))


def _known(value: Any, registry: str) -> str:
    if (name := id_of(value)) not in ids_of(registry):
        raise ValueError(f"Failed to get element {name}")
    return name


def _nbt(value: Any) -> Json:
    """From SNBT, or from JSON, whose `true` is a byte."""
    try:
        given = typed(snbt.parse(value) if isinstance(value, str) else value, dict)
    except BadInputError as error:
        raise ValueError(str(error)) from None
    return {
        key: _nbt(each) if isinstance(each, dict) else snbt.Byte(each) if isinstance(each, bool) else each
        for key, each in given.items()
    }
