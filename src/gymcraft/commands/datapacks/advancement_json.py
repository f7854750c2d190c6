"""Reads an advancement's JSON: its criteria with their triggers and conditions, its rewards and display."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gymcraft.commands.arguments import text_components
from gymcraft.commands.datapacks.advancements import COMBAT_TRIGGERS, Advancement, Criterion, TriggerEvent
from gymcraft.commands.datapacks.json_fields import (
    bounds,
    flag,
    id_of,
    member,
    reject_keys,
    required,
    short_id,
    typed,
)
from gymcraft.commands.datapacks.matchers import entity_test, item_test
from gymcraft.commands.datapacks.predicates import Context, holds, read_predicate
from gymcraft.commands.errors import UnsupportedError
from gymcraft.rules import Rules

_UNSUPPORTED = """
allay_drop_item_on_block any_block_use avoid_vibration bee_nest_destroyed bred_animals brewed_potion
changed_dimension channeled_lightning construct_beacon crafter_recipe_crafted cured_zombie_villager
default_block_use effects_changed enchanted_item enter_block fall_after_explosion fall_from_height
filled_bucket fishing_rod_hooked hero_of_the_village item_durability_changed item_used_on_block
kill_mob_near_sculk_catalyst killed_by_crossbow levitation lightning_strike nether_travel
player_generates_container_loot player_interacted_with_entity recipe_crafted recipe_unlocked
ride_entity_in_lava shot_crossbow slept_in_bed slide_down_block started_riding summoned_entity tame_animal
target_hit thrown_item_picked_up_by_entity thrown_item_picked_up_by_player used_ender_eye used_totem
using_item villager_trade voluntary_exile
"""


_Test = Callable[[TriggerEvent], bool]


def read_advancement(
    rules: Rules, name: str, data: Any, warn: Callable[[UnsupportedError], None]
) -> Advancement:
    """An unsupported criterion can be granted only by a command."""
    criteria = {}
    for key, each in typed(required(data, "criteria"), dict).items():
        try:
            criteria[key] = _read_criterion(rules, each)
        except UnsupportedError as error:
            criteria[key] = Criterion("impossible")
            warn(error)
    if not criteria:
        raise ValueError("Advancement criteria cannot be empty")
    groups = typed(data.get("requirements", [[key] for key in criteria]), list)
    requirements = [[typed(key, str) for key in typed(group, list)] for group in groups]
    if {key for group in requirements for key in group} != criteria.keys():
        raise ValueError("Advancement completion requirements did not exactly match specified criteria")
    rewards = typed(data.get("rewards", {}), dict)
    for kind in filter(rewards.get, ("experience", "loot", "recipes")):
        warn(UnsupportedError(f"{kind} as a reward"))
    parent = id_of(data["parent"]) if "parent" in data else ""
    reward = id_of(rewards["function"]) if "function" in rewards else ""
    display = _display(rules, data["display"]) if "display" in data else ()
    return Advancement(name, parent, criteria, requirements, reward, *display)


def _display(rules: Rules, data: Any) -> tuple[str, str, bool, bool]:
    member(rules.items, required(required(data, "icon"), "id"))
    for key in ("title", "description"):
        text_components.check(required(data, key))
    if (frame := data.get("frame", "task")) not in ("task", "goal", "challenge"):
        raise ValueError(f"Unknown element name:{frame!s:.80}")
    has_toast, is_announced = (flag(data.get(key, True)) for key in ("show_toast", "announce_to_chat"))
    return text_components.plain(data["title"]), frame, has_toast, is_announced


def _read_criterion(rules: Rules, data: Any) -> Criterion:
    trigger, given = short_id(required(data, "trigger")), typed(data.get("conditions", {}), dict)
    readers: dict[str, Callable[[Any], _Test]] = {"player": lambda v: _entity(rules, v, "player")}
    if trigger in COMBAT_TRIGGERS:
        readers["entity"] = lambda v: _entity(rules, v, "other")
        readers |= {"damage": lambda v: _damage(rules, v), "killing_blow": lambda v: _damage_source(rules, v)}
    elif trigger == "inventory_changed":
        readers |= {"items": lambda v: _items(rules, typed(v, list)), "slots": _slots}
    elif trigger == "consume_item":
        readers["item"] = lambda v: _items(rules, [v])
    elif trigger == "placed_block":
        readers["location"] = lambda v: _placed(rules, v)
    elif trigger in _UNSUPPORTED.split():
        raise UnsupportedError(f"the trigger {trigger}")
    elif trigger not in ("impossible", "tick", "location"):
        raise ValueError(f"Unknown trigger: {id_of(trigger)}")
    return Criterion(trigger, tuple(read(given[key]) for key, read in readers.items() if key in given))


def _entity(rules: Rules, data: Any, who: str) -> _Test:
    """A list of conditions, or an entity predicate."""
    if not isinstance(data, list):
        data = {"condition": "entity_properties", "entity": "this", "predicate": data}
    predicate = read_predicate(rules, data)
    return lambda event: bool(this := getattr(event, who)) and holds(predicate, Context(event.source, this))


def _damage(rules: Rules, data: Any) -> _Test:
    reject_keys(data, "dealt taken blocked", "a damage predicate")
    source_test = _damage_source(rules, {k: v for k, v in data.items() if k == "source_entity"})
    type_test = _damage_source(rules, data.get("type", {}))
    return lambda event: source_test(event) and type_test(event)


def _damage_source(rules: Rules, data: Any) -> _Test:
    """Events record the attacker, but not the type of damage."""
    reject_keys(data, "tags direct_entity is_direct", "a damage type predicate")
    if "source_entity" not in data:
        return lambda _: True
    test = entity_test(rules, data["source_entity"])
    return lambda event: event.attacker is not None and test(event.source, event.attacker)


def _items(rules: Rules, data: list[Any]) -> _Test:
    """As in the game, a single test applies to the event's stack, and several to the whole inventory."""
    tests = [item_test(rules, each) for each in data]
    return lambda event: all(
        any(stack and test(stack) for stack in ([event.item] if len(tests) == 1 else event.inventory))
        for test in tests
    )


def _slots(data: Any) -> _Test:
    occupied, full, empty = (bounds(typed(data, dict).get(key, {})) for key in ("occupied", "full", "empty"))

    def test(event: TriggerEvent) -> bool:
        held = [stack for stack in event.inventory if stack]
        is_full = full.holds(sum(stack.count >= stack.item.stack_size for stack in held))
        return is_full and occupied.holds(len(held)) and empty.holds(len(event.inventory) - len(held))

    return test


def _placed(rules: Rules, data: Any) -> _Test:
    predicate = read_predicate(rules, typed(data, list))

    def test(event: TriggerEvent) -> bool:
        x, y, z = event.cell
        source = replace(event.source, position=(x + 0.5, y + 0.5, z + 0.5))
        return holds(predicate, Context(source, event.player, event.item, source.level.state_at(event.cell)))

    return test
