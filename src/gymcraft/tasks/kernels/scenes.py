"""Turns a scene into rows of a record, and builds a world from those in one kernel."""

import math
from numbers import Integral
from typing import Annotated

from gymcraft.formats import snbt
from gymcraft.jit.decorators import entry, kernel
from gymcraft.jit.structs import POINTER, Record, clear, record
from gymcraft.rules import Rules
from gymcraft.tasks.scene import Drop, Fill, Give, Placement, Scatter, Scene, Spawn, Start, Surround, is_cell
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.geometry import Cell
from gymcraft.world.blocks.containers import container_at
from gymcraft.world.blocks.get_block import block_of, cell_index, state_at
from gymcraft.world.blocks.palette import copy_blocks, encode_state, fill_with_air, put_encoded
from gymcraft.world.blocks.set_block import set_block
from gymcraft.world.blocks.tick_queue import clear_ticks
from gymcraft.world.blocks.ticking_sections import mark_if_ticking
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.inventory.stacks import new_container
from gymcraft.world.player.players import add_player
from gymcraft.world.state import records
from gymcraft.world.state.journal import note_blocks
from gymcraft.world.state.level import world_rules
from gymcraft.world.state.records import AGENT_SLOTS, BACKPACK, NONE, Container, World, WorldRules
from gymcraft.world.state.rng import next_int
from gymcraft.world.state.side_store import SideStore
from gymcraft.world.storage.block_entities import StackData, read_block_data
from gymcraft.world.tables.schema import AIR, CHEST_SLOTS

MAX_PLACEMENTS = 256
MAX_AMOUNT = 4096
MAX_CELLS = 2**24

FILL, SCATTER, GIVE, STOCK, DROP, SPAWN, SURROUND, START = range(8)
_EFFECTS = (
    "speed", "slowness", "strength", "jump_boost", "regeneration", "resistance", "fire_resistance",
    "water_breathing", "weakness", "poison",
)  # fmt: skip


@record
class PlacementRow(Record):
    kind: int
    subject: int  # a block state, an item or an entity type
    count: int  # or the level of a mob's effect
    slot: int  # or which effect it is, or an agent's yaw
    agent: int  # or NONE for all
    damage: int
    components: int
    low: Annotated[list[int], 3]
    high: Annotated[list[int], 3]


@record
class SceneRows(Record):
    origin: Annotated[list[int], 3]
    agent_count: int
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


def scene_rows(
    scene: Scene, agent_count: int, agent_type: int, agent_ai: bool, rules: Rules, side: SideStore
) -> SceneRows:
    """Item component texts are added to `side`, and the rows refer to them by number."""
    if len(scene.placements) > MAX_PLACEMENTS:
        raise BadInputError(f"a scene has at most {MAX_PLACEMENTS} placements, not {len(scene.placements)}")
    rows = SceneRows(scene.origin, agent_count, agent_type, AGENT_SLOTS if scene.backpack else BACKPACK)
    rows.settings = world_rules(**scene.game_rules._asdict(), agent_ai=agent_ai)
    rows.day_time, rows.has_land, rows.count = scene.time_of_day, scene.has_land, len(scene.placements)
    for row, placement in zip(rows.rows, scene.placements, strict=False):
        kind, subject, count, slot, start, end = _encode_placement(placement, rules)
        _check(placement, (start, end), scene, rows)
        row.kind, row.subject, row.count, row.slot = kind, subject, count, slot
        agent = getattr(placement, "agent", None)
        row.agent = NONE if agent is None else agent
        corners = to_world_cell(scene.origin, start), to_world_cell(scene.origin, end)
        row.low[:], row.high[:] = list(map(min, *corners)), list(map(max, *corners))
        if isinstance(placement, Give) and placement.components:
            stack = _stack_of(placement, rules)
            side.texts += [] if stack.components in side.texts else [stack.components]
            row.damage, row.components = stack.damage, side.texts.index(stack.components)
    return rows


def entities_needed(scene: Scene) -> int:
    return sum(
        each.amount if isinstance(each, Surround) else isinstance(each, Spawn | Drop)
        for each in scene.placements
    )


def _check(placement: Placement, corners: tuple[Cell, Cell], scene: Scene, rows: SceneRows) -> None:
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
        _check_number(placement, "slot", 0, (CHEST_SLOTS if placement.cell else rows.agent_slots) - 1)
    if isinstance(placement, Start | Give) and placement.agent is not None:
        _check_number(placement, "agent", 0, rows.agent_count - 1)
    _check_number(placement, "yaw", -360, 360)


def _check_number(placement: Placement, field: str, minimum: int, maximum: int) -> None:
    value = getattr(placement, field, minimum)
    if not (isinstance(value, Integral) and minimum <= int(value) <= maximum):
        raise BadInputError(f"{placement} needs as its {field} a whole number from {minimum} to {maximum}")


def _stack_of(give: Give, rules: Rules) -> StackData:
    item = {"id": give.item, "components": snbt.parse(give.components)}
    return read_block_data(rules, snbt.dump({"Items": [item]})).stacks[0]


def _state_of(block: str, rules: Rules) -> int:
    """Leaves without a state persist, like those that a player places."""
    is_leaves = block.lower().endswith("_leaves")
    return rules.state_of(block, {"persistent": "true"}) if is_leaves else rules.parse_state(block)


