"""Takes one request back, step by step from the last. What is done leaves the history at once."""

from dataclasses import dataclass, field

from gymcraft._errors import GymCraftError
from gymcraft.assistant.job import Job
from gymcraft.assistant.phrases import about_error
from gymcraft.assistant.undo.comparing import Patch, patch_of
from gymcraft.assistant.undo.files import restore_file
from gymcraft.assistant.undo.history import BlockStep, FileStep, History, Request
from gymcraft.assistant.undo.placing import Placer
from gymcraft.assistant.undo.snapshots import regions_of, snapshot, unpack
from gymcraft.remote.data_packs import reload

_PASSES = 2  # the game may break a block whose support came in a later file


@dataclass
class Outcome:
    restored: int = 0
    left: int = 0  # blocks that somebody has changed since
    stubborn: int = 0  # blocks that the game changed again as they were put back
    files: dict[str, str] = field(default_factory=dict)  # the phrase for what was done to each
    remarks: list[str] = field(default_factory=list)


def take_back(job: Job, history: History, request: Request) -> Outcome:
    outcome, must_reload, is_saved = Outcome(), False, False
    try:
        for step in reversed(request.steps):
            if isinstance(step, FileStep):
                if kept := restore_file(job, history, step):
                    outcome.remarks.append(job.words("file_kept", path=step.path, kept=kept))
                outcome.files[step.path] = "file_restored" if step.blobs else "file_removed"
                must_reload |= step.reloads
            elif isinstance(step, BlockStep):
                _restore_blocks(job, history, step, outcome, is_saved)
                is_saved = True
            else:
                continue
            history.drop(step)
    finally:
        if must_reload:
            outcome.remarks.append(_reload(job))
    history.drop(*request.steps)
    return outcome


def forget(job: Job, history: History, request: Request) -> None:
    for step in request.steps:
        if isinstance(step, BlockStep):
            Placer(job, history, step).let_go()
    history.drop(*request.steps)


def _reload(job: Job) -> str:
    try:
        if job.game.can_run_commands:
            reload(job.game.commands)
            job.audit("reload", "after an undo")
            return job.words("reloaded")
    except GymCraftError as error:
        return job.words("not_reloaded", problem=about_error(error, job.language))
    return job.words("please_reload")


def _restore_blocks(job: Job, history: History, step: BlockStep, outcome: Outcome, is_saved: bool) -> None:
    """It ends with the world saved, since it checks its work."""
    if (world := job.game.need_folder("undo of blocks").world.name) != step.world:
        raise GymCraftError(job.words("other_world", then=step.world, now=world))
    if not is_saved:
        job.game.saver.save()
    placer, patches = Placer(job, history, step), _patches(job, history, step)
    wanted = _count(patches)
    outcome.left += sum(each.left for each in patches)
    try:
        for _ in range(_PASSES):
            if _count(patches):
                placer.place(patches)
                job.game.saver.save()
                patches = _patches(job, history, step)
    finally:
        placer.let_go()
    outcome.stubborn += _count(patches)
    outcome.restored += max(0, wanted - _count(patches))


def _patches(job: Job, history: History, step: BlockStep) -> list[Patch]:
    """Of an unfinished step, all that differs from before counts as its work."""
    regions = regions_of(job, step.dimension)
    return [
        patch_of(chunk, step.areas, before, after or now, now)
        for chunk, before, after in unpack(history.folder, step.blobs)
        if (now := snapshot(regions, chunk)) and now != before
    ]


def _count(patches: list[Patch]) -> int:
    return sum(len(each.cells) for each in patches)
