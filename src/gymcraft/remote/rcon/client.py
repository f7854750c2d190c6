"""An RCON client that never pipelines, and that knows whether a command may have run."""

import socket
import struct
import time
from contextlib import suppress

from gymcraft.formats.rcon import COMMAND, LOGIN, LOGIN_ANSWER, MAX_COMMAND_BYTES, REFUSED_ID, Packet, encode
from gymcraft.remote.addresses import Address
from gymcraft.remote.errors import DisconnectedError, LostReplyError, UnreachableError, WrongPasswordError
from gymcraft.util.errors import BadInputError

DEFAULT_PORT = 25575
# The server hangs up on a packet that comes in two parts, and some links split what is over 1,228 bytes.
MAX_SENT_BYTES = 1180  # of a command, so that its packet stays under 1,200
MAX_REPLY_BYTES = 8 << 20
LOGIN_SECONDS = 10.0
IDLE_SECONDS = 2.0  # after this, a connection is checked before use

_MARKER = 100  # an invalid packet type; the server's reply to it marks the end of the previous reply
_HEAD = struct.Struct("<iii")


class RconClient:
    """Connects on demand. Not thread-safe. `timeout` covers a command's whole reply."""

    def __init__(self, host: str, port: int, password: str, timeout: float = 120) -> None:
        self.address = str(Address(host, port))
        self._host_and_port, self._password, self._timeout = (host, port), password, timeout
        self._socket: socket.socket | None = None
        self._buffer, self._id, self._last_read_at, self._reply_wait = bytearray(), 0, 0.0, 0.0

    def send(self, command: str) -> str:
        _check("a command", command)
        if not self.is_open():
            self._connect()
        try:
            return self._exchange(command)
        except BaseException as error:
            self.close()  # also on Ctrl-C, or the next command would get this one's reply
            if isinstance(error, TimeoutError):
                raise LostReplyError(
                    f"no reply came in {self._timeout:g} s; the command may have run"
                ) from None
            if isinstance(error, OSError):
                raise DisconnectedError(
                    "the server hung up before it replied; the command may have run"
                ) from None
            raise

    def is_open(self) -> bool:
        """Whether the server is still there. One that lost power or its route has not closed the socket."""
        with suppress(OSError):
            if self._socket and _is_quiet(self._socket):
                if time.monotonic() - self._last_read_at < IDLE_SECONDS:
                    return True
                if self._write(_MARKER) == self._read(time.monotonic() + LOGIN_SECONDS)[0]:
                    return True
        self.close()
        return False

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        self._socket = None
        self._buffer.clear()

    def _connect(self) -> None:
        _check("the RCON password", self._password)
        try:
            self._socket = socket.create_connection(self._host_and_port, min(LOGIN_SECONDS, self._timeout))
        except (OSError, UnicodeError) as error:
            reason = getattr(error, "strerror", None) or error
            raise UnreachableError(
                f"cannot reach RCON at {self.address} ({reason}); is the server up, with enable-rcon=true?"
            ) from None
        try:
            self._log_in(self._socket)
        except BaseException:
            self.close()
            raise

    def _log_in(self, sock: socket.socket) -> None:
        began, answer = time.monotonic(), None
        with suppress(OSError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._write(LOGIN, self._password)
            answer = self._read(began + min(LOGIN_SECONDS, self._timeout))[:2]
        if answer == (REFUSED_ID, LOGIN_ANSWER):
            raise WrongPasswordError(
                f"{self.address} refused the RCON password; use rcon.password as it was at the server's start"
            )
        if answer != (self._id, LOGIN_ANSWER):
            raise UnreachableError(
                f"{self.address} does not answer as RCON; wait if the server is starting, "
                "or else use rcon.port, not the game's port"
            )
        self._reply_wait = min(0.25 + 3 * (time.monotonic() - began), self._timeout)

    def _exchange(self, command: str) -> str:
        number, began = self._write(COMMAND, command), time.monotonic()
        # Two packets in one read end the connection, so the marker waits for the reply to begin.
        # Newer Forge sends nothing for no output; by now it has at least read the command.
        with suppress(TimeoutError):
            self._fill(1, began + self._reply_wait)
        marker, reply, is_answered = self._write(_MARKER), bytearray(), False
        while (packet := self._read(began + self._timeout))[0] != marker:
            if packet[0] == number:
                reply += packet[2]
                is_answered = True
            if len(reply) > MAX_REPLY_BYTES:
                raise LostReplyError(f"the command ran, but its reply is over {MAX_REPLY_BYTES >> 20} MiB")
            if packet[0] == REFUSED_ID:
                raise UnreachableError("the server has forgotten the RCON login; try again")
        if is_answered and not reply.endswith(b"\n"):
            # So this is not that Forge, and silence means a pause, during which the command may be unread.
            self._reply_wait = self._timeout / 2
        return reply.decode(errors="replace")

    def _write(self, kind: int, text: str = "") -> int:
        assert self._socket
        self._id = self._id % (2**31 - 1) + 1
        self._socket.settimeout(self._timeout)
        self._socket.sendall(encode(Packet(self._id, kind, text)))
        return self._id

    def _read(self, deadline: float) -> tuple[int, int, bytearray]:
        self._fill(_HEAD.size, deadline)
        size, number, kind = _HEAD.unpack_from(self._buffer)
        if not 10 <= size <= MAX_REPLY_BYTES:
            raise ConnectionError
        self._fill(4 + size, deadline)
        body = self._buffer[_HEAD.size : size + 2]
        del self._buffer[: 4 + size]
        self._last_read_at = time.monotonic()
        return number, kind, body

    def _fill(self, size: int, deadline: float) -> None:
        assert self._socket
        while len(self._buffer) < size:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
            if not (data := self._socket.recv(1 << 16)):
                raise ConnectionError
            self._buffer += data


def _is_quiet(sock: socket.socket) -> bool:
    """Whether nothing is waiting to be read. Between commands, only a disconnect can arrive."""
    sock.settimeout(0)
    try:
        sock.recv(1)
    except BlockingIOError:
        return True
    return False


def _check(what: str, text: str) -> None:
    if "\0" in text:  # the server would take what is before it for the whole
        raise BadInputError(f"{what} cannot have a NUL character; take it out")
    if len(text.encode(errors="replace")) > MAX_COMMAND_BYTES:
        raise BadInputError(f"{what} can have at most {MAX_COMMAND_BYTES} bytes over RCON; make it shorter")
