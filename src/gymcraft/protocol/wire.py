"""Protobuf's encoding, for the few fields that change with every step. Field numbers go up to 15.

Encoded fields can be joined in any order, so what stays the same is encoded once, by the generated classes.
"""

import functools
import struct

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value > 0x7F:
        digits.append(value & 0x7F | 0x80)
        value >>= 7
    digits.append(value)
    return bytes(digits)


@functools.lru_cache(maxsize=4096)
def _head(number: int, length: int) -> bytes:
    return bytes([number << 3 | 2]) + _varint(length)


def bytes_field(number: int, content: bytes) -> bytes:
    """Encodes a message or a string as a length-delimited field."""
    return _head(number, len(content)) + content


def varint_field(number: int, value: int) -> bytes:
    """Encodes a non-negative integer field."""
    return (number << 3).to_bytes() + _varint(value)


class FloatPacker:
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
