"""What clients see happen: swings, hits, pickups and explosions.

The world logs no pickups and no explosions, so they are found by comparing it before and after a tick.
"""

import math
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gymcraft.formats.java.entity_metadata import id_of
from gymcraft.formats.java.packets import encode_value, encode_varint
from gymcraft.formats.java.server_packets import packet
from gymcraft.sandbox._java import registries
from gymcraft.sandbox._java.tracked_entity import SWING_MAIN_HAND
from gymcraft.util.geometry import Point
from gymcraft.util.trigonometry import atan2_degrees
from gymcraft.util.types import Array
from gymcraft.world.entities.combat import CREEPER_FUSE
from gymcraft.world.entities.hazards import MAX_AIR
from gymcraft.world.physics.explosions import TNT_FUSE
from gymcraft.world.state import records as s
from gymcraft.world.tables.schema import SKELETON

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer
    from gymcraft.sandbox._java.server import JavaServer

_MELEE_DISTANCE = 6
_PICKUP_DISTANCE = 4  # along each axis; with room for the moves of one tick
_DIGGING_SWING_TICKS = 4
_EXPLOSION_DISTANCE = 64
_DESTROYS_BLOCKS = 1
_EXPLOSION_SOUND = b"\0" + encode_value("string", "minecraft:entity.generic.explode") + b"\0"  # by its name


class _Drop(NamedTuple):
    entity: s.Entity
    id: int
    item: int
    count_before: int
    collectors: list[s.Entity]


class _Fuse(NamedTuple):
    entity: s.Entity
    id: int
    position: Point
    power: float


