"""Talking."""

from gymcraft.gym.action.components.send_chat_pb2 import ProtoSendChat
from gymcraft.host.actions.outcome import Done
from gymcraft.host.stage import Stage


def send_chat(stage: Stage, payload: ProtoSendChat) -> Done:
    stage.level.side.add_chat(stage.level.header.tick, stage.agent_name, payload.message)
    return Done("chat message sent")
