"""Classifies the errors of a request, with one line of advice for each kind."""

import re
from typing import Any, Literal

from gymcraft.util.errors import GymCraftError

Kind = Literal["key", "balance", "address", "model", "overflow", "request", "busy", "network", "timeout"]

_ADVICE: dict[Kind, str] = {
    "balance": "top up the account",
    "address": "check that LLM_BASE_URL ends as the service documents, often in /v1",
    "model": "check the model's name in --model or LLM_MODEL",
    "overflow": "the conversation is too long for this model; give it a larger context, or start anew",
    "request": "check each --param against the service's manual",
    "busy": "wait and try again, with fewer requests at once",
}
_BY_WORDS: dict[Kind, str] = {
    "overflow": "context_length_exceeded|maximum context length|range of input length|input token count"
    "|exceed_context_size_error",
    "balance": "insufficient[_ ](quota|balance|credit)|balance is insufficient|arrearage|overdue|余额不足",
    "key": "api[_ ]key[_ ](not valid|invalid)|(invalid|incorrect)[_ ]api[_ ]key",
    "model": r"model_not_found|(invalid|unknown|no such|not a valid)[_ ]model"
    r"|model.{0,200}(not[_ ]?(found|exist)|does not exist)",
}
_BY_STATUS: dict[int, Kind] = {401: "key", 402: "balance", 404: "address", 405: "address"}


class ProviderError(GymCraftError):
    """The model's service failed, which is not the agent's fault."""

    def __init__(self, message: str, kind: Kind = "request") -> None:
        super().__init__(message)
        self.kind = kind

    @property
    def is_retryable(self) -> bool:
        """Whether the same request may succeed later."""
        return self.kind in ("busy", "network", "timeout")

    @property
    def is_permanent(self) -> bool:
        """Whether any other request would fail too."""
        return self.kind in ("key", "balance", "address", "model")


class ContextOverflowError(ProviderError):
    """The messages are longer than the model can read."""


class CancelledError(GymCraftError):
    """The caller stopped the request, or the time that it allowed ran out."""


def error_from_response(address: str, status: int, body: Any) -> ProviderError:
    """Builds the error for an error response. `body` must not contain the API key."""
    quote, body = error_message_of(body), _error_in(body)
    code = str(body.get("code")) if isinstance(body, dict) else ""
    if status == 200:  # an error in mid-stream
        status = int(code) if re.fullmatch("[45][0-9][0-9]", code) else 500
    kind = _kind(status, f"{quote}\n{body!s:.2000}".lower())
    if kind == "key":  # not quoted, since services repeat a part of the key
        return ProviderError(f"{address} refused the API key (HTTP {status}); check LLM_API_KEY", kind)
    advice = "check that this key and region may use the model" if status == 403 else _ADVICE[kind]
    message = f"{address} failed (HTTP {status}: {quote}); {advice if kind == 'request' else _ADVICE[kind]}"
    return (ContextOverflowError if kind == "overflow" else ProviderError)(message, kind)


def error_message_of(body: Any) -> str:
    """The service's own words for an error, on one short line."""
    error = _error_in(body)
    said = error.get("message", error) if isinstance(error, dict) else error
    return " ".join(str(said or "no reason given")[:2000].split())[:200]


def _error_in(body: Any) -> Any:
    body = body[0] if isinstance(body, list) and body else body
    return body.get("error") or body if isinstance(body, dict) else body


def _kind(status: int, text: str) -> Kind:
    if status in (401, 402):
        return _BY_STATUS[status]
    if status == 429 and "insufficient_quota" not in text:  # a rate limit may speak of input tokens too
        return "busy"
    if named := next((kind for kind, words in _BY_WORDS.items() if re.search(words, text)), None):
        return named
    if status == 413:
        return "overflow"
    return _BY_STATUS.get(status) or ("busy" if status >= 500 or status in (408, 409) else "request")
