"""A TCP connection that sends and receives packets by name, and the status request that needs no login."""

import socket
import threading
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any, NamedTuple

from gymcraft.formats.java.packets import VERSIONS, Fields, PacketCodec, PacketError, State, parse_json
from gymcraft.formats.java.stream import PacketStream
from gymcraft.remote.addresses import Address
from gymcraft.remote.lan.messages import read_message

STATUS_SECONDS = 5.0

_SEND_SECONDS = 30.0
_NEXT_STATES = {"status": 1, "login": 2}


class PacketSocket:
    """One thread may receive while others send. Raises `OSError`, `TimeoutError` or `PacketError`."""

    def __init__(self, address: Address, protocol: int, state: State, host_suffix: str = "") -> None:
        self.codec, self.stream = PacketCodec(protocol), PacketStream()
        self._send_lock = threading.RLock()
        self._socket = socket.create_connection(address, STATUS_SECONDS)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.state: State = "handshaking"
        self.send(
            "set_protocol",
            protocolVersion=protocol,
            serverHost=address.host + host_suffix,
            serverPort=address.port,
            nextState=_NEXT_STATES[state],
        )
        self.state = state

    def send(self, name: str, /, **fields: Any) -> None:
        self.send_all(name, [fields])

    def send_all(self, name: str, packets: list[Mapping[str, Any]]) -> None:
        """In one write, so that the server takes them in one go."""
        with self._send_lock:
            if not self.codec.can_encode(self.state, name):  # the server has gone back to configuration
                raise ConnectionAbortedError
            encoded = (self.codec.encode(self.state, name, fields) for fields in packets)
            self._socket.sendall(b"".join(map(self.stream.pack, encoded)))

    def switch_state(self, acknowledgement: str, state: State) -> None:
        with self._send_lock:
            self.send(acknowledgement)
            self.state = state

    def receive(self, deadline: float) -> tuple[str, Fields]:
        """The next packet that the codec knows. `deadline` is a time of `time.monotonic`."""
        while (packet := self.stream.next_packet(self._is_known)) is None:
            if (seconds := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(min(seconds, _SEND_SECONDS))
            with suppress(TimeoutError):
                if not (data := self._socket.recv(1 << 16)):
                    raise ConnectionResetError
                self.stream.feed(data)
        return self.codec.decode(self.state, packet)

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # wakes the thread that receives
        self._socket.close()

    def _is_known(self, packet_id: int) -> bool:
        return self.codec.can_decode(self.state, packet_id)


class ServerStatus(NamedTuple):
    protocol: int
    version: str
    description: str  # in single player, the host's name, " - " and the world's name
    players: list[str]
    is_forge: bool


def request_status(address: Address) -> ServerStatus:
    deadline = time.monotonic() + STATUS_SECONDS
    with closing(PacketSocket(address, max(VERSIONS), "status")) as link:
        link.send("ping_start")
        status = parse_json(link.receive(deadline)[1]["response"])
    match status:
        case {"version": {"protocol": int(protocol), "name": str(version)}}:
            description = read_message(status.get("description", "")).text
            return ServerStatus(protocol, version, description, _names_in(status), "forgeData" in status)
    raise PacketError("its status names no version")


def _names_in(status: dict[str, Any]) -> list[str]:
    match status:
        case {"players": {"sample": list(sample)}}:
            return [str(each.get("name")) for each in sample if isinstance(each, dict)]
    return []
