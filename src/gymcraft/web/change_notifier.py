"""Tells pages what has changed. Each is sent what it lacks, so a slow one gets less, and not later."""

import asyncio
import json
from collections.abc import Callable, Iterable
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

from gymcraft.util.types import Json

_BREATH = 0.03  # seconds, in which changes gather


class ChangeNotifier:
    """Any thread may ring it."""

    def __init__(self) -> None:
        self._wakers: set[Callable[[], object]] = set()

    @property
    def listeners(self) -> int:
        return len(self._wakers)

    def ring(self) -> None:
        for wake in list(self._wakers):
            with suppress(RuntimeError):  # its loop has just ended
                wake()

    async def pump(self, socket: WebSocket, news: Callable[[], Iterable[Json]]) -> None:
        """Sends `news()` now and after each ring, until the page goes. It is called on another thread."""
        loop, rung = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            if not rung.is_set():
                loop.call_soon_threadsafe(rung.set)

        async def tell() -> None:
            while True:
                rung.clear()
                await socket.send_text(await asyncio.to_thread(lambda: json.dumps(list(news()))))
                await asyncio.sleep(_BREATH)
                await rung.wait()

        async def hear() -> None:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass

        await socket.accept()
        self._wakers.add(wake)
        tasks = [asyncio.create_task(tell()), asyncio.create_task(hear())]
        try:
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                with suppress(WebSocketDisconnect):
                    task.result()
        finally:
            self._wakers.discard(wake)
            for task in tasks:
                task.cancel()
