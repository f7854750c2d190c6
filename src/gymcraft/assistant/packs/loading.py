"""Reloads a pack on the server, and reads the load errors from the log."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.changes import MCMETA, PackChanges, join_first_names
from gymcraft.assistant.packs.layout import entry_at, is_reloadable
from gymcraft.assistant.packs.reloading import is_pack_disabled, new_packs
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.remote.data_packs import listed_as, reload
from gymcraft.remote.dialect import flavours
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.folder.log import LogLine, LogTail, last_lines
from gymcraft.util.errors import GymCraftError

_QUIET_SECONDS, _MAX_POLLS = 0.1, 20  # Paper writes its log on another thread, a little after the reply
_STACK_FRAME = re.compile(r"\s*(at [\w$./@<>+-]+\(|\.\.\. \d+ more)")
_EXCEPTION_PREFIX = re.compile(r"Caused by: |(?:[a-z]\w*\.)+[\w$]*(?:Exception|Error): ")
_WHOLE_RELOAD = re.compile(r"Failed to (execute reload|reload|load datapacks)|.*Reload failed")


class LoadMethod(NamedTuple):
    """How a change will be loaded. Decided before writing, since the owner is asked about it."""

    reloads: bool = False
    turns_on: bool = False  # enables the assistant's own pack, which is disabled
    is_pack_disabled: bool = False  # the pack is disabled and stays so
    outage: GymCraftError | None = None  # the server is unexpectedly unreachable


@dataclass
class LoadResult:
    """The result of a reload. `errors` were caused by the call; `other_errors` are elsewhere in the pack."""

    has_reloaded: bool = False
    has_enabled: bool = False
    is_pack_disabled: bool = False
    outage: GymCraftError | None = None  # a connection error that interrupted the reload
    errors: list[str] = field(default_factory=list)
    other_errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def choose_load_method(job: Job, plan: PackChanges) -> LoadMethod:
    if not job.game.can_run_commands:
        return LoadMethod()
    try:
        off = is_pack_disabled(job, plan.pack)
    except (UnreachableError, LostReplyError) as error:
        return LoadMethod(outage=error)
    if off and plan.is_ours and plan.writes_files:
        return LoadMethod(reloads=True, turns_on=True)
    if off and f"file/{plan.pack.name}" not in new_packs(job):
        return LoadMethod(is_pack_disabled=True)
    return LoadMethod(reloads=needs_reload(job, plan))


def needs_reload(job: Job, plan: PackChanges) -> bool:
    """A kind that the game does not reload may be a mod's, but not on a server with plugins."""
    dialect = job.game.dialect
    paths = [path for path in plan.files if path != MCMETA] or [MCMETA]
    return flavours()[dialect.flavour].loads_mods or any(is_reloadable(dialect, path) for path in paths)


def load(job: Job, plan: PackChanges, method: LoadMethod) -> LoadResult:
    log = job.game.require_folder("a data pack").log
    earlier, tail, loading = problems_in(last_lines(log)), LogTail(log), LoadResult()
    try:
        _send(job, plan, method, loading)
    except (UnreachableError, LostReplyError) as error:
        loading.outage = error
    except GymCraftError as error:  # the server refused the packs, and its log says why
        loading.errors.append(str(error))
    _classify_problems(plan, problems_in(_read_until_quiet(tail)), earlier, loading)
    return loading


def load_earlier_files(job: Job, plan: PackChanges, loading: LoadResult) -> str:
    """Reloads after the files were restored. Returns a sentence on the result."""
    if not (loading.has_reloaded or loading.outage):
        return "The server kept its earlier data."
    try:
        if loading.has_enabled and plan.pack.path.exists():
            _switch(job, plan, "disable")
        else:
            _reload(job)
    except GymCraftError as error:
        return f"But the server may run what was written until its next reload or start: {error}"
    return "The server has loaded the earlier files again."


def _send(job: Job, plan: PackChanges, method: LoadMethod, loading: LoadResult) -> None:
    others = new_packs(job)
    _reload(job)
    loading.has_reloaded = True
    if others and (names := listed_as(job.game.commands, "enabled", others)):
        loading.notes.append(f"The reload turned on {join_first_names(sorted(names))}.")
    is_new = plan.is_ours and MCMETA in plan.files and plan.files[MCMETA].old is None
    if method.turns_on or is_new:  # the game may remember a disabled pack of the same name
        loading.has_enabled = _switch(job, plan, "enable")
    else:
        loading.is_pack_disabled = is_pack_disabled(job, plan.pack)


