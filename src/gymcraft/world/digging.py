"""Breaks blocks by the game's rules of speed, wear and drops."""

import math

from gymcraft.world.blocks import set_block
from gymcraft.world.chance import roll
from gymcraft.world.compiling import entry, kernel
from gymcraft.world.drops import pop_out
from gymcraft.world.entities import can_reach
from gymcraft.world.events import report
from gymcraft.world.grid import block_of, flags_at, state_at
from gymcraft.world.jobs import begin, finish
from gymcraft.world.stacks import fresh, spend
from gymcraft.world.state import (
    BROKEN,
    DIGGING,
    DONE,
    MAIN_HAND,
    NO_BLOCK,
    OUT_OF_REACH,
    TARGET_GONE,
    UNBREAKABLE,
    Entity,
    Stack,
    World,
)
from gymcraft.world.tables import AIR, EMPTY, NO_DIRECTION, SOLID, STEP_X, STEP_Y, STEP_Z, WATER


@kernel
def _strokes_needed(w: World, tool: Stack, block: int) -> float:
    """With the feet on the ground and the head in the air."""
    rules = w.tables.tools[w.tables.items[tool.item].tool]
    return 1 / (rules.speed[block] / w.tables.blocks[block].hardness / (30 if rules.harvests[block] else 100))


@kernel
def _drop_loot(w: World, loot: int, x: int, y: int, z: int) -> None:
    chance = 0.0
    for index in range(w.tables.loot[loot].start, w.tables.loot[loot].stop):
        outcome = w.tables.outcomes[index]
        if outcome.new_roll:
            chance = roll(w)
        if outcome.low <= chance < outcome.high and outcome.count > 0:
            pop_out(w, fresh(w, outcome.item, outcome.count), x, y, z)


@kernel
def _remove(w: World, x: int, y: int, z: int) -> None:
    state = state_at(w, x, y, z)
    melts = block_of(w, state).melts and flags_at(w, x, y - 1, z) & (SOLID | WATER) != 0
    set_block(w, x, y, z, w.tables.water if melts or w.tables.flags[state] & WATER else AIR)


@kernel
def _break(w: World, e: Entity, tool: Stack, x: int, y: int, z: int) -> None:
    row, item = w.tables.states[state_at(w, x, y, z)], w.tables.items[tool.item]
    loot = row.loot[item.loot_kind]
    _remove(w, x, y, z)
    if row.other_half != NO_DIRECTION:
        ox, oy, oz = x + STEP_X[row.other_half], y + STEP_Y[row.other_half], z + STEP_Z[row.other_half]
        other = w.tables.states[state_at(w, ox, oy, oz)]
        if other.block == row.block and other.other_half == row.other_half ^ 1:
            loot = loot if loot != 0 else other.loot[item.loot_kind]  # only one half has the drop
            _remove(w, ox, oy, oz)
    if w.tables.tools[item.tool].harvests[row.block]:
        _drop_loot(w, loot, x, y, z)
    if item.wear_per_block > 0 and w.tables.blocks[row.block].hardness != 0:
        tool.damage += item.wear_per_block
        if tool.damage >= item.durability:
            spend(tool, tool.count)
    report(w, BROKEN, row.block, e.id, 0)


@kernel
def dig(w: World, e: Entity) -> None:
    """One stroke at the block of the entity's job."""
    job, tool = e.job, w.containers[e.inventory].slots[MAIN_HAND]
    x, y, z = math.floor(job.x), math.floor(job.y), math.floor(job.z)
    if w.tables.states[state_at(w, x, y, z)].block != job.target:
        finish(e, TARGET_GONE)
    elif not can_reach(e, x, y, z):
        finish(e, OUT_OF_REACH)
    else:
        job.progress += (25 if e.on_ground else 5) / (5 if e.water_depth > e.eye_height else 1)
        job.strokes += 1
        if job.progress / 25 >= _strokes_needed(w, tool, job.target):  # in 25ths, which add up exactly
            _break(w, e, tool, x, y, z)
            finish(e, DONE)


@entry
def start_digging(w: World, e: Entity, x: int, y: int, z: int) -> None:
    """Makes the first stroke at once, so the first tick has two."""
    state = state_at(w, x, y, z)
    begin(e, DIGGING, x, y, z)
    e.job.target = w.tables.states[state].block
    if w.tables.flags[state] & EMPTY:
        finish(e, NO_BLOCK)
    elif block_of(w, state).hardness < 0:
        finish(e, UNBREAKABLE)
    else:
        dig(w, e)
