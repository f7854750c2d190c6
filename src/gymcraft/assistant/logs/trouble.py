"""Goes through one log for what went wrong: the errors that ended the game, the others, and the warnings."""

import re
from dataclasses import dataclass, field

from gymcraft.assistant.logs.files import LogFile, read_newest
from gymcraft.assistant.logs.records import REPORT_START, Folded, Record, records_in

_LAST_BLOCKS = 2  # are read whatever they hold
_MAX_FATAL = 20

_SIGNS = ("ERROR", "FATAL", "SEVERE", "Exception", "Error", " Done (")
_FATAL = re.compile(
    r"Encountered an unexpected exception|Failed to start the minecraft server|\*+ FAILED TO BIND TO PORT"
    r"|Incompatible mod(?:s found| set)|Missing (?:or unsupported )?mandatory dependencies"
    r"|Found duplicate mods|(?:Conflicts|Incompatibilities) between mods|Failed to create mod instance"
    r"|A single server tick took|The server has stopped responding|Failed to load (?:datapacks|world data)"
    r"|Registry loading errors|Minecraft has crashed|(?:Unr|R)eported exception thrown"
    r"|(?:Uncaught e|E)xception in thread \"(?:main|Server thread)\"|Error during pre-loading phase"
)
_EULA = "You need to agree to the EULA"
_OUT_OF_MEMORY = "java.lang.OutOfMemoryError"
_STARTING = re.compile(
    r"Starting (?:integrated )?minecraft server|Loading Minecraft |ModLauncher running|Environment: "
)
_RUNNING = re.compile(r"Done \([\d.,]+s\)!|\S+\[\S*\] logged in with entity id ")
_STOPPING = re.compile(r"Stopping(?: the)? server$|Stopping!$")
_REPORT = re.compile(r"crash-[\w.-]+\.txt")


@dataclass
class Trouble:
    file: LogFile
    note: str
    fatal: list[Record] = field(default_factory=list)  # in order, as the first is usually the cause
    errors: Folded = field(default_factory=Folded)
    warnings: Folded = field(default_factory=Folded)
    others: Folded = field(default_factory=Folded)
    reports: set[str] = field(default_factory=set)  # the names of the crash reports that it mentions
    has_start: bool = False  # else it goes on from the log of the day before
    has_stop: bool = False
    ends_in_error: bool = False

    def add(self, record: Record) -> None:
        text, self.ends_in_error = record.lines[0], record.is_error
        if _is_fatal(record) and len(self.fatal) < _MAX_FATAL:
            same = next((each for each in self.fatal if each.kind == record.kind), None)
            if same:
                same.count += 1
            else:
                self.fatal.append(record)
        elif record.is_error:
            if text.strip("-= "):
                self.errors.add(record)
        elif record.is_warning:
            self.warnings.add(record)
        else:
            self.others.add(record)
            self._follow_state(text)
        if record.header.level != "INFO" or text.startswith("#@!@#"):
            self.reports.update(_REPORT.findall(text + record.lines[-1]))

    def _follow_state(self, text: str) -> None:
        if _STARTING.match(text):
            self.has_start, self.has_stop = True, False
        elif _STOPPING.match(text):
            self.has_stop = True
        elif _RUNNING.match(text):  # so the game has survived them
            for record in self.fatal:
                self.errors.add(record)
            self.fatal.clear()


def trouble_in(file: LogFile) -> Trouble:
    blocks, note = read_newest(file, lambda block: any(sign in block for sign in _SIGNS), _LAST_BLOCKS)
    trouble = Trouble(file, note)
    for record in records_in(blocks):
        trouble.add(record)
    return trouble


def _is_fatal(record: Record) -> bool:
    """What players type is logged as INFO, and so cannot pass for a crash."""
    if record.header.level == "INFO":
        return record.lines[0].startswith((_EULA, _OUT_OF_MEMORY))
    is_failed_start = (record.header.level, record.header.thread) == ("FATAL", "main") and record.lines[1:]
    if is_failed_start or _FATAL.match(record.lines[0]) or REPORT_START.match(record.lines[0]):
        return True
    return any(line.removeprefix("Caused by: ").startswith(_OUT_OF_MEMORY) for line in record.lines)
