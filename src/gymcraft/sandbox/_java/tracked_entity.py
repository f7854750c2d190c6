"""One entity as its viewers have it, and the packets that bring them up to date."""

import math
import uuid
from typing import TYPE_CHECKING

from gymcraft.formats.java.packets import Fields
from gymcraft.formats.java.server_packets import packet
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.sandbox._java.item_stacks import EMPTY_STACK, encode_stack
from gymcraft.sandbox._java.metadata import bed_of, changed_metadata, metadata_of
from gymcraft.sandbox._java.movement import encode_velocity
from gymcraft.util.geometry import Point
from gymcraft.util.trigonometry import atan2_degrees
from gymcraft.world.state import records as s

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer
    from gymcraft.sandbox._java.server import JavaServer

SWING_MAIN_HAND, LEAVE_BED, SWING_OFF_HAND = 0, 2, 3  # of `animation`

_STEPS_PER_BLOCK, _MAX_STEPS = 4096, 32767  # of a relative move
_OTHER_EQUIPMENT = (
    s.OFF_HAND,
    1,
    2,
    3,
    4,
    6,
)  # the world's slots, in the protocol's order after the main hand
_MORE_EQUIPMENT = 0x80
_BED_HEIGHT = 0.6875
_SOUTH = 3  # a client fails on a painting that faces down


class TrackedEntity:
    """`entity` is a row of the world's table, which another entity may take once this one is gone."""

    def __init__(self, server: "JavaServer", row: int) -> None:
        self._server, self._level, self.row = server, server.level, row
        entity: s.Entity = server.level.entities[row]
        self.entity, self.id, self.is_player = entity, entity.id, bool(entity.player)
        self.type_name = server.level.rules.entities[entity.type].name
        self.viewers: dict[ServerPlayer, None] = {}
        self._position, self._rotation = self._current_position(), self._current_rotation()
        self._on_ground, self._velocity = entity.on_ground, encode_velocity(entity)
        self._metadata, self._equipment = metadata_of(server, entity), self._current_equipment()

    def broadcast(self, data: bytes) -> None:
        for viewer in self.viewers:
            viewer.send(data)

    def spawn_packets(self) -> bytes:
        """For a new viewer, who starts from the same place as the others, so that the same moves suit all."""
        entity, (x, y, z), (yaw, pitch) = self.entity, self._position, self._rotation
        name = self._server.console.player_name(entity)
        spawn = packet(
            "spawn_entity",
            entityId=self.id,
            objectUUID=offline_uuid(name) if name else uuid.UUID(self._server.console.uuid_of(entity)),
            type=entity.type,
            x=x,
            y=y,
            z=z,
            pitch=pitch,
            yaw=yaw,
            headPitch=yaw,  # minecraft-data's name for the head's yaw
            objectData=_SOUTH if self.type_name == "minecraft:painting" else 0,
            velocity=self._velocity,
        )
        metadata = changed_metadata(self._level, entity, metadata_of(self._server, entity), {})
        equipment = self._changed_equipment(self._equipment, [EMPTY_STACK] * len(self._equipment))
        return packet("bundle_delimiter") + spawn + metadata + equipment + packet("bundle_delimiter")

    def send_appearance(self) -> None:
        metadata, equipment = metadata_of(self._server, self.entity), self._current_equipment()
        has_woken = self._metadata.get("sleeping_pos") and not metadata["sleeping_pos"]
        data = packet("animation", entityId=self.id, animation=LEAVE_BED) if has_woken else b""
        data += changed_metadata(self._level, self.entity, metadata, self._metadata)
        data += self._changed_equipment(equipment, self._equipment)
        self._metadata, self._equipment = metadata, equipment
        if data:
            self.broadcast(data)
        if has_woken:  # a client chooses its own place beside the bed
            self._position, self._rotation = self._current_position(), self._current_rotation()
            self.broadcast(self._teleport())

    def send_motion(self) -> None:
        entity, data = self.entity, b""
        if not self.is_player and (velocity := encode_velocity(entity)) != self._velocity:
            self._velocity = velocity
            data += packet("entity_velocity", entityId=self.id, velocity=velocity)
        old_yaw = self._rotation[0]
        data += self._move()
        if entity.living and self._rotation[0] != old_yaw:
            data += packet("entity_head_rotation", entityId=self.id, headYaw=self._rotation[0])
        if data:
            self.broadcast(data)

    def _move(self) -> bytes:
        """Both ends of a relative move are rounded, so that the errors do not add up."""
        position, rotation, on_ground = (
            self._current_position(),
            self._current_rotation(),
            self.entity.on_ground,
        )
        dx, dy, dz = (
            _steps(now) - _steps(before) for now, before in zip(position, self._position, strict=True)
        )
        has_turned, needs_teleport = rotation != self._rotation, on_ground != self._on_ground
        self._position, self._rotation, self._on_ground = position, rotation, on_ground
        if needs_teleport or max(abs(dx), abs(dy), abs(dz)) > _MAX_STEPS:
            return self._teleport()
        fields = {"entityId": self.id, "yaw": rotation[0], "pitch": rotation[1], "onGround": on_ground}
        if dx or dy or dz:
            return packet(
                "entity_move_look" if has_turned else "rel_entity_move", dX=dx, dY=dy, dZ=dz, **fields
            )
        return packet("entity_look", **fields) if has_turned else b""

    def _teleport(self) -> bytes:
        fields: Fields = dict(
            zip(("x", "y", "z", "yaw", "pitch"), self._position + self._rotation, strict=True)
        )
        return packet("entity_teleport", entityId=self.id, onGround=self._on_ground, **fields)

    def _current_position(self) -> Point:
        if bed := bed_of(self.entity):
            return bed[0] + 0.5, bed[1] + _BED_HEIGHT, bed[2] + 0.5
        return self.entity.x, self.entity.y, self.entity.z

    def _current_rotation(self) -> tuple[int, int]:
        """In 256ths of a turn. A projectile points along its flight, with angles of the opposite sign."""
        entity = self.entity
        yaw, pitch = entity.yaw, entity.pitch
        if not entity.living and entity.mind.attacker:
            yaw = atan2_degrees(entity.vx, entity.vz)
            pitch = atan2_degrees(entity.vy, math.hypot(entity.vx, entity.vz))
        return _angle(yaw), _angle(pitch)

    def _current_equipment(self) -> list[bytes]:
        if self.entity.inventory == s.NONE or not self.entity.living:
            return [EMPTY_STACK] * (1 + len(_OTHER_EQUIPMENT))
        inventory = self._level.inventory_of(self.entity)
        stacks = (inventory.slots[slot] for slot in (inventory.hand, *_OTHER_EQUIPMENT))
        return [encode_stack(self._level, stack) for stack in stacks]

    def _changed_equipment(self, equipment: list[bytes], known: list[bytes]) -> bytes:
        if not (slots := [slot for slot, stack in enumerate(equipment) if stack != known[slot]]):
            return b""
        data = b"".join(
            bytes([slot | _MORE_EQUIPMENT * (slot != slots[-1])]) + equipment[slot] for slot in slots
        )
        return packet("entity_equipment", entityId=self.id, equipments=data)


def _steps(coordinate: float) -> int:
    return math.floor(coordinate * _STEPS_PER_BLOCK + 0.5)


def _angle(degrees: float) -> int:
    return (math.floor(degrees * 256 / 360) + 128) % 256 - 128
