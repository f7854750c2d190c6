"""Encodes and decodes packets by the table in packets.json, whose names are those of minecraft-data."""

import functools
import json
import struct
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gymcraft.formats import nbt
from gymcraft.util.errors import BadInputError, GymCraftError

TABLE = Path(__file__).with_name("packets.json")

# The last game version of each protocol.
VERSIONS = {
    763: "1.20.1", 764: "1.20.2", 765: "1.20.4", 766: "1.20.6", 767: "1.21.1", 768: "1.21.3", 769: "1.21.4",
    770: "1.21.5", 771: "1.21.6", 772: "1.21.8", 773: "1.21.10", 774: "1.21.11", 775: "26.1.2", 776: "26.2",
    777: "26.3",
}  # fmt: skip
UNTESTED = (776, 777)  # no other program speaks them, so their layouts follow the game's source alone
MAX_ELEMENTS = 128  # of an array that is read; the longest that a client sends are a book's pages

State = Literal["handshaking", "status", "login", "configuration", "play"]
Fields = dict[str, Any]
Kind = str | list["Kind"] | dict[str, "Kind"]  # a type's name, an array of one type, or named fields

_CODES = {
    "bool": "?",
    "i8": "b",
    "u8": "B",
    "i16": "h",
    "u16": "H",
    "i32": "i",
    "u32": "I",
    "i64": "q",
    "f32": "f",
    "f64": "d",
}
_NUMBERS = {name: struct.Struct(">" + code) for name, code in _CODES.items()}


class PacketError(GymCraftError):
    """The data is no valid packet."""


class PacketLayout(NamedTuple):
    name: str
    id: int
    fields: list[tuple[str, str]]  # names and types; a type that starts with ? is optional


class PacketReader:
    """Raises `PacketError` past the end of the data."""

    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, count: int) -> bytes:
        if not 0 <= count <= len(self._data) - self._at:
            raise PacketError("a packet is cut short")
        self._at += count
        return self._data[self._at - count : self._at]

    def varint(self, bits: int = 32) -> int:
        value = 0
        for shift in range(0, bits, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return _signed(value, bits)
        raise PacketError("a number in a packet is too long")

    def string(self) -> str:
        return self.take(self.varint()).decode(errors="replace")

    def rest(self) -> bytes:
        return self.take(len(self._data) - self._at)

    def read(self, kind: Kind) -> Any:
        if isinstance(kind, dict):
            return {name: self.read(each) for name, each in kind.items()}
        if isinstance(kind, list):
            if not 0 <= (count := self.varint()) <= MAX_ELEMENTS:
                raise PacketError(f"an array in a packet may have 0 to {MAX_ELEMENTS} elements, not {count}")
            return [self.read(kind[0]) for _ in range(count)]
        if number := _NUMBERS.get(kind):
            return number.unpack(self.take(number.size))[0]
        match kind:
            case "varint":
                return self.varint()
            case "varlong":
                return self.varint(64)
            case "string":
                return self.string()
            case "rest":
                return self.rest()
            case "uuid":
                return uuid.UUID(bytes=self.take(16))
            case "nbt":
                return self._nbt()
            case "bytes":
                return self.take(self.varint())
            case "position":
                packed = int.from_bytes(self.take(8))
                return _signed(packed >> 38, 26), _signed(packed, 12), _signed(packed >> 12, 26)
        if kind.startswith("?"):
            return self.read(kind[1:]) if self.read("bool") else None
        return self.take(int(kind.removeprefix("bytes")))

    def _nbt(self) -> Any:
        try:
            value, self._at = nbt.read_unnamed(self._data, self._at)
        except BadInputError as error:
            raise PacketError(str(error)) from None
        return value


def _signed(value: int, bits: int) -> int:
    """The lowest bits of a value, as a number in two's complement."""
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def encode_value(kind: Kind, value: Any) -> bytes:
    """The value of a type that is not known here, such as `rest`, is its bytes."""
    if isinstance(kind, dict):
        return b"".join([encode_value(each, value[name]) for name, each in kind.items()])
    if isinstance(kind, list):
        return encode_varint(len(value)) + b"".join([encode_value(kind[0], each) for each in value])
    if number := _NUMBERS.get(kind):
        return number.pack(value)
    match kind:
        case "varint":
            return encode_varint(value)
        case "varlong":
            return encode_varint(value, 64)
        case "string":
            return encode_value("bytes", value.encode())
        case "bytes":
            return encode_varint(len(value)) + bytes(value)
        case "uuid":
            return bytes(value.bytes)
        case "nbt":
            return b"\0" if value is None else bytes([(encoded := nbt.encode(value)).tag]) + encoded.data
        case "position":
            x, y, z = value
            return int.to_bytes((x % 2**26) << 38 | (z % 2**26) << 12 | y % 2**12, 8)
    if kind.startswith("?"):
        return b"\0" if value is None else b"\1" + encode_value(kind[1:], value)
    return bytes(value)


def encode_varint(value: int, bits: int = 32) -> bytes:
    value, data = value % 2**bits, bytearray()
    while value >= 0x80:
        data.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*data, value])


class PacketCodec:
    """A client's view of one protocol. It knows only the packets, and the fields, that the table lists."""

    def __init__(self, protocol: int) -> None:
        self._incoming: dict[tuple[str, int], PacketLayout] = {}
        self._outgoing: dict[tuple[str, str], PacketLayout] = {}
        for key, changes in _table().items():
            state, direction, name = key.split(".")
            rows = [row for row in changes if row[0] <= protocol]
            if not rows or rows[-1][1] is None:
                continue
            _, packet_id, fields = rows[-1]
            layout = PacketLayout(name, packet_id, [each.partition(":")[::2] for each in fields.split()])
            if direction == "toClient":
                self._incoming[state, packet_id] = layout
            else:
                self._outgoing[state, name] = layout

    def can_encode(self, state: State, name: str) -> bool:
        return (state, name) in self._outgoing

    def can_decode(self, state: State, packet_id: int) -> bool:
        return (state, packet_id) in self._incoming

    def encode(self, state: State, name: str, values: Mapping[str, Any]) -> bytes:
        """`values` may also have the fields that only other versions have."""
        layout = self._outgoing[state, name]
        parts = (encode_value(kind, values[field]) for field, kind in layout.fields)
        return encode_varint(layout.id) + b"".join(parts)

    def decode(self, state: State, data: bytes) -> tuple[str, Fields]:
        """The packet's name and fields. The name is empty for a packet that is not in the table."""
        reader = PacketReader(data)
        if not (layout := self._incoming.get((state, reader.varint()))):
            return "", {}
        fields = {field: reader.read(kind) for field, kind in layout.fields}
        for field, kind in layout.fields:
            if field in ("content", "reason") and kind == "string":  # a text component
                fields[field] = parse_json(fields[field])
        return layout.name, fields


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise PacketError("a packet has text that is not JSON") from None


@functools.cache
def _table() -> dict[str, list[list[Any]]]:
    table: dict[str, list[list[Any]]] = json.loads(TABLE.read_bytes())
    return table
