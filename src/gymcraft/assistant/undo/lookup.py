"""Finds the recorded changes near a position."""

from collections.abc import Iterator
from contextlib import suppress

from gymcraft.assistant.undo.block_record import BlockRecord, load_record
from gymcraft.assistant.undo.history import History
from gymcraft.assistant.undo.steps import BlockStep, UndoRequest
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.util.errors import GymCraftError


def records_at(
    history: History, dimension: str, cells: CellSet, *, only_later: bool = False
) -> Iterator[tuple[UndoRequest, BlockRecord]]:
    """Everyone's changes near the cells, newest first. Stops at a damaged record.

    With `only_later`, stops at the history's own request.
    """
    bounds = cells.bounds()
    with suppress(GymCraftError):
        for request in history.all_requests():
            if only_later and request.id == history.request_id:
                return
            for step in reversed(request.steps):
                if not isinstance(step, BlockStep) or step.is_remainder or not step.is_finished:
                    continue
                if step.dimension == dimension and bounds.intersects(BoundingBox(*step.bounds)):
                    yield request, load_record(history.read_blobs(step)[0])
