"""Names blocks and their contents for people and models."""

from collections import Counter

from gymcraft.assistant.job import Job
from gymcraft.assistant.translations import join_phrases
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.blocks.kinds import items_in, may_hold_items
from gymcraft.remote.world.geometry import format_position
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell

_KINDS_SHOWN, _SHOWN_IN_FULL, _MAX_POSITIONS = 3, 4, 24


def full_containers(blocks: BlockMap, among: CellSet) -> list[Cell]:
    """The containers that hold items, or may."""
    return sorted(
        cell
        for cell, data in blocks.data.items()
        if cell in among and may_hold_items(blocks[cell] or UNKNOWN, data)
    )


def describe_block(job: Job, blocks: BlockMap, cell: Cell) -> str:
    """Such as "chest at 3 71 3 (5 diamond)"."""
    state, items = blocks[cell] or UNKNOWN, items_in(blocks.data.get(cell))
    name = job.phrase("unknown_block") if state == UNKNOWN else short(state.name)
    at = format_position(cell)
    if items:
        return job.phrase("container_at", name=name, at=at, items=describe_counts(job, items))
    return job.phrase("block_at", name=name, at=at)


def describe_blocks(job: Job, blocks: BlockMap, cells: list[Cell]) -> str:
    """The first few in full, and then the positions of the others."""
    parts = [describe_block(job, blocks, cell) for cell in cells[:_SHOWN_IN_FULL]]
    if others := describe_positions(job, CellSet.of(cells[_SHOWN_IN_FULL:])):
        shown = join_phrases(others[:_MAX_POSITIONS], job.language, left_out=len(others) - _MAX_POSITIONS)
        parts.append(job.phrase("others_at", positions=shown))
    return join_phrases(parts, job.language)


def describe_kinds(job: Job, blocks: BlockMap, cells: CellSet) -> str:
    """Such as "120 oak_planks, 4 torch"."""
    names = Counter[str]()
    for state, count in blocks.states(cells).items():
        names[job.phrase("unknown_block") if state == UNKNOWN else state.name] += count
    return describe_counts(job, names)


def describe_counts(job: Job, counts: Counter[str]) -> str:
    parts = [f"{count} {short(name)}" for name, count in counts.most_common(_KINDS_SHOWN)]
    if len(counts) > _KINDS_SHOWN:
        parts.append(job.phrase("more_kinds", count=len(counts) - _KINDS_SHOWN))
    return job.phrase("comma").join(parts)


def describe_positions(job: Job, cells: CellSet) -> list[str]:
    """Every position, with neighbours joined into boxes."""
    return [format_position(box.low) if box.volume == 1 else describe_box(job, box) for box in cells.boxes()]


def describe_box(job: Job, box: BoundingBox) -> str:
    return job.phrase("from_to", low=format_position(box.low), high=format_position(box.high))
