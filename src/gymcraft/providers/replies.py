"""A model's reply, and how it is put together from a stream's chunks."""

import json
import uuid
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from gymcraft.util.types import Json

MAX_CHARACTERS = 8_000_000
_OPEN, _CLOSE = "<think>", "</think>"


class Usage(NamedTuple):
    prompt: int
    completion: int
    cached: int | None = None  # a part of `prompt`; None if the service did not say

    def counts(self) -> dict[str, int]:
        return {name: count for name, count in self._asdict().items() if count is not None}


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Json
    error: str = ""  # why the arguments cannot be used; give it as the result, and do not run the call


class ReplyDelta(NamedTuple):
    """A part of a streaming reply. After "restart", discard the earlier ones: the request is retried."""

    kind: Literal["text", "reasoning", "restart"]
    text: str


class Reply(NamedTuple):
    text: str
    usage: Usage | None  # None if the service did not say
    reasoning: str
    tool_calls: tuple[ToolCall, ...]
    finish_reason: str
    message: Json  # for the history, with all that the service wants back
    seconds: float  # of the successful attempt


class ReplyBuilder:
    """Takes chunks, or a whole completion. Anything else raises TypeError, ValueError or the like."""

    def __init__(self) -> None:
        self.finish_reason = ""
        self.size = 0
        self._texts: defaultdict[str, list[str]] = defaultdict(list)  # by the field that they came in
        self._details: list[Json] = []
        self._calls: list[Json] = []
        self._call_at: dict[int, Json] = {}
        self._usage: Usage | None = None
        self._tags = _ThinkTags()

    def add(self, chunk: Json) -> Iterator[ReplyDelta]:
        self._usage = _usage(chunk.get("usage")) or self._usage  # Gemini repeats it, so it is never summed
        for choice in (chunk.get("choices") or ())[:1]:
            if choice.get("index"):
                continue
            delta = choice.get("delta") or choice.get("message") or {}
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            if not self.finish_reason and "message" in choice:
                self.finish_reason = "stop"
            field = "reasoning_content" if delta.get("reasoning_content") else "reasoning"
            if thought := self._append(field, delta.get(field)):
                yield ReplyDelta("reasoning", thought)
            yield from self._tags.add(self._append("content", delta.get("content") or delta.get("refusal")))
            self._append("encrypted_content", delta.get("encrypted_content"))
            for detail in delta.get("reasoning_details") or ():
                self._add_detail(detail)
            for call in delta.get("tool_calls") or ():
                self._add_call(call)
        if self.finish_reason:
            yield from self._tags.flush()

    def reply(self, seconds: float) -> Reply:
        texts = {field: "".join(parts) for field, parts in self._texts.items()}
        thought, text = _split_thinking(texts.pop("content", ""))
        calls = tuple(map(self._read_call, self._calls))
        message: Json = {"role": "assistant", "content": text, **texts}
        if self._details:
            message["reasoning_details"] = self._details
        if calls:
            message["tool_calls"] = list(map(_for_history, calls, self._calls))
        reasoning = texts.get("reasoning_content") or texts.get("reasoning") or thought
        return Reply(text, self._usage, reasoning, calls, self.finish_reason, message, seconds)

    def _append(self, field: str, value: Any) -> str:
        if isinstance(value, list):  # some services send a list of parts
            value = "".join(part["text"] for part in value if part["type"] == "text")
        if value:
            self._texts[field].append(text := "" + value)
            self.size += len(text)
        return value or ""

    def _add_detail(self, detail: Json) -> None:
        """OpenRouter streams one block as many, and wants it back whole."""
        last = self._details[-1] if self._details else {}
        field = next((name for name in ("text", "summary") if detail.get("type") == f"reasoning.{name}"), "")
        self.size += len(str(detail))
        if field and all(last.get(key) == detail.get(key) for key in ("type", "index")):
            joined = (last.get(field) or "") + (detail.get(field) or "")
            last |= {key: value for key, value in detail.items() if value} | {field: joined}
        else:
            self._details.append(dict(detail))

    def _add_call(self, delta: Json) -> None:
        index, function = delta.get("index"), delta.get("function") or {}
        call = self._call_at.get(index) if index is not None else next(reversed(self._calls), None)
        # Gemini may give no index, or the same one to all calls, and may give no id.
        has_new_id = call and delta.get("id") and call["id"] not in ("", delta["id"])
        has_new_name = call and index is None and call["name"] and function.get("name")
        if call is None or has_new_id or (has_new_name and not delta.get("id")):
            self._calls.append(call := {"id": "", "name": "", "arguments": ""})
        if index is not None:
            self._call_at[index] = call
        part = function.get("arguments") or ""
        part = part if isinstance(part, str) else json.dumps(part)
        call["id"] = call["id"] or delta.get("id") or ""
        call["name"] = call["name"] or function.get("name") or ""
        call["arguments"] += part
        self.size += len(part) + 1
        if delta.get("extra_content"):
            call["extra_content"] = delta["extra_content"]

    def _read_call(self, call: Json) -> ToolCall:
        call_id, text = call["id"] or f"call_{uuid.uuid4().hex[:24]}", call["arguments"].strip()
        is_cut = self.finish_reason == "length" and call is self._calls[-1]
        try:
            arguments = json.loads(text or ("" if is_cut else "{}"))
        except (ValueError, RecursionError):
            arguments = None
        if isinstance(arguments, dict):
            return ToolCall(call_id, call["name"], arguments)
        problem = "were cut off at the reply's length limit" if is_cut else "are not a JSON object"
        return ToolCall(call_id, call["name"], {}, f"the arguments {problem}, so the call was not run")


