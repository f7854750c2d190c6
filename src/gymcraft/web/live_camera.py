"""The pictures of `run --watch`: any agent of an episode, through its eyes or from above."""

from typing import Literal, NamedTuple

from gymcraft.rules.ids import short
from gymcraft.runs.camera import EpisodeCamera
from gymcraft.util.geometry import cell_of
from gymcraft.world.render.overview import CameraAnchor, Overview, is_walled_in
from gymcraft.world.render.render_snapshot import RenderSnapshot
from gymcraft.world.state.records import DIGGING

View = Literal["auto", "eyes", "overview"]

_EASING = 0.2  # the share of its way to the agent that the overview moves in a tick
_TICKS_IN_THE_OPEN = 60  # before the automatic view goes back to the eyes, so that it does not flicker


class _Shot(NamedTuple):
    """An agent in one tick."""

    snapshot: RenderSnapshot
    anchor: CameraAnchor
    ticks_in_the_open: int
    dug_block: str


class _OverviewSnapshot(RenderSnapshot):
    def __init__(self, snapshot: RenderSnapshot, anchor: CameraAnchor) -> None:
        vars(self).update(vars(snapshot))
        self._overview = Overview(self.level, self.world, self.entities, self.viewer, self.gaze, anchor)
        self.camera, self.world = self._overview.camera, self._overview.world


class LiveCamera:
    """The world's thread calls `start` and `update`. Any thread may choose `agent` and `view`, and draw."""

    def __init__(self, camera: EpisodeCamera) -> None:
        self.agent = 0
        self.view: View = "auto"
        self._camera = camera
        self._shots: list[_Shot] = []
        self._last_overview: tuple[_Shot, RenderSnapshot] | None = None

    def start(self) -> None:
        self._shots = [self._shoot(agent, None) for agent in range(len(self._camera.env.level.bodies()))]

    def update(self) -> None:
        self._shots = [self._shoot(agent, last) for agent, last in enumerate(self._shots)]

    def dug_block(self, agent: int) -> str:
        """The id of the block that the agent is digging, or an empty string."""
        return self._shots[agent].dug_block

    @property
    def shows_overview(self) -> bool:
        if self.view == "auto" and self._shots:
            return self._shots[self.agent].ticks_in_the_open < _TICKS_IN_THE_OPEN
        return self.view == "overview"

    def frame(self) -> RenderSnapshot | None:
        """The overview copies the blocks, so it is made here, only for the ticks that a page draws."""
        if not self._shots:
            return None
        shot, last = self._shots[self.agent], self._last_overview
        if not self.shows_overview:
            return shot.snapshot
        if last and last[0] is shot:
            return last[1]
        shown = _OverviewSnapshot(shot.snapshot, shot.anchor)
        self._last_overview = shot, shown
        return shown

    def _shoot(self, agent: int, last: _Shot | None) -> _Shot:
        level = self._camera.env.level
        body = level.body(agent)
        snapshot, job, dug_block = RenderSnapshot(level, body, self._camera.gaze(agent)), body.job, ""
        if job.kind == DIGGING:
            low = cell_of((job.x, job.y, job.z))
            block = level.block_at(low)
            dug_block, snapshot.hud.aimed = short(block.name), block.title
            snapshot.outline = low, (job.x + 1, job.y + 1, job.z + 1)
        x, y, z, yaw = last.anchor if last else (body.x, body.y, body.z, body.yaw)
        anchor = x + _EASING * (body.x - x), y + _EASING * (body.y - y), z + _EASING * (body.z - z), yaw
        in_the_open = last.ticks_in_the_open + 1 if last else _TICKS_IN_THE_OPEN
        return _Shot(snapshot, anchor, 0 if is_walled_in(level, body) else in_the_open, dug_block)
