"""Keeps API keys out of what is shown, logged and stored."""

from contextlib import suppress

from gymcraft.assistant.models import ModelFlags
from gymcraft.assistant.settings import Settings
from gymcraft.providers.key_patterns import hide_keys
from gymcraft.providers.settings import SHORTEST_SECRET
from gymcraft.util.errors import GymCraftError


def without_keys(text: str, settings: Settings, flags: ModelFlags) -> str:
    """Hides the keys that are in use, and whatever else has the shape of one."""
    for key in _keys_in_use(settings, flags):
        if len(key) >= SHORTEST_SECRET:
            text = text.replace(key, "[key]")
    return hide_keys(text)


def _keys_in_use(settings: Settings, flags: ModelFlags) -> list[str]:
    keys = [flags.api_key or ""]
    with suppress(GymCraftError):  # it is not set up
        keys.append(flags.find(settings.model).api_key)
    if settings.voice.provider:
        from gymcraft.assistant.voice.transcribing import find_service  # loads the speech clients
        from gymcraft.providers.speech import SpeechError

        with suppress(GymCraftError, SpeechError):
            keys.append(find_service(settings.voice).api_key.rpartition(":")[2])
    return keys
