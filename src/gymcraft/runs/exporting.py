"""Turns traces into conversations to train on, in the chat format that fine-tuning tools read."""

from collections.abc import Generator, Iterator
from typing import Any

from gymcraft.agents import Game, Turn
from gymcraft.agents.conversation import AgentConversation
from gymcraft.agents.llm_agent import with_lessons
from gymcraft.agents.reply_parser import ReplyParser
from gymcraft.llm import LLMEnvConfig
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.runs.replaying import repeat, replay_with
from gymcraft.runs.trace import Trace
from gymcraft.runs.trace_to_chat import ChatTurn, TraceToChat


def conversations(env: ProtocolEnv, trace: Trace, prompt: str) -> Iterator[dict[str, Any]]:
    """One, and one more after each fold. `prompt` serves where the trace's agent had none."""
    agent, told = trace.setup.agent, list[ChatTurn]()

    def retell(game: Game) -> Generator[Turn, None, None]:
        nonlocal told
        told = (reteller := TraceToChat(game)).told
        yield from repeat(game, trace.steps, reteller)

    replay_with(env, trace, retell, ())
    has_skills = any(each.get("skills") for each in (agent, (trace.setup.fork or {}).get("agent", {})))
    assembler = ReplyParser(env.action_space_spec, has_skills, LLMEnvConfig()).assembler()
    task = with_lessons(str(agent.get("task") or prompt), agent.get("lessons", ()))
    talk, stretch = AgentConversation(assembler, task, append_only=True), list[ChatTurn]()
    for each in told:
        if each.first_step.folded and stretch:
            yield _sample(talk, stretch)
            talk.fold()
            stretch = []
        talk.exchanges.append(each.exchange)
        stretch.append(each)
    if stretch:
        yield _sample(talk, stretch)


def _sample(talk: AgentConversation, stretch: list[ChatTurn]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [dict(message) for message in talk.messages("")[:-1]]
    for message, told in zip(messages[2::2], stretch, strict=True):
        if told.first_step.reasoning:
            message["reasoning_content"] = told.first_step.reasoning
        if not told.is_faithful:
            message["weight"] = 0
    return {"messages": messages}
