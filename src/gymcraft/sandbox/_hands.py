"""What a player does with the mouse."""

import math

from gymcraft._errors import BadInputError
from gymcraft.world import state as s
from gymcraft.world.level import Cell, Level
from gymcraft.world.life.combat import PLAYER_REACH, attack
from gymcraft.world.life.using import use_alone, use_on_block
from gymcraft.world.potions import potion_dose
from gymcraft.world.tables import Dose

Point = tuple[float, float, float]


def hit(level: Level, player: s.Entity) -> bool:
    """Strikes the nearest body under the crosshair, without turning the head."""
    yaw, pitch = player.yaw, player.pitch
    flat = math.cos(math.radians(pitch))
    way = (
        -math.sin(math.radians(yaw)) * flat,
        -math.sin(math.radians(pitch)),
        math.cos(math.radians(yaw)) * flat,
    )
    eyes = (player.x, player.y + player.eye_height, player.z)
    others = [e for e in level.entities[: level.header.entity_count] if e.health > 0 and e.id != player.id]
    victim = min((e for e in others if e.living), key=lambda e: _meets(eyes, way, e), default=None)
    if victim is None or _meets(eyes, way, victim) > PLAYER_REACH:
        return False
    struck = attack(level.world, player, victim)
    player.yaw, player.pitch = yaw, pitch
    return struck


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
        player.job.kind = s.IDLE  # ends a meal


def use(level: Level, player: s.Entity, block: Cell | None) -> bool:
    stack = level.containers[player.inventory].slots[s.MAIN_HAND]
    if block is not None:
        is_near = math.dist(block, (player.x, player.y, player.z)) < 8
        return is_near and use_on_block(level.world, player, stack, *block) == s.DONE
    return use_alone(level.world, player, s.MAIN_HAND, dose_of(level, stack)) == s.DONE


def dose_of(level: Level, stack: s.Stack) -> Dose:
    item = level.tables.items[stack.item]
    return item.dose if item.nutrition else potion_dose(level.side.texts[stack.components])


def _meets(eyes: Point, way: Point, e: s.Entity) -> float:
    """How far a ray goes until it enters a body."""
    half, enters, leaves = e.width / 2, 0.0, math.inf
    spans = ((e.x - half, e.x + half), (e.y, e.y + e.height), (e.z - half, e.z + half))
    for start, step, (low, high) in zip(eyes, way, spans, strict=True):
        near, far = sorted((side - start) / (step or 1e-12) for side in (low, high))
        enters, leaves = max(enters, near), min(leaves, far)
    return enters if enters <= leaves else math.inf
