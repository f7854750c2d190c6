"""Language models behind Chat Completions endpoints: see docs/models.md."""

from gymcraft.providers.chat import ChatModel
from gymcraft.providers.errors import CancelledError, ContextOverflowError, ProviderError
from gymcraft.providers.replies import Piece, Reply, ToolCall, Usage
from gymcraft.providers.settings import ModelSettings, find_settings

__all__ = [
    "CancelledError",
    "ChatModel",
    "ContextOverflowError",
    "ModelSettings",
    "Piece",
    "ProviderError",
    "Reply",
    "ToolCall",
    "Usage",
    "find_settings",
]
