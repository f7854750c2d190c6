"""Right-clicking with an item."""

from gymcraft.env_server.actions.fighting import living_mob
from gymcraft.env_server.actions.items import held_stack
from gymcraft.env_server.actions.outcome import ActionError, ActionResult, PendingResult
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.use_item_pb2 import ProtoUseItem
from gymcraft.world.player.use_item import use_in_air, use_on_block, use_on_mob
from gymcraft.world.state import records as s
from gymcraft.world.tables import rows
from gymcraft.world.tables.potions import potion_effect

_FAILURES = {s.OUT_OF_REACH: "target out of reach", s.OBSTRUCTED: "target is obstructed"}


def use_item(ctx: EnvContext, payload: ProtoUseItem) -> ActionResult | PendingResult:
    level, stack = ctx.level, held_stack(ctx, payload.slot_id)
    item, targeted = level.tables.items[stack.item], payload.HasField("target")
    details = {"item_id": level.rules.items[stack.item].name, "slot_id": payload.slot_id}
    if item.use == rows.HOLD:
        raise ActionError("use item failed: items that are held down are not supported", **details)
    outcome = _use_on_target(ctx, stack, payload) if targeted else s.REFUSED
    if outcome in _FAILURES:
        raise ActionError(f"use item failed: {_FAILURES[outcome]}", **details)
    if outcome == s.REFUSED and (not targeted or item.use == rows.THROW):
        effect = item.dose if item.nutrition else potion_effect(level.side.texts[stack.components])
        outcome = use_in_air(ctx.world, ctx.agent, payload.slot_id, effect)
        if outcome == s.REFUSED and item.use == rows.EAT:
            raise ActionError("use item failed: not hungry", **details)
    if outcome == s.REFUSED:
        raise ActionError("item did not accept target", **details)
    if ctx.agent.job.kind == s.EATING:
        return lambda: ActionResult("item consumed", details)
    return ActionResult("item used", details)


def _use_on_target(ctx: EnvContext, stack: s.Stack, payload: ProtoUseItem) -> int:
    if payload.HasField("block"):
        return use_on_block(ctx.world, ctx.agent, stack, payload.block.x, payload.block.y, payload.block.z)
    mob = living_mob(ctx, payload.entity.entity_id)
    if mob is None:
        raise ActionError("use item failed: no living entity has that id")
    return use_on_mob(ctx.world, ctx.agent, stack, mob)
