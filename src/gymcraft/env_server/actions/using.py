"""Using an item, a door or a bed."""

from typing import Any

from gymcraft.env_server.actions.blocks import PLANTING_FAILURES
from gymcraft.env_server.actions.fighting import living_mob
from gymcraft.env_server.actions.items import held_stack
from gymcraft.env_server.actions.outcome import ActionError, ActionResult, PendingResult, check_room
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.use_item_pb2 import ProtoUseItem
from gymcraft.world.entities.lifecycle import look_at
from gymcraft.world.player.sleeping import BED_MESSAGES
from gymcraft.world.player.use_item import use_facing, use_in_air, use_on_block, use_on_mob
from gymcraft.world.state import records as s
from gymcraft.world.tables import schema

_FAILURES = {
    s.OUT_OF_REACH: "target out of reach",
    s.OBSTRUCTED: "target is obstructed",
    s.NO_ARROW: "no arrow in the inventory",
    s.NO_ITEM: "the item is gone",
    s.TARGET_GONE: "target is gone",
    s.TOO_YOUNG: "the animal is a baby",
    s.NOT_READY: "the animal is in love already, or has bred recently",
    s.WOKEN: "woken before the morning",
    s.OTHERS_AWAKE: "the night did not pass, because other players stayed awake",
    **PLANTING_FAILURES,
    **BED_MESSAGES,
}
_FINISHED = {
    s.EATING: "item consumed",
    s.DRAWING: "arrow shot",
    s.BLOCKING: "shield lowered",
    s.SLEEPING: "woke up",
}


def use_item(ctx: EnvContext, payload: ProtoUseItem) -> ActionResult | PendingResult:
    level, slot = ctx.level, payload.slot_id
    uses_block = _targets_door_or_bed(ctx, payload)
    stack = ctx.inventory.slots[slot] if uses_block and slot < ctx.inventory.size else held_stack(ctx, slot)
    use = schema.NO_USE if uses_block else level.tables.items[stack.item].use
    details = {"item_id": level.rules.items[stack.item].name, "slot_id": slot}
    if use == schema.HOLD:
        raise ActionError("use item failed: this item does nothing in the embedded world", **details)
    outcome = _start(ctx, payload, stack, use)
    if outcome == s.REFUSED and use == schema.EAT and not payload.HasField("target"):
        raise ActionError("use item failed: not hungry", **details)
    _check(ctx, outcome, details)
    if (description := _FINISHED.get(ctx.job.kind)) is None:
        return ActionResult("item used", details)

    def ended() -> ActionResult:
        _check(ctx, ctx.job.outcome, details)
        return ActionResult(description, details)

    return ended


def _targets_door_or_bed(ctx: EnvContext, payload: ProtoUseItem) -> bool:
    if not payload.HasField("block"):
        return False
    cell = payload.block.x, payload.block.y, payload.block.z
    block = ctx.level.tables.blocks[ctx.level.block_at(cell).id]
    return block.opens or block.kind == schema.BED


def _start(ctx: EnvContext, payload: ProtoUseItem, stack: s.Stack, use: int) -> int:
    world, agent, is_aimed = ctx.world, ctx.agent, use in (schema.BOW, schema.SHIELD)
    if payload.HasField("block"):
        x, y, z = payload.block.x, payload.block.y, payload.block.z
        if is_aimed:
            look_at(agent, x + 0.5, y + 0.5, z + 0.5)
        elif (outcome := use_on_block(world, agent, stack, x, y, z)) != s.REFUSED or use != schema.THROW:
            return outcome
    elif payload.HasField("entity"):
        mob = living_mob(ctx, payload.entity.entity_id)
        if mob is None:
            raise ActionError("use item failed: no living entity has that id")
        if is_aimed:
            return use_facing(world, agent, payload.slot_id, mob)
        if (outcome := use_on_mob(world, agent, stack, mob)) != s.REFUSED or use != schema.THROW:
            return outcome
    return use_in_air(world, agent, payload.slot_id, ctx.level.effect_of(stack))


def _check(ctx: EnvContext, outcome: int, details: dict[str, Any]) -> None:
    check_room(ctx.level, outcome)
    if outcome in _FAILURES:
        raise ActionError(f"use item failed: {_FAILURES[outcome]}", **details)
    if outcome == s.REFUSED:
        raise ActionError("item did not accept target", **details)
