"""Reads a world and its list of players by commands."""

import re
from collections import Counter
from typing import Any

from gymcraft.formats.commands.source import Location
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import CellSet
from gymcraft.remote.blocks.reader import BlockReader
from gymcraft.remote.interfaces import CommandRunner, ReadPurpose
from gymcraft.remote.tellraw import PLAYER_NAME
from gymcraft.remote.world.entities import uuid_from_ints
from gymcraft.remote.world.nbt_reader import RetryingQuery, read_full_nbt
from gymcraft.util.errors import BadInputError, GymCraftError

_ENTRY = r"(\S+) \(([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\)"
_LIST = re.compile(rf"There are (\d+) of a max of \d+ players online: ?((?:{_ENTRY}(?:, )?)*)")
_EVERYBODY = "execute as @a run data get entity @s UUID"
_UUID = re.compile(r"(.*?) has the following entity data: \[I; ?(-?\d+), ?(-?\d+), ?(-?\d+), ?(-?\d+)\]")


class CommandWorld:
    """See `WorldReader`."""

    def __init__(self, commands: CommandRunner, query: RetryingQuery, blocks: BlockReader) -> None:
        self._commands, self._query, self._reader = commands, query, blocks

    def host(self) -> str:
        return ""

    def players(self) -> dict[str, str]:
        reply = self._query("list uuids", lambda reply: _is_complete(reply) or reply.endswith("..."))
        if not (found := _LIST.search(reply)):
            raise GymCraftError(f"the server did not list its players: {reply!r:.100}")
        entries = re.findall(_ENTRY, found[2])
        if not _is_complete(reply):
            entries += self._unlisted_players({uuid for _, uuid in entries})
        return addressable(entries)

    def display_names(self) -> dict[str, str]:
        """A UUID that comes twice is left out, since a name has imitated the reply."""
        entries = self._names_and_uuids(_EVERYBODY)
        counts = Counter(uuid for _, uuid in entries)
        return {uuid: shown for shown, uuid in entries if counts[uuid] == 1}

    def location(self, player: str) -> Location:
        if not PLAYER_NAME.fullmatch(player):
            raise BadInputError(f"{player!r:.40} is no player's name; give one who is online")
        with self._commands.lock:
            found = [self.data(f"entity {player}", path) for path in ("Dimension", "Pos", "Rotation")]
        match found:
            case [str(dimension), [float(x), float(y), float(z)], [float(yaw), float(pitch)]]:
                return Location(dimension, (x, y, z), float(yaw), float(pitch))
        raise GymCraftError(f"the server did not say where {player} is; try again")

    def data(self, holder: str, path: str) -> Any:
        return read_full_nbt(self._query, holder, path)

    def blocks(
        self,
        dimension: str,
        cells: CellSet,
        purpose: ReadPurpose,
        guess: BlockMap | None = None,
        exact: CellSet | None = None,
    ) -> BlockMap:
        return self._reader.read(dimension, cells, purpose, guess, exact or CellSet())

    def _unlisted_players(self, listed: set[str]) -> list[tuple[str, str]]:
        """Finds the players that Paper omits after five. Display names have titles, so each word is tried."""
        entries = []
        for shown, wanted in self._names_and_uuids(_EVERYBODY):
            for word in [] if wanted in listed else reversed(PLAYER_NAME.findall(shown)):
                found = self._names_and_uuids(f"data get entity {word[:16]} UUID")
                if [uuid for _, uuid in found] == [wanted]:
                    entries.append((word[:16], wanted))
                    break
        return entries

    def _names_and_uuids(self, command: str) -> list[tuple[str, str]]:
        rows = _UUID.findall(self._query(command, bool))
        return [(re.sub("§.", "", shown), uuid_from_ints(parts)) for shown, *parts in rows]


def addressable(players: list[tuple[str, str]]) -> dict[str, str]:
    """UUIDs by name. Commands ignore letter case, so two names that differ only in that are left out."""
    counts = Counter(name.lower() for name, _ in players)
    return {name: uuid for name, uuid in players if counts[name.lower()] == 1 and PLAYER_NAME.fullmatch(name)}


def _is_complete(reply: str) -> bool:
    found = _LIST.search(reply)
    return bool(found and len(re.findall(_ENTRY, found[2])) == int(found[1]))
