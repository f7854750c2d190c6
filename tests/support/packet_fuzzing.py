"""Feeds the packet reader valid packets with some bytes changed. Any error but `PacketError` escapes."""

import functools
import json
from collections import Counter

from gymcraft.formats import nbt
from gymcraft.formats.java.packets import (
    TABLE,
    VERSIONS,
    PacketCodec,
    PacketError,
    encode_value,
    encode_varint,
)
from gymcraft.formats.java.stream import PacketStream
from gymcraft.remote.lan.messages import read_message
from gymcraft.remote.lan.mod_loaders import FabricSync, LoginQuery
from gymcraft.remote.lan.player_list import added_players, removed_players

_COMPONENT = {
    "color": "red",
    "text": "",
    "extra": [
        {
            "translate": "commands.give.success.single",
            "with": [{"": "1"}, {"translate": "item.minecraft.egg"}],
        }
    ],
}
_FORGE_QUERY = b"\x0dfml:handshake\x0b\x01\x01\x01a\x01\x01b\x01c\x00\x00"
_EDGES = [
    b"",
    b"\0",
    b"\xff",
    b"\x7f",
    b"\xff\xff\xff\xff\x07",
    b"\xff\xff\xff\xff\x0f",
    b"\x09\0\0" * 99,
    b"[" * 999,
]
_codec = functools.cache(PacketCodec)


def _sample(field, kind):
    if kind == "nbt":
        return b"\x0a" + nbt.dumps(_COMPONENT)[3:]
    if kind == "string":
        return encode_value(kind, "fml:loginwrapper" if field == "channel" else json.dumps(_COMPONENT))
    return (
        _FORGE_QUERY
        if kind == "rest"
        else bytes({"uuid": 16, "f64": 8, "i64": 8, "f32": 4, "i32": 4}.get(kind, 1))
    )


@functools.cache
def _samples():
    return [
        (
            key.split(".")[0],
            protocol,
            encode_varint(number) + b"".join(_sample(*each.split(":")) for each in fields.split()),
        )
        for key, changes in json.loads(TABLE.read_bytes()).items()
        for protocol, number, fields in changes
        if ".toClient." in key and number is not None
    ]


def mutated(rng, data):
    data = bytearray(data)
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 1, 1, 4, 500])] = rng.choice(
            [rng.randbytes(rng.randrange(5)), rng.choice(_EDGES)]
        )
    return bytes(data)


def fuzz(rng, count):
    outcomes = Counter()
    for _ in range(count):
        state, protocol, packet = rng.choice(_samples())
        assert protocol in VERSIONS
        stream = PacketStream()
        stream.compression_threshold = rng.choice([-1, 0, 256])
        data = stream.pack(mutated(rng, packet))
        stream.feed(mutated(rng, data) if rng.random() < 0.2 else data)
        try:
            while (body := stream.next_packet(lambda _: True)) is not None:
                name, fields = _codec(protocol).decode(state, body)
                read_message(fields.get("content", fields.get("reason", "")))
                if name == "login_plugin_request":
                    LoginQuery(fields["channel"], fields["data"]).answer()
                elif name == "custom_payload":
                    FabricSync().ends_with("fabric:split", fields["data"])
                elif name == "player_info":
                    added_players(protocol, rng.randrange(256), fields["data"])
                elif name == "player_remove":
                    removed_players(fields["players"])
                outcomes["decoded" if name else "skipped"] += 1
        except PacketError:
            outcomes["refused"] += 1
    return outcomes
