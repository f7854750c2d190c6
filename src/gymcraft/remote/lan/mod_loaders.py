"""The handshakes of Fabric and of Forge 1.20.1, which let in a client that claims to have their mods."""

from gymcraft.formats.java.packets import PacketReader, encode_value, encode_varint

FORGE_PROTOCOL = 763
FORGE_HOST_SUFFIX = "\0FML3\0"

_FABRIC_SYNC, _FABRIC_DIRECT_SYNC = "fabric:registry/sync", "fabric:registry/sync/direct"
_FABRIC_SPLIT = "fabric:split"
FABRIC_CHANNELS = f"{_FABRIC_DIRECT_SYNC}\0{_FABRIC_SYNC}".encode()  # for minecraft:register
FABRIC_SYNC_COMPLETE = "fabric:registry/sync/complete"

_FORGE_WRAPPER, _FORGE_HANDSHAKE = "fml:loginwrapper", "fml:handshake"
_MOD_LIST, _MOD_LIST_REPLY, _MOD_DATA, _ACKNOWLEDGE = 1, 2, 5, 99
_REGISTRY, _CONFIG = 3, 4


class FabricSync:
    """Follows the registries that Fabric sends, only to know when they are complete."""

    def __init__(self) -> None:
        self._split_channel, self._missing_bytes = "", 0

    def ends_with(self, channel: str, data: bytes) -> bool:
        if channel == _FABRIC_SPLIT:  # a packet of over 1 MiB, of which the first piece has the length
            if self._missing_bytes <= 0:
                reader = PacketReader(data)
                self._missing_bytes, data = reader.varint(), reader.rest()
                reader = PacketReader(data)
                _packet_id, self._split_channel = reader.varint(), reader.string()
            self._missing_bytes -= len(data)
            return self._missing_bytes <= 0 and self._split_channel == _FABRIC_SYNC
        # The older channel sends its data in pieces, and then an empty one.
        return channel == _FABRIC_SYNC or (channel == _FABRIC_DIRECT_SYNC and not data)


class LoginQuery:
    """A mod loader's or a mod's question during login."""

    def __init__(self, channel: str, data: bytes) -> None:
        self.channel, self._reader, self._kind = channel, PacketReader(data), None
        if channel == _FORGE_WRAPPER:
            self.channel = self._reader.string()
            self._reader = PacketReader(self._reader.read("bytes"))
            if self.channel == _FORGE_HANDSHAKE:
                self._kind = self._reader.read("u8")

    @property
    def needs_answer(self) -> bool:
        return self._kind != _MOD_DATA

    def answer(self) -> bytes | None:
        """None tells the server that the question was not understood."""
        if self._kind == _MOD_LIST:
            reply = bytes([_MOD_LIST_REPLY]) + self._echo_list(1) + self._echo_list(2) + encode_varint(0)
        elif self._kind in (_REGISTRY, _CONFIG):
            reply = bytes([_ACKNOWLEDGE])
        else:
            return None
        return encode_value("string", _FORGE_HANDSHAKE) + encode_value("bytes", reply)

    def _echo_list(self, strings_each: int) -> bytes:
        """The mods are one string each, and their channels two: a name and a version."""
        count = self._reader.varint()
        strings = (self._reader.string() for _ in range(count * strings_each))
        return encode_varint(count) + b"".join(encode_value("string", each) for each in strings)
