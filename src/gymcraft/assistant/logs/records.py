"""Groups a log's lines into records, each a message with its stack trace, and folds the repeats."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gymcraft.remote.folder.log import LogLine, parse_line

MAX_LINE = 4000  # characters
MAX_RECORD = 2000  # lines
MAX_KINDS = 500  # of records that are kept when folding
REPORT_START = re.compile(r"---- \w+ Crash Report ----|# A fatal error has been|# There is insufficient mem")

_MAX_FRAMES = 150  # in a row
# How Forge and Paper pass on what a mod prints.
_PRINTED = re.compile(r"(?:\[STD(?:ERR|OUT)\]:? )?(?:\[[\w.$]+:[\w$<>]+:-?\d+\]: )?")
_CONTINUES = re.compile(r"\t| +at |Caused by: |The exception was: |Perhaps a server is already ")
_EXCEPTION = re.compile(r"(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error)\b")
_UNCAUGHT = "Exception in thread "
_WATCHDOG = re.compile(r"The server has (?:stopped|not) respond")
_VARYING = re.compile(r"\b[0-9a-f]{8}-[0-9a-f-]{27}\b|@[0-9a-f]{4,8}\b|-?\d+(?:\.\d+)*")


@dataclass(slots=True)
class Record:
    header: LogLine
    lines: list[str]  # the first is the header's text
    count: int = 1  # of the records like it, of which this is the last

    @property
    def is_error(self) -> bool:
        """A stack trace is one at any level."""
        has_trace = any(line.lstrip().startswith("at ") for line in self.lines[1:4])
        return has_trace or self.header.level in ("ERROR", "FATAL", "SEVERE")

    @property
    def kind(self) -> str:
        """The same for records that differ only in numbers."""
        causes = [line for line in self.lines[3:] if line.startswith("Caused by: ")]
        return _VARYING.sub("0", "\n".join([self.header.level, *self.lines[:3], *causes[-1:]]))

    @property
    def is_warning(self) -> bool:
        return self.header.level in ("WARN", "WARNING")


def records_in(blocks: Iterable[str]) -> Iterator[Record]:
    for block in blocks:
        yield from _records_of(block)


def _records_of(block: str) -> list[Record]:
    records: list[Record] = []
    by_thread: dict[str, Record] = {}  # the last of each, since other threads write between a trace's lines
    record, frames = None, 0
    for raw in block.split("\n"):
        line = parse_line(raw[:MAX_LINE])
        text = line.text
        if text.startswith("[") and (printed := _PRINTED.match(text)):
            text = text[printed.end() :]
        if not text or text.isspace():
            continue
        if line.level and record and record.header.time:
            record = by_thread.get(line.thread)
        if record and _continues(record, line, text):
            frames = frames + 1 if text.lstrip().startswith("at ") else 0
            if frames <= _MAX_FRAMES and len(record.lines) < MAX_RECORD:
                record.lines.append(text)
            continue
        if text.startswith(_UNCAUGHT) or REPORT_START.match(text):
            line = line._replace(level="ERROR")
        record, frames = Record(line, [text]), 0
        records.append(record)
        by_thread[line.thread] = record
    return records


def _continues(record: Record, line: LogLine, text: str) -> bool:
    """Paper and Forge give each line of a printed stack trace a header, as Paper's watchdog does."""
    header = record.header
    if text.startswith(_UNCAUGHT) or REPORT_START.match(text) or _WATCHDOG.match(text):
        return False
    if len(record.lines) == 1 and record.lines[0].startswith(_UNCAUGHT) and _EXCEPTION.match(text):
        return True
    if not line.level:
        if header.level == "INFO" and _EXCEPTION.match(text):  # it was printed, and is no part of the message
            return False
        return bool(header.level or _CONTINUES.match(text))
    return bool(_CONTINUES.match(text) or (line.level == "ERROR" and _WATCHDOG.match(header.text)))


class Folded:
    """The last record of each of the newest kinds, with the count of its kind."""

    def __init__(self) -> None:
        self._kinds: dict[str, Record] = {}
        self.has_dropped = False

    def add(self, record: Record) -> None:
        kind = record.kind
        if earlier := self._kinds.pop(kind, None):
            record.count = earlier.count + 1
        self._kinds[kind] = record
        if len(self._kinds) > MAX_KINDS:
            del self._kinds[next(iter(self._kinds))]
            self.has_dropped = True

    def newest_first(self) -> list[Record]:
        return list(reversed(self._kinds.values()))
