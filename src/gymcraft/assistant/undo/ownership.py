"""Who owns the blocks that an edit would replace."""

from gymcraft.assistant.blocks.edit import BlockEdit
from gymcraft.assistant.job import Job
from gymcraft.assistant.safety.belongings import has_other_players
from gymcraft.assistant.undo.changes import same_blocks
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.lookup import records_at
from gymcraft.assistant.undo.steps import UndoRequest
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import is_built

UNOWNED_BLOCKS = 64


def built_limit(job: Job, player: str) -> int | None:
    """How many built blocks may be replaced without approval. The game does not record who placed them.

    The limit is 0 if others play too, None if nobody else has, and a few if that is unknown.
    """
    is_shared = has_other_players(job, player)
    if is_shared is None:
        return UNOWNED_BLOCKS
    return 0 if is_shared else None


def own_blocks(job: Job, edit: BlockEdit) -> CellSet:
    """The built blocks in an edit's area that the assistant has placed for the same person."""
    undecided, own = edit.before.where(is_built, edit.before.cells), CellSet()
    if not undecided:
        return own
    for request, record in records_at(History(job), edit.dimension, undecided):
        cells = record.changed & undecided
        placed = cells - same_blocks(record.before, record.after, cells)
        if _is_same_requester(job, request):
            own |= same_blocks(record.after, edit.before, placed)
        if not (undecided := undecided - placed):
            break
    return own


def _is_same_requester(job: Job, request: UndoRequest) -> bool:
    if "game" in (request.way, job.asker.way):
        return request.player.lower() == job.asker.player.lower()
    return True
