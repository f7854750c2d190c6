"""Who is online, from the packets for the tab list, which no command can forge."""

from gymcraft.formats.java.packets import PacketReader

_ADD_PLAYER, _CHAT_SESSION, _GAME_MODE, _LISTED = 1, 2, 4, 8
_LATENCY, _DISPLAY_NAME, _ORDER, _HAT = 16, 32, 64, 128
_NBT_TEXT_SINCE = 765  # the protocol of 1.20.3


def added_players(protocol: int, actions: int, data: bytes) -> dict[str, str]:
    """The names, by UUID, of those who join in a `player_info` packet."""
    if not actions & _ADD_PLAYER:
        return {}
    later_fields = {
        _GAME_MODE: "varint",
        _LISTED: "bool",
        _LATENCY: "varint",
        _DISPLAY_NAME: "?nbt" if protocol >= _NBT_TEXT_SINCE else "?string",
        _ORDER: "varint",
        _HAT: "bool",
    }
    reader, players = PacketReader(data), {}
    for _ in range(reader.varint()):
        uuid = str(reader.read("uuid"))
        players[uuid] = reader.string()
        for _ in range(reader.varint()):  # the profile's properties
            _skip(reader, "string", "string", "?string")
        if actions & _CHAT_SESSION and reader.read("bool"):
            _skip(reader, "uuid", "i64", "bytes", "bytes")
        _skip(reader, *(kind for action, kind in later_fields.items() if actions & action))
    return players


def removed_players(data: bytes) -> set[str]:
    """The UUIDs in a `player_remove` packet."""
    reader = PacketReader(data)
    return {str(reader.read("uuid")) for _ in range(reader.varint())}


def _skip(reader: PacketReader, *kinds: str) -> None:
    for kind in kinds:
        reader.read(kind)
