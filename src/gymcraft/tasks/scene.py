"""What a task's world starts with, as data. Cells count from the agent's own, which is (0, 0, 0)."""

from dataclasses import dataclass
from typing import NamedTuple

Cell = tuple[int, int, int]


class Fill(NamedTuple):
    """One block in a cell, or in the whole box from `start` to `end`."""

    block: str
    start: Cell
    end: Cell | None = None


class Scatter(NamedTuple):
    """Blocks in empty cells of a box, chosen by the seed, and never in the agent's column."""

    block: str
    amount: int
    start: Cell
    end: Cell


class Give(NamedTuple):
    """A stack in a slot of the agent's, or of the chest in `cell`."""

    item: str
    amount: int
    slot: int
    cell: Cell | None = None


class Drop(NamedTuple):
    item: str
    amount: int
    cell: Cell


class Spawn(NamedTuple):
    entity: str
    cell: Cell


Placement = Fill | Scatter | Give | Drop | Spawn


@dataclass(frozen=True)
class Scene:
    """The world is the box from `low` to `high`. Placements are made in order."""

    low: Cell
    high: Cell
    placements: tuple[Placement, ...]
    origin: Cell = (0, 64, 0)  # the agent's cell, in the world's coordinates
    backpack: bool = True


def meadow(radius: int, height: int, *placements: Placement, backpack: bool = True) -> Scene:
    """Placements on the game's flat world: grass, two layers of dirt, and bedrock."""
    ground = (
        Fill("bedrock", (-radius, -4, -radius), (radius, -4, radius)),
        Fill("dirt", (-radius, -3, -radius), (radius, -2, radius)),
        Fill("grass_block", (-radius, -1, -radius), (radius, -1, radius)),
    )
    return Scene((-radius, -4, -radius), (radius, height, radius), ground + placements, backpack=backpack)
