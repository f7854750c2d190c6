"""A copy that is kept by the journal alone stays equal to the world."""

import random

import numpy as np
import pytest
from support.console import Table

from gymcraft.world.command_kernels import put_block
from gymcraft.world.state.journal import JournalReader
from gymcraft.world.state.records import JOURNAL_LENGTH

BLOCKS = ["stone", "air", "water", "lava", "sand", "oak_fence", "fire", "oak_door", "glass_pane", "poppy"]
FURNACE = 'furnace{Items:[{Slot:0b,id:"raw_iron",count:1},{Slot:1b,id:"stick",count:1}]}'


class Mirror:
    def __init__(self, level, reader):
        self.level, self.reader, self.blocks = level, reader, np.zeros_like(level.blocks)
        self.update()

    def update(self):
        changes = self.reader.read()
        for corner, size in changes:
            low = np.subtract(corner, self.level.corner)
            box = tuple(map(slice, np.maximum(low, 0), low + size))
            self.blocks[box] = self.level.blocks[box]
        assert (self.blocks == self.level.blocks).all()
        return changes


def command(rng):
    x, y, z = rng.randint(5, 14), rng.randint(63, 67), rng.randint(5, 14)
    box = f"{x} {y} {z} {x + 2} {y + 1} {z + 3}"
    return rng.choice(
        [
            f"setblock {x} {y} {z} {rng.choice([*BLOCKS, FURNACE])}",
            f"fill {box} {rng.choice(BLOCKS)} {rng.choice(['replace', 'destroy'])}",
            f"clone {box} {-x} {y} {z} replace move",
            f"summon {rng.choice(['cow', 'tnt', 'lightning_bolt'])} {x} 69 {z}",
            "kill @e[type=!player,limit=1]",
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_mirror_follows_commands_and_ticks(seed):
    rng, table = random.Random(seed), Table()
    with JournalReader(table.level) as often, JournalReader(table.level) as seldom:
        mirrors = Mirror(table.level, often), Mirror(table.level, seldom)
        for _ in range(80):
            table(command(rng))
            table.wait(rng.choice([0, 1, 9]))
            assert (table.level.corner, table.level.size) not in mirrors[0].update()
        mirrors[1].update()


def test_a_still_world_has_no_changes_and_a_late_reader_gets_everything():
    table = Table()
    table.wait(5)
    with JournalReader(table.level) as reader:
        mirror = Mirror(table.level, reader)
        table.wait(5)
        assert mirror.update() == []
        put_block(table.level.world, 5, 70, 5, 1)
        for _ in range(JOURNAL_LENGTH):
            put_block(table.level.world, 3, 70, 3, 1)
        mirror.update()
    written = table.level.journal.count
    table.must("setblock 1 70 1 stone")
    assert table.level.journal.count == written
