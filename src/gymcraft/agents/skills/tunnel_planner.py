"""Chooses the next cell of a route that may dig and build. It takes no actions itself.

Looking one cell ahead is enough, since nearly any cell can be made passable. The agent gets around the rest
because a cell costs more each time that it is entered, and around a wide obstacle by a sideways detour.
"""

import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from gymcraft.agents.block_memory import BlockMemory
from gymcraft.agents.planning.heuristics import LAVA
from gymcraft.util.geometry import Cell, above, beside

# Costs, where coming a block nearer gains 1.
_DIG, _BUILD, _WADE, _DROP = 0.2, 1.2, 1.5, 1.0
_RETURN = 1.5  # for each time that a cell was entered before
_UNDERMINE = 1.0  # for digging under the agent's own trail
_BREACH = 3.0  # for digging through a wall that was built against monsters
_DEMOLISH = 8.0  # for digging through a building
_NEAR_LAVA, _LAVA_RANGE = 4.0, 3  # for going down to the level of lava within that range
_UNDER_LAKE = 4.0  # for digging under a lake
_PER_LEVEL = 1.5
_REWORK = 0.25  # for each step of work that did not clear the cell, as under falling gravel
_SAFE_FALL = 3
_PATIENCE = 10  # steps that bring it no nearer, before a detour
_DRY_DETOURS = 4  # in a row that bring it no nearer, before it digs beside water
_MAX_DETOURS = 12  # in a row that bring it no nearer, before it gives up
_DETOUR = 6  # blocks
_FAR = 4  # blocks from the target. Any nearer, digging hidden cells might destroy the target


class TunnelStep(NamedTuple):
    end: Cell
    dig: tuple[Cell, ...] = ()  # in this order. The last may be hidden, and prove to be air
    floor: Cell | None = None  # to be built
    cost: float = 0.0

    @property
    def is_ready(self) -> bool:
        return not self.dig and self.floor is None


