"""Checks and saves what the settings dialog sends: all of it, or nothing."""

from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any

from gymcraft.assistant.assistant import Assistant
from gymcraft.assistant.credentials import speech_account, store_key, stored_key
from gymcraft.assistant.models import NoModelError
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.settings_file import BadSettingError
from gymcraft.assistant.translations import Translations, for_page, page_phrase
from gymcraft.assistant.voice.transcribing import address_of, advice_on, key_from_environment
from gymcraft.providers.addresses import host_of, is_web_address
from gymcraft.providers.key_patterns import looks_like_key
from gymcraft.providers.settings import SHORTEST_SECRET, ModelSettingsError
from gymcraft.providers.speech import SpeechError
from gymcraft.util.errors import GymCraftError
from gymcraft.util.types import Json

MODEL_KEY, VOICE_KEY = "model.api_key", "voice.api_key"  # fields of the form that are not in the file

_RULES_BY_SETTING = {
    "game.prefix": "setting_prefix",
    "voice.workspace_id": "setting_workspace",
    "voice.language": "setting_language",
    "voice.key": "setting_held_key",
    "voice.system_key": "setting_held_key",
}
_RULES_BY_PROBLEM = {  # pydantic's types
    "greater_than_equal": "setting_at_least",
    "greater_than": "setting_above",
    "less_than_equal": "setting_at_most",
    "int_parsing": "setting_whole_number",
    "int_from_float": "setting_whole_number",
    "float_parsing": "setting_number",
}


class FieldError(Exception):
    def __init__(self, field: str, message: Translations, holds_key: bool = False) -> None:
        super().__init__(field, message)
        self.field, self.message, self.holds_key = field, message, holds_key


class SettingsForm:
    """The changed fields, by names such as `model.name`. An empty key asks to forget the stored one."""

    def __init__(self, assistant: Assistant, values: dict[str, Any]) -> None:
        self._assistant, self._values = assistant, dict(values)
        self._keys = {name: self._values.pop(name) for name in (MODEL_KEY, VOICE_KEY) if name in values}
        for name, value in self._values.items():
            self._check_text(name, value)
        self._settings = self._changed_settings()

    def save(self) -> None:
        if MODEL_KEY in self._keys or self._values.keys() & {"model.name", "model.base_url"}:
            self._check_model()
        keys = {self._account_for(name, key): key for name, key in self._keys.items()}
        for account, key in keys.items():
            store_key(account, key)
        self._assistant.file.change(self._values)

    def key_sources(self) -> Json:
        """For each key's field, the host that it is for and where its key comes from, but never the key."""
        sources = {name: {"host": "", "source": "none"} for name in (MODEL_KEY, VOICE_KEY)}
        with suppress(GymCraftError):  # there is no address yet
            sources[MODEL_KEY] = {"host": self._model_host(), "source": self._model_key_source()}
        with suppress(SpeechError):
            sources[VOICE_KEY] = {"host": self._voice_host(), "source": self._voice_key_source()}
        return sources

    def _check_text(self, name: str, value: Any) -> None:
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and (looks_like_key(text) or self._is_a_known_key(text)):
                raise FieldError(name, page_phrase("misplaced_key"), holds_key=True)
        if name.endswith(".base_url") and value and not is_web_address(str(value)):
            raise FieldError(name, page_phrase("setting_address"))

    def _is_a_known_key(self, text: str) -> bool:
        if len(text) < SHORTEST_SECRET:
            return False
        return text in self._keys.values() or self._assistant.without_keys(text) != text

    def _changed_settings(self) -> Settings:
        self._assistant.file.read()  # a mistake that is already in the file is no field's fault
        try:
            return self._assistant.file.preview(self._values)
        except BadSettingError as error:
            rule = _RULES_BY_SETTING.get(error.name) or _RULES_BY_PROBLEM.get(error.kind, "setting_invalid")
            raise FieldError(error.name, page_phrase(rule, **error.limits)) from None

    def _check_model(self) -> None:
        try:
            copy(self._assistant.models.flags).find(self._settings.model)
        except NoModelError:
            raise FieldError("model.name", page_phrase("setting_model")) from None
        except GymCraftError as error:
            if not isinstance(error.__cause__, ModelSettingsError):  # such as a damaged file of keys
                raise
            reason = error.__cause__.reason
            if reason == "name":
                raise FieldError("model.name", page_phrase("setting_model")) from None
            if reason == "address":
                raise FieldError("model.base_url", page_phrase("setting_address")) from None
            if reason == "params":
                raise FieldError("model.name", for_page(error)) from None
            if MODEL_KEY not in self._keys:
                raise FieldError(MODEL_KEY, page_phrase("key_needed")) from None

    def _account_for(self, name: str, key: Any) -> str:
        """Where the key is to be stored or removed. Raises if it is no key."""
        if not (isinstance(key, str) and key.isascii() and key.isprintable()) or " " in key:
            raise FieldError(name, page_phrase("key_characters"))
        try:
            host = self._model_host() if name == MODEL_KEY else self._voice_host()
        except SpeechError as error:
            raise FieldError("voice.base_url", advice_on(error)) from None
        account = host if name == MODEL_KEY else speech_account(host)
        if 0 < len(key) < SHORTEST_SECRET <= len(stored_key(account) or stored_key(host)):
            raise FieldError(name, page_phrase("key_too_short"))
        if not key and not stored_key(account) and not self._is_model_host(host):
            return host  # it was stored for the whole host, and only voice uses it
        return account

    def _model_host(self) -> str:
        flags = replace(self._assistant.models.flags, api_key="none")  # so that a missing key is no error
        return host_of(flags.find(self._settings.model).base_url)

    def _is_model_host(self, host: str) -> bool:
        with suppress(GymCraftError):
            return host == self._model_host()
        return False

    def _voice_host(self) -> str:
        if not self._settings.voice.provider:
            raise SpeechError("not_set_up")
        return host_of(address_of(self._settings.voice))

    def _model_key_source(self) -> str:
        key, stored = "", stored_key(self._model_host())
        with suppress(GymCraftError):  # it needs a key, and has none that can be used
            key = copy(self._assistant.models.flags).find(self._settings.model).api_key
        if key and key != stored:
            return "outside"
        return "stored" if stored else "none"

    def _voice_key_source(self) -> str:
        host = self._voice_host()
        if key_from_environment(self._settings.voice):
            return "outside"
        if stored_key(speech_account(host)):
            return "stored"
        if stored_key(host):
            return "shared" if self._is_model_host(host) else "stored"
        return "none"
