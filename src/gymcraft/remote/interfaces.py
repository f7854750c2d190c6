"""The four interfaces to a game: run commands, read the world, read chat, and save and restore blocks.

RCON, a LAN world and the game's folder each provide what they can. `game.py` combines them.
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
from gymcraft.util.errors import GymCraftError


class CommandRequest(NamedTuple):
    """A command, and who runs it where. With no player it runs at the world's spawn."""

    command: Command
    player: str = ""
    location: Location | None = None
    key: str = "last"  # the storage key for its success; each program on a server needs its own


class CommandOutcome(NamedTuple):
    ok: bool
    text: str
    is_certain: bool = True  # false where the server cannot say whether it worked


class CommandRunner(Protocol):
    """Thread-safe. Hold `lock` around commands that must not be interleaved with others."""

    lock: threading.RLock

    @property
    def problem(self) -> GymCraftError | None:
        """Why there is no way to run commands. With None, the game may be down all the same."""

    @property
    def max_length(self) -> int:
        """In bytes. A longer command may cost much more, or be refused."""

    @property
    def dialect(self) -> Dialect: ...

    def query(self, command: str) -> str:
        """The reply to a vanilla command that changes nothing. It may be sent more than once."""

    def passes(self, conditions: str) -> bool:
        """Whether the clauses of `execute` pass, which end in a condition and change nothing."""

    def change(self, command: str, expected: str = "") -> str:
        """The reply to a command of our own. It is never sent twice.

        Where the game sends only failures, a success gives `expected`, which is a part of its usual reply.
        """

    def run(self, request: CommandRequest) -> CommandOutcome:
        """Runs a user's command once, and learns whether it worked."""

    def excess_bytes(self, request: CommandRequest) -> int:
        """How many bytes too long the command is to be sent, or 0."""

    def tell(self, target: str, text: str, colour: str = "white", suggestion: str = "") -> None:
        """Plain text of any length, to a player who is online or to @a.

        A click on it puts the `suggestion` into the player's chat box.
        """

    def show_progress(self, player: str, text: str) -> None:
        """Shows text in the action bar, if that can be done now without adding a line to anybody's chat."""

    def close(self) -> None: ...


# Why blocks are read, which decides how much the read may cost:
# - "glance" is for information only, and gives up early.
# - "change" comes before an edit, and may wait out the pause after a slow save.
# - "result" comes after an edit, and may save the world even during that pause.
ReadPurpose = Literal["glance", "change", "result"]


class WorldReader(Protocol):
    def players(self) -> dict[str, str]:
        """The UUIDs of those online, by name. Every name is safe to put into a command."""

    def host(self) -> str:
        """The name of the player whose single-player world this is, or ""."""

    def display_names(self) -> dict[str, str]:
        """The names that are shown for those online, with their teams' prefixes and suffixes, by UUID."""

    def location(self, player: str) -> Location: ...

    def data(self, holder: str, path: str) -> Any:
        """The whole NBT at a path of `entity Steve` or `block 1 2 3`, or None if there is none."""

    def blocks(
        self,
        dimension: str,
        cells: CellSet,
        purpose: ReadPurpose,
        guess: BlockMap | None = None,
        exact: CellSet | None = None,
    ) -> BlockMap:
        """The current blocks of those cells that are loaded. A good `guess` makes the read cheaper.

        For the cells of `exact`, the world is saved if that is needed to learn a modded block's state. Raises
        `TooManyBlocksError` if there is no way to read them.
        """


class BlockStore(Protocol):
    def save(self, dimension: str, blocks: BlockMap, cells: CellSet) -> None:
        """Ensures that those cells of a freshly read map can be restored, or raises.

        Where the map does not hold enough for that, `copies` are added to it.
        """

    def lost(self, dimension: str, blocks: BlockMap) -> CellSet:
        """The cells of the copies that the game has forgotten."""

    def restore(self, dimension: str, blocks: BlockMap, cells: CellSet, now: BlockMap) -> None:
        """Restores those cells over the blocks of `now`. They must hold all of a copy's box, or none."""

    def loaded(self, dimension: str, chunks: set[ChunkPos]) -> AbstractContextManager[None]:
        """Keeps the chunks loaded while the context is open."""


class PlayerChat(NamedTuple):
    name: str  # as it is shown, so check it against the players who are online
    text: str
    uuid: str = ""  # the sender's, where the game vouches for it; then the name is theirs too

    def readings(self) -> list["PlayerChat"]:
        """Every way to split the line into name and text, as a team's prefix or suffix may contain `> `."""
        if self.uuid:
            return [self]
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
    """The server is stopping or starting. After a crash, nothing else says that its players left."""


ChatEvent = PlayerChat | PlayerJoined | PlayerLeft | ServerRestarted


class ChatSource(Protocol):
    def read(self, pattern: str = "") -> list[ChatEvent]:
        """What has happened since the last call. `pattern` is the format of a chat plugin."""
