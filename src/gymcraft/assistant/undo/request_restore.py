"""Undoes one request, last step first. Each step leaves the history as soon as it is undone.

Redo is the same operation on the history of undos.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import takewhile

from gymcraft.assistant.blocks.hazards import Hazard, hazard
from gymcraft.assistant.job import Job
from gymcraft.assistant.packs.reloading import reload_risk
from gymcraft.assistant.translations import describe_error
from gymcraft.assistant.undo.block_restore import BlockRestore, BlockResult, load_step
from gymcraft.assistant.undo.files import check_file, restore_file
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.steps import ChunkStep, FileStep, UndoRequest
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import ChunkPos
from gymcraft.remote.data_packs import reload
from gymcraft.util.errors import GymCraftError


@dataclass
class RestoreResult:
    blocks: list[tuple[BlockRestore, BlockResult]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # by path, the phrase key for what was done
    remarks: list[str] = field(default_factory=list)


class RequestRestore:
    """Checks every saved file on construction, so that damage is found before anything is changed."""

    def __init__(self, job: Job, history: History, request: UndoRequest) -> None:
        self._job, self._history, self.request = job, history.of(request), request
        self._steps = request.undoable_steps[::-1]
        self.files = [step for step in self._steps if isinstance(step, FileStep)]
        for file in self.files:
            check_file(job, history, request, file)
        self._records = {
            step.id: load_step(job, history, step) for step in self._steps if not isinstance(step, FileStep)
        }
        self.blocks: list[BlockRestore] = []
        self.hazards: list[Hazard] = []

    @contextmanager
    def locking_world(self) -> Iterator[None]:
        """Locks out other edits, and keeps the chunks loaded."""
        chunks: dict[str, set[ChunkPos]] = defaultdict(set)
        for step, record in self._records.values():
            chunks[step.dimension] |= record.before.cells.chunks()
        with self._history.locked(), ExitStack() as stack:
            if self.request not in self._history.requests():
                raise GymCraftError(self._job.phrase("undo_overtaken"))
            for dimension, positions in chunks.items():
                stack.enter_context(self._job.game.blocks.loaded(dimension, positions))
            yield

    def check(self) -> None:
        expected: dict[str, BlockMap] = defaultdict(BlockMap)
        self.blocks = []
        for step, record in self._records.values():
            if record.cells:
                found = BlockRestore(self._job, self._history, step, record, expected[step.dimension])
                expected[step.dimension].paste(found.planned, found.plan.cells)
                self.blocks.append(found)
        self.hazards = [each for found in self.blocks for each in found.hazards] + self._hazards_to_files()

    def run(self) -> RestoreResult:
        """Call it right after `check`."""
        result, must_reload = RestoreResult(), False
        release_chunks(self._job, self.request)
        try:
            for step in self._steps:
                if isinstance(step, FileStep):
                    self._restore_file(step, result)
                    must_reload |= step.reloads
                elif not self._records[step.id][1].cells:
                    self._history.drop(step)
                else:
                    found = self.blocks[0]
                    if result.blocks:  # the step before this one has changed the world
                        found = BlockRestore(self._job, self._history, *self._records[step.id])
                        if {each.key for each in found.hazards} - {each.key for each in self.hazards}:
                            raise GymCraftError(self._job.phrase("changed_meanwhile"))
                    result.blocks.append((found, found.run()))
        finally:
            if must_reload:
                result.remarks.append(_reload(self._job))
        return result

    def _restore_file(self, step: FileStep, result: RestoreResult) -> None:
        if kept := restore_file(self._job, self._history, step):
            result.remarks.append(self._job.phrase("file_kept", path=step.path, kept=kept))
        result.files[step.path] = "file_restored" if step.blobs else "file_removed"
        self._job.progress.has_changed = True
        self._history.drop(step)

    def _hazards_to_files(self) -> list[Hazard]:
        if not self.files:
            return []
        job, paths = self._job, {step.path for step in self.files}
        if self._history.direction == "undo":
            newer = takewhile(lambda each: each.id != self.request.id, self._history.all_requests())
        else:
            newer = takewhile(lambda each: each.time > self.request.time, History(job).all_requests())
        shared = {step.path for each in newer for step in each.steps if isinstance(step, FileStep)} & paths
        hazards = [hazard(job, "file_changed_later", path, path=path) for path in sorted(shared)]
        if any(step.reloads for step in self.files) and (risk := reload_risk(job)):
            hazards.append(Hazard("reload", risk))
        return hazards


def release_chunks(job: Job, request: UndoRequest) -> None:
    """Releases the chunks that an interrupted undo of format 1 left force-loaded."""
    for step in (each for each in request.steps if isinstance(each, ChunkStep)):
        for x, z in step.forced:
            job.game.commands.change(f"execute in {step.dimension} run forceload remove {16 * x} {16 * z}")


def _reload(job: Job) -> str:
    try:
        if job.game.can_run_commands:
            reload(job.game.commands)
            job.audit("reload", "after an undo")
            return job.phrase("reloaded")
    except GymCraftError as error:
        return job.phrase("not_reloaded", problem=describe_error(error, job.language))
    return job.phrase("please_reload")
