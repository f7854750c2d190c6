"""The kinds of argument that actions take. Each knows its bounds and its entry in a space's JSON."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol, TypeAlias

from google.protobuf.message import Message

Space: TypeAlias = dict[str, Any]

INT32_MAX = 2**31 - 1
INT64_MAX = 2**63 - 1
MAX_ID_LENGTH = 512
MAX_CHAT_UNITS = 256

_NOT_IN_CHAT = re.compile("[\x00-\x1f\x7f§]")


def box_space(low: float, high: float, size: int = 1) -> Space:
    bounds = {"low": [float(low)] * size, "high": [float(high)] * size}
    return {"type": "box", "shape": [size], **bounds, "dtype": "float64"}


def dict_space(spaces: dict[str, Space]) -> Space:
    return {"type": "dict", "spaces": spaces}


def sequence_space(element: Space, max_length: int) -> Space:
    return {"type": "sequence", "element": element, "max_length": max_length}


@dataclass(frozen=True, slots=True)
class Argument:
    """One field of a payload."""

    field: str
    _: KW_ONLY
    label: str = ""
    """Its name in help, where that is not the field's."""
    default: float | bool | str | None = None
    """The value when a command leaves it out; None if it must be given."""

    @property
    def name(self) -> str:
        return self.label or self.field

    def problem(self, value: Any) -> str | None:
        """Why a server refuses this value, if it does."""
        return None

    def space(self) -> Space:
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class FlagArgument(Argument):
    def space(self) -> Space:
        return {"type": "boolean"}


@dataclass(frozen=True, slots=True)
class NumberArgument(Argument):
    low: float
    high: float

    def problem(self, value: float) -> str | None:
        if self.low <= value <= self.high:  # false for NaN
            return None
        return f"{self.field} must be from {self.low:.19g} to {self.high:.19g}, not {value}"

    def space(self) -> Space:
        return box_space(self.low, self.high)


@dataclass(frozen=True, slots=True)
class IntegerArgument(NumberArgument):
    positive: bool = False
    """On the wire 0 means "not given", so a command may not pass 0 explicitly."""


@dataclass(frozen=True, slots=True)
class TextArgument(Argument):
    """In a command, the rest of the line."""

    max_length: int

    def problem(self, value: str) -> str | None:
        if len(value) > self.max_length:
            return f"{self.field} is longer than {self.max_length} characters"
        return None

    def space(self) -> Space:
        return {"type": "text"}


@dataclass(frozen=True, slots=True)
class IdArgument(Argument):
    """The id of an item or a block, as one word."""


@dataclass(frozen=True, slots=True)
class UuidArgument(TextArgument):
    """In a command, one word."""


@dataclass(frozen=True, slots=True)
class ChatArgument(TextArgument):
    def problem(self, value: str) -> str | None:
        if not value or value.isspace():
            return f"{self.field} is blank"
        # The game counts UTF-16 units, so an emoji counts twice.
        if len(value) > self.max_length or len(value.encode("utf-16-le")) > 2 * self.max_length:
            return f"{self.field} is longer than {self.max_length} characters (an emoji counts as two)"
        if found := _NOT_IN_CHAT.search(value):
            return f"{self.field} may not contain the character U+{ord(found[0]):04X}"
        return None


@dataclass(frozen=True, slots=True)
class IdListArgument(Argument):
    """A list of ids. In a command they follow the argument's name."""

    max_count: int

    def problem(self, value: Sequence[str]) -> str | None:
        if len(value) > self.max_count:
            return f"{self.field} has more than {self.max_count} ids"
        if max(map(len, value), default=0) > MAX_ID_LENGTH:
            return f"an id in {self.field} is longer than {MAX_ID_LENGTH} characters"
        return None

    def space(self) -> Space:
        return sequence_space({"type": "text"}, self.max_count)


@dataclass(frozen=True, slots=True)
class RowsArgument(Argument):
    """A list of one or more messages. A command gives one, and neighbouring commands are merged."""

    columns: tuple[Argument, ...]
    max_count: int

    def problem(self, value: Sequence[Message]) -> str | None:
        if not 0 < len(value) <= self.max_count:
            return f"{self.field} must have from 1 to {self.max_count} entries, not {len(value)}"
        for index, row in enumerate(value):
            if problem := first_problem(self.columns, row):
                return f"{self.field}[{index}].{problem}"
        return None

    def space(self) -> Space:
        return sequence_space(space_of(self.columns), self.max_count)


def first_problem(arguments: Iterable[Argument], message: Message) -> str | None:
    for argument in arguments:
        if problem := argument.problem(getattr(message, argument.field)):
            return problem
    return None


def space_of(arguments: Iterable[Argument]) -> Space:
    return dict_space({argument.field: argument.space() for argument in arguments})


@dataclass(frozen=True, slots=True)
class TargetArgument:
    """One of the ways to name what an action is aimed at, as in `/look_at block 1 2 3`."""

    keyword: str
    arguments: tuple[Argument, ...] = ()
    nested: bool = True
    """The arguments are fields of the message at `keyword` in the oneof `target`, not of the payload."""


class CommandSpec(Protocol):
    """What an action and a skill have in common."""

    @property
    def name(self) -> str: ...
    @property
    def help(self) -> str: ...
    @property
    def arguments(self) -> tuple[Argument, ...]: ...
    @property
    def targets(self) -> tuple[TargetArgument, ...]: ...
    @property
    def default_target(self) -> str: ...
