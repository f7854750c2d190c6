"""An RCON server that is as strict as vanilla's, so that a client which works here works there."""

import contextlib
import hmac
import itertools
import selectors
import socket
import threading
from collections.abc import Callable, Iterator

from gymcraft.formats import rcon
from gymcraft.formats.rcon import Packet
from gymcraft.remote.addresses import Address
from gymcraft.sandbox._log import ServerLog
from gymcraft.sandbox._sockets import listen

MAX_CONNECTIONS = 64
_GRACE_SECONDS = 2.0  # for the last reply, at closing
_LISTENER = "RCON Listener #1"


class RconSession:
    """Answers the packets of one connection."""

    def __init__(self, password: str, run: Callable[[str], str]) -> None:
        self._password, self._run = password.encode(errors="replace"), run
        self._logged_in = False

    def answer(self, request: Packet) -> list[Packet]:
        if request.type == rcon.LOGIN:
            self._logged_in = bool(request.text) and hmac.compare_digest(
                request.text.encode(), self._password
            )
            return [Packet(request.id if self._logged_in else rcon.REFUSED_ID, rcon.LOGIN_ANSWER, "")]
        if request.type != rcon.COMMAND:
            text = f"Unknown request {request.type & 0xFFFFFFFF:x}"
        elif not self._logged_in:
            return [Packet(rcon.REFUSED_ID, rcon.LOGIN_ANSWER, "")]
        else:
            try:
                text = self._run(request.text)
            except Exception as error:
                text = f"Error executing: {request.text} ({error})"
        return [Packet(request.id, rcon.REPLY, part) for part in rcon.fragments(text)]


class RconServer:
    """Binds its port at once, and answers from `start` on, with one thread for each connection."""

    def __init__(self, host: str, port: int) -> None:
        self._listener = listen(host, port, "--port")
        self.port: int = self._listener.getsockname()[1]
        self.address = str(Address(host, self.port))
        self._wake_reader, self._wake_writer = socket.socketpair()  # closing the writer wakes all threads
        self._accepting: threading.Thread | None = None
        self._clients: dict[threading.Thread, socket.socket] = {}

    def start(self, password: str, run: Callable[[str], str], log: ServerLog) -> None:
        log.write("Starting remote control listener")
        log.write("Thread RCON Listener started")
        log.write(f"RCON running on {self.address}")
        self._accepting = threading.Thread(None, self._accept, _LISTENER, (password, run, log), daemon=True)
        self._accepting.start()

    def close(self) -> None:
        self._wake_writer.close()
        if self._accepting:
            self._accepting.join()
        self._listener.close()
        for thread, client in self._clients.items():
            thread.join(_GRACE_SECONDS)
            with contextlib.suppress(OSError):  # ends a send to a client that does not read
                client.shutdown(socket.SHUT_RDWR)
            thread.join()
        self._wake_reader.close()

    def _until_closed(self, source: socket.socket) -> Iterator[None]:
        """Yields whenever there is something to read."""
        with selectors.DefaultSelector() as selector:
            selector.register(source, selectors.EVENT_READ)
            selector.register(self._wake_reader, selectors.EVENT_READ)
            while all(key.fileobj is source for key, _ in selector.select()):
                yield

    def _accept(self, password: str, run: Callable[[str], str], log: ServerLog) -> None:
        numbers = itertools.count(2)
        for _ in self._until_closed(self._listener):
            try:
                client, (peer, *_) = self._listener.accept()
            except OSError:  # the client has already disconnected
                continue
            self._clients = {thread: each for thread, each in self._clients.items() if thread.is_alive()}
            if len(self._clients) >= MAX_CONNECTIONS:
                log.write(f"Refused /{peer}: RCON takes {MAX_CONNECTIONS} connections", "WARN", _LISTENER)
                client.close()
                continue
            name = f"RCON Client /{peer}"
            log.write(f"Thread {name} started", thread=_LISTENER)
            work = (client, RconSession(password, run), name, log)
            thread = threading.Thread(None, self._serve, f"{name} #{next(numbers)}", work, daemon=True)
            self._clients[thread] = client
            thread.start()

    def _serve(self, client: socket.socket, session: RconSession, name: str, log: ServerLog) -> None:
        with client, contextlib.suppress(OSError):
            client.setblocking(True)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for _ in self._until_closed(client):
                request = rcon.decode(client.recv(rcon.READ_BYTES))
                if request is None:
                    break
                for packet in session.answer(request):
                    client.sendall(rcon.encode(packet))
        log.write(f"Thread {name} shutting down", thread=threading.current_thread().name)
