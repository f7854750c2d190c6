"""Rotating and mirroring positions and block states, as a structure block does."""

import re
from typing import NamedTuple

import numpy as np

from gymcraft.rules import Rules
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array

_COMPASS = ("south", "west", "north", "east")  # clockwise, as a sign's `rotation` counts from 0
_SIDE = re.compile("|".join(_COMPASS))
_LEFT_OR_RIGHT = re.compile("left|right")


class Transform(NamedTuple):
    """Mirrors first, then rotates."""

    quarters: int = 0  # clockwise, seen from above
    flip: str = ""  # the axis, x or z, whose sign the mirror changes

    def of_cell(self, cell: Cell) -> Cell:
        x, y, z = cell
        x, z = -x if self.flip == "x" else x, -z if self.flip == "z" else z
        for _ in range(self.quarters):
            x, z = -z, x
        return x, y, z

    def of_array(self, cells: Array) -> Array:
        return np.rot90(np.flip(cells, "xyz".index(self.flip)) if self.flip else cells, self.quarters, (0, 2))

    def of_state(self, rules: Rules, state: int) -> int:
        if self == NO_TRANSFORM:
            return state
        block, turned = rules.block_of(state), {}
        choices = dict(block.properties)
        for key, value in rules.properties_of(state).items():
            if key == "rotation":
                value = str(self._of_heading(int(value)))
            elif key == "axis" and self.quarters % 2:
                value = {"x": "z", "z": "x"}.get(value, value)
            elif self.flip:
                value = _LEFT_OR_RIGHT.sub(lambda hand: "left" if hand[0] == "right" else "right", value)
            key, words = self._of_sides(key), sorted(self._of_sides(value).split("_"))
            # A rail's two ends are listed in one order only.
            turned[key] = next((each for each in choices[key] if sorted(each.split("_")) == words), value)
        return rules.state_of(block.name, turned)

    def _of_heading(self, sixteenths: int) -> int:
        return ({"": sixteenths, "x": -sixteenths, "z": 8 - sixteenths}[self.flip] + 4 * self.quarters) % 16

    def _of_sides(self, text: str) -> str:
        return _SIDE.sub(lambda side: _COMPASS[self._of_heading(4 * _COMPASS.index(side[0])) // 4], text)


NO_TRANSFORM = Transform()
