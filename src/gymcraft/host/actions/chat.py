"""Talking."""

from gymcraft.gym.action.components.send_chat_pb2 import ProtoSendChat
from gymcraft.host.actions.outcome import Done
from gymcraft.host.stage import Stage

KEPT_MESSAGES = 16


def send_chat(stage: Stage, payload: ProtoSendChat) -> Done:
    chat = stage.level.side.chat
    chat.append([stage.level.header.tick, stage.agent_name, payload.message])
    del chat[:-KEPT_MESSAGES]
    return Done("chat message sent")
