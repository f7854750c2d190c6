"""The players, the host and the chat of a LAN world."""

from contextlib import suppress

from gymcraft.remote.blocks.reader import BlockReader
from gymcraft.remote.errors import UnreachableError
from gymcraft.remote.interfaces import ChatEvent, PlayerChat, ServerRestarted
from gymcraft.remote.lan.client import BOT_UUIDS
from gymcraft.remote.lan.connection import LanConnection, Visit
from gymcraft.remote.lan.runner import LanRunner
from gymcraft.remote.world.reader import CommandWorld, addressable


class LanWorld(CommandWorld):
    """Knows the players and the host without commands, whose replies a guest could forge."""

    def __init__(self, connection: LanConnection, commands: LanRunner, blocks: BlockReader) -> None:
        super().__init__(commands, lambda command, _: commands.query(command), blocks)
        self._connection = connection
        self._host, self._hosts_visit = "", self._connection.visit

    def players(self) -> dict[str, str]:
        online = self._connection.open().client.players
        return addressable([(name, uuid) for uuid, name in online.items() if uuid not in BOT_UUIDS])

    def name_of(self, uuid: str) -> str:
        return next((name for name, each in self.players().items() if each == uuid), "")

    def display_names(self) -> dict[str, str]:
        return {}  # chat comes with UUIDs, so nobody is known by these

    def host(self) -> str:
        """The game lets no guest take the host's name, and the host is online for as long as the world is."""
        with suppress(UnreachableError):
            visit, log = self._connection.open(), self._connection.log
            if visit is not self._hosts_visit and (log or not visit.client.is_dedicated):
                online = [name for uuid, name in visit.client.players.items() if uuid not in BOT_UUIDS]
                # A mod may have replaced the description, which is "HOST - WORLD".
                name = online[0] if len(online) == 1 else visit.status.description.partition(" - ")[0]
                self._host = name if name in online else ""
                self._hosts_visit = visit
            return self._host if visit is self._hosts_visit else ""
        return ""


class LanChat:
    """Reading joins the world, and raises `UnreachableError` while that is not possible."""

    def __init__(self, connection: LanConnection, world: LanWorld) -> None:
        self._connection, self._world = connection, world
        self._visit: Visit | None = None
        connection.chat.clear()

    def read(self, pattern: str = "") -> list[ChatEvent]:
        visit, chat = self._connection.open(), self._connection.chat
        events: list[ChatEvent] = [] if visit is self._visit else [ServerRestarted()]
        self._visit = visit
        while chat:
            uuid, text = chat.popleft()
            if name := self._world.name_of(uuid):
                events.append(PlayerChat(name, text, uuid))
        return events
