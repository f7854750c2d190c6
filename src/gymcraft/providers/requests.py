"""Builds a request body that follows the provider's rules, repairing the history where needed."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gymcraft.providers.presets import REASONING_FIELDS, UNKNOWN, Preset
from gymcraft.providers.settings import ModelSettings
from gymcraft.util.types import Json

RequestMessage = Mapping[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")


def request_body(
    settings: ModelSettings, messages: Iterable[RequestMessage], tools: Sequence[RequestMessage]
) -> Json:
    preset, params = settings.preset, dict(settings.params)
    body: Json = {"model": settings.model, "messages": list(_history(list(messages), preset, bool(tools)))}
    if params.get("stream", True):
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    if tools:
        body["tools"] = list(tools)
        for start, fields in preset.with_tools.items():
            if settings.model.startswith(start):
                body |= fields
    if isinstance(params.get("thinking"), bool) and preset.thinking:
        body |= preset.thinking[params.pop("thinking")]
    if "max_tokens" in params:
        body[preset.limit_field] = params.pop("max_tokens")
    body |= params
    sent = {k: v for k, v in body.items() if v is not None and k not in preset.unsupported_fields}
    encodable: Json = _encodable(sent)
    return encodable


def _history(messages: list[RequestMessage], preset: Preset, has_tools: bool) -> Iterator[Json]:
    """Each call is followed by its one result, and no assistant's message is empty."""
    for at, message in enumerate(messages):
        if message["role"] == "assistant":
            calls = message.get("tool_calls") or ()
            if calls or str(message.get("content") or "").strip():
                yield _assistant(message, preset, has_tools)
            results = _results_after(messages, at)
            for call in calls:
                cancelled = {"role": "tool", "tool_call_id": call["id"], "content": "cancelled"}
                yield dict(results.get(call["id"], cancelled))
        elif message["role"] != "tool":
            yield dict(message)


def _results_after(messages: list[RequestMessage], at: int) -> dict[str, RequestMessage]:
    results: dict[str, RequestMessage] = {}
    while (at := at + 1) < len(messages) and messages[at]["role"] != "assistant":
        if messages[at]["role"] == "tool":
            results.setdefault(messages[at]["tool_call_id"], messages[at])
    return results


def _assistant(message: RequestMessage, preset: Preset, has_tools: bool) -> Json:
    unwanted = {"tool_calls", *REASONING_FIELDS} - set(preset.echoed_fields if has_tools else ())
    fitted = {**(preset.echo_defaults if has_tools else {}), **_without(message, unwanted)}
    if calls := message.get("tool_calls"):
        keeps_signatures = preset.default_signature or preset is UNKNOWN
        fitted["tool_calls"] = [
            _without(call, set() if keeps_signatures else {"extra_content"}) for call in calls
        ]
        if preset.default_signature:
            signature = {"google": {"thought_signature": preset.default_signature}}
            fitted["tool_calls"][0].setdefault("extra_content", signature)
    return fitted


def _without(fields: RequestMessage, unwanted: set[str]) -> Json:
    return {name: value for name, value in fields.items() if name not in unwanted}


def _encodable(value: Any) -> Any:
    """Replaces lone surrogates, which a model can send but UTF-8 cannot encode."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {name: _encodable(each) for name, each in value.items()}
    return list(map(_encodable, value)) if isinstance(value, list | tuple) else value
