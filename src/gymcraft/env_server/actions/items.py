"""Picking items up and dropping them."""

from gymcraft.env_server.actions.moving import check_navigation
from gymcraft.env_server.actions.outcome import ActionError, ActionResult, Started
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.drop_item_pb2 import ProtoDropItem
from gymcraft.gym.action.components.pick_up_item_pb2 import ProtoPickUpItem
from gymcraft.world.entities.item_entities import throw
from gymcraft.world.entities.lifecycle import find_entity
from gymcraft.world.entities.pickup import start_fetching
from gymcraft.world.state import records as s

_FAILURES = {s.TARGET_GONE: "item no longer available", s.NO_SPACE: "no space in inventory"}


def pick_up_item(stage: EnvContext, payload: ProtoPickUpItem) -> Started:
    level, job = stage.level, stage.agent.job
    index = find_entity(stage.world, payload.entity_id)
    if index == s.NONE or level.entities[index].type != level.tables.item_type:
        raise ActionError("item entity not found", entity_id=payload.entity_id)
    start_fetching(stage.world, stage.agent, level.entities[index], stage.play.task.pickup_reach)

    def ended() -> ActionResult:
        check_navigation(stage.agent)
        if job.outcome in _FAILURES:
            raise ActionError(_FAILURES[job.outcome], entity_id=payload.entity_id)
        slots = [slot for slot in range(s.GRID) if job.taken_to >> slot & 1]
        name = level.rules.items[job.taken.item].name
        return ActionResult("item picked up", {"item_id": name, "count": job.taken.count, "slot_ids": slots})

    return ended


def drop_item(stage: EnvContext, payload: ProtoDropItem) -> ActionResult:
    stack = held_stack(stage, payload.slot_id)
    name, count = stage.level.rules.items[stack.item].name, min(payload.count or stack.count, stack.count)
    entity_id = throw(stage.world, stage.agent, stack, count)
    if entity_id == 0:
        raise ActionError(f"the world already holds {s.MAX_ENTITIES} entities")
    return ActionResult("item dropped", {"entity_id": entity_id, "item_id": name, "count": count})


def held_stack(stage: EnvContext, slot: int) -> s.Stack:
    inventory = stage.level.inventory
    if slot >= inventory.size:
        raise ActionError("slot id out of range", slot_id=slot)
    if not inventory.slots[slot].item:
        raise ActionError("source slot is empty", slot_id=slot)
    return inventory.slots[slot]
