"""Separates an edit's own changes from whatever else happened between the reads before and after it."""

from gymcraft.assistant.undo.natural_changes import natural_changes
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap
from gymcraft.remote.blocks.cells import DOWN, SIDES, UP, CellSet
from gymcraft.rules.ids import short


def inferred_changes(before: BlockMap, after: BlockMap, among: CellSet, commands: list[str]) -> CellSet:
    """The changed cells, where it is not known which the commands wrote, as with `place`.

    Players keep playing meanwhile. So a change of data alone does not count, nor does an isolated container
    that appeared or vanished, unless a command names that block. Nor does a crop that grew.
    """
    differences = before.differences(after, among)
    changed = before.other_states(after, differences)
    lone = changed - changed.moved(UP, DOWN, *SIDES)
    doubtful = after.with_data(lone) | (differences - changed)
    named = CellSet.of(
        cell for cell in doubtful if any(short((after[cell] or UNKNOWN).name) in each for each in commands)
    )
    return (changed - doubtful - natural_changes(before, after, same_blocks(before, after, lone))) | named


def same_blocks(first: BlockMap, second: BlockMap, among: CellSet) -> CellSet:
    """Where both have the same block, in whatever state."""
    same = among & first.cells & second.cells
    for state, cells in first.by_state(first.other_states(second, among)):
        same -= second.where(lambda other, name=state.name: other.name != name, cells)  # type: ignore[misc]
    return same


def reshaped_neighbours(before: BlockMap, after: BlockMap, changed: CellSet) -> CellSet:
    """Fences, panes, stairs and the like that followed the changed blocks."""
    beside = before.other_states(after, changed.moved(UP, DOWN, *SIDES) - changed)
    return same_blocks(before, after, beside) - before.with_data(beside)
