"""A player who is played in a game client."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.formats.java.packets import Fields
from gymcraft.formats.java.server_packets import packet
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.sandbox._java.actions import Actions
from gymcraft.sandbox._java.chat import Chat
from gymcraft.sandbox._java.chunks import ChunkSender
from gymcraft.sandbox._java.connection import Connection
from gymcraft.sandbox._java.creative import CreativeInventory
from gymcraft.sandbox._java.digging import Digging
from gymcraft.sandbox._java.entities import SeenEntities
from gymcraft.sandbox._java.game_master import GameMaster
from gymcraft.sandbox._java.level_info import LevelInfo
from gymcraft.sandbox._java.menus import Menus
from gymcraft.sandbox._java.movement import Movement
from gymcraft.sandbox._java.signs import Signs
from gymcraft.sandbox._java.status import Status
from gymcraft.sandbox._java.teams import Teams
from gymcraft.sandbox._java.text import component
from gymcraft.world.state.records import Entity

if TYPE_CHECKING:
    from gymcraft.sandbox._java.server import JavaServer

_NO_PREVIOUS_MODE = 255
_RESPAWN = 0  # an action of `client_command`


class ServerPlayer:
    """A `Controller` of the `PlayerList`. Each of its handlers has one aspect of the protocol."""

    def __init__(self, server: "JavaServer", connection: Connection, body: Entity) -> None:
        self.server, self.connection, self.body = server, connection, body
        self.name, self.uuid, self.send = connection.name, offline_uuid(connection.name), connection.send
        self.settings = connection.settings
        self.delays_respawn = False
        self._was_dead = False
        server.level.player_of(body).has_client = True
        self.chat, self.movement, self.chunks = Chat(self), Movement(self), ChunkSender(self)
        self.entities, self.menus, self.actions = SeenEntities(self), Menus(self), Actions(self)
        self.digging, self.signs, self.status = Digging(self), Signs(self), Status(self)
        # In this order a client has its position and its chunks before its health, at which a bot spawns.
        self._handlers = (
            self.chat, self.movement, LevelInfo(self), self.chunks,
            self.entities, self.digging, self.actions, self.signs, self.menus, CreativeInventory(self),
            self.status, Teams(self),
            GameMaster(self),
        )  # fmt: skip
        self._receivers: dict[str, Callable[[Fields], None]] = {
            name.removeprefix("on_"): getattr(handler, name)
            for handler in (self, *self._handlers)
            for name in dir(handler)
            if name.startswith("on_")
        }

    @property
    def mode(self) -> int:
        return self.server.level.player_of(self.body).mode

    def start(self) -> None:
        game = self.server.game
        fields = {
            "entityId": self.body.id,
            "isHardcore": False,
            "worldNames": [OVERWORLD],
            "maxPlayers": game.max_players,
            "viewDistance": game.properties.view_distance,
            "simulationDistance": game.properties.view_distance,
            "reducedDebugInfo": False,
            "enableRespawnScreen": not game.console.rule("doImmediateRespawn"),
            "doLimitedCrafting": False,
            "enforcesSecureChat": False,
        }
        self.send(packet("login", worldState=self._world_state(), **fields))
        for handler in self._handlers:
            handler.start()

    def handle(self, name: str, fields: Fields) -> None:
        """Packets for what the embedded world lacks, such as boats, are ignored."""
        if receiver := self._receivers.get(name):
            receiver(fields)

    def send_changes(self) -> None:
        if self._was_dead and self.body.health > 0:
            self._was_dead = False
            self.send(packet("respawn", worldState=self._world_state(), copyMetadata=0))
            for handler in self._handlers:
                handler.start()
        for handler in self._handlers:
            handler.send_changes()
        self._was_dead |= self.body.health <= 0  # also if it died before it joined

    def on_settings(self, fields: Fields) -> None:
        self.settings = fields

    def on_ping_request(self, fields: Fields) -> None:
        self.send(packet("ping_response", **fields))

    def on_client_command(self, fields: Fields) -> None:
        if fields["actionId"] != _RESPAWN:
            self.send(packet("statistics", entries=[]))
        elif self.delays_respawn:
            self.delays_respawn = False
            self.server.game.process_events()
            self.server.send_changes()

    def tick(self, player: Entity) -> None:
        self.movement.apply_input()
        self.digging.tick()

    def show(self, kind: str, text: str) -> None:
        self.chat.show(kind, text)

    def show_death_screen(self, message: str) -> None:
        self.delays_respawn = self._was_dead = True
        self.send(packet("death_combat_event", playerId=self.body.id, message=component(message)))

    def close_screens(self) -> None:
        self.menus.close()

    def _world_state(self) -> Fields:
        return {
            "dimension": 0,
            "name": OVERWORLD,
            "hashedSeed": 0,
            "gamemode": self.mode,
            "previousGamemode": _NO_PREVIOUS_MODE,
            "isDebug": False,
            "isFlat": not self.server.level.header.land.site_count,  # or low scenes would have a dark sky
            "death": None,
            "portalCooldown": 0,
        }
