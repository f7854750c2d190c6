"""Selects the model from the flags, the environment or the settings, in that order."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gymcraft.assistant.credentials import stored_key
from gymcraft.assistant.settings import ModelSettingsSection
from gymcraft.assistant.translations import phrase
from gymcraft.providers import ChatModel, find_settings
from gymcraft.providers.addresses import is_same_origin
from gymcraft.providers.settings import ModelSettings
from gymcraft.providers.variables import variables
from gymcraft.util.errors import BadInputError


class NoModelError(BadInputError):
    """No model is configured."""


@dataclass
class ModelFlags:
    """`api_key` is bound to the first provider it is used with, as the settings may later name another."""

    name: str | None = None
    base_url: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    params: Mapping[str, Any] = field(default_factory=dict)
    _key_url: str = field(default="", init=False, repr=False, compare=False)

    @property
    def outside_name(self) -> str:
        """The model named by a flag or the environment, if any."""
        return self.name or variables()("LLM_MODEL", "OPENAI_MODEL")

    def find(self, saved: ModelSettingsSection, language: str = "en") -> ModelSettings:
        # A model and its address go together, so the settings give both or neither.
        name, url = self.name, self.base_url
        if not self.outside_name:
            name, url = saved.name, url or saved.base_url
        if not (name or self.outside_name):
            raise NoModelError(phrase("no_model", language))
        params = {**saved.params, **self.params}
        find = partial(find_settings, base_url=url, model=name, params=params, stored_key=stored_key)
        try:
            settings = find(api_key=self.api_key)
            self._key_url = self._key_url or settings.base_url
            if self.api_key and not is_same_origin(self._key_url, settings.base_url):
                return find()
            return settings
        except BadInputError as error:
            raise BadInputError(phrase("bad_model", language, problem=error)) from error


class Models:
    """Keeps a model's connections open until the settings name another, and no request is using it."""

    def __init__(self, flags: ModelFlags) -> None:
        self.flags, self._lock = flags, threading.Lock()
        self._users: dict[ChatModel, int] = {}  # a reference count for each open model
        self._wanted: object = None
        self._latest: ChatModel | None = None

    @contextmanager
    def acquire(self, saved: ModelSettingsSection, language: str = "en") -> Iterator[ChatModel]:
        settings = self.flags.find(saved, language)
        wanted = (settings, saved.timeout_seconds, saved.retries)
        with self._lock:
            if self._latest is None or wanted != self._wanted:
                self._latest = ChatModel(settings, timeout=saved.timeout_seconds, retries=saved.retries)
                self._wanted = wanted
            model = self._latest
            self._users[model] = self._users.get(model, 0) + 1
        try:
            yield model
        finally:
            with self._lock:
                if model in self._users:
                    self._users[model] -= 1
                unused = [each for each, count in self._users.items() if not count]
                self._close([each for each in unused if each is not self._latest])

    def close(self) -> None:
        with self._lock:
            self._latest = None
            self._close(list(self._users))

    def _close(self, models: list[ChatModel]) -> None:
        for model in models:
            del self._users[model]
            model.close()
