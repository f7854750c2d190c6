"""The page of `gymcraft run --watch`. It only observes: the episode is the same without it."""

import time
from typing import Self

from fastapi import APIRouter, WebSocket
from pydantic import BaseModel, ConfigDict

from gymcraft.providers.replies import ReplyDelta
from gymcraft.runs import descriptions
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.runs.episode import GameWatcher, action_as_json
from gymcraft.runs.records import Setup, Step, TraceRecord
from gymcraft.util.errors import BadInputError
from gymcraft.web import view
from gymcraft.web.change_notifier import ChangeNotifier
from gymcraft.web.episode_feed import KEPT_ENTRIES, EpisodeFeed
from gymcraft.web.pacing import SPEEDS, Pacer
from gymcraft.web.site import WebServer
from gymcraft.world.render.live import LiveRenderer
from gymcraft.world.render.render_snapshot import RenderSnapshot

_OPENING_TICKS = 20  # the pause in which the first frame appears
_CLOSE_DELAY = 0.3  # time for the ending to reach the pages
_MAX_NAMED_ACTIONS = 3  # running actions that are named


class _PaceRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    paused: bool | None = None
    speed: float | None = None


class WatchPage(GameWatcher):
    """Serves the page until `close`. Make it the last watcher, so that the others need not wait for it."""

    def __init__(self, summary: str, port: int | None) -> None:
        self._notifier, self._feed = ChangeNotifier(), EpisodeFeed(summary)
        self._pace = Pacer(lambda: self._notifier.listeners)
        self._camera: EpisodeCamera | None = None
        self._snapshot: RenderSnapshot | None = None
        self._has_begun = self._is_in_step = False
        self._ticks = self._first_tick = 0
        self._feed.set(speeds=SPEEDS, speed=1, paused=False, kept=KEPT_ENTRIES, has_pictures=False)
        self._server = WebServer("watch.html", [self._routes(), view.routes(lambda: self._snapshot)], port)
        self.url = self._server.url

    def attach_camera(self, camera: EpisodeCamera) -> None:
        """Without a camera, as with a remote server, the page has no pictures."""
        self._camera = camera
        camera.on_ticks.append(self._on_ticks)
        self._feed.set(has_pictures=True)

    def on_delta(self, piece: ReplyDelta) -> None:
        self._feed.on_delta(piece)
        self._notifier.notify()

    def __call__(self, record: TraceRecord) -> None:
        self._is_in_step = False
        self._feed.on_record(record, self.game.info)
        self._notifier.notify()
        if isinstance(record, Setup):
            self._begin()
        elif isinstance(record, Step):
            self._wait_for_tick(record.tick, time.monotonic())

    def wait_until_closed(self) -> None:
        """Blocks until the last page is closed."""
        self._pace.wait_until_closed()

    def close(self) -> None:
        if self._notifier.listeners:
            time.sleep(_CLOSE_DELAY)
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self) -> None:
        self._ticks, self._first_tick = 0, self.game.observation["header"].game_tick
        if self._camera:
            self._snapshot = RenderSnapshot(self._camera.env.level, self._camera.gaze)
            LiveRenderer().draw(self._snapshot, 16, 9)  # compile now, not while the agent plays
        if not self._has_begun:
            self._pace.wait_for_a_page()
            self._has_begun = True
        self._pace.wait(_OPENING_TICKS)

    def _on_ticks(self) -> None:
        assert self._camera
        began, level = time.monotonic(), self._camera.env.level
        self._snapshot = RenderSnapshot(level, self._camera.gaze)
        ticks = level.header.tick - self._first_tick
        if not self._is_in_step:
            self._is_in_step, actions = True, self.game.batch["actions"]
            commands = [
                descriptions.strip_namespaces(descriptions.action_as_command(action_as_json(each)))[:200]
                for each in actions[:_MAX_NAMED_ACTIONS]
            ]
            self._feed.set(running=[*commands, "..."] if len(actions) > _MAX_NAMED_ACTIONS else commands)
        self._feed.set(ticks=ticks)
        self._notifier.notify()
        self._wait_for_tick(ticks, began)

    def _wait_for_tick(self, ticks: int, began: float) -> None:
        self._pace.wait(ticks - self._ticks)
        self._ticks = ticks
        self.game.deadline += time.monotonic() - began  # pacing does not count against the agent's time limit

    def _routes(self) -> APIRouter:
        router = APIRouter()

        @router.websocket("/news")
        async def news(socket: WebSocket) -> None:
            read = self._feed.reader()
            await self._notifier.stream_updates(socket, lambda: [read()])

        @router.post("/api/pace")
        def pace(request: _PaceRequest) -> None:
            if request.speed is not None and request.speed not in SPEEDS:
                raise BadInputError(f"the speed is one of {', '.join(map(str, SPEEDS))}")
            self._pace.speed = request.speed or self._pace.speed
            self._pace.is_paused = self._pace.is_paused if request.paused is None else request.paused
            self._feed.set(speed=self._pace.speed, paused=self._pace.is_paused)
            self._notifier.notify()

        return router
