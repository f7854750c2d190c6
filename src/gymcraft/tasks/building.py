"""Turns a scene into rows, and builds a world from them in one kernel."""

from typing import Annotated

from gymcraft._errors import BadInputError
from gymcraft.rules import Rules
from gymcraft.tasks.scene import Cell, Drop, Fill, Give, Placement, Scatter, Scene, Spawn
from gymcraft.world.blocks import container_at, set_block
from gymcraft.world.chance import roll
from gymcraft.world.compiling import entry, kernel
from gymcraft.world.entities import spawn
from gymcraft.world.grid import block_of, cell_index, state_at
from gymcraft.world.records import Record, clear, record
from gymcraft.world.stacks import new_container
from gymcraft.world.state import AGENT, BACKPACK, GRID, NONE, World
from gymcraft.world.tables import AIR

MAX_PLACEMENTS = 256

_FILL, _SCATTER, _GIVE, _STOCK, _DROP, _SPAWN = range(6)


@record
class PlacementRow(Record):
    kind: int
    subject: int  # a block state, an item or an entity type
    count: int
    slot: int
    low: Annotated[list[int], 3]
    high: Annotated[list[int], 3]


@record
class SceneRows(Record):
    origin: Annotated[list[int], 3]
    agent_type: int
    agent_slots: int
    count: int
    rows: Annotated[list[PlacementRow], MAX_PLACEMENTS]


def absolute(origin: Cell, cell: Cell) -> Cell:
    return origin[0] + cell[0], origin[1] + cell[1], origin[2] + cell[2]


def scene_rows(scene: Scene, agent_type: int, rules: Rules) -> SceneRows:
    if len(scene.placements) > MAX_PLACEMENTS:
        raise BadInputError(f"a scene has at most {MAX_PLACEMENTS} placements, not {len(scene.placements)}")
    rows = SceneRows(scene.origin, agent_type, GRID if scene.backpack else BACKPACK, len(scene.placements))
    for index, placement in enumerate(scene.placements):
        *numbers, start, end = _numbers(placement, rules)
        low, high = tuple(map(min, start, end)), tuple(map(max, start, end))
        if any(a < b for a, b in zip(low + scene.high, scene.low + high, strict=True)):
            raise BadInputError(f"{placement} lies outside the scene, which is {scene.low} to {scene.high}")
        rows.rows[index] = PlacementRow(*numbers, absolute(scene.origin, low), absolute(scene.origin, high))  # type: ignore[arg-type]
    return rows


def _numbers(placement: Placement, rules: Rules) -> tuple[int, int, int, int, Cell, Cell]:
    match placement:
        case Fill(block, start, end):
            return _FILL, rules.parse_state(block), 0, 0, start, end or start
        case Scatter(block, amount, start, end):
            return _SCATTER, rules.parse_state(block), amount, 0, start, end
        case Give(item, amount, slot, cell):
            if not 0 <= slot < GRID:
                raise BadInputError(f"{placement} names a slot that does not exist")
            at = cell or (0, 0, 0)
            return _STOCK if cell else _GIVE, rules.items[item].id, amount, slot, at, at
        case Drop(item, amount, cell):
            return _DROP, rules.items[item].id, amount, 0, cell, cell
        case Spawn(entity, cell):
            return _SPAWN, rules.entities[entity].id, 0, 0, cell, cell


@kernel
def _fill(w: World, row: PlacementRow) -> None:
    joins = block_of(w, row.subject).joins != 0
    for x in range(row.low[0], row.high[0] + 1):
        for z in range(row.low[2], row.high[2] + 1):
            for y in range(row.low[1], row.high[1] + 1):
                if joins:
                    set_block(w, x, y, z, row.subject)
                else:
                    w.blocks[cell_index(w, x, y, z)] = row.subject


@kernel
def _pick(w: World, row: PlacementRow, axis: int) -> int:
    return row.low[axis] + int(roll(w) * (row.high[axis] - row.low[axis] + 1))


@kernel
def _scatter(w: World, row: PlacementRow, agent_x: int, agent_z: int) -> None:
    placed = 0
    for _ in range(1000 * row.count):  # a box may be full
        x, y, z = _pick(w, row, 0), _pick(w, row, 1), _pick(w, row, 2)
        if state_at(w, x, y, z) == AIR and (x != agent_x or z != agent_z):
            set_block(w, x, y, z, row.subject)
            placed += 1
            if placed == row.count:
                return


@kernel
def _add(w: World, row: PlacementRow) -> None:
    x, y, z = row.low[0], row.low[1], row.low[2]
    if row.kind == _GIVE or row.kind == _STOCK:
        index = container_at(w, x, y, z) if row.kind == _STOCK else w.entities[AGENT].inventory
        if index != NONE:
            stack = w.containers[index].slots[row.slot]
            stack.item, stack.count = row.subject, row.count
    else:
        index = spawn(w, row.subject if row.kind == _SPAWN else w.tables.item_type, x + 0.5, y, z + 0.5)
        if index != NONE and row.kind == _DROP:
            w.entities[index].stack.item, w.entities[index].stack.count = row.subject, row.count


@entry
def build(w: World, scene: SceneRows, seed: int) -> None:
    """Starts a world afresh: first the blocks, then the agent, then the rest."""
    area = w.header.area
    for index in range(area.size_x * area.size_y * area.size_z):
        w.blocks[index] = AIR
    extent = area.x, area.y, area.z, area.size_x, area.size_y, area.size_z
    clear(w.header)
    area.x, area.y, area.z, area.size_x, area.size_y, area.size_z = extent
    w.header.random = seed

    x, y, z = scene.origin[0], scene.origin[1], scene.origin[2]
    for index in range(scene.count):
        if scene.rows[index].kind == _FILL:
            _fill(w, scene.rows[index])
        elif scene.rows[index].kind == _SCATTER:
            _scatter(w, scene.rows[index], x, z)
    spawn(w, scene.agent_type, x + 0.5, y, z + 0.5)
    w.entities[AGENT].inventory = new_container(w, scene.agent_slots)
    for index in range(scene.count):
        if scene.rows[index].kind > _SCATTER:
            _add(w, scene.rows[index])
