"""Finds the entities near another one in a world that has few, without reading any that are further away.

The world is cut into strips along x and along z, which repeat after a while. Each strip has a mask with a bit
for every row of the entities' table that lies in it. The tick keeps the masks up to date as entities move.
"""

import math

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.intrinsics import trailing_zeros
from gymcraft.jit.structs import clear
from gymcraft.world.state.caches import MASK_ROWS, STRIPS
from gymcraft.world.state.entity_index import FEW_ENTITIES
from gymcraft.world.state.records import World
from gymcraft.world.tables.schema import GOLEM, PLAYER, VILLAGER

ALL_ROWS = -1
MAX_WIDTH = 1.5  # of the entities in a grid
_STRIP_WIDTH = 4


@kernel
def has_row(mask: int, index: int) -> bool:
    """The sign bit of a mask stands for all rows from MASK_ROWS on."""
    return mask >> min(index, MASK_ROWS) & 1 != 0


@kernel
def next_row(mask: int, index: int) -> int:
    """The first row of a mask from `index` on. If there is none, it lies beyond MASK_ROWS."""
    return index + trailing_zeros(mask >> min(index, MASK_ROWS))  # type: ignore[no-any-return]


@kernel
def rows_in_use(w: World) -> int:
    """A mask of the rows up to `entity_count`, as far as they have a bit of their own."""
    return ~(-1 << min(w.header.entity_count, MASK_ROWS))


@kernel
def _strip_at(position: float) -> int:
    return math.floor(position * (1 / _STRIP_WIDTH)) & STRIPS - 1


@kernel
def _add(w: World, index: int) -> None:
    x, z = _strip_at(w.entities[index].x), _strip_at(w.entities[index].z)
    w.grid.by_x[x] |= 1 << index
    w.grid.by_z[z] |= 1 << index
    w.grid.strips[index] = x * STRIPS + z


@kernel
def update_grid(w: World, index: int) -> None:
    """Call it after an entity has moved."""
    e, grid = w.entities[index], w.grid
    if grid.is_valid and grid.strips[index] != _strip_at(e.x) * STRIPS + _strip_at(e.z):
        grid.by_x[grid.strips[index] // STRIPS] &= ~(1 << index)
        grid.by_z[grid.strips[index] % STRIPS] &= ~(1 << index)
        _add(w, index)


@kernel
def build_grid(w: World) -> None:
    """The grid stays invalid if the world has too many entities, or one that is too wide."""
    count = w.header.entity_count
    while MASK_ROWS < count <= FEW_ENTITIES and w.entities[count - 1].id == 0:
        count -= 1
    clear(w.grid)
    w.grid.is_valid = count <= MASK_ROWS
    for index in range(count if w.grid.is_valid else 0):
        e = w.entities[index]
        w.grid.unused |= int(e.id == 0) << index
        if e.id != 0:
            w.grid.is_valid &= e.width <= MAX_WIDTH
            w.grid.living |= int(e.living) << index
            w.grid.prey |= int(w.tables.entities[e.type].mind in (PLAYER, VILLAGER, GOLEM)) << index
            w.grid.items |= int(e.type == w.tables.item_type) << index
            _add(w, index)


@kernel_inlined
def rows_near(w: World, index: int, distance: int, among: int) -> int:
    """A mask with every other row of `among` whose centre is within an even `distance` along both x and z."""
    e, grid, along_x, along_z = w.entities[index], w.grid, 0, 0
    if not grid.is_valid:
        return ALL_ROWS
    x, z = _strip_at(e.x - distance), _strip_at(e.z - distance)
    for step in range(2 * distance // _STRIP_WIDTH + 1):
        along_x |= grid.by_x[x + step & STRIPS - 1]
        along_z |= grid.by_z[z + step & STRIPS - 1]
    return along_x & along_z & among & ~(1 << index)
