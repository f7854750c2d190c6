"""From the handshake to the start of play: the status ping, the login and the configuration."""

import json

from gymcraft.formats.java.packets import Fields, PacketError, encode_value
from gymcraft.formats.java.server_packets import COMPRESSION_THRESHOLD, PROTOCOL
from gymcraft.remote.sandbox_facts import GAME_VERSION, offline_uuid
from gymcraft.sandbox._java import registries
from gymcraft.sandbox._java.connection import MAX_PACKET_BYTES, Connection, DisconnectError
from gymcraft.sandbox._java.server import JavaServer

BRAND = "gymcraft"

_STATUS, _LOGIN = 1, 2
_CORE_PACK = {"namespace": "minecraft", "id": "core", "version": GAME_VERSION}
_IGNORED = ("custom_payload", "pong", "resource_pack_receive", "cookie_response")
_MAX_OTHER_PACKETS = 64  # before the one that is awaited


async def log_in(connection: Connection, server: JavaServer) -> bool:
    """Returns whether the client has come to play. Otherwise it only asked for the status."""
    handshake = await connection.expect("set_protocol")
    if handshake["nextState"] == _STATUS:
        connection.state = "status"
        await _answer_status(connection, server)
        return False
    connection.state = "login"
    if handshake["nextState"] != _LOGIN:
        raise DisconnectError("multiplayer.disconnect.transfers_disabled")
    if handshake["protocolVersion"] != PROTOCOL:
        raise DisconnectError("multiplayer.disconnect.incompatible", GAME_VERSION)
    name = (await connection.expect("login_start"))["username"]
    await connection.call(lambda: server.check_login(name))
    connection.name = name
    connection.write("compress", threshold=COMPRESSION_THRESHOLD)
    connection.stream.compression_threshold = COMPRESSION_THRESHOLD
    connection.write(
        "success", uuid=offline_uuid(name), username=name, properties=[], strictErrorHandling=False
    )
    await connection.expect("login_acknowledged")
    connection.state, connection.stream.max_bytes = "configuration", MAX_PACKET_BYTES
    await _configure(connection, server)
    connection.state = "play"
    return True


async def _answer_status(connection: Connection, server: JavaServer) -> None:
    name, fields = await connection.receive()
    if name == "ping_start":
        connection.write("server_info", response=json.dumps(await connection.call(server.status)))
        fields = await connection.expect("ping")
    connection.write("ping", **fields)


async def _configure(connection: Connection, server: JavaServer) -> None:
    connection.write("custom_payload", channel="minecraft:brand", data=encode_value("string", BRAND))
    connection.write("feature_flags", features=["minecraft:vanilla"])
    connection.write("select_known_packs", packs=[_CORE_PACK])
    connection.has_core_pack = _CORE_PACK in (await _wait_for(connection, "select_known_packs"))["packs"]
    for name, fields in await connection.call(lambda: registries.configuration_packets(server.level)):
        connection.write(name, **fields)
    connection.write("finish_configuration")
    await _wait_for(connection, "finish_configuration")


async def _wait_for(connection: Connection, expected: str) -> Fields:
    for _ in range(_MAX_OTHER_PACKETS + 1):
        name, fields = await connection.receive()
        if name == expected:
            return fields
        if name == "settings":
            connection.settings = fields
        elif name not in _IGNORED:
            raise PacketError(f"{name} came in place of {expected}")
    raise PacketError(f"over {_MAX_OTHER_PACKETS} packets came in place of {expected}")
