"""The agent itself, and the chat."""

import functools
import math

from gymcraft.env_server.context import EnvContext
from gymcraft.gym.observation.components.chat_pb2 import ProtoChatMessage
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.protocol.wire import FloatPacker, bytes_field
from gymcraft.world.pathfinding.navigation import EXACT

_MOTION = FloatPacker(ProtoSelfState, "x y z vx vy vz yaw pitch")


@functools.lru_cache(maxsize=1024)
def _encode_status(
    entity_type: str, uuid: str, health: float, max_health: float, target: int, *flags: bool
) -> bytes:
    on_ground, in_water, in_lava, navigating, at_target = flags
    return ProtoSelfState(
        entity_type=entity_type,
        uuid=uuid,
        health=health,
        max_health=max_health,
        target_entity_id=target,
        alive=health > 0,
        on_ground=on_ground,
        in_water=in_water,
        in_lava=in_lava,
        navigating=navigating,
        at_target=at_target,
    ).SerializeToString()


def self_state(ctx: EnvContext) -> bytes:
    e, state, at_target = ctx.agent, ctx.state, False
    if state.destination:
        x, _, z, stop_distance = state.destination
        at_target = math.hypot(x - e.x, z - e.z) <= max(stop_distance, EXACT)
    flags = e.on_ground, e.water_depth > 0, e.lava_depth > 0, state.walk_cut_short, at_target
    status = _encode_status(ctx.agent_type, ctx.uuid, e.health, ctx.body.max_health, e.mind.target, *flags)
    return status + _MOTION.pack(e.x, e.y, e.z, e.vx, e.vy, e.vz, e.yaw, e.pitch)


@functools.lru_cache(maxsize=1024)
def _message(tick: int, sender: str, text: str) -> bytes:
    return bytes_field(1, ProtoChatMessage(game_tick=tick, sender=sender, content=text).SerializeToString())


def chat(ctx: EnvContext) -> bytes:
    return b"".join([_message(*message) for message in ctx.level.side.chat])
