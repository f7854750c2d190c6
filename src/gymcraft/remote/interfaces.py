"""The four things that can be done with a game: run commands, read the world, hear chat, and save blocks.

RCON and the game's folder each give what they can. `game.connect` puts them together.
"""

import threading
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol

from gymcraft.formats.commands.source import Location
from gymcraft.formats.commands.syntax import Command
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import CellSet, ChunkPos
from gymcraft.remote.dialect import Dialect


class CommandRequest(NamedTuple):
    """A command, and who runs it where. With no player it runs at the world's spawn."""

    command: Command
    player: str = ""
    location: Location | None = None
    key: str = "last"  # under which its success is stored; programs that share a server each need their own


class CommandOutcome(NamedTuple):
    ok: bool
    text: str
    is_certain: bool = True  # false where the server cannot say whether it worked


class CommandRunner(Protocol):
    """Any thread may use it. Hold `lock` around commands that must not have others between them."""

    lock: threading.RLock

    @property
    def is_available(self) -> bool:
        """Whether there is a way to run commands. The game may be down all the same."""

    @property
    def dialect(self) -> Dialect: ...

    def query(self, command: str) -> str:
        """The reply to a vanilla command that changes nothing. It may be sent more than once."""

    def change(self, command: str) -> str:
        """The reply to a command of our own. It is never sent twice."""

    def run(self, order: CommandRequest) -> CommandOutcome:
        """Runs a user's command once, and learns whether it worked."""

    def excess_bytes(self, order: CommandRequest) -> int:
        """By how much it is too long to be sent, or 0."""

    def tell(self, target: str, text: str, colour: str = "white", suggestion: str = "") -> None:
        """Plain text of any length, to a player who is online or to @a.

        A click on it puts the `suggestion` into the player's chat box.
        """

    def close(self) -> None: ...


# Why blocks are read. A glance gives up soon. A change may wait for the pause after a slow save. A result
# completes a change that has been made, so it may save the world even during that pause.
Reading = Literal["glance", "change", "result"]


class WorldReader(Protocol):
    def players(self) -> dict[str, str]:
        """The UUIDs of those online, by name. Every name is safe to put into a command."""

    def display_names(self) -> dict[str, str]:
        """The names that are shown for those online, with their teams' prefixes and suffixes, by UUID."""

    def location(self, player: str) -> Location: ...

    def data(self, holder: str, path: str) -> Any:
        """The whole NBT at a path of `entity Steve` or `block 1 2 3`, or None if there is none."""

    def blocks(
        self,
        dimension: str,
        cells: CellSet,
        reading: Reading,
        guess: BlockMap | None = None,
        exact: CellSet | None = None,
    ) -> BlockMap:
        """Those of the cells that are loaded, as they are now. A good guess makes it cheaper.

        For the cells of `exact`, the state of a mod's block is worth a save of the world.
        Raises `TooLargeError` if there is no way to read them.
        """


class BlockStore(Protocol):
    def save(self, dimension: str, blocks: BlockMap, cells: CellSet) -> None:
        """Makes sure that those cells of a map which was just read can be restored, and else raises.

        Where the map does not hold enough for that, it is given `copies`.
        """

    def lost(self, dimension: str, blocks: BlockMap) -> CellSet:
        """The cells of the copies that the game has forgotten."""

    def restore(self, dimension: str, blocks: BlockMap, cells: CellSet, now: BlockMap) -> None:
        """Puts those cells back, over the blocks of `now`. They hold all of a copy's box, or none of it."""

    def loaded(self, dimension: str, chunks: set[ChunkPos]) -> AbstractContextManager[None]:
        """Keeps chunks loaded meanwhile."""


class PlayerChat(NamedTuple):
    name: str  # as it is shown, so check it against the players who are online
    text: str

    def readings(self) -> list["PlayerChat"]:
        """A team's prefix or suffix may hold the `> ` that ends a name, so it may end at any of them."""
        line = f"{self.name}> {self.text}"
        ends = (at for at in range(len(self.name), len(line)) if line.startswith("> ", at))
        return [PlayerChat(line[:end], line[end + 2 :]) for end in ends]


@dataclass(frozen=True)
class PlayerJoined:
    name: str


@dataclass(frozen=True)
class PlayerLeft:
    name: str


@dataclass(frozen=True)
class ServerRestarted:
    """It is stopping or starting. After a crash, nothing else says that its players have left."""


ChatEvent = PlayerChat | PlayerJoined | PlayerLeft | ServerRestarted


class ChatSource(Protocol):
    def read(self, pattern: str = "") -> list[ChatEvent]:
        """What has happened since the last call. `pattern` is the format of a chat plugin."""
