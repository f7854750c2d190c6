"""Lets kernels write repeated protobuf fields as bytes, which is much faster than adding them in Python."""

import ctypes
import struct
import threading
from collections.abc import Iterable
from typing import Annotated

import numpy as np

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import U8, Record, lazy_zeros, record
from gymcraft.tasks.task_state import MAX_TASK_ENTITIES
from gymcraft.world.blocks.scan import MAX_SEEN
from gymcraft.world.state.records import SPARE_ENTITIES

_LONGEST_ROW = 192
_MAX_ROWS = max(MAX_SEEN, MAX_TASK_ENTITIES + SPARE_ENTITIES)


@record
class Snippet(Record):
    """Protobuf fields that were encoded in advance."""

    length: U8
    data: Annotated[list[U8], 63]


def fill_snippets(snippets: list[Snippet], contents: Iterable[bytes]) -> None:
    for index, content in enumerate(contents):
        snippets[index] = Snippet.from_buffer_copy(struct.pack("64p", content))


@record
class WireBuffer(Record):
    length: int
    data: Annotated[list[U8], _MAX_ROWS * _LONGEST_ROW]


class WireBuffers(threading.local):
    """One buffer for each thread, with `text` as a view of its bytes."""

    def __init__(self) -> None:
        self.buffer = lazy_zeros(WireBuffer)
        size, offset = WireBuffer.data.size, WireBuffer.data.offset  # type: ignore[attr-defined]
        self.text = memoryview((ctypes.c_char * size).from_buffer(self.buffer, offset))


local = WireBuffers()


@kernel
def put_bytes(buffer: WireBuffer, value: int, count: int) -> None:
    """Writes the lowest `count` bytes of a number, little-endian."""
    for index in range(count):
        buffer.data[buffer.length + index] = value >> 8 * index
    buffer.length += count


@kernel
def put_int(buffer: WireBuffer, number: int, value: int) -> None:
    put_bytes(buffer, number << 3, 1)
    for _ in range(9):  # a negative number takes all ten bytes
        if 0 <= value < 0x80:
            break
        put_bytes(buffer, value | 0x80, 1)
        value >>= 7
    put_bytes(buffer, value if value >= 0 else 1, 1)


@kernel
def put_double(buffer: WireBuffer, number: int, value: float) -> None:
    put_bytes(buffer, number << 3 | 1, 1)
    put_bytes(buffer, np.float64(value).view(np.int64), 8)  # type: ignore[arg-type]


@kernel
def put_float(buffer: WireBuffer, number: int, value: float) -> None:
    put_bytes(buffer, number << 3 | 5, 1)
    put_bytes(buffer, np.float32(value).view(np.int32), 4)  # type: ignore[arg-type]


@kernel
def put_snippet(buffer: WireBuffer, snippet: Snippet) -> None:
    at = buffer.length
    for index in range(snippet.length):
        buffer.data[at + index] = snippet.data[index]
    buffer.length = at + snippet.length


@kernel
def open_field(buffer: WireBuffer, number: int) -> int:
    """Begins a message or string. Its length always takes two bytes, which protobuf allows."""
    put_bytes(buffer, number << 3 | 2, 3)
    return buffer.length


@kernel
def close_field(buffer: WireBuffer, start: int) -> None:
    buffer.data[start - 2], buffer.data[start - 1] = buffer.length - start | 0x80, buffer.length - start >> 7
