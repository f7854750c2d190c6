"""Breaking (mining) blocks: dig speed, tool durability and drops."""

import math

from gymcraft.jit.decorators import entry, kernel
from gymcraft.world.blocks.get_block import block_of, state_at
from gymcraft.world.blocks.set_block import remove_block
from gymcraft.world.entities.item_entities import drop_loot
from gymcraft.world.entities.lifecycle import begin_action, can_reach, end_action, is_full
from gymcraft.world.inventory.stacks import damage_item, held_stack
from gymcraft.world.state.events import log_event
from gymcraft.world.state.records import (
    BROKEN,
    DIGGING,
    DONE,
    HARVESTED,
    NO_BLOCK,
    OUT_OF_REACH,
    TARGET_GONE,
    UNBREAKABLE,
    WORLD_FULL,
    Entity,
    Stack,
    World,
)
from gymcraft.world.tables.schema import CROP, EMPTY


@kernel
def _ticks_to_break(w: World, tool: Stack, block: int) -> float:
    """For a player who is on the ground and not under water."""
    rules = w.tables.tools[w.tables.items[tool.item].tool]
    return 1 / (rules.speed[block] / w.tables.blocks[block].hardness / (30 if rules.harvests[block] else 100))


@kernel
def dig_progress(w: World, e: Entity) -> float:
    """How close the block that an entity is digging is to breaking, from 0 to 1."""
    if e.job.kind != DIGGING:
        return 0.0
    needed = _ticks_to_break(w, held_stack(w, e), e.job.target)
    return min(1.0, e.job.progress / 25 / needed)


@kernel
def _finish_breaking(w: World, e: Entity, tool: Stack, x: int, y: int, z: int) -> None:
    block, item = w.tables.states[state_at(w, x, y, z)].block, w.tables.items[tool.item]
    is_ripe = w.tables.blocks[block].kind == CROP and not w.tables.states[state_at(w, x, y, z)].ticks_randomly
    loot = remove_block(w, x, y, z, item.loot_kind)
    if w.tables.tools[item.tool].harvests[block]:
        drop_loot(w, loot, x, y, z)
    if w.tables.blocks[block].hardness != 0 or tool.item == w.tables.ids.shears:
        damage_item(w, tool, item.wear_per_block)
    e.exhaustion += 0.005
    log_event(w, BROKEN, block, e.id, 0)
    if is_ripe:
        log_event(w, HARVESTED, block, e.id, 0)


@kernel
def tick_digging(w: World, e: Entity) -> None:
    job, tool = e.job, held_stack(w, e)
    x, y, z = math.floor(job.x), math.floor(job.y), math.floor(job.z)
    if w.tables.states[state_at(w, x, y, z)].block != job.target:
        end_action(e, TARGET_GONE)
    elif not can_reach(e, x, y, z):
        end_action(e, OUT_OF_REACH)
    elif is_full(w):
        end_action(e, WORLD_FULL)
    else:
        stroke = (25 if e.on_ground else 5) / (5 if e.water_depth > e.eye_height else 1)
        job.progress += stroke * (1 + w.header.settings.dig_boost)
        job.strokes += 1
        if job.progress / 25 >= _ticks_to_break(w, tool, job.target):  # counted in 25ths to stay exact
            _finish_breaking(w, e, tool, x, y, z)
            end_action(e, DONE)


@entry
def start_digging(w: World, e: Entity, x: int, y: int, z: int) -> None:
    """Digs once immediately, so the first tick counts twice."""
    state = state_at(w, x, y, z)
    begin_action(e, DIGGING, x, y, z)
    e.job.target = w.tables.states[state].block
    if w.tables.flags[state] & EMPTY:
        end_action(e, NO_BLOCK)
    elif block_of(w, state).hardness < 0:
        end_action(e, UNBREAKABLE)
    else:
        tick_digging(w, e)
