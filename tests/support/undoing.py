"""Runs batches under undo's watch, and reads the whole world back from its save."""

import numpy as np

from gymcraft.assistant.undo.watching import Watch
from gymcraft.formats.save import Save

_DONE = ("Changed the", "Successfully", "Generated", "Loaded template", "Gave", "Summoned", "Teleported")


def batch(desk, *commands, job=None, player="Steve"):
    """Gives each command's note."""
    notes, server = [], desk.server
    with Watch(job or desk.job()) as watch:
        for command in commands:
            stand = server.stand(player)
            watch.before(command, player, stand)
            reply = server.change(f"execute as {player} {stand.clauses} run {command}")
            notes.append(watch.after(changed=reply.startswith(_DONE)))
    return notes


class World:
    """Every block and block entity of a sandbox of size 64."""

    LOW = (-32, -8, -32)

    def __init__(self, desk):
        desk.server.save()
        cut = Save(desk.box.folder / "world").cut(self.LOW, (31, 87, 31))
        self.blocks = np.array([str(state) for state in cut.palette], object)[cut.cells]
        self.data = {self._cell(index): data for index, data in cut.block_entities.items()}

    def __getitem__(self, cell):
        return self.blocks[tuple(np.subtract(cell, self.LOW))].removeprefix("minecraft:")

    def changes_to(self, other):
        cells = {self._cell(index) for index in np.argwhere(self.blocks != other.blocks)}
        cells |= {cell for cell in {*self.data, *other.data} if self.data.get(cell) != other.data.get(cell)}
        return {cell: (self[cell], self.data.get(cell), other[cell], other.data.get(cell)) for cell in cells}

    def _cell(self, index):
        return tuple(np.add(index, self.LOW).tolist())
