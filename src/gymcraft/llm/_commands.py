"""Parses a command into a payload, writes a payload as a command, and gives a command's usage text."""

import math
import shlex
import uuid
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gymcraft.protocol.actions import ACTIONS, ActionSpec
from gymcraft.protocol.arguments import (
    Argument,
    CommandSpec,
    FlagArgument,
    IdListArgument,
    IntegerArgument,
    NumberArgument,
    RowsArgument,
    TargetArgument,
    TextArgument,
    UuidArgument,
)
from gymcraft.type_info import Action
from gymcraft.util.errors import BadInputError


def usage(action: CommandSpec) -> str:
    """For example `/use_item <slot> [self | block <x> <y> <z> | entity <entity_id>]`."""
    parts = [f"/{action.name}", *map(_placeholder, action.arguments)]
    choices = " | ".join(
        " ".join([each.keyword, *map(_placeholder, each.arguments)]) for each in action.targets
    )
    if choices:
        parts.append(f"[{choices}]" if action.default_target else choices)
    return " ".join(parts)


def _placeholder(argument: Argument) -> str:
    if isinstance(argument, RowsArgument):
        return " ".join(map(_placeholder, argument.columns))
    if isinstance(argument, IdListArgument):
        return f"[{argument.name} <id>...]"
    if argument.default is None:
        return f"<{argument.name}>"
    if isinstance(argument, IntegerArgument) and argument.positive and not argument.default:
        return f"[{argument.name}]"  # the default is "not given"
    return f"[{argument.name}={str(argument.default).lower()}]"


def with_server_bounds(action: ActionSpec, space: Any) -> ActionSpec:
    """`action` with the bounds of a server's `space` for it, where those are tighter."""
    boxes = space.get("spaces", {}) if isinstance(space, Mapping) else {}

    def narrow(argument: Argument) -> Argument:
        match argument, boxes.get(argument.field):
            case NumberArgument() as number, {
                "low": [int(low) | float(low)],
                "high": [int(high) | float(high)],
            }:
                return replace(number, low=max(number.low, low), high=min(number.high, high))
        return argument

    targets = tuple(replace(each, arguments=tuple(map(narrow, each.arguments))) for each in action.targets)
    return replace(action, arguments=tuple(map(narrow, action.arguments)), targets=targets)


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise BadInputError("a quote is not closed, or the line ends in a backslash") from None


def read_arguments(action: CommandSpec, text: str) -> dict[str, Any]:
    """The payload's fields in `text`, which is what follows the command's name."""
    if action.arguments and isinstance(action.arguments[-1], TextArgument):
        words = deque(text.split(maxsplit=len(action.arguments) - 1))  # free text keeps its quotes
    else:
        words = deque(split_words(text))
    if action.arguments and isinstance(action.arguments[0], IdListArgument):
        fields = _read_id_lists(action.arguments, words)
    else:
        fields = _read_fields(action.arguments, words)
    if action.targets:
        target = _read_target(action, words)
        inner = _read_fields(target.arguments, words)
        fields |= {target.keyword: inner} if target.nested else inner
    if words:
        raise BadInputError(f"unexpected {_abbreviate(words[0])} after the last argument")
    return fields


def read_number(name: str, word: str, *, whole: bool = False) -> float:
    try:
        number = int(word) if whole else float(word)
    except ValueError:
        kind = "whole number" if whole else "number"
        raise BadInputError(f"{name} must be a {kind}, not {_abbreviate(word)}") from None
    if not whole and not math.isfinite(number):
        raise BadInputError(f"{name} must be a finite number, not {_abbreviate(word)}")
    return number


def _read_fields(arguments: Sequence[Argument], words: deque[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for argument in arguments:
        if isinstance(argument, RowsArgument):
            fields[argument.field] = [_read_fields(argument.columns, words)]
        elif words:
            fields[argument.field] = _read_value(argument, words.popleft())
        elif argument.default is not None:
            fields[argument.field] = argument.default
        else:
            raise BadInputError(f"{argument.name} is missing")
    return fields


def _read_value(argument: Argument, word: str) -> float | bool | str:
    if isinstance(argument, NumberArgument):
        number = read_number(argument.name, word, whole=isinstance(argument, IntegerArgument))
        is_positive = isinstance(argument, IntegerArgument) and argument.positive
        low = max(argument.low, 1) if is_positive else argument.low
        if not low <= number <= argument.high:
            raise BadInputError(
                f"{argument.name} must be from {low:.10g} to {argument.high:.10g}, not {_abbreviate(word)}"
            )
        return number
    if isinstance(argument, FlagArgument):
        if word not in ("true", "false"):
            raise BadInputError(f"{argument.name} must be true or false, not {_abbreviate(word)}")
        return word == "true"
    if isinstance(argument, UuidArgument):
        try:
            return str(uuid.UUID(word))
        except ValueError:
            raise BadInputError(f"{_abbreviate(word)} is not a UUID") from None
    return word


def _read_target(action: CommandSpec, words: deque[str]) -> TargetArgument:
    keyword = words.popleft() if words else action.default_target
    for target in action.targets:
        if target.keyword == keyword:
            return target
    choices = ", ".join(target.keyword for target in action.targets)
    raise BadInputError(f"expected one of {choices}" + (f", not {_abbreviate(keyword)}" if keyword else ""))


def _read_id_lists(arguments: Sequence[Argument], words: deque[str]) -> dict[str, Any]:
    fields = {argument.name: argument.field for argument in arguments}
    if not words or words[0] not in fields:
        raise BadInputError(f"expected {' or '.join(fields)}, then ids")
    lists: dict[str, list[str]] = {}
    while words:
        keyword = words.popleft()
        if keyword in lists:
            raise BadInputError(f"write {keyword} only once, with all its ids after it")
        lists[keyword] = []
        while words and words[0] not in fields:
            lists[keyword].append(words.popleft())
        if not lists[keyword]:
            raise BadInputError(f"{keyword} needs at least one id")
    full_ids = [{name if ":" in name else f"minecraft:{name}" for name in ids} for ids in lists.values()]
    if len(full_ids) > 1 and (in_both := set.intersection(*full_ids)):
        raise BadInputError(f"{_abbreviate(min(in_both))} is in both lists")
    return {fields[keyword]: ids for keyword, ids in lists.items()}


def _abbreviate(word: str) -> str:
    return repr(word if len(word) <= 40 else word[:40] + "...")


def command_lines(action: Action) -> list[str]:
    """One line, or one for each of its moves. Fields that commands cannot express are left out."""
    spec, payload = ACTIONS[action["component_id"]], action["payload"]
    words = [f"/{spec.name}", *_write_words(spec.arguments, payload)]
    chosen = [
        target
        for target in spec.targets
        if (
            payload.HasField(target.keyword)
            if target.nested
            else any(_field_values(target.arguments, payload))
        )
    ]
    for target in (chosen or spec.targets)[:1]:
        words += [target.keyword, *_write_words(target.arguments, getattr(payload, target.keyword, payload))]
    for rows in (each for each in spec.arguments if isinstance(each, RowsArgument)):
        return [" ".join([*words, *_write_words(rows.columns, row)]) for row in getattr(payload, rows.field)]
    return [" ".join(words)]


def _field_values(arguments: Sequence[Argument], holder: Any) -> list[Any]:
    return [getattr(holder, argument.field) for argument in arguments]


def _write_words(arguments: Sequence[Argument], holder: Any) -> Iterator[str]:
    pairs = list(zip(arguments, _field_values(arguments, holder), strict=True))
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
