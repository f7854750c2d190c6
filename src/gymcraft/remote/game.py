"""One game as the assistant sees it."""

import functools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gymcraft.remote.addresses import parse_address
from gymcraft.remote.blocks.cleanup import Cleanup, DataFolder
from gymcraft.remote.blocks.reader import BlockReader, BulkReader
from gymcraft.remote.blocks.store import LiveBlockStore
from gymcraft.remote.dialect import Dialect
from gymcraft.remote.errors import NoFolderError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import LogTail, chat_in, presence_in
from gymcraft.remote.folder.saver import WorldSaver
from gymcraft.remote.interfaces import BlockStore, ChatEvent, ChatSource, CommandRunner, WorldReader
from gymcraft.remote.lan.connection import LanConnection, Visit
from gymcraft.remote.lan.runner import LanRunner
from gymcraft.remote.lan.structure_reader import StructureReader
from gymcraft.remote.lan.world import LanChat, LanWorld
from gymcraft.remote.rcon.runner import RconRunner
from gymcraft.remote.rcon.world import RconWorld
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import BadInputError, GymCraftError

DEFAULT_GAME_PORT = 25565

# Gives the folder for the state of one single-player world: of a save or, with no folder, of a description.
WorldData = Callable[[Path | str], Path]


@dataclass
class RemoteGame:
    folder: GameFolder | None
    commands: CommandRunner
    world: WorldReader
    blocks: BlockStore
    open_chat: Callable[[], ChatSource] | None  # the source gives the chat from then on
    saver: BulkReader
    # A single-player game has many worlds, and what belongs to one of them is kept in a folder of its own.
    world_data: DataFolder = lambda: None
    is_lan: bool = False

    @property
    def dialect(self) -> Dialect:
        return self.commands.dialect

    @property
    def dialect_if_known(self) -> Dialect | None:
        try:
            return self.dialect
        except GymCraftError:
            return None

    @property
    def can_run_commands(self) -> bool:
        return self.commands.problem is None

    @property
    def can_hear_chat(self) -> bool:
        """Whether chat can be both read and answered, now or once a world has been opened to LAN."""
        return self.open_chat is not None and (self.is_lan or self.can_run_commands)

    def probe(self, dimension: str) -> Probe:
        return Probe(self.commands, dimension, self.folder)

    def require_folder(self, what: str) -> GameFolder:
        if not self.folder:
            raise NoFolderError(f"{what} needs the server's folder; start with --server DIR or --game")
        return self.folder

    def close(self) -> None:
        self.commands.close()


def connect(
    folder: GameFolder | None = None,
    address: str = "",
    password: str = "",
    version: str = "",
    data_folder: Path | None = None,
    *,
    lan: str = "",
    world_data: WorldData | None = None,
) -> RemoteGame:
    """Connects through RCON or as a player in a LAN world. Nothing is sent until it is needed.

    `address` and `password` are for a server with no folder, or override its server.properties. `version` is
    for a server whose version cannot be detected. `data_folder` holds state that must outlast this process.

    A client's folder is followed to the world that it opens to LAN, unless `lan` is the address of one.
    """
    if lan or (folder and folder.is_client and not address):
        return _connect_lan(folder, lan, version, world_data)
    commands = RconRunner(folder, address, password, version)
    saver = WorldSaver(commands, folder, data_folder)
    cleanup = Cleanup(commands, lambda: data_folder)
    open_chat = (lambda: LogChat(folder.log)) if folder else None
    world, blocks = RconWorld(commands, folder, saver), LiveBlockStore(commands, folder, cleanup)
    return RemoteGame(folder, commands, world, blocks, open_chat, saver)


def _connect_lan(
    folder: GameFolder | None, address: str, version: str, world_data: WorldData | None
) -> RemoteGame:
    connection = LanConnection(folder, parse_address(address, DEFAULT_GAME_PORT) if address else None)

    @functools.lru_cache(maxsize=1)
    def name_of_world(visit: Visit) -> str:
        return f"{visit.status.description} {commands.query('seed')}"

    def data_folder() -> Path | None:
        with suppress(BadInputError):  # there is no save yet
            if world_data:
                return world_data(folder.world if folder else name_of_world(connection.open()))
        return None

    commands = LanRunner(connection, folder, version, data_folder)
    saver = StructureReader(commands)
    world = LanWorld(connection, commands, BlockReader(commands, folder, saver))
    blocks = LiveBlockStore(commands, folder, commands.cleanup)
    open_chat = functools.partial(LanChat, connection, world)
    return RemoteGame(folder, commands, world, blocks, open_chat, saver, data_folder, is_lan=True)


class LogChat:
    def __init__(self, log: Path) -> None:
        self._tail = LogTail(log)

    def read(self, pattern: str = "") -> list[ChatEvent]:
        events = (chat_in(line, pattern) or presence_in(line) for line in self._tail.read())
        return [event for event in events if event]
