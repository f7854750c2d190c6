"""Protobuf's encoding, for the few fields that change with every step. Field numbers go up to 15.

Encoded fields can be joined in any order, so what stays the same is encoded once, by the generated classes.
"""

import functools
import struct

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message


def _varint(value: int) -> bytes:
    digits = []
    while value > 0x7F:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*digits, value])


@functools.lru_cache(maxsize=4096)
def _head(number: int, length: int) -> bytes:
    return bytes([number << 3 | 2]) + _varint(length)


def field(number: int, content: bytes) -> bytes:
    """A message or a text as a field of another message."""
    return _head(number, len(content)) + content


def whole(number: int, value: int) -> bytes:
    """A field that holds a whole number, from 0 up."""
    return _varint(number << 3) + _varint(value)


class Packer:
    """Encodes the named float and double fields of a message."""

    def __init__(self, message: type[Message], names: str) -> None:
        fields = [message.DESCRIPTOR.fields_by_name[name] for name in names.split()]
        doubles = [each.type == FieldDescriptor.TYPE_DOUBLE for each in fields]
        self._struct = struct.Struct("<" + "".join("Bd" if double else "Bf" for double in doubles))
        tags = (each.number << 3 | (1 if double else 5) for each, double in zip(fields, doubles, strict=True))
        self._template: list[float] = [part for tag in tags for part in (tag, 0.0)]

    def pack(self, *values: float) -> bytes:
        parts = self._template.copy()
        parts[1::2] = values
        return self._struct.pack(*parts)
