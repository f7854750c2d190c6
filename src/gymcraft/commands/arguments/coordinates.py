"""The arguments that give a position or a rotation, and the limits of the world for them."""

from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.execution import Later
from gymcraft.commands.parser.reader import ArgumentReader
from gymcraft.commands.parser.tree import argument_type
from gymcraft.formats.commands.coordinates import read_block_position, read_column, read_point, read_rotation
from gymcraft.util.geometry import Cell, Point, cell_of
from gymcraft.world.state.level import Level
from gymcraft.world.state.terrain_info import BIOME_CELL, BIOME_ROW, BIOMES

_FURTHEST = 30_000_000
_GAMES_HEIGHTS = range(-64, 320)


def is_loaded(level: Level, cell: Cell) -> bool:
    return all(0 <= cell[axis] - level.corner[axis] < level.size[axis] for axis in (0, 2))


def biome_at(level: Level, cell: Cell) -> str:
    x, z = (min((cell[axis] - level.corner[axis]) // BIOME_CELL, BIOME_ROW - 1) for axis in (0, 2))
    return f"minecraft:{BIOMES[level.header.land.biomes[x * BIOME_ROW + z]]}"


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


@argument_type("point")
def _point(reader: ArgumentReader, centred: str = "yes") -> Later:
    return Later(read_point(reader, centred=bool(centred)).resolve)


@argument_type("any_cell")
def _any_cell(reader: ArgumentReader) -> Later:
    coordinates = read_block_position(reader)
    return Later(lambda source: cell_of(coordinates.resolve(source)))


@argument_type("cell")
def read_cell(reader: ArgumentReader, only_looks: str = "") -> Later:
    """One that is loaded."""
    anywhere = _any_cell(reader).resolve
    return Later(lambda source: need_loaded(source.level, anywhere(source), bool(only_looks)))


@argument_type("column")
def _column(reader: ArgumentReader) -> Later:
    return Later(read_column(reader).resolve)


@argument_type("rotation")
def _rotation(reader: ArgumentReader) -> Later:
    return Later(read_rotation(reader).resolve)
