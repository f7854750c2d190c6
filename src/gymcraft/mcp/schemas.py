"""Converts a command to an MCP tool's JSON schema, and a tool call to lines of the action DSL."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gymcraft.protocol.arguments import (
    Argument,
    CommandSpec,
    FlagArgument,
    IdListArgument,
    IntegerArgument,
    NumberArgument,
    RowsArgument,
    TextArgument,
    UuidArgument,
)
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.types import Json


def input_schema(command: CommandSpec, more: Json) -> Json:
    """Flattens the targets' arguments into the top level, since many clients do not support `oneOf`."""
    schema = object_schema(command.arguments)
    if command.targets:
        needs = [
            f"{t.keyword} needs {', '.join(a.name for a in t.arguments)}"
            for t in command.targets
            if t.arguments
        ]
        choice = {
            "type": "string",
            "enum": [t.keyword for t in command.targets],
            "description": "; ".join(needs),
        }
        schema["properties"]["target"] = choice | ({"default": d} if (d := command.default_target) else {})
        schema["properties"] |= {a.name: _schema(a) for t in command.targets for a in t.arguments}
        schema["required"] += [] if command.default_target else ["target"]
    schema["properties"] |= more
    return schema


def object_schema(arguments: Sequence[Argument]) -> Json:
    return {
        "type": "object",
        "properties": {each.name: _schema(each) for each in arguments},
        "required": [
            each.name for each in arguments if each.default is None and not isinstance(each, IdListArgument)
        ],
        "additionalProperties": False,
    }


def _schema(argument: Argument) -> Json:
    match argument:
        case IntegerArgument():
            schema = {"type": "integer", "minimum": 1 if argument.positive else int(argument.low)}
            schema |= {"maximum": int(argument.high)} if argument.high < 2**31 - 1 else {}
        case NumberArgument():
            schema = {"type": "number", "minimum": argument.low, "maximum": argument.high}
        case FlagArgument():
            schema = {"type": "boolean"}
        case IdListArgument():
            schema = {"type": "array", "items": {"type": "string"}}
        case RowsArgument():
            schema = {"type": "array", "items": object_schema(argument.columns), "minItems": 1}
        case _:
            schema = {"type": "string"}
    return schema | ({} if _has_no_default(argument) else {"default": argument.default})


def _has_no_default(argument: Argument) -> bool:
    return argument.default is None or (
        isinstance(argument, IntegerArgument) and argument.positive and not argument.default
    )


def call_lines(command: CommandSpec, given: Mapping[str, Any]) -> list[str]:
    """The DSL then checks the values, so both have the same rules."""
    left = {name: value for name, value in given.items() if value is not None}
    words = [f"/{command.name}", *_words(command.arguments, left)]
    if command.targets:
        targets = {target.keyword: target for target in command.targets}
        # With no target named, the arguments tell which is meant.
        fitting = [name for name, t in targets.items() if t.arguments and t.arguments[0].name in left]
        keyword = str(left.pop("target", fitting[0] if len(fitting) == 1 else command.default_target))
        if keyword not in targets:
            raise BadInputError(f"target must be one of {', '.join(targets)}")
        words += [keyword, *_words(targets[keyword].arguments, left)]
    lines = [words]
    for rows in (each for each in command.arguments if isinstance(each, RowsArgument)):
        lines = [words + _row_words(rows, row) for row in _list(rows, left.pop(rows.name, None), dict)]
    _refuse_others(left, command.arguments)
    return [" ".join(line) for line in lines]


def _row_words(rows: RowsArgument, row: Json) -> list[str]:
    words = list(_words(rows.columns, left := dict(row)))
    _refuse_others(left, rows.columns)
    return words


def _words(arguments: Sequence[Argument], left: Json) -> Iterator[str]:
    for argument in (each for each in arguments if not isinstance(each, RowsArgument)):
        value = left.pop(argument.name, None if _has_no_default(argument) else argument.default)
        if isinstance(argument, IdListArgument):
            ids = _list(argument, value, str) if value else []
            yield from [argument.name, *(_word(argument, each) for each in ids)] if ids else []
        elif value is not None:
            yield _word(argument, value)
        elif argument.default is None:
            raise BadInputError(f"{argument.name} is missing")


def _word(argument: Argument, value: Any) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    text = str(value).lower() if isinstance(value, bool) else str(int(value) if is_whole else value)
    if isinstance(value, list | dict) or len(f".{text}.".splitlines()) > 1:
        raise BadInputError(f"{argument.name} must be one value, on one line")
    is_free_text = isinstance(argument, TextArgument) and not isinstance(argument, UuidArgument)
    return text if is_free_text else shlex.quote(text)


def _list(argument: Argument, value: Any, kind: type) -> list[Any]:
    if not (isinstance(value, list) and value and all(isinstance(each, kind) for each in value)):
        raise BadInputError(f"{argument.name} must be a list of {'objects' if kind is dict else 'ids'}")
    return value


def _refuse_others(left: Json, arguments: Sequence[Argument]) -> None:
    for name in left:
        raise unknown("argument", name, [each.name for each in arguments])
