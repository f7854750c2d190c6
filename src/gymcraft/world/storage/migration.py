"""Converts older snapshots. Version 1 knew one agent, and had tables of a fixed size."""

from typing import Any

import numpy as np

from gymcraft.formats import snbt
from gymcraft.jit.structs import as_array, clear
from gymcraft.util.types import Array
from gymcraft.world.blocks.ticking_sections import mark_ticking_in
from gymcraft.world.inventory.player_slots import select_slot, storage_indexes
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level, world_rules
from gymcraft.world.state.limits import SERVER_LIMITS, TASK_LIMITS
from gymcraft.world.state.side_store import PlayerState
from gymcraft.world.storage import player_data
from gymcraft.world.storage.block_entities import block_container, store_items
from gymcraft.world.tables.blocks import CONTAINER_SLOTS, container_type

_OLD_GRID = 35
_AGENT_KEYS = ("menu", "menus_opened", "watched_blocks", "destination", "walk_cut_short")
_MODES = ("survival", "creative", "adventure", "spectator")
_SANDBOX_SPAWN = (0, 64, 0)

# The game rules that version 1 only stored.
_RULE_FIELDS = {
    "keepInventory": "keep_inventory",
    "mobGriefing": "mob_griefing",
    "doTileDrops": "tile_drops",
    "doMobLoot": "mob_loot",
    "fallDamage": "fall_damage",
    "fireDamage": "fire_damage",
    "drowningDamage": "drowning_damage",
    "naturalRegeneration": "natural_regeneration",
    "doFireTick": "fire_tick",
    "waterSourceConversion": "water_source_conversion",
    "lavaSourceConversion": "lava_source_conversion",
}


def convert_arrays(arrays: dict[str, Array], meta: dict[str, Any]) -> None:
    """The part that comes before the level is read: the result has the arrays and keys of version 2."""
    old, is_sandbox = arrays["header"], "sandbox" in meta
    chosen = meta["side"].get("notes", {}).get("rules", {})
    header = s.Header(limits=SERVER_LIMITS if is_sandbox else TASK_LIMITS)
    header.settings = world_rules(
        pickup_on_touch=is_sandbox,
        **{field: chosen[name] for name, field in _RULE_FIELDS.items() if name in chosen},
    )
    header.spawn[:] = _SANDBOX_SPAWN
    header.live_entities = int(np.count_nonzero(arrays["entities"]["id"]))
    arrays["defaults"] = as_array(header)
    has_updates = "updates" in (old.dtype.names or ())
    arrays["updates"] = (
        old["updates"][0, : old["update_count"][0]]
        if has_updates
        else np.zeros(0, as_array(s.ScheduledTick()).dtype)
    )
    agent = {key: meta["side"].pop(key) for key in _AGENT_KEYS if key in meta["side"]}
    meta["side"]["players"] = [] if is_sandbox else [agent]


def convert_level(level: Level, is_sandbox: bool) -> None:
    """The part that comes once the level's indexes have been checked."""
    slots = level.container_rows()["slots"]
    slots[:, s.GRID :] = slots[:, _OLD_GRID : _OLD_GRID + 9]
    slots[:, _OLD_GRID : s.GRID] = 0
    _free_abandoned_inventories(level)
    _convert_stored_containers(level)
    if is_sandbox:
        _add_server_players(level)
    else:
        _add_player(level, 0)


def convert_rules(level: Level) -> None:
    """Before version 3 of the rules nothing grew or decayed, and leaves were placed without `persistent`."""
    chosen, settings, defaults = level.side.notes.get("rules", {}), level.header.settings, world_rules()
    settings.random_tick_speed = chosen.get("randomTickSpeed", defaults.random_tick_speed)
    settings.sleeping_percentage = chosen.get("playersSleepingPercentage", defaults.sleeping_percentage)
    states = as_array(level.tables.states)
    is_ticking = states["ticks_randomly"][level.blocks]
    if is_ticking.any():
        found = level.blocks[is_ticking]
        persistent = states["persistent"][found]
        level.blocks[is_ticking] = np.where(persistent != 0, persistent, found)
        mark_ticking_in(level.world, *level.corner, *level.size)


def _free_abandoned_inventories(level: Level) -> None:
    entities = level.entity_rows()
    owned = set(entities["inventory"][entities["id"] != 0].tolist())
    for index, container in enumerate(level.containers[: level.header.container_count]):
        if not container.in_block and index not in owned:
            clear(container)


def _convert_stored_containers(level: Level) -> None:
    """Hoppers, shulker boxes and the like had their items as NBT in the notes."""
    noted = level.side.notes.get("blocks", {})
    for key, (kind, text) in list(noted.items()):
        if kind in CONTAINER_SLOTS:
            del noted[key]
            x, y, z = map(int, key.split())
            if container_type(level.block_at((x, y, z)).name) == kind:
                data, container = snbt.parse(text or "{}"), block_container(level, (x, y, z))
                items = data.pop("Items", None)
                store_items(level, container, items if isinstance(items, list) else [])
                container.data = level.text_index(snbt.dump(data) if data else "")


def _add_player(level: Level, index: int) -> dict[str, Any]:
    """Makes an entity a player, and returns its notes."""
    body, number = level.entities[index], level.header.player_count
    if body.inventory == s.NONE:
        raise ValueError("a player in it has no inventory")
    notes: dict[str, Any] = level.side.notes.get("entities", {}).get(str(body.id), {})
    mode = _MODES.index(notes.pop("mode", "survival"))
    level.header.players[number] = s.Player(used=True, mode=mode, entity=index)
    level.header.player_count = body.player = number + 1
    level.side.players += [PlayerState() for _ in range(number + 1 - len(level.side.players))]
    level.side.players[number].name = notes.pop("player", "")
    return notes


def _add_server_players(level: Level) -> None:
    """An offline player was an entity too, far above the world."""
    offline, all_notes = [], level.side.notes.get("entities", {})
    for index, body in enumerate(level.entities[: level.header.entity_count]):
        if not {"player", "away"} & all_notes.get(str(body.id), {}).keys():
            continue
        notes = _add_player(level, index)
        _make_hotbar(level, body, notes.pop("slot", 0))
        level.player_of(body).dead = "respawn_tick" in notes
        if away := notes.pop("away", None):
            level.player_state(body).name, body.y, body.health = away["name"], away["y"], away["health"]
            offline.append(body)
    for body in offline:
        player_data.leave(level, body)


def _make_hotbar(level: Level, body: s.Entity, selected: int) -> None:
    """The selected stack was in the main hand, and the others followed in order."""
    inventory = level.inventory_of(body)
    stacks = [s.Stack.from_buffer_copy(stack) for stack in inventory.slots[s.BACKPACK : _OLD_GRID]]
    stacks.insert(selected, s.Stack.from_buffer_copy(inventory.slots[s.MAIN_HAND]))
    inventory.size = s.PLAYER_SLOTS
    for index, stack in zip(storage_indexes(level, body), stacks, strict=False):
        inventory.slots[index] = stack
    select_slot(level, body, selected)
