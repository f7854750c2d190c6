"""Placing a block as a player does: its state follows from the face clicked, the look and the neighbours."""

import functools
import math
from typing import NamedTuple

from gymcraft.commands.data.block_data import clear_block_entity, slots_at
from gymcraft.rules import Rules
from gymcraft.rules.model import Block
from gymcraft.util.geometry import Cell, Point
from gymcraft.util.trigonometry import sin_cos
from gymcraft.world.command_kernels import break_block, put_block
from gymcraft.world.entities.lifecycle import is_full
from gymcraft.world.inventory.menu_layouts import CHESTS, chest_cells
from gymcraft.world.player.client_clicks import place_state
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.tables import schema as t
from gymcraft.world.tables.blocks import DIRECTIONS

Properties = dict[str, str]

_NAMES = {side: name for name, side in DIRECTIONS.items()}
_HORIZONTAL = (t.SOUTH, t.WEST, t.NORTH, t.EAST)  # by yaw, which is clockwise
_COUNTS = ("layers", "candles", "pickles", "eggs", "flower_amount")  # properties that a further item raises
_ON_A_WALL = ("wall_torch", "wall_sign", "wall_banner", "wall_fan", "ladder", "tripwire_hook")
_POINTING_OUT = ("shulker_box", "_rod", "amethyst_bud", "amethyst_cluster")
_POINTING_ALONG_LOOK = ("observer", "campfire", "decorated_pot", "calibrated_sculk_sensor", "bell")


class BlockHit(NamedTuple):
    cell: Cell
    side: int
    point: Point  # in the world's coordinates


def neighbour(cell: Cell, side: int) -> Cell:
    return cell[0] + t.STEP_X[side], cell[1] + t.STEP_Y[side], cell[2] + t.STEP_Z[side]


def view_vector(player: s.Entity) -> Point:
    (sin, cos), (down, horizontal) = sin_cos(player.yaw), sin_cos(player.pitch)
    return -sin * horizontal, -down, cos * horizontal


def place(level: Level, player: s.Entity, stack: s.Stack, hit: BlockHit) -> int:
    """Places one block of the stack, in the cell that was hit or in front of it. Returns the outcome."""
    row = level.tables.states[level.tables.items[stack.item].makes[0]]
    block = level.rules.blocks[row.block]
    if level.tables.blocks[block.id].needs_soil:  # seeds and saplings go on top, whatever the face
        hit = hit._replace(side=t.UP)
    for cell in (hit.cell, neighbour(hit.cell, hit.side)):
        if not _is_in_world(level, cell):
            continue
        before = level.state_at(cell)
        is_same_block = level.tables.states[before].block == block.id
        if is_same_block and (state := _merged_state(level, player, cell, hit)):
            put_block(level.world, *cell, t.AIR)
            if (outcome := place_state(level.world, player, stack, state, *cell)) != s.DONE:
                put_block(level.world, *cell, before)
            return outcome
        if level.tables.flags[before] & t.REPLACEABLE and not is_same_block:
            return _place_in(level, player, stack, cell, _Placement(level, player, cell, hit).state(stack))
    return s.OCCUPIED


def update_neighbours(level: Level, cell: Cell) -> None:
    """After a player has changed a cell: stairs turn corners, half a chest closes, and torches fall."""
    for side in _HORIZONTAL:
        other = neighbour(cell, side)
        name, properties = level.block_at(other).name, _properties_at(level, other)
        if name.endswith("_stairs"):
            _change(level, other, {"shape": _stairs_shape(level, other, properties)})
        elif name in CHESTS and len(chest_cells(level, other)) == 1:
            _change(level, other, {"type": "single"})
        elif name.endswith(_ON_A_WALL) or properties.get("face") == "wall":
            has_lost_wall = properties["facing"] == _NAMES[side] and _flags_at(level, cell) & t.EMPTY
            if has_lost_wall and not is_full(level.world):
                break_block(level.world, *other, True)


def _place_in(level: Level, player: s.Entity, stack: s.Stack, cell: Cell, state: int) -> int:
    lacks_floor = (
        level.tables.flags[state] & t.NEEDS_FLOOR and _flags_at(level, neighbour(cell, t.DOWN)) & t.EMPTY
    )
    if state == t.AIR or lacks_floor:
        return s.REFUSED
    if (outcome := place_state(level.world, player, stack, state, *cell)) != s.DONE:
        return outcome
    if not slots_at(level, cell):
        clear_block_entity(level, cell)  # such as the text of an earlier sign
    properties = level.rules.properties_of(state)
    if (half := properties.get("type")) in ("left", "right"):
        side = _turned(DIRECTIONS[properties["facing"]], 1 if half == "left" else -1)
        _change(level, neighbour(cell, side), {"type": "right" if half == "left" else "left"})
    update_neighbours(level, cell)
    return s.DONE


