"""Writes the inventory observation and the action mask."""

import math

from gymcraft.arrays.kernels.actions import AT_STATION, BY_HAND, NO_STATION, slot_with, try_recipe
from gymcraft.arrays.kernels.records import (
    ATTACK_ACTION,
    ITEM,
    RECIPE,
    EpisodeRow,
    Holdings,
    StationSearch,
    VocabularyTables,
    WorldBatch,
)
from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import same_bytes
from gymcraft.jit.words import copy_bytes
from gymcraft.world.blocks.get_block import block_of, cell_index
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.entities.lifecycle import BLOCK_REACH
from gymcraft.world.inventory.stacks import is_armor_slot
from gymcraft.world.state.records import MAIN_HAND, NONE, Container, Entity, World
from gymcraft.world.tables.schema import AIR, STORAGE

_SEARCH_MARGIN = 2  # cells
_SEARCH_RADIUS = math.ceil(BLOCK_REACH) + _SEARCH_MARGIN


@kernel
def cache_inventory(episode: EpisodeRow) -> bool:
    """Caches the inventory, and returns whether it has changed since the last call."""
    inventory, seen = episode.world.containers[episode.body.inventory], episode.seen
    if same_bytes(inventory.slots, seen.slots):
        return False
    seen.slots, seen.new_slots = inventory.slots, True
    return True


@kernel
def _count_items(vocab: VocabularyTables, inventory: Container, holdings: Holdings) -> None:
    for item in range(vocab.item_count):
        holdings.item_counts[item] = 0
    for slot in range(inventory.size):
        stack = inventory.slots[slot]
        count = stack.count if stack.item != 0 else 1 - is_armor_slot(inventory, slot)
        holdings.item_counts[vocab.items[stack.item]] += count


@kernel
def _has_station(w: World, x: int, y: int, z: int) -> bool:
    """Whether there is a crafting table or a furnace in the cube around a cell."""
    tables, area = w.tables, w.header.area
    low, high = max(y - _SEARCH_RADIUS, area.y), min(y + _SEARCH_RADIUS + 1, area.y + area.size_y)
    for dx in range(-_SEARCH_RADIUS, _SEARCH_RADIUS + 1):
        for dz in range(-_SEARCH_RADIUS, _SEARCH_RADIUS + 1):
            bottom, last = cell_index(w, x + dx, low, z + dz), AIR
            for up in range(high - low if bottom != NONE else 0):
                state = state_in(w, bottom + up)
                if state != last and (
                    state == tables.ids.crafting_table or block_of(w, state).container != STORAGE
                ):
                    return True
                last = state
    return False


@kernel
def _may_reach_station(w: World, e: Entity, search: StationSearch) -> bool:
    """Searches further than the agent can reach, so that the answer holds while it moves a little."""
    x, y, z = math.floor(e.x), math.floor(e.y + e.eye_height), math.floor(e.z)
    moved = max(abs(x - search.x), abs(y - search.y), abs(z - search.z))
    if not search.is_done or moved > _SEARCH_MARGIN or search.block_changes != w.header.block_changes:
        search.x, search.y, search.z, search.block_changes = x, y, z, w.header.block_changes
        search.is_done, search.has_found = True, _has_station(w, x, y, z)
    return search.has_found


@kernel
def _allows(episode: EpisodeRow, vocab: VocabularyTables, item: int, recipe: int) -> bool:
    w, e, seen = episode.world, episode.body, episode.seen
    if recipe == 0:
        has_any = episode.holdings.item_counts[item] != 0
        return item == 0 or (has_any and slot_with(vocab, w.containers[e.inventory], item) != NONE)
    outcome = try_recipe(w, e, vocab, vocab.recipes[recipe], False)
    seen.needs_station |= outcome in (NO_STATION, AT_STATION)
    seen.at_station |= outcome == AT_STATION
    return outcome >= BY_HAND


@kernel
def _update_holdings(episode: EpisodeRow, vocab: VocabularyTables) -> None:
    w, e, seen, mask = episode.world, episode.body, episode.seen, episode.holdings.action_mask
    changed, seen.new_slots = seen.new_slots or not seen.valid, False
    if changed:
        _count_items(vocab, w.containers[e.inventory], episode.holdings)
    if changed or seen.at_station or (seen.needs_station and _may_reach_station(w, e, seen.stations)):
        seen.needs_station, seen.at_station = False, False
        first_recipe = vocab.mask_size - vocab.recipe_count
        first_item = first_recipe - vocab.item_count
        for at in range(0 if changed else first_recipe + 1, vocab.mask_size):
            if vocab.discrete:
                item, recipe = vocab.actions[at].parts[ITEM], vocab.actions[at].parts[RECIPE]
            else:
                item, recipe = max(0, at - first_item) * (at < first_recipe), max(0, at - first_recipe)
            mask[at] = _allows(episode, vocab, item, recipe)
    if vocab.discrete:
        can_dig = seen.aim.state != AIR and block_of(w, seen.aim.state).hardness >= 0
        mask[ATTACK_ACTION] = can_dig or seen.aim.mob != NONE


@kernel
def write_holdings(batch: WorldBatch, index: int) -> None:
    vocab, episode = batch.vocab, batch.episodes[index]
    _update_holdings(episode, vocab)
    counts_size = 2 * vocab.item_count  # in bytes
    copy_bytes(batch.inventory, index * counts_size, episode.holdings.item_counts, counts_size)
    copy_bytes(batch.action_mask, index * vocab.mask_size, episode.holdings.action_mask, vocab.mask_size)
    batch.held[index] = vocab.items[episode.world.containers[episode.body.inventory].slots[MAIN_HAND].item]
