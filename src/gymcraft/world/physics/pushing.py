"""Pushing by water currents, and between entities that overlap."""

import math

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.fluids import FALLING, fluid_level
from gymcraft.world.state.records import Entity, World
from gymcraft.world.tables.rows import NORTH, STEP_X, STEP_Z, WATER


@kernel
def push_by_current(w: World, e: Entity) -> None:
    if e.water_depth == 0:
        return
    x, y, z = math.floor(e.x), math.floor(e.y), math.floor(e.z)
    here, dx, dz = fluid_level(w, WATER, x, y, z), 0, 0
    for side in range(NORTH, 6 if here < FALLING else 0):
        there = fluid_level(w, WATER, x + STEP_X[side], y, z + STEP_Z[side])
        if there < FALLING:
            dx, dz = dx + STEP_X[side] * (there - here), dz + STEP_Z[side] * (there - here)
    if dx != 0 or dz != 0:
        push = 0.014 * min(1.0, e.water_depth / 0.4) / math.sqrt(dx * dx + dz * dz)
        e.vx, e.vz = e.vx + dx * push, e.vz + dz * push


@kernel
def push_entities(w: World, index: int) -> None:
    e = w.entities[index]
    entities, x, half = w.entities, e.x, e.width / 2
    for before in range(index):
        other = entities[before]
        if abs(other.x - x) >= half + other.width / 2:  # nearly always
            continue
        dx, dz = other.x - x, other.z - e.z
        apart = max(abs(dx), abs(dz))
        if apart < (e.width + other.width) / 2 and other.living and -other.height < other.y - e.y < e.height:
            push = 0.1 / math.sqrt(apart) * min(1.0, 1 / math.sqrt(apart)) if apart >= 0.01 else 0.0
            e.vx, e.vz = e.vx - dx * push, e.vz - dz * push
            other.vx, other.vz = other.vx + dx * push, other.vz + dz * push