def _reload(job: Job) -> None:
    try:
        reload(job.game.commands)
    except GymCraftError as error:
        job.audit("reload", str(error))
        raise
    job.audit("reload", "done")


def _switch(job: Job, plan: PackChanges, action: Literal["enable", "disable"]) -> bool:
    """False if the pack was like that already."""
    command = f"datapack {action} {json.dumps(f'file/{plan.pack.name}', ensure_ascii=False)}"
    reply = job.game.commands.change(command)
    job.audit(command, reply)
    if re.search("is already enabled|is not enabled", reply):
        return False
    if "Reload failed" in reply or not re.search("(?:En|Dis)abling data pack", reply):
        raise GymCraftError(reply)
    return True


def _classify_problems(
    plan: PackChanges,
    problems: Sequence[tuple[str, str]],
    earlier: Sequence[tuple[str, str]],
    loading: LoadResult,
) -> None:
    """Replacing or deleting a file can break another, so then any new error in the pack is the call's."""
    own, whole_pack = _files_pattern(list(plan.files)), _pack_pattern(plan)
    has_failed = bool(loading.errors)
    only_adds = all(each.old is None and each.path != MCMETA for each in plan.changes)
    # What was just written comes first, in case the result is cut.
    for level, text in sorted(problems, key=lambda problem: not own.search(problem[1])):
        line = f"{level}: {_shorten(text)}"
        if _WHOLE_RELOAD.match(text) or (has_failed and level != "WARN"):
            loading.errors.append(line)
        elif not (own.search(text) or whole_pack.search(text)):
            continue
        elif level == "WARN":
            loading.notes.append(line)
        elif own.search(text) or not (only_adds or (level, text) in earlier):
            loading.errors.append(line)
        else:
            loading.other_errors.append(line)


def problems_in(lines: Sequence[LogLine]) -> list[tuple[str, str]]:
    """Each warning and error with its level, on one line, and without Java's stack."""
    records: list[tuple[str, list[str]]] = []
    for line in lines:
        text = _EXCEPTION_PREFIX.sub("", line.text).strip()
        if line.level:
            records.append((line.level, [text]))
        elif records and text and not _STACK_FRAME.match(line.text) and text not in records[-1][1]:
            records[-1][1].append(text)
    problems = ((level, " ".join(texts)) for level, texts in records if level in ("WARN", "ERROR", "FATAL"))
    return list(dict.fromkeys(problems))


def _read_until_quiet(tail: LogTail) -> list[LogLine]:
    lines = tail.read()
    for _ in range(_MAX_POLLS):
        time.sleep(_QUIET_SECONDS)
        if not (more := tail.read()):
            break
        lines += more
    return lines


def _files_pattern(paths: Sequence[str]) -> re.Pattern[str]:
    """Finds a file by its id, or as in `a:recipe/b.json`."""
    names = [
        rf"{re.escape(each.namespace)}:(?:{re.escape(each.kind)}s?/)?{re.escape(each.name)}"
        for each in map(entry_at, paths)
        if each.kind
    ]
    return re.compile(rf"(?<![\w.-])(?:{'|'.join(names) or '(?!)'})(?![\w/-])")


def _pack_pattern(plan: PackChanges) -> re.Pattern[str]:
    """Matches the pack's name or one of its resources. The minecraft namespace is shared by all packs."""
    paths = [*plan.files, *plan.pack.files()]
    namespaces = {entry_at(path).namespace for path in paths} - {"", "minecraft"}
    names = [
        re.escape(f"file/{plan.pack.name}") + r"(?![\w.-])",
        _files_pattern([path for path in paths if entry_at(path).namespace == "minecraft"]).pattern,
        *(rf"(?<![\w.-]){re.escape(each)}:" for each in sorted(namespaces)),
    ]
    return re.compile("|".join(names))


def _shorten(text: str) -> str:
    shown = Secrets(text[:2000], []).shown()
    return shown if len(shown) <= 450 else shown[:450] + "..."
