"""Which entities each client sees, and which of them have changed.

The arrays here have a place for each row of the world's table. Only the entities that they single out, and
the players, cost any time in Python.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gymcraft.formats.java.entity_metadata import encode_metadata, indexes_of
from gymcraft.formats.java.packets import Fields
from gymcraft.formats.java.server_packets import packet
from gymcraft.jit.structs import as_array
from gymcraft.rules.model import EntityType
from gymcraft.sandbox._java.entity_events import EntityEvents
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._java.metadata import metadata_sources
from gymcraft.sandbox._java.tab_list import TabList
from gymcraft.sandbox._java.tracked_entity import SWING_MAIN_HAND, SWING_OFF_HAND, TrackedEntity
from gymcraft.util.types import Array
from gymcraft.world.state import records as s

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer
    from gymcraft.sandbox._java.server import JavaServer

# In chunks, as in the game. The view distance may be shorter.
_RANGES = {"player": 32, "lightning_bolt": 16, "warden": 16, "tnt": 10, "item": 6, "marker": 0}
_MONSTER_RANGE, _MOB_RANGE, _OBJECT_RANGE = 8, 10, 4
_PLAYER_MOVE_TICKS, _MOVE_TICKS = 2, 3
_MOTION = ("x", "y", "z", "yaw", "pitch", "vx", "vy", "vz", "on_ground")
_DEATH, _POOF = 3, 60  # of `entity_status`
_DYING_TICKS = 20


class _Corpse(NamedTuple):
    """The world removes a dead mob at once, but a client shows it falling over."""

    tracked: TrackedEntity
    removed_at: int


class EntityTracker:
    def __init__(self, server: "JavaServer") -> None:
        self._server, self._level = server, server.level
        self.tab_list, self.events = TabList(server), EntityEvents(server)
        self.tracked: dict[int, TrackedEntity] = {}  # those that a client sees, by id
        self._corpses: list[_Corpse] = []
        self._seen: dict[ServerPlayer, Array] = {}  # for each row, the id that the client sees, or 0
        self._ranges = np.array([16 * _range_of(kind) for kind in server.level.rules.entities])
        self._row_count = 0  # unlike the world's, it never shrinks
        self._motion, self._appearance = np.zeros((0, len(_MOTION))), self._appearance_of(self._rows())
        self._notes: set[tuple[str, str, str]] = set()

    def update(self) -> None:
        self.tab_list.send_changes()
        self._update_clients()
        self.events.send()
        self._update_corpses()
        rows = self._rows()
        ids = rows["id"].copy()
        self._send_changes(rows, ids)
        self._update_viewers(rows, ids)
        self.tab_list.remove_offline_players()

    def _rows(self) -> Array:
        return as_array(self._level.entities)[: self._row_count]

    def _update_clients(self) -> None:
        """Also makes room for the world's new rows."""
        players = self._server.players.values()
        for gone in [each for each in self._seen if each not in players]:
            del self._seen[gone]
            for tracked in [*self.tracked.values(), *(corpse.tracked for corpse in self._corpses)]:
                self._remove_viewer(tracked, gone)
        for player in players:
            if player not in self._seen:
                self._seen[player] = np.zeros(self._row_count, np.int32)
        if (added := self._level.header.entity_count - self._row_count) > 0:
            self._row_count += added
            self._seen = {player: np.pad(seen, (0, added)) for player, seen in self._seen.items()}
            self._motion = np.pad(self._motion, ((0, added), (0, 0)))
            self._appearance = np.pad(self._appearance, ((0, added), (0, 0)))

    def _update_corpses(self) -> None:
        tick = self._level.header.tick
        dead = [event.victim for event in self._server.events if event.kind == s.KILLED]
        rows = self._rows()
        dead += rows["id"][rows["living"] & (rows["health"] <= 0)].tolist()
        for entity_id in dead:
            if tracked := self.tracked.pop(entity_id, None):
                self._send_death(tracked)
                self._corpses.append(_Corpse(tracked, tick + _DYING_TICKS))
        corpses, self._corpses = self._corpses, []
        for corpse in corpses:
            tracked, removed_at = corpse
            is_in_world = tracked.entity.id == tracked.id
            if tracked.entity.health > 0 if is_in_world else tracked.is_player:  # it has respawned, or left
                tracked.broadcast(packet("entity_destroy", entityIds=[tracked.id]))
            elif tick >= removed_at:
                tracked.broadcast(packet("entity_status", entityId=tracked.id, entityStatus=_POOF))
                tracked.broadcast(packet("entity_destroy", entityIds=[tracked.id]))
            else:
                self._corpses.append(corpse)

    def _send_death(self, tracked: TrackedEntity) -> None:
        if "health" in indexes_of(tracked.type_name):
            metadata = encode_metadata(tracked.type_name, {"health": 0})
            tracked.broadcast(packet("entity_metadata", entityId=tracked.id, metadata=metadata))
        tracked.broadcast(packet("entity_status", entityId=tracked.id, entityStatus=_DEATH))
        for viewer in tracked.viewers:
            self._seen[viewer][tracked.row] = 0

    def _send_changes(self, rows: Array, ids: Array) -> None:
        is_player, tick = rows["player"] != 0, self._level.header.tick
        appearance, motion = self._appearance_of(rows), np.column_stack([rows[field] for field in _MOTION])
        has_changed = is_player | (appearance != self._appearance).any(axis=1)
        for entity_id in [*ids[has_changed].tolist(), *self._ids_with_changed_notes()]:
            if (tracked := self.tracked.get(entity_id)) and tracked.entity.id == entity_id:
                tracked.send_appearance()
        is_due = (tick + ids.astype(np.int64)) % np.where(is_player, _PLAYER_MOVE_TICKS, _MOVE_TICKS) == 0
        has_moved = is_due & (is_player | (motion != self._motion).any(axis=1))
        for entity_id in ids[has_moved].tolist():
            if tracked := self.tracked.get(entity_id):
                tracked.send_motion()
        self._appearance, self._motion[has_moved] = appearance, motion[has_moved]

    def _appearance_of(self, rows: Array) -> Array:
        equipment = np.zeros((len(rows), s.BACKPACK), np.int64)
        is_equipped = rows["living"] & (rows["inventory"] != s.NONE)
        slots = self._level.container_rows()["slots"]
        equipment[is_equipped] = slots[rows["inventory"][is_equipped], : s.BACKPACK].view(np.int64)
        return np.column_stack([*metadata_sources(rows), equipment])

    def _ids_with_changed_notes(self) -> list[int]:
        notes = self._level.side.notes.get("entities", {})
        before = self._notes
        self._notes = {(key, each.get("name", ""), each.get("nbt", "")) for key, each in notes.items()}
        return [int(key) for key, _, _ in self._notes - before]

    def _update_viewers(self, rows: Array, ids: Array) -> None:
        x, z, ranges = rows["x"].copy(), rows["z"].copy(), self._ranges[rows["type"]]
        living_ids = np.where(rows["living"] & (rows["health"] <= 0), 0, ids)
        spectators = [each.entity for each in self._level.header.players if each.mode == s.SPECTATOR]
        spawn_packets: dict[int, bytes] = {}
        for player, seen in self._seen.items():
            body = player.body
            reach = np.minimum(ranges, 16 * player.chunks.view_distance)
            visible = np.where((x - body.x) ** 2 + (z - body.z) ** 2 < reach**2, living_ids, 0)
            visible[self._level.player_of(body).entity] = 0
            if spectators and player.mode != s.SPECTATOR:
                visible[spectators] = 0
            changed = np.flatnonzero(visible != seen)
            if len(changed):
                self._hide(player, [each for each in seen[changed].tolist() if each])
                for row in changed[visible[changed] != 0].tolist():
                    self._show(player, row, spawn_packets)
                seen[:] = visible

    def _hide(self, player: "ServerPlayer", ids: list[int]) -> None:
        if ids:
            player.send(packet("entity_destroy", entityIds=ids))
        for entity_id in ids:
            self._remove_viewer(self.tracked[entity_id], player)

    def _show(self, player: "ServerPlayer", row: int, spawn_packets: dict[int, bytes]) -> None:
        entity_id = self._level.entities[row].id
        if entity_id not in self.tracked:
            self.tracked[entity_id] = TrackedEntity(self._server, row)
            self._motion[row] = np.nan  # differs from whatever it is at its next turn
        tracked = self.tracked[entity_id]
        if row not in spawn_packets:
            spawn_packets[row] = tracked.spawn_packets()
        tracked.viewers[player] = None
        player.send(spawn_packets[row])

    def _remove_viewer(self, tracked: TrackedEntity, player: "ServerPlayer") -> None:
        tracked.viewers.pop(player, None)
        if not tracked.viewers and self.tracked.get(tracked.id) is tracked:
            del self.tracked[tracked.id]


class SeenEntities(Handler):
    """`EntityTracker` sends the rest to all clients at once."""

    _has_tab_list = False

    def start(self) -> None:
        """A client keeps the players and the entities when it respawns."""
        if not self._has_tab_list:
            self._has_tab_list = True
            self.player.send(self.server.entities.tab_list.whole_list())

    def on_arm_animation(self, fields: Fields) -> None:
        self.server.entities.events.swing(self.body.id, SWING_OFF_HAND if fields["hand"] else SWING_MAIN_HAND)


def _range_of(kind: EntityType) -> int:
    usual = _MONSTER_RANGE if kind.category == "monster" else _MOB_RANGE if kind.living else _OBJECT_RANGE
    return _RANGES.get(kind.name.removeprefix("minecraft:"), usual)
