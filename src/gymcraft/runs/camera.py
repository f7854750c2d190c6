"""Films an episode of an in-process world. The cameras turn and follow; the world is only read."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gymcraft.env_server.clock import WatchedClock
from gymcraft.env_server.local import LocalEnv
from gymcraft.runs.gif import GifWriter
from gymcraft.runs.records import Result, Setup, Step, TraceRecord
from gymcraft.tasks import Task
from gymcraft.util.errors import unknown
from gymcraft.world.render import Canvas
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import ATTACKING, DIGGING, FETCHING, WALKING

SIZES = {"both": (320, 200), "eyes": (480, 270), "overview": (480, 270)}  # of each view
TICKS_A_FRAME = 5

_TURN = 14.0  # degrees in a tick, at the most
_WALKING_PITCH = 18.0
_ROAMING = 3.5  # blocks that the agent may go before the overview moves; a still camera makes a small file


class EpisodeCamera:
    """Play in its `env`, with the camera first among the watchers. It follows `every` so many ticks."""

    def __init__(self, task: Task, view: str = "both", every: int = TICKS_A_FRAME) -> None:
        if view not in SIZES:
            raise unknown("view", view, SIZES)
        self._view = view
        self.on_ticks: list[Callable[[], object]] = []
        self.env = LocalEnv(task, WatchedClock(self._follow, every))

    def __call__(self, record: TraceRecord) -> None:
        if isinstance(record, Setup):
            self._canvas = Canvas(self.env.level, *SIZES[self._view])
            self._gaze, self._follower = _Gaze(self.env.level), _Follower(self.env.level)

    @property
    def gaze(self) -> tuple[float, float]:
        return self._gaze.yaw, self._gaze.pitch

    def shoot(self) -> NDArray[np.uint8]:
        gaze, views = self.gaze, []
        if self._view != "overview":
            views.append(self._canvas.first_person(True, gaze))
        if self._view != "eyes":
            views.append(self._canvas.overview(gaze, self._follower.stand()))
        return np.hstack(views)

    def _follow(self, ticks: int) -> None:
        self._gaze.turn(ticks)
        for listener in self.on_ticks:
            listener()


class Recording:
    """A watcher that takes frames within the steps too. The result makes it write the GIF."""

    def __init__(self, camera: EpisodeCamera, gif: GifWriter) -> None:
        self._camera, self._gif = camera, gif
        camera.on_ticks.append(self._on_ticks)

    def __call__(self, record: TraceRecord) -> None:
        match record:
            case Setup():
                self._shoot()
            case Step() if not record.error:
                names = (action["component_id"].partition(":")[2] for action in record.actions)
                self._gif.caption(record.doing or ", ".join(dict.fromkeys(names)), f"step {record.step}")
            case Result():
                self._shoot()
                self._gif.caption(record.reason.replace("_", " "), f"step {record.steps}")
                self._gif.write()

    def _on_ticks(self) -> None:
        if self._camera.env.level.header.tick - self._shot_at >= TICKS_A_FRAME * self._gif.stride:
            self._shoot()

    def _shoot(self) -> None:
        self._shot_at: int = self._camera.env.level.header.tick
        self._gif.add(self._camera.shoot())


class _Gaze:
    """Turns towards what the agent works on, which most actions do not make the agent itself do."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._own = self._wanted = level.agent.yaw, level.agent.pitch
        self.yaw, self.pitch = self._own

    def turn(self, ticks: int) -> None:
        agent = self._level.agent
        if work := self._work():
            x, y, z = work[0] - agent.x, work[1] - agent.y - agent.eye_height, work[2] - agent.z
            yaw = math.degrees(math.atan2(-x, z)) if math.hypot(x, z) > 0.4 else self.yaw
            self._wanted = yaw, -math.degrees(math.atan2(y, math.hypot(x, z)))
        elif agent.job.kind in (WALKING, FETCHING):
            self._wanted = agent.yaw, _WALKING_PITCH
        elif self._own != (agent.yaw, agent.pitch):
            self._wanted = agent.yaw, agent.pitch
        self._own = agent.yaw, agent.pitch
        aside, down = (self._wanted[0] - self.yaw + 180) % 360 - 180, self._wanted[1] - self.pitch
        share = _TURN * ticks / max(math.hypot(aside, down), _TURN * ticks)
        self.yaw, self.pitch = self.yaw + share * aside, self.pitch + share * down

    def _work(self) -> tuple[float, ...] | None:
        level, job = self._level, self._level.agent.job
        if job.kind == DIGGING:
            return job.x + 0.5, job.y + 0.5, job.z + 0.5
        if job.kind == ATTACKING:
            foes = (e for e in level.entities[: level.header.entity_count] if e.id == job.target)
            return next(((e.x, e.y + e.height * 0.7, e.z) for e in foes), None)
        cell = level.side.menu and level.side.menu.get("cell")
        return tuple(value + 0.5 for value in cell) if cell else None


class _Follower:
    """Keeps the overview still until the agent has gone some way."""

    def __init__(self, level: Level) -> None:
        self._agent = level.agent
        self._stand = level.agent.x, level.agent.y, level.agent.z, level.agent.yaw

    def stand(self) -> tuple[float, float, float, float]:
        agent, (x, y, z, facing) = self._agent, self._stand
        if math.hypot(agent.x - x, 1.4 * (agent.y - y), agent.z - z) > _ROAMING:
            self._stand = agent.x, agent.y, agent.z, facing
        return self._stand
