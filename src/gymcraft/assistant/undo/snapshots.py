"""Chunks as they were at one moment. A blob is a zip of `before/X.Z` and `after/X.Z`, each a chunk's NBT."""

import io
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.assistant.job import Job
from gymcraft.formats import nbt, region
from gymcraft.formats.chunk import FULL
from gymcraft.formats.cuts import read_id
from gymcraft.formats.save import Save

ChunkPos = tuple[int, int]

_TRIES = 3


def regions_of(job: Job, dimension: str) -> Path:
    return Save(job.game.need_folder("undo of blocks").world, dimension).regions


def snapshot(regions: Path, chunk: ChunkPos) -> bytes | None:
    """Its blocks and their contents as last saved, or None if it has not been generated."""
    for attempt in range(1, _TRIES + 1):
        try:
            data = region.read_chunk(regions, *chunk)
            break
        except BadInputError:  # the server may be writing it
            if attempt == _TRIES:
                raise
            time.sleep(0.1)
    if data is None or read_id(nbt.field(data, "Status", str, "empty")) != FULL:
        return None
    sections = [each for each in nbt.field(data, "sections", list) if "block_states" in each]
    kept = {key: data[key] for key in ("DataVersion", "Status", "block_entities") if key in data}
    return nbt.dumps(
        kept | {"sections": [{key: each[key] for key in ("Y", "block_states")} for each in sections]}
    )


def pack(snapshots: Iterable[tuple[str, ChunkPos, bytes]]) -> bytes:
    """Each comes with its moment: before or after."""
    blob = io.BytesIO()
    with zipfile.ZipFile(blob, "w", zipfile.ZIP_DEFLATED) as archive:
        for moment, (x, z), data in snapshots:
            archive.writestr(f"{moment}/{x}.{z}", data)
    return blob.getvalue()


def unpack(folder: Path, blobs: list[str]) -> Iterator[tuple[ChunkPos, bytes, bytes | None]]:
    """Each chunk before and, where that is known, after. One is in memory at a time."""
    try:
        for blob in blobs:
            with zipfile.ZipFile(folder / blob) as archive:
                names = set(archive.namelist())
                for name in sorted(
                    name.removeprefix("before/") for name in names if name.startswith("before/")
                ):
                    x, z = map(int, name.split("."))
                    after = archive.read(f"after/{name}") if f"after/{name}" in names else None
                    yield (x, z), archive.read(f"before/{name}"), after
    except (FileNotFoundError, zipfile.BadZipFile, zlib.error):
        raise GymCraftError("the saved blocks are missing or damaged") from None
