"""Classifies the errors of a request, with one line of advice for each kind."""

import html
import re
from typing import Any, Literal

from gymcraft.providers.key_patterns import hide_keys
from gymcraft.util.errors import GymCraftError

Kind = Literal[
    "key", "balance", "address", "model", "overflow", "request", "busy", "network", "timeout", "tool_call"
]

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
    "|exceed_context_size_error|max_seq_len|exceeds? max message tokens|(prompt|input) (is )?too long"
    "|(exceeds?|exceeded|longer than|greater than) .{0,40}(context (length|limit|size|window)|model length)"
    "|maximum (context limit|prompt length)|input tokens exceed|exceeded model token limit"
    r"|tokens \+ `max_new_tokens` must be|prompt exceeds max length|reduce the length of the messages",
    "balance": "insufficient[_ ](quota|balance|credit)|balance is (insufficient|too low)|arrearage|overdue"
    "|余额不足",
    "key": "api[_ ]key[_ ](not valid|invalid)|(invalid|incorrect)[_ ]api[_ ]key",
    "model": r"model_not_found|(invalid|unknown|no such|not a valid)[_ ]model"
    r"|model.{0,200}(not[_ ]?(found|exist)|does not exist)",
}
_BY_STATUS: dict[int, Kind] = {401: "key", 402: "balance", 404: "address", 405: "address"}
_BY_THE_MINUTE = "token-limit|throttling"  # DashScope reports this limit as insufficient_quota
_RATE_LIMIT = "rate[_ ]?limit|resource_exhausted|too many requests|throttling|token-limit"
_REFUSED = "invalid_?(request|param|argument|prompt)|bad_?request|data_?inspection|content_(filter|policy)"
_WEB_PAGE = re.compile(r"<(?:!doctype|html|head|body|title|h1)\b", re.I)
_TITLE = re.compile(r"<(?:title|h1)\b[^<>]*>([^<>]+)", re.I)
_DELAY = re.compile(r"(?:retryDelay\W+|(?:try again|retry) (?:in|after) )(\d{1,6}(?:\.\d+)?) ?(ms|s)", re.I)


class ProviderError(GymCraftError):
    """The model's service failed, which is not the agent's fault."""

    def __init__(self, message: str, kind: Kind = "request", detail: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.detail = detail  # the service's own words, with no advice of ours
        self.status = 0  # of HTTP, if the service refused
        self.retry_after = 0.0  # the seconds that the service asks to wait
        self.wants_responses = False  # the service says that this request belongs to its Responses API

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
    text = f"{quote}\n{body!s:.4000}".lower()
    where = f"HTTP {status}"
    if status == 200:
        status, where = _status_in_stream(body, text), "in mid-reply"
    kind = _kind(status, text)
    if kind == "key":  # not quoted, since services repeat a part of the key
        return ProviderError(f"{address} refused the API key (HTTP {status}); check LLM_API_KEY", kind)
    advice = "check that this key and region may use the model" if status == 403 else _ADVICE[kind]
    message = f"{address} failed ({where}: {quote}); {advice if kind == 'request' else _ADVICE[kind]}"
    detail = f"HTTP {status}: {quote}" if where.startswith("HTTP") else quote
    error = (ContextOverflowError if kind == "overflow" else ProviderError)(message, kind, detail)
    error.status = status
    error.wants_responses = status in (400, 404) and bool(re.search("v1/responses|responses api", text))
    if delay := _DELAY.search(text):
        error.retry_after = float(delay[1]) / (1000 if delay[2] == "ms" else 1)
    return error


def error_message_of(body: Any) -> str:
    """The service's own words for an error, on one short line."""
    error = _error_in(body)
    said = error.get("message", error) if isinstance(error, dict) else error
    details = error.get("metadata") if isinstance(error, dict) else None
    if isinstance(details, dict) and details.get("raw"):  # OpenRouter passes on the real service's words here
        said = f"{said}: {details['raw']}"
    text = str(said or "no reason given")[:20_000]
    if _WEB_PAGE.search(text):  # from a proxy, or from a site that is no API
        title = _TITLE.search(text)
        text = html.unescape(title[1]) if title else "a web page"
    return hide_keys(" ".join(text.split()))[:200]


def _status_in_stream(error: Any, text: str) -> int:
    """The HTTP status that an error in mid-stream stands for."""
    for field in ("code", "status", "status_code") if isinstance(error, dict) else ():
        if re.fullmatch("[45][0-9][0-9]", str(error.get(field))):
            return int(error[field])
    if re.search(_RATE_LIMIT, text):
        return 429
    return 400 if re.search(_REFUSED, text) else 500


def _error_in(body: Any) -> Any:
    body = body[0] if isinstance(body, list) and body else body
    return body.get("error") or body if isinstance(body, dict) else body


def _kind(status: int, text: str) -> Kind:
    if status in (401, 402):
        return _BY_STATUS[status]
    if status == 429:  # a rate limit may speak of input tokens too
        is_empty = re.search(_BY_WORDS["balance"], text) and not re.search(_BY_THE_MINUTE, text)
        return "balance" if is_empty else "busy"
    if named := next((kind for kind, words in _BY_WORDS.items() if re.search(words, text)), None):
        return named
    if status == 413:
        return "overflow"
    return _BY_STATUS.get(status) or ("busy" if status >= 500 or status in (408, 409) else "request")
