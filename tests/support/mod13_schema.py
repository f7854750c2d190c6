"""The messages of GymCraft 1.3 that differ from 1.2, in a pool that shares nothing with the client's."""

import re
from types import SimpleNamespace

from google.protobuf import any_pb2, descriptor_pb2, descriptor_pool, message_factory, struct_pb2

Field = descriptor_pb2.FieldDescriptorProto

# `X[]` is repeated. `name?group` belongs to a oneof; a group of one field is the same as `optional`.
_SCHEMA = """
ConnectRequest: string entity_uuid=1
ConnectResponse: string session_id=1, string entity_uuid=2, Struct metadata=3,
    ComponentSpaceSet action_space=6, ComponentSpaceSet observation_space=7
ResetRequest: string session_id=1, int32 seed?has_seed=2, Struct options=3
ResetResponse: Observation observation=1, Struct info=2
StepRequest: string session_id=1, Action[] actions=3, float timeout_seconds=4
StepResponse: Observation observation=1, double reward=2, bool terminated=3, bool truncated=4, Struct info=5
CloseSessionRequest: string session_id=1
CloseSessionResponse: bool closed=1
Action: string component_id=3, Any payload=4
Observation: Header header=1, Component[] components=2
Component: string key=1, Any value=2
Header: int32 schema_version=1, int64 game_tick=2, string agent_id=3, string last_action_status=4,
    string last_action_description=5, ActionFeedback[] last_actions=6
ActionFeedback: int32 index=1, string component_id=2, string status=3, string description=4
SelfAdditions: ItemStack main_hand_item=21
ItemStack: string item_id=1, int32 count=2
HealthLog: DamageRecord[] damage_records=1
DamageRecord: int64 game_tick=1, float health_damage=2, float original_damage=3, string damage_type=4
BlockTarget: int32 x=1, int32 y=2, int32 z=3
EntityTarget: int32 entity_id=1
SlotTarget: int32 slot_id=1
UseItem: BlockTarget block?target=2, EntityTarget entity?target=3
LookAt132: EntityTarget entity?target=1, EntityTarget item?target=2, BlockTarget block?target=3
LookAt133: EntityTarget entity?target=1, BlockTarget block?target=3, SlotTarget slot?target=4
SwimTo: double x=1, double y=2, double z=3, double stop_distance=4
Respawn:
WaitPlayerMessage: string player_name=1
ComponentSpaceSet: ComponentSpace[] components=1
ComponentSpace: string component_id=1, SpaceSpec space=2
SpaceSpec: string message_type=1, FieldEntry[] fields=2, string[] required_oneofs=3
FieldEntry: string name=1, FieldSpec spec=2
FieldSpec: RangeSpec range?kind=1, TextSpec text?kind=2, BoolSpec bool?kind=3, RepeatedSpec repeated?kind=4,
    MessageSpec message?kind=5, AnySpec any?kind=6
RangeSpec: double low=1, double high=2
TextSpec: string pattern=1
BoolSpec:
RepeatedSpec: uint32 max_length?has_max_length=1, FieldSpec element=2
MessageSpec: SpaceSpec space=1
AnySpec:
"""


def _add_field(message, kind, repeated, name, oneof, number):
    label = Field.LABEL_REPEATED if repeated else Field.LABEL_OPTIONAL
    field = message.field.add(name=name, number=int(number), label=label)
    if kind.islower():
        field.type = Field.Type.Value(f"TYPE_{kind.upper()}")
    else:
        field.type = Field.TYPE_MESSAGE
        field.type_name = f".google.protobuf.{kind}" if kind in ("Struct", "Any") else f".mod13.{kind}"
    if oneof:
        if not message.oneof_decl:
            message.oneof_decl.add(name=oneof)
        field.oneof_index = 0


def _build():
    pool = descriptor_pool.DescriptorPool()
    file = descriptor_pb2.FileDescriptorProto(name="mod13.proto", package="mod13", syntax="proto3")
    for known in (any_pb2.DESCRIPTOR, struct_pb2.DESCRIPTOR):
        pool.AddSerializedFile(known.serialized_pb)
        file.dependency.append(known.name)
    for line in _SCHEMA.strip().replace("\n    ", " ").splitlines():
        name, _, fields = line.partition(":")
        message = file.message_type.add(name=name)
        for parts in re.findall(r"(\w+)(\[\])? (\w+)(?:\?(\w+))?=(\d+)", fields):
            _add_field(message, *parts)
    types = pool.AddSerializedFile(file.SerializeToString()).message_types_by_name
    return SimpleNamespace(**{name: message_factory.GetMessageClass(each) for name, each in types.items()})


messages = _build()
