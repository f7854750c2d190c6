"""The live view of a world: frames go out over a WebSocket, and key and mouse input comes in.

A page requests each frame after it has received the last, so frames never queue up and none is drawn without
a viewer. Nor is one drawn that would look like the last.
"""

import asyncio
import contextlib
import io
import math
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Path, Response, WebSocket
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gymcraft.sandbox import Sandbox
from gymcraft.sandbox._controls import ButtonClick, Controls, MovementKey, ScreenCommand, SlotClick
from gymcraft.sandbox._player import FirstPersonView
from gymcraft.util.compile_progress import compile_fraction
from gymcraft.util.errors import GymCraftError
from gymcraft.web.change_notifier import run_until_disconnect
from gymcraft.world.render.hud import icon_of
from gymcraft.world.render.live import LiveRenderer
from gymcraft.world.render.render_snapshot import Hud, RenderSnapshot
from gymcraft.world.render.textures import vanilla_assets
from gymcraft.world.tables.schema import MAX_ITEMS

# Returns the latest snapshot, or None while there is none. It is called on a worker thread for each frame.
FrameSource = Callable[[], RenderSnapshot | None]

AREAS = (480 * 270, 640 * 360, 800 * 450, 960 * 540)  # frame sizes in pixels, chosen by render time
_QUICK, _SLOW = 0.012, 0.028  # render seconds at which the next larger or smaller size is chosen
_CONTROLLED_INTERVAL, _WATCHED_INTERVAL, _IDLE_INTERVAL = 1 / 50, 1 / 30, 1 / 10  # between snapshots
_LIVELY_SECONDS = 0.2  # after a change, for which more are expected
_REDRAW_SECONDS = 1.0  # after which a frame is drawn even if nothing seems to have changed
_POLICY_VIOLATION = 1008

_Side = Annotated[int, Field(ge=1, le=32_768)]
_Degrees = Annotated[float, Field(ge=-360, le=360)]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    want: tuple[_Side, _Side] | None = None  # requests a frame for this window size; null cancels
    keys: Annotated[frozenset[MovementKey], Field(max_length=16)] | None = None  # all that are down
    turn: tuple[_Degrees, _Degrees] = (0, 0)
    slot: Annotated[int, Field(ge=0, le=8)] | None = None
    scroll: Annotated[int, Field(ge=-1, le=1)] = 0
    screen: ScreenCommand | None = None
    click: SlotClick | None = None
    button: ButtonClick | None = None


def sandbox_routes(sandbox: Sandbox, player: str) -> APIRouter:
    first_person = FirstPersonView(sandbox.join(player))
    return routes(first_person.moment, first_person.controls)


def routes(source: FrameSource, controls: Controls | None = None) -> APIRouter:
    """Without `controls` the view is read-only."""
    router = APIRouter()

    @router.websocket("/view")
    async def view(socket: WebSocket) -> None:
        await socket.accept()
        await _Viewer(socket, source, controls).serve()

    @router.get("/view/icon/{item}")
    def icon(item: Annotated[int, Path(ge=0, lt=MAX_ITEMS)]) -> Response:
        size = 96 if vanilla_assets().items[item].is_block else 16
        return Response(_encode_image(icon_of(item, size), "PNG"), media_type="image/png")

    return router


