"""Reads a world over RCON, and from a player's file what the server cuts short."""

import re
from contextlib import suppress
from typing import Any

from gymcraft.formats import nbt
from gymcraft.formats.snbt import CutError
from gymcraft.remote.blocks.reader import BlockReader
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.saver import WorldSaver
from gymcraft.remote.rcon.runner import RconRunner
from gymcraft.remote.world.reader import CommandWorld
from gymcraft.util.errors import BadInputError


class RconWorld(CommandWorld):
    def __init__(self, commands: RconRunner, folder: GameFolder | None, saver: WorldSaver) -> None:
        super().__init__(commands, commands.read, BlockReader(commands, folder, saver))
        self._folder, self._saver = folder, saver

    def data(self, holder: str, path: str) -> Any:
        try:
            return super().data(holder, path)
        except CutError:
            if (saved := self._saved_data(holder.removeprefix("entity "), path)) is None:
                raise
            return saved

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
