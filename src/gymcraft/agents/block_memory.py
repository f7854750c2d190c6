"""The blocks that an agent has seen. One scan shows only part of the surroundings, so all are kept."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from itertools import chain, product

from gymcraft.agents.block_kinds import has_collision, is_built, max_age
from gymcraft.agents.planning.heuristics import FLUIDS, LAVA
from gymcraft.gym.observation.common.block_view_pb2 import ProtoBlockView
from gymcraft.type_info import (
    OBS_INTERESTING_BLOCKS,
    OBS_NEARBY_BLOCKS,
    OBS_NEARBY_ITEMS,
    OBS_SELF,
    Observation,
)
from gymcraft.util.geometry import Cell, Point, above, beside, cell_of

_MOD_SCAN = 128  # the most blocks in one of the mod's scans. Longer scans list the nearest first
_NEAREST = 96
_TOUCHING = 19  # the most cells that are as near to the eyes as those beside the feet
_REREAD_AFTER = 5  # blocks
_MAX_SEARCH_CELLS = 60  # visited by `is_open_between`
_AGE = re.compile(r"age=(\d+)")
UNSEEN = "gymcraft:unseen"  # a block that is known only from being in the way


class BlockMemory:
    """Scans list exposed solid blocks, and some list fluids, so any other cell is open or unseen."""

    def __init__(self) -> None:
        self.blocks: dict[Cell, str] = {}
        self.plants: dict[Cell, str] = {}  # and whatever else has no collision, such as torches
        self.ages: dict[Cell, int] = {}  # of crops
        self.ripe: set[Cell] = set()
        self.fluids: dict[Cell, str] = {}  # in the latest scan only, as they come and go
        self._fluid_cells: set[Cell] = set()  # where a fluid has been, perhaps behind a plug by now
        self.lava_cells: set[Cell] = set()  # where lava has been, so that a block there is a plug
        self.last_lava: Point = (math.inf, 0, 0)
        self.trail: dict[Cell, None] = {}  # where the agent has stood, the latest last
        self.tunnel_steps: defaultdict[Cell, set[Cell]] = defaultdict(set)  # the ends, by the start
        self.placed: set[Cell] = set()  # where the agent itself has put a block
        self.walls: set[Cell] = set()  # built against monsters
        self._scans: object = None
        self._sees_far = False
        self._read_all_at: Point = (math.inf, 0, 0)
        self._cells: defaultdict[str, set[Cell]] = defaultdict(set)
        self._blacklist: set[Cell] = set()
        self._arena: tuple[str, int] | None = None  # its floor's block and height
        self._item_heights: dict[int, float] = {}
        self._resting_places: set[Cell] = set()  # where an item lay still, so there is ground below

    def observe(self, observation: Observation, here: Cell) -> None:
        known, before = self.blocks, len(self.blocks)
        scans = observation.get(OBS_NEARBY_BLOCKS), observation.get(OBS_INTERESTING_BLOCKS)
        if scans != self._scans:
            self._scans, self.fluids = scans, {}
            general, watched = (scan.blocks if scan else () for scan in scans)
            for view in chain(self._worth_reading(general, here), watched):
                cell, block = (view.x, view.y, view.z), view.block_id
                if known.get(cell) != block:
                    self.put(cell, block)
            if self._sees_far and observation[OBS_SELF].y == here[1]:  # neither in mid-air nor on a slab
                self._forget_vanished(general, here)
        if len(known) > before:
            self._fill_arena_floor()
        items = observation.get(OBS_NEARBY_ITEMS)
        heights, self._item_heights = self._item_heights, {}
        if items and self._arena:
            for each in items.items:
                self._item_heights[each.entity_id] = each.y
                if heights.get(each.entity_id) == each.y:
                    self._resting_places.add(cell_of((each.x, each.y, each.z)))

    def _worth_reading(self, scan: Sequence[ProtoBlockView], here: Cell) -> Sequence[ProtoBlockView]:
        """Skips distant blocks until the agent has moved, since reading is the slowest part of a step."""
        self._sees_far |= len(scan) > _MOD_SCAN
        if self._sees_far and math.dist(here, self._read_all_at) < _REREAD_AFTER:
            return scan[:_NEAREST]
        self._read_all_at = here
        return scan

    def _forget_vanished(self, scan: Sequence[ProtoBlockView], here: Cell) -> None:
        """Leaves decay and gravel falls. A wide scan lists every block that touches the agent."""
        head = above(here)
        listed = {(view.x, view.y, view.z) for view in scan[:_TOUCHING]}
        if here in listed or head in listed:  # it stands in a fluid or a doorway, or is buried
            return
        for cell in (here, head, above(head), *beside(here), *beside(head)):
            if cell not in listed and self.blocks.get(cell, UNSEEN) != UNSEEN:
                self.forget(cell)

    @property
    def in_arena(self) -> bool:
        return self._arena is not None

    def visit(self, cell: Cell) -> None:
        self.trail[cell] = self.trail.pop(cell, None)

    def note_tunnel_step(self, start: Cell, end: Cell) -> None:
        """A step that the agent has dug, or has walked underground."""
        self.tunnel_steps[start].add(end)
        self.tunnel_steps[end].add(start)

    def keep_to_arena(self, floor: Cell) -> None:
        """From now on, the agent may stand only on blocks of the same type and height as `floor`."""
        self._arena = self.blocks[floor], floor[1]
        self._fill_arena_floor()

    def _fill_arena_floor(self) -> None:
        """A roof fills most of a scan, so the floor is assumed to span the rectangle of floor and roof."""
        if self._arena:
            block, height = self._arena
            xs, _, zs = zip(*(cell for cell in self._cells[block] if cell[1] >= height), strict=True)
            for cell in product(range(min(xs), max(xs) + 1), [height], range(min(zs), max(zs) + 1)):
                if cell not in self.blocks:
                    self.put(cell, block)

    def put(self, cell: Cell, block: str) -> None:
        self.forget(cell)
        block, _, state = block.partition("[")
        if block in FLUIDS:
            self.fluids[cell] = block
            self._fluid_cells.add(cell)
            if block == LAVA:
                self.last_lava = cell
                self.lava_cells.add(cell)
            return
        (self.blocks if has_collision(block) else self.plants)[cell] = block
        if age := _AGE.match(state):
            self.ages[cell] = int(age[1])
            if self.ages[cell] == max_age(block):
                self.ripe.add(cell)
        self._fluid_cells.discard(cell)
        if cell not in self._blacklist:
            self._cells[block].add(cell)

    def forget(self, cell: Cell) -> None:
        if block := self.blocks.pop(cell, None) or self.plants.pop(cell, None):
            self._cells[block].discard(cell)
            self.ages.pop(cell, None)
            self.ripe.discard(cell)

    def note_broken(self, cell: Cell) -> None:
        self.forget(cell)
        self._scans = None  # gravel may fall into the gap, and leave the next scan the same as the last

    def block_at(self, cell: Cell) -> str | None:
        return self.blocks.get(cell) or self.plants.get(cell)

    def is_building(self, cell: Cell) -> bool:
        """Whether a cell is part of a building, other than the agent's walls against monsters."""
        return cell in self.blocks and is_built(self.blocks[cell]) and cell not in self.walls

    def blacklist(self, cell: Cell) -> None:
        """Excludes a block that could not be reached or used from `find`."""
        self._blacklist.add(cell)
        self._cells[self.block_at(cell) or ""].discard(cell)

    def find(self, blocks: Iterable[str]) -> list[Cell]:
        return [cell for block in blocks for cell in self._cells.get(block, ())]

    def nearest(self, block: str, here: Cell) -> Cell | None:
        return min(self.find([block]), key=lambda cell: (math.dist(cell, here), cell), default=None)

    def count(self, block: str) -> int:
        return len(self._cells.get(block, ()))

    def is_wet(self, cell: Cell) -> bool:
        """Whether a fluid is in the cell, or would flow into it."""
        return not self._fluid_cells.isdisjoint((cell, above(cell), *beside(cell)))

    def water_cells(self) -> list[Cell]:
        """Where water has been seen."""
        return sorted(self._fluid_cells - self.lava_cells)

    def lava_near(self, cell: Cell, within: float) -> list[Cell]:
        """The visible lava within a distance, nearest first."""
        lava = (each for each, fluid in self.fluids.items() if fluid == LAVA)
        return sorted(
            (each for each in lava if math.dist(each, cell) <= within), key=partial(math.dist, cell)
        )

    def is_under_fluid(self, cell: Cell) -> bool:
        """Whether a fluid is two or three cells above. A lake bed is often sand, which falls."""
        return not self._fluid_cells.isdisjoint((above(cell, 2), above(cell, 3)))

    def is_open_between(self, start: Cell, end: Cell) -> bool:
        """Whether no known wall separates two cells. A search that reaches a wide space counts as open."""
        queue, seen = [(0.0, start)], {start}
        for _ in range(_MAX_SEARCH_CELLS):
            if not queue:
                return False
            if (cell := heappop(queue)[1]) == end:
                return True
            for each in (*beside(cell), above(cell), above(cell, -1)):
                if each not in seen and each not in self.blocks:
                    seen.add(each)
                    heappush(queue, (math.dist(each, end), each))
        return len(queue) > _MAX_SEARCH_CELLS // 3

    def can_stand(self, cell: Cell) -> bool:
        x, y, z = cell
        floor = self.blocks.get((x, y - 1, z))
        if floor is None or self._arena not in (None, (floor, y - 1)):
            return False
        return cell not in self.blocks and (x, y + 1, z) not in self.blocks and cell not in self.fluids

    def spots_around(self, cell: Cell, radius: int, heights: range) -> Iterator[Cell]:
        """The cells with known floor and room to stand, at these heights above `cell`."""
        x, y, z = cell
        across = range(-radius, radius + 1)
        box = ((x + dx, y + dy, z + dz) for dy in heights for dx in across for dz in across)
        return filter(self.can_stand, box)

    def spots(self) -> Iterator[Cell]:
        return filter(self.can_stand, ((x, y + 1, z) for x, y, z in self.blocks))

    def has_ground(self, cell: Cell, depth: int = 2) -> bool:
        """Whether something dropped in `cell` is known to land within `depth` blocks."""
        x, y, z = cell
        return cell in self._resting_places or any(
            (x, y - down, z) in self.blocks for down in range(depth + 1)
        )

    def at_edge(self, cell: Cell) -> bool:
        return not all(map(self.has_ground, beside(cell)))
