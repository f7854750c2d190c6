"""What a player does with the mouse."""

import math

from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell
from gymcraft.world.player.crosshair import CrosshairTarget, find_crosshair_target
from gymcraft.world.player.mouse_buttons import left_click
from gymcraft.world.player.use_item import use_in_air, use_on_block
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.tables.potions import potion_effect
from gymcraft.world.tables.rows import EffectInstance


def crosshair_target(level: Level, player: s.Entity) -> CrosshairTarget:
    find_crosshair_target(level.world, player, aim := CrosshairTarget())
    return aim


def hit(level: Level, player: s.Entity) -> bool:
    aim = crosshair_target(level, player)
    if aim.mob != s.NONE:
        left_click(level.world, player, aim)
    return aim.mob != s.NONE


def hold(level: Level, player: s.Entity, item: str) -> None:
    wanted, inventory = level.rules.items[item].id, level.containers[player.inventory]
    slots = inventory.slots
    carried = (s.MAIN_HAND, s.OFF_HAND, *range(s.BACKPACK, inventory.size))
    slot = next((slot for slot in carried if slots[slot].item == wanted), None)
    if slot is None:
        raise BadInputError(f"the player has no {item} to hold; give one first")
    if slot != s.MAIN_HAND:
        held = s.Stack.from_buffer_copy(slots[s.MAIN_HAND])
        slots[s.MAIN_HAND] = slots[slot]
        slots[slot] = held
        player.job.kind = s.IDLE  # stops eating


def use(level: Level, player: s.Entity, block: Cell | None) -> bool:
    stack = level.containers[player.inventory].slots[s.MAIN_HAND]
    if block is not None:
        is_near = math.dist(block, (player.x, player.y, player.z)) < 8
        return is_near and use_on_block(level.world, player, stack, *block) == s.DONE
    return use_in_air(level.world, player, s.MAIN_HAND, effect_of(level, stack)) == s.DONE


def effect_of(level: Level, stack: s.Stack) -> EffectInstance:
    item = level.tables.items[stack.item]
    return item.dose if item.nutrition else potion_effect(level.side.texts[stack.components])
