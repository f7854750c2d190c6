"""Runs batches as a model would, and reads the whole world back from its save."""

import dataclasses

import numpy as np

from gymcraft.formats.save import Save

CHEST = """chest[facing=east]{CustomName:'"宝箱"',Items:[{Slot:3b,id:"minecraft:diamond",count:5}]}"""
SIGN = """oak_sign{front_text:{messages:['"hi"','""','""','""']}}"""
HOPPER = 'hopper{Items:[{Slot:1b,id:"minecraft:stick",count:2}]}'

_STATES = {}  # a number for each


def batch(desk, *commands, job=None):
    """Gives the tool's answer, whether or not the commands succeed. The owner approves them all."""
    job = dataclasses.replace(job or desk.job(), approve=lambda question: None)
    text = desk.call("execute_commands", job=job, commands=list(commands)).text
    assert "nothing ran" not in text and "failed unexpectedly" not in text, text
    return text


def furnish(box):
    """A platform from 2 70 2 to 9 70 9, with all that is hard to restore."""
    for command in (
        "fill 2 70 2 9 70 9 stone",
        f"setblock 3 71 3 {CHEST}",
        f"setblock 4 71 3 {SIGN}",
        f"setblock 5 71 3 {HOPPER}",
        """setblock 6 71 3 barrel{CustomName:'"empty"'}""",
        'setblock 7 71 3 furnace{Items:[{Slot:0b,id:"minecraft:raw_iron",count:2}]}',
        "setblock 3 71 5 oak_door[half=lower]",
        "setblock 3 72 5 oak_door[half=upper]",
        "setblock 5 71 5 torch",
        "fill 3 71 7 6 71 7 oak_fence",
        "fill 8 71 8 8 75 8 sand",
    ):
        assert box.run(command).ok, command


class World:
    """Every block and block entity of a sandbox of size 64."""

    LOW = (-32, -8, -32)

    def __init__(self, desk):
        desk.game.saver.save()
        cut = Save(desk.box.folder / "world").cut(self.LOW, (31, 87, 31))
        self.blocks = np.array([_STATES.setdefault(str(each), len(_STATES)) for each in cut.palette])[
            cut.cells
        ]
        self.data = {self._cell(index): data for index, data in cut.block_entities.items()}

    def __getitem__(self, cell):
        return list(_STATES)[self.blocks[tuple(np.subtract(cell, self.LOW))]].removeprefix("minecraft:")

    def changes_to(self, other):
        cells = {self._cell(index) for index in np.argwhere(self.blocks != other.blocks)}
        cells |= {cell for cell in {*self.data, *other.data} if self.data.get(cell) != other.data.get(cell)}
        return {cell: (self[cell], self.data.get(cell), other[cell], other.data.get(cell)) for cell in cells}

    def _cell(self, index):
        return tuple(np.add(index, self.LOW).tolist())
