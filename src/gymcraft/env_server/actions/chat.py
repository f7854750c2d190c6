"""Talking."""

from gymcraft.env_server.actions.outcome import Done
from gymcraft.env_server.context import Stage
from gymcraft.gym.action.components.send_chat_pb2 import ProtoSendChat


def send_chat(stage: Stage, payload: ProtoSendChat) -> Done:
    stage.level.side.add_chat(stage.level.header.tick, stage.agent_name, payload.message)
    return Done("chat message sent")
