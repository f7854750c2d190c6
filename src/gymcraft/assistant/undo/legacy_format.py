"""Reads the blocks of a history in format 1. Its blobs are zips of chunks, named before/X.Z and after/X.Z.

It kept whole columns, and not the commands' boxes, so the boxes are worked out again where that is possible.
"""

import io
import zipfile

from gymcraft.assistant.undo.block_changes import inferred_changes
from gymcraft.assistant.undo.block_record import BlockRecord
from gymcraft.assistant.undo.steps import ChunkStep
from gymcraft.formats import nbt
from gymcraft.formats.chunk import Chunk
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.blocks.kinds import falls, is_flowing, is_fragile
from gymcraft.util.geometry import cell_of

_NAMED_COMMANDS = 3  # the most that a step names


def load_chunks(step: ChunkStep, blobs: list[bytes]) -> BlockRecord:
    chunks: dict[str, dict[tuple[int, int], Chunk]] = {"before": {}, "after": {}}
    for blob in blobs:
        with zipfile.ZipFile(io.BytesIO(blob)) as archive:
            for name in archive.namelist():
                moment, _, position = name.partition("/")
                x, z = map(int, position.split("."))
                chunks[moment][x, z] = Chunk(nbt.loads(archive.read(name)))
    ys = [y for each in chunks.values() for chunk in each.values() for y in chunk.blocks] or [0]
    low, high = 16 * min(ys), 16 * max(ys) + 15
    columns = CellSet.of_boxes(*(BoundingBox((w, low, n), (e, high, s)) for w, n, e, s in step.areas))
    before, after = BlockMap(), BlockMap()
    for moment, blocks in (("before", before), ("after", after)):
        for at, chunk in chunks[moment].items():
            blocks.add_chunk(at, chunk, columns, str)
    boxes = _boxes(step)
    if not step.is_finished:
        return BlockRecord(before, before, (columns if boxes is None else boxes) & before.cells)
    changed = inferred_changes(before, after, before.cells, step.commands)
    if boxes is not None:
        toppled = before.where(lambda state: is_fragile(state) or falls(state), changed)
        flowed = after.where(lambda state: is_flowing(state) or falls(state), changed)
        changed = before.differences(after, boxes) | changed & boxes.near(1) | toppled | flowed
        changed -= before.with_data(changed - boxes) | after.with_data(changed - boxes)
    return BlockRecord(before, after, changed).only(changed)


def _boxes(step: ChunkStep) -> CellSet | None:
    """None unless the step names all its commands, and each is an absolute `setblock` or `fill`."""
    boxes = []
    for text in step.commands:
        command = parse_command(text)
        if command.name not in ("setblock", "fill") or command.arguments is None or text.endswith("..."):
            return None
        corners = [command.arguments[name] for name in ("start", "end") if name in command.arguments]
        if any(each.mark for corner in corners for each in corner):
            return None
        boxes.append(BoundingBox.around(*(cell_of([each.value for each in corner]) for corner in corners)))
    return CellSet.of_boxes(*boxes) if 0 < len(boxes) < _NAMED_COMMANDS else None
