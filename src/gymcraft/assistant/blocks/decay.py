"""Finds what an edit leaves to decay by random ticks: leaves without a log, and farmland without water."""

from collections.abc import Callable

from gymcraft.assistant.blocks.prediction import Prediction
from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import DOWN, EAST, NORTH, SIDES, SOUTH, UP, WEST, CellSet
from gymcraft.remote.blocks.kinds import decays, is_farmland, is_flowing, is_leaves, is_log, is_wet

_LOG_RANGE = 6  # in steps through leaves
_WATER_RANGE = 4  # along x and z, for farmland at the water's height or one below


def cells_to_read(before: BlockMap, prediction: Prediction, *, at_once: bool) -> CellSet:
    """The unread cells that may decay. There are none unless the edit cuts a crown or drains a field.

    Without `at_once`, it gives only the next layer of a crown, so ask again after reading that.
    """
    known, wanted = before.cells, CellSet()
    last = _removed(before, prediction, is_log) | _removed(before, prediction, is_leaves)
    reached = last
    for steps_left in reversed(range(_LOG_RANGE)):
        ahead = last.moved(UP, DOWN, *SIDES) - reached
        wanted |= (ahead - known).inflated(steps_left if at_once else 0)
        last = before.where(is_leaves, ahead)
        reached |= last
    watered = _watered_by(_removed(before, prediction, is_wet))
    if before.where(is_farmland, watered):
        wanted |= watered
    return wanted - known


def weakened_leaves(before: BlockMap, after: BlockMap, changed: CellSet) -> CellSet:
    """The leaves that are further from a log afterwards, whether or not that is too far."""
    weakened = CellSet()
    area = _area_of_trees(before, changed)
    for was, now in zip(_leaves_by_range(before, area), _leaves_by_range(after, area), strict=True):
        weakened |= was - now
    return weakened - changed


def unsupported_leaves(before: BlockMap, after: BlockMap, changed: CellSet) -> CellSet:
    """The leaves that a log held before, and that decay afterwards."""
    area = _area_of_trees(before, changed)
    return after.where(decays, _leaves_by_range(before, area)[-1] - _leaves_by_range(after, area)[-1])


def drying_farmland(before: BlockMap, after: BlockMap, changed: CellSet) -> CellSet:
    """Flowing water does not count as water that stays, since its source may be gone."""
    drained = before.where(is_wet, changed) - after.where(is_wet, changed)
    farmland = after.where(is_farmland, _watered_by(drained)) - changed
    nearby = farmland.inflated(_WATER_RANGE, down=0, up=1)
    return farmland - _watered_by(after.where(lambda state: is_wet(state) and not is_flowing(state), nearby))


def _removed(before: BlockMap, prediction: Prediction, test: Callable[[BlockState], bool]) -> CellSet:
    """The blocks of a kind that the edit may replace with another kind."""
    cells = before.where(test, prediction.written)
    return cells - prediction.planned.where(test, cells - prediction.unpredictable)


def _area_of_trees(blocks: BlockMap, changed: CellSet) -> CellSet:
    """Holds the leaves that depend on the changed cells, and the other logs that may hold them."""
    return (blocks.where(is_log, changed) | blocks.where(is_leaves, changed)).inflated(2 * _LOG_RANGE)


def _leaves_by_range(blocks: BlockMap, area: CellSet) -> list[CellSet]:
    """The leaves within one step of a log, those within two, and so on."""
    leaves, last = blocks.where(is_leaves, area), blocks.where(is_log, area)
    ranges, reached = [], CellSet()
    for _ in range(_LOG_RANGE):
        last = (last.moved(UP, DOWN, *SIDES) & leaves) - reached
        reached |= last
        ranges.append(reached)
    return ranges


def _watered_by(water: CellSet) -> CellSet:
    cells = water | water.moved(DOWN)
    for steps in ((EAST, WEST), (SOUTH, NORTH)):
        for _ in range(_WATER_RANGE):
            cells |= cells.moved(*steps)
    return cells
