"""Rewrites the payloads whose fields or meaning differ in 1.3."""

import math
from typing import TypeVar

from google.protobuf.message import Message

from gymcraft.gym.action.action_pb2 import ProtoMcAction
from gymcraft.gym.action.components.look_at_pb2 import ProtoLookAt
from gymcraft.gym.action.components.move_to_pb2 import ProtoMoveTo
from gymcraft.gym.action.components.use_item_pb2 import ProtoUseItem
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.v13.space_spec_pb2 import ProtoComponentSpaceSet
from gymcraft.protocol.actions import ACTIONS
from gymcraft.type_info import ACTION_LOOK_AT, ACTION_MOVE_TO, ACTION_USE_ITEM
from gymcraft.util.geometry import cell_of, centre, flat_distance

_Payload = TypeVar("_Payload", bound=Message)

_MAX_STOP_DISTANCE = 128
_CENTRE_HEIGHT = 0.5  # of a cell, above the feet of an agent that stands in it
_TOLERANCE = 0.01


class ActionConverter:
    """A server does not state its version, so what differs in 1.3.3 is told from its spaces and walks."""

    def __init__(self, offered: ProtoComponentSpaceSet) -> None:
        look_at = [each.space for each in offered.components if each.component_id == ACTION_LOOK_AT]
        self._has_item_target = any(entry.name == "item" for space in look_at for entry in space.fields)
        self._arrival_is_3d = not self._has_item_target

    def convert(self, action: ProtoMcAction) -> ProtoMcAction:
        """The action for the server. The item of a `use_item` must already be in the main hand."""
        if use := read_payload(action, ACTION_USE_ITEM, ProtoUseItem):
            use.ClearField("slot_id")
            return pack_action(ACTION_USE_ITEM, use)
        look = read_payload(action, ACTION_LOOK_AT, ProtoLookAt)
        if look and look.HasField("item") and not self._has_item_target:
            return pack_action(ACTION_LOOK_AT, ProtoLookAt(entity={"entity_id": look.item.entity_id}))
        if walk := _valid_walk(action):
            x, y, z = cell_of((walk.x, walk.y, walk.z))
            return pack_action(ACTION_MOVE_TO, ProtoMoveTo(x=x, y=y, z=z, stop_distance=self._widened(walk)))
        return action

    def note_completed(self, action: ProtoMcAction, me: ProtoSelfState) -> None:
        """A walk that completes too far from the centre shows that the server does not measure height."""
        if walk := _valid_walk(action):
            distance = math.dist((me.x, me.y, me.z), centre(cell_of((walk.x, walk.y, walk.z))))
            if distance > self._widened(walk) + _TOLERANCE:
                self._arrival_is_3d = False

    def _widened(self, walk: ProtoMoveTo) -> float:
        if not self._arrival_is_3d:
            return walk.stop_distance
        return min(math.hypot(walk.stop_distance, _CENTRE_HEIGHT), _MAX_STOP_DISTANCE)


def has_arrived(action: ProtoMcAction, me: ProtoSelfState) -> bool:
    """Whether the action is a walk that has arrived by the rule of 1.2, which ignores height."""
    walk = _valid_walk(action)
    if walk is None or not me.alive:
        return False
    feet, point = (me.x, me.y, me.z), (walk.x, walk.y, walk.z)
    distance = min(flat_distance(feet, point), flat_distance(feet, centre(cell_of(point))))
    return distance <= walk.stop_distance + _TOLERANCE


def read_payload(action: ProtoMcAction, component_id: str, kind: type[_Payload]) -> _Payload | None:
    """None for another action, or for a payload of the wrong type, which is for the server to report."""
    payload = kind()
    if action.component_id == component_id and action.payload.Unpack(payload):
        return payload
    return None


def pack_action(component_id: str, payload: Message) -> ProtoMcAction:
    action = ProtoMcAction(component_id=component_id)
    action.payload.Pack(payload)
    return action


def _valid_walk(action: ProtoMcAction) -> ProtoMoveTo | None:
    walk = read_payload(action, ACTION_MOVE_TO, ProtoMoveTo)
    if walk is None or ACTIONS[ACTION_MOVE_TO].problem(walk):
        return None
    return walk
