"""The records with which a world saves time and memory. They are no part of its state, and never stored."""

from typing import Annotated

from gymcraft.jit.structs import I64, U8, U16, Record, record

PALETTE_SIZE = 256
MASK_ROWS = 63  # the rows of entities that have a bit of their own in a mask
STRIPS = 16
THINK_TICKS = 10  # between two updates of a mob's AI


@record
class PaletteEntry(Record):
    state: U16
    flags: U16  # as in Tables.flags


@record
class Palette(Record):
    count: int
    entries: Annotated[list[PaletteEntry], PALETTE_SIZE]
    lights: Annotated[list[U8], PALETTE_SIZE]


@record
class RestingEntities(Record):
    """Masks with a bit for each row of `World.entities`: see state/resting.py."""

    rows: I64
    apart: I64  # they touched nobody at the start of this tick
    due: I64  # awake for this tick's AI alone
    unvisited: I64  # while entities move, those whose turn is still to come
    flammable: I64  # undead under the open sky
    thinking: Annotated[list[I64], THINK_TICKS]  # by the tick, modulo THINK_TICKS
    since: Annotated[list[U8], MASK_ROWS]  # the lowest byte of the tick in which each came to rest


@record
class EntityGrid(Record):
    """See state/entity_grid.py."""

    is_valid: bool
    living: I64
    prey: I64  # players, villagers and golems, whom monsters attack
    items: I64
    unused: I64
    strips: Annotated[list[U8], MASK_ROWS]  # that each row lies in: along x, times STRIPS, plus along z
    by_x: Annotated[list[I64], STRIPS]
    by_z: Annotated[list[I64], STRIPS]
