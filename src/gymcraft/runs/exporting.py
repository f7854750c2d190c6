"""Turns traces into conversations to train on, in the chat format that fine-tuning tools read."""

from collections.abc import Generator, Iterator
from typing import Any

from gymcraft.agents import Game, Turn
from gymcraft.agents.conversation import AgentConversation
from gymcraft.agents.llm_agent import with_lessons
from gymcraft.agents.reply_parser import ReplyParser
from gymcraft.llm import LLMEnvConfig
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.runs.replaying import repeat_steps, replay_with
from gymcraft.runs.trace import Trace
from gymcraft.runs.trace_to_chat import ChatTurn, TraceToChat


def conversations(env: ProtocolEnv, trace: Trace, prompt: str) -> Iterator[dict[str, Any]]:
    """Yields a conversation, and another after each history fold. `prompt` is used if the trace has none."""
    agent, turns = trace.setup.agent, list[ChatTurn]()

    def replay_turns(game: Game) -> Generator[Turn, None, None]:
        nonlocal turns
        converter = TraceToChat(game)
        turns = converter.turns
        yield from repeat_steps(game, trace.steps, converter)

    replay_with(env, trace, replay_turns, ())
    has_skills = any(each.get("skills") for each in (agent, (trace.setup.fork or {}).get("agent", {})))
    assembler = ReplyParser(env.action_space_spec, has_skills, LLMEnvConfig()).assembler()
    task = with_lessons(str(agent.get("task") or prompt), agent.get("lessons", ()))
    conversation, segment = AgentConversation(assembler, task, append_only=True), list[ChatTurn]()
    for each in turns:
        if each.first_step.folded and segment:
            yield _sample(conversation, segment)
            conversation.fold()
            segment = []
        conversation.exchanges.append(each.exchange)
        segment.append(each)
    if segment:
        yield _sample(conversation, segment)


def _sample(conversation: AgentConversation, segment: list[ChatTurn]) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [dict(message) for message in conversation.messages("")[:-1]]
    for message, turn in zip(messages[2::2], segment, strict=True):
        if turn.first_step.reasoning:
            message["reasoning_content"] = turn.first_step.reasoning
        if not turn.is_faithful:
            message["weight"] = 0
    return {"messages": messages}
