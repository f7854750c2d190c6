"""Traces: an episode as JSON lines, written as it is played."""

import json
from contextlib import suppress
from dataclasses import MISSING, fields
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self, TextIO, TypeVar

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.runs.records import Record, Result, Setup, Step

_FORMAT, _VERSION = "gymcraft-trace", 1
_TYPES = {Setup: "header", Step: "step", Result: "end"}
_MAX_LINE = 1 << 24  # characters

_Record = TypeVar("_Record", Setup, Step, Result)


class Trace(NamedTuple):
    setup: Setup
    steps: list[Step]
    result: Result | None  # None if the run was killed


class TraceWriter:
    """Call it with each record. An older trace at `path` stays until the first; other files are refused."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path = Path(path)
        self._file: TextIO | None = None
        try:
            self._check_path()
        except OSError as error:
            raise self._cannot_write(error) from None

    def __call__(self, record: Record) -> None:
        line: dict[str, Any] = {"type": _TYPES[type(record)]}
        if isinstance(record, Setup):
            line |= {"format": _FORMAT, "version": _VERSION}
        line |= _without_blanks(record) if isinstance(record, Step) else vars(record)
        try:
            if self._file is None:
                # A lone surrogate in a model's text becomes its JSON escape.
                self._file = self._path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n")
            self._file.write(json.dumps(line, ensure_ascii=False) + "\n")
            self._file.flush()
        except OSError as error:
            raise self._cannot_write(error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            with suppress(OSError):  # each line was flushed, so a failure has been reported
                self._file.close()

    def _check_path(self) -> None:
        path = self._path
        if path.is_dir():
            raise BadInputError(
                f"{path} is a folder; name a file for the trace, such as {path / 'run.jsonl'}"
            )
        if not path.parent.is_dir():
            raise BadInputError(f"there is no folder {path.parent} for the trace; create it first")
        if path.is_file():
            with _open(path) as file:
                start = file.read(200)
            if start and f'"{_FORMAT}"' not in start:
                raise BadInputError(f"{path} exists and is not a trace; choose another name, or delete it")

    def _cannot_write(self, error: OSError) -> GymCraftError:
        return GymCraftError(f"cannot write the trace {self._path}: {error.strerror}; choose another path")


def _without_blanks(step: Step) -> dict[str, Any]:
    return {name: value for name, value in vars(step).items() if value or name in ("step", "tick", "reward")}


def read_trace(path: str | PathLike[str]) -> Trace:
    """A trace, also one that was cut off in mid-line. Fields that this version does not know are skipped."""
    path = Path(path)
    try:
        with _open(path) as file:
            return _read(file)
    except OSError as error:
        raise BadInputError(f"cannot read the trace {path}: {error.strerror}") from None
    except BadInputError as error:
        raise BadInputError(f"{path}: {error}") from None


def _open(path: Path) -> TextIO:
    wide = False
    if path.is_file():
        with path.open("rb") as file:
            wide = file.read(2) in (b"\xff\xfe", b"\xfe\xff")
    return path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace")


def _read(file: TextIO) -> Trace:
    setup, steps, result = None, [], None
    for number, text in enumerate(iter(lambda: file.readline(_MAX_LINE), ""), 1):
        if not text.strip():
            continue
        line = _parse(text)
        if setup is None:
            setup = _header(line, number)
        elif line.get("type") == "step":
            steps.append(_build(Step, line, number))
        elif line.get("type") == "end":
            result = _build(Result, line, number)
        elif len(text) == _MAX_LINE:
            raise BadInputError(f"line {number} is longer than {_MAX_LINE} characters")
        elif text.endswith("\n"):  # else it is the last, and was cut off
            raise BadInputError(f"line {number} is damaged: it is neither a step nor the end")
    if setup is None:
        raise BadInputError("it is empty; `gymcraft run --trace` writes traces")
    return Trace(setup, steps, result)


def _parse(text: str) -> dict[str, Any]:
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return line if isinstance(line, dict) else {}


def _header(line: dict[str, Any], number: int) -> Setup:
    if line.get("format") != _FORMAT:
        raise BadInputError("it is not a trace; `gymcraft run --trace` writes traces")
    if line.get("version") != _VERSION:
        raise BadInputError(f"it has version {line.get('version')!r:.20}, not {_VERSION}; upgrade gymcraft")
    return _build(Setup, line, number)


def _build(kind: type[_Record], line: dict[str, Any], number: int) -> _Record:
    for each in fields(kind):
        if each.name not in line and each.default is MISSING and each.default_factory is MISSING:
            raise BadInputError(f"line {number} is damaged: it has no {each.name!r}")
    return kind(**{each.name: line[each.name] for each in fields(kind) if each.name in line})
