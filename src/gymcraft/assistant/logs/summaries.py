"""Says in a few lines what an error or a crash report is about: the root cause and the mods first."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from gymcraft.assistant.logs.privacy import Privacy
from gymcraft.assistant.logs.records import REPORT_START, Record
from gymcraft.assistant.logs.stack_traces import ModFinder, causes_in, frames_in, is_frame, short_frame
from gymcraft.util.text import truncate

_WIDTH = 400  # characters of a line
_MAX_MODS = 6
_MAX_MESSAGE = 12  # lines

_FAILURE = re.compile(r"\s*Failure message: (.*)")
_DETAIL = re.compile(
    r"\s*(Entity Type|Entity's Exact location|Name|Block|Block location|Level dimension|Feature): (.*)"
)
_MOD_FILE = re.compile(r"\s*Mod [Ff]ile: (?:.*[\\/])?(.+\.jar)")
_SYSTEM = re.compile(r"\s*(Minecraft Version|Java Version): ([^,]+)|\s*Memory: .* up to \d+ bytes \((.*)\)")
_SUSPECT = re.compile(r"(?:Suspected Mods?: |\t)([^\t:][^:]*\([\w-]+\))(?:, Version: |$|, )")
_JVM_NOISE = re.compile(
    r"#\s*(?:$|A fatal error|Java VM|If you would|https?:|See problematic|No core|Core dump|Failed to write)"
)
_MEANINGS = {
    "invalid dist DEDICATED_SERVER|in environment type SERVER": (
        "A mod ran code that only a game client has. Remove it if it is client-only, or update it."
    ),
    "OutOfMemoryError: (?:Java heap|GC overhead)": "Java ran out of memory; -Xmx sets how much it may use.",
    "insufficient memory for the Java": "The machine ran out of memory, so a higher -Xmx would not help.",
    "Unsupported class file major version": "Java, or a mod's code, is newer than the loader can read.",
    "Address already in use": "Another program, often a second copy of the server, has the port.",
    "Cannot assign requested address": "The address to listen on, such as server-ip, is not this machine's.",
    "single server tick took|ServerHangWatchdog|Error: Watchdog|has stopped responding": (
        "One tick took too long, so the watchdog ended the server. The stack is what it was doing then."
    ),
}
_CLASS_VERSION = re.compile(r"class file version (\d\d)\.\d+\), .* up to (\d\d)\.")
_FIRST_CLASS_VERSION = 44  # a class file's version less this is Java's


class Summarizer:
    """Every line that it gives has passed `privacy`."""

    def __init__(self, privacy: Privacy, mods: ModFinder) -> None:
        self.privacy, self._mods = privacy, mods

    def of_record(self, record: Record, *, is_brief: bool = False) -> list[str]:
        lines = self.privacy.lines_of(record)
        if REPORT_START.match(lines[0]):
            return self.of_report(lines)
        lines = list(takewhile(lambda line: not line.startswith("Entire Thread Dump"), lines))
        trace = [each for each in self._trace(lines, is_brief) if each != f"Root cause: {lines[0]}"]
        message = list(takewhile(lambda line: not causes_in([line]) and not is_frame(line), lines[1:]))
        if "The server has " in lines[0]:  # the rest of the watchdog's report is always the same
            message = []
        title, *rest = self._shown([lines[0], *_limited(message, is_brief), *trace])
        return [self._with_header(record, title), *(f"  {line}" for line in rest)]

    def of_line(self, record: Record, line: str) -> str:
        return self._with_header(record, self.shown(line))

    def of_report(self, lines: Sequence[str]) -> list[str]:
        if any(each.startswith("# ") and REPORT_START.match(each) for each in lines[:9]):
            return self._shown(list(self._jvm_report(lines)))
        body = list(takewhile(lambda line: "-- System Details --" not in line, lines))
        start = next((at for at, line in enumerate(body) if line.startswith("Description: ")), 0)
        head = list(takewhile(lambda line: not line.startswith(("A detailed walk", "-- ")), body[start:]))
        sections = list(takewhile(lambda line: "-- Thread Dump --" not in line, body[start + len(head) :]))
        failures = list(dict.fromkeys(_loading_failures(sections)))
        if failures:
            cause = [f"Root cause: {each}" for each in _limited(failures, is_brief=False)]
            mods = self._mods.named_in(failures, frames_in(sections))
            cause += [*_mods_line(mods), *_meanings(failures)]
        else:
            cause = list(self._trace(head, is_brief=False))
        when = [line for line in body[: start + 1] if line.startswith(("Description: ", "Time: "))]
        summary = [*cause, "; ".join(reversed(when)), *_details(sections), _system(lines[len(body) :])]
        return self._shown(summary if cause else [*body[:_MAX_MESSAGE], *summary])

    def shown(self, line: str) -> str:
        return truncate(self.privacy.hide(short_frame(line)).strip(), _WIDTH)

    def _shown(self, lines: Sequence[str]) -> list[str]:
        return [self.shown(line) for line in lines if line.strip()]

    def _with_header(self, record: Record, text: str) -> str:
        header = " ".join(filter(None, [record.header.time, record.header.level]))
        repeats = f" (x{record.count})" if record.count > 1 else ""
        return f"[{self.shown(header)}]{repeats} {text}" if header else f"{text}{repeats}"

    def _trace(self, lines: Sequence[str], is_brief: bool) -> Iterator[str]:
        causes = causes_in(lines)
        frames = [frame for cause in reversed(causes) for frame in cause.frames] or frames_in(lines)
        messages = [*lines[:1], *(line for cause in reversed(causes) for line in cause.message)]
        if causes:
            first, *rest = causes[-1].message
            yield f"Root cause: {first}"
            yield from _limited(rest, is_brief)
        yield from _mods_line(self._mods.named_in(messages, frames))
        yield from _meanings(messages)
        if not is_brief:
            own = [frame for frame in frames if self._mods.named_in([], [frame])]
            yield from dict.fromkeys(frame.string for frame in [*frames[:1], *(own[:1] or frames[1:3])])
            # The exception around the root cause often says what was being done.
            if len(causes) > 1 and causes[-1].message[0] not in causes[-2].message[0]:
                yield f"Which caused: {causes[-2].message[0]}"

    def _jvm_report(self, lines: Sequence[str]) -> Iterator[str]:
        header = takewhile(lambda line: not line.startswith(("# Possible reasons", "-----")), lines)
        facts = [line.lstrip("# ") for line in header if line.startswith("#") and not _JVM_NOISE.match(line)]
        yield f"Root cause: Java itself crashed. {' '.join(facts[:1])}"
        frames = frames_in(takewhile(lambda line: "P R O C E S S" not in line, lines))
        yield from _mods_line(self._mods.named_in([], frames))
        yield from _meanings(facts)
        yield from facts[1:_MAX_MESSAGE]
        yield from (frame.string for frame in frames[:2])


def _limited(lines: Sequence[str], is_brief: bool) -> list[str]:
    most = 2 if is_brief else _MAX_MESSAGE
    return (
        [*lines[:most], f"... and {len(lines) - most} more lines"] if len(lines) > most + 1 else list(lines)
    )


def _mods_line(mods: Sequence[str]) -> list[str]:
    return [f"Mods in the stack, innermost first: {', '.join(mods[:_MAX_MODS])}"] if mods else []


def _meanings(messages: Sequence[str]) -> Iterator[str]:
    text = "\n".join(messages)
    yield from (f"Meaning: {meaning}" for pattern, meaning in _MEANINGS.items() if re.search(pattern, text))
    if found := _CLASS_VERSION.search(text):
        needed, running = (int(each) - _FIRST_CLASS_VERSION for each in found.groups())
        yield f"Meaning: That code needs Java {needed}, but this is Java {running}."


def _loading_failures(lines: Sequence[str]) -> Iterator[str]:
    """Forge and NeoForge have a section for each mod that failed, and an exception that says nothing."""
    for at, line in enumerate(lines):
        if not (found := _FAILURE.match(line)):
            continue
        after = list(takewhile(lambda each: not each.startswith(("-- ", "Stack")), lines[at + 1 : at + 20]))
        message = takewhile(lambda each: not re.match(r"\s*(?:Mod [Vv]ersion|Exception m)", each), after)
        errors = (each.partition("Exception message: ")[2] for each in after)
        file = _MOD_FILE.match(lines[at - 1])
        parts = [f"{file[1]}: {found[1]}" if file else found[1], *message]
        parts += [each for each in errors if re.match(r"[a-z]+\.", each)]
        yield "; ".join(dict.fromkeys(filter(None, (each.strip() for each in parts))))


def _details(lines: Sequence[str]) -> Iterator[str]:
    """What was being ticked and where, and whom the loader suspects."""
    details: dict[str, str] = {}
    for found in filter(None, map(_DETAIL.match, lines)):
        value = re.split(r", (?:Section|Chunk): | // | \((?=[a-z]+\.)", found[2])[0]
        details.setdefault(found[1], value)
    yield "; ".join(f"{name}: {value}" for name, value in details.items())
    if suspects := dict.fromkeys(found[1] for found in map(_SUSPECT.match, lines) if found):
        yield f"The loader suspects: {', '.join(suspects)}"


def _system(lines: Sequence[str]) -> str:
    found = filter(None, map(_SYSTEM.match, lines))
    return "; ".join(
        f"{each[1]}: {each[2].strip()}" if each[1] else f"Memory limit: {each[3]}" for each in found
    )
