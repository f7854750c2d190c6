"""Turns an action's numbers into keys, clicks and recipes."""

import math

from gymcraft.arrays.kernels.records import (
    ATTACK,
    DEGREES,
    DROP,
    FORWARD,
    HAND,
    ITEM,
    JUMP,
    RECIPE,
    SIDEWAYS,
    SNEAK,
    SPRINT,
    TILT,
    TURN,
    USE,
    ActionRow,
    EpisodeRow,
    RecipeEntry,
    VocabularyTables,
)
from gymcraft.jit.decorators import kernel
from gymcraft.world.entities.item_entities import throw_item
from gymcraft.world.entities.lifecycle import end_action, is_full
from gymcraft.world.inventory.stacks import held_stack, is_armor_slot
from gymcraft.world.player.held_items import best_tool, hold_slot
from gymcraft.world.player.mouse import (
    USE_TICKS,
    find_crosshair_target,
    is_using_item,
    left_click,
    release_use_button,
    right_click,
)
from gymcraft.world.player.recipe_book import craft_allotted, has_ingredients, has_table, needs_table, smelt
from gymcraft.world.state.records import (
    DONE,
    MAIN_HAND,
    NONE,
    REFUSED,
    SLEEPING,
    Container,
    Entity,
    World,
)
from gymcraft.world.tables.schema import AIR

_PRESSED = (0.0, 1.0, -1.0)


@kernel
def slot_with(vocab: VocabularyTables, inventory: Container, item: int) -> int:
    """The first slot, other than armour, that holds this item of the vocabulary, or NONE."""
    for slot in range(inventory.size):
        if vocab.items[inventory.slots[slot].item] == item and not is_armor_slot(inventory, slot):
            return slot
    return NONE


@kernel
def try_smelting(w: World, e: Entity, vocab: VocabularyTables, recipe: RecipeEntry, commit: bool) -> bool:
    """Smelts the first variant that is possible. Without `commit` it only checks for one."""
    inventory = w.containers[e.inventory]
    for index in range(recipe.variants.start, recipe.variants.stop):
        for slot in range(inventory.size):
            if inventory.slots[slot].item == vocab.variants[index] and smelt(w, e, slot, commit):
                return True
    return False


@kernel
def _try_crafting(w: World, e: Entity, vocab: VocabularyTables, recipe: RecipeEntry) -> None:
    """Crafts the first variant that is possible."""
    for index in range(recipe.variants.start, recipe.variants.stop):
        row = w.tables.recipes[vocab.variants[index]]
        if has_ingredients(w, w.containers[e.inventory], row) and (not needs_table(row) or has_table(w, e)):
            craft_allotted(w, e, row)
            return


@kernel
def begin_step(episode: EpisodeRow, vocab: VocabularyTables, action: ActionRow) -> bool:
    """Applies the parts of an action that happen once a step. False if the chosen item is missing."""
    w, e, holdings = episode.world, episode.body, episode.holdings
    if e.job.kind == SLEEPING:
        return True
    parts = action.parts
    yaw = e.yaw + DEGREES[parts[TURN]]
    e.yaw = yaw - 360 * math.floor(yaw / 360 + 0.5)
    e.pitch = max(-90.0, min(e.pitch + DEGREES[parts[TILT]], 90.0))
    may_hold = holdings.item_counts[parts[ITEM]] != 0
    in_mask = vocab.mask_size - vocab.recipe_count + parts[RECIPE]  # recipes come last in both action sets
    if (parts[RECIPE] != 0) & (holdings.action_mask[in_mask] != 0):
        held, may_hold = held_stack(w, e).item, True
        recipe = vocab.recipes[parts[RECIPE]]
        if recipe.smelts:
            try_smelting(w, e, vocab, recipe, True)
        elif not is_full(w):
            _try_crafting(w, e, vocab, recipe)
        if held_stack(w, e).item != held:
            end_action(e, REFUSED)
    slot = MAIN_HAND
    if parts[ITEM] != 0:
        slot = slot_with(vocab, w.containers[e.inventory], parts[ITEM]) if may_hold else NONE
    if slot != NONE:
        hold_slot(w, e, slot)
        if parts[HAND] == DROP and held_stack(w, e).item != 0:
            throw_item(w, e, held_stack(w, e), 1)
    return slot != NONE


@kernel
def press_keys(e: Entity, action: ActionRow) -> None:
    keys, parts = e.keys, action.parts
    keys.forward, keys.left = _PRESSED[parts[FORWARD]], _PRESSED[parts[SIDEWAYS]]
    keys.jump, keys.sneak, keys.sprint = parts[JUMP] != 0, parts[SNEAK] != 0, parts[SPRINT] != 0


@kernel
def press_mouse_buttons(episode: EpisodeRow, vocab: VocabularyTables, action: ActionRow) -> None:
    """One tick of the mouse buttons, unless asleep. Releasing a button stops digging or using an item."""
    w, aim, hand, progress = episode.world, episode.seen.aim, action.parts[HAND], episode.progress
    e = episode.body
    progress.use_wait = max(0, progress.use_wait - 1) if hand == USE and not vocab.discrete else 0
    if e.job.kind == SLEEPING or (hand == USE and is_using_item(e)):
        return
    release_use_button(w, e)
    if hand != ATTACK:
        end_action(e, REFUSED)
    if hand == ATTACK or (hand == USE and progress.use_wait == 0):
        find_crosshair_target(w, e, aim)
        if hand == USE:
            stack = held_stack(w, e)
            item = w.tables.items[stack.item]
            effect = item.effect if item.nutrition else vocab.effects[stack.components]
            if right_click(w, e, aim, effect, not vocab.discrete) == DONE:
                progress.use_wait = USE_TICKS
            return
        if vocab.discrete and (aim.state != AIR or aim.mob != NONE):
            hold_slot(w, e, best_tool(w, e, w.tables.states[aim.state].block if aim.mob == NONE else NONE))
        left_click(w, e, aim)
