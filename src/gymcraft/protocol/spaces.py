"""The observation components, and the JSON by which a server describes its actions and observations."""

from collections.abc import Iterable

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from gymcraft import type_info
from gymcraft.gym.observation.components.chat_pb2 import ProtoRecentChat
from gymcraft.gym.observation.components.interesting_blocks_pb2 import ProtoInterestingBlocks
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.gym.observation.components.nearby_blocks_pb2 import ProtoNearbyBlocks
from gymcraft.gym.observation.components.nearby_entities_pb2 import ProtoNearbyEntities
from gymcraft.gym.observation.components.nearby_items_pb2 import ProtoNearbyItems
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.observation.components.world_pb2 import ProtoWorldState
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.arguments import INT32_MAX, INT64_MAX, Space, box_space, dict_space, sequence_space

OBSERVATIONS: dict[str, type[Message]] = {
    type_info.OBS_SELF: ProtoSelfState,
    type_info.OBS_WORLD: ProtoWorldState,
    type_info.OBS_NEARBY_ENTITIES: ProtoNearbyEntities,
    type_info.OBS_NEARBY_BLOCKS: ProtoNearbyBlocks,
    type_info.OBS_INTERESTING_BLOCKS: ProtoInterestingBlocks,
    type_info.OBS_NEARBY_ITEMS: ProtoNearbyItems,
    type_info.OBS_MENU: ProtoMenuObservation,
    type_info.OBS_CHAT: ProtoRecentChat,
}
HEALTH_LOG = "gymcraft:health_log"  # only a 1.3 server sends it

# By field name. Any other number is an id.
_BOUNDS = {
    "health": (0, 2048),
    "max_health": (0, 2048),
    "yaw": (-360, 360),
    "pitch": (-180, 180),
    "day_time": (0, INT64_MAX),
    "session_id": (0, INT64_MAX),
}
_MAX_LENGTHS = {
    "structures": 64,
    "entities": 512,
    "items": 512,
    "blocks": 128,
    "slots": 256,
    "properties": 256,
    "buttons": 256,
    "messages": 16,
}
_VECTORS_OF_SELF = {"x", "y", "z", "vx", "vy", "vz"}


def action_space(component_ids: Iterable[str]) -> Space:
    return dict_space({name: ACTIONS[name].space() for name in component_ids})


def observation_space(component_ids: Iterable[str]) -> Space:
    return dict_space({name: _component_space(OBSERVATIONS[name]) for name in component_ids})


def _component_space(message: type[Message]) -> Space:
    fields = message.DESCRIPTOR.fields_by_name
    spaces = {name: _field_space(field) for name, field in fields.items()}  # type: ignore[arg-type]
    if message is ProtoSelfState:
        spaces = {name: space for name, space in spaces.items() if name not in _VECTORS_OF_SELF}
        spaces["position"] = box_space(0, 0, 3) | {"low": [-3e7, -2048.0, -3e7], "high": [3e7, 2048.0, 3e7]}
        spaces["velocity"] = box_space(-1024, 1024, 3)
    return dict_space(spaces)


def _field_space(field: FieldDescriptor) -> Space:
    if field.name in _MAX_LENGTHS:
        return sequence_space({"type": "text"}, _MAX_LENGTHS[field.name])
    if field.type == field.TYPE_BOOL:
        return {"type": "boolean"}
    if field.type == field.TYPE_STRING:
        return {"type": "text"}
    return box_space(*_BOUNDS.get(field.name, (0, INT32_MAX)))
