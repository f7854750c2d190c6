"""Blueprints of trees and buildings: ASCII layers side by side, the lowest first, with north at the top."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple


class ChestLoot(NamedTuple):
    item: str
    least: int
    most: int
    chance: float


class LegendEntry(NamedTuple):
    """What a letter stands for: a block, which may hold loot, or a mob."""

    block: str = ""
    loot: tuple[ChestLoot, ...] = ()
    mob: str = ""
    yields: bool = False  # it fills only air


class BlueprintCell(NamedTuple):
    dx: int
    dy: int
    dz: int
    mark: LegendEntry
    turns: int = 0  # clockwise quarter turns of the block itself


@dataclass(frozen=True, eq=False)
class Blueprint:
    """In a drawing `.` leaves a cell as it is and `_` is air. It is centred on its middle column."""

    drawing: str
    legend: Mapping[str, str | LegendEntry]
    lowest: int = -1  # the first layer's y, relative to standing height

    def spots(self) -> Iterator[BlueprintCell]:
        rows = [line.split() for line in self.drawing.strip().splitlines()]
        legend = {"_": "air", **self.legend}
        for dy, layer in enumerate(zip(*rows, strict=True), self.lowest):
            for dz, row in enumerate(layer, -(len(layer) // 2)):
                for dx, letter in enumerate(row, -(len(row) // 2)):
                    if letter != ".":
                        mark = legend[letter]
                        yield BlueprintCell(dx, dy, dz, LegendEntry(mark) if isinstance(mark, str) else mark)


class StructurePiece(NamedTuple):
    """A blueprint as part of a structure: rotated clockwise by quarter turns, then moved."""

    plan: Blueprint
    dx: int = 0
    dz: int = 0
    turns: int = 0

    def spots(self) -> Iterator[BlueprintCell]:
        for dx, dy, dz, mark, _ in self.plan.spots():
            for _ in range(self.turns):
                dx, dz = -dz, dx
            yield BlueprintCell(self.dx + dx, dy, self.dz + dz, mark, self.turns)
