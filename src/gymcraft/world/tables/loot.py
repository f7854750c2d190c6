"""Builds the loot table rows, which blocks and mobs share."""

from gymcraft.rules.model import LootRoll
from gymcraft.world.tables import rows as t

LootOffsets = dict[tuple[LootRoll, ...], int]  # the row of each list of rolls


def add_loot(tables: t.Tables, loot: LootOffsets) -> None:
    count = 0
    for drops, number in loot.items():
        start = count
        for drop in drops:
            low = 0.0
            for index, (item, amount, chance) in enumerate(drop.outcomes):
                tables.outcomes[count] = t.LootOutcomeRow(low, low + chance, item, amount, index == 0)
                low += chance
                count += 1
        tables.loot[number] = t.RowRange(start, count)