class _Viewer:
    def __init__(self, socket: WebSocket, source: FrameSource, controls: Controls | None) -> None:
        self._socket, self._source, self._controls = socket, source, controls
        self._wanted, self._input_arrived = asyncio.Event(), asyncio.Event()
        self._has_drawn = False
        self._window, self._last_input_at = (16, 9), -math.inf
        self._keys: frozenset[MovementKey] = frozenset()
        self._renderer, self._resolution = LiveRenderer(), _AdaptiveResolution()
        self._drawn_at = -math.inf

    async def serve(self) -> None:
        if self._controls:
            self._controls.connect()
        try:
            await run_until_disconnect(self._listen(), self._send_frames(), self._send_progress())
        finally:
            if self._controls:
                if self._keys:
                    self._controls.hold(frozenset())
                self._controls.disconnect()

    async def _listen(self) -> None:
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            try:
                message = _Message.model_validate_json(event.get("text") or "")
            except ValidationError as error:
                await self._socket.close(_POLICY_VIOLATION, error.errors()[0]["msg"][:100])
                return
            if message.want:
                self._window = message.want
                self._wanted.set()
            elif "want" in message.model_fields_set:
                self._wanted.clear()
            if self._controls and message.model_fields_set - {"want"}:
                self._apply_input(self._controls, message)

    def _apply_input(self, controls: Controls, message: _Message) -> None:
        controls.turn(*message.turn)
        controls.choose(message.slot, message.scroll)
        if message.keys is not None:
            controls.hold(message.keys)
            self._keys = message.keys
        for action in (message.screen, message.click, message.button):
            if action:
                controls.request(action)
        self._last_input_at = time.monotonic()
        self._input_arrived.set()

    async def _send_frames(self) -> None:
        last_hud: tuple[Hud, bool] | None = None
        last_picture, changed_at = b"", time.monotonic()
        while await self._wanted.wait():
            began = time.monotonic()
            snapshot, picture = await asyncio.to_thread(self._frame)
            if snapshot and (hud := (snapshot.hud, len(snapshot.bolts) > 0)) != last_hud:
                last_hud, changed_at = hud, began
                await self._socket.send_json(asdict(snapshot.hud) | {"lightning": hud[1]})
            if picture and picture != last_picture:
                last_picture, changed_at, self._has_drawn = picture, began, True
                self._wanted.clear()
                await self._socket.send_bytes(picture)
            await self._throttle(began, changed_at)

    async def _send_progress(self) -> None:
        """Until the first frame, which may have to wait for the compiler."""
        while not self._has_drawn:
            if (fraction := compile_fraction()) is not None:
                await self._socket.send_json({"compiled": fraction})
            await asyncio.sleep(_IDLE_INTERVAL)
        await asyncio.Future()  # a loop that ends would close the socket

    async def _throttle(self, began: float, changed_at: float) -> None:
        await asyncio.sleep(began + _CONTROLLED_INTERVAL - time.monotonic())
        if self._keys <= {"stay_crouched"} and began > self._last_input_at + 0.5:
            self._input_arrived.clear()
            pause = _WATCHED_INTERVAL if began < changed_at + _LIVELY_SECONDS else _IDLE_INTERVAL
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._input_arrived.wait(), began + pause - time.monotonic())

    def _frame(self) -> tuple[RenderSnapshot | None, bytes | None]:
        """There is no picture if the last one will do."""
        try:
            snapshot = self._source()
        except GymCraftError:  # the world has stopped, or the player has left
            return None, None
        if not snapshot:
            return None, None
        began, size = time.monotonic(), self._resolution.size_for(*self._window)
        is_due = snapshot is not self._renderer.drawn and began > self._drawn_at + _REDRAW_SECONDS
        if not (is_due or self._renderer.looks_different(snapshot, *size)):
            return snapshot, None
        picture = _encode_image(self._renderer.draw(snapshot, *size), "JPEG", quality=93, subsampling=0)
        self._drawn_at = time.monotonic()
        self._resolution.note(self._drawn_at - began)
        return snapshot, picture


class _AdaptiveResolution:
    """Chooses a frame's size by how long the last ones took."""

    def __init__(self) -> None:
        self._step = 1
        self._times: list[float] = []

    def size_for(self, width: int, height: int) -> tuple[int, int]:
        shape = min(max(width / height, 1 / 4), 4)
        rows = math.sqrt(min(AREAS[self._step], max(width * height, 64 * 64)) / shape)
        return round(rows * shape), round(rows)

    def note(self, seconds: float) -> None:
        self._times.append(seconds)
        if len(self._times) == 20:
            times, self._times = sorted(self._times), []
            change = (times[-2] < _QUICK) - (times[10] > _SLOW)
            self._step = min(max(self._step + change, 0), len(AREAS) - 1)


def _encode_image(image: Image.Image, kind: str, **options: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()
