"""What a player's clicks do in each game mode, whoever controls the player."""

import contextlib
from collections.abc import Iterator

from gymcraft.sandbox._placement import BlockHit, place, update_neighbours, view_vector
from gymcraft.util.geometry import Cell, Point, centre
from gymcraft.world.command_kernels import break_block
from gymcraft.world.entities.item_entities import throw_item
from gymcraft.world.entities.lifecycle import BLOCK_REACH, is_full
from gymcraft.world.player.client_clicks import click_face, finish_digging
from gymcraft.world.player.mouse import CrosshairTarget, left_click, right_click
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.tables.schema import AIR, BED, EAT, PLACE


def may_build(level: Level, player: s.Entity) -> bool:
    return level.player_of(player).mode in (s.SURVIVAL, s.CREATIVE)


@contextlib.contextmanager
def keeping_item_in_creative(level: Level, player: s.Entity, slot: int | None = None) -> Iterator[None]:
    """In creative mode, the held item, or that in `slot`, is neither used up nor worn."""
    inventory = level.inventory_of(player)
    slot = inventory.hand if slot is None else slot
    before = s.Stack.from_buffer_copy(inventory.slots[slot])
    yield
    if level.player_of(player).mode == s.CREATIVE and before.item:
        inventory.slots[slot] = before


@contextlib.contextmanager
def reaching_from(player: s.Entity, eyes: Point) -> Iterator[s.Entity]:
    """A copy of the body, with its eyes at a point. Kernels allow less reach than the game's server does."""
    copy = s.Entity.from_buffer_copy(player)
    copy.x, copy.y, copy.z, copy.eye_height = *eyes, 0.0
    yield copy
    player.exhaustion = copy.exhaustion


def destroy_block(level: Level, player: s.Entity, cell: Cell) -> bool:
    """Breaks a block now, at any distance. Returns False in a world that has no room for its drops."""
    if is_full(level.world):
        return False
    if level.player_of(player).mode == s.CREATIVE:
        break_block(level.world, *cell, False)
    else:
        with reaching_from(player, centre(cell)) as digger:
            finish_digging(level.world, digger, *cell)
    update_neighbours(level, cell)
    return True


def attack_or_dig(level: Level, player: s.Entity, aim: CrosshairTarget) -> bool:
    """One tick of the left button. Returns whether a block broke at once, as it does in creative mode."""
    if aim.state != AIR and level.player_of(player).mode == s.CREATIVE:
        return destroy_block(level, player, (aim.x, aim.y, aim.z))
    left_click(level.world, player, aim if may_build(level, player) else _without_block(aim))
    return False


def is_secondary_use(level: Level, player: s.Entity) -> bool:
    """A player who sneaks with an item in either hand uses the item, and not the block that is clicked."""
    has_item = level.held_by(player).item or level.inventory_of(player).slots[s.OFF_HAND].item
    return bool(player.keys.sneak and has_item)


def opens_menu(level: Level, player: s.Entity, state: int) -> bool:
    """Whether a right click is for the block's menu."""
    block = level.tables.blocks[level.tables.states[state].block]
    return bool(block.menu) and not is_secondary_use(level, player)


def use_block(level: Level, player: s.Entity, hit: BlockHit) -> int | None:
    """Opens or shuts a door, or lies down in a bed. Returns the outcome, or None for any other click."""
    if not _is_door_or_bed(level, hit.cell) or is_secondary_use(level, player):
        return None
    outcome = click_face(level.world, player, s.Stack(), *hit.cell, hit.side)
    if player.job.kind == s.SLEEPING:
        player.job.duration = 0  # until the player gets up
    return outcome


def use_item_on(level: Level, player: s.Entity, slot: int, hit: BlockHit) -> int:
    """Places, tills, pours and the like, with the item in a slot. Returns the outcome."""
    stack = level.inventory_of(player).slots[slot]
    item = level.tables.items[stack.item]
    if not may_build(level, player):
        return s.REFUSED
    with keeping_item_in_creative(level, player, slot):
        if item.use == PLACE or (item.use == EAT and item.makes[0]):
            return place(level, player, stack, hit)
        if _is_door_or_bed(level, hit.cell):
            return s.REFUSED
        return click_face(level.world, player, stack, *hit.cell, hit.side)


def use_held_item(level: Level, player: s.Entity, aim: CrosshairTarget) -> int:
    """A right click that opens no menu. Returns its outcome. Eating and the like go on until the release."""
    if aim.state != AIR:
        x, y, z = (aim.distance * BLOCK_REACH * step for step in view_vector(player))
        point = player.x + x, player.y + player.eye_height + y, player.z + z
        hit = BlockHit((aim.x, aim.y, aim.z), aim.side, point)
        if (outcome := use_block(level, player, hit)) is not None:
            return outcome
        if use_item_on(level, player, level.inventory_of(player).hand, hit) == s.DONE:
            return s.DONE
    with keeping_item_in_creative(level, player):
        effect = level.effect_of(level.held_by(player))
        return right_click(level.world, player, _without_block(aim), effect, True)


def drop_held_item(level: Level, player: s.Entity, count: int = 1) -> None:
    if level.held_by(player).item:
        throw_item(level.world, player, level.held_by(player), count)
        player.job.kind = s.IDLE


def _is_door_or_bed(level: Level, cell: Cell) -> bool:
    block = level.tables.blocks[level.block_at(cell).id]
    return block.opens or block.kind == BED


def _without_block(aim: CrosshairTarget) -> CrosshairTarget:
    return CrosshairTarget(mob=aim.mob, state=AIR)
