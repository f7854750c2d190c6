"""Decompresses gzip, zlib, zip entries and LZ4, with a limit on the output size."""

import struct
import zipfile
import zlib

import lz4.block
import xxhash

from gymcraft.util.errors import BadInputError

MAX_BYTES = 32 << 20  # of one file or chunk, unpacked

_LZ4_HEAD = struct.Struct("<8sBIII")  # magic, method and level, packed size, size, checksum
_LZ4_STORED, _LZ4_PACKED = 0x10, 0x20
_LZ4_SEED = 0x9747B28C
_TOO_LARGE = f"NBT may unpack to at most {MAX_BYTES >> 20} MiB"


def inflate(data: bytes) -> bytes:
    """Unpacks gzip or zlib."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        plain = stream.decompress(data, MAX_BYTES + 1)
    except zlib.error as error:
        raise BadInputError(f"the compressed data is damaged ({error})") from None
    if len(plain) > MAX_BYTES:
        raise BadInputError(_TOO_LARGE)
    if not stream.eof:
        raise BadInputError("the compressed data is cut short")
    return plain


def unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Reads at most the size that the entry declares, which the caller has checked."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # The game reads no other compression, and no other can be stopped at a size.
        raise BadInputError(f"{entry.filename} is neither stored nor deflated")
    with archive.open(entry) as file:
        return file.read(entry.file_size)


def unpack_lz4(data: bytes) -> bytes:
    """Unpacks the block stream of lz4-java, which is not LZ4's frame format. An empty block ends it."""
    plain, at = bytearray(), 0
    while at + _LZ4_HEAD.size <= len(data):
        magic, token, packed_size, size, checksum = _LZ4_HEAD.unpack_from(data, at)
        if magic != b"LZ4Block" or token & 0xF0 not in (_LZ4_STORED, _LZ4_PACKED):
            raise BadInputError("the LZ4 data is damaged (a block has a wrong header)")
        if size == 0:
            return bytes(plain)
        if len(plain) + size > MAX_BYTES:
            raise BadInputError(_TOO_LARGE)
        at += _LZ4_HEAD.size + packed_size
        block = data[at - packed_size : at]
        try:
            block = lz4.block.decompress(block, size) if token & _LZ4_PACKED else block
        except lz4.block.LZ4BlockError:
            raise BadInputError("the LZ4 data is damaged (a block does not unpack)") from None
        if len(block) != size or xxhash.xxh32_intdigest(block, _LZ4_SEED) & 0x0FFFFFFF != checksum:
            raise BadInputError("the LZ4 data is damaged (a checksum is wrong)")
        plain += block
    raise BadInputError("the LZ4 data is cut short")
