"""Turns traces into conversations to train on, in the chat format that fine-tuning tools read."""

from collections.abc import Generator, Iterator
from itertools import groupby
from typing import Any

from gymcraft.agents import Game, Turn
from gymcraft.agents.llm_agent import with_lessons
from gymcraft.agents.text.conversation import AgentConversation, sendable
from gymcraft.agents.text.reply_parser import ReplyParser
from gymcraft.agents.text.system_prompt import system_prompt
from gymcraft.agents.text.tiers import TIERS, recorded_tier
from gymcraft.llm import LLMEnvConfig
from gymcraft.llm._prompt import with_team
from gymcraft.protocol.env import ProtocolEnv
from gymcraft.protocol.info import parse_object
from gymcraft.runs.records import Step
from gymcraft.runs.replaying import repeat_steps, replay_with
from gymcraft.runs.team_traces import agent_traces
from gymcraft.runs.trace import Trace
from gymcraft.runs.trace_to_chat import ChatTurn, TraceToChat
from gymcraft.util.errors import BadInputError

Conversation = dict[str, list[dict[str, Any]]]


def has_requests(trace: Trace) -> bool:
    """Whether the agent that finished the trace is a model whose requests were recorded."""
    last_turn = next((step for step in reversed(trace.steps) if not step.continues), None)
    return bool(last_turn and last_turn.new_messages)


def recorded_conversations(trace: Trace, as_sent: bool = False) -> Iterator[Conversation]:
    """Yields the model's requests with its replies. A request that extends the last one shares its line.

    Unless `as_sent`, so does one that only dropped the last observation.
    """
    request: list[dict[str, str]] = []
    last_reply: dict[str, str] = {}
    chat: list[dict[str, Any]] = []
    for step in trace.steps:
        if not (new := step.new_messages):
            continue
        dropped = len(request) - step.kept_messages
        if not 0 <= dropped <= len(request) or any(each.keys() != {"role", "content"} for each in new):
            raise BadInputError(f"step {step.step} of the trace has a request that cannot be read")
        request[step.kept_messages :] = new
        if dropped <= (0 if as_sent else 1) and new[0] == last_reply:
            added = new[1:]
        else:
            if chat:
                yield {"messages": chat}
            chat, added = [], request
        # An earlier reply is only history here, and must not be trained on twice.
        chat += [
            {**each, "weight": 0} if each["role"] == "assistant" else each for each in _join_same_roles(added)
        ]
        last_reply = {"role": "assistant", "content": sendable(step.text)}
        chat.append(last_reply | _reply_fields(step, is_faithful=not step.error))
    if chat:
        yield {"messages": chat}


def _join_same_roles(messages: list[dict[str, str]]) -> Iterator[dict[str, str]]:
    """Joins consecutive messages of one role, as `ChatModel` does before it sends them."""
    for role, group in groupby(messages, lambda each: each["role"]):
        yield {"role": role, "content": "\n\n".join(each["content"] for each in group)}


def replayed_conversations(
    env: ProtocolEnv, trace: Trace, prompt: str, number: int = 0
) -> Iterator[Conversation]:
    """Yields the conversation of the agent with this number, and another after each history fold.

    `prompt` is used if the trace has none.
    """
    own, turns = agent_traces(trace)[number], list[ChatTurn]()
    agent, fork = own.setup.agent, trace.setup.fork or {}
    task = str(agent.get("task") or prompt)
    players = (agent, fork.get("agent", {}), *fork.get("agents", ()))
    tier = max(map(recorded_tier, players), key=TIERS.index)

    def replay_turns(game: Game, steps: list[Step]) -> Generator[Turn, None, None]:
        nonlocal turns, task
        if steps != own.steps:
            return repeat_steps(game, steps)
        converter = TraceToChat(game, tier)
        turns, task = converter.turns, with_team(task, parse_object(game.info, "info"))
        return repeat_steps(game, steps, converter)

    replay_with(env, trace, replay_turns, ())
    system = system_prompt(ReplyParser(env.action_space_spec, tier, LLMEnvConfig()), task)
    task = with_lessons(task, agent.get("lessons", ()))
    conversation, segment = AgentConversation(system, task, append_only=True), list[ChatTurn]()
    for each in turns:
        if each.first_step.folded and segment:
            yield _sample(conversation, segment)
            conversation.fold()
            segment = []
        conversation.exchanges.append(each.exchange)
        segment.append(each)
    if segment:
        yield _sample(conversation, segment)


def _sample(conversation: AgentConversation, segment: list[ChatTurn]) -> Conversation:
    messages = conversation.messages("")[:-1]
    for message, turn in zip(messages[2::2], segment, strict=True):
        message |= _reply_fields(turn.first_step, turn.is_faithful)
    return {"messages": messages}


def _reply_fields(step: Step, is_faithful: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {"reasoning_content": step.reasoning} if step.reasoning else {}
    return fields if is_faithful else fields | {"weight": 0}
