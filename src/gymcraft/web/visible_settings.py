"""What the page may know of the settings: no key, and nothing that could hold one."""

from urllib.parse import urlsplit

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.settings import ModelSettingsSection
from gymcraft.assistant.tools import TOOLS
from gymcraft.assistant.translations import for_page
from gymcraft.providers.key_patterns import KEY_PATTERN, looks_like_key
from gymcraft.providers.presets import PRESETS
from gymcraft.providers.speech_presets import SPEECH_PRESETS
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json


def visible_settings_of(assistant: Assistant, known: Json | None = None) -> Json:
    """With `known`, returns {} unless the settings changed, since the keyring may prompt for a password."""
    settings = assistant.settings
    shown = settings.model_dump(exclude={"model": {"params"}})
    for section in ("model", "voice"):
        shown[section]["base_url"] = _strip_credentials(shown[section]["base_url"])
    shown["model"]["name"] = _unless_key(settings.model.name)
    shown["voice"]["model"] = _unless_key(settings.voice.model)
    if known and known["settings"] == shown:
        return {}
    return {
        "settings": shown,
        "settings_path": str(assistant.file.path),
        "model": _about_model(assistant, settings.model),
        "presets": {name: preset.base_url for name, preset in PRESETS.items()},
        "speech_presets": {name: preset._asdict() for name, preset in SPEECH_PRESETS.items()},
        "key_pattern": KEY_PATTERN,
        "tools": list(TOOLS),
    }


def _about_model(assistant: Assistant, saved: ModelSettingsSection) -> Json:
    flags = assistant.models.flags
    about: Json = {
        "name": _unless_key(flags.outside_name or saved.name),
        "is_fixed": bool(flags.outside_name),
        "fixed_address": _strip_credentials(flags.base_url or ""),
    }
    try:
        flags.find(saved)
    except GymCraftError as error:
        return about | {"problem": for_page(error)}
    return about | {"problem": ""}


def _unless_key(name: str) -> str:
    """A key may have been saved in place of a model's name."""
    return "[key]" if looks_like_key(name) else name


def _strip_credentials(address: str) -> str:
    """The URL without a user, password or query."""
    try:
        url = urlsplit(address)
    except ValueError:
        return ""
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}" if url.netloc else ""
