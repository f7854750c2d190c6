"""The game's shape updates: what happens at once to a block whose support or other half is replaced."""

import copy
import functools
import itertools

import numpy as np

from gymcraft.rules import vanilla
from gymcraft.world.tables.schema import AIR, MAX_STATES

# In the order in which the game updates a cell's neighbours.
STEPS = {
    "west": (-1, 0, 0),
    "east": (1, 0, 0),
    "north": (0, 0, -1),
    "south": (0, 0, 1),
    "down": (0, -1, 0),
    "up": (0, 1, 0),
}
OPPOSITE = {"west": "east", "east": "west", "north": "south", "south": "north", "down": "up", "up": "down"}

_CROPS = ("wheat", "carrots", "potatoes", "beetroots", "torchflower_crop", "melon_stem", "pumpkin_stem")
_KINDS = (
    "wall_torch",
    "torch",
    "wall_hanging_sign",
    "hanging_sign",
    "wall_sign",
    "sign",
    "carpet",
    "door",
    "bed",
)
_WHOLE_FACE, _CENTRE = (0.03, 0.5, 0.97), (0.45, 0.55)  # the points of a face that must be covered


def beside(cell, direction):
    return tuple(at + step for at, step in zip(cell, STEPS[direction], strict=True))


def _kind_of(block):
    name = block.name.removeprefix("minecraft:")
    if name in _CROPS:
        return "crop"
    kind = next((kind for kind in _KINDS if name == kind or name.endswith(f"_{kind}")), None)
    return None if kind == "wall_hanging_sign" else kind  # which hangs on without support


@functools.cache
def _fragile_states():
    rules, is_fragile = vanilla(), np.zeros(MAX_STATES, bool)
    ends = [*(block.first_state for block in list(rules.blocks)[1:]), rules.state_count]
    for block, end in zip(rules.blocks, ends, strict=True):
        is_fragile[block.first_state : end] = _kind_of(block) is not None
    return is_fragile


class Replay:
    """A copy of the world from before a command, on which its changes are made again, one block at a time.

    Only cells on or beside a fragile block need replaying. `broken` lists the cell and state of each block
    that broke, and `changed` has every cell that was set.
    """

    def __init__(self, level):
        self._live = level
        self.before = copy.copy(level)
        self.before._states = level._states.copy()
        self.changed, self.broken = {}, []

    def __getitem__(self, cell):
        return self.changed[cell] if cell in self.changed else self.before.state_at(cell)

    def near_fragile(self, box):
        """Which cells of a box have a fragile block in or beside them, before the command or after it."""
        around, is_fragile = box.grown(1), _fragile_states()
        fragile = is_fragile[around.read(self.before)] | is_fragile[around.read(self._live)]
        near = fragile.copy()
        for axis, shift in itertools.product(range(3), (-1, 1)):
            near |= np.roll(fragile, shift, axis)
        return near[1:-1, 1:-1, 1:-1]

    def differences(self):
        """The states that the real world must take to end as the replay did."""
        is_fragile = _fragile_states()
        return {
            cell: state
            for cell, state in self.changed.items()
            if state != self._live.state_at(cell)
            and (is_fragile[self._live.state_at(cell)] or is_fragile[self.before.state_at(cell)])
        }

    def set_block(self, cell, state, updates=True):
        """Returns whether the cell changed."""
        if self[cell] == state:
            return False
        self.changed[cell] = state
        for direction in STEPS if updates else ():
            neighbour = beside(cell, direction)
            updated = self.updated(neighbour, self[neighbour], OPPOSITE[direction])
            if updated == AIR and self[neighbour] != AIR:
                self.broken.append((neighbour, self[neighbour]))
            self.set_block(neighbour, updated)
        return True

    def fitted(self, cell, state):
        """The state that a block takes among all its neighbours, which is air if it cannot stay."""
        for direction in STEPS:
            state = self.updated(cell, state, direction)
        return state

    def updated(self, cell, state, direction):
        """What becomes of a block when its neighbour in that direction has changed."""
        if not _fragile_states()[state]:
            return state
        rules = self._live.rules
        block, properties = rules.block_of(state), rules.properties_of(state)
        kind, other = _kind_of(block), self[beside(cell, direction)]
        if kind == "door" and direction == ("up" if properties["half"] == "lower" else "down"):
            theirs = rules.properties_of(other)
            if _kind_of(rules.block_of(other)) != "door" or theirs["half"] == properties["half"]:
                return AIR
            return rules.state_of(rules.block_of(other).name, theirs | {"half": properties["half"]})
        if kind == "bed":
            facing = properties["facing"]
            if direction != (facing if properties["part"] == "foot" else OPPOSITE[facing]):
                return state
            is_whole = (
                rules.block_of(other) == block and rules.properties_of(other)["part"] != properties["part"]
            )
            return state if is_whole else AIR
        side = "up" if kind == "hanging_sign" else "down"
        if kind.startswith("wall_"):
            side = OPPOSITE[properties["facing"]]
        if direction != side and kind not in ("carpet", "crop"):  # those two check at every update
            return state
        return state if self._supports(self[beside(cell, side)], OPPOSITE[side], kind) else AIR

    def _supports(self, state, face, kind):
        block = self._live.rules.block_of(state)
        if kind == "carpet":
            return block.name not in ("minecraft:air", "minecraft:cave_air", "minecraft:void_air")
        if kind == "crop":
            return block.name == "minecraft:farmland"
        shape = block.shapes[state - block.first_state if len(block.shapes) > 1 else 0]
        boxes = self._live.rules.shapes[shape]
        if kind in ("sign", "wall_sign"):
            return block.name.endswith("_sign") or (bool(boxes) and _kind_of(block) != "carpet")
        if block.name.endswith("_leaves"):
            return False
        if block.name in ("minecraft:soul_sand", "minecraft:mud"):  # one sinks in, but they bear like a cube
            return True
        return _covers(boxes, face, _CENTRE if kind in ("torch", "hanging_sign") else _WHOLE_FACE)


def _covers(boxes, face, points):
    choices = [{-1: (0.001,), 0: points, 1: (0.999,)}[step] for step in STEPS[face]]
    return all(
        any(all(box[axis] <= point[axis] <= box[axis + 3] for axis in range(3)) for box in boxes)
        for point in itertools.product(*choices)
    )