class EntityEvents:
    def __init__(self, server: "JavaServer") -> None:
        self._server, self._level = server, server.level
        self._creeper = server.level.rules.entities["creeper"].id
        self._newest_id = 0  # of the entities that the clients have been told of
        self._swings: dict[int, int] = {}  # by entity id
        self._drops: list[_Drop] = []  # that may be picked up in this tick
        self._carried: dict[int, Counter[int]] = {}  # before this tick, by the id of a player near a drop
        self._fuses: list[_Fuse] = []  # that may end in this tick

    def swing(self, entity_id: int, animation: int = SWING_MAIN_HAND) -> None:
        """At most one a tick is sent, however many a client asks for."""
        self._swings[entity_id] = animation

    def before_tick(self) -> None:
        rows = self._level.entity_rows()
        drops, fuses = self._drops_near_players(rows), self._last_fuses(rows)
        if any(drop.id > self._newest_id for drop in drops):
            self._server.send_changes()  # or it could be collected before it has spawned
        self._drops, self._fuses = drops, fuses
        collectors = {body.id: body for drop in drops for body in drop.collectors}
        self._carried = {body.id: self._items_of(body) for body in collectors.values()}

    def send(self) -> None:
        """Call before the entities that have gone are removed from the clients."""
        for event in self._server.events:
            if event.kind == s.HURT:
                self._send_hit(event)
            elif event.kind in (s.PLACED, s.BROKEN):
                self._swing_without_client(event.actor)
        self._send_swings()
        self._send_pickups()
        self._send_explosions()
        self._drops, self._fuses, self._newest_id = [], [], self._level.header.last_entity_id

    def _client_of(self, entity_id: int) -> "ServerPlayer | None":
        return next((each for each in self._server.players.values() if each.body.id == entity_id), None)

    def _clients_who_know(self, entity_id: int) -> list["ServerPlayer"]:
        tracked, client = self._server.entities.tracked.get(entity_id), self._client_of(entity_id)
        return [*(tracked.viewers if tracked else ()), *([client] if client else ())]

    def _swing_without_client(self, entity_id: int) -> None:
        if not self._client_of(entity_id):
            self.swing(entity_id)

    def _send_swings(self) -> None:
        if self._level.header.tick % _DIGGING_SWING_TICKS == 0:
            for body in self._level.bodies():
                if body.job.kind == s.DIGGING:
                    self._swing_without_client(body.id)
        for entity_id, animation in self._swings.items():
            if (tracked := self._server.entities.tracked.get(entity_id)) and tracked.entity.living:
                tracked.broadcast(packet("animation", entityId=entity_id, animation=animation))
        self._swings.clear()

    def _send_hit(self, event: s.Event) -> None:
        if not (clients := self._clients_who_know(event.victim)):
            return
        victim, attacker = self._server.console.find(event.victim), self._server.console.find(event.actor)
        kind, source = self._damage_type(event, victim, attacker), attacker.id + 1 if attacker else 0
        if kind in ("player_attack", "mob_attack"):
            self._swing_without_client(event.actor)
        data = packet(
            "damage_event",
            entityId=event.victim,
            sourceTypeId=registries.id_of("damage_type", kind),
            sourceCauseId=source,
            sourceDirectId=source,
            sourcePosition=None,
        )
        for client in clients:
            client.send(data)
        if victim and attacker and (own := self._client_of(victim.id)):
            direction = atan2_degrees(attacker.z - victim.z, attacker.x - victim.x)
            own.send(packet("hurt_animation", entityId=victim.id, yaw=direction - victim.yaw))

    def _damage_type(self, event: s.Event, victim: s.Entity | None, attacker: s.Entity | None) -> str:
        """The likeliest, since the world keeps none. A client only chooses a sound by it."""
        if attacker:
            is_far = victim and math.dist(_position(attacker), _position(victim)) > _MELEE_DISTANCE
            if is_far or self._level.tables.entities[attacker.type].mind == SKELETON:
                return "arrow"
            return "player_attack" if attacker.player else "mob_attack"
        if any(fuse.id == event.actor for fuse in self._fuses):
            return "explosion"
        if victim and victim.fire_ticks > 0:
            return "lava" if victim.lava_depth > 0 else "on_fire"
        return "drown" if victim and victim.breath_used >= MAX_AIR else "generic"

    def _drops_near_players(self, rows: Array) -> list[_Drop]:
        is_ready = (rows["type"] == self._level.tables.item_type) & (rows["pickup_delay"] <= 1)
        if not len(ready := np.flatnonzero(is_ready & (rows["id"] != 0))):
            return []
        bodies = self._level.bodies()
        is_near = np.ones((len(ready), len(bodies)), bool)
        for axis in "xyz":
            places = np.array([getattr(body, axis) for body in bodies])
            is_near &= abs(rows[axis][ready, None] - places) < _PICKUP_DISTANCE
        drops = []
        for at in np.flatnonzero(is_near.any(axis=1)).tolist():
            drop = self._level.entities[ready[at]]
            near = [body for body, is_close in zip(bodies, is_near[at].tolist(), strict=True) if is_close]
            drops.append(_Drop(drop, drop.id, drop.stack.item, drop.stack.count, near))
        return drops

    def _items_of(self, body: s.Entity) -> Counter[int]:
        items: Counter[int] = Counter()
        for item, count in self._level.container_rows()["slots"][body.inventory][["item", "count"]].tolist():
            items[item] += count
        return items

    def _send_pickups(self) -> None:
        """A drop that has shrunk went to a player nearby who has gained its item. Others merged or burned."""
        gains: dict[int, Counter[int]] = {}
        for drop in self._drops:
            lost = drop.count_before - (drop.entity.stack.count if drop.entity.id == drop.id else 0)
            for body in drop.collectors if lost > 0 else ():
                if body.id not in self._carried:  # a data pack has kicked the player
                    continue
                if body.id not in gains:
                    gains[body.id] = self._items_of(body) - self._carried[body.id]
                if count := min(lost, gains[body.id][drop.item]):
                    gains[body.id][drop.item] -= count
                    lost -= count
                    self._send_pickup(drop.id, body.id, count)

    def _send_pickup(self, drop_id: int, collector_id: int, count: int) -> None:
        data = packet(
            "collect", collectedEntityId=drop_id, collectorEntityId=collector_id, pickupItemCount=count
        )
        viewers = self._clients_who_know(drop_id)
        for client in self._clients_who_know(collector_id):
            if client in viewers:
                client.send(data)

    def _last_fuses(self, rows: Array) -> list[_Fuse]:
        is_tnt = (rows["type"] == self._level.tables.ids.primed_tnt) & (rows["age"] >= TNT_FUSE)
        is_creeper = (rows["type"] == self._creeper) & (rows["mind"]["timer"] >= CREEPER_FUSE - 1)
        return [
            _Fuse(each, each.id, _position(each), 4 if not each.living else 6 if each.mind.charged else 3)
            for each in self._server.console.entities(is_tnt | (is_creeper & (rows["health"] > 0)))
        ]

    def _send_explosions(self) -> None:
        """The blocks and the knockback go in packets of their own."""
        for fuse in self._fuses:
            was_killed = any(each.kind == s.KILLED and each.victim == fuse.id for each in self._server.events)
            if fuse.entity.id == fuse.id or was_killed:
                continue
            data = packet(
                "explosion",
                **dict(zip("xyz", fuse.position, strict=True)),
                radius=fuse.power,
                affectedBlockOffsets=[],
                playerMotionX=0,
                playerMotionY=0,
                playerMotionZ=0,
                block_interaction_type=_DESTROYS_BLOCKS,
                small_explosion_particle=encode_varint(id_of("particle", "explosion")),
                large_explosion_particle=encode_varint(id_of("particle", "explosion_emitter")),
                sound=_EXPLOSION_SOUND,
            )
            for player in self._server.players.values():
                if math.dist(_position(player.body), fuse.position) < _EXPLOSION_DISTANCE:
                    player.send(data)


def _position(entity: s.Entity) -> Point:
    return entity.x, entity.y, entity.z
