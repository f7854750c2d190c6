"""Whose the blocks are that a change would replace."""

from contextlib import suppress

from gymcraft._errors import GymCraftError
from gymcraft.assistant.blocks.edit import Edit
from gymcraft.assistant.job import Job
from gymcraft.assistant.safety.belongings import others_play
from gymcraft.assistant.undo.block_record import load_record
from gymcraft.assistant.undo.changes import same_blocks
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.steps import BlockStep, Request
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.blocks.kinds import is_built

UNOWNED_BLOCKS = 64


def built_limit(job: Job, player: str) -> int | None:
    """How many built blocks may be replaced unasked. The game does not note who placed a block.

    So none may where others play too, any number where nobody else has, and a few where that is not known.
    """
    return {True: 0, False: None, None: UNOWNED_BLOCKS}[others_play(job, player)]


def own_blocks(job: Job, edit: Edit) -> CellSet:
    """The built blocks in an edit's area that the assistant has placed for the same person."""
    built, own = edit.before.where(is_built, edit.before.cells), CellSet()
    if not built:
        return own
    history, bounds = History(job), built.bounds()
    with suppress(GymCraftError):  # a damaged history only leads to more questions
        for request in filter(lambda each: _is_askers(job, each), history.everybodys_requests()):
            for step in request.steps:
                if not isinstance(step, BlockStep) or step.dimension != edit.dimension or step.is_remainder:
                    continue
                if step.is_finished and bounds.intersects(BoundingBox(*step.bounds)):
                    record = load_record(history.read_blobs(step)[0])
                    cells = record.changed & built
                    placed = cells - same_blocks(record.before, record.after, cells)
                    own |= same_blocks(record.after, edit.before, placed)
            if not built - own:
                break
    return own


def _is_askers(job: Job, request: Request) -> bool:
    if "game" in (request.way, job.asker.way):
        return request.player.lower() == job.asker.player.lower()
    return True
