"""Scenes that start from a user's own save, or from a structure file."""

import functools
import os
from numbers import Integral
from pathlib import Path

from gymcraft.formats import structure
from gymcraft.formats.block_volume import BlockVolume
from gymcraft.tasks.scene import DEFAULT_RULES, GameRules, Placement, Scene, SceneFile, is_cell
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import Cell

MAX_WIDTH = 256  # a world stores biomes only up to this width


def from_save(
    folder: str | os.PathLike[str],
    corner: Cell,
    opposite: Cell,
    *placements: Placement,
    start: Cell,
    dimension: str = "overworld",
    game_rules: GameRules = DEFAULT_RULES,
    time_of_day: int = 1000,
) -> Scene:
    """A scene copied from a box of a save, with the agent's feet in `start`.

    The corners and `start` are in the save's coordinates, which the world keeps.
    """
    corner, opposite, start = _cell("corner", corner), _cell("opposite", opposite), _cell("start", start)
    x0, y0, z0 = (min(a, b) - at for a, b, at in zip(corner, opposite, start, strict=True))
    x1, y1, z1 = (max(a, b) - at for a, b, at in zip(corner, opposite, start, strict=True))
    if max(x0, y0, z0) > 0 or min(x1, y1, z1) < 0:
        raise BadInputError(f"start {start} lies outside the box from {corner} to {opposite}")
    if max(x1 - x0, z1 - z0) >= MAX_WIDTH or y1 - y0 >= 4096:
        size = f"{x1 - x0 + 1} x {y1 - y0 + 1} x {z1 - z0 + 1}"
        raise BadInputError(f"a box from a save is at most {MAX_WIDTH} wide and 4,096 high, not {size}")
    low, source = (x0, y0, z0), SceneFile(_path(folder), (x0, y0, z0), dimension)
    return Scene(low, (x1, y1, z1), placements, start, True, game_rules, time_of_day, source=source)


def from_structure(
    file: str | os.PathLike[str],
    *placements: Placement,
    at: Cell = (2, 0, 2),
    margin: int = 8,
    game_rules: GameRules = DEFAULT_RULES,
    time_of_day: int = 1000,
) -> Scene:
    """Placements on flat grass with a structure, whose lowest corner is in the cell `at`.

    The world reaches `margin` blocks beyond the structure and the agent, sideways and upwards.
    """
    if not isinstance(margin, Integral) or margin < 0:
        raise BadInputError(f"margin is a whole number from 0 up, not {margin!r:.80}")
    source = SceneFile(_path(file), _cell("at", at))
    (x, y, z), size = source.corner, read_structure(source.path).size
    low = min(x, 0) - margin, min(y - 1, -4), min(z, 0) - margin
    high = (
        max(x + size[0] - 1, 0) + margin,
        max(y + size[1] - 1, 1) + margin,
        max(z + size[2] - 1, 0) + margin,
    )
    return Scene(low, high, placements, game_rules=game_rules, time_of_day=time_of_day, source=source)


def read_structure(path: Path) -> BlockVolume:
    return _read_structure(path, file_stamp(path))


def file_stamp(path: Path) -> tuple[int, int] | None:
    """A cache key that changes when the file does."""
    try:
        stat = path.stat()
    except OSError:
        return None
    return stat.st_mtime_ns, stat.st_size


@functools.lru_cache(maxsize=4)
def _read_structure(path: Path, stamp: object) -> BlockVolume:
    return structure.read(path)


def _path(given: str | os.PathLike[str]) -> Path:
    if not isinstance(given, str | os.PathLike) or "\0" in os.fspath(given):
        raise BadInputError(f"{given!r:.80} is not a path")
    return Path(os.path.expanduser(given)).absolute()  # noqa: PTH111 (Path's own raises for an unknown user)


def _cell(name: str, cell: Cell) -> Cell:
    if not is_cell(cell):
        raise BadInputError(f"{name} is three whole numbers within the world border, not {cell!r:.80}")
    return int(cell[0]), int(cell[1]), int(cell[2])
