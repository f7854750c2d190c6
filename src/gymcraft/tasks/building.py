"""Turns a scene into rows, and builds a world from them in one kernel."""

import math
from typing import Annotated

from gymcraft._errors import BadInputError, unknown
from gymcraft.formats import snbt
from gymcraft.rules import Rules
from gymcraft.tasks.scene import Cell, Drop, Fill, Give, Placement, Scatter, Scene, Spawn, Surround
from gymcraft.world import state
from gymcraft.world.blocks import CHEST_SLOTS, container_at, set_block
from gymcraft.world.chance import roll
from gymcraft.world.compiling import entry, kernel
from gymcraft.world.entities import spawn
from gymcraft.world.grid import block_of, cell_index, state_at
from gymcraft.world.level import SideStore
from gymcraft.world.nbt import StackData, read_block_data
from gymcraft.world.records import Record, clear, record
from gymcraft.world.stacks import new_container
from gymcraft.world.state import AGENT, BACKPACK, GRID, NONE, Settings, World
from gymcraft.world.tables import AIR

MAX_PLACEMENTS = 256
MAX_AMOUNT = 4096
MAX_CELLS = 2**24

_FILL, _SCATTER, _GIVE, _STOCK, _DROP, _SPAWN, SURROUND = range(7)
_EFFECTS = (
    "speed", "slowness", "strength", "jump_boost", "regeneration", "resistance", "fire_resistance",
    "water_breathing", "weakness", "poison",
)  # fmt: skip


@record
class PlacementRow(Record):
    kind: int
    subject: int  # a block state, an item or an entity type
    count: int  # or the level of a mob's effect
    slot: int  # or which effect it is
    damage: int
    components: int
    low: Annotated[list[int], 3]
    high: Annotated[list[int], 3]


@record
class SceneRows(Record):
    origin: Annotated[list[int], 3]
    agent_type: int
    agent_slots: int
    settings: Settings
    day_time: int
    generated: bool
    count: int
    rows: Annotated[list[PlacementRow], MAX_PLACEMENTS]


def absolute(origin: Cell, cell: Cell) -> Cell:
    return origin[0] + cell[0], origin[1] + cell[1], origin[2] + cell[2]


def size_of(scene: Scene) -> Cell:
    x, y, z = (high - low + 1 for low, high in zip(scene.low, scene.high, strict=True))
    if max(scene.low) > 0 or min(scene.high) < 0:
        raise BadInputError(
            f"the scene from {scene.low} to {scene.high} leaves out the agent's cell (0, 0, 0)"
        )
    if math.prod((x, y, z)) > MAX_CELLS:
        raise BadInputError(f"a scene has at most {MAX_CELLS:,} cells, not {x} x {y} x {z}")
    return x, y, z


def scene_rows(scene: Scene, agent_type: int, agent_ai: bool, rules: Rules, side: SideStore) -> SceneRows:
    """The texts that the rows point to are added to `side`."""
    if len(scene.placements) > MAX_PLACEMENTS:
        raise BadInputError(f"a scene has at most {MAX_PLACEMENTS} placements, not {len(scene.placements)}")
    rows = SceneRows(scene.origin, agent_type, GRID if scene.backpack else BACKPACK)
    rows.settings = Settings(**scene.game_rules._asdict(), agent_ai=agent_ai)
    rows.day_time, rows.generated, rows.count = scene.time_of_day, bool(scene.terrain), len(scene.placements)
    for index, placement in enumerate(scene.placements):
        if isinstance(placement, Surround) and not scene.terrain:
            raise BadInputError(f"{placement} needs a landscape; in other scenes use Spawn")
        *numbers, start, end = _numbers(placement, rules)
        low, high = tuple(map(min, start, end)), tuple(map(max, start, end))
        if not 1 <= getattr(placement, "amount", 1) <= MAX_AMOUNT:
            raise BadInputError(f"{placement} needs an amount from 1 to {MAX_AMOUNT}")
        if isinstance(placement, Give):
            slots = CHEST_SLOTS if placement.cell else rows.agent_slots
            if not 0 <= placement.slot < slots:
                raise BadInputError(f"{placement} needs a slot from 0 to {slots - 1}")
        if any(a < b for a, b in zip(low + scene.high, scene.low + high, strict=True)):
            raise BadInputError(f"{placement} lies outside the scene, which is {scene.low} to {scene.high}")
        rows.rows[index] = PlacementRow(
            *numbers, 0, 0, absolute(scene.origin, low), absolute(scene.origin, high)
        )  # type: ignore[arg-type]
        if isinstance(placement, Give) and placement.components:
            stack = _stack_of(placement, rules)
            rows.rows[index].damage, rows.rows[index].components = (
                stack.damage,
                side.number_of(stack.components),
            )
    return rows


