"""Positions and rotations: absolute, relative with `~`, or along the line of sight with `^`."""

import math
import re
from typing import NamedTuple

from gymcraft.formats.commands.reader import StringReader
from gymcraft.formats.commands.source import CommandSource
from gymcraft.util.geometry import Point
from gymcraft.util.trigonometry import sin_cos

_PLAIN_CELL = re.compile(r"(-?[0-9]{1,9}) (-?[0-9]{1,9}) (-?[0-9]{1,9})(?![^ ])")


class Coordinate(NamedTuple):
    mark: str  # "~", "^" or nothing
    value: float

    def resolve(self, base: float) -> float:
        return self.value + base if self.mark else self.value


class Coordinates(NamedTuple):
    x: Coordinate
    y: Coordinate
    z: Coordinate

    def resolve(self, source: CommandSource) -> Point:
        if self.x.mark != "^":
            x, y, z = source.position
            return self.x.resolve(x), self.y.resolve(y), self.z.resolve(z)
        (x, y, z), (left, up, ahead) = source.anchor, (each.value for each in self)
        (sin, cos), (down, flat) = sin_cos(source.yaw), sin_cos(source.pitch)
        level = ahead * flat + up * down
        return x + left * cos - level * sin, y + up * flat - ahead * down, z + left * sin + level * cos


class ColumnCoordinates(NamedTuple):
    x: Coordinate
    z: Coordinate

    def resolve(self, source: CommandSource) -> tuple[int, int]:
        x, _, z = source.position
        return math.floor(self.x.resolve(x)), math.floor(self.z.resolve(z))


class Rotation(NamedTuple):
    yaw: Coordinate
    pitch: Coordinate

    def resolve(self, source: CommandSource) -> tuple[float, float]:
        return self.yaw.resolve(source.yaw), self.pitch.resolve(source.pitch)


def read_point(reader: StringReader, centred: bool = True) -> Coordinates:
    """If `centred`, a whole x or z means the middle of its block."""
    return Coordinates(*_read(reader, 3, "argument.pos3d.incomplete", is_integer=False, centred=centred))


def read_block_position(reader: StringReader) -> Coordinates:
    if plain := _PLAIN_CELL.match(reader.text, reader.at):  # a shortcut, since one command may have dozens
        reader.at = plain.end()
        return Coordinates(*[Coordinate("", float(int(each))) for each in plain.groups()])
    return Coordinates(*_read(reader, 3, "argument.pos3d.incomplete", is_integer=True))


def read_column(reader: StringReader) -> ColumnCoordinates:
    return ColumnCoordinates(*_read(reader, 2, "argument.pos2d.incomplete", is_integer=True))


def read_flat_point(reader: StringReader) -> Coordinates:
    """An x and a z, at the source's height."""
    x, z = _read(reader, 2, "argument.pos2d.incomplete", is_integer=False, centred=True)
    return Coordinates(x, Coordinate("~", 0.0), z)


def read_rotation(reader: StringReader) -> Rotation:
    return Rotation(*_read(reader, 2, "argument.rotation.incomplete", is_integer=False))


def _read(
    reader: StringReader, count: int, incomplete: str, *, is_integer: bool, centred: bool = False
) -> list[Coordinate]:
    start, is_local, parts = reader.at, count == 3 and reader.peek() == "^", list[Coordinate]()
    for axis in range(count):
        if axis and not reader.take(" "):
            raise reader.error(incomplete, at=start)
        if not reader.peek():
            raise reader.error(f"argument.pos.missing.{'int' if is_integer else 'double'}")
        if (reader.peek() == "^") != is_local:
            raise reader.error("argument.pos.mixed", at=start if is_local else None)
        mark, first = reader.match("[~^]?"), reader.at
        if reader.peek() in ("", " "):
            value = 0.0
        else:
            value = reader.integer() if is_integer and not mark else reader.decimal()
        if centred and (axis != 1 or count == 2) and not mark and "." not in reader.text[first : reader.at]:
            value += 0.5
        parts.append(Coordinate(mark, float(value)))
    return parts
