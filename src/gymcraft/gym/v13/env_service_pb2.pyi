from google.protobuf import struct_pb2 as _struct_pb2
from gymcraft.gym.observation import observation_pb2 as _observation_pb2
from gymcraft.gym.v13 import space_spec_pb2 as _space_spec_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ConnectResponse(_message.Message):
    __slots__ = ("session_id", "entity_uuid", "metadata", "action_space", "observation_space")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    ENTITY_UUID_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    ACTION_SPACE_FIELD_NUMBER: _ClassVar[int]
    OBSERVATION_SPACE_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    entity_uuid: str
    metadata: _struct_pb2.Struct
    action_space: _space_spec_pb2.ProtoComponentSpaceSet
    observation_space: _space_spec_pb2.ProtoComponentSpaceSet
    def __init__(self, session_id: _Optional[str] = ..., entity_uuid: _Optional[str] = ..., metadata: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., action_space: _Optional[_Union[_space_spec_pb2.ProtoComponentSpaceSet, _Mapping]] = ..., observation_space: _Optional[_Union[_space_spec_pb2.ProtoComponentSpaceSet, _Mapping]] = ...) -> None: ...

class ResetRequest(_message.Message):
    __slots__ = ("session_id", "seed", "options")
    SESSION_ID_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    session_id: str
    seed: int
    options: _struct_pb2.Struct
    def __init__(self, session_id: _Optional[str] = ..., seed: _Optional[int] = ..., options: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class ResetResponse(_message.Message):
    __slots__ = ("observation", "info")
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    observation: _observation_pb2.ProtoMcObservation
    info: _struct_pb2.Struct
    def __init__(self, observation: _Optional[_Union[_observation_pb2.ProtoMcObservation, _Mapping]] = ..., info: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class StepResponse(_message.Message):
    __slots__ = ("observation", "reward", "terminated", "truncated", "info")
    OBSERVATION_FIELD_NUMBER: _ClassVar[int]
    REWARD_FIELD_NUMBER: _ClassVar[int]
    TERMINATED_FIELD_NUMBER: _ClassVar[int]
    TRUNCATED_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    observation: _observation_pb2.ProtoMcObservation
    reward: float
    terminated: bool
    truncated: bool
    info: _struct_pb2.Struct
    def __init__(self, observation: _Optional[_Union[_observation_pb2.ProtoMcObservation, _Mapping]] = ..., reward: _Optional[float] = ..., terminated: bool = ..., truncated: bool = ..., info: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ...) -> None: ...

class HeaderAdditions(_message.Message):
    __slots__ = ("last_actions",)
    LAST_ACTIONS_FIELD_NUMBER: _ClassVar[int]
    last_actions: _containers.RepeatedCompositeFieldContainer[ProtoActionFeedback]
    def __init__(self, last_actions: _Optional[_Iterable[_Union[ProtoActionFeedback, _Mapping]]] = ...) -> None: ...

class ProtoActionFeedback(_message.Message):
    __slots__ = ("index", "component_id", "status", "description")
    INDEX_FIELD_NUMBER: _ClassVar[int]
    COMPONENT_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    index: int
    component_id: str
    status: str
    description: str
    def __init__(self, index: _Optional[int] = ..., component_id: _Optional[str] = ..., status: _Optional[str] = ..., description: _Optional[str] = ...) -> None: ...
