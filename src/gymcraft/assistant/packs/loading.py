"""Has the server load a pack, and reads in its log what it made of it."""

import json
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from gymcraft._errors import GymCraftError
from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.pack import Pack
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.remote.data_packs import listed_as, reload
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.folder.log import Line, LogTail

_QUIET_SECONDS, _LOOKS = 0.1, 20  # Paper writes its log on another thread, a little after the reply
_FRAME = re.compile(r"\s*(at [\w$./@<>+-]+\(|\.\.\. \d+ more)")
_THROWN = re.compile(r"Caused by: |(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error): ")
_WHOLE_RELOAD = re.compile(r"Failed to (execute reload|reload|load datapacks)|.*Reload failed")


class Loading(NamedTuple):
    errors: list[str]
    notes: list[str]


def load(job: Job, pack: Pack, changed: Sequence[str], *, enable: bool) -> Loading:
    log = job.game.need_folder("a data pack").log
    tail, name = LogTail(log), f"file/{pack.name}"
    errors, notes = [], []
    try:
        reload(job.game.commands)
    except (UnreachableError, LostReplyError):
        raise
    except GymCraftError as error:  # the server refused the packs, and its log says why
        errors.append(str(error))
    job.audit("reload", errors[0] if errors else "done")
    if enable:
        # Asking is no cheaper, and Paper cuts a long list of packs short.
        reply = job.game.commands.change(command := f"datapack enable {json.dumps(name, ensure_ascii=False)}")
        job.audit(command, reply)
        if "Reload failed" in reply or not re.search("is already enabled|Enabling data pack", reply):
            errors.append(reply)
    elif listed_as(job.game.commands, "available", [name]):
        notes.append(f'The pack is off; datapack enable "{name}" turns it on.')
    about = _about(name, [*changed, *pack.files()])
    for level, text in problems_in(_settled(tail)):
        if about.search(text) or _WHOLE_RELOAD.match(text):
            (notes if level == "WARN" else errors).append(f"{level}: {text}")
    if not log.is_file():
        notes.append("There is no logs/latest.log, so load errors cannot be seen.")
    # What was just written comes first, in case the result is cut.
    fresh = _about(name, changed, by_namespace=False)
    return Loading(sorted(errors, key=lambda text: not fresh.search(text)), notes)


def problems_in(lines: Sequence[Line]) -> list[tuple[str, str]]:
    """Each warning and error with its level, on one line, and without Java's stack."""
    records: list[tuple[str, list[str]]] = []
    for line in lines:
        text = _THROWN.sub("", line.text).strip()
        if line.level:
            records.append((line.level, [text]))
        elif records and text and not _FRAME.match(line.text) and text not in records[-1][1]:
            records[-1][1].append(text)
    problems = (
        (level, _short(" ".join(texts))) for level, texts in records if level in ("WARN", "ERROR", "FATAL")
    )
    return list(dict.fromkeys(problems))


def _settled(tail: LogTail) -> list[Line]:
    lines = tail.read()
    for _ in range(_LOOKS):
        time.sleep(_QUIET_SECONDS)
        if not (more := tail.read()):
            break
        lines += more
    return lines


def _about(pack: str, paths: Sequence[str], *, by_namespace: bool = True) -> re.Pattern[str]:
    """Finds the pack's name or a resource of its own. The namespace minecraft is everybody's."""
    names = {re.escape(pack) + r"(?![\w.-])"}
    for path in paths:
        if found := re.fullmatch(r"data/([^/]+)/(?:tags/)?[^/]+/(.+)\.\w+", path):
            is_whole = by_namespace and found[1] != "minecraft"
            rest = "" if is_whole else rf"(?:[\w/]+/)?{re.escape(found[2])}\b"
            names.add(rf"(?<![\w.-]){re.escape(found[1])}:{rest}")
    return re.compile("|".join(sorted(names)))


def _short(text: str) -> str:
    shown = Secrets(text[:2000], []).shown()
    return shown if len(shown) <= 450 else shown[:450] + "..."
