"""The game clients of one world: who may join, and what all of them are sent. For the server thread only."""

import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from gymcraft.formats.java.packets import Fields, PacketError
from gymcraft.formats.java.server_packets import PROTOCOL
from gymcraft.remote.sandbox_facts import GAME_VERSION, offline_uuid
from gymcraft.rules.words import say
from gymcraft.sandbox._java.chunk_map import ChunkMap
from gymcraft.sandbox._java.connection import Connection, DisconnectError
from gymcraft.sandbox._java.entities import EntityTracker
from gymcraft.sandbox._java.player import ServerPlayer
from gymcraft.sandbox._loop import TICK_SECONDS
from gymcraft.util.errors import GymCraftError
from gymcraft.world.state.journal import JournalReader
from gymcraft.world.state.records import Event

if TYPE_CHECKING:
    from gymcraft.sandbox._game_server import GameServer

_SAMPLED_PLAYERS = 12  # in the status, as in the game

Packets = list[tuple[str, Fields]]


class JavaServer:
    def __init__(self, game: "GameServer") -> None:
        self.game, self.level, self.console = game, game.level, game.console
        self.players: dict[str, ServerPlayer] = {}
        self.events: list[Event] = []  # since the last `send_changes`
        self._journal: JournalReader | None = None  # only while somebody is connected
        self._while_in_use = ExitStack()
        self.chunks, self.entities = ChunkMap(self), EntityTracker(self)

    def status(self) -> dict[str, Any]:
        names = list(self.game.player_list.screens)
        sample = [{"name": name, "id": str(offline_uuid(name))} for name in names[:_SAMPLED_PLAYERS]]
        return {
            "version": {"name": GAME_VERSION, "protocol": PROTOCOL},
            "players": {"max": self.game.max_players, "online": len(names), "sample": sample},
            "description": {"text": self.game.properties.motd},
        }

    def check_login(self, name: str) -> None:
        """A second login under a client's name replaces the first, as in the game."""
        if name in self.game.player_list.screens and name not in self.players:
            raise DisconnectError("multiplayer.disconnect.name_taken")
        if self.game.access and not self.game.access.admits(name):
            raise DisconnectError("multiplayer.disconnect.not_whitelisted")
        self.game.player_list.check_login(name)

    def add(self, connection: Connection) -> None:
        name = connection.name
        self.check_login(name)
        if earlier := self.players.get(name):
            self.kick(earlier, say("multiplayer.disconnect.duplicate_login"))
        self.game.player_list.join(name, str(connection.address))
        self.send_changes()  # which may kick the last client, and so close the journal
        if not self._journal:
            self._journal = self._while_in_use.enter_context(JournalReader(self.level))
            self.send_changes()
        self.players[name] = player = ServerPlayer(self, connection, self.game.player_list.online(name))
        self.game.player_list.controllers[name] = player
        player.start()
        self.game.process_events()
        self.send_changes()

    def handle(self, connection: Connection, packets: Packets) -> Packets:
        """Returns the packets that are left after the time of one tick, so that the others get a turn."""
        waiting, deadline = packets[::-1], time.perf_counter() + TICK_SECONDS
        while waiting and (player := self._player_of(connection)):
            try:
                player.handle(*waiting.pop())
            except DisconnectError as error:
                self.kick(player, error.reason)
            except PacketError as error:
                self.kick(player, say("Invalid packet: %s", error))
            except GymCraftError as error:  # such as a full world
                player.show("chat", str(error))
            if time.perf_counter() > deadline:
                break
        self.game.process_events()
        return waiting[::-1] if self._player_of(connection) else []

    def remove(self, connection: Connection) -> None:
        """Call when a connection has ended."""
        if player := self._player_of(connection):
            self.kick(player, connection.reason)
        elif connection.state != "play" and connection.reason not in ("", "Disconnected"):
            self.game.log(f"/{connection.address} lost connection: {connection.reason}")

    def kick(self, player: ServerPlayer, reason: str) -> None:
        if self.players.get(player.name) is not player:
            return
        del self.players[player.name]
        player.connection.disconnect(reason)
        self.game.player_list.leave(player.name, reason)
        del self.game.player_list.controllers[player.name]
        if not self.players:
            self._while_in_use.close()
            self._journal = None
            self.chunks, self.entities = ChunkMap(self), EntityTracker(self)
        self.flush()

    def close(self) -> None:
        for player in list(self.players.values()):
            self.kick(player, say("multiplayer.disconnect.server_shutdown"))

    def broadcast(self, packet: bytes) -> None:
        for player in self.players.values():
            player.send(packet)

    def before_tick(self) -> None:
        if self.players:
            with self._kicking_on_error(*self.players.values()):
                self.entities.events.before_tick()

    def collect_events(self) -> None:
        """Call before the world's event log is emptied."""
        if self.players:
            self.events += map(Event.from_buffer_copy, self.level.events[: self.level.header.event_count])

    def send_changes(self) -> None:
        """Call after each tick."""
        if not self._journal:
            return
        with self._kicking_on_error(*self.players.values()):
            self.chunks.update(self._journal.read())
            self.entities.update()
        for player in list(self.players.values()):
            with self._kicking_on_error(player):
                player.send_changes()
        self.events.clear()
        self.flush()

    def flush(self) -> None:
        for player in self.players.values():
            player.connection.flush()

    @contextmanager
    def _kicking_on_error(self, *players: ServerPlayer) -> Iterator[None]:
        """What clients cannot be told must not stop the world."""
        try:
            yield
        except DisconnectError as error:
            reason: str = error.reason
        except Exception:
            names, reason = ", ".join(each.name for each in players), "Internal server error"
            self.game.log(f"Cannot update {names}\n{traceback.format_exc().strip()}", "ERROR")
        else:
            return
        for player in players:
            self.kick(player, reason)

    def _player_of(self, connection: Connection) -> ServerPlayer | None:
        player = self.players.get(connection.name)
        return player if player and player.connection is connection else None
