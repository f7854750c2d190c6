"""Talking."""

from gymcraft.env_server.actions.outcome import ActionResult
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.send_chat_pb2 import ProtoSendChat


def send_chat(stage: EnvContext, payload: ProtoSendChat) -> ActionResult:
    stage.level.side.add_chat(stage.level.header.tick, stage.agent_name, payload.message)
    return ActionResult("chat message sent")
