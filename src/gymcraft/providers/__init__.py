"""Language models behind Chat Completions endpoints."""

from gymcraft.providers.chat import ChatModel, ProviderError, Reply, Usage
from gymcraft.providers.settings import ModelSettings, find_settings

__all__ = ["ChatModel", "ModelSettings", "ProviderError", "Reply", "Usage", "find_settings"]
