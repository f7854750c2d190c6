"""Positions and rotations: absolute, relative with `~`, or along the gaze with `^`."""

import math
from typing import NamedTuple

from gymcraft._cells import cell_of
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.reader import Reader
from gymcraft.commands.running import Later
from gymcraft.commands.source import Point, Source
from gymcraft.commands.tree import argument_type
from gymcraft.world.level import Cell, Level

_FURTHEST = 30_000_000
_GAMES_HEIGHTS = range(-64, 320)


class _Part(NamedTuple):
    mark: str  # "~", "^" or nothing
    value: float

    def of(self, base: float) -> float:
        return self.value + base if self.mark else self.value


def is_loaded(level: Level, cell: Cell) -> bool:
    return all(0 <= cell[axis] - level.corner[axis] < level.size[axis] for axis in (0, 2))


def need_loaded(level: Level, cell: Cell, only_looks: bool = False) -> Cell:
    """Past the world's edge nothing is loaded. Over and under it there is air, in which nobody can build."""
    if not is_loaded(level, cell):
        raise CommandError("argument.pos.unloaded")
    heights = range(level.corner[1], level.corner[1] + level.size[1])
    if cell[1] not in heights and cell[1] not in _GAMES_HEIGHTS:
        raise CommandError("argument.pos.outofworld")
    if cell[1] not in heights and not only_looks:
        raise UnsupportedError(f"blocks beyond y {heights[0]} to {heights[-1]}")
    return cell


def need_room(level: Level, point: Point, key: str) -> Point:
    """For an entity to go to. `key` is the game's error for a place past its own limits."""
    if not all(
        abs(each) < limit for each, limit in zip(point, (_FURTHEST, 20_000_000, _FURTHEST), strict=True)
    ):
        raise CommandError(key)
    if not is_loaded(level, cell_of(point)):
        (x, _, z), (width, _, depth) = level.corner, level.size
        raise UnsupportedError(f"places beyond x {x} to {x + width - 1} and z {z} to {z + depth - 1}")
    return point


def facing(eyes: Point, target: Point) -> tuple[float, float]:
    """The yaw and the pitch."""
    dx, dy, dz = (there - here for there, here in zip(target, eyes, strict=True))
    return math.degrees(math.atan2(-dx, dz)), -math.degrees(math.atan2(dy, math.hypot(dx, dz)))


@argument_type("point")
def _point(reader: Reader, centred: str = "yes") -> Later:
    parts = _read_parts(reader, 3, "argument.pos3d.incomplete", False, bool(centred))
    return Later(lambda source: _place(parts, source))


@argument_type("any_cell")
def _any_cell(reader: Reader) -> Later:
    parts = _read_parts(reader, 3, "argument.pos3d.incomplete", True)
    return Later(lambda source: cell_of(_place(parts, source)))


@argument_type("cell")
def read_cell(reader: Reader, only_looks: str = "") -> Later:
    """One that is loaded."""
    anywhere = _any_cell(reader).resolve
    return Later(lambda source: need_loaded(source.level, anywhere(source), bool(only_looks)))


@argument_type("column")
def _column(reader: Reader) -> Later:
    x, z = _read_parts(reader, 2, "argument.pos2d.incomplete", True)
    return Later(lambda source: (math.floor(x.of(source.position[0])), math.floor(z.of(source.position[2]))))


@argument_type("rotation")
def _rotation(reader: Reader) -> Later:
    yaw, pitch = _read_parts(reader, 2, "argument.rotation.incomplete", False)
    return Later(lambda source: (yaw.of(source.yaw), pitch.of(source.pitch)))


def _read_parts(
    reader: Reader, count: int, incomplete: str, is_whole: bool, centred: bool = False
) -> list[_Part]:
    start, is_local, parts = reader.at, count == 3 and reader.peek() == "^", list[_Part]()
    for axis in range(count):
        if axis and not reader.take(" "):
            raise reader.error(incomplete, at=start)
        if not reader.peek():
            raise reader.error(f"argument.pos.missing.{'int' if is_whole else 'double'}")
        if (reader.peek() == "^") != is_local:
            raise reader.error("argument.pos.mixed", at=start if is_local else None)
        mark, first = reader.match("[~^]?"), reader.at
        value = (
            0.0 if reader.peek() in ("", " ") else reader.whole() if is_whole and not mark else reader.real()
        )
        is_bare = not mark and "." not in reader.text[first : reader.at]
        parts.append(_Part(mark, value + 0.5 * (centred and is_bare and axis != 1)))
    return parts


def _place(parts: list[_Part], source: Source) -> Point:
    if parts[0].mark != "^":
        x, y, z = (part.of(base) for part, base in zip(parts, source.position, strict=True))
        return x, y, z
    (x, y, z), (left, up, ahead) = source.anchor, (part.value for part in parts)
    # Rounded, or a quarter turn would leave a hair's breadth that floors into the next block.
    sin, cos, down, flat = (
        round(turn(math.radians(angle)), 15)
        for angle in (source.yaw, source.pitch)
        for turn in (math.sin, math.cos)
    )
    level = ahead * flat + up * down
    return x + left * cos - level * sin, y + up * flat - ahead * down, z + left * sin + level * cos
