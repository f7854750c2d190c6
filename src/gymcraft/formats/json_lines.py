"""JSON Lines, the format of traces, results and conversations."""

import functools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, cast

from gymcraft.util.errors import BadInputError
from gymcraft.util.text import stream_text

MAX_LINE = 1 << 25  # characters

_T = TypeVar("_T")


def encode_line(fields: Mapping[str, Any]) -> bytes:
    # A lone surrogate in a model's text becomes its JSON escape.
    return (json.dumps(fields, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


def read_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yields each line's number and object, or {} if it holds none. A truncated last line is skipped."""
    for number, text in enumerate(stream_text(path, MAX_LINE), 1):
        fields = _parse(text)
        if fields or (text.strip() and text.endswith("\n")):
            yield number, fields


def build(kind: type[_T], fields: Mapping[str, Any], where: str) -> _T:
    """Builds a dataclass, checking the type of each field. Unknown fields are ignored."""
    from pydantic import ValidationError

    try:
        built: _T = _type_adapter(cast(Any, kind)).validate_python(fields)
    except ValidationError as problems:
        problem = problems.errors()[0]
        name = ".".join(map(str, problem["loc"]))
        cause = f"it has no {name!r}" if problem["type"] == "missing" else f"{name!r:.80} has a wrong value"
        raise BadInputError(f"{where} is damaged: {cause}") from None
    return built


@functools.cache
def _type_adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def _parse(text: str) -> dict[str, Any]:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return line if isinstance(line, dict) else {}
