"""The plain data that the parts of the toolkit pass to each other."""

from dataclasses import dataclass, field
from typing import Literal, TypedDict

from google.protobuf.message import Message


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class LLMContext(TypedDict):
    """What a model needs for its turn. `messages` goes to a chat service as it is."""

    messages: list[ChatMessage]
    observation: str
    turn_index: int
    available_actions: list[str]


@dataclass(frozen=True)
class ParsedAction:
    component_id: str
    command_name: str
    payload: Message
    lines: tuple[tuple[int, str], ...] = field(default=(), kw_only=True, compare=False)
    """The number and text of the line that it came from, or of each line of merged moves."""


@dataclass(frozen=True)
class ParsedActionBatch:
    timeout_seconds: float
    actions: tuple[ParsedAction, ...]


@dataclass(frozen=True)
class ParsedAgentResponse:
    raw_text: str
    narrative: str
    """What the model wrote before its action block, without its thinking."""
    batch: ParsedActionBatch


@dataclass(frozen=True)
class ConversationTurn:
    assistant_text: str
    result_text: str
