from gymcraft.gym.observation.common import item_entity_view_pb2 as _item_entity_view_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ProtoNearbyItems(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[_item_entity_view_pb2.ProtoItemEntityView]
    def __init__(self, items: _Optional[_Iterable[_Union[_item_entity_view_pb2.ProtoItemEntityView, _Mapping]]] = ...) -> None: ...
