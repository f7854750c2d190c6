"""Decides which cells of a record can be restored, given the current blocks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from gymcraft.assistant.blocks.decay import unsupported_leaves
from gymcraft.assistant.undo.block_changes import hardened_fluids, is_hardened, natural_changes
from gymcraft.assistant.undo.block_record import BlockRecord
from gymcraft.assistant.undo.drops import loot_of_cells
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
    would_duplicate: CellSet = field(default_factory=CellSet)  # skipped: someone may have the items
    lost: CellSet = field(default_factory=CellSet)  # skipped: the game has lost their copy
    built_since: CellSet = field(default_factory=CellSet)  # other people's blocks in the way
    drops: Counter[str] = field(default_factory=Counter)  # to take off the ground

    @property
    def skipped(self) -> CellSet:
        return self.changed_since | self.would_duplicate | self.lost


class RestorePlanner:
    """Compares three states of the blocks: before the edit, after it, and now.

    `lost_copies` are cells whose copies the game has lost. `is_resumed` means an interrupted undo.
    """

    def __init__(self, record: BlockRecord, now: BlockMap, lost_copies: CellSet, is_resumed: bool) -> None:
        self._record, self._now, self._lost_copies = record, now, lost_copies
        before, after, area = record.before, record.after, now.cells
        self._copied = CellSet.of_boxes(*(each.box for each in before.copies))
        self._differs_from_before = before.differences(now, area) | (self._copied & record.changed)
        self._changed_after_edit = after.differences(now, area)
        self._side_effects = self._find_side_effects() & self._differs_from_before
        self._changed_by_others = self._find_changes_by_others(is_resumed)

    def plan(self, on_ground: Counter[str], *, allow_duplicates: bool = False) -> RestorePlan:
        """Starts from all that the edit changed, and skips what cannot be restored without harm."""
        before, now, plan = self._record.before, self._now, RestorePlan()
        wanted = (self._record.changed & self._differs_from_before) | self._side_effects

        # Keep what others have changed since. One who has only mined the new block has put nothing there.
        mined = now.where(is_gap, before.where(is_built, wanted))
        occupied = (wanted & self._changed_by_others) - mined
        wanted -= occupied
        plan.changed_since = occupied - natural_changes(before, now, occupied)
        others_blocks = self._placed_by_others()
        plan.changed_since |= wanted & self._needed_as_support(others_blocks)

        # Skip blocks whose exact state is unknown, unless the game still has a copy.
        unsaved = before.where(lambda state: not is_exact(state), wanted) - self._copied
        plan.lost = (wanted & self._lost_copies) | unsaved

        # Skip blocks that would then exist twice: here, and in somebody's inventory.
        if not allow_duplicates:
            picked_up = self._with_missing_drops(wanted - plan.skipped, on_ground)
            plan.would_duplicate = self._unreturnable_moves(plan) | picked_up

        self._skip_dependents(wanted, plan, allow_duplicates)
        restorable = wanted - plan.skipped
        plan.cells = self._whole_copies(restorable) | restorable
        if others_blocks:
            plan.built_since = others_blocks & plan.cells.near(1)
        plan.drops = self._duplicated_items(plan.cells) & on_ground
        return plan

    def _find_changes_by_others(self, is_resumed: bool) -> CellSet:
        """Leaves out natural changes, the edit's side effects, and what an interrupted undo did."""
        after, now, changed = self._record.after, self._now, self._changed_after_edit
        natural = natural_changes(after, now, changed) | hardened_fluids(after, now, changed)
        natural |= now.where(is_gap, after.where(is_fragile, changed)) - self._moved_to()
        if is_resumed:
            cleared = after.with_data(changed) | after.where(is_wet, changed)
            natural |= now.where(PLACEHOLDER.__eq__, cleared & self._record.changed)
        return changed - natural - self._side_effects

    def _placed_by_others(self) -> CellSet:
        replaced = self._now.other_states(self._record.after, self._changed_by_others)
        return self._now.where(lambda state: not is_gap(state), replaced) & self._differs_from_before

    def _find_side_effects(self) -> CellSet:
        """The edit's side effects in other cells, even long after it."""
        record, effects, before, now = self._record, self._record.effects, self._record.before, self._now
        flooded = effects.water | effects.lava
        broken = now.where(is_gap, before.where(is_fragile, effects.toppling | flooded))
        flowing = now.where(is_flowing, before.where(is_passable, flooded))
        hardened = now.where(is_hardened, before.where(is_passable, effects.hardening))
        covered = before.where(lambda state: state.name in _TURNS_TO_DIRT, record.changed.moved(DOWN))
        trampled = now.where(lambda state: state.name == "minecraft:dirt", covered - record.changed)
        # Leaves that are still there get their old distance back, or they could decay during the undo.
        decayed = natural_changes(before, now, effects.decaying | effects.drying)
        found = broken | flowing | hardened | trampled | decayed
        found = found - (record.changed - hardened) | self._fallen()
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

    def _needed_as_support(self, others_blocks: CellSet) -> CellSet:
        """Cells that support other people's torches, sand and the like, and would not after the undo."""
        holding = supporting(self._now, others_blocks) | self._now.where(falls, others_blocks).moved(DOWN)
        return self._record.before.where(lambda state: not is_full_cube(state), holding)

    def _moved_to(self) -> CellSet:
        move = self._record.move
        return move.source.moved(move.by) if move else CellSet()

    def _unreturnable_moves(self, plan: RestorePlan) -> CellSet:
        """A block that was moved comes back only if it can also be taken from where it went."""
        if not (move := self._record.move):
            return CellSet()
        pairs = move.source | self._moved_to()
        used_containers = self._now.with_data(self._changed_after_edit)
        found = more = (plan.skipped | self._changed_by_others | used_containers) & pairs
        while more:
            ends = (more & move.source).moved(move.by) | (more.moved(opposite(move.by)) & move.source)
            more = ends - found
            found |= more
        return (found & self._record.changed & self._differs_from_before) - plan.skipped

    def _broken(self) -> CellSet:
        """The cells whose old blocks have dropped. Lava leaves no drops."""
        record = self._record
        toppled = record.before.where(is_fragile, self._side_effects - record.changed)
        return record.destroyed | (toppled - record.effects.lava)

    def _duplicated_items(self, cells: CellSet) -> Counter[str]:
        """The items that would exist twice if these cells came back."""
        record, broken = self._record, self._broken()
        later = record.after.where(is_fragile, broken - record.changed)
        owed = record.drops - loot_of_cells(record.before, broken - later - cells).certain
        return owed + loot_of_cells(record.before, later & cells).certain

    def _with_missing_drops(self, cells: CellSet, on_ground: Counter[str]) -> CellSet:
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

    def _skip_dependents(self, wanted: CellSet, plan: RestorePlan, allow_duplicates: bool) -> None:
        """Skips what cannot be restored without a skipped cell, and for the same reason."""

        def dependents(skipped: CellSet) -> CellSet:
            missing = self._now.where(lambda state: not is_full_cube(state), skipped)
            unsupported = depending_on(before, missing) | before.where(falls, missing.moved(UP))
            result = before.copy()
            result.paste(self._now, skipped)
            unsupported |= unsupported_leaves(before, result, skipped)
            return ((unsupported | self._whole_copies(skipped)) & wanted) - plan.skipped

        before, count = self._record.before, -1
        blocked_copies = self._whole_copies((self._changed_by_others & self._differs_from_before) - wanted)
        while count != len(plan.skipped):
            count = len(plan.skipped)
            plan.changed_since |= dependents(plan.changed_since) | ((blocked_copies & wanted) - plan.skipped)
            plan.would_duplicate |= dependents(plan.would_duplicate)
            plan.lost |= dependents(plan.lost)
            if not allow_duplicates:
                plan.would_duplicate |= self._unreturnable_moves(plan)

    def _whole_copies(self, cells: CellSet) -> CellSet:
        """The copies in memory that have any of these cells. Each is placed completely or not at all."""
        boxes = (copy.box for copy in self._record.before.copies)
        return CellSet.of_boxes(*(box for box in boxes if CellSet.of_boxes(box) & cells))


def _has_fallen(state: BlockState) -> bool:
    """Concrete powder sets in water."""
    return falls(state) or state.name.endswith("_concrete")
