"""The blocks around the agent."""

import functools
import math
from typing import Annotated

from gymcraft.env_server.context import EnvContext
from gymcraft.env_server.observations.wire_buffer import (
    Snippet,
    WireBuffer,
    close_field,
    fill_snippets,
    local,
    open_field,
    put_double,
    put_int,
    put_snippet,
)
from gymcraft.gym.observation.common.block_view_pb2 import ProtoBlockView
from gymcraft.jit.decorators import entry
from gymcraft.jit.structs import U8, Record, record
from gymcraft.rules import Rules
from gymcraft.world.blocks.get_block import state_at
from gymcraft.world.blocks.scan import BlockScan, scan_blocks, scan_sphere
from gymcraft.world.state.records import Entity, World
from gymcraft.world.tables.plants import CROPS
from gymcraft.world.tables.schema import MAX_BLOCKS

_LONGEST_ID = 61  # the longest that fits in a snippet
_AGES = 8


@record
class BlockNames(Record):
    of: Annotated[list[Snippet], MAX_BLOCKS]
    crop: Annotated[list[U8], MAX_BLOCKS]  # a block's place in CROPS plus one, or 0
    with_age: Annotated[list[Snippet], len(CROPS) * _AGES]


@functools.lru_cache(maxsize=32)
def _names(rules: Rules) -> BlockNames:
    names = BlockNames()
    fill_snippets(
        names.of,
        (ProtoBlockView(block_id=block.name[:_LONGEST_ID]).SerializeToString() for block in rules.blocks),
    )
    aged = [f"minecraft:{crop}[age={age}]" for crop in CROPS for age in range(_AGES)]
    fill_snippets(names.with_age, (ProtoBlockView(block_id=name).SerializeToString() for name in aged))
    for number, crop in enumerate(CROPS, 1):
        names.crop[rules.blocks[crop].id] = number
    return names


@entry
def _write_blocks(
    w: World, agent: Entity, scan: BlockScan, only_watched: bool, names: BlockNames, buffer: WireBuffer
) -> int:
    if not scan.fluids:
        scan_blocks(w, agent, scan, only_watched)
    x, y, z = math.floor(agent.x), math.floor(agent.y + agent.eye_height), math.floor(agent.z)
    buffer.length = 0
    for index in range(scan.count):
        cell, row = scan.found[index], open_field(buffer, 1)
        put_int(buffer, 1, x + cell.dx)
        put_int(buffer, 2, y + cell.dy)
        put_int(buffer, 3, z + cell.dz)
        if names.crop[cell.block] != 0:
            age = w.tables.states[state_at(w, x + cell.dx, y + cell.dy, z + cell.dz)].age
            put_snippet(buffer, names.with_age[(names.crop[cell.block] - 1) * _AGES + age])
        else:
            put_snippet(buffer, names.of[cell.block])
        put_double(buffer, 5, math.sqrt(cell.dx * cell.dx + cell.dy * cell.dy + cell.dz * cell.dz))
        close_field(buffer, row)
    return buffer.length


def nearby_blocks(ctx: EnvContext, only_watched: bool = False) -> bytes:
    agent, floor = ctx.agent, math.floor
    now = floor(agent.x), floor(agent.y + agent.eye_height), floor(agent.z), ctx.level.header.block_changes
    if now != ctx.scanned_at:
        ctx.scanned_at, ctx.scanned = now, {}
    if only_watched not in ctx.scanned:
        if ctx.scan.fluids:  # called from here, so that the mod's tasks need not compile it
            scan_sphere(ctx.world, agent, ctx.scan, only_watched, not ctx.scanned)
        length = _write_blocks(
            ctx.world, agent, ctx.scan, only_watched, _names(ctx.level.rules), local.buffer
        )
        ctx.scanned[only_watched] = bytes(local.text[:length])
    return ctx.scanned[only_watched]


def interesting_blocks(ctx: EnvContext) -> bytes:
    return nearby_blocks(ctx, True) if ctx.state.watched_blocks else b""
