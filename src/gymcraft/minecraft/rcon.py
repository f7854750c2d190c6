"""An RCON client that never pipelines, and that knows whether a command may have run."""

import socket

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.formats.rcon import COMMAND, LOGIN, MAX_COMMAND_BYTES, REFUSED_ID, Packet, encode

_MARKER = 100


class UnreachableError(GymCraftError):
    """The command was not sent."""


class LostReplyError(GymCraftError):
    """The command was sent and may have run, so it must not be sent again."""


class Rcon:
    def __init__(self, host: str, port: int, password: str) -> None:
        self._address, self._password = (host, port), password
        self._socket: socket.socket | None = None

    def send(self, command: str) -> str:
        if len(command.encode(errors="replace")) > MAX_COMMAND_BYTES:
            raise BadInputError(f"RCON takes commands of at most {MAX_COMMAND_BYTES} bytes")
        link = self._connect()
        try:
            link.sendall(encode(Packet(1, COMMAND, command)))
            parts = [self._read(link).text]
            link.sendall(encode(Packet(2, _MARKER, "")))
            while (packet := self._read(link)).id != 2:
                parts.append(packet.text)
        except OSError:
            self.close()
            raise LostReplyError("the server gave no answer; the command may have run") from None
        return "".join(parts)

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None

    def _connect(self) -> socket.socket:
        if not self._socket:
            try:
                link = socket.create_connection(self._address, 60)
                link.sendall(encode(Packet(1, LOGIN, self._password)))
                if self._read(link).id == REFUSED_ID:
                    raise UnreachableError("the server refused the RCON password")
            except OSError as error:
                raise UnreachableError(f"cannot reach RCON: {error}") from None
            self._socket = link
        return self._socket

    def _read(self, link: socket.socket) -> Packet:
        size = int.from_bytes(link.recv(4, socket.MSG_WAITALL), "little")
        if len(data := link.recv(size, socket.MSG_WAITALL)) < 10:
            raise ConnectionError
        return Packet(int.from_bytes(data[:4], "little", signed=True), data[4], data[8:-2].decode())
