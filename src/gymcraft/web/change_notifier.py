"""Pushes changes to pages over WebSockets. Updates for a slow page are merged, not queued."""

import asyncio
import json
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

from gymcraft.util.types import Json

_BATCH_SECONDS = 0.03  # minimum time between updates, so that changes are batched


class ChangeNotifier:
    """Any thread may call `notify`."""

    def __init__(self) -> None:
        self._wakers: set[Callable[[], object]] = set()

    @property
    def listeners(self) -> int:
        return len(self._wakers)

    def notify(self) -> None:
        for wake in list(self._wakers):
            with suppress(RuntimeError):  # its loop has just ended
                wake()

    async def stream_updates(self, socket: WebSocket, updates: Callable[[], Iterable[Json]]) -> None:
        """Sends `updates()` now and after each `notify` until the page closes. It runs on a worker thread."""
        loop, changed = asyncio.get_running_loop(), asyncio.Event()

        def wake() -> None:
            if not changed.is_set():
                loop.call_soon_threadsafe(changed.set)

        async def send_updates() -> None:
            while True:
                changed.clear()
                await socket.send_text(await asyncio.to_thread(lambda: json.dumps(list(updates()))))
                await asyncio.sleep(_BATCH_SECONDS)
                await changed.wait()

        async def wait_for_disconnect() -> None:
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass

        await socket.accept()
        self._wakers.add(wake)
        try:
            await run_until_disconnect(send_updates(), wait_for_disconnect())
        finally:
            self._wakers.discard(wake)


async def run_until_disconnect(*loops: Coroutine[None, None, None]) -> None:
    """Runs a WebSocket's sending and receiving loops until one of them ends."""
    tasks = [asyncio.create_task(each) for each in loops]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in done:
            with suppress(WebSocketDisconnect):
                task.result()
    finally:
        for task in tasks:
            task.cancel()
