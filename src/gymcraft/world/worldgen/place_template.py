"""Placing a template: a tree, or a structure with its chest loot and mobs."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.blocks.set_block import container_at
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import next_float, next_int
from gymcraft.world.tables.rows import AIR, RowRange
from gymcraft.world.worldgen.rows import FOLIAGE, MOB, STOCKED, TerrainRows


@kernel
def _fill_chest(w: World, rows: TerrainRows, loot: RowRange, x: int, y: int, z: int) -> None:
    index = container_at(w, x, y, z)
    if index == NONE:
        return
    container = w.containers[index]
    for place in range(loot.start, loot.stop):
        row, stack = rows.loot[place], container.slots[next_int(w, 0, container.size - 1)]
        if stack.item == 0 and next_float(w) < row.chance:
            stack.item, stack.count = row.item, next_int(w, row.least, row.most)


@kernel
def place_template(w: World, rows: TerrainRows, template: int, x: int, y: int, z: int) -> None:
    """Uses a random rotation. Cells outside the world are skipped, and neighbours are not updated."""
    turns = next_int(w, 0, 3)
    cos, sin = (1, 0, -1, 0)[turns], (0, 1, 0, -1)[turns]
    for place in range(rows.templates[template].start, rows.templates[template].stop):
        cell = rows.cells[place]
        cx, cy, cz = x + cell.dx * cos - cell.dz * sin, y + cell.dy, z + cell.dx * sin + cell.dz * cos
        mark, index = rows.marks[cell.mark], cell_index(w, cx, cy, cz)
        if index == NONE or (mark.kind == FOLIAGE and w.blocks[index] != AIR):
            continue
        if mark.kind == MOB:
            spawn(w, mark.subject[0], cx + 0.5, cy, cz + 0.5)
        else:
            w.blocks[index] = mark.subject[turns]
            if mark.kind == STOCKED:
                _fill_chest(w, rows, mark.loot, cx, cy, cz)
