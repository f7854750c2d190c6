"""Places blocks as structure files in the world's folder. That needs neither a save nor a reload."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gymcraft.formats import structure
from gymcraft.formats.block_volume import MAX_CELLS
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.dialect import Dialect
from gymcraft.util.files import make_folders, missing_folders, remove_folders, write_atomically

_MAX_BLOCKS = 65_536  # in one file, which the server places within one tick
_MAX_WIDTH = 224  # so that a file needs at most 256 chunks


def split_into_templates(blocks: BlockMap, cells: CellSet) -> Iterator[CellSet]:
    """Splits cells into files. Adjacent chunks stay together, so both halves of a bed are placed at once."""
    waiting, versions = cells.chunks(), blocks.data_versions
    while waiting:
        group = [min(waiting)]
        waiting.remove(group[0])
        for x, z in group:  # which grows meanwhile
            for beside in ((x - 1, z), (x + 1, z), (x, z - 1), (x, z + 1)):
                if beside in waiting and versions.get(beside) == versions.get((x, z)):
                    waiting.remove(beside)
                    group.append(beside)
        yield from _split_to_fit(cells.in_chunks(set(group)))


@contextmanager
def template_file(world: Path, dialect: Dialect, blocks: BlockMap, cells: CellSet) -> Iterator[str]:
    """Yields the template's id. It is new each time, since the server caches templates."""
    name = f"undo_{uuid.uuid4().hex}"
    path = world / "generated" / "gymcraft" / dialect.generated_structures / f"{name}.nbt"
    data_version = blocks.data_versions.get(min(cells.chunks()), dialect.data_version)
    new_folders = missing_folders(path)
    try:
        make_folders(path.parent)
        write_atomically(path, structure.dumps(blocks.only(cells).to_volume(cells.bounds()), data_version))
        yield f"gymcraft:{name}"
    finally:
        path.unlink(missing_ok=True)
        remove_folders(path, new_folders)


def _split_to_fit(cells: CellSet) -> Iterator[CellSet]:
    box = cells.bounds()
    (width, _, depth), (x, y, z) = box.size, box.high
    if len(cells) <= _MAX_BLOCKS and max(width, depth) <= _MAX_WIDTH and box.volume <= MAX_CELLS // 4:
        yield cells
        return
    # Never between floors, so that doors and plants stay whole.
    middle = (x - width // 2, y, z) if width >= depth else (x, y, z - depth // 2)
    first = cells & CellSet.of_boxes(BoundingBox(box.low, middle))
    yield from _split_to_fit(first)
    yield from _split_to_fit(cells - first)
