"""Checks that restored blocks have arrived, with their contents."""

from collections import Counter

from gymcraft.assistant.undo.natural_changes import natural_changes, stable_data
from gymcraft.remote.blocks.block_map import UNKNOWN, BlockMap
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import items_in
from gymcraft.util.types import Compound


def cells_not_restored(wanted: BlockMap, found: BlockMap, cells: CellSet) -> CellSet:
    wrong = wanted.differences(found, wanted.where(lambda state: state != UNKNOWN, cells))
    other_blocks = wrong - natural_changes(BlockMap(wanted.sections), BlockMap(found.sections), wrong)
    hoppers = found.where(lambda state: state.name == "minecraft:hopper", found.with_data(found.cells))
    if hoppers and _all_items(wanted) <= _all_items(found):  # they may have passed some on already
        return other_blocks
    burning = found.where(lambda state: ("lit", "true") in state.properties, wrong)
    other_data = (
        cell
        for cell in wanted.with_data(wrong)
        if not _has_all(wanted.data[cell], found.data.get(cell, {}))
        if not (cell in burning and items_in(found.data.get(cell)))
    )
    return other_blocks | CellSet.of(other_data)


def _all_items(blocks: BlockMap) -> Counter[str]:
    return items_in(list(blocks.data.values()))


def _has_all(wanted: Compound, found: Compound) -> bool:
    """The game may add keys of its own, and leave out empty ones."""
    theirs = stable_data(found)
    return all(theirs.get(key) == value for key, value in stable_data(wanted).items() if value)
