"""One game as the assistant sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gymcraft.remote.blocks.store import LiveBlockStore
from gymcraft.remote.dialect import Dialect
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import LogTail, chat_in, presence_in
from gymcraft.remote.folder.saver import WorldSaver
from gymcraft.remote.interfaces import BlockStore, ChatEvent, ChatSource, CommandRunner, WorldReader
from gymcraft.remote.rcon.runner import RconRunner
from gymcraft.remote.rcon.world import RconWorld
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import GymCraftError


@dataclass
class RemoteGame:
    folder: GameFolder | None
    commands: CommandRunner
    world: WorldReader
    blocks: BlockStore
    open_chat: Callable[[], ChatSource] | None  # the source gives the chat from then on
    saver: WorldSaver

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
        return self.commands.is_available

    @property
    def can_hear_chat(self) -> bool:
        """Whether chat can be both read and answered."""
        return self.open_chat is not None and self.can_run_commands

    def probe(self, dimension: str) -> Probe:
        return Probe(self.commands, dimension, self.folder)

    def require_folder(self, what: str) -> GameFolder:
        if not self.folder:
            raise GymCraftError(f"{what} needs the server's folder; start with --server DIR")
        return self.folder

    def close(self) -> None:
        self.commands.close()


def connect(
    folder: GameFolder | None = None,
    address: str = "",
    password: str = "",
    version: str = "",
    data_folder: Path | None = None,
) -> RemoteGame:
    """Connects through RCON, the folder, or both. Nothing is sent until it is needed.

    `address` and `password` are for a server with no folder, or override its server.properties. `version` is
    for a server whose version cannot be detected. `data_folder` holds state that must outlast this process.
    """
    commands = RconRunner(folder, address, password, version)
    saver = WorldSaver(commands, folder, data_folder)
    open_chat = (lambda: LogChat(folder.log)) if folder else None
    world, blocks = RconWorld(commands, folder, saver), LiveBlockStore(commands, folder, data_folder)
    return RemoteGame(folder, commands, world, blocks, open_chat, saver)


class LogChat:
    def __init__(self, log: Path) -> None:
        self._tail = LogTail(log)

    def read(self, pattern: str = "") -> list[ChatEvent]:
        events = (chat_in(line, pattern) or presence_in(line) for line in self._tail.read())
        return [event for event in events if event]
