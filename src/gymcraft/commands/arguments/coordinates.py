"""The arguments that give a position or a rotation, and the limits of the world for them."""

from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.formats.commands.coordinates import (
    Coordinate,
    read_block_position,
    read_column,
    read_flat_point,
    read_point,
    read_rotation,
)
from gymcraft.util.geometry import Cell, Point, cell_of
from gymcraft.world.state.level import Level
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, BIOMES

_MAX_COORDINATES = (30_000_000, 20_000_000, 30_000_000)
_MAX_FLOAT = 3.4e38
_BUILD_HEIGHTS = range(-64, 320)


def is_loaded(level: Level, cell: Cell) -> bool:
    return all(0 <= cell[axis] - level.corner[axis] < level.size[axis] for axis in (0, 2))


def biome_at(level: Level, cell: Cell) -> str:
    x, z = (min((cell[axis] - level.corner[axis]) // BIOME_CELL, BIOME_ROW - 1) for axis in (0, 2))
    return f"minecraft:{BIOMES[level.header.land.biomes[x * BIOME_ROW + z]]}"


def require_loaded(level: Level, cell: Cell, only_looks: bool = False) -> Cell:
    """Fails beyond the world's edge. Above and below the world is air, which can only be read."""
    if not is_loaded(level, cell):
        raise CommandError("argument.pos.unloaded")
    heights = range(level.corner[1], level.corner[1] + level.size[1])
    if cell[1] not in heights and cell[1] not in _BUILD_HEIGHTS:
        raise CommandError("argument.pos.outofworld")
    if cell[1] not in heights and not only_looks:
        raise UnsupportedError(f"blocks beyond y {heights[0]} to {heights[-1]}")
    return cell


def require_in_bounds(level: Level, point: Point, key: str) -> None:
    """Checks a destination for an entity. `key` is the error for one beyond the game's own limits."""
    if not all(abs(each) < limit for each, limit in zip(point, _MAX_COORDINATES, strict=True)):
        raise CommandError(key)
    if not is_loaded(level, cell_of(point)):
        (x, _, z), (width, _, depth) = level.corner, level.size
        raise UnsupportedError(f"places beyond x {x} to {x + width - 1} and z {z} to {z + depth - 1}")


@argument_type("point")
def _point(reader: ArgumentReader, centred: str = "yes") -> Deferred:
    return Deferred(read_point(reader, centred=bool(centred)).resolve)


@argument_type("flat_point")
def _flat_point(reader: ArgumentReader) -> Deferred:
    coordinates = read_flat_point(reader)
    return Deferred(lambda source: coordinates.resolve(source)[::2])


@argument_type("any_cell")
def _any_cell(reader: ArgumentReader) -> Deferred:
    coordinates = read_block_position(reader)
    return Deferred(lambda source: cell_of(coordinates.resolve(source)))


@argument_type("cell")
def read_cell(reader: ArgumentReader, only_looks: str = "") -> Deferred:
    """A block position that must be loaded."""
    resolve = _any_cell(reader).resolve
    return Deferred(lambda source: require_loaded(source.level, resolve(source), bool(only_looks)))


@argument_type("column")
def _column(reader: ArgumentReader) -> Deferred:
    return Deferred(read_column(reader).resolve)


@argument_type("rotation")
def _rotation(reader: ArgumentReader) -> Deferred:
    return Deferred(read_rotation(reader).resolve)


@argument_type("angle")
def _angle(reader: ArgumentReader) -> Deferred:
    if not reader.peek():
        raise reader.error("argument.angle.incomplete")
    mark = reader.match("~?")
    yaw = Coordinate(mark, 0.0 if reader.peek() in ("", " ") else reader.decimal())
    if not abs(yaw.value) <= _MAX_FLOAT:
        raise reader.error("argument.angle.invalid")
    return Deferred(lambda source: (yaw.resolve(source.yaw) + 180) % 360 - 180)
