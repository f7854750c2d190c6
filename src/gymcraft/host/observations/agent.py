"""The agent itself, the world around it, and the chat."""

import math

from gymcraft.gym.observation.components.chat_pb2 import ProtoRecentChat
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.observation.components.world_pb2 import ProtoWorldState
from gymcraft.host.stage import Stage
from gymcraft.world.walking import EXACT


def own_state(stage: Stage) -> bytes:
    agent, side = stage.agent, stage.level.side
    at_target = False
    if side.destination:
        x, _, z, stop_distance = side.destination
        at_target = math.hypot(x - agent.x, z - agent.z) <= max(stop_distance, EXACT)
    return ProtoSelfState(
        entity_type=stage.agent_type,
        uuid=stage.uuid,
        health=agent.health,
        max_health=stage.level.rules.entities[agent.type].max_health,
        x=agent.x,
        y=agent.y,
        z=agent.z,
        vx=agent.vx,
        vy=agent.vy,
        vz=agent.vz,
        yaw=agent.yaw,
        pitch=agent.pitch,
        on_ground=agent.on_ground,
        in_water=agent.water_depth > 0,
        in_lava=agent.lava_depth > 0,
        alive=agent.health > 0,
        navigating=side.walk_cut_short,
        at_target=at_target,
    ).SerializeToString()


def world(stage: Stage) -> bytes:
    return ProtoWorldState(
        day_time=stage.level.header.tick, dimension="minecraft:overworld", biome="minecraft:plains"
    ).SerializeToString()


def chat(stage: Stage) -> bytes:
    recent = ProtoRecentChat()
    for tick, sender, text in stage.level.side.chat:
        recent.messages.add(game_tick=tick, sender=sender, content=text)
    return recent.SerializeToString()
