"""A client's socket. The server thread calls `send`, `flush` and `disconnect`, and the listener the rest."""

import asyncio
import json
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from gymcraft.formats.java import server_packets
from gymcraft.formats.java.packets import Fields, PacketError, State
from gymcraft.formats.java.stream import PacketStream
from gymcraft.remote.addresses import Address
from gymcraft.rules.words import say
from gymcraft.sandbox._java.text import component
from gymcraft.sandbox._loop import Loop
from gymcraft.util.errors import GymCraftError

_T = TypeVar("_T")

KEEP_ALIVE_SECONDS = 15.0
MAX_LOGIN_PACKET_BYTES = 1 << 12
MAX_PACKET_BYTES = 1 << 18  # the longest command takes less than half of it
MAX_UNSENT_BYTES = 16 << 20
_CLOSE_SECONDS = 5.0  # for a client to take the reason


class DisconnectError(GymCraftError):
    """Ends the connection. `key` is a translation key, or words with `%s` for each value."""

    def __init__(self, key: str, *values: object) -> None:
        self.reason = say(key, *values)
        super().__init__(self.reason)


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, server_loop: Loop) -> None:
        self._reader, self._writer, self._server_loop = reader, writer, server_loop
        self._loop = asyncio.get_running_loop()
        self.address = Address(*(writer.get_extra_info("peername") or ("", 0))[:2])
        self.stream = PacketStream(MAX_LOGIN_PACKET_BYTES)
        self.state: State = "handshaking"
        self.name = ""
        self.settings: Fields = {}  # the client's, from the configuration
        self.has_core_pack = False  # the game's own client has it, and bots do not
        self.reason = ""  # why it has ended
        self.is_closed = False
        self.latency = 0  # in milliseconds
        self._queued: list[bytes] = []
        self._pending_call: asyncio.Future[Any] | None = None
        self._keep_alive: tuple[int, float] | None = None  # the unanswered one, and when it was sent

    def send(self, packet: bytes) -> None:
        """Queues the result of `server_packets.packet` until `flush`."""
        self._queued.append(packet)

    def flush(self) -> None:
        if self._queued:
            data, self._queued = b"".join(self._queued), []
            self._loop.call_soon_threadsafe(self._write, data)

    def disconnect(self, reason: str) -> None:
        self.flush()
        self._loop.call_soon_threadsafe(self.close, reason)

    async def call(self, job: Callable[[], _T]) -> _T:
        """Runs `job` on the server thread."""
        future: asyncio.Future[_T] = self._loop.create_future()

        def finish(result: Any, error: Exception | None) -> None:
            if not future.done():
                future.set_exception(error) if error else future.set_result(result)

        def run() -> None:
            try:
                self._loop.call_soon_threadsafe(finish, job(), None)
            except Exception as error:
                self._loop.call_soon_threadsafe(finish, None, error)

        self._server_loop.submit(run)
        self._pending_call = future
        return await future

    def write(self, name: str, /, **fields: Any) -> None:
        """Sends a packet of the current state at once."""
        self._write(self.stream.pack(server_packets.encode(self.state, name, fields)))

    async def receive(self) -> tuple[str, Fields]:
        return (await self.receive_many(1))[0]

    async def receive_many(self, most: int) -> list[tuple[str, Fields]]:
        """Waits for one packet, and adds those that have arrived with it."""
        packets: list[tuple[str, Fields]] = []
        await asyncio.sleep(0)  # data that has arrived is read without giving others a turn
        while len(packets) < most:
            if (data := self.stream.next_packet(lambda _: True)) is not None:
                name, fields = server_packets.decode(self.state, data)
                if name == "keep_alive":
                    self._check_keep_alive(fields["keepAliveId"])
                else:
                    packets.append((name, fields))
            elif packets:
                break
            elif received := await self._reader.read(1 << 16):
                self.stream.feed(received)
            else:
                raise ConnectionResetError
        return packets

    async def expect(self, expected: str) -> Fields:
        name, fields = await self.receive()
        if name != expected:
            raise PacketError(f"{name} came in place of {expected}")
        return fields

    def start_keep_alive(self) -> None:
        self._loop.call_later(KEEP_ALIVE_SECONDS, self._send_keep_alive)

    def close(self, reason: str) -> None:
        """Tells the client why, unless it has hung up itself."""
        if self.is_closed:
            return
        if not self._reader.at_eof():
            self._write_reason(reason)
        self.is_closed, self.reason = True, self.reason or reason
        self._writer.close()
        self._reader.feed_eof()  # a client that does not read would keep the transport open
        self._loop.call_later(_CLOSE_SECONDS, self.abort)

    async def wait_closed(self) -> None:
        with suppress(OSError):
            await self._writer.wait_closed()

    def abort(self) -> None:
        self._writer.transport.abort()

    def _write(self, data: bytes) -> None:
        transport = self._writer.transport
        if self.is_closed or transport.is_closing():
            return
        if transport.get_write_buffer_size() > MAX_UNSENT_BYTES:
            self.reason = f"The client has left {MAX_UNSENT_BYTES >> 20} MiB unread"
            self.is_closed = True
            self.abort()
        else:
            transport.write(data)

    def _write_reason(self, reason: str) -> None:
        if self.state == "login":
            self.write("disconnect", reason=json.dumps(component(reason)))
        elif self.state in ("configuration", "play"):
            self.write("kick_disconnect" if self.state == "play" else "disconnect", reason=component(reason))

    def _send_keep_alive(self) -> None:
        if self._keep_alive and self._pending_call and not self._pending_call.done():
            self.start_keep_alive()  # the server is busy, so the answer may be waiting unread
        elif self._keep_alive:
            self.close(say("disconnect.timeout"))
        elif not self.is_closed:
            self._keep_alive = secrets.randbits(62), time.monotonic()
            self.write("keep_alive", keepAliveId=self._keep_alive[0])
            self.start_keep_alive()

    def _check_keep_alive(self, number: int) -> None:
        if not self._keep_alive or self._keep_alive[0] != number:
            raise PacketError("it answers a keep-alive that was not sent")
        self.latency, self._keep_alive = round(1000 * (time.monotonic() - self._keep_alive[1])), None
