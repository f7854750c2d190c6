"""RCON packets: a length, an id and a type as little-endian int32, then UTF-8 text and two zero bytes."""

import struct
from typing import NamedTuple

REPLY, COMMAND, LOGIN = 0, 2, 3
LOGIN_ANSWER = COMMAND
REFUSED_ID = -1

READ_BYTES = 1460  # the server's one read, which must hold exactly one packet
MAX_COMMAND_BYTES = READ_BYTES - 14
FRAGMENT_UNITS = 4096  # of UTF-16, as Java counts a string's length

_SHORTEST_READ = 10


class Packet(NamedTuple):
    id: int
    type: int
    text: str


def encode(packet: Packet) -> bytes:
    body = packet.text.encode("utf-8", "replace")  # half of a surrogate pair becomes "?", as in Java
    return struct.pack("<iii", len(body) + 10, packet.id, packet.type) + body + b"\0\0"


def decode(data: bytes) -> Packet | None:
    """The packet in one read, or None where the game hangs up: on a part of one, or on more than one."""
    if len(data) < _SHORTEST_READ or _int_at(data, 0) != len(data) - 4:
        return None
    body = data[12:-1].partition(b"\0")[0]
    return Packet(_int_at(data, 4), _int_at(data, 8) if len(data) >= 12 else 0, body.decode(errors="replace"))


def fragments(text: str) -> list[str]:
    """A reply, cut as vanilla cuts it, even through a character. An empty one is still sent."""
    units, size = text.encode("utf-16-le", "surrogatepass"), 2 * FRAGMENT_UNITS
    starts = range(0, max(1, len(units)), size)
    return [units[start : start + size].decode("utf-16-le", "surrogatepass") for start in starts]


def _int_at(data: bytes, start: int) -> int:
    return int.from_bytes(data[start : start + 4], "little", signed=True)
