"""The page of `gymcraft run --watch`. It only observes: the episode is the same without it."""

import math
import time
from collections.abc import Callable
from typing import Self

from fastapi import APIRouter, WebSocket
from pydantic import BaseModel, ConfigDict

from gymcraft.env_server.clock import TICKS_PER_SECOND
from gymcraft.providers.replies import ReplyDelta
from gymcraft.runs import descriptions
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.runs.episode import GameWatcher, action_as_json
from gymcraft.runs.records import Setup, Step, TraceRecord
from gymcraft.util.errors import BadInputError
from gymcraft.web import view
from gymcraft.web.change_notifier import ChangeNotifier
from gymcraft.web.episode_feed import KEPT_ENTRIES, EpisodeFeed
from gymcraft.web.site import WebServer
from gymcraft.world.render.live import LiveRenderer
from gymcraft.world.render.render_snapshot import RenderSnapshot

SPEEDS = (0.5, 1, 2, 4, 16)

_GRACE_SECONDS = 5.0  # time for a page to come back, as in a reload
_POLL_SECONDS = 0.04

_OPENING_TICKS = 20  # the pause in which the first frame appears
_CLOSE_DELAY = 0.3  # time for the ending to reach the pages
_MAX_NAMED_ACTIONS = 3  # running actions that are named


class Pacer:
    """Any thread may set `speed` and `is_paused`. With no page left, nothing waits."""

    def __init__(self, pages: Callable[[], int]) -> None:
        self._pages = pages
        self.speed, self.is_paused = 1.0, False
        self._due, self._missed_at = -math.inf, math.inf

    def wait_for_a_page(self) -> None:
        self._sleep_while(lambda: not self._pages())
        self._due = time.monotonic()

    def wait(self, ticks: int) -> None:
        """Waits until these ticks have taken their real time. The agent's thinking time is not caught up."""
        self._due = max(self._due + ticks / TICKS_PER_SECOND / self.speed, time.monotonic() - _POLL_SECONDS)
        self._sleep_while(lambda: self._is_watched() and not self._may_continue())

    def wait_until_closed(self) -> None:
        self._sleep_while(self._is_watched)

    def _may_continue(self) -> bool:
        return not self.is_paused and self._pages() > 0 and time.monotonic() >= self._due

    def _is_watched(self) -> bool:
        self._missed_at = math.inf if self._pages() else min(self._missed_at, time.monotonic())
        return time.monotonic() - self._missed_at < _GRACE_SECONDS

    def _sleep_while(self, condition: Callable[[], bool]) -> None:
        while condition():  # short sleeps, since Ctrl-C does not interrupt a lock wait on Windows
            left = self._due - time.monotonic()
            time.sleep(left if 0 < left < _POLL_SECONDS else _POLL_SECONDS)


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
            self._snapshot = RenderSnapshot(
                self._camera.env.level, self._camera.env.level.body(), self._camera.gaze
            )
            LiveRenderer().draw(self._snapshot, 16, 9)  # compile now, not while the agent plays
        if not self._has_begun:
            self._pace.wait_for_a_page()
            self._has_begun = True
        self._pace.wait(_OPENING_TICKS)

    def _on_ticks(self) -> None:
        assert self._camera
        began, level = time.monotonic(), self._camera.env.level
        self._snapshot = RenderSnapshot(level, level.body(), self._camera.gaze)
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
