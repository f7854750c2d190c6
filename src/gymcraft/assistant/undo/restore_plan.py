"""Decides which cells of a record can be restored, given the current blocks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from gymcraft.assistant.undo.block_record import BlockRecord
from gymcraft.assistant.undo.drops import loot_of_cells
from gymcraft.assistant.undo.natural_changes import hardened_fluids, is_hardened, natural_changes
from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap, is_exact
from gymcraft.remote.blocks.cells import DOWN, UP, CellSet, opposite
from gymcraft.remote.blocks.kinds import (
    falls,
    is_built,
    is_flowing,
    is_fragile,
    is_full_cube,
    is_gap,
    is_passable,
    is_wet,
)
from gymcraft.remote.blocks.store import PLACEHOLDER
from gymcraft.remote.blocks.supports import depending_on, supporting
from gymcraft.util.geometry import Cell

_TURNS_TO_DIRT = ("minecraft:farmland", "minecraft:dirt_path", "minecraft:grass_block", "minecraft:mycelium")


@dataclass
class RestorePlan:
    cells: CellSet = field(default_factory=CellSet)  # to restore
    changed_since: CellSet = field(default_factory=CellSet)  # skipped: someone has changed the block
    would_double: CellSet = field(default_factory=CellSet)  # skipped: someone may have the items
    lost: CellSet = field(default_factory=CellSet)  # skipped: the game has lost their copy
    built_since: CellSet = field(default_factory=CellSet)  # other people's blocks in the way
    drops: Counter[str] = field(default_factory=Counter)  # to take off the ground

    @property
    def left(self) -> CellSet:
        return self.changed_since | self.would_double | self.lost


class RestorePlanner:
    """`forgotten` are cells whose copies the game has lost. `is_resumed` means an interrupted undo."""

    def __init__(self, record: BlockRecord, now: BlockMap, forgotten: CellSet, is_resumed: bool) -> None:
        self._record, self._now, self._forgotten = record, now, forgotten
        before, after, area = record.before, record.after, now.cells
        self._copied = CellSet.of_boxes(*(each.box for each in before.copies))
        self._wrong = before.differences(now, area) | (self._copied & record.changed)
        self._altered = after.differences(now, area)  # since the change
        self._consequences = self._find_consequences() & self._wrong
        natural = natural_changes(after, now, self._altered) | hardened_fluids(after, now, self._altered)
        natural |= now.where(is_gap, after.where(is_fragile, self._altered)) - self._moved_to()
        if is_resumed:
            cleared = after.with_data(self._altered) | after.where(is_wet, self._altered)
            natural |= now.where(PLACEHOLDER.__eq__, cleared & record.changed)
        self._foreign = self._altered - natural - self._consequences

    def plan(self, on_ground: Counter[str], *, may_double: bool = False) -> RestorePlan:
        record, before, now = self._record, self._record.before, self._now
        wanted = (record.changed & self._wrong) | self._consequences
        # A player who has only mined the new block has put nothing of their own there.
        refilled = now.where(is_gap, before.where(is_built, wanted))
        plan = RestorePlan(changed_since=(wanted & self._foreign) - refilled)
        plan.changed_since -= natural_changes(before, now, plan.changed_since)
        wanted -= self._foreign - refilled
        theirs = now.where(lambda state: not is_gap(state), now.other_states(record.after, self._foreign))
        theirs &= self._wrong
        plan.changed_since |= wanted & self._holding(theirs)
        unsaved = before.where(lambda state: not is_exact(state), wanted) - self._copied
        plan.lost = (wanted & self._forgotten) | unsaved
        if not may_double:
            plan.would_double = self._moved_away(plan) | self._without_drops(wanted - plan.left, on_ground)
        self._skip_dependents(wanted, plan, may_double)
        plan.cells |= wanted - plan.left
        plan.built_since = theirs & plan.cells.near(1) if theirs else theirs
        plan.drops = self._duplicated_items(plan.cells) & on_ground
        return plan

    def _find_consequences(self) -> CellSet:
        """The edit's side effects in other cells, even long after it."""
        record, effects, before, now = self._record, self._record.effects, self._record.before, self._now
        flooded = effects.water | effects.lava
        broken = now.where(is_gap, before.where(is_fragile, effects.toppling | flooded))
        flowing = now.where(is_flowing, before.where(is_passable, flooded))
        hardened = now.where(is_hardened, before.where(is_passable, effects.hardening))
        covered = before.where(lambda state: state.name in _TURNS_TO_DIRT, record.changed.moved(DOWN))
        trampled = now.where(lambda state: state.name == "minecraft:dirt", covered - record.changed)
        found = (broken | flowing | hardened | trampled) - (record.changed - hardened) | self._fallen()
        return found - now.with_data(found)

    def _fallen(self) -> CellSet:
        """The columns in which all that was to fall is still there, in whichever cells."""
        effects, now = self._record.effects, self._now
        columns: dict[tuple[int, int], list[Cell]] = defaultdict(list)
        for x, y, z in effects.falling | effects.fall_path:
            columns[x, z].append((x, y, z))

        def has_settled(cells: list[Cell]) -> bool:
            states = [now[cell] or UNKNOWN for cell in cells]
            landed = [state for state in states if not is_passable(state)]
            count = sum(cell in effects.falling for cell in cells)
            return len(landed) == count and all(map(_has_fallen, landed))

        return CellSet.of(cell for cells in columns.values() if has_settled(cells) for cell in cells)

    def _holding(self, theirs: CellSet) -> CellSet:
        """Cells that support other people's torches, sand and the like, and would not after the undo."""
        holding = supporting(self._now, theirs) | self._now.where(falls, theirs).moved(DOWN)
        return self._record.before.where(lambda state: not is_full_cube(state), holding)

    def _moved_to(self) -> CellSet:
        move = self._record.move
        return move.source.moved(move.by) if move else CellSet()

    def _moved_away(self, plan: RestorePlan) -> CellSet:
        """A block that was moved comes back only if it can also be taken from where it went."""
        if not (move := self._record.move):
            return CellSet()
        pairs = move.source | self._moved_to()
        stuck = (plan.left | self._foreign | self._now.with_data(self._altered)) & pairs
        found = more = stuck
        while more:
            ends = (more & move.source).moved(move.by) | (more.moved(opposite(move.by)) & move.source)
            more = ends - found
            found |= more
        return (found & self._record.changed & self._wrong) - plan.left

    def _broken(self) -> CellSet:
        """The cells whose old blocks have dropped. Lava leaves no drops."""
        record = self._record
        toppled = record.before.where(is_fragile, self._consequences - record.changed)
        return record.destroyed | (toppled - record.effects.lava)

    def _duplicated_items(self, cells: CellSet) -> Counter[str]:
        """The items that would exist twice if these cells came back."""
        record, broken = self._record, self._broken()
        later = record.after.where(is_fragile, broken - record.changed)
        owed = record.drops - loot_of_cells(record.before, broken - later - cells).certain
        return owed + loot_of_cells(record.before, later & cells).certain

    def _without_drops(self, cells: CellSet, on_ground: Counter[str]) -> CellSet:
        """Blocks whose drops are gone: they may have been picked up."""
        before, missing = self._record.before, self._duplicated_items(cells) - on_ground
        if not missing:
            return CellSet()
        broken, withheld = self._broken() & cells, []
        # What a replaced block dropped, and a player took at once, is owed too.
        for cell in (*broken, *before.where(is_built, cells - broken)):
            loot = loot_of_cells(before, CellSet.of([cell])).certain
            if missing and (loot & missing or before[cell] == UNKNOWN):
                withheld.append(cell)
                missing -= loot
        return CellSet.of(withheld)

    def _skip_dependents(self, wanted: CellSet, plan: RestorePlan, may_double: bool) -> None:
        """Skips what cannot be restored without a skipped cell. A copy in memory is placed all or nothing."""
        before, count = self._record.before, -1
        while count != (count := len(plan.left)):
            for name in ("changed_since", "would_double", "lost"):
                cells = getattr(plan, name)
                missing = self._now.where(lambda state: not is_full_cube(state), cells)
                bound = depending_on(before, missing) | before.where(falls, missing.moved(UP))
                for copy in before.copies:
                    box = CellSet.of_boxes(copy.box)
                    blocked = self._foreign & self._wrong if name == "changed_since" else CellSet()
                    if box & (cells | blocked - wanted):
                        bound |= box
                setattr(plan, name, cells | (bound & wanted) - plan.left)
            if not may_double:
                plan.would_double |= self._moved_away(plan)
        for copy in before.copies:
            if (box := CellSet.of_boxes(copy.box)) & (wanted - plan.left):
                plan.cells |= box


def _has_fallen(state: BlockState) -> bool:
    """Concrete powder sets in water."""
    return falls(state) or state.name.endswith("_concrete")
