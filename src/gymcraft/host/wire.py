"""Protobuf's framing, for joining messages that are bytes already."""

import functools


@functools.lru_cache(maxsize=4096)
def _head(number: int, length: int) -> bytes:
    head = bytearray([number << 3 | 2])
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length])


def field(number: int, content: bytes) -> bytes:
    """A message or a text as a field, with a number up to 15, of another message."""
    return _head(number, len(content)) + content
