"""The page of `gymcraft run --watch`. It only observes: the episode is the same without it."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Self, get_args

from fastapi import APIRouter, WebSocket
from pydantic import BaseModel, ConfigDict, NonNegativeInt

from gymcraft.env_server.clock import TICKS_PER_SECOND
from gymcraft.env_server.environment import Environment
from gymcraft.providers.replies import ReplyDelta
from gymcraft.runs import descriptions
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.runs.episode import GameWatcher, action_as_json
from gymcraft.runs.records import Setup, Step, TraceRecord
from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Json
from gymcraft.web import view
from gymcraft.web.change_notifier import ChangeNotifier
from gymcraft.web.episode_feed import EpisodeFeed
from gymcraft.web.live_camera import LiveCamera, View
from gymcraft.web.site import WebServer
from gymcraft.world.render.live import LiveRenderer

SPEEDS = (0.5, 1, 2, 4, 16)

_GRACE_SECONDS = 5.0  # time for a page to come back, as in a reload
_POLL_SECONDS = 0.04

_OPENING_TICKS = 20  # the pause in which the first frame appears
_CLOSE_DELAY = 0.3  # time for the ending to reach the pages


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


class _CameraRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    followed: NonNegativeInt | None = None
    view: View | None = None


class _EntriesRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    before: NonNegativeInt


class WatchPage(GameWatcher):
    """Serves the page until `close`. Make it the last watcher, so that the others need not wait for it."""

    def __init__(self, summary: str, port: int | None) -> None:
        self.games = []
        self._notifier, self._feed = ChangeNotifier(), EpisodeFeed(summary)
        self._pace = Pacer(lambda: self._notifier.listeners)
        self._camera: LiveCamera | None = None
        self._has_begun = False
        self._ticks = self._first_tick = 0
        self._feed.set(speeds=SPEEDS, speed=1, paused=False, has_pictures=False)
        pictures = view.routes(lambda: self._camera.frame() if self._camera else None)
        self._server = WebServer("watch.html", [self._routes(), pictures], port)
        self.url = self._server.url

    def attach_camera(self, camera: EpisodeCamera) -> None:
        """Without a camera, as with a remote server, the page has no pictures."""
        self._camera = LiveCamera(camera)
        camera.on_ticks.append(partial(self._on_ticks, camera.env.environment, self._camera))
        self._feed.set(has_pictures=True, views=get_args(View))

    def on_delta(self, agent: int, piece: ReplyDelta) -> None:
        self._feed.on_delta(agent, piece)
        self._notifier.notify()

    def __call__(self, record: TraceRecord) -> None:
        self._feed.on_record(record, self.games[0].info)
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
        self._ticks, self._first_tick = 0, self.games[0].observation["header"].game_tick
        for agent, game in enumerate(self.games):
            game.on_step = partial(self._on_step, agent)
        if self._camera:
            self._camera.start()
            self._announce_view(self._camera)
            if frame := self._camera.frame():
                LiveRenderer().draw(frame, 16, 9)  # compile now, not while the agent plays
        if not self._has_begun:
            self._pace.wait_for_a_page()
            self._has_begun = True
        self._pace.wait(_OPENING_TICKS)

    def _on_step(self, agent: int) -> None:
        self._feed.on_step(agent, self.games[agent].upcoming)
        self._notifier.notify()

    def _on_ticks(self, environment: Environment, camera: LiveCamera) -> None:
        began, ticks = time.monotonic(), environment.level.header.tick - self._first_tick
        camera.update()
        for agent, game in enumerate(self.games):
            if agent not in environment.running:  # the world waits for every agent that still plays
                self._feed.on_stop(agent)
            elif (index := environment.running[agent].current_index) is not None:
                command = descriptions.action_as_command(action_as_json(game.batch["actions"][index]))
                self._feed.on_action(
                    agent, index, descriptions.strip_namespaces(command), camera.dug_block(agent)
                )
        self._feed.set(ticks=ticks)
        self._announce_view(camera)
        self._wait_for_tick(ticks, began)

    def _announce_view(self, camera: LiveCamera) -> None:
        self._feed.set(view=camera.view, shows_overview=camera.shows_overview)
        self._notifier.notify()

    def _wait_for_tick(self, ticks: int, began: float) -> None:
        self._pace.wait(ticks - self._ticks)
        self._ticks = ticks
        # Pacing does not count against the agent's time limit. In a team, each seat sees to that.
        self.games[0].deadline += time.monotonic() - began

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

        @router.post("/api/camera")
        def aim_camera(request: _CameraRequest) -> None:
            camera = self._camera
            if not camera:
                raise BadInputError("a server sends no pictures")
            if request.followed is not None:
                if request.followed >= len(self.games):
                    raise BadInputError(f"the episode has no agent {request.followed}")
                camera.agent = request.followed
            camera.view = request.view or camera.view
            self._feed.set(followed=camera.agent)
            self._announce_view(camera)

        @router.post("/api/entries")
        def entries(request: _EntriesRequest) -> list[Json]:
            return self._feed.entries_before(request.before)

        return router
