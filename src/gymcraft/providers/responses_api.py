"""Translates between Chat Completions, which the rest of the package speaks, and OpenAI's Responses API."""

from collections.abc import Iterator
from typing import Any

from gymcraft.util.types import Json

RESPONSES_FIELD = "responses_api"  # of a reply's message: what only that API wants back

_DELTA_FIELDS = {
    "response.output_text.delta": "content",
    "response.refusal.delta": "content",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.reasoning_text.delta": "reasoning",
}


def responses_body(chat: Json) -> Json:
    """The service is told to store nothing, so the model's reasoning travels with the history, encrypted."""
    body: Json = {"store": False, "include": ["reasoning.encrypted_content"], **chat}
    body["input"] = [item for message in body.pop("messages") for item in _items(message, body["model"])]
    body.pop("stream_options", None)
    if "tools" in body:  # strict is the default here, and would make every argument required
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in body["tools"]]
    if isinstance(choice := body.get("tool_choice"), dict) and "function" in choice:
        body["tool_choice"] = {"type": "function", **choice["function"]}
    for name in body.keys() & {"max_tokens", "max_completion_tokens"}:
        body["max_output_tokens"] = body.pop(name)
    if "reasoning_effort" in body:
        body["reasoning"] = {"effort": body.pop("reasoning_effort"), **body.get("reasoning", {})}
    if "verbosity" in body:
        body["text"] = {"verbosity": body.pop("verbosity"), **body.get("text", {})}
    return body


def _items(message: Json, model: str) -> Iterator[Json]:
    role, content = message["role"], message.get("content") or ""
    if role == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": content}
    elif role != "assistant":
        yield {"role": role, "content": content if isinstance(content, str) else list(map(_part, content))}
    else:
        kept = message.get(RESPONSES_FIELD) or {}
        kept = kept if kept.get("model") == model else {}  # no other model can decrypt it
        yield from kept.get("reasoning", ())
        if content:
            yield {"role": role, "content": content} | ({"phase": kept["phase"]} if "phase" in kept else {})
        for call in message.get("tool_calls", ()):
            yield {"type": "function_call", "call_id": call["id"], **call["function"]}


def _part(part: Json) -> Json:
    if part["type"] == "image_url":
        image = part["image_url"]
        return {"type": "input_image", "image_url": image["url"], "detail": image.get("detail", "auto")}
    return {"type": "input_text", "text": part["text"]} if part["type"] == "text" else part


class ResponsesReader:
    """Turns each event of one reply, or a whole response, into a chunk of Chat Completions."""

    def __init__(self, model: str) -> None:
        self.kept: Json = {"model": model, "reasoning": []}
        self._items: list[Json] = []
        self._has_text = False

    def chunk_of(self, event: Any) -> Any:
        if isinstance(event, list) or event.get("error"):
            return event
        kind = event.get("type")
        if kind == "error":
            return {"error": event}
        if kind in _DELTA_FIELDS:
            self._has_text |= _DELTA_FIELDS[kind] == "content"
            return {"choices": [{"delta": {_DELTA_FIELDS[kind]: event["delta"]}}]}
        if kind == "response.output_item.done":
            self._items.append(event["item"])
        if kind in ("response.completed", "response.incomplete", "response.failed"):
            return self._last_chunk(event["response"])
        return self._last_chunk(event) if "output" in event else {}

    def _last_chunk(self, response: Json) -> Json:
        if response.get("error") or response.get("status") == "failed":
            return {"error": response.get("error") or "the response failed"}
        texts: list[str] = []
        calls: list[Json] = []
        for item in response.get("output") or self._items:
            if item["type"] == "reasoning" and item.get("encrypted_content"):
                names = ("type", "id", "summary", "encrypted_content")
                self.kept["reasoning"].append({name: item[name] for name in names if name in item})
            elif item["type"] == "function_call":
                function = {"name": item["name"], "arguments": item.get("arguments")}
                calls.append({"index": len(calls), "id": item.get("call_id"), "function": function})
            elif item["type"] == "message":
                texts += [part.get("text") or part.get("refusal") or "" for part in item.get("content", ())]
                self.kept |= {"phase": item["phase"]} if item.get("phase") else {}
        finish_reason = "tool_calls" if calls else "stop"
        if response.get("status") == "incomplete":
            is_filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
            finish_reason = "content_filter" if is_filtered else "length"
        delta = {"content": "" if self._has_text else "".join(texts), "tool_calls": calls}
        given = response.get("usage") or {}
        usage = {
            "prompt_tokens": given.get("input_tokens"),
            "completion_tokens": given.get("output_tokens"),
            "prompt_tokens_details": given.get("input_tokens_details"),
        }
        return {"choices": [{"delta": delta, "finish_reason": finish_reason}], "usage": usage}
