"""Region files: the chunks of a folder of `r.X.Z.mca`, as NBT. Reading opens nothing for writing."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from gymcraft.formats import nbt
from gymcraft.formats.compression import MAX_BYTES, inflate, unpack_lz4
from gymcraft.util.errors import BadInputError

_SECTOR = 4096
_MAX_SECTORS = 255  # of a chunk; a larger one gets a file of its own
_GZIP, _ZLIB, _PLAIN, _LZ4, _CUSTOM, _EXTERNAL = 1, 2, 3, 4, 127, 128
_HEAD = struct.Struct(">iB")  # the length, which counts the next byte; the compression


def read_chunk(folder: Path, x: int, z: int) -> dict[str, Any] | None:
    """A chunk's NBT, or None if it was never saved. No file stays open, since a server may be running."""
    path = folder / f"r.{x >> 5}.{z >> 5}.mca"
    try:
        entry = _read(path, 4 * _header_index(x, z), 4)
        if not any(entry):
            return None
        sector = int.from_bytes(entry[:3])
        head = _read(path, sector * _SECTOR, _HEAD.size)
        if sector < 2 or len(head) < _HEAD.size:
            raise BadInputError("it lies outside the file")
        length, compression = _HEAD.unpack(head)
        if compression & _EXTERNAL:
            data = _read(folder / f"c.{x}.{z}.mcc", 0, MAX_BYTES + 1)
            if not data:
                raise BadInputError(f"its data is in c.{x}.{z}.mcc, which is missing")
        elif 1 <= length <= MAX_BYTES:  # old Spigot and Paper let a chunk run past the sectors of its entry
            data = _read(path, sector * _SECTOR + _HEAD.size, length - 1)
        else:
            raise BadInputError(f"its length is {length}")
        return nbt.loads(_unpack(compression & ~_EXTERNAL, data))
    except BadInputError as error:
        raise BadInputError(f"cannot read chunk {x}, {z} of {path}: {error}") from None


def pack(chunks: Iterable[dict[str, Any]]) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the files that hold these chunks. Equal chunks give equal bytes."""
    regions: dict[str, dict[int, bytes]] = {}
    for chunk in chunks:
        x, z, data = chunk["xPos"], chunk["zPos"], zlib.compress(nbt.dumps(chunk), 1)
        stored = _HEAD.pack(len(data) + 1, _ZLIB) + data
        if len(stored) > _MAX_SECTORS * _SECTOR:
            yield f"c.{x}.{z}.mcc", data
            stored = _HEAD.pack(1, _ZLIB | _EXTERNAL)
        regions.setdefault(f"r.{x >> 5}.{z >> 5}.mca", {})[_header_index(x, z)] = stored
    for name, places in regions.items():
        file = bytearray(2 * _SECTOR)  # where each chunk lies, and when it was saved
        for place, stored in places.items():
            sectors = -(-len(stored) // _SECTOR)
            struct.pack_into(">I", file, 4 * place, len(file) // _SECTOR << 8 | sectors)
            file += stored.ljust(sectors * _SECTOR, b"\0")
        yield name, bytes(file)


def _header_index(x: int, z: int) -> int:
    return (x & 31) + 32 * (z & 31)


def _read(path: Path, start: int, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            file.seek(start)
            return file.read(size)
    except FileNotFoundError:
        return b""
    except OSError as error:
        raise BadInputError(f"{path.name} does not open ({error.strerror})") from None


def _unpack(compression: int, data: bytes) -> bytes:
    if compression in (_GZIP, _ZLIB):
        return inflate(data)
    if compression == _LZ4:
        return unpack_lz4(data)
    if compression == _PLAIN:
        return data
    if compression == _CUSTOM:
        name = data[2 : 2 + int.from_bytes(data[:2])].decode("utf-8", "replace")
        raise BadInputError(f"a mod has compressed it in its own way ({name[:80]!r}); save it with deflate")
    raise BadInputError(f"its compression {compression} is unknown")
