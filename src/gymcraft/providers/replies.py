"""A model's reply, and how it is put together from a stream's chunks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from gymcraft.formats.model_markup import CALL_START, MarkupSplitter, Piece
from gymcraft.providers.errors import ProviderError
from gymcraft.providers.text_calls import read_calls, unmarked_call_at
from gymcraft.providers.tokens import Usage, estimate_tokens, read_usage
from gymcraft.providers.tool_calls import CallAssembler, RawCall, Schemas, ToolCall, finish_calls
from gymcraft.util.types import Json

__all__ = ["BAD_CALL", "MAX_CHARACTERS", "Reply", "ReplyBuilder", "ReplyDelta", "ToolCall", "Usage"]

MAX_CHARACTERS = 8_000_000
BAD_CALL = "bad_call"  # our finish reason for a reply whose tool call cannot be read

_FINISH_REASONS = {
    "length": "max_tokens|model_length|model_context_window_exceeded",
    "content_filter": "sensitive|safety|recitation|refusal|prohibited_content|content_filter.*",
    BAD_CALL: ".*malformed_function_call|.*unexpected_tool_call",
}

# A call starts its line, or follows a plain sentence. Anywhere else it may be a quotation or an example.
_BEFORE_A_CALL = re.compile(r"""(?:[^\s<>\["“][^<>\["“]*[.!。！] ?)?""")


class ReplyDelta(NamedTuple):
    """A part of a streaming reply. After "restart", discard the earlier ones.

    Its text says why the request is retried. It is empty if the text so far turned out to be reasoning.
    """

    kind: Literal["text", "reasoning", "restart"]
    text: str
    error: ProviderError | None = None  # that the request is retried for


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

    def __init__(self, schemas: Schemas) -> None:
        self.finish_reason = ""
        self.size = 0
        self.usage: Usage | None = None
        self._schemas = schemas
        self._texts: defaultdict[str, list[str]] = defaultdict(list)  # by the field that they came in
        self._details: list[Json] = []
        self._kept: Json = {}
        self._calls = CallAssembler(schemas)
        self._markup = MarkupSplitter(allows_mentions=True, finds_calls=bool(schemas))

    def add(self, chunk: Json) -> Iterator[ReplyDelta]:
        self.usage = read_usage(chunk.get("usage")) or self.usage  # Gemini repeats it, so it is never summed
        for choice in (chunk.get("choices") or ())[:1]:
            if choice.get("index"):
                continue
            delta = choice.get("delta") or choice.get("message") or {}
            self.finish_reason = _finish_reason(choice) or self.finish_reason
            if not self.finish_reason and "message" in choice:
                self.finish_reason = "stop"
            field = "reasoning_content" if delta.get("reasoning_content") else "reasoning"
            if thought := self._append(field, delta.get(field)):
                yield ReplyDelta("reasoning", thought)
            content = self._append("content", delta.get("content") or delta.get("refusal"))
            yield from _deltas(self._markup.add(content))
            self._append("encrypted_content", delta.get("encrypted_content"))
            for detail in delta.get("reasoning_details") or ():
                self._add_detail(detail)
            older_form = [{"function": delta["function_call"]}] if delta.get("function_call") else []
            for call in delta.get("tool_calls") or older_form:
                self.size += self._calls.add(call)

    def keep(self, field: str, value: Any) -> None:
        """Adds a field to the reply's message."""
        self._kept[field] = value

    def flush(self) -> Iterator[ReplyDelta]:
        return _deltas(self._markup.add("", is_last=True))

    def estimate_completion(self) -> int:
        """In tokens."""
        fields = ("content", "reasoning", "reasoning_content")
        texts = [text for field in fields for text in self._texts.get(field, ())]
        return estimate_tokens("".join([*texts, *(call.text for call in self._calls.calls)]))

    def reply(self, seconds: float) -> Reply:
        texts = {field: "".join(parts) for field, parts in self._texts.items() if field != "content"}
        thought = self._markup.whole("reasoning").strip()
        reasoning = texts.get("reasoning_content") or texts.get("reasoning") or thought
        text, raw_calls, has_bad_call = self._text_and_calls(reasoning)
        finished = finish_calls(raw_calls, self._schemas, self.finish_reason == "length")
        message: Json = {"role": "assistant", "content": text, **texts, **self._kept}
        if self._details:
            message["reasoning_details"] = self._details
        if finished:
            message["tool_calls"] = [entry for _, entry in finished]
        finish_reason = BAD_CALL if has_bad_call and self.finish_reason != "length" else self.finish_reason
        calls = tuple(call for call, _ in finished)
        return Reply(text, self.usage, reasoning, calls, finish_reason, message, seconds)

    def _text_and_calls(self, reasoning: str) -> tuple[str, list[RawCall], bool]:
        """The last value says whether the model tried to make a call, and none can be read."""
        text, markup, calls = self._markup.whole("text"), self._markup.whole("call"), self._calls.calls
        if not self._schemas:
            return text, calls, False
        if markup:
            is_in_fence = (self._markup.whole("reasoning") + text).count("```") % 2
            is_quoted = not _BEFORE_A_CALL.fullmatch(text.rpartition("\n")[2])
            is_doubtful = is_in_fence or is_quoted or self.finish_reason == "length"
            calls = calls or ([] if is_doubtful else read_calls(markup, self._schemas))
            return text.rstrip(), calls, not calls
        if (start := unmarked_call_at(text, self._schemas)) is not None:
            calls = calls or ([] if "```" in text else read_calls(text, self._schemas))
            return text[:start].rstrip(), calls, not calls
        is_in_reasoning = not text.strip() and re.search(CALL_START, reasoning)
        is_missing = self.finish_reason in ("tool_calls", "function_call") or bool(is_in_reasoning)
        return text, calls, is_missing and not calls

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


def _finish_reason(choice: Json) -> str:
    given = str(choice.get("finish_reason") or "").lower()
    if re.fullmatch(_FINISH_REASONS[BAD_CALL], str(choice.get("native_finish_reason")).lower()):
        return BAD_CALL
    return next((ours for ours, theirs in _FINISH_REASONS.items() if re.fullmatch(theirs, given)), given)


def _deltas(pieces: Iterable[Piece]) -> Iterator[ReplyDelta]:
    for piece in pieces:
        if piece.kind == "retract":
            yield ReplyDelta("restart", "")
            yield ReplyDelta("reasoning", piece.text)
        elif piece.kind != "call":
            yield ReplyDelta(piece.kind, piece.text)
