"""Puts tool calls together from a stream's pieces, however the service cuts and labels them."""

import json
import re
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from gymcraft.providers.errors import ProviderError
from gymcraft.util.types import Json

Schemas = Mapping[str, Json]  # of the arguments, by the tool's name

MAX_STREAMED_CALLS = 1000


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: Json
    error: str = ""  # why the arguments cannot be used; give it as the result, and do not run the call


@dataclass
class RawCall:
    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)  # of the arguments
    extra_content: Any = None
    may_be_echo: bool = False  # some services name a call once more after its arguments

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    @property
    def is_complete(self) -> bool:
        ends_well = bool(self.pieces) and self.pieces[-1].rstrip().endswith(("}", '}"'))
        return ends_well and read_arguments(self.text) is not None


class CallAssembler:
    def __init__(self, schemas: Schemas) -> None:
        self._schemas = schemas
        self._calls: list[RawCall] = []
        self._at_index: dict[object, RawCall] = {}
        self._by_id: dict[str, RawCall] = {}

    @property
    def calls(self) -> list[RawCall]:
        return [each for each in self._calls if each.text or (each.name and not each.may_be_echo)]

    def add(self, delta: Json) -> int:
        """Returns the number of characters that were added."""
        function = delta.get("function") or {}
        index, call_id, name = delta.get("index"), str(delta.get("id") or ""), str(function.get("name") or "")
        piece = "" if function.get("arguments") is None else function["arguments"]
        piece = piece if isinstance(piece, str) else json.dumps(piece)
        before = self._latest(index, call_id, name)
        if before and not self._starts_another(before, call_id, name, piece):
            call = before
        elif len(self._calls) < MAX_STREAMED_CALLS:
            is_same_place = index is not None or not call_id or call_id in self._by_id
            call = RawCall(may_be_echo=bool(before and before.name == name and is_same_place))
            self._calls.append(call)
        else:
            raise ProviderError(f"the model made over {MAX_STREAMED_CALLS} calls in one reply", "tool_call")
        self._at_index[index] = self._by_id[call_id] = call
        call.id = call.id or call_id
        if not call.name or self._continues_name(call, name):
            call.name += name
        if piece:
            call.pieces.append(piece)
        call.extra_content = delta.get("extra_content") or call.extra_content
        return len(piece) + len(name) + 1

    def _latest(self, index: object, call_id: str, name: str) -> RawCall | None:
        """The call that a piece would continue."""
        placed = self._at_index.get(index) if index is not None else None
        if placed and call_id in ("", placed.id):
            return placed
        if call_id and call_id in self._by_id and (placed or index is None or not name):
            return self._by_id[call_id]
        if placed or not self._calls:
            return placed
        last = self._calls[-1]
        # Some services raise the index with each piece.
        return last if index is None or not (name or call_id or last.is_complete) else None

    def _starts_another(self, call: RawCall, call_id: str, name: str, piece: str) -> bool:
        has_new_id = bool(call_id and call.id and call_id != call.id)
        if not name:
            return has_new_id and call.is_complete and call.text != "{}" and bool(piece.strip())
        if not call.name or self._continues_name(call, name):
            return False
        if name != call.name:
            return True
        if not call.is_complete:
            return False
        if call.text == "{}":  # a placeholder, unless the id says otherwise
            return has_new_id
        is_repeat = (
            call_id and call_id == call.id and read_arguments(piece) in (read_arguments(call.text), {})
        )
        return not is_repeat

    def _continues_name(self, call: RawCall, name: str) -> bool:
        is_unfinished = bool(name) and call.name not in self._schemas
        return is_unfinished and any(each.startswith(call.name + name) for each in self._schemas)


def finish_calls(calls: list[RawCall], schemas: Schemas, is_cut: bool) -> list[tuple[ToolCall, Json]]:
    """Each call, with an id of its own, and its entry for the history."""
    finished: dict[str, tuple[ToolCall, Json]] = {}
    for raw in calls:
        call_id = raw.id if raw.id and raw.id not in finished else f"call_{uuid.uuid4().hex[:24]}"
        call = _read_call(raw, call_id, schemas, is_cut and raw is calls[-1])
        function = {"name": call.name, "arguments": arguments_text(call.arguments, raw.text)}
        extra = {"extra_content": raw.extra_content} if raw.extra_content else {}
        finished[call_id] = call, {"id": call_id, "type": "function", "function": function, **extra}
    return list(finished.values())


def read_arguments(text: str) -> Json | None:
    """Reads an object that may be encoded twice, repeated, or next to an empty one. None if it is not one."""
    values, at, text = [], 0, text.strip()
    try:
        while at < len(text):
            value, end = DECODER.raw_decode(text, at)
            values.append(DECODER.decode(value or "{}") if isinstance(value, str) else value)
            at = end + len(_SPACE.findall(text, end, end + 80)[0])
    except (ValueError, RecursionError):
        return None
    first, *others = [each for each in values if each not in ({}, None)] or [{}]
    return first if isinstance(first, dict) and all(each == first for each in others) else None


def arguments_text(arguments: Json, written: str) -> str:
    """The model's own spelling if any service would take it back, which keeps the prompt cache valid."""
    with suppress(ValueError, RecursionError):
        if json.loads(written) == arguments and "\\ud" not in written.lower():
            return written
    return json.dumps(arguments, ensure_ascii=False)


def types_of(schema: Any) -> set[str]:
    """The JSON types that a schema names."""
    if not isinstance(schema, dict):
        return set()
    named = schema.get("type") or []
    choices = [*schema.get("anyOf", ()), *schema.get("oneOf", ())]
    return set([named] if isinstance(named, str) else named).union(*map(types_of, choices))


def _read_call(raw: RawCall, call_id: str, schemas: Schemas, is_cut: bool) -> ToolCall:
    name = _tool_name(raw.name, schemas)
    arguments = None if is_cut and not raw.text else read_arguments(raw.text)
    if arguments is None and raw.pieces and all(new.startswith(old) for old, new in pairwise(raw.pieces)):
        arguments = read_arguments(raw.pieces[-1])  # each piece held all that came before
    if arguments is None:
        problem = "were cut off at the reply's length limit" if is_cut else "are not a JSON object"
        return ToolCall(call_id, name, {}, f"the arguments {problem}, so the call was not run")
    properties = schemas.get(name, {}).get("properties", {})
    return ToolCall(
        call_id, name, {key: _decoded(each, properties.get(key)) for key, each in arguments.items()}
    )


def _tool_name(written: str, schemas: Schemas) -> str:
    """Takes off a namespace, an index or a special token, as in `functions.give:0`."""
    bare = re.split("[<:]", written.strip())[0].rpartition(".")[2]
    return bare if written not in schemas and bare in schemas else written or "unnamed"


def _decoded(value: Any, schema: Any) -> Any:
    """Some models write a list or an object as a string of JSON."""
    types = types_of(schema)
    if isinstance(value, str) and "string" not in types and types & {"array", "object"}:
        with suppress(ValueError, RecursionError):
            return DECODER.decode(value)
    return value


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_SPACE = re.compile(r"\s*")
DECODER = json.JSONDecoder(strict=False, parse_constant=_refuse_constant)  # takes line breaks in strings
