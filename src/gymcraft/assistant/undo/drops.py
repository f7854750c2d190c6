"""Items dropped by broken blocks. Undo removes them, since they would otherwise be duplicated."""

from collections import Counter

from gymcraft.assistant.job import Job
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.kinds import BlockLoot, items_in, loot_of
from gymcraft.remote.world.dropped_items import DroppedItems

_SCATTER, _FALL = 8, 64  # how far from its block an item is looked for


def dropped_items_near(job: Job, dimension: str, cells: CellSet) -> DroppedItems:
    return DroppedItems(job.game.commands, dimension, cells.bounds().inflated(_SCATTER, down=_FALL))


def loot_of_cells(blocks: BlockMap, cells: CellSet) -> BlockLoot:
    """Includes the contents of containers, except shulker boxes, which keep theirs."""
    loot = BlockLoot(Counter(), Counter())
    for state, count in blocks.states(cells).items():
        for total, each in zip(loot, loot_of(state), strict=True):
            total.update({item: amount * count for item, amount in each.items()})
    for cell in blocks.with_data(blocks.where(lambda state: "shulker_box" not in state.name, cells)):
        for total in loot:
            total.update(items_in(blocks.data[cell]))
    return loot
