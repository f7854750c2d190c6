"""The lists of blocks. A kernel writes their wire bytes, many times faster than Python adds messages."""

import ctypes
import functools
import math
import struct
import threading
from typing import Annotated

from gymcraft.host.stage import Stage
from gymcraft.rules import Rules
from gymcraft.world.compiling import entry, kernel
from gymcraft.world.records import U8, Record, record
from gymcraft.world.scan import MAX_RADIUS, MAX_SEEN, Scan, look_around
from gymcraft.world.state import AGENT, World
from gymcraft.world.tables import MAX_BLOCKS

_LONGEST_ROW = 128


@record
class Snippet(Record):
    """One field of ProtoBlockView, with its tag."""

    length: U8
    data: Annotated[list[U8], 63]


@record
class Snippets(Record):
    names: Annotated[list[Snippet], MAX_BLOCKS]
    distances: Annotated[list[Snippet], MAX_RADIUS**2 + 1]  # by their squares


@record
class Page(Record):
    data: Annotated[list[U8], MAX_SEEN * _LONGEST_ROW]


@functools.cache
def _snippets(rules: Rules) -> Snippets:
    def snippet(data: bytes) -> Snippet:
        return Snippet.from_buffer_copy(struct.pack("64p", data))

    snippets = Snippets()
    for block in rules.blocks:
        snippets.names[block.id] = snippet(bytes([4 << 3 | 2, len(block.name)]) + block.name.encode())
    for square in range(len(snippets.distances)):
        snippets.distances[square] = snippet(struct.pack("<Bd", 5 << 3 | 1, math.sqrt(square)))
    return snippets


@kernel
def _write_int(page: Page, at: int, number: int, value: int) -> int:
    page.data[at] = number << 3
    for _ in range(9):  # a negative number takes all ten bytes
        if 0 <= value < 0x80:
            break
        at += 1
        page.data[at], value = value & 0x7F | 0x80, value >> 7
    page.data[at + 1] = value if value >= 0 else 1
    return at + 2


@kernel
def _write_snippet(page: Page, at: int, snippet: Snippet) -> int:
    for index in range(snippet.length):
        page.data[at + index] = snippet.data[index]
    return at + snippet.length


@entry
def _write_blocks(w: World, scan: Scan, only_watched: bool, snippets: Snippets, page: Page) -> int:
    agent = w.entities[AGENT]
    look_around(w, agent, scan, only_watched)
    x, y, z = math.floor(agent.x), math.floor(agent.y + agent.eye_height), math.floor(agent.z)
    at = 0
    for index in range(scan.count):
        cell, start = scan.found[index], at
        at = _write_int(page, at + 2, 1, x + cell.dx)
        at = _write_int(page, at, 2, y + cell.dy)
        at = _write_int(page, at, 3, z + cell.dz)
        at = _write_snippet(page, at, snippets.names[cell.block])
        at = _write_snippet(
            page, at, snippets.distances[cell.dx * cell.dx + cell.dy * cell.dy + cell.dz * cell.dz]
        )
        page.data[start], page.data[start + 1] = 1 << 3 | 2, at - start - 2
    return at


class _Pages(threading.local):
    def __init__(self) -> None:
        self.page = Page()


_pages = _Pages()


def _blocks(stage: Stage, only_watched: bool) -> bytes:
    page = _pages.page
    length = _write_blocks(stage.world, stage.scan, only_watched, _snippets(stage.level.rules), page)
    return ctypes.string_at(ctypes.addressof(page), length)


def nearby_blocks(stage: Stage) -> bytes:
    return _blocks(stage, False)


def interesting_blocks(stage: Stage) -> bytes:
    return _blocks(stage, True) if stage.level.side.watched_blocks else b""
