"""Writes actions as commands. This is the inverse of parsing."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from gymcraft.llm._reply import FENCE, OPENING
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import (
    Argument,
    FlagArgument,
    IdListArgument,
    IntegerArgument,
    NumberArgument,
    RowsArgument,
    TextArgument,
)
from gymcraft.type_info import Action


def format_reply(narrative: str, lines: Iterable[str]) -> str:
    return "\n".join([*filter(None, [narrative]), OPENING, *lines, FENCE])


def command_lines(action: Action) -> list[str]:
    """One line, or one for each of its moves. Fields that commands cannot express are left out."""
    spec, payload = ACTIONS[action["component_id"]], action["payload"]
    words = [f"/{spec.name}", *_words(spec.arguments, payload)]
    chosen = [
        target
        for target in spec.targets
        if (payload.HasField(target.keyword) if target.nested else any(_values(target.arguments, payload)))
    ]
    for target in (chosen or spec.targets)[:1]:
        words += [target.keyword, *_words(target.arguments, getattr(payload, target.keyword, payload))]
    for rows in (each for each in spec.arguments if isinstance(each, RowsArgument)):
        return [" ".join([*words, *_words(rows.columns, row)]) for row in getattr(payload, rows.field)]
    return [" ".join(words)]


def _values(arguments: Sequence[Argument], holder: Any) -> list[Any]:
    return [getattr(holder, argument.field) for argument in arguments]


def _words(arguments: Sequence[Argument], holder: Any) -> Iterator[str]:
    pairs = list(zip(arguments, _values(arguments, holder), strict=True))
    while pairs and pairs[-1][0].default == pairs[-1][1]:
        pairs.pop()
    for argument, value in pairs:
        match argument:
            case FlagArgument():
                yield str(value).lower()
            case IntegerArgument():
                yield str(value)
            case NumberArgument():
                field = holder.DESCRIPTOR.fields_by_name[argument.field]
                narrow = np.float32(value) if field.type == field.TYPE_FLOAT else value
                yield np.format_float_positional(narrow, trim="-")
            case IdListArgument() if value:
                yield from (argument.name, *map(shlex.quote, value))
            case TextArgument():
                yield value
