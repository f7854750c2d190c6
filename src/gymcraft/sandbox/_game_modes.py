"""What a player's clicks do in each game mode, whoever controls the player."""

import contextlib
from collections.abc import Iterator

from gymcraft.world.command_kernels import break_block
from gymcraft.world.entities.item_entities import throw_item
from gymcraft.world.player.mouse import CrosshairTarget, left_click, right_click
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.tables.schema import AIR, BED

_BUILDING_MODES = (s.SURVIVAL, s.CREATIVE)


@contextlib.contextmanager
def keeping_item_in_creative(level: Level, player: s.Entity) -> Iterator[None]:
    """In creative mode, the held item is neither used up nor worn."""
    before, inventory = s.Stack.from_buffer_copy(level.held_by(player)), level.inventory_of(player)
    yield
    if level.player_of(player).mode == s.CREATIVE and before.item:
        inventory.slots[inventory.hand] = before


def attack_or_dig(level: Level, player: s.Entity, aim: CrosshairTarget) -> bool:
    """One tick of the left button. Returns whether a block broke at once, as it does in creative mode."""
    mode = level.player_of(player).mode
    if aim.state != AIR and mode == s.CREATIVE:
        break_block(level.world, aim.x, aim.y, aim.z, False)
        return True
    left_click(level.world, player, aim if mode in _BUILDING_MODES else _without_block(aim))
    return False


def opens_menu(level: Level, player: s.Entity, aim: CrosshairTarget) -> bool:
    """Whether a right click is for the block's menu. A player who sneaks uses the held item instead."""
    block = level.tables.blocks[level.tables.states[aim.state].block]
    return bool(block.menu) and not (player.keys.sneak and level.held_by(player).item)


def use_held_item(level: Level, player: s.Entity, aim: CrosshairTarget) -> int:
    """A right click that opens no menu. Returns its outcome. Eating and the like go on until the release."""
    block = level.tables.blocks[level.tables.states[aim.state].block]
    if level.player_of(player).mode not in _BUILDING_MODES and not (block.opens or block.kind == BED):
        aim = _without_block(aim)
    with keeping_item_in_creative(level, player):
        return right_click(level.world, player, aim, level.effect_of(level.held_by(player)), True)


def drop_held_item(level: Level, player: s.Entity) -> None:
    if level.held_by(player).item:
        throw_item(level.world, player, level.held_by(player), 1)
        player.job.kind = s.IDLE


def _without_block(aim: CrosshairTarget) -> CrosshairTarget:
    return CrosshairTarget(mob=aim.mob, state=AIR)
