"""Lets kernels write lists as wire bytes, many times faster than Python adds messages to them."""

import ctypes
import struct
import threading
from collections.abc import Iterable
from typing import Annotated

import numpy as np

from gymcraft.jit.decorators import kernel
from gymcraft.jit.structs import U8, Record, record
from gymcraft.world.blocks.scan import MAX_SEEN

_LONGEST_ROW = 128


@record
class Snippet(Record):
    """Fields that were encoded beforehand."""

    length: U8
    data: Annotated[list[U8], 63]


def fill_snippets(snippets: list[Snippet], contents: Iterable[bytes]) -> None:
    for index, content in enumerate(contents):
        snippets[index] = Snippet.from_buffer_copy(struct.pack("64p", content))


@record
class WireBuffer(Record):
    length: int
    data: Annotated[list[U8], MAX_SEEN * _LONGEST_ROW]


class WireBuffers(threading.local):
    """Each thread's own page."""

    def __init__(self) -> None:
        self.page = WireBuffer()
        size, offset = WireBuffer.data.size, WireBuffer.data.offset  # type: ignore[attr-defined]
        self.text = memoryview((ctypes.c_char * size).from_buffer(self.page, offset))


desk = WireBuffers()


@kernel
def put_bytes(page: WireBuffer, value: int, count: int) -> None:
    """The lowest bytes of a number, the lowest first."""
    for index in range(count):
        page.data[page.length + index] = value >> 8 * index
    page.length += count


@kernel
def put_int(page: WireBuffer, number: int, value: int) -> None:
    put_bytes(page, number << 3, 1)
    for _ in range(9):  # a negative number takes all ten bytes
        if 0 <= value < 0x80:
            break
        put_bytes(page, value | 0x80, 1)
        value >>= 7
    put_bytes(page, value if value >= 0 else 1, 1)


@kernel
def put_double(page: WireBuffer, number: int, value: float) -> None:
    put_bytes(page, number << 3 | 1, 1)
    put_bytes(page, np.float64(value).view(np.int64), 8)  # type: ignore[arg-type]


@kernel
def put_float(page: WireBuffer, number: int, value: float) -> None:
    put_bytes(page, number << 3 | 5, 1)
    put_bytes(page, np.float32(value).view(np.int32), 4)  # type: ignore[arg-type]


@kernel
def put_snippet(page: WireBuffer, snippet: Snippet) -> None:
    at = page.length
    for index in range(snippet.length):
        page.data[at + index] = snippet.data[index]
    page.length = at + snippet.length


@kernel
def open_field(page: WireBuffer, number: int) -> int:
    """Begins a message or text. Its length takes two bytes, which protobuf allows for a short one too."""
    put_bytes(page, number << 3 | 2, 3)
    return page.length


@kernel
def close_field(page: WireBuffer, start: int) -> None:
    page.data[start - 2], page.data[start - 1] = page.length - start | 0x80, page.length - start >> 7
