"""Sending chat messages."""

from gymcraft.env_server.actions.outcome import ActionResult
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.send_chat_pb2 import ProtoSendChat


def send_chat(ctx: EnvContext, payload: ProtoSendChat) -> ActionResult:
    ctx.level.side.add_chat(ctx.level.header.tick, ctx.agent_name, payload.message)
    return ActionResult("chat message sent")
