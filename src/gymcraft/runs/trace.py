"""Traces: an episode as JSON lines, written as it is played."""

from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

from gymcraft.formats.json_lines import build, encode_line, read_lines
from gymcraft.runs.outputs import OutputFile
from gymcraft.runs.records import Result, Setup, Step, TraceRecord, json_fields
from gymcraft.util.errors import BadInputError, check_version

_FORMAT, _VERSION = "gymcraft-trace", 2
_TYPES = {Setup: "header", Step: "step", Result: "end"}


class Trace(NamedTuple):
    setup: Setup
    steps: list[Step]
    result: Result | None  # None if the run was killed


class TraceWriter:
    """Call it with each record. The first overwrites an old trace at `path`, but no other kind of file.

    Further episodes go to `NAME-2.jsonl` and so on.
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self._path, self._episodes = Path(path), 0
        self._output = _output(self._path)
        self._file: BinaryIO | None = None

    def __call__(self, record: TraceRecord) -> None:
        if isinstance(record, Setup):
            self.__exit__()
            self._episodes += 1
            self._output = _output(numbered_path(self._path, self._episodes))
        with self._output.writing():
            self._file = self._file or self._output.path.open("wb")
            self._file.write(trace_line(record))
            self._file.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):  # each line was flushed, so a failure has been reported
                file.close()


def numbered_path(path: Path, episode: int) -> Path:
    return path if episode == 1 else path.with_stem(f"{path.stem}-{episode}")


def _output(path: Path) -> OutputFile:
    return OutputFile(path, "trace", f'"{_FORMAT}"', "run.jsonl")


def trace_line(record: TraceRecord) -> bytes:
    line: dict[str, Any] = {"type": _TYPES[type(record)]}
    if isinstance(record, Setup):
        line |= {"format": _FORMAT, "version": _VERSION}
    is_step = isinstance(record, Step)
    fields = json_fields(record)
    kept = {k: v for k, v in fields.items() if v or not is_step or k in ("step", "tick", "reward")}
    return encode_line(line | kept)


def read_trace(path: str | PathLike[str]) -> Trace:
    """Reads a trace, even one that was cut off mid-line. Unknown fields are skipped."""
    try:
        return _read(Path(path))
    except OSError as error:
        raise BadInputError(f"cannot read the trace {path}: {error.strerror}") from None


def _read(path: Path) -> Trace:
    setup, steps, result = None, [], None
    for number, line in read_lines(path):
        where = f"{path}: line {number}"
        if setup is None:
            setup = _read_header(line, path, where)
        elif line.get("type") == "step":
            steps.append(build(Step, line, where))
        elif line.get("type") == "end":
            result = build(Result, line, where)
        else:
            raise BadInputError(f"{where} is damaged: it is neither a step nor the end")
    if setup is None:
        raise BadInputError(f"{path} is empty, or has no whole line; `gymcraft run --trace` writes traces")
    return Trace(setup, steps, result)


def _read_header(line: dict[str, Any], path: Path, where: str) -> Setup:
    if line.get("format") != _FORMAT:
        raise BadInputError(f"{path} is not a trace; `gymcraft run --trace` writes traces")
    check_version(path, line.get("version"), _VERSION)
    if line["version"] == 1:  # only one release wrote it
        is_embedded = line.get("state_hash") or line.get("task_version")  # a server reports neither
        line = line | {"release": "2.0.0", "rules_version": 1 if is_embedded else None}
    setup = build(Setup, line, where)
    if (setup.task, setup.task_version) == ("build", 1):  # its default has changed since
        return replace(setup, options={"blueprint": "any", **setup.options})
    return setup
