"""Predicts the side effects of an edit: what falls, flows, decays or loses its support.

The sets may hold more cells than the game will touch, but never fewer.
"""

import re
from dataclasses import dataclass, field, fields

from gymcraft.assistant.blocks.decay import drying_farmland, unsupported_leaves, weakened_leaves
from gymcraft.assistant.blocks.prediction import Prediction
from gymcraft.formats.block_volume import BlockState
from gymcraft.formats.commands.source import NETHER
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import DOWN, SIDES, UP, CellSet
from gymcraft.remote.blocks.kinds import (
    falls,
    is_fragile,
    is_full_cube,
    is_lava,
    is_leaves,
    is_passable,
    is_plant,
    is_water,
    is_wet,
)
from gymcraft.remote.blocks.supports import depending_on
from gymcraft.util.geometry import Cell

_WATER_DISTANCE, _LAVA_DISTANCE = 7, 3  # on flat ground; in the Nether lava flows as far as water
_HOLDS_BACK_FLUIDS = re.compile(r"(?:door|sign|ladder|bed|sugar_cane|portal|cactus|bamboo)$")


@dataclass
class SideEffects:
    toppling: CellSet = field(default_factory=CellSet)  # fragile blocks that may break
    falling: CellSet = field(default_factory=CellSet)  # sand and the like that will fall
    fall_path: CellSet = field(default_factory=CellSet)  # what it falls through
    water: CellSet = field(default_factory=CellSet)  # where water may flow
    lava: CellSet = field(default_factory=CellSet)
    hardening: CellSet = field(default_factory=CellSet)  # where the two may meet
    decaying: CellSet = field(default_factory=CellSet)  # leaves that will be further from a log
    drying: CellSet = field(default_factory=CellSet)  # farmland that loses its water

    @property
    def masks(self) -> dict[str, CellSet]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @property
    def sudden(self) -> CellSet:
        """All but what waits for a random tick."""
        return self.toppling | self.falling | self.fall_path | self.water | self.lava | self.hardening

    @property
    def cells(self) -> CellSet:
        return self.sudden | self.decaying | self.drying


class SideEffectSimulation:
    """Computes `effects`. `wanted` holds the unread cells that it needs to follow them further."""

    def __init__(self, dimension: str, before: BlockMap, prediction: Prediction) -> None:
        planned = prediction.planned
        self._before, self._planned = before, planned
        self._written, self._cleared = prediction.written - prediction.unpredictable, prediction.cleared
        self._known, self.wanted = planned.cells, CellSet()
        self.effects = SideEffects()
        self.effects.decaying = weakened_leaves(before, planned, self._written)
        self.effects.drying = drying_farmland(before, planned, self._written)
        self._topple()
        self._fall()
        lava_distance = _WATER_DISTANCE if dimension == NETHER else _LAVA_DISTANCE
        water, lava = planned.where(is_wet, self._known), planned.where(is_lava, self._known)
        self.effects.water = self._flow(water, _WATER_DISTANCE)
        self.effects.lava = self._flow(lava, lava_distance)
        self._harden(water, lava)

    def _topple(self) -> None:
        planned = self._planned
        lost, toppling = planned.other_states(self._before, self._written), CellSet()
        lost -= planned.where(is_leaves, self._before.where(is_leaves, lost))  # these hold what they held
        lost |= self._cleared
        if self.effects.decaying:
            lost |= unsupported_leaves(self._before, planned, self._written)
        firm = planned.where(is_full_cube, lost - self._cleared)
        lost = depending_on(planned, lost - firm) | planned.where(_needs_more, depending_on(planned, firm))
        while lost := lost - self._written - toppling:
            toppling |= lost
            self._want_column(lost.moved(UP, DOWN))
            lost = depending_on(planned, lost)
        self.effects.toppling = toppling

    def _fall(self) -> None:
        loose = self._planned.where(falls, self._known)
        open_cells = self._planned.where(is_passable, self._known)
        over_open = open_cells.moved(UP) | (self._written.moved(DOWN) - self._known).moved(UP)
        starts = loose & over_open & (self._written | self._written.moved(UP))
        self.effects.falling = self._column(starts, UP, loose)
        self.effects.fall_path = self._column(starts, DOWN, open_cells) - starts

    def _column(self, starts: CellSet, step: Cell, within: CellSet) -> CellSet:
        reached = last = starts
        while last:
            self._want_column(ahead := last.moved(step))
            last = (ahead & within) - reached
            reached |= last
        return reached

    def _flow(self, fluid: CellSet, distance: int) -> CellSet:
        """A source spreads to the sides in any case, and flowing fluid only where it cannot go down."""
        if not fluid:
            return CellSet()
        open_cells = self._planned.where(_lets_fluid_in, self._known)
        opened = open_cells & self._written
        sources = fluid & (self._written | opened.moved(UP, *SIDES))
        over_holes = (open_cells | fluid).moved(UP)
        reached, started, starts = CellSet(), sources, sources
        while starts:
            level = seen = starts
            for _ in range(distance):
                ahead = ((level - over_holes) | (level & sources)).moved(*SIDES)
                self.wanted |= (ahead - self._known).inflated(distance, down=2, up=1)
                if not (level := (ahead & open_cells) - seen):
                    break
                seen |= level
            reached |= seen
            self._want_column(below := seen.moved(DOWN))
            starts = (below & open_cells) - started
            started |= starts
        return reached - fluid

    def _harden(self, water: CellSet, lava: CellSet) -> None:
        new_water = self.effects.water | (water & self._written)
        new_lava = self.effects.lava | (lava & self._written)
        water, lava = water | new_water, lava | new_lava
        if water and lava:
            hardened_lava = new_lava & water.moved(DOWN, *SIDES) | lava & new_water.moved(DOWN, *SIDES)
            hardened_water = water & new_lava.moved(DOWN) | new_water & lava.moved(DOWN)
            self.effects.hardening = hardened_lava | hardened_water

    def _want_column(self, cells: CellSet) -> None:
        self.wanted |= (cells - self._known).inflated(0, down=32, up=8)


def _needs_more(state: BlockState) -> bool:
    """Whether it needs more than any solid block as support: its soil, or its other half."""
    return is_plant(state) or bool({"age", "stage", "half", "part"} & dict(state.properties).keys())


def _lets_fluid_in(state: BlockState) -> bool:
    if is_water(state) or is_lava(state) or is_wet(state) or _HOLDS_BACK_FLUIDS.search(state.name):
        return False
    return is_passable(state) or is_fragile(state)
