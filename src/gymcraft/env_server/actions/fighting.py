"""Attacking."""

import uuid

from gymcraft.env_server.actions.outcome import ActionError, ActionResult, PendingResult
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.attack_once_pb2 import ProtoAttackOnce
from gymcraft.gym.action.components.set_attack_target_pb2 import ProtoSetAttackTarget
from gymcraft.world.entities.combat import GIVE_UP_TICKS, attack, start_fight
from gymcraft.world.entities.lifecycle import find_entity
from gymcraft.world.state import records as s
from gymcraft.world.state.level import UUID_START


def living_mob(ctx: EnvContext, entity_id: int) -> s.Entity | None:
    index = find_entity(ctx.world, entity_id)
    mob: s.Entity = ctx.level.entities[max(index, 0)]
    return mob if index not in (s.NONE, ctx.player.entity) and mob.living and mob.health > 0 else None


def attack_once(ctx: EnvContext, payload: ProtoAttackOnce) -> ActionResult:
    victim = living_mob(ctx, payload.target_entity_id) or living_mob(ctx, ctx.agent.mind.target)
    if victim is None or not attack(ctx.world, ctx.agent, victim):
        raise ActionError("no target in range")
    return ActionResult("attack executed", {"target_entity_id": victim.id, "target_health": victim.health})


def set_attack_target(ctx: EnvContext, payload: ProtoSetAttackTarget) -> ActionResult | PendingResult:
    agent = ctx.agent
    victim = living_mob(ctx, payload.target_entity_id) or living_mob(
        ctx, _entity_id_of(ctx, payload.target_uuid)
    )
    if victim is None:
        agent.mind.target = 0
        return ActionResult("no valid target; attack target cleared")
    start_fight(agent, victim)
    details = {"target_entity_id": victim.id}

    def ended() -> ActionResult:
        if agent.job.outcome == s.STUCK:
            raise ActionError(f"the target took no harm in {GIVE_UP_TICKS} ticks", **details)
        return ActionResult("target died" if agent.job.outcome == s.DONE else "target is gone", details)

    return ended


def _entity_id_of(ctx: EnvContext, text: str) -> int:
    try:
        name = str(uuid.UUID(text)) if text else ""
    except ValueError:
        raise ActionError("invalid target uuid") from None
    if name in ctx.uuids:
        return ctx.level.body(ctx.uuids.index(name)).id
    return int(name[len(UUID_START) :], 16) if name.startswith(UUID_START) else 0
