"""What the page may know of the settings: no key, and nothing that could hold one."""

from urllib.parse import urlsplit

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.credentials import stored_key
from gymcraft.assistant.settings import ModelSettingsSection
from gymcraft.assistant.tools import TOOLS
from gymcraft.assistant.translations import for_page
from gymcraft.providers.addresses import host_of
from gymcraft.providers.key_patterns import KEY_PATTERN
from gymcraft.providers.presets import PRESETS
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json


def visible_settings_of(assistant: Assistant, known: Json | None = None) -> Json:
    """With `known`, returns {} unless the settings changed, since the keyring may prompt for a password."""
    settings = assistant.settings
    shown = settings.model_dump(exclude={"model": {"params"}})
    for section in ("model", "voice"):
        shown[section]["base_url"] = _strip_credentials(shown[section]["base_url"])
    if known and known["settings"] == shown:
        return {}
    return {
        "settings": shown,
        "settings_path": str(assistant.file.path),
        "model": _about_model(assistant, settings.model),
        "presets": {name: preset.base_url for name, preset in PRESETS.items()},
        "key_pattern": KEY_PATTERN,
        "tools": list(TOOLS),
    }


def _about_model(assistant: Assistant, saved: ModelSettingsSection) -> Json:
    flags = assistant.models.flags
    about: Json = {"name": flags.outside_name or saved.name, "is_fixed": bool(flags.outside_name), "key": ""}
    try:
        model = flags.find(saved)
        if model.api_key:
            about["key"] = "stored" if model.api_key == stored_key(host_of(model.base_url)) else "outside"
    except GymCraftError as error:
        return about | {"problem": for_page(error)}
    return about | {"problem": ""}


def _strip_credentials(address: str) -> str:
    """The URL without a user, password or query."""
    try:
        url = urlsplit(address)
    except ValueError:
        return ""
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}" if url.netloc else ""
