"""Language models behind Chat Completions and Responses endpoints."""

from gymcraft.providers.chat import ChatModel
from gymcraft.providers.errors import ProviderError
from gymcraft.providers.settings import find_settings

__all__ = [
    "ChatModel",
    "ProviderError",
    "find_settings",
]
