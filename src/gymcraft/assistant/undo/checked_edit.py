"""An edit with its hazards: whose blocks it would replace, and which players must be moved for it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gymcraft.assistant.blocks.descriptions import describe_kinds
from gymcraft.assistant.blocks.edit import BlockEdit
from gymcraft.assistant.blocks.hazards import (
    broken_blocks,
    hazards_of_writing,
    hazards_to_builds,
    hazards_to_entities,
    hazards_to_players,
)
from gymcraft.assistant.blocks.players import plan_rescues, players_near, rescue
from gymcraft.assistant.job import Job
from gymcraft.assistant.safety.belongings import has_other_players
from gymcraft.assistant.undo.block_changes import same_blocks
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.steps import UndoRequest
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import is_built
from gymcraft.util.errors import GymCraftError

UNOWNED_BLOCKS = 64


class CheckedEdit:
    """`asker` is the player for whom the edit is made. An undo overwrites only the assistant's blocks."""

    def __init__(self, job: Job, edit: BlockEdit, asker: str, *, is_undo: bool = False) -> None:
        self._job, self.edit = job, edit
        own = _own_blocks(job, edit) | (edit.written if is_undo else CellSet())
        players = players_near(job, edit)
        self.rescues = plan_rescues(job, edit, edit.planned, players)
        self.hazards = list(hazards_to_players(job, edit, asker, players, self.rescues))
        if not is_undo:
            self.hazards += hazards_of_writing(job, edit)
        self.hazards += hazards_to_builds(job, edit, own, _built_limit(job, asker))

    def check_entities(self) -> None:
        self.hazards += hazards_to_entities(self._job, self.edit)

    @contextmanager
    def rescuing(self, remarks: list[str]) -> Iterator[None]:
        """Moves each player before the change if there is room already, and else right after it."""
        job, dimension = self._job, self.edit.dimension
        remarks += [rescue(job, dimension, each) for each in self.rescues if each.is_safe_now]
        try:
            yield
        finally:
            with suppress(GymCraftError):  # the server is gone, which the edit itself will report
                remarks += [rescue(job, dimension, each) for each in self.rescues if not each.is_safe_now]

    def remarks_on_broken(self, changed: CellSet) -> list[str]:
        """`changed` are the cells that were really changed."""
        if not changed or not (broken := broken_blocks(self.edit)):
            return []
        return [self._job.phrase("may_break", blocks=describe_kinds(self._job, self.edit.before, broken))]


def _built_limit(job: Job, player: str) -> int | None:
    """How many built blocks may be replaced without approval. The game does not record who placed them.

    The limit is 0 if others play too, None if nobody else has, and a few if that is unknown.
    """
    is_shared = has_other_players(job, player)
    if is_shared is None:
        return UNOWNED_BLOCKS
    return 0 if is_shared else None


def _own_blocks(job: Job, edit: BlockEdit) -> CellSet:
    """The built blocks in an edit's area that the assistant has placed for the same person."""
    undecided, own = edit.before.where(is_built, edit.before.cells), CellSet()
    if not undecided:
        return own
    for request, record in History(job).records_at(edit.dimension, undecided):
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
