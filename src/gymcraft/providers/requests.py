"""Builds a request that follows the provider's rules."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gymcraft.providers.history import RequestMessage, repaired_history
from gymcraft.providers.responses_api import responses_body
from gymcraft.providers.settings import ModelSettings
from gymcraft.providers.tokens import estimate_tokens
from gymcraft.providers.tool_calls import Schemas
from gymcraft.util.types import Json

_SURROGATE = re.compile("[\ud800-\udfff]")


class Request(NamedTuple):
    body: Json
    uses_responses: bool  # OpenAI's Responses API, in place of Chat Completions
    schemas: Schemas

    def estimate_prompt(self) -> int:
        """In tokens."""
        return estimate_tokens([self.body.get(field) for field in ("messages", "input", "tools")])


def build_request(
    settings: ModelSettings,
    messages: Iterable[RequestMessage],
    tools: Sequence[RequestMessage],
    *,
    uses_responses: bool = False,
) -> Request:
    preset, model = settings.preset, settings.model
    fields = _fields(settings, bool(tools))
    has_no_effort = fields.get("reasoning_effort") == "none" and re.match(
        preset.tools_without_thinking, model
    )
    uses_responses |= bool(re.match(preset.needs_responses, model))
    uses_responses |= bool(tools and re.match(preset.tools_need_responses, model) and not has_no_effort)
    history = repaired_history(list(messages), settings, bool(tools), uses_responses)
    body: Json = {"model": model, "messages": history}
    if tools:
        body["tools"] = _portable(tools)
    body |= {k: v for k, v in fields.items() if v is not None and k not in preset.unsupported_fields}
    functions = [tool["function"] for tool in tools if "function" in tool]
    schemas = {each["name"]: each.get("parameters") or {} for each in functions}
    return Request(_encodable(responses_body(body) if uses_responses else body), uses_responses, schemas)


def _fields(settings: ModelSettings, has_tools: bool) -> Json:
    preset, params = settings.preset, dict(settings.params)
    fields: Json = {}
    if params.get("stream", True):
        fields |= {"stream": True, "stream_options": {"include_usage": True}}
    if has_tools and re.match(preset.tools_without_thinking, settings.model) and "reasoning" not in params:
        fields["reasoning_effort"] = "none"
    if isinstance(params.get("thinking"), bool) and preset.thinking:
        thinks = params.pop("thinking")
        fields |= preset.thinking[thinks]
        if not thinks and re.match(preset.always_thinks, settings.model):
            fields["reasoning_effort"] = "low"
    if "max_tokens" in params:
        fields[preset.limit_field] = params.pop("max_tokens")
    return fields | params


def _portable(schema: Any) -> Any:
    """Makes exclusive bounds inclusive, since gateways to Gemini refuse them."""
    if isinstance(schema, list | tuple):
        return list(map(_portable, schema))
    if not isinstance(schema, Mapping):
        return schema
    result = {name: _portable(each) for name, each in schema.items()}
    is_whole = result.get("type") == "integer"
    if isinstance(result.get("exclusiveMinimum"), int | float):
        low = result.pop("exclusiveMinimum")
        result["minimum"] = math.floor(low) + 1 if is_whole else low
    if isinstance(result.get("exclusiveMaximum"), int | float):
        high = result.pop("exclusiveMaximum")
        result["maximum"] = math.ceil(high) - 1 if is_whole else high
    return result


def _encodable(value: Any) -> Any:
    """Replaces lone surrogates, which a model can send but UTF-8 cannot encode."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {name: _encodable(each) for name, each in value.items()}
    return list(map(_encodable, value)) if isinstance(value, list | tuple) else value