class TunnelPlanner:
    """The route of one trip to `target`."""

    def __init__(self, memory: BlockMemory, target: Cell, can_dig: Callable[[str], bool]) -> None:
        self._memory, self._target, self._can_dig = memory, target, can_dig
        self._aim, self._detours = target, 0
        self._nearest, self._stalled = math.inf, 0
        self._record, self._detours_at_record = math.inf, 0  # the nearest that it has ever been
        self._avoids_water = True
        self.entered: Counter[Cell] = Counter()
        self.worked: Counter[Cell] = Counter()  # steps of digging or building, by destination cell
        self.forbidden: set[Cell] = set()  # neither to be dug, built in nor entered

    @property
    def is_hopeless(self) -> bool:
        return self._detours - self._detours_at_record > _MAX_DETOURS

    def note_progress(self, here: Cell) -> None:
        if (distance := math.dist(here, self._target)) < self._record:
            self._record, self._detours_at_record = distance, self._detours
        left = self._remaining(here)
        self._stalled = 0 if left < self._nearest else self._stalled + 1
        self._nearest = min(left, self._nearest)
        if self._aim != self._target and (left <= 1 or self._stalled > _PATIENCE):
            self._head_for(self._target)
        elif self._stalled > _PATIENCE:
            dx, _, dz = beside((0, 0, 0))[self._detours % 4]
            self._detours += 1
            self._head_for((here[0] + dx * _DETOUR, here[1], here[2] + dz * _DETOUR))

    def _head_for(self, aim: Cell) -> None:
        self._aim, self._nearest, self._stalled = aim, math.inf, 0

    def _remaining(self, cell: Cell) -> float:
        (x, y, z), (ax, ay, az) = cell, self._aim
        return abs(x - ax) + abs(z - az) + _PER_LEVEL * abs(y - ay)

    def next_step(self, here: Cell, can_build: bool) -> TunnelStep | None:
        """The best next step. It digs beside water only if there is no other choice."""
        if self._detours - self._detours_at_record > _DRY_DETOURS:
            return self._last_resort(here, can_build)
        return self._best_step(here, can_build) or self._last_resort(here, can_build)

    def _last_resort(self, here: Cell, can_build: bool) -> TunnelStep | None:
        self._avoids_water = LAVA in self._memory.fluids.values()
        step = self._best_step(here, can_build)
        self._avoids_water = True
        return step

    def _best_step(self, here: Cell, can_build: bool) -> TunnelStep | None:
        ends = [(x, y + climb, z) for x, y, z in beside(here) for climb in (0, -1, 1)]
        ends += filter(None, map(self._landing, beside(here)))
        best, best_price = None, math.inf
        for price, end in sorted((self._price(end), end) for end in ends):
            if price >= best_price:  # even with no work, it cannot be better
                break
            step = self._step_to(here, end)
            if step and price + step.cost < best_price and (can_build or step.floor is None):
                best, best_price = step, price + step.cost
        return best

    def cells_ahead(self, here: Cell, step: TunnelStep) -> tuple[Cell, ...]:
        """The hidden cells of one more step like this one, if that is plain tunnelling.

        They are dug first, so that a fluid that flows into them stays behind a wall until the last block.
        """
        (x, y, z), climb = step.end, step.end[1] - here[1]
        end = 2 * x - here[0], y + climb, 2 * z - here[2]
        room = tuple(above(end, by) for by in range(1 - climb, -1, -1))
        is_plain = climb <= 0 and len(step.dig) == len(room) and not self.worked[step.end]
        if (
            is_plain
            and _FAR < self._remaining(end) < self._remaining(step.end)
            and self.forbidden.isdisjoint(room)
        ):
            memory = self._memory
            if not any(cell in memory.blocks or memory.is_wet(cell) for cell in room):
                return () if memory.is_under_fluid(room[0]) else room
        return ()

    def is_near_end(self, cell: Cell) -> bool:
        return math.dist(cell, self._target) <= 2

    def _price(self, end: Cell) -> float:
        rework = _REWORK * max(0, self.worked.get(end, 0) - 2)
        return self._remaining(end) + rework + _RETURN * self.entered.get(end, 0)

    def _step_to(self, here: Cell, end: Cell) -> TunnelStep | None:
        match end[1] - here[1]:
            case 0:
                return self._step(end, (above(end), end))
            case -1:
                return self._step(end, (above(end, 2), above(end), end), hidden_by=(above(end),))
            case 1:
                return self._step(end, (above(here, 2), end, above(end)), hidden_by=(above(here, 2), end))
        return TunnelStep(end, cost=_DROP)

    def _step(self, end: Cell, room: tuple[Cell, ...], hidden_by: tuple[Cell, ...] = ()) -> TunnelStep | None:
        memory, blocks, floor = self._memory, self._memory.blocks, above(end, -1)
        dig = [cell for cell in room if cell in blocks]
        if hidden_by and room[-1] not in blocks and all(cell in blocks for cell in hidden_by):
            dig.append(room[-1])
        if not self.forbidden.isdisjoint(room) or not all(map(self._may_dig, dig)):
            return None
        cost = _DIG * len(dig) + _UNDERMINE * any(above(cell) in memory.trail for cell in dig)
        extra = 0.0 if memory.walls.isdisjoint(dig) else _BREACH
        if any(map(memory.is_building, dig)):
            extra += _DEMOLISH
        if dig and memory.is_under_fluid(dig[0]):
            extra += _UNDER_LAKE
        cost += extra
        if end[1] <= memory.last_lava[1] + 1 and math.dist(end, memory.last_lava) <= _LAVA_RANGE:
            cost += _NEAR_LAVA
        if fluids := memory.fluids:
            if above(end) in fluids or any(
                fluids.get(cell) == LAVA for cell in (*room, *beside(end), *beside(above(end)))
            ):
                return None
            if end in fluids:  # only where it can stand
                return TunnelStep(end, tuple(dig), cost=cost + _WADE) if floor in blocks else None
        if floor in blocks or end in dig:  # a hidden floor is judged once it shows
            return TunnelStep(end, tuple(dig), cost=cost)
        return None if floor in self.forbidden else TunnelStep(end, tuple(dig), floor, cost + _BUILD)

    def _may_dig(self, cell: Cell) -> bool:
        if cell in self._memory.lava_cells:
            return False
        block = self._memory.blocks.get(cell)
        return not (self._avoids_water and self._memory.is_wet(cell)) and (
            block is None or self._can_dig(block)
        )

    def _landing(self, level: Cell) -> Cell | None:
        """Where a safe drop of more than one block ends."""
        memory = self._memory
        for by in range(1, -_SAFE_FALL - 2, -1):
            cell = above(level, by)
            if cell in memory.blocks:
                return above(cell) if by < -2 else None
            if cell in self.forbidden or memory.is_wet(cell):
                break
        return None
