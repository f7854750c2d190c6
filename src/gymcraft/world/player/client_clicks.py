"""Entries for clicks whose reach, timing and block state the sandbox has worked out in Python."""

import math

from gymcraft.jit.decorators import entry_on_demand
from gymcraft.world.blocks.breaking import tick_digging
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.blocks.placing import place_from_stack
from gymcraft.world.entities.lifecycle import begin_action
from gymcraft.world.player.use_item import use_on_face
from gymcraft.world.state.records import DIGGING, Entity, Stack, World


@entry_on_demand
def finish_digging(w: World, e: Entity, x: int, y: int, z: int) -> int:
    """Breaks a block as the last tick of digging does. Returns the outcome."""
    begin_action(e, DIGGING, x, y, z)
    e.job.target, e.job.progress = w.tables.states[state_at(w, x, y, z)].block, math.inf
    tick_digging(w, e)
    return e.job.outcome


@entry_on_demand
def place_state(w: World, e: Entity, stack: Stack, state: int, x: int, y: int, z: int) -> int:
    return place_from_stack(w, e, stack, state, x, y, z)


@entry_on_demand
def click_face(w: World, e: Entity, stack: Stack, x: int, y: int, z: int, side: int) -> int:
    return use_on_face(w, e, stack, x, y, z, side)
