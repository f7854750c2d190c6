"""Repairs a conversation on its way to the service, so that no earlier reply can get it refused."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from gymcraft.providers.presets import REASONING_FIELDS, UNKNOWN, Preset
from gymcraft.providers.responses_api import RESPONSES_FIELD
from gymcraft.providers.settings import ModelSettings
from gymcraft.providers.tool_calls import arguments_text, read_arguments
from gymcraft.util.types import Json

RequestMessage = Mapping[str, Any]

_MISTRAL = re.compile("(mis|mix|minis|magis|devs|codes|pix)tral", re.IGNORECASE)
# What OpenAI and Anthropic both take, or an id in which a gateway keeps Gemini's signature.
_USUAL_ID = "[A-Za-z0-9_-]{1,40}|.+__thought__.+"


def repaired_history(
    messages: list[RequestMessage], settings: ModelSettings, has_tools: bool, uses_responses: bool
) -> list[Json]:
    """Each call is followed by its one result, no reply is empty, and the user and the model take turns."""
    history: list[Json] = []
    for message in _with_results(messages, _CallIds(settings.model)):
        before = history[-1]["role"] if history else ""
        if message["role"] == "assistant":
            reply = _assistant(message, settings.preset, has_tools, uses_responses)
            if before == "assistant":  # which made no calls, or their results would be between
                first = history.pop()
                reply |= first | {"content": _joined(first["content"], reply.get("content") or "")}
            history.append(reply)
        elif message["role"] == before == "user":
            history[-1]["content"] = _joined(history[-1]["content"], message["content"])
        elif (before, message["role"]) == ("tool", "user") and _MISTRAL.search(settings.model):
            history += [{"role": "assistant", "content": "(no reply)"}, message]  # its templates insist
        else:
            history.append(message)
    return history


class _CallIds:
    """Replaces ids that are repeated or malformed, in the same way at each request."""

    def __init__(self, model: str) -> None:
        self._form = "[A-Za-z0-9]{9}" if _MISTRAL.search(model) else _USUAL_ID
        if "kimi" in model.lower():  # it reads the tool's name from the id
            self._form += r"|[\w.-]+:\d+"
        self._used: set[str] = set()

    def take(self, given: object) -> str:
        call_id = str(given)
        while call_id in self._used or not re.fullmatch(self._form, call_id):
            call_id = hashlib.sha256(f"{len(self._used)} {call_id!a}".encode()).hexdigest()[:9]
        self._used.add(call_id)
        return call_id


def _with_results(messages: list[RequestMessage], ids: _CallIds) -> Iterator[Json]:
    for at, message in enumerate(messages):
        if message["role"] == "assistant":
            given = message.get("tool_calls") or ()
            calls = [{**call, "id": ids.take(call["id"]), "function": _function(call)} for call in given]
            if calls or str(message.get("content") or "").strip():
                yield {**message, "tool_calls": calls}
            results = _results_after(messages, at)
            for old, call in zip(given, calls, strict=True):
                result = results[old["id"]].pop(0) if results[old["id"]] else {"content": "cancelled"}
                yield {"role": "tool", **result, "tool_call_id": call["id"]}
        elif message["role"] != "tool":
            yield dict(message)


def _function(call: RequestMessage) -> Json:
    name, written = str(call["function"].get("name") or "unnamed"), str(call["function"].get("arguments"))
    arguments = arguments_text(read_arguments(written) or {}, written)
    return {"name": re.sub("[^A-Za-z0-9_-]", "_", name[:64]), "arguments": arguments}


def _results_after(messages: list[RequestMessage], at: int) -> dict[str, list[RequestMessage]]:
    results: dict[str, list[RequestMessage]] = defaultdict(list)
    while (at := at + 1) < len(messages) and messages[at]["role"] != "assistant":
        if messages[at]["role"] == "tool":
            results[messages[at]["tool_call_id"]].append(messages[at])
    return results


def _joined(first: Any, second: Any) -> Any:
    """Content is a text, or a list of texts and images."""
    if isinstance(first, str) and isinstance(second, str):
        return f"{first}\n\n{second}"
    parts = [[{"type": "text", "text": each}] if isinstance(each, str) else each for each in (first, second)]
    return [*parts[0], *parts[1]]


def _assistant(message: RequestMessage, preset: Preset, has_tools: bool, uses_responses: bool) -> Json:
    wanted = (RESPONSES_FIELD,) if uses_responses else preset.echoed_fields if has_tools else ()
    unwanted = {"tool_calls", RESPONSES_FIELD, *REASONING_FIELDS} - set(wanted)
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