def _for_history(call: ToolCall, raw: Json) -> Json:
    """Broken JSON in a history would fail every later request."""
    function = {"name": call.name, "arguments": ("" if call.error else raw["arguments"].strip()) or "{}"}
    extra = {"extra_content": raw["extra_content"]} if "extra_content" in raw else {}
    return {"id": call.id, "type": "function", "function": function, **extra}


def _usage(given: Any) -> Usage | None:
    if not isinstance(given, dict):
        return None
    prompt, completion = given.get("prompt_tokens"), given.get("completion_tokens")
    if not (isinstance(prompt, int) and isinstance(completion, int)):
        return None
    details = given.get("prompt_tokens_details") or {}
    hits = (details.get("cached_tokens"), given.get("prompt_cache_hit_tokens"), given.get("cached_tokens"))
    return Usage(prompt, completion, max((each for each in hits if isinstance(each, int)), default=None))


def _split_thinking(content: str) -> tuple[str, str]:
    """Servers with no reasoning parser leave the reasoning in the text, perhaps with no opening tag."""
    before, closed, after = content.partition(_CLOSE)
    if before.lstrip().startswith(_OPEN) or (closed and _OPEN not in before):
        return before.lstrip().removeprefix(_OPEN).strip(), after.lstrip()
    return "", content


class _ThinkTags:
    """Splits <think> blocks from a stream, where a tag can span chunks. With no opening tag, all is text."""

    def __init__(self) -> None:
        self._held = ""
        self._kind: Literal["text", "reasoning"] | None = None

    def add(self, part: str) -> Iterator[ReplyDelta]:
        self._held += part
        if self._kind is None:
            start = self._held.lstrip()
            if start.startswith(_OPEN):
                self._kind, self._held = "reasoning", start.removeprefix(_OPEN)
            elif _OPEN.startswith(start):
                return
            else:
                self._kind = "text"
        if self._kind == "reasoning":
            thought, closed, rest = self._held.partition(_CLOSE)
            if not closed:
                kept = max(size for size in range(len(_CLOSE)) if thought.endswith(_CLOSE[:size]))
                thought, rest = thought[: len(thought) - kept], _CLOSE[:kept]
            self._kind, self._held = "text" if closed else "reasoning", rest
            if thought:
                yield ReplyDelta("reasoning", thought)
        if self._kind == "text":
            yield from self.flush()

    def flush(self) -> Iterator[ReplyDelta]:
        held, self._held = self._held, ""
        if held:
            yield ReplyDelta(self._kind or "text", held)
