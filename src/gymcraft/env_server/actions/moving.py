"""Standing, stepping, jumping, looking and walking."""

import math

from gymcraft.env_server.actions.outcome import ActionError, ActionResult, PendingResult
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.jump_pb2 import ProtoJump
from gymcraft.gym.action.components.look_at_pb2 import ProtoLookAt
from gymcraft.gym.action.components.move_to_pb2 import ProtoMoveTo
from gymcraft.gym.action.components.noop_pb2 import ProtoNoop
from gymcraft.gym.action.components.step_move_pb2 import ProtoStepMove
from gymcraft.world.entities import lifecycle
from gymcraft.world.pathfinding.navigation import start_walking
from gymcraft.world.state import records as s

_REPORTED_OFFSET = 2.0  # a height difference to the target that is worth reporting, in blocks
_NAVIGATION_FAILURES = {
    s.TOO_FAR: ("target_too_far", "the target is far away and no path leads to it"),
    s.NO_PATH: ("path_not_found", "no path leads nearer to the target"),
    s.BLOCKED: ("path_blocked", "the path was blocked on the way"),
    s.STUCK: ("stuck", "the agent is stuck"),
    s.FELL_SHORT: ("path_exhausted_outside_tolerance", "the path ends short of the target"),
    s.TARGET_MOVED: ("target_moved_unreachable", "the target moved out of reach"),
}


def noop(ctx: EnvContext, payload: ProtoNoop) -> ActionResult:
    return ActionResult("noop")


def jump(ctx: EnvContext, payload: ProtoJump) -> ActionResult:
    ctx.agent.keys.jump = True
    return ActionResult("jump applied")


def step_move(ctx: EnvContext, payload: ProtoStepMove) -> ActionResult:
    agent = ctx.agent
    agent.yaw = (agent.yaw + payload.yaw_delta + 180) % 360 - 180
    # A positive strafe_right goes left, as it does in the mod.
    agent.keys = s.MovementInput(payload.forward, payload.strafe_right, payload.jump)
    return ActionResult("step movement applied")


def look_at(ctx: EnvContext, payload: ProtoLookAt) -> ActionResult:
    if not lifecycle.look_at(ctx.agent, *_look_target(ctx, payload)):
        raise ActionError("look target is at the agent's eye")
    return ActionResult("look target acquired")


def _look_target(ctx: EnvContext, payload: ProtoLookAt) -> tuple[float, float, float]:
    if payload.HasField("block"):
        return payload.block.x + 0.5, payload.block.y + 0.5, payload.block.z + 0.5
    wants_item = payload.HasField("item")
    index = lifecycle.find_entity(ctx.world, (payload.item if wants_item else payload.entity).entity_id)
    if index == s.NONE:
        raise ActionError("look target not found")
    if index == ctx.player.entity:
        raise ActionError("look target is the agent itself")
    target = ctx.level.entities[index]
    if wants_item and not target.stack.item:
        raise ActionError("look target is not a dropped item")
    if not wants_item and not (target.living and target.health > 0):
        raise ActionError("look target is not a living entity")
    return target.x, target.y + (target.height / 2 if wants_item else target.eye_height), target.z


def move_to(ctx: EnvContext, payload: ProtoMoveTo) -> PendingResult:
    agent = ctx.agent
    start_walking(ctx.world, agent, payload.x, payload.y, payload.z, payload.stop_distance)
    ctx.state.destination = [payload.x, payload.y, payload.z, payload.stop_distance]

    def ended() -> ActionResult:
        check_navigation(agent)
        above = round(agent.y - payload.y, 2)
        if abs(above) < _REPORTED_OFFSET:
            return ActionResult("reached target")
        where = f"{abs(above):g} blocks {'above' if above > 0 else 'below'} it"
        return ActionResult(f"reached target horizontally, but is {where}", {"vertical_offset": above})

    return ended


def check_navigation(agent: s.Entity) -> None:
    job = agent.job
    if job.outcome in _NAVIGATION_FAILURES:
        reason, cause = _NAVIGATION_FAILURES[job.outcome]
        distance = round(math.hypot(job.x - agent.x, job.z - agent.z), 2)
        raise ActionError(
            f"navigation failed: {cause}", navigation_reason=reason, remaining_distance=distance
        )
