"""Changes a pack's files atomically, and rolls them back if the server cannot load them."""

import threading

from gymcraft.assistant.job import ApprovalQuestion, Job
from gymcraft.assistant.packs.approval import approve_plan, question_about_change
from gymcraft.assistant.packs.changes import PackChanges, join_first_names
from gymcraft.assistant.packs.layout import can_stop_start, is_reloadable
from gymcraft.assistant.packs.loading import (
    LoadMethod,
    LoadResult,
    choose_load_method,
    load,
    load_earlier_files,
    needs_reload,
)
from gymcraft.assistant.packs.references import check_tags, missing_calls, other_copies, unknown_item_warnings
from gymcraft.assistant.packs.reloading import was_disabled
from gymcraft.assistant.safety.paths import resolve_inside
from gymcraft.assistant.undo.files import change_file, revert_file
from gymcraft.assistant.undo.steps import FileStep
from gymcraft.util.errors import GymCraftError

# Held until the log is read, so that no other request loads half of these files or takes their errors.
_WRITE_LOCK = threading.Lock()


class _Writer:
    """Writes the planned files, and can roll them back completely."""

    def __init__(self, job: Job, plan: PackChanges) -> None:
        self._job, self._plan = job, plan
        self._steps: list[FileStep] = []
        self._had_changed = job.progress.has_changed

    def write(self, approved: list[ApprovalQuestion]) -> ApprovalQuestion | None:
        """Checks each file together with those written before, since harmless files can combine into a risk.

        If that finds a risk that is not approved, rolls everything back and returns the question.
        """
        job, pack = self._job, self._plan.pack
        try:
            for change in self._plan.changes:
                if self._steps and (harm := question_about_change(job, change)) and harm not in approved:
                    self.revert()
                    return harm
                if pack.read(change.path) != change.old:
                    raise GymCraftError(f"{change.path} changed while this waited, so nothing was written")
                path = resolve_inside(pack.path.parent, [pack.name, *change.path.split("/")])
                self._steps.append(change_file(job, path, change.data, reloads=needs_reload(job, self._plan)))
        except BaseException:
            self.revert()
            raise
        return None

    def revert(self) -> None:
        while self._steps:
            step = self._steps.pop()
            try:
                revert_file(self._job, step)
            except (GymCraftError, OSError) as error:
                left = join_first_names(each.path for each in [step, *reversed(self._steps)])
                self._steps.clear()
                raise GymCraftError(
                    f"the call failed, and {left} could not be put back ({error}); use undo before a restart"
                ) from None
        self._job.progress.has_changed = self._had_changed


def change_pack(job: Job, plan: PackChanges) -> str:
    check_tags(job, plan)
    method = choose_load_method(job, plan)
    approved = [harm for each in plan.changes if (harm := question_about_change(job, each))]
    approve_plan(job, plan, method, approved)
    while True:
        with _WRITE_LOCK:
            writer = _Writer(job, plan)
            if not (harm := writer.write(approved)):
                return _load(job, plan, method, writer) if method.reloads else _not_loaded(job, plan, method)
        job.approve(harm._replace(detail=plan.diff()))
        approved.append(harm)


def _load(job: Job, plan: PackChanges, method: LoadMethod, writer: _Writer) -> str:
    """Raises if the files did not load."""
    try:
        loading = load(job, plan, method)
    except BaseException:
        writer.revert()
        raise
    is_risky = any(can_stop_start(job.game.dialect, each.path) for each in plan.changes)
    if loading.errors or (loading.outage and is_risky):
        writer.revert()
        raise GymCraftError(_rollback_message(job, plan, loading))
    head = [plan.summary(), *_remarks(job, plan)]
    if loading.outage:
        raise GymCraftError(" ".join([*head, f"But the reload is in doubt: {loading.outage}"]))
    lines = [" ".join([*head, _reload_message(job, plan, loading)])]
    if loading.other_errors:
        lines += ["Other files of the pack have errors:", *loading.other_errors]
    return "\n".join([*lines, *loading.notes])


def _rollback_message(job: Job, plan: PackChanges, loading: LoadResult) -> str:
    head = f"The reload is in doubt: {loading.outage}." if loading.outage else "It did not load."
    if plan.changes or loading.has_enabled:
        state = load_earlier_files(job, plan, loading)
        head += f" The call was taken back, so the pack {plan.pack.name} is as before. {state}"
    else:
        head += " The files were like that already, and nothing was written."
    if loading.errors:
        head += " Fix this, and send all of the call's files again:"
    return "\n".join([head, *loading.errors, *loading.other_errors, *loading.notes])


def _reload_message(job: Job, plan: PackChanges, loading: LoadResult) -> str:
    if loading.is_pack_disabled:
        return f"Reloaded. {_disabled_message(plan)}"
    head = "Turned the pack on and reloaded" if loading.has_enabled else "Reloaded"
    if not job.game.require_folder("a data pack").log.is_file():
        return f"{head}. There is no logs/latest.log, so load errors cannot be seen."
    if not any(is_reloadable(job.game.dialect, path) for path, each in plan.files.items() if each.entry.kind):
        return f"{head}."
    return f"{head}, with no error for it in the log."


def _not_loaded(job: Job, plan: PackChanges, method: LoadMethod) -> str:
    """Raises if the server should have been there to load it."""
    head = " ".join([plan.summary(), *_remarks(job, plan)])
    if method.is_pack_disabled:
        return f"{head} {_disabled_message(plan)}"
    if job.game.can_run_commands and not method.outage:
        return f"{head} There was no reload."
    if was_disabled(job, plan.pack):
        head += f" {_disabled_message(plan)}"
    if method.outage:
        raise GymCraftError(f"{head} But it is not loaded or checked until the next start: {method.outage}")
    save = f"It is in the save {plan.pack.path.parents[1].name}, and the server cannot be reached from here"
    return f"{head} {save}, so it is not loaded or checked until /reload is run in the game."


def _remarks(job: Job, plan: PackChanges) -> list[str]:
    remarks = []
    if at_start := [each.path for each in plan.changes if not is_reloadable(job.game.dialect, each.path)]:
        remarks.append(
            f"Nothing has checked {join_first_names(at_start)}: the game may read that kind only at its "
            "start, and a broken one stops the start."
        )
    copies = other_copies(job, plan)
    for change in (each for each in plan.changes if each.text is not None and not each.entry.is_tag):
        if other := copies.get(change.path):
            remarks.append(f"The pack {other.name} has {change.path} too; the later pack's copy counts.")
        elif change.old is None and change.entry.namespace == "minecraft":
            remarks.append(f"{change.entry.id} replaces the game's own, if there is one.")
    if missing := missing_calls(job, plan):
        remarks.append(f"No pack has {join_first_names(missing)} yet, so calls to it do nothing.")
    return remarks + unknown_item_warnings(job, plan)


def _disabled_message(plan: PackChanges) -> str:
    return f'The pack is off, so nothing is loaded; datapack enable "file/{plan.pack.name}" turns it on.'
