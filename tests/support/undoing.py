"""Runs batches as a model would, and reads the whole world back from its save."""

import dataclasses
import re
import zlib
from collections import Counter

import numpy as np

from gymcraft.formats import snbt
from gymcraft.formats.save import Save

CHEST = """chest[facing=east]{CustomName:'"宝箱"',Items:[{Slot:3b,id:"minecraft:diamond",count:5}]}"""
SIGN = """oak_sign{front_text:{messages:['"hi"','""','""','""']}}"""
HOPPER = 'hopper{Items:[{Slot:1b,id:"minecraft:stick",count:2}]}'

_STATES = {}  # a number for each
_CHUNKS = {}  # by their NBT


def approving(desk, job=None, **fields):
    """A job whose owner approves everything."""
    return dataclasses.replace(job or desk.job(), approve=lambda question: None, **fields)


def run(desk, *commands):
    """As `batch`, but nobody approves, and nothing may be asked."""
    text = desk.ok("execute_commands", commands=list(commands))
    assert not desk.questions, desk.questions
    return text


def question_about(desk, *commands):
    """The reason that the owner is given. They say no, so the world must stay as it is."""
    start, count = World(desk), len(desk.questions)
    desk.fails("execute_commands", commands=list(commands))
    assert len(desk.questions) == count + 1 and start.changes_to(World(desk)) == {}
    return desk.questions[-1].reason


def set_up(box, *commands):
    for command in commands:
        assert box.run(command).ok, command


def items_on_ground(box):
    items = Counter()
    for message in box.run("execute as @e[type=item] run data get entity @s Item").messages:
        stack = snbt.parse(message.partition("entity data: ")[2])
        items[stack["id"].removeprefix("minecraft:")] += stack["count"]
    return items


def position_of(box, name):
    return tuple(snbt.parse(box.run(f"data get entity {name} Pos").messages[0].partition("data: ")[2]))


def save(desk):
    if desk.game.is_lan and desk.stand_in:  # a LAN world has no command for it
        desk.stand_in.save()
    else:
        desk.game.commands.change("save-all flush")


def batch(desk, *commands, job=None):
    """Gives the tool's answer, whether or not the commands succeed. The owner approves them all."""
    text = desk.call("execute_commands", job=approving(desk, job), commands=list(commands)).text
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
        "gamerule randomTickSpeed 4096",  # the platform cuts through trees
    ):
        assert box.run(command).ok, command
    box.step(30)  # until the leaves that it has cut off are gone
    set_up(box, "gamerule randomTickSpeed 3")


class _Save(Save):
    """Does not decode a chunk again if its bytes are the same, but for the time of the save."""

    def chunk(self, x, z):
        file = (self.regions / f"r.{x >> 5}.{z >> 5}.mca").read_bytes()
        at = 4 * (x % 32 + 32 * (z % 32))
        start = 4096 * int.from_bytes(file[at : at + 3]) + 5
        stored = re.sub(rb"(?s)LastUpdate.{8}", b"", zlib.decompress(file[start:]), count=1)
        if stored not in _CHUNKS:
            if len(_CHUNKS) > 500:
                _CHUNKS.clear()
            _CHUNKS[stored] = super().chunk(x, z)
        return _CHUNKS[stored]


class World:
    """Every block and block entity of a sandbox of size 64."""

    LOW = (-32, -8, -32)

    def __init__(self, desk):
        save(desk)
        cut = _Save(desk.box.folder / "world").read_box(self.LOW, (31, 87, 31))
        self.blocks = np.array([_STATES.setdefault(str(each), len(_STATES)) for each in cut.palette])[
            cut.cells
        ]
        self.data = {self._cell(index): data for index, data in cut.block_entities.items()}

    def __getitem__(self, cell):
        return list(_STATES)[self.blocks[tuple(np.subtract(cell, self.LOW))]].removeprefix("minecraft:")

    def all_in(self, low, high):
        """The states in a box, once for each cell."""
        part = tuple(slice(a - at, b - at + 1) for a, b, at in zip(low, high, self.LOW, strict=True))
        names = [each.removeprefix("minecraft:") for each in _STATES]
        return [names[number] for number in self.blocks[part].ravel().tolist()]

    def changes_to(self, other):
        cells = {self._cell(index) for index in np.argwhere(self.blocks != other.blocks)}
        cells |= {cell for cell in {*self.data, *other.data} if self.data.get(cell) != other.data.get(cell)}
        return {cell: (self[cell], self.data.get(cell), other[cell], other.data.get(cell)) for cell in cells}

    def _cell(self, index):
        return tuple(np.add(index, self.LOW).tolist())
