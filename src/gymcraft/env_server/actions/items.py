"""Picking up and dropping items."""

from gymcraft.env_server.actions.moving import check_navigation
from gymcraft.env_server.actions.outcome import ActionError, ActionResult, PendingResult, check_room
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.drop_item_pb2 import ProtoDropItem
from gymcraft.gym.action.components.pick_up_item_pb2 import ProtoPickUpItem
from gymcraft.world.entities.item_entities import start_pickup, throw_item
from gymcraft.world.entities.lifecycle import find_entity
from gymcraft.world.state import records as s

_PICKUP_FAILURES = {s.TARGET_GONE: "item no longer available", s.NO_SPACE: "no space in inventory"}


def pick_up_item(ctx: EnvContext, payload: ProtoPickUpItem) -> PendingResult:
    level, job = ctx.level, ctx.agent.job
    index = find_entity(ctx.world, payload.entity_id)
    if index == s.NONE or level.entities[index].type != level.tables.item_type:
        raise ActionError("item entity not found", entity_id=payload.entity_id)
    start_pickup(ctx.world, ctx.agent, level.entities[index], ctx.task.pickup_reach)

    def ended() -> ActionResult:
        check_navigation(ctx.agent)
        if job.outcome in _PICKUP_FAILURES:
            raise ActionError(_PICKUP_FAILURES[job.outcome], entity_id=payload.entity_id)
        slots = [slot for slot in range(s.GRID) if job.taken_to >> slot & 1]
        name = level.rules.items[job.taken.item].name
        return ActionResult("item picked up", {"item_id": name, "count": job.taken.count, "slot_ids": slots})

    return ended


def drop_item(ctx: EnvContext, payload: ProtoDropItem) -> ActionResult:
    stack = held_stack(ctx, payload.slot_id)
    name, count = ctx.level.rules.items[stack.item].name, min(payload.count or stack.count, stack.count)
    entity_id = throw_item(ctx.world, ctx.agent, stack, count)
    check_room(ctx.level, s.DONE if entity_id else s.WORLD_FULL)
    return ActionResult("item dropped", {"entity_id": entity_id, "item_id": name, "count": count})


def held_stack(ctx: EnvContext, slot: int) -> s.Stack:
    inventory = ctx.inventory
    if slot >= inventory.size:
        raise ActionError("slot id out of range", slot_id=slot)
    if not inventory.slots[slot].item:
        raise ActionError("source slot is empty", slot_id=slot)
    return inventory.slots[slot]
