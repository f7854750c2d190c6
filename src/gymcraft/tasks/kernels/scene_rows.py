"""Turns a scene into the rows that kernels build a world from."""

import math
from numbers import Integral
from typing import Annotated

from gymcraft.formats import snbt
from gymcraft.jit.structs import POINTER, Record, record
from gymcraft.rules import Rules
from gymcraft.tasks.scene import Drop, Fill, Give, Placement, Scatter, Scene, Spawn, Surround, is_cell
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.set_block import CHEST_SLOTS
from gymcraft.world.state import records
from gymcraft.world.state.level import SideStore
from gymcraft.world.state.records import BACKPACK, GRID, World, WorldRules
from gymcraft.world.storage.item_nbt import StackData, read_block_data

MAX_PLACEMENTS = 256
MAX_AMOUNT = 4096
MAX_CELLS = 2**24

FILL, SCATTER, GIVE, STOCK, DROP, SPAWN, SURROUND = range(7)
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
    settings: WorldRules
    day_time: int
    has_land: bool
    is_copied: bool  # copied from the template world `first`, not generated
    first: Annotated[World, POINTER]
    count: int
    rows: Annotated[list[PlacementRow], MAX_PLACEMENTS]


def to_world_cell(origin: Cell, cell: Cell) -> Cell:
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
    """Item component texts are added to `side`, and the rows refer to them by number."""
    if len(scene.placements) > MAX_PLACEMENTS:
        raise BadInputError(f"a scene has at most {MAX_PLACEMENTS} placements, not {len(scene.placements)}")
    rows = SceneRows(scene.origin, agent_type, GRID if scene.backpack else BACKPACK)
    rows.settings = WorldRules(**scene.game_rules._asdict(), agent_ai=agent_ai)
    rows.day_time, rows.has_land, rows.count = scene.time_of_day, scene.has_land, len(scene.placements)
    for row, placement in zip(rows.rows, scene.placements, strict=False):
        kind, subject, count, slot, start, end = _encode_placement(placement, rules)
        _check(placement, (start, end), scene, rows.agent_slots)
        row.kind, row.subject, row.count, row.slot = kind, subject, count, slot
        corners = to_world_cell(scene.origin, start), to_world_cell(scene.origin, end)
        row.low[:], row.high[:] = list(map(min, *corners)), list(map(max, *corners))
        if isinstance(placement, Give) and placement.components:
            stack = _stack_of(placement, rules)
            row.damage, row.components = stack.damage, side.number_of(stack.components)
    return rows


def _check(placement: Placement, corners: tuple[Cell, Cell], scene: Scene, agent_slots: int) -> None:
    for corner in corners:
        if not is_cell(corner):
            raise BadInputError(f"{placement} needs cells of three whole numbers")
        if not all(
            low <= each <= high for low, each, high in zip(scene.low, corner, scene.high, strict=True)
        ):
            raise BadInputError(f"{placement} lies outside the scene, which is {scene.low} to {scene.high}")
    _check_number(placement, "amount", 1, MAX_AMOUNT)
    _check_number(placement, "level", 1, 255)
    if isinstance(placement, Surround):
        _check_number(placement, "nearest", 0, placement.farthest)
    if isinstance(placement, Surround) and not scene.has_land:
        raise BadInputError(f"{placement} needs a landscape; in other scenes use Spawn")
    if isinstance(placement, Give):
        _check_number(placement, "slot", 0, (CHEST_SLOTS if placement.cell else agent_slots) - 1)


def _check_number(placement: Placement, field: str, minimum: int, maximum: int) -> None:
    value = getattr(placement, field, minimum)
    if not (isinstance(value, Integral) and minimum <= int(value) <= maximum):
        raise BadInputError(f"{placement} needs as its {field} a whole number from {minimum} to {maximum}")


def _stack_of(give: Give, rules: Rules) -> StackData:
    item = {"id": give.item, "components": snbt.parse(give.components)}
    return read_block_data(rules, snbt.dump({"Items": [item]})).stacks[0]


def _encode_placement(placement: Placement, rules: Rules) -> tuple[int, int, int, int, Cell, Cell]:
    match placement:
        case Fill(block, start, end):
            return FILL, rules.parse_state(block), 0, 0, start, end or start
        case Scatter(block, amount, start, end):
            return SCATTER, rules.parse_state(block), amount, 0, start, end
        case Give(item, amount, slot, cell):
            at = cell or (0, 0, 0)
            return STOCK if cell else GIVE, rules.items[item].id, amount, slot, at, at
        case Drop(item, amount, cell):
            return DROP, rules.items[item].id, amount, 0, cell, cell
        case Spawn(entity, cell, effect, level):
            if effect and effect not in _EFFECTS:
                raise unknown("effect", effect, _EFFECTS)
            effect_id = getattr(records, effect.upper(), 0)
            return SPAWN, rules.entities[entity].id, level if effect else 0, effect_id, cell, cell
        case Surround(entity, amount, nearest, farthest):
            return SURROUND, rules.entities[entity].id, amount, 0, (nearest, 0, 0), (farthest, 0, 0)
    raise BadInputError(f"{placement!r:.80} is no Fill, Scatter, Give, Drop, Spawn or Surround")
