"""The mobs and dropped items around the agent."""

import math
from collections.abc import Iterator

from gymcraft.gym.observation.components.nearby_entities_pb2 import ProtoNearbyEntities
from gymcraft.gym.observation.components.nearby_items_pb2 import ProtoNearbyItems
from gymcraft.host.observations.menu import stack_view
from gymcraft.host.stage import Stage
from gymcraft.world.state import AGENT, Entity

RANGE = 16


def _around(stage: Stage, living: bool) -> Iterator[tuple[Entity, float]]:
    """Those that touch the cube around the agent's feet, with their distances."""
    x, y, z = stage.agent.x, stage.agent.y, stage.agent.z
    for e in stage.level.entities[AGENT + 1 : stage.level.header.entity_count]:
        if e.health > 0 and e.living if living else e.stack.item:
            dx, dy, dz = e.x - x, e.y - y, e.z - z
            if max(abs(dx), abs(dz)) < RANGE + e.width / 2 and -RANGE - e.height < dy < RANGE:
                yield e, math.hypot(dx, dy, dz)


def nearby_entities(stage: Stage) -> bytes:
    found = ProtoNearbyEntities()
    for e, distance in _around(stage, living=True):
        kind = stage.level.rules.entities[e.type]
        found.entities.add(
            entity_id=e.id,
            entity_type=kind.name,
            uuid=stage.uuid_of(e),
            x=e.x,
            y=e.y,
            z=e.z,
            distance=distance,
            living=True,
            hostile=kind.category == "monster",
            player=kind.name == "minecraft:player",
            health=e.health,
            max_health=kind.max_health,
        )
    return found.SerializeToString()


def nearby_items(stage: Stage) -> bytes:
    found, level = ProtoNearbyItems(), stage.level
    for e, distance in _around(stage, living=False):
        stack = e.stack
        item = stack_view(
            level.rules.items[stack.item].name, stack.count, stack.damage, level.side.texts[stack.components]
        )
        found.items.add(
            entity_id=e.id, uuid=stage.uuid_of(e), x=e.x, y=e.y, z=e.z, distance=distance, item=item
        )
    return found.SerializeToString()
