"""Turns an observation of 1.3 into one of 1.2, plus the health log."""

import functools
from typing import TypeVar

from google.protobuf.message import Message

from gymcraft.gym.observation.components.nearby_blocks_pb2 import ProtoNearbyBlocks
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.observation.observation_pb2 import ProtoMcObservation
from gymcraft.protocol.spaces import HEALTH_LOG, OBSERVATIONS
from gymcraft.rules import vanilla
from gymcraft.type_info import OBS_NEARBY_BLOCKS, OBS_SELF

_Component = TypeVar("_Component", bound=Message)

_FLUIDS = {"minecraft:water", "minecraft:lava"}


def convert_observation(observation: ProtoMcObservation) -> None:
    """Removes unknown components, the fields that 1.3 adds, and passable blocks."""
    components = observation.components
    for name in list(components):
        if name not in OBSERVATIONS and name != HEALTH_LOG:
            del components[name]
    observation.header.DiscardUnknownFields()
    if me := read_component(observation, OBS_SELF, ProtoSelfState):
        me.DiscardUnknownFields()
        components[OBS_SELF].Pack(me)
    if nearby := read_component(observation, OBS_NEARBY_BLOCKS, ProtoNearbyBlocks):
        passable = _passable_blocks()
        kept = [block for block in nearby.blocks if block.block_id not in passable]
        components[OBS_NEARBY_BLOCKS].Pack(ProtoNearbyBlocks(blocks=kept))


def read_component(observation: ProtoMcObservation, name: str, kind: type[_Component]) -> _Component | None:
    """None if the component is absent or of another type. Raises `DecodeError` if it is damaged."""
    component = kind()
    if name in observation.components and observation.components[name].Unpack(component):
        return component
    return None


@functools.cache
def _passable_blocks() -> frozenset[str]:
    """A scan gives no block states, so each block is judged by its default state.

    Fluids stay listed, as they are on generated terrain, because an agent must keep out of them.
    """
    passable = set()
    for block in vanilla().blocks:
        default = block.default_state - block.first_state if len(block.shapes) > 1 else 0
        if block.shapes[default] == 0:
            passable.add(block.name)
    return frozenset(passable - _FLUIDS)
