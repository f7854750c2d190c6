"""Block positions (cells), exact positions (points), and helpers for both."""

import math
from collections.abc import Sequence

Cell = tuple[int, int, int]
Point = tuple[float, float, float]


def cell_of(point: Sequence[float]) -> Cell:
    return math.floor(point[0]), math.floor(point[1]), math.floor(point[2])


def centre(cell: Cell) -> Point:
    return cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5


def bottom_centre(cell: Cell) -> Point:
    """The centre of the cell's bottom face, which is the position of an entity standing in it."""
    return cell[0] + 0.5, cell[1], cell[2] + 0.5


def beside(cell: Cell) -> tuple[Cell, ...]:
    x, y, z = cell
    return (x + 1, y, z), (x, y, z + 1), (x - 1, y, z), (x, y, z - 1)


def above(cell: Cell, by: int = 1) -> Cell:
    return cell[0], cell[1] + by, cell[2]


def flat_distance(a: Point, b: Point) -> float:
    return math.hypot(a[0] - b[0], a[2] - b[2])