def _merged_state(level: Level, player: s.Entity, cell: Cell, hit: BlockHit) -> int:
    """The state after adding to a slab, to snow or to candles, or AIR."""
    block, properties = level.block_at(cell), _properties_at(level, cell)
    if block.name.endswith("_slab") and properties["type"] != "double":
        is_high = hit.side == t.UP or (hit.side != t.DOWN and hit.point[1] - cell[1] > 0.5)
        if cell != hit.cell or is_high == (properties["type"] == "bottom"):
            return level.rules.state_of(block.name, {"type": "double"})
    for name, values in block.properties:
        if name in _COUNTS and properties[name] != values[-1]:
            is_aimed_at = hit.side == t.UP if name == "layers" else not player.keys.sneak
            if cell != hit.cell or is_aimed_at:
                return level.rules.state_of(block.name, properties | {name: str(int(properties[name]) + 1)})
    return t.AIR


class _Placement:
    def __init__(self, level: Level, player: s.Entity, cell: Cell, hit: BlockHit) -> None:
        self._level, self._player, self._cell, self._side = level, player, cell, hit.side
        self._offset = [at - low for at, low in zip(hit.point, cell, strict=True)]
        self._turn = math.floor(player.yaw / 90 + 0.5) & 3
        self._ahead = _HORIZONTAL[self._turn]
        x, y, z = view_vector(player)
        self._by_look = sorted(range(6), key=lambda d: -x * t.STEP_X[d] - y * t.STEP_Y[d] - z * t.STEP_Z[d])
        first = [] if cell == hit.cell else [hit.side ^ 1]
        # The directions in which it could be attached, the best first.
        self._supports = [d for d in first + self._by_look if _flags_at(level, neighbour(cell, d)) & t.SOLID]

    def state(self, stack: s.Stack) -> int:
        """AIR if the block finds nothing to attach to."""
        rules = self._level.rules
        usual = self._level.tables.items[stack.item].makes[self._turn]
        block, properties = rules.block_of(usual), rules.properties_of(usual)
        on_wall = block if block.name.endswith(_ON_A_WALL) else _wall_blocks(rules).get(stack.item)
        if on_wall:
            own_side = t.UP if block.name.endswith("hanging_sign") else t.DOWN
            allowed = _HORIZONTAL if on_wall is block else (*_HORIZONTAL, own_side)
            if (support := next((side for side in self._supports if side in allowed), None)) is None:
                return t.AIR
            if support != own_side:
                facing = _turned(support, 1) if own_side == t.UP else support ^ 1
                block = on_wall
                properties = rules.properties_of(block.default_state) | {"facing": _NAMES[facing]}
        if block is not on_wall:
            properties |= self._orientation(block, properties)
        if "waterlogged" in properties:
            properties["waterlogged"] = str(self._level.state_at(self._cell) == self._level.tables.water)
        return rules.state_of(block.name, properties)

    def _orientation(self, block: Block, properties: Properties) -> Properties:
        name, side, ahead = block.name, self._side, self._ahead
        half = "top" if side == t.DOWN or (side != t.UP and self._offset[1] > 0.5) else "bottom"
        support = self._supports[0] if self._supports else side ^ 1
        has_six_facings = len(dict(block.properties).get("facing", ())) == 6
        if "axis" in properties:
            return {"axis": "yzx"[side // 2]}
        if "rotation" in properties:
            yaw = self._player.yaw + (0 if name.endswith(("_head", "_skull")) else 180)
            return {"rotation": str(math.floor(yaw / 22.5 + 0.5) & 15)}
        if "face" in properties and support in _HORIZONTAL:
            return {"face": "wall", "facing": _NAMES[support ^ 1]}
        if "face" in properties:
            return {"face": "floor" if support == t.DOWN else "ceiling", "facing": _NAMES[ahead]}
        if name.endswith("_slab"):
            return {"type": half}
        if name.endswith("_stairs"):
            shape = _stairs_shape(self._level, self._cell, properties | {"half": half})
            return {"half": half, "shape": shape}
        if name.endswith("_trapdoor"):
            return {"half": half, "facing": _NAMES[side if side in _HORIZONTAL else ahead ^ 1]}
        if name.endswith("_door"):
            return {"hinge": self._hinge(block)}
        if name in CHESTS:
            return self._chest(block)
        if name.endswith("lantern") and "hanging" in properties:
            return {"hanging": str(next((d for d in self._supports if d <= t.UP), t.DOWN) == t.UP)}
        if name.endswith((":vine", "glow_lichen", "sculk_vein")):
            return {_NAMES[next((d for d in self._supports if _NAMES[d] in properties), ahead)]: "true"}
        if name.endswith("anvil"):
            return {"facing": _NAMES[_turned(ahead, 1)]}
        if name.endswith("hopper"):
            return {"facing": _NAMES[side ^ 1 if side in _HORIZONTAL else t.DOWN]}
        if name.endswith(_POINTING_ALONG_LOOK):
            return {"facing": _NAMES[self._by_look[0] if has_six_facings else ahead]}
        if has_six_facings:
            return {"facing": _NAMES[side if name.endswith(_POINTING_OUT) else self._by_look[0] ^ 1]}
        return {}

    def _hinge(self, door: Block) -> str:
        """Away from another door, else on the side with more full blocks, else on the side clicked."""
        level, to_right = self._level, _turned(self._ahead, 1)
        left, right = neighbour(self._cell, to_right ^ 1), neighbour(self._cell, to_right)
        doors = [level.block_at(cell).id == door.id for cell in (left, right)]
        walls = [
            sum(bool(_flags_at(level, each) & t.CUBE) for each in (cell, neighbour(cell, t.UP)))
            for cell in (left, right)
        ]
        if doors == [True, False] or walls[1] > walls[0]:
            return "right"
        if doors == [False, True] or walls[0] > walls[1]:
            return "left"
        x, _, z = self._offset
        return "right" if (x - 0.5) * t.STEP_X[to_right] + (z - 0.5) * t.STEP_Z[to_right] > 0 else "left"

    def _chest(self, chest: Block) -> Properties:
        """It joins a single chest beside it. A player who sneaks joins only the chest that was clicked."""
        is_sneaking = self._player.keys.sneak
        for side in _HORIZONTAL if not is_sneaking else {self._side ^ 1}.intersection(_HORIZONTAL):
            other = neighbour(self._cell, side)
            if self._level.block_at(other).id != chest.id or len(chest_cells(self._level, other)) == 2:
                continue
            facing = DIRECTIONS[_properties_at(self._level, other)["facing"]]
            if facing // 2 != side // 2 and (is_sneaking or facing == self._ahead ^ 1):
                return {"facing": _NAMES[facing], "type": "left" if side == _turned(facing, 1) else "right"}
        return {}


def _stairs_shape(level: Level, cell: Cell, properties: Properties) -> str:
    """Stairs that stand crosswise behind make an outer corner, and those in front an inner one."""

    def facing_at(side: int) -> int | None:
        other = neighbour(cell, side)
        found = _properties_at(level, other)
        is_match = level.block_at(other).name.endswith("_stairs") and found["half"] == properties["half"]
        return DIRECTIONS[found["facing"]] if is_match else None

    facing = DIRECTIONS[properties["facing"]]
    for corner, side in (("outer", facing), ("inner", facing ^ 1)):
        if (other := facing_at(side)) is not None and other // 2 != facing // 2:
            continues_a_row = facing_at(other ^ 1 if corner == "outer" else other) == facing
            if not continues_a_row:
                return f"{corner}_{'right' if other == _turned(facing, 1) else 'left'}"
    return "straight"


@functools.lru_cache(maxsize=4)
def _wall_blocks(rules: Rules) -> dict[int, Block]:
    """By item: the form that a torch, a sign, a banner or a head takes on a wall."""
    return {block.item: block for block in rules.blocks if "wall_" in block.name}


def _turned(side: int, quarters: int) -> int:
    """Clockwise, as seen from above."""
    return _HORIZONTAL[(_HORIZONTAL.index(side) + quarters) % 4]


def _is_in_world(level: Level, cell: Cell) -> bool:
    return all(0 <= at - low < size for at, low, size in zip(cell, level.corner, level.size, strict=True))


def _flags_at(level: Level, cell: Cell) -> int:
    return level.tables.flags[level.state_at(cell)]


def _properties_at(level: Level, cell: Cell) -> Properties:
    return level.rules.properties_of(level.state_at(cell))


def _change(level: Level, cell: Cell, changes: Properties) -> None:
    state = level.rules.state_of(level.block_at(cell).name, _properties_at(level, cell) | changes)
    if state != level.state_at(cell):
        put_block(level.world, *cell, state)
