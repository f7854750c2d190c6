"""Accepts game clients. One thread does all their input and output, so that none of them can stall a tick."""

import asyncio
import socket
import threading
import traceback
from contextlib import suppress
from functools import partial

from gymcraft.formats.java.packets import PacketError
from gymcraft.remote.addresses import Address
from gymcraft.rules.words import say
from gymcraft.sandbox._java import login
from gymcraft.sandbox._java.connection import Connection, DisconnectError
from gymcraft.sandbox._java.server import JavaServer
from gymcraft.sandbox._loop import Loop
from gymcraft.sandbox._sockets import listen
from gymcraft.util.errors import GymCraftError

MAX_CONNECTIONS = 256  # with those that have not logged in yet
LOGIN_SECONDS = 30.0
_MAX_PACKETS_AT_ONCE = 32  # of one client, before the ticks and the others have their turn
_GRACE_SECONDS = 2.0  # for the last packets, at closing


class Listener:
    """Binds its port at once, and answers from `start` on."""

    def __init__(self, host: str, port: int | socket.socket) -> None:
        """In place of a port it takes a socket that listens already, and leaves that open."""
        self._socket = listen(host, port, "--java-port") if isinstance(port, int) else port.dup()
        self.port: int = self._socket.getsockname()[1]
        self.address = str(Address(host, self.port))
        self._thread: threading.Thread | None = None
        self._connections: dict[Connection, object] = {}  # with their tasks, which asyncio does not hold

    def start(self, server: JavaServer, server_loop: Loop) -> None:
        self._server, self._server_loop = server, server_loop
        # Windows' default loop could not take a socket that an earlier loop has used.
        self._loop, self._closing = asyncio.SelectorEventLoop(), asyncio.Event()
        self._thread = threading.Thread(None, self._run, "Server IO", daemon=True)
        self._thread.start()
        server.game.log(f"Starting Minecraft server on {self.address}")

    def close(self, reason: str = "") -> None:
        """Accepts nobody from then on, and only then tells the clients the reason."""
        if thread := self._thread:
            self._thread, self._reason = None, reason or say("multiplayer.disconnect.server_shutdown")
            self._loop.call_soon_threadsafe(self._closing.set)
            thread.join()
        self._socket.close()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        server = await asyncio.start_server(self._accept, sock=self._socket)
        await self._closing.wait()
        server.close()
        for connection in self._connections:
            connection.close(self._reason)
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_SECONDS):
                await asyncio.gather(*(each.wait_closed() for each in self._connections))
        for connection in self._connections:
            connection.abort()

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._connections) >= MAX_CONNECTIONS:
            writer.transport.abort()
            return
        connection = Connection(reader, writer, self._server_loop)
        self._connections[connection] = asyncio.current_task()
        try:
            connection.close(await self._talk(connection))
            with suppress(GymCraftError):  # the server has stopped
                await connection.call(lambda: self._server.remove(connection))
            await connection.wait_closed()
        except asyncio.CancelledError:  # at closing; asyncio would print it
            pass
        finally:
            del self._connections[connection]
            connection.abort()

    async def _talk(self, connection: Connection) -> str:
        """Returns why the connection has ended."""
        try:
            async with asyncio.timeout(LOGIN_SECONDS):
                if not await login.log_in(connection, self._server):
                    return ""
            await connection.call(lambda: self._server.add(connection))
            await self._play(connection)
        except DisconnectError as error:
            return error.reason
        except PacketError as error:
            return DisconnectError("Invalid packet: %s", error).reason
        except TimeoutError:
            key = "disconnect.timeout" if connection.state == "play" else "multiplayer.disconnect.slow_login"
            return DisconnectError(key).reason
        except OSError:
            pass
        except GymCraftError as error:
            return str(error)
        except Exception:
            self._server.game.log(f"Error in a connection\n{traceback.format_exc().strip()}", "ERROR")
            return "Internal server error"
        return "Disconnected"

    async def _play(self, connection: Connection) -> None:
        """Reads no more while the server thread has packets of this client, so a flood fills no memory."""
        connection.start_keep_alive()
        while not connection.is_closed:
            packets = await connection.receive_many(_MAX_PACKETS_AT_ONCE)
            while packets:
                packets = await connection.call(partial(self._server.handle, connection, packets))
