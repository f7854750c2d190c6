"""The clients' list of online players. A player must be in it before they spawn or chat."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gymcraft.formats.java.packets import Kind, encode_value
from gymcraft.formats.java.server_packets import packet
from gymcraft.remote.sandbox_facts import offline_uuid

if TYPE_CHECKING:
    from gymcraft.sandbox._java.server import JavaServer

# The actions of `player_info`, with the fields that each adds to an entry.
_ADD_PLAYER, _GAME_MODE, _LISTED, _LATENCY = 1, 4, 8, 16
_FIELDS: dict[int, dict[str, Kind]] = {
    _ADD_PLAYER: {"name": "string", "properties": ["rest"]},
    _GAME_MODE: {"mode": "varint"},
    _LISTED: {"listed": "bool"},
    _LATENCY: {"latency": "varint"},
}
_LATENCY_TICKS = 600


class TabList:
    def __init__(self, server: "JavaServer") -> None:
        self._server = server
        self._modes: dict[str, int] = {}  # by name, as the clients have them
        self._latency_sent_at = server.level.header.tick

    def whole_list(self) -> bytes:
        return self._player_info(sum(_FIELDS), self._modes)

    def send_changes(self) -> None:
        """Sends new players and game modes. It may be called at any time."""
        server, level = self._server, self._server.level
        modes = {level.player_state(body).name: level.player_of(body).mode for body in level.bodies()}
        for name, mode in modes.items():
            if name and mode != self._modes.get(name):
                actions = _GAME_MODE if name in self._modes else sum(_FIELDS)
                self._modes[name] = mode
                server.broadcast(self._player_info(actions, [name]))
        if level.header.tick - self._latency_sent_at >= _LATENCY_TICKS:
            self._latency_sent_at = level.header.tick
            server.broadcast(self._player_info(_LATENCY, self._modes))

    def remove_offline_players(self) -> None:
        """Call after their entities have been removed."""
        online = {state.name for state in self._server.level.side.players}
        for name in [name for name in self._modes if name not in online]:
            del self._modes[name]
            self._server.broadcast(packet("player_remove", players=[offline_uuid(name)]))

    def _player_info(self, actions: int, names: Iterable[str]) -> bytes:
        layout: dict[str, Kind] = {"uuid": "uuid"}
        for action, fields in _FIELDS.items():
            layout |= fields if actions & action else {}
        entries = []
        for name in names:
            client = self._server.players.get(name)
            entry = {
                "uuid": offline_uuid(name),
                "name": name,
                "properties": [],
                "mode": self._modes[name],
                "listed": True,
                "latency": client.connection.latency if client else 0,
            }
            entries.append(encode_value(layout, entry))
        return packet("player_info", action=actions, data=entries)
