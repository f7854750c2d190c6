"""Lets a language model play: observations as text, replies as actions. Each part also works alone."""

from gymcraft.llm.actions import ActionDslParser, ActionParseError, encode_action_batch
from gymcraft.llm.context import ContextAssembler, ConversationHistory, render_chat_transcript
from gymcraft.llm.env import LLMEnvConfig, LLMGymCraftEnv
from gymcraft.llm.observations import (
    ObservationFormatConfig,
    ObservationTextFormatter,
    format_transition_result,
)
from gymcraft.llm.types import (
    ChatMessage,
    ConversationTurn,
    LLMContext,
    ParsedAction,
    ParsedActionBatch,
    ParsedAgentResponse,
)

__all__ = [
    "ActionDslParser",
    "ActionParseError",
    "ChatMessage",
    "ContextAssembler",
    "ConversationHistory",
    "ConversationTurn",
    "LLMContext",
    "LLMEnvConfig",
    "LLMGymCraftEnv",
    "ObservationFormatConfig",
    "ObservationTextFormatter",
    "ParsedAction",
    "ParsedActionBatch",
    "ParsedAgentResponse",
    "encode_action_batch",
    "format_transition_result",
    "render_chat_transcript",
]
