"""Writes the inventory observation and the action mask."""

from gymcraft.arrays.kernels.actions import AT_STATION, BY_HAND, NO_STATION, slot_with, try_recipe
from gymcraft.arrays.kernels.records import (
    ATTACK_ACTION,
    ITEM,
    RECIPE,
    EpisodeRow,
    VocabularyTables,
    WorldBatch,
)
from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import same_bytes
from gymcraft.world.blocks.get_block import block_of
from gymcraft.world.inventory.stacks import is_armor_slot
from gymcraft.world.state.records import MAIN_HAND, NONE, Container
from gymcraft.world.tables.schema import AIR


@kernel
def cache_inventory(episode: EpisodeRow) -> bool:
    """Caches the inventory, and returns whether it has changed since the last call."""
    inventory, seen = episode.world.containers[episode.body.inventory], episode.seen
    if same_bytes(inventory.slots, seen.slots):
        return False
    seen.slots, seen.new_slots = inventory.slots, True
    return True


@kernel
def _count_items(batch: WorldBatch, index: int, inventory: Container) -> None:
    """The count of air is the number of empty slots."""
    vocab = batch.vocab
    first = index * vocab.item_count
    for item in range(vocab.item_count):
        batch.inventory[first + item] = 0
    for slot in range(inventory.size):
        stack = inventory.slots[slot]
        count = stack.count if stack.item != 0 else 1 - is_armor_slot(inventory, slot)
        batch.inventory[first + vocab.items[stack.item]] += count
    batch.held[index] = vocab.items[inventory.slots[MAIN_HAND].item]


@kernel
def _allows(episode: EpisodeRow, vocab: VocabularyTables, item: int, recipe: int) -> bool:
    w, e, seen = episode.world, episode.body, episode.seen
    if recipe == 0:
        return item == 0 or slot_with(vocab, w.containers[e.inventory], item) != NONE
    outcome = try_recipe(w, e, vocab, vocab.recipes[recipe], False)
    seen.stations_matter |= outcome in (NO_STATION, AT_STATION)
    return outcome >= BY_HAND


@kernel
def write_mask(batch: WorldBatch, index: int) -> None:
    vocab, w, seen = batch.vocab, batch.episodes[index].world, batch.episodes[index].seen
    inventory, first = w.containers[batch.episodes[index].body.inventory], index * vocab.mask_size
    changed, seen.new_slots = seen.new_slots or not seen.valid, False
    if changed:
        _count_items(batch, index, inventory)
    if changed or seen.stations_matter:
        seen.stations_matter = False
        first_recipe = vocab.mask_size - vocab.recipe_count
        first_item = first_recipe - vocab.item_count
        for at in range(vocab.mask_size):
            if vocab.discrete:
                item, recipe = vocab.actions[at].parts[ITEM], vocab.actions[at].parts[RECIPE]
            else:
                item, recipe = max(0, at - first_item) * (at < first_recipe), max(0, at - first_recipe)
            if changed or recipe != 0:
                batch.action_mask[first + at] = _allows(batch.episodes[index], vocab, item, recipe)
    if vocab.discrete:
        aim = seen.aim
        can_dig = aim.state != AIR and block_of(w, aim.state).hardness >= 0
        batch.action_mask[first + ATTACK_ACTION] = can_dig or aim.mob != NONE
