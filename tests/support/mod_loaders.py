"""What Fabric, Forge 1.20.1 and NeoForge ask of a client. Each generator is sent the client's packets."""

import io

FORGE_MODS = ["minecraft", "forge", "create"]
FORGE_CHANNELS = {"fml:handshake": "FML3", "create:main": "3"}


class RefusedError(Exception):
    """The server disconnects the client, with this text component."""


def string(text):
    assert len(text) < 128
    return bytes([len(text)]) + text.encode()


def forge_login(guest, own_channel=None):
    """`own_channel` is that of a mod which has a login message of its own."""
    if not guest.address.endswith("\0FML3\0"):
        raise RefusedError({"text": "This server has mods that require Forge to be installed on the client."})

    def query(number, body, channel="fml:handshake"):
        size = bytes([len(body)]) if len(body) < 128 else bytes([len(body) & 127 | 128, len(body) >> 7])
        data = {"$hex": (string(channel) + size + body).hex()}
        guest.write("login_plugin_request", messageId=number, channel="fml:loginwrapper", data=data)

    def answer(number):
        name, fields = yield
        if name != "login_plugin_response" or fields["messageId"] != number or not fields.get("data"):
            raise RefusedError({"translate": "multiplayer.disconnect.unexpected_query_response"})
        data = io.BytesIO(bytes.fromhex(fields["data"]))
        assert data.read(data.read(1)[0]) == b"fml:handshake"
        size, body = data.read(1)[0], data.read()
        assert size == len(body)
        return body

    mods = bytes([len(FORGE_MODS)]) + b"".join(map(string, FORGE_MODS))
    channels = bytes([len(FORGE_CHANNELS)]) + b"".join(
        string(a) + string(b) for a, b in FORGE_CHANNELS.items()
    )
    query(0, b"\x05\x01" + string("create") + string("Create") + string("0.5.1"))
    query(1, b"\x01" + mods + channels + b"\x01" + string("minecraft:block") + b"\x00")
    if (yield from answer(1)) != b"\x02" + mods + channels + b"\x00":
        raise RefusedError({"text": "Connection closed - mismatched mod channel list"})
    for number, body in (
        (2, b"\x03" + string("minecraft:block") + bytes(400)),
        (3, b"\x04" + string("a.toml") + b"\0"),
    ):
        query(number, body)
        assert (yield from answer(number)) == bytes([99])
    if own_channel:
        query(4, b"\x01", own_channel)
        yield from answer(4)


def fabric_configuration(guest, channel):
    """With mods that add to the registries. `channel` is the one that their sync arrives on."""
    guest.write(
        "custom_payload", channel="minecraft:register", data={"$hex": b"fabric:registry/sync/complete".hex()}
    )
    guest.write("ping", id=0xFAB71C)
    registered = []
    while (packet := (yield))[0] != "pong":
        if packet[1].get("channel") == "minecraft:register":
            registered += bytes.fromhex(packet[1]["data"]).decode().split("\0")
    if channel.replace("split", "registry/sync") not in registered:
        raise RefusedError(
            {"text": "This server requires Fabric Loader and Fabric API installed on your client!"}
        )
    pieces = (bytes(3000), bytes(10), b"") if channel.endswith("/direct") else (bytes(3000),)
    if channel == "fabric:split":
        packet = b"\x01" + string("fabric:registry/sync") + bytes(100)
        pieces = bytes([len(packet)]) + packet[:50], packet[50:100], packet[100:]
    for piece in pieces:
        guest.write("custom_payload", channel=channel, data={"$hex": piece.hex()})
    assert (yield) == ("custom_payload", {"channel": "fabric:registry/sync/complete", "data": ""})


def neoforge_configuration(guest):
    """With a mod that has a required channel."""
    guest.write("custom_payload", channel="neoforge:register", data={"$hex": "00"})
    guest.write("ping", id=0)
    while (yield)[0] != "pong":
        pass
    raise RefusedError(
        {"translate": "neoforge.network.negotiation.failure.vanilla.client.not_supported", "with": ["21.1"]}
    )
