"""The mobs and dropped items around the agent."""

import functools
import math
from typing import Annotated

from gymcraft.env_server.context import EnvContext
from gymcraft.env_server.observations import wire_buffer as p
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.gym.observation.common.item_stack_view_pb2 import ProtoItemStackView
from gymcraft.gym.observation.components.nearby_items_pb2 import ProtoNearbyItems
from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import Record, record
from gymcraft.rules import Rules
from gymcraft.rules.model import EntityType
from gymcraft.tasks.options import MAX_AGENTS
from gymcraft.world.entities.lifecycle import find_entity
from gymcraft.world.state.level import UUID_START
from gymcraft.world.state.records import Entity, World
from gymcraft.world.storage.block_entities import components_text
from gymcraft.world.tables.schema import MAX_ITEMS

RANGE = 16


@record
class EntityNames(Record):
    mobs: Annotated[list[p.Snippet], 256]
    items: Annotated[list[p.Snippet], MAX_ITEMS]


@record
class Uuids(Record):
    of: Annotated[
        list[p.Snippet], 1 + MAX_AGENTS
    ]  # by Entity.player; the first is how those of the rest begin


def _mob_view(kind: EntityType) -> bytes:
    view = ProtoEntityView(entity_type=kind.name, living=True, max_health=kind.max_health)
    view.hostile, view.player = kind.category == "monster", kind.name == "minecraft:player"
    return view.SerializeToString()


@functools.lru_cache(maxsize=32)
def _names(rules: Rules) -> EntityNames:
    names = EntityNames()
    p.fill_snippets(names.mobs, map(_mob_view, rules.entities))
    p.fill_snippets(
        names.items, (ProtoItemStackView(item_id=i.name).SerializeToString() for i in rules.items)
    )
    return names


@functools.lru_cache(maxsize=1024)
def _uuids(agents: tuple[str, ...]) -> Uuids:
    uuids = Uuids()
    p.fill_snippets(uuids.of, (text.encode() for text in (UUID_START, *agents)))
    return uuids


@kernel
def _put_position(buffer: p.WireBuffer, uuids: Uuids, e: Entity, agent: Entity, uuid_field: int) -> None:
    """In both kinds of row the UUID is followed by x, y, z and the distance."""
    p.put_int(buffer, 1, e.id)
    text = p.open_field(buffer, uuid_field)
    p.put_snippet(buffer, uuids.of[e.player])
    for shift in range(-1 if e.player else 28, -1, -4):
        digit = e.id >> shift & 15
        p.put_bytes(buffer, digit + (48 if digit < 10 else 87), 1)
    p.close_field(buffer, text)
    p.put_double(buffer, uuid_field + 1, e.x)
    p.put_double(buffer, uuid_field + 2, e.y)
    p.put_double(buffer, uuid_field + 3, e.z)
    dx, dy, dz = e.x - agent.x, e.y - agent.y, e.z - agent.z
    p.put_double(buffer, uuid_field + 4, math.sqrt(dx * dx + dy * dy + dz * dz))


@entry
def _write_entities(
    w: World, agent: Entity, living: bool, names: EntityNames, uuids: Uuids, buffer: p.WireBuffer
) -> tuple[int, bool]:
    """Writes the entities in range of the agent's feet. Returns the length, and whether any has NBT."""
    buffer.length, has_nbt = 0, False
    for index in range(w.header.entity_count):
        e = w.entities[index]
        near = max(abs(e.x - agent.x), abs(e.z - agent.z)) < RANGE + e.width / 2
        wanted = e.living and e.health > 0 if living else e.stack.item != 0 and e.type == w.tables.item_type
        if e.id == agent.id or not (wanted and near and -RANGE - e.height < e.y - agent.y < RANGE):
            continue
        row = p.open_field(buffer, 1)
        _put_position(buffer, uuids, e, agent, 3 if living else 2)
        if living:
            p.put_snippet(buffer, names.mobs[e.type])
            p.put_float(buffer, 13, e.health)
        else:
            stack = p.open_field(buffer, 7)
            p.put_snippet(buffer, names.items[e.stack.item])
            p.put_int(buffer, 2, e.stack.count)
            p.close_field(buffer, stack)
            has_nbt |= e.stack.damage != 0 or e.stack.components != 0
        p.close_field(buffer, row)
    return buffer.length, has_nbt


def nearby_entities(ctx: EnvContext) -> bytes:
    length, _ = _write_entities(
        ctx.world, ctx.agent, True, _names(ctx.level.rules), _uuids(ctx.uuids), p.local.buffer
    )
    return bytes(p.local.text[:length])


def nearby_items(ctx: EnvContext) -> bytes:
    level = ctx.level
    length, has_nbt = _write_entities(
        ctx.world, ctx.agent, False, _names(level.rules), _uuids(ctx.uuids), p.local.buffer
    )
    if not has_nbt:
        return bytes(p.local.text[:length])
    found = ProtoNearbyItems.FromString(bytes(p.local.text[:length]))
    for view in found.items:
        stack = level.entities[find_entity(ctx.world, view.entity_id)].stack
        view.item.nbt = components_text(stack.damage, level.side.texts[stack.components])
    return found.SerializeToString()
