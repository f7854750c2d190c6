"""A server's view of protocol 767, by the table in server_packets.json. Its names are minecraft-data's.

A field of the type `rest` is bytes that the caller encodes or reads, such as an item stack or metadata.
"""

import functools
import json
from pathlib import Path
from typing import Any

from gymcraft.formats.java.packets import (
    Fields,
    Kind,
    PacketError,
    PacketReader,
    State,
    encode_value,
    encode_varint,
)
from gymcraft.formats.java.stream import PacketStream

TABLE = Path(__file__).with_name("server_packets.json")
PROTOCOL = 767
COMPRESSION_THRESHOLD = 256

_COMPRESSED = PacketStream()
_COMPRESSED.compression_threshold = COMPRESSION_THRESHOLD


def packet(name: str, /, **fields: Any) -> bytes:
    """A packet of the state `play`, ready to be sent to any number of clients."""
    return _COMPRESSED.pack(encode("play", name, fields))


def encode(state: State, name: str, fields: Fields) -> bytes:
    packet_id, layout = _table()[f"{state}.toClient.{name}"]
    return encode_varint(packet_id) + encode_value(layout, fields)


def decode(state: State, data: bytes) -> tuple[str, Fields]:
    """A client's packet. As in the game, an unknown id and extra bytes are errors."""
    reader = PacketReader(data)
    if (key := (state, reader.varint())) not in _incoming():
        raise PacketError(f"the state {state} has no packet {key[1]}")
    name, layout = _incoming()[key]
    fields = reader.read(layout)
    if extra := reader.rest():
        raise PacketError(f"the packet {name} has {len(extra)} bytes too many")
    return name, fields


@functools.cache
def _incoming() -> dict[tuple[str, int], tuple[str, Kind]]:
    packets = {}
    for key, (packet_id, layout) in _table().items():
        state, direction, name = key.split(".")
        if direction == "toServer":
            packets[state, packet_id] = name, layout
    return packets


@functools.cache
def _table() -> dict[str, tuple[int, Kind]]:
    table: dict[str, tuple[int, Kind]] = json.loads(TABLE.read_bytes())
    return table
