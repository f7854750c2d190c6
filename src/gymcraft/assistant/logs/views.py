"""The three answers of `read_log`: the newest trouble, one file, and a search."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from gymcraft.assistant.logs.files import LogFile, read_newest, read_start
from gymcraft.assistant.logs.records import MAX_LINE, Folded, Record, records_in
from gymcraft.assistant.logs.summaries import Summarizer
from gymcraft.assistant.logs.trouble import Trouble, trouble_in
from gymcraft.remote.folder.jars import file_stamp

MAX_MATCHES = 200
MAX_SEARCHED_FILES, MAX_SEARCHED_BYTES = 1000, 50 << 20  # no further file is begun after these

_EARLIER_LOGS = 3  # are looked at for a crash
_MAX_LISTED = 40  # records of each level
_MAX_REPORT_LINES = 1500
_STALE_SECONDS = 24 * 3600  # a crash that is older than the log by this comes after the log's newest errors
_KILLED = "froze or was killed, as by its host or for lack of memory"


def newest_trouble(files: Sequence[LogFile], summarizer: Summarizer, *, is_running: bool) -> Iterator[str]:
    report = next((each for each in files if each.kind == "report" and "disconnect" not in each.name), None)
    logs = [each for kind in ("latest", "archive") for each in files if each.kind == kind]
    troubles: list[Trouble] = []
    for file in logs[: 1 + _EARLIER_LOGS]:
        troubles.append(trouble_in(file))
        if troubles[-1].fatal or (report and report.path.name in troubles[-1].reports):
            break
    latest, crashed = troubles[0] if troubles else None, next((each for each in troubles if each.fatal), None)
    crash = list(_crash(report, crashed, summarizer))
    crash_time = max((each.written for each in (report, crashed and crashed.file) if each), default=0)
    is_stale = bool(latest and latest.file.written - crash_time > _STALE_SECONDS)
    if not crash:
        yield "There is no crash report, and no fatal error in the newest logs."
    if not crash or is_stale:
        yield from _endings(troubles, is_running=is_running)
    if latest and crash and is_stale and (errors := latest.errors.newest_first()):
        yield f"The newest error, in {latest.file.label}:"
        yield from summarizer.of_record(errors[0], is_brief=True)
    yield from crash
    if crash and not is_stale and latest and latest.file.written > crash_time:
        yield from _endings(troubles, is_running=is_running)
    yield from (each.note for each in troubles if each.note)
    others = [each.name for each in files if each is not report and each.kind != "latest"]
    if latest:
        yield from _errors_and_warnings(latest, summarizer)
    if others:
        yield f"Other files, newest first ({len(others)}): {summarizer.shown(', '.join(others[:8]))}"


def whole_file(file: LogFile, summarizer: Summarizer) -> Iterator[str]:
    if file.kind == "report":
        lines, note = _report_lines(file)
        yield from (f"{file.label}:", *summarizer.of_report(lines), note, "The whole report:")
        shown = (summarizer.shown(line) for line in lines[:_MAX_REPORT_LINES] if line.strip())
        for line, repeats in groupby(shown):
            count = len(list(repeats))
            yield f"{line} (x{count})" if count > 1 else line
        if len(lines) > _MAX_REPORT_LINES:
            yield f"... and {len(lines) - _MAX_REPORT_LINES} more lines; use search"
        return
    trouble = trouble_in(file)
    yield from (*_fatal(trouble, summarizer), trouble.note, *_errors_and_warnings(trouble, summarizer))
    yield "Its other lines without the chat, newest first:"
    records = (each for each in trouble.others.newest_first() if not summarizer.privacy.is_chat(each))
    yield from (summarizer.of_line(each, each.lines[0]) for each in islice(records, MAX_MATCHES))


def search_files(files: Sequence[LogFile], text: str, summarizer: Summarizer) -> Iterator[str]:
    wanted, total, searched, size = text.lower(), 0, 0, 0
    for file in files[:MAX_SEARCHED_FILES]:
        if size > MAX_SEARCHED_BYTES:
            break
        searched, size = searched + 1, size + file_stamp(file.path)[2]
        blocks, note = read_newest(file, lambda block: _contains(block, wanted))
        found = Folded()
        for record in _lines_in(blocks) if file.kind == "report" else records_in(blocks):
            if any(wanted in line.lower() for line in (record.header.level, *record.lines)):
                found.add(record)
        shown = (_match(record, wanted, summarizer) for record in found.newest_first())
        if matches := list(islice(filter(None, shown), MAX_MATCHES - total)):
            yield f"In {file.label}, newest first:"
            yield from (line for match in matches for line in match)
        yield note
        total += len(matches)
        if total == MAX_MATCHES:
            yield f"Those are the newest {MAX_MATCHES} matches; search for more words to see others."
            return
    if not total:
        yield f"Nothing matches in {files[0].name if searched == 1 else f'{searched} files'}."
    if searched < len(files):
        yield f"Older files not searched: {len(files) - searched}. Name one as file."


def _contains(block: str, wanted: str) -> bool:
    """Bytes change their case many times faster than text that has Chinese in it."""
    return wanted.encode() in block.encode().lower() if wanted.isascii() else wanted in block.lower()


def _lines_in(blocks: Sequence[str]) -> Iterator[Record]:
    return (record for block in blocks for line in block.split("\n") for record in records_in([line]))


def _match(record: Record, wanted: str, summarizer: Summarizer) -> list[str]:
    """Empty if the match is in what is hidden, or a secret could be guessed letter by letter."""
    privacy = summarizer.privacy
    lines = privacy.lines_of(record)
    candidates = (line for line in (record.header.level, *lines) if wanted in line.lower())
    if not (line := next((each for each in candidates if wanted in privacy.hide(each).lower()), None)):
        return []
    shown = summarizer.of_record(record, is_brief=True)
    if not any(wanted in each.lower() for each in shown):
        text = privacy.hide(line).strip()
        start = max(0, text.lower().find(wanted) - 100)
        shown.append(f"  {'...' if start else ''}{text[start : start + 300]}")
    return shown


def _crash(report: LogFile | None, crashed: Trouble | None, summarizer: Summarizer) -> Iterator[str]:
    """The newest crash report and the newest log that ends in a fatal error, the newer first."""
    from_log = list(_fatal(crashed, summarizer)) if crashed else []
    if not report:
        yield from from_log
        return
    lines, note = _report_lines(report)
    summary = summarizer.of_report(lines)
    # The report of a failed start, such as with a port in use, leaves the reason to the log.
    is_mute = any("Failed to initialize server" in line for line in summary[:1])
    is_older = crashed and report.path.name not in crashed.reports and report.written < crashed.file.written
    if is_mute or is_older:
        yield from (
            *from_log,
            f"Before that, crash report {report.label}:" if is_older else f"{report.label}:",
        )
        yield from (*summary, note)
    else:
        yield from (f"Crash report {report.label}:", *summary, note, *from_log)


def _fatal(trouble: Trouble, summarizer: Summarizer) -> Iterator[str]:
    if trouble.fatal:
        yield f"Fatal errors in {trouble.file.label}:"
    for record in trouble.fatal:
        yield from summarizer.of_record(record)


def _endings(troubles: Sequence[Trouble], *, is_running: bool) -> Iterator[str]:
    """How the last two runs ended, where no error says."""
    if not troubles or troubles[0].fatal:
        return
    latest, *earlier = troubles
    if is_running:
        yield "The game is running now."
    elif latest.has_stop:
        yield f"{latest.file.label} ends with a normal shutdown."
    elif latest.ends_in_error:
        yield f"{latest.file.label} ends with its newest error, and has no shutdown."
    else:
        yield f"{latest.file.label} has no shutdown. If the game is not running, it {_KILLED}."
    if latest.has_start and earlier and not (earlier[0].has_stop or earlier[0].fatal or earlier[0].reports):
        yield f"The run before, in {earlier[0].file.name}, has no shutdown. It probably {_KILLED}."


def _errors_and_warnings(trouble: Trouble, summarizer: Summarizer) -> Iterator[str]:
    for title, folded in (("Errors", trouble.errors), ("Warnings", trouble.warnings)):
        records = folded.newest_first()
        if not records:
            yield f"No {'other ' if trouble.fatal else ''}{title.lower()} in {trouble.file.name}."
            continue
        yield f"{title} in {trouble.file.label}, newest first:"
        for at, record in enumerate(records[:_MAX_LISTED]):
            yield from summarizer.of_record(record, is_brief=at > 0 or not record.is_error)
        if len(records) > _MAX_LISTED:
            more = " or more" if folded.has_dropped else ""
            yield f"... and {len(records) - _MAX_LISTED}{more} older ones; use search"


def _report_lines(file: LogFile) -> tuple[list[str], str]:
    blocks, note = read_start(file)
    return [line[:MAX_LINE].rstrip("\r") for block in blocks for line in block.split("\n")], note