def _encode_placement(placement: Placement, rules: Rules) -> tuple[int, int, int, int, Cell, Cell]:
    match placement:
        case Fill(block, start, end):
            return FILL, _state_of(block, rules), 0, 0, start, end or start
        case Scatter(block, amount, start, end):
            return SCATTER, _state_of(block, rules), amount, 0, start, end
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
        case Start(_, cell, yaw):
            return START, 0, 0, yaw, cell, cell
    raise BadInputError(f"{placement!r:.80} is no Fill, Scatter, Give, Drop, Spawn, Surround or Start")


@kernel
def _fill(w: World, row: PlacementRow) -> None:
    joins = block_of(w, row.subject).joins != 0
    ticks_randomly = w.tables.states[row.subject].ticks_randomly
    encoded = encode_state(w, row.subject)
    for x in range(row.low[0], row.high[0] + 1):
        for z in range(row.low[2], row.high[2] + 1):
            for y in range(row.low[1], row.high[1] + 1):
                if joins:
                    set_block(w, x, y, z, row.subject)
                else:
                    put_encoded(w, cell_index(w, x, y, z), encoded)
                if ticks_randomly:
                    mark_if_ticking(w, x, y, z)


@kernel
def _is_start(scene: SceneRows, x: int, z: int) -> bool:
    found = x == scene.origin[0] and z == scene.origin[2]
    for index in range(scene.count):
        row = scene.rows[index]
        found |= row.kind == START and x == row.low[0] and z == row.low[2]
    return found


@kernel
def _scatter(w: World, scene: SceneRows, row: PlacementRow) -> None:
    placed, low, high = 0, row.low, row.high
    for _ in range(1000 * row.count):  # a box may be full
        x, y, z = next_int(w, low[0], high[0]), next_int(w, low[1], high[1]), next_int(w, low[2], high[2])
        if state_at(w, x, y, z) == AIR and not _is_start(scene, x, z):
            set_block(w, x, y, z, row.subject)
            placed += 1
            if placed == row.count:
                return


@kernel
def _give(container: Container, row: PlacementRow) -> None:
    stack = container.slots[row.slot]
    stack.item, stack.count, stack.damage, stack.components = (
        row.subject,
        row.count,
        row.damage,
        row.components,
    )


@kernel
def _add(w: World, row: PlacementRow) -> None:
    x, y, z = row.low[0], row.low[1], row.low[2]
    if row.kind == GIVE:
        for number in range(w.header.player_count):
            if row.agent == NONE or row.agent == number:
                _give(w.containers[w.entities[w.header.players[number].entity].inventory], row)
    elif row.kind == STOCK:
        index = container_at(w, x, y, z)
        if index != NONE:
            _give(w.containers[index], row)
    else:
        index = spawn(w, row.subject if row.kind == SPAWN else w.tables.item_type, x + 0.5, y, z + 0.5)
        if index != NONE and row.kind == DROP:
            w.entities[index].stack.item, w.entities[index].stack.count = row.subject, row.count
        elif index != NONE and row.count > 0:
            w.entities[index].effect_ticks[row.slot] = -1
            w.entities[index].effect_levels[row.slot] = row.count


@kernel
def place_blocks(w: World, scene: SceneRows) -> None:
    for index in range(scene.count):
        if scene.rows[index].kind == FILL:
            _fill(w, scene.rows[index])
        elif scene.rows[index].kind == SCATTER:
            _scatter(w, scene, scene.rows[index])


@kernel
def place_items_and_mobs(w: World, scene: SceneRows) -> None:
    for index in range(scene.count):
        if SCATTER < scene.rows[index].kind < SURROUND:
            _add(w, scene.rows[index])


@kernel
def _copy_terrain(w: World, template: World) -> None:
    copy_blocks(w, template)
    w.header.land = template.header.land
    w.header.ticking, w.header.ticking_count = template.header.ticking, template.header.ticking_count


@kernel
def _copy_containers(w: World, template: World) -> None:
    for index in range(template.header.container_count):
        if template.containers[index].used:
            w.containers[new_container(w, 0)] = template.containers[index]


@entry
def build_scene(w: World, scene: SceneRows, seed: int) -> None:
    """Resets a world: first the blocks, then the agents, then items and mobs.

    A scene with terrain gets no placements here: the terrain is generated next, then `place_on_terrain` runs.
    """
    area = w.header.area
    if not (scene.has_land or scene.is_copied):
        fill_with_air(w)
    extent, limits = (area.x, area.y, area.z, area.size_x, area.size_y, area.size_z), w.header.limits
    sizes = limits.entities, limits.containers, limits.updates
    clear_ticks(w)
    clear(w.header)
    area.x, area.y, area.z, area.size_x, area.size_y, area.size_z = extent
    limits.entities, limits.containers, limits.updates = sizes
    note_blocks(w, *extent)
    w.header.spawn, w.header.turn_offset = scene.origin, seed & 0xFFFF
    w.header.random, w.header.settings, w.header.day_time = seed, scene.settings, scene.day_time

    if scene.is_copied:
        _copy_terrain(w, scene.first)
    if not scene.has_land:
        place_blocks(w, scene)
    for _ in range(scene.agent_count):
        add_player(
            w,
            scene.agent_type,
            scene.agent_slots,
            scene.origin[0] + 0.5,
            scene.origin[1],
            scene.origin[2] + 0.5,
        )
    if scene.is_copied:
        _copy_containers(w, scene.first)
    if not scene.has_land:
        place_items_and_mobs(w, scene)
