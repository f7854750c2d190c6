"""The time, the weather, the biome and the structures nearby."""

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
from gymcraft.gym.observation.components.world_pb2 import ProtoStructureLocation, ProtoWorldState
from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.jit.structs import Record, record
from gymcraft.protocol.wire import varint_field
from gymcraft.world.state.records import NONE, Entity, World
from gymcraft.world.state.terrain_info import BIOMES, MAX_SITES, STRUCTURES, TerrainInfo
from gymcraft.world.worldgen.surface import biome_at

_CHUNKS = 4  # how far away structures are listed
_FAR = 1 << 60

_PLAINS = ProtoWorldState(biome="minecraft:plains").SerializeToString()
_WEATHER = {
    (raining, thundering): ProtoWorldState(
        dimension="minecraft:overworld", raining=raining, thundering=thundering
    ).SerializeToString()
    for raining in (False, True)
    for thundering in (False, True)
}


@record
class PlaceNames(Record):
    """Has 256 rows of each kind, so that any byte in a snapshot is a valid index."""

    biomes: Annotated[list[Snippet], 256]
    inside: Annotated[list[Snippet], 256]
    nearby: Annotated[list[Snippet], 256]


@functools.cache
def _names() -> PlaceNames:
    names, structures = PlaceNames(), [f"minecraft:{name}" for name in STRUCTURES]
    fill_snippets(names.biomes, (ProtoWorldState(biome=f"minecraft:{b}").SerializeToString() for b in BIOMES))
    fill_snippets(names.inside, (ProtoWorldState(structure=s).SerializeToString() for s in structures))
    fill_snippets(
        names.nearby, (ProtoStructureLocation(structure_id=s).SerializeToString() for s in structures)
    )
    return names


@kernel
def _next_nearest(terrain: TerrainInfo, x: int, y: int, z: int, last: int) -> int:
    """The lowest rank above `last`, or _FAR. Ranks order sites by squared distance, then by index."""
    best = _FAR
    for index in range(min(terrain.site_count, MAX_SITES)):
        site = terrain.sites[index]
        dx, dy, dz = site.x - x, site.y - y, site.z - z
        rank = (dx * dx + dy * dy + dz * dz) * MAX_SITES + index
        chunks = max(abs((site.x >> 4) - (x >> 4)), abs((site.z >> 4) - (z >> 4)))
        if site.structure and chunks <= _CHUNKS and last < rank < best:
            best = rank
    return best


@rare_entry
def _write_location(w: World, agent: Entity, names: PlaceNames, buffer: WireBuffer) -> int:
    terrain = w.header.land
    x, y, z = math.floor(agent.x), math.floor(agent.y), math.floor(agent.z)
    buffer.length = 0
    put_snippet(buffer, names.biomes[biome_at(w, x, z)])
    rank = _next_nearest(terrain, x, y, z, NONE)
    while rank != _FAR:
        site = terrain.sites[rank % MAX_SITES]
        if max(abs(site.x - x), abs(site.z - z)) <= site.radius and -1 <= y - site.y < site.height:
            put_snippet(buffer, names.inside[site.structure])
        row = open_field(buffer, 7)
        put_snippet(buffer, names.nearby[site.structure])
        put_int(buffer, 2, site.x)
        put_int(buffer, 3, site.y)
        put_int(buffer, 4, site.z)
        put_double(buffer, 5, math.sqrt(rank // MAX_SITES))
        close_field(buffer, row)
        rank = _next_nearest(terrain, x, y, z, rank)
    return buffer.length


def world(ctx: EnvContext) -> bytes:
    header, place = ctx.level.header, _PLAINS
    if header.land.site_count or ctx.episode.scene.source:
        place = bytes(local.text[: _write_location(ctx.world, ctx.agent, _names(), local.buffer)])
    time = varint_field(ProtoWorldState.DAY_TIME_FIELD_NUMBER, header.tick)
    return time + _WEATHER[header.raining, header.thundering] + place
