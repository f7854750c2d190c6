"""The page of `gymcraft run --watch`. It only looks on: the episode is the same without it."""

import time
from typing import Self

from fastapi import APIRouter, WebSocket
from pydantic import BaseModel, ConfigDict

from gymcraft.providers.replies import ReplyDelta
from gymcraft.runs import descriptions
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.runs.episode import Spectator, as_json
from gymcraft.runs.records import Setup, Step, TraceRecord
from gymcraft.util.errors import BadInputError
from gymcraft.web import view
from gymcraft.web.change_notifier import ChangeNotifier
from gymcraft.web.episode_feed import KEPT_ENTRIES, EpisodeFeed
from gymcraft.web.pacing import SPEEDS, Pace
from gymcraft.web.site import WebServer
from gymcraft.world.render.live import LiveRenderer
from gymcraft.world.render.render_snapshot import RenderSnapshot

_OPENING = 20  # ticks' time, in which the first frame appears
_LAST_NEWS = 0.3  # seconds, in which the ending reaches the pages
_NAMED = 3  # of the actions that are running


class _Wish(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    paused: bool | None = None
    speed: float | None = None


class Watch(Spectator):
    """Serves the page until `close`. Make it the last watcher, so that the others need not wait for it."""

    def __init__(self, summary: str, port: int | None) -> None:
        self._bell, self._commentary = ChangeNotifier(), EpisodeFeed(summary)
        self._pace = Pace(lambda: self._bell.listeners)
        self._camera: EpisodeCamera | None = None
        self._moment: RenderSnapshot | None = None
        self._has_begun = self._is_in_step = False
        self._ticks = self._first_tick = 0
        self._commentary.set(speeds=SPEEDS, speed=1, paused=False, kept=KEPT_ENTRIES, has_pictures=False)
        self._site = WebServer("watch.html", [self._routes(), view.routes(lambda: self._moment)], port)
        self.url = self._site.url

    def look_through(self, camera: EpisodeCamera) -> None:
        """Without one, as on a server, the page has no pictures."""
        self._camera = camera
        camera.on_ticks.append(self._on_ticks)
        self._commentary.set(has_pictures=True)

    def hear(self, piece: ReplyDelta) -> None:
        self._commentary.hear(piece)
        self._bell.ring()

    def __call__(self, record: TraceRecord) -> None:
        self._is_in_step = False
        self._commentary.tell(record, self.game.info)
        self._bell.ring()
        if isinstance(record, Setup):
            self._begin()
        elif isinstance(record, Step):
            self._hold(record.tick, time.monotonic())

    def stay(self) -> None:
        """Until the last page is closed."""
        self._pace.wait_until_closed()

    def close(self) -> None:
        time.sleep(_LAST_NEWS * bool(self._bell.listeners))
        self._site.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self) -> None:
        self._ticks, self._first_tick = 0, self.game.observation["header"].game_tick
        if self._camera:
            self._moment = RenderSnapshot(self._camera.env.level, self._camera.gaze)
            LiveRenderer().draw(self._moment, 16, 9)  # if it must compile, then not while the agent plays
        if not self._has_begun:
            self._pace.wait_for_a_page()
            self._has_begun = True
        self._pace.wait(_OPENING)

    def _on_ticks(self) -> None:
        assert self._camera
        began, level = time.monotonic(), self._camera.env.level
        self._moment = RenderSnapshot(level, self._camera.gaze)
        ticks = level.header.tick - self._first_tick
        if not self._is_in_step:
            self._is_in_step, actions = True, self.game.batch["actions"]
            commands = [
                descriptions.short(descriptions.command_of(as_json(each)))[:200] for each in actions[:_NAMED]
            ]
            self._commentary.set(running=commands + ["..."] * (len(actions) > _NAMED))
        self._commentary.set(ticks=ticks)
        self._bell.ring()
        self._hold(ticks, began)

    def _hold(self, ticks: int, began: float) -> None:
        self._pace.wait(ticks - self._ticks)
        self._ticks = ticks
        self.game.deadline += time.monotonic() - began  # being watched is not on the agent's time

    def _routes(self) -> APIRouter:
        router = APIRouter()

        @router.websocket("/news")
        async def news(socket: WebSocket) -> None:
            read = self._commentary.reader()
            await self._bell.pump(socket, lambda: [read()])

        @router.post("/api/pace")
        def pace(wish: _Wish) -> None:
            if wish.speed is not None and wish.speed not in SPEEDS:
                raise BadInputError(f"the speed is one of {', '.join(map(str, SPEEDS))}")
            self._pace.speed = wish.speed or self._pace.speed
            self._pace.is_paused = self._pace.is_paused if wish.paused is None else wish.paused
            self._commentary.set(speed=self._pace.speed, paused=self._pace.is_paused)
            self._bell.ring()

        return router
