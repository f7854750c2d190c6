"""Blocks in bulk from the saved regions, and one block by the best means there is."""

import time
from typing import Any, NamedTuple

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.formats.chunk import Chunk
from gymcraft.formats.cuts import BlockState, Cell
from gymcraft.formats.save import Save
from gymcraft.remote.errors import UnreachableError
from gymcraft.remote.game import Game
from gymcraft.remote.world.geometry import spelt
from gymcraft.remote.world.items import slots_of, stack_of
from gymcraft.remote.world.labels import plain, quoted, short, within
from gymcraft.remote.world.probes import Probe

MAX_AGE = 15  # seconds for which a save is used again, since each one stalls the server

_RETRY_SECONDS = 0.2
_MOST_RETRIES = 3
_CLOCKWISE = {"north": (1, 0), "east": (0, 1), "south": (-1, 0), "west": (0, -1)}  # as steps in x and z


class Block(NamedTuple):
    cell: Cell
    state: BlockState
    biome: str  # empty if it is not known
    data: dict[str, Any]


class SavedWorld(Save):
    """A dimension of a server that may be writing. A chunk that cannot be used is noted, and left out."""

    def __init__(self, game: Game, dimension: str) -> None:
        folder = game.need_folder("reading blocks in bulk")
        self.is_fresh = game.can_run_commands and _saves(game)
        super().__init__(folder.world, dimension)
        self.gaps: dict[tuple[int, int], str] = {}  # why, by chunk
        self._retries = _MOST_RETRIES

    def chunk(self, x: int, z: int) -> Chunk | None:
        try:
            chunk = self._patiently(x, z)
        except BadInputError:
            self.gaps[x, z] = "unreadable"
            return None
        if not (chunk and chunk.is_full):
            self.gaps[x, z] = "not fully generated" if chunk else "not generated"
            return None
        return chunk

    def block(self, cell: Cell) -> Block:
        x, z = cell[0] >> 4, cell[2] >> 4
        if not (chunk := self.chunk(x, z)):
            raise GymCraftError(f"{spelt(cell)} is in chunk {x}, {z}, which is {self.gaps[x, z]}")
        return _block_in(chunk, cell)

    def _patiently(self, x: int, z: int) -> Chunk | None:
        try:
            return super().chunk(x, z)
        except BadInputError:
            if not self._retries:
                raise
            self._retries -= 1
            time.sleep(_RETRY_SECONDS)  # it may have been half written
            return super().chunk(x, z)


def live_block(probe: Probe, cell: Cell) -> Block:
    """Without a save: the files, however old, only give the first guess and the biome."""
    old = _on_disk(probe, cell)
    state = probe.block(cell, old.state) if old else probe.block(cell)
    return Block(cell, state, old.biome if old else "", probe.block_data(cell))


def live_biome(probe: Probe, cell: Cell) -> str:
    old = _on_disk(probe, cell)
    is_right = old and old.biome and probe.holds(f"if biome {spelt(cell)} {old.biome}")
    return old.biome if old and is_right else probe.biome(cell)


def other_half(block: Block) -> Cell | None:
    """Of a double chest."""
    properties, (x, y, z) = dict(block.state.properties), block.cell
    side = {"left": 1, "right": -1}.get(properties.get("type", ""))
    if not side or properties.get("facing") not in _CLOCKWISE:
        return None
    dx, dz = _CLOCKWISE[properties["facing"]]
    return x + side * dx, y, z + side * dz


def contents(data: dict[str, Any]) -> list[str]:
    """What a player would ask about a block's data, a line each."""
    name = plain(data.get("CustomName"))
    lines = [f"Named {quoted(name)}"] if name else []
    for side in ("front", "back"):
        rows = within(data, f"{side}_text", "messages")
        if isinstance(rows, list) and (written := [text for text in map(plain, rows[:4]) if text]):
            lines.append(f"Text on the {side}: {' '.join(map(quoted, written))}")
    if mob := within(data, "SpawnData", "entity", "id"):
        lines.append(f"Spawns {short(mob)}")
    lines += [
        f"Holds {stack}" for key in ("RecordItem", "Book", "item") if (stack := stack_of(data.get(key)))
    ]
    if table := data.get("LootTable"):
        lines.append(f"Unopened; it will be filled from {short(table)}")
    elif "Items" in data:
        slots = slots_of(data["Items"])
        lines += ["Contents by slot:" if slots else "Empty", *(f"{at}: {each}" for at, each in slots.items())]
    return lines


def _saves(game: Game) -> bool:
    try:
        game.saver.save()
    except UnreachableError:  # a server that is stopped has saved
        return False
    return True


def _on_disk(probe: Probe, cell: Cell) -> Block | None:
    if not (folder := probe.folder):
        return None
    try:
        chunk = Save(folder.world, probe.dimension).chunk(cell[0] >> 4, cell[2] >> 4)
    except BadInputError:
        return None
    return _block_in(chunk, cell) if chunk and chunk.is_full else None


def _block_in(chunk: Chunk, cell: Cell) -> Block:
    return Block(cell, chunk.block_at(cell), chunk.biome_at(cell) or "", chunk.block_entities.get(cell, {}))
