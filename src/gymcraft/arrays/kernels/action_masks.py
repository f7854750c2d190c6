"""Writes the inventory observation and the action mask."""

import math

from gymcraft.arrays.kernels.actions import slot_with, try_smelting
from gymcraft.arrays.kernels.records import (
    ATTACK_ACTION,
    ITEM,
    EpisodeRow,
    Holdings,
    RecipeEntry,
    StationSearch,
    VocabularyTables,
    WorldBatch,
)
from gymcraft.jit.decorators import kernel
from gymcraft.jit.words import WORD_SIZE, copy_bytes, load_word
from gymcraft.world.blocks.get_block import block_of, cell_index
from gymcraft.world.blocks.palette import state_in
from gymcraft.world.entities.lifecycle import BLOCK_REACH, is_full
from gymcraft.world.inventory.stacks import is_armor_slot
from gymcraft.world.player.recipe_book import has_ingredients, has_table, needs_table
from gymcraft.world.state.records import MAIN_HAND, NONE, PLAYER_SLOTS, Container, Entity, World
from gymcraft.world.tables.schema import AIR, STORAGE

# What an agent needs for a recipe, besides what it has.
_INGREDIENTS, _NOTHING, _TABLE, _FURNACE = range(4)
_SEARCH_MARGIN = 2  # cells
_SEARCH_RADIUS = math.ceil(BLOCK_REACH) + _SEARCH_MARGIN


@kernel
def cache_inventory(episode: EpisodeRow) -> bool:
    """Caches the inventory, and returns whether it has changed since the last call."""
    inventory, seen = episode.world.containers[episode.body.inventory], episode.seen
    differences = 0
    for slot in range(PLAYER_SLOTS):  # a stack is one word, and the loop becomes a few vector instructions
        differences |= load_word(inventory.slots, slot * WORD_SIZE) ^ load_word(seen.slots, slot * WORD_SIZE)
    if differences == 0:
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
def _mask_items(vocab: VocabularyTables, inventory: Container, holdings: Holdings) -> None:
    """Writes the mask up to recipe 0, which is none. The recipes come last in both action sets."""
    first_recipe = vocab.mask_size - vocab.recipe_count
    first_item = first_recipe - vocab.item_count
    for at in range(first_recipe + 1):
        if vocab.discrete:
            item = vocab.actions[at].parts[ITEM]
        else:
            item = at - first_item if first_item <= at < first_recipe else 0
        has_any = holdings.item_counts[item] != 0
        holdings.action_mask[at] = item == 0 or (has_any and slot_with(vocab, inventory, item) != NONE)


@kernel
def _need_of(w: World, inventory: Container, vocab: VocabularyTables, recipe: RecipeEntry) -> int:
    need = _INGREDIENTS
    for index in range(recipe.variants.start, recipe.variants.stop):
        variant = vocab.variants[index]
        if recipe.smelts:
            for slot in range(inventory.size):
                if inventory.slots[slot].item == variant:
                    return _FURNACE
        elif not is_full(w) and has_ingredients(w, inventory, w.tables.recipes[variant]):
            if not needs_table(w.tables.recipes[variant]):
                return _NOTHING
            need = _TABLE
    return need


@kernel
def _search_stations(w: World, e: Entity, search: StationSearch) -> None:
    """Searches further than the agent can reach, so that the answer holds while it moves a little."""
    x, y, z = math.floor(e.x), math.floor(e.y + e.eye_height), math.floor(e.z)
    moved = max(abs(x - search.x), abs(y - search.y), abs(z - search.z))
    if search.is_done and moved <= _SEARCH_MARGIN and search.block_changes == w.header.block_changes:
        return
    search.is_done, search.has_table, search.has_furnace = True, False, False
    search.x, search.y, search.z, search.block_changes = x, y, z, w.header.block_changes
    area, last = w.header.area, AIR
    low, high = max(y - _SEARCH_RADIUS, area.y), min(y + _SEARCH_RADIUS + 1, area.y + area.size_y)
    for dx in range(-_SEARCH_RADIUS, _SEARCH_RADIUS + 1):
        for dz in range(-_SEARCH_RADIUS, _SEARCH_RADIUS + 1):
            bottom = cell_index(w, x + dx, low, z + dz)
            for up in range(high - low if bottom != NONE else 0):
                state = state_in(w, bottom + up)
                if state != last:
                    search.has_table |= state == w.tables.ids.crafting_table
                    search.has_furnace |= block_of(w, state).container != STORAGE
                    last = state


@kernel
def _mask_recipes(episode: EpisodeRow, vocab: VocabularyTables) -> None:
    w, e, holdings, stations = episode.world, episode.body, episode.holdings, episode.seen.stations
    at_table, at_furnace = False, False
    if episode.seen.needs_station:
        _search_stations(w, e, stations)
        at_table, at_furnace = stations.has_table and has_table(w, e), stations.has_furnace
    for number in range(1, vocab.recipe_count):
        need = holdings.needs[number]
        is_possible = need == _NOTHING or (need == _TABLE and at_table)
        if need == _FURNACE and at_furnace:
            is_possible = try_smelting(w, e, vocab, vocab.recipes[number], False)
        holdings.action_mask[vocab.mask_size - vocab.recipe_count + number] = is_possible


@kernel
def _update_holdings(episode: EpisodeRow, vocab: VocabularyTables) -> None:
    w, seen, holdings = episode.world, episode.seen, episode.holdings
    changed, seen.new_slots = seen.new_slots or not seen.valid, False
    if changed:
        inventory = w.containers[episode.body.inventory]
        _count_items(vocab, inventory, holdings)
        _mask_items(vocab, inventory, holdings)
        seen.needs_station = False
        for number in range(1, vocab.recipe_count):
            holdings.needs[number] = _need_of(w, inventory, vocab, vocab.recipes[number])
            seen.needs_station |= holdings.needs[number] >= _TABLE
    if changed or seen.needs_station:
        _mask_recipes(episode, vocab)
    if vocab.discrete:
        can_dig = seen.aim.state != AIR and block_of(w, seen.aim.state).hardness >= 0
        holdings.action_mask[ATTACK_ACTION] = can_dig or seen.aim.mob != NONE


@kernel
def write_holdings(batch: WorldBatch, index: int) -> None:
    vocab, episode = batch.vocab, batch.episodes[index]
    _update_holdings(episode, vocab)
    counts_size = 2 * vocab.item_count  # in bytes
    copy_bytes(batch.inventory, index * counts_size, episode.holdings.item_counts, counts_size)
    copy_bytes(batch.action_mask, index * vocab.mask_size, episode.holdings.action_mask, vocab.mask_size)
    batch.held[index] = vocab.items[episode.world.containers[episode.body.inventory].slots[MAIN_HAND].item]
