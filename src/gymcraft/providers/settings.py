"""Which model to call, from flags, the environment and `.env`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from gymcraft.providers.addresses import host_of, is_web_address
from gymcraft.providers.key_variables import is_key_for, missing_key_advice
from gymcraft.providers.presets import PRESETS, UNKNOWN, Preset, provider_at
from gymcraft.providers.variables import variables
from gymcraft.util.errors import BadInputError

SHORTEST_SECRET = 8  # shorter keys are placeholders such as "local", which also occur in ordinary text
_OUR_FIELDS = ("model", "messages", "tools", "api_key", "base_url")
# A variable that may hold a key, and the address of the service that it belongs to.
_LLM_KEY = ("LLM_API_KEY", "")
_OPENAI_KEY = ("OPENAI_API_KEY", PRESETS["openai"].base_url)


Reason = Literal["name", "address", "no_key", "bad_key", "params"]


class ModelSettingsError(BadInputError):
    """`reason` lets a front end with no flags give its own advice."""

    def __init__(self, message: str, reason: Reason = "params") -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class ModelSettings:
    model: str
    base_url: str = field(repr=False)  # may hold a password
    api_key: str = field(default="", repr=False)
    provider: str = ""  # a preset's name
    params: Mapping[str, Any] = field(default_factory=dict)  # further fields of each request
    key_advice: str = field(default="", compare=False)  # what to set, if a key for another host was withheld

    def __post_init__(self) -> None:
        if taken := [name for name in self.params if name in _OUR_FIELDS]:
            raise ModelSettingsError(f"{taken[0]} is not a field for --param; see `gymcraft run --help`")
        if isinstance(self.params.get("thinking"), bool) and not self.preset.thinking:
            raise ModelSettingsError(
                f"the thinking switch of {self.address} is not known; name its kind, as in "
                f"--model vllm:{self.model}, or give its own field with --param"
            )

    @property
    def preset(self) -> Preset:
        return PRESETS.get(self.provider, UNKNOWN)

    @property
    def address(self) -> str:
        """The base URL without a user, password or query, safe to show."""
        url = urlsplit(self.base_url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"

    def without_key(self, value: Any) -> Any:
        """Redacts the API key from a string or any JSON value."""
        if isinstance(value, dict):
            return {name: self.without_key(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(self.without_key, value))
        is_secret = isinstance(value, str) and len(self.api_key) >= SHORTEST_SECRET
        return value.replace(self.api_key, "[key]") if is_secret else value

    def split_safe_prefix(self, text: str) -> tuple[str, str]:
        """Splits streamed text into what is safe to show, and a tail that may be the start of the key."""
        text = self.without_key(text)
        key = self.api_key if len(self.api_key) >= SHORTEST_SECRET else ""
        starts = range(max(0, len(text) - len(key)), len(text))
        cut = next((at for at in starts if key.startswith(text[at:])), len(text))
        return text[:cut], text[cut:]


def find_settings(
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    model: str | None = None,
    params: Mapping[str, Any] | None = None,
    stored_key: Callable[[str], str] = lambda _: "",
) -> ModelSettings:
    """Fills in what is not given from `LLM_*`, then `OPENAI_*`. A variable wins over its line in `./.env`.

    A model named `PRESET:NAME` brings its service's address. A variable's key is used only at the address
    that it is for. `stored_key` is asked last, with the service's host.
    """
    setting = variables()
    named = _first(model, setting("LLM_MODEL", "OPENAI_MODEL"))
    prefix, colon, rest = named.partition(":")
    provider = prefix.lower() if colon and prefix.lower() in PRESETS else ""
    if not (name := rest.strip() if provider else named):
        raise ModelSettingsError(
            "no model is set; pass --model, or set LLM_MODEL in the environment or in .env", "name"
        )
    if provider:
        preset = PRESETS[provider]
        url = checked_url(_first(base_url, "" if _first(model) else setting("LLM_BASE_URL"), preset.base_url))
        sources = [(preset.key_variable, preset.base_url), _LLM_KEY]
    else:
        url = _first(base_url, setting("LLM_BASE_URL", "OPENAI_BASE_URL"))
        if not (url or _first(api_key, setting("LLM_API_KEY", "OPENAI_API_KEY"))):
            raise ModelSettingsError(
                "no model service is set; set LLM_BASE_URL, and LLM_API_KEY if it needs a key", "address"
            )
        url = checked_url(url or PRESETS["openai"].base_url)
        preset = PRESETS.get(provider := provider_at(url), UNKNOWN)
        sources = [_LLM_KEY, (preset.key_variable, preset.base_url), _OPENAI_KEY]
    allowed = [source for source in sources if is_key_for(url, *source, setting)]
    key = _first(api_key, setting(*(variable for variable, _ in allowed))) or stored_key(host_of(url))
    withheld = [source for source in dict.fromkeys(sources) if source not in allowed]
    advice = "" if key else missing_key_advice(url, withheld, setting)
    if not key and preset.key_variable and provider_at(url):
        if (preset.key_variable, preset.base_url) in allowed:
            advice = f"set {preset.key_variable} in the environment or in .env"
        raise ModelSettingsError(f"{provider} needs a key; {advice or 'pass --api-key'}", "no_key")
    if not (key.isascii() and key.isprintable()):
        raise ModelSettingsError(
            "the API key has a character that no key has; copy it again into LLM_API_KEY", "bad_key"
        )
    return ModelSettings(name, url, key, provider, dict(params or {}), advice)


def _first(*values: str | None) -> str:
    return next((value.strip() for value in values if value and value.strip()), "")


def checked_url(text: str) -> str:
    if not is_web_address(text):
        # Not quoted, since a key pasted into the wrong variable ends up here.
        raise ModelSettingsError(
            "the base URL is not a web address; set LLM_BASE_URL like http://HOST:PORT/v1", "address"
        )
    return text.rstrip("/").removesuffix("/chat/completions")
