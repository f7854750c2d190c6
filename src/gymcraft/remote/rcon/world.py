"""Reads a world over RCON, with help from the server's folder where there is one."""

import re
from contextlib import suppress
from typing import Any

from gymcraft.formats import nbt
from gymcraft.formats.commands.source import Location
from gymcraft.formats.snbt import CutError
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.reader import BlockReader
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.saver import WorldSaver
from gymcraft.remote.interfaces import ReadPurpose
from gymcraft.remote.rcon.online import NAME, display_names, online
from gymcraft.remote.rcon.runner import RconRunner
from gymcraft.remote.rcon.whole_data import read_full_nbt
from gymcraft.util.errors import BadInputError, GymCraftError


class RconWorld:
    def __init__(self, commands: RconRunner, folder: GameFolder | None, saver: WorldSaver) -> None:
        self._commands, self._folder, self._saver = commands, folder, saver
        self._reader = BlockReader(commands, folder, saver)

    def players(self) -> dict[str, str]:
        return online(self._commands.read)

    def display_names(self) -> dict[str, str]:
        return display_names(self._commands.read)

    def location(self, player: str) -> Location:
        if not NAME.fullmatch(player):
            raise BadInputError(f"{player!r:.40} is no player's name; give one who is online")
        with self._commands.lock:
            found = [self.data(f"entity {player}", path) for path in ("Dimension", "Pos", "Rotation")]
        match found:
            case [str(dimension), [float(x), float(y), float(z)], [float(yaw), float(pitch)]]:
                return Location(dimension, (x, y, z), float(yaw), float(pitch))
        raise GymCraftError(f"the server did not say where {player} is; try again")

    def data(self, holder: str, path: str) -> Any:
        try:
            return read_full_nbt(self._commands.read, holder, path)
        except CutError:
            if (saved := self._saved_data(holder.removeprefix("entity "), path)) is None:
                raise
            return saved

    def blocks(
        self,
        dimension: str,
        cells: CellSet,
        purpose: ReadPurpose,
        guess: BlockMap | None = None,
        exact: CellSet | None = None,
    ) -> BlockMap:
        return self._reader.read(dimension, cells, purpose, guess, exact or CellSet())

    def _saved_data(self, name: str, path: str) -> Any:
        """Reads the value from the player's file. The path must consist of plain keys."""
        if not (self._folder and re.fullmatch(r"[\w.]*", path) and (uuid := self.players().get(name))):
            return None
        self._saver.save()
        with suppress(OSError, BadInputError, KeyError, TypeError):
            value = nbt.read(self._folder.world / self._commands.dialect.player_files / f"{uuid}.dat")
            for key in filter(None, path.split(".")):
                value = value[key]
            return value
        return None
