"""Argument types for tools. Each also accepts the other forms that models tend to send."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema


def _as_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)
    text.encode()  # half of a surrogate pair raises a ValueError
    return text


def _as_list(value: Any) -> Any:
    """Small models give one item, or the list's JSON, as a string."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return [value] if isinstance(value, str) else value


def _as_position(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {*"xyz"}:
        return [value[axis] for axis in "xyz"]
    return re.findall(r"[^\s,()\[\]]+", value) if isinstance(value, str) else value


def _as_name(value: Any) -> Any:
    return "" if value in ("@s", "@p") else value


TextListArgument = Annotated[list[str], BeforeValidator(_as_list)]
PositionArgument = Annotated[
    list[Annotated[float, Field(ge=-30_000_000, le=30_000_000)]], BeforeValidator(_as_position)
]
NameArgument = Annotated[str, BeforeValidator(_as_name)]  # empty for the player who asks
PlayerArgument = Annotated[NameArgument, Field(description="By default the one who asks.")]
AnyText = Annotated[str, BeforeValidator(_as_text)]
OptionalText = Annotated[str | SkipJsonSchema[None], BeforeValidator(_as_text)]
