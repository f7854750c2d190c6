"""A running game that needs no folder: its world, console and players. For the server thread only."""

import time
from collections import deque
from collections.abc import Sequence

from gymcraft.commands import Console, Host
from gymcraft.sandbox._java.server import JavaServer
from gymcraft.sandbox._player_list import PlayerList
from gymcraft.sandbox._settings import Properties
from gymcraft.sandbox._statistics import Statistics
from gymcraft.world.state.level import Level
from gymcraft.world.storage.shulker_boxes import update_shulker_boxes
from gymcraft.world.tick import advance

_NEVER_PICKED_UP = 32767
_TIMED_TICKS = 100  # as many as the game keeps for `tick query`


class GameServer(Host):
    counts_statistics = True

    def __init__(self, level: Level, properties: Properties) -> None:
        self.level, self.properties, self.max_players = level, properties, properties.max_players
        self.console = Console(level, self)
        self.statistics = self.console.attach(Statistics(self.console))
        self.player_list = PlayerList(level, self.console, properties)
        self.java: JavaServer | None = None
        self._tick_times: deque[float] = deque(maxlen=_TIMED_TICKS)
        self._newest_entity = 0

    def show(self, player: str, kind: str, text: str) -> None:
        self.player_list.show(player, kind, text)

    def kick(self, player: str, reason: str) -> None:
        if self.java and player in self.java.players:
            self.java.kick(self.java.players[player], reason)
        else:
            self.player_list.leave(player, reason)

    def read_events(self) -> None:
        self.statistics.count_events()
        self._clear_events()

    def tick_times(self) -> Sequence[float]:
        return self._tick_times

    def tick(self) -> None:
        began = time.perf_counter()
        if self.player_list.controllers:
            self.player_list.tick_controllers()
            self.process_events()
        self.player_list.tick_flying_players()
        if self.java:
            self.java.before_tick()
        advance(self.level, 1)
        self.statistics.tick()
        self.statistics.count_events()
        self._tick_packs()
        self._finish_events()
        if self.java:
            self.java.send_changes()
        self._tick_times.append(time.perf_counter() - began)

    def join(self, name: str) -> None:
        """For a player without a game client. As in the game, the clients learn of it at once."""
        self.player_list.join(name)
        if self.java:
            self.java.send_changes()

    def leave(self, name: str) -> None:
        self.kick(name, "Disconnected")
        if self.java:
            self.java.send_changes()

    def process_events(self) -> None:
        """Applies the effects of what happened between two ticks, without waiting for the next."""
        if self.level.header.shulker_boxes_changed:
            update_shulker_boxes(self.level)
        self.console.fire_triggers()
        self._finish_events()
        if self.java:
            self.java.flush()

    def _tick_packs(self) -> None:
        """The game runs functions before it ages a new drop. Packs find a mined block or a death by that."""
        if self.console.packs.content.functions and self.level.header.last_entity_id > self._newest_entity:
            rows = self.level.entity_rows()
            is_new = (rows["id"] > self._newest_entity) & (rows["stack"]["item"] != 0) & (rows["age"] == 1)
            delays = rows["pickup_delay"]
            rows["age"][is_new] = 0
            delays[is_new & (delays > 0) & (delays < _NEVER_PICKED_UP)] += 1
        self.console.tick()
        self._newest_entity = self.level.header.last_entity_id

    def _finish_events(self) -> None:
        self.statistics.count_events()
        self.player_list.respawn_dead_players()
        self._clear_events()

    def _clear_events(self) -> None:
        if self.java:
            self.java.collect_events()
        self.statistics.clear_events()
