"""Records an episode of an in-process world. The cameras follow its agents, and change nothing."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gymcraft.env_server.clock import AnnouncingClock, WatchedClock
from gymcraft.env_server.environment import Environment
from gymcraft.env_server.local import LocalEnv
from gymcraft.runs.gif import GifWriter
from gymcraft.runs.records import Result, Setup, Step, TraceRecord
from gymcraft.tasks import Task
from gymcraft.util.errors import unknown
from gymcraft.world.render import Canvas
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import ATTACKING, DIGGING, FETCHING, WALKING, Entity

SIZES = {"both": (320, 200), "eyes": (480, 270), "overview": (480, 270)}  # of each view
TICKS_PER_FRAME = 5

_MAX_TURN = 14.0  # the most degrees in a tick
_WALKING_PITCH = 18.0
_DEAD_ZONE = 3.5  # blocks that the agent moves before the overview does, since a still camera compresses well


class EpisodeCamera:
    """Run the episode in its `env`, with the camera as the first watcher.

    It follows the agents once in `every` ticks. None is enough for pictures that are taken between steps.
    """

    def __init__(self, task: Task, view: str = "both", every: int | None = TICKS_PER_FRAME) -> None:
        if view not in SIZES:
            raise unknown("view", view, SIZES)
        self._view = view
        self.on_ticks: list[Callable[[], object]] = []
        clock = WatchedClock(self._follow, every) if every else AnnouncingClock(self._follow)
        self.env = LocalEnv(Environment(task, clock=clock))

    def __call__(self, record: TraceRecord) -> None:
        if isinstance(record, Setup):
            level = self.env.level
            self._canvas = Canvas(level, *SIZES[self._view])
            self._looks = [_LookController(level, body) for body in level.bodies()]
            self._anchors = [_OverviewAnchor(body) for body in level.bodies()]

    def gaze(self, agent: int = 0) -> tuple[float, float]:
        return self._looks[agent].yaw, self._looks[agent].pitch

    def capture(self, agent: int = 0) -> NDArray[np.uint8]:
        """`agent` is the number of the one to show."""
        self._canvas.player, gaze, views = agent, self.gaze(agent), []
        if self._view != "overview":
            views.append(self._canvas.first_person(True, gaze))
        if self._view != "eyes":
            views.append(self._canvas.overview(gaze, self._anchors[agent].pose()))
        return np.hstack(views)

    def _follow(self, ticks: int) -> None:
        for look in self._looks:
            look.turn(ticks)
        for listener in self.on_ticks:
            listener()


class Recording:
    """A watcher that also captures frames within steps. It writes the GIF when it receives the result."""

    def __init__(self, camera: EpisodeCamera, gif: GifWriter) -> None:
        self._camera, self._gif = camera, gif
        camera.on_ticks.append(self._on_ticks)

    def __call__(self, record: TraceRecord) -> None:
        match record:
            case Setup():
                self._add_frame()
            case Step() if record.has_moved:
                names = (action["component_id"].partition(":")[2] for action in record.actions)
                doing = record.doing or ", ".join(dict.fromkeys(names))
                self._gif.caption(
                    f"{record.agent}: {doing}" if record.agent else doing, f"step {record.step}"
                )
            case Result():
                self._add_frame()
                winners = ", ".join(name for name, each in record.agents.items() if each.success)
                ending = f"won by {winners}" if winners else record.reason.replace("_", " ")
                self._gif.caption(ending, f"step {record.steps}")
                self._gif.write()

    def _on_ticks(self) -> None:
        if self._camera.env.level.header.tick - self._last_frame_tick >= TICKS_PER_FRAME * self._gif.stride:
            self._add_frame()

    def _add_frame(self) -> None:
        self._last_frame_tick: int = self._camera.env.level.header.tick
        self._gif.add(self._camera.capture())


class _LookController:
    """Turns the camera towards the agent's target, since most actions do not turn the agent itself."""

    def __init__(self, level: Level, agent: Entity) -> None:
        self._level, self._agent = level, agent
        self._agent_angles = self._wanted = agent.yaw, agent.pitch
        self.yaw, self.pitch = self._agent_angles

    def turn(self, ticks: int) -> None:
        agent = self._agent
        if target := self._target():
            x, y, z = target[0] - agent.x, target[1] - agent.y - agent.eye_height, target[2] - agent.z
            yaw = math.degrees(math.atan2(-x, z)) if math.hypot(x, z) > 0.4 else self.yaw
            self._wanted = yaw, -math.degrees(math.atan2(y, math.hypot(x, z)))
        elif agent.job.kind in (WALKING, FETCHING):
            self._wanted = agent.yaw, _WALKING_PITCH
        elif self._agent_angles != (agent.yaw, agent.pitch):
            self._wanted = agent.yaw, agent.pitch
        self._agent_angles = agent.yaw, agent.pitch
        sideways, down = (self._wanted[0] - self.yaw + 180) % 360 - 180, self._wanted[1] - self.pitch
        fraction = _MAX_TURN * ticks / max(math.hypot(sideways, down), _MAX_TURN * ticks)
        self.yaw, self.pitch = self.yaw + fraction * sideways, self.pitch + fraction * down

    def _target(self) -> tuple[float, ...] | None:
        level, job = self._level, self._agent.job
        if job.kind == DIGGING:
            return job.x + 0.5, job.y + 0.5, job.z + 0.5
        if job.kind == ATTACKING:
            victims = (
                e for e in level.entities[: level.header.entity_count] if e.id == self._agent.mind.target
            )
            return next(((e.x, e.y + e.height * 0.7, e.z) for e in victims), None)
        menu = level.player_state(self._agent).menu
        cell = menu and menu.get("cell")
        return tuple(value + 0.5 for value in cell) if cell else None


class _OverviewAnchor:
    """Keeps the overview camera still until the agent has moved some distance."""

    def __init__(self, agent: Entity) -> None:
        self._agent = agent
        self._pose = agent.x, agent.y, agent.z, agent.yaw

    def pose(self) -> tuple[float, float, float, float]:
        agent, (x, y, z, facing) = self._agent, self._pose
        if math.hypot(agent.x - x, 1.4 * (agent.y - y), agent.z - z) > _DEAD_ZONE:
            self._pose = agent.x, agent.y, agent.z, facing
        return self._pose
