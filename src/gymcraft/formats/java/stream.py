"""Packets on a byte stream: each has its length in front, and may be compressed and encrypted."""

import zlib
from collections.abc import Callable

from Crypto.Cipher import AES

from gymcraft.formats.java.packets import PacketError, PacketReader, encode_varint

MAX_PACKET_BYTES = 8 << 20  # when unpacked; the game's own limit

_MAX_LENGTH_BYTES, _MAX_ID_BYTES = 3, 5


class PacketStream:
    """Both directions of one connection. It does no input or output of its own."""

    def __init__(self, max_bytes: int = MAX_PACKET_BYTES) -> None:
        self.max_bytes = max_bytes  # of a packet that is received
        self.compression_threshold = -1  # packets of at least this size are compressed, unless it is negative
        self._buffer = bytearray()
        self._encrypt: Callable[[bytes], bytes] = bytes
        self._decrypt: Callable[[bytes], bytes] = bytes

    def start_encryption(self, secret: bytes) -> None:
        self._encrypt = AES.new(secret, AES.MODE_CFB, iv=secret, segment_size=8).encrypt
        self._decrypt = AES.new(secret, AES.MODE_CFB, iv=secret, segment_size=8).decrypt
        self._buffer = bytearray(self._decrypt(bytes(self._buffer)))

    def pack(self, packet: bytes) -> bytes:
        """The bytes to send. Send them in the order of the calls."""
        if 0 <= self.compression_threshold <= len(packet):
            packet = encode_varint(len(packet)) + zlib.compress(packet)
        elif self.compression_threshold >= 0:
            packet = b"\0" + packet
        return self._encrypt(encode_varint(len(packet)) + packet)

    def feed(self, data: bytes) -> None:
        self._buffer += self._decrypt(data)

    def next_packet(self, is_wanted: Callable[[int], bool]) -> bytes | None:
        """The next whole packet whose id is wanted, or None. Others are dropped without being unpacked."""
        while (frame := self._next_frame()) is not None:
            reader = PacketReader(frame)
            size = reader.varint() if self.compression_threshold >= 0 else 0
            self._check_size(size)
            body = reader.rest()
            if not is_wanted(PacketReader(_inflate(body, _MAX_ID_BYTES) if size else body).varint()):
                continue
            if size and len(body := _inflate(body, size + 1)) != size:
                raise PacketError("a compressed packet is not of the size that it states")
            return body
        return None

    def _next_frame(self) -> bytes | None:
        head = bytes(self._buffer[:_MAX_LENGTH_BYTES])
        start = next((at + 1 for at, byte in enumerate(head) if byte < 0x80), 0)
        if not start:
            if len(head) == _MAX_LENGTH_BYTES:
                raise PacketError("a packet is over the limit of 2 MiB")
            return None
        end = start + PacketReader(head).varint()
        self._check_size(end - start)
        if len(self._buffer) < end:
            return None
        frame = bytes(self._buffer[start:end])
        del self._buffer[:end]
        return frame

    def _check_size(self, size: int) -> None:
        if not 0 <= size <= self.max_bytes:
            limit = f"{self.max_bytes >> 20} MiB" if self.max_bytes >> 20 else f"{self.max_bytes >> 10} KiB"
            raise PacketError(f"a packet is over the limit of {limit}")


def _inflate(data: bytes, max_bytes: int) -> bytes:
    try:
        return zlib.decompressobj().decompress(data, max_bytes)
    except zlib.error:
        raise PacketError("a compressed packet is damaged") from None
