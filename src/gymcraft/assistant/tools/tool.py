"""A tool is a function. Its name, docstring and annotations give its help, schema and reference entry."""

import functools
import inspect
import json
import re
import typing
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model
from pydantic.json_schema import SkipJsonSchema

from gymcraft.assistant.job import Job
from gymcraft.util.errors import BadInputError, unknown

PageArgument = Annotated[int, Field(ge=1)]

FILE_TEXTS = ("content", "value", "files")  # the arguments that hold file content
MAX_ARGUMENT = 150_000  # characters, as a full batch of commands has; files have their own limits

_FOOTER = 60  # characters reserved for the page footer


@dataclass(frozen=True)
class Tool:
    name: str
    help: str
    reads: bool  # it changes nothing
    for_guests: bool
    arguments: type[BaseModel]
    function: Callable[..., str]
    reads_if: Callable[..., bool] | None = None  # tells from its arguments that one call changes nothing
    only_adds: bool = False  # it never removes or replaces anything
    uses_web: bool = False
    needs_vision: bool = False  # its result has a picture

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        """Every request carries it, so titles and empty defaults are left out."""
        schema = self.arguments.model_json_schema()
        fields = {
            name: {
                key: value for key, value in each.items() if key != "title" and (value or key != "default")
            }
            for name, each in schema["properties"].items()
        }
        return {"type": "object", "properties": fields, "required": schema.get("required", [])}

    @property
    def signature(self) -> str:
        """Its arguments, with a ? after those that may be left out."""
        names = (
            name if each.is_required() else f"{name}?" for name, each in self.arguments.model_fields.items()
        )
        return "{" + ", ".join(names) + "}"

    def run(self, job: Job, arguments: Mapping[str, Any]) -> str:
        return self.function(job, **self._validate(arguments))

    def may_change(self, arguments: Mapping[str, Any]) -> bool:
        if self.reads_if:
            with suppress(BadInputError):
                return not self.reads_if(**self._validate(arguments))
        return not self.reads

    def _validate(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if value is not None}
        if stray := next((name for name in given if name not in self.arguments.model_fields), None):
            raise unknown(f"argument of {self.name}", stray, self.arguments.model_fields)
        for name, value in given.items():
            if name not in FILE_TEXTS and len(str(value)) > MAX_ARGUMENT:
                raise BadInputError(
                    f"{self.name}: {name}: an argument has at most {MAX_ARGUMENT:,} characters"
                )
        try:
            checked = self.arguments.model_validate(given)
        except ValidationError as problems:
            problem = problems.errors()[0]
            raise BadInputError(f"{self.name}: {problem['loc'][0]}: {problem['msg'].lower()}") from None
        return dict(checked)


def tool(
    *,
    reads: bool,
    for_guests: bool | None = None,
    reads_if: Callable[..., bool] | None = None,
    needs_vision: bool = False,
    only_adds: bool = False,
    uses_web: bool = False,
) -> Callable[[Callable[..., str]], Tool]:
    """Decorates `def name(job, argument: Annotated[type, Field(description=...)] = default) -> str`.

    A tool fails by raising `GymCraftError`, whose message goes to the model. By default guests get only the
    read-only tools.
    """

    def describe(function: Callable[..., str]) -> Tool:
        hints = typing.get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {
            each.name: (hints[each.name], ... if each.default is each.empty else each.default)
            for each in list(inspect.signature(function).parameters.values())[1:]
        }
        arguments = create_model(function.__name__, __config__=ConfigDict(allow_inf_nan=False), **fields)
        text = " ".join((function.__doc__ or "").split())
        guests = reads if for_guests is None else for_guests
        return Tool(
            function.__name__,
            text,
            reads,
            guests,
            arguments,
            function,
            reads_if,
            needs_vision=needs_vision,
            only_adds=only_adds,
            uses_web=uses_web,
        )

    return describe


def paginate(job: Job, lines: Sequence[str], page: int = 1, head: str = "") -> str:
    """One page of the lines that fits a result, under `head`, and how to get the next."""
    room = max(100, job.max_result_length - len(head) - _FOOTER)
    pages: list[list[str]] = [[]]
    used = 0
    for line in lines:
        for start in range(0, len(line) or 1, room):
            part = line[start : start + room]
            if used + len(part) > room:
                pages.append([])
                used = 0
            pages[-1].append(part)
            used += len(part) + 1
    if page > len(pages):
        raise BadInputError(f"there is no page {page}; the last is {len(pages)}")
    more = f"; call again with page={page + 1} for more" if page < len(pages) else ""
    header = [head] if head else []
    footer = [f"[page {page} of {len(pages)}{more}]"] if len(pages) > 1 else []
    return "\n".join(header + pages[page - 1] + footer)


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