def _stack_of(give: Give, rules: Rules) -> StackData:
    item = {"id": give.item, "components": snbt.parse(give.components)}
    return read_block_data(rules, snbt.dump({"Items": [item]})).stacks[0]


def _numbers(placement: Placement, rules: Rules) -> tuple[int, int, int, int, Cell, Cell]:
    match placement:
        case Fill(block, start, end):
            return _FILL, rules.parse_state(block), 0, 0, start, end or start
        case Scatter(block, amount, start, end):
            return _SCATTER, rules.parse_state(block), amount, 0, start, end
        case Give(item, amount, slot, cell):
            at = cell or (0, 0, 0)
            return _STOCK if cell else _GIVE, rules.items[item].id, amount, slot, at, at
        case Drop(item, amount, cell):
            return _DROP, rules.items[item].id, amount, 0, cell, cell
        case Spawn(entity, cell, effect, level):
            if effect and effect not in _EFFECTS:
                raise unknown("effect", effect, _EFFECTS)
            which = getattr(state, effect.upper(), 0)
            return _SPAWN, rules.entities[entity].id, level if effect else 0, which, cell, cell
        case Surround(entity, amount, nearest, farthest):
            return SURROUND, rules.entities[entity].id, amount, 0, (nearest, 0, 0), (farthest, 0, 0)
    raise BadInputError(f"{placement!r:.80} is no Fill, Scatter, Give, Drop, Spawn or Surround")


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
            stack.damage, stack.components = row.damage, row.components
    else:
        index = spawn(w, row.subject if row.kind == _SPAWN else w.tables.item_type, x + 0.5, y, z + 0.5)
        if index != NONE and row.kind == _DROP:
            w.entities[index].stack.item, w.entities[index].stack.count = row.subject, row.count
        elif index != NONE and row.count > 0:
            w.entities[index].effect_ticks[row.slot], w.entities[index].effect_levels[row.slot] = (
                -1,
                row.count,
            )


@kernel
def lay_blocks(w: World, scene: SceneRows) -> None:
    for index in range(scene.count):
        if scene.rows[index].kind == _FILL:
            _fill(w, scene.rows[index])
        elif scene.rows[index].kind == _SCATTER:
            _scatter(w, scene.rows[index], scene.origin[0], scene.origin[2])


@kernel
def add_things(w: World, scene: SceneRows) -> None:
    for index in range(scene.count):
        if _SCATTER < scene.rows[index].kind < SURROUND:
            _add(w, scene.rows[index])


@entry
def build(w: World, scene: SceneRows, seed: int) -> None:
    """Starts a world afresh: first the blocks, then the agent, then the rest.

    A generated scene gets only its agent here. The terrain comes next, and `settle` last.
    """
    area = w.header.area
    for index in range(0 if scene.generated else area.size_x * area.size_y * area.size_z):
        w.blocks[index] = AIR
    extent = area.x, area.y, area.z, area.size_x, area.size_y, area.size_z
    clear(w.header)
    area.x, area.y, area.z, area.size_x, area.size_y, area.size_z = extent
    w.header.random, w.header.settings, w.header.day_time = seed, scene.settings, scene.day_time

    if not scene.generated:
        lay_blocks(w, scene)
    spawn(w, scene.agent_type, scene.origin[0] + 0.5, scene.origin[1], scene.origin[2] + 0.5)
    w.entities[AGENT].inventory = new_container(w, scene.agent_slots)
    if not scene.generated:
        add_things(w, scene)
