"""Renders a batch's worlds. It is imported only by an env that needs images."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import Annotated

from gymcraft.arrays._settings import ArraySettings
from gymcraft.arrays._worker_pool import Worker, WorkerPool, claim_worlds
from gymcraft.arrays.kernels.records import WorldBatch
from gymcraft.jit.decorators import entry_on_demand
from gymcraft.jit.structs import F32, I64, POINTER, U8, Record, lazy_zeros, record
from gymcraft.jit.words import copy_bytes
from gymcraft.util.types import Array
from gymcraft.world.render import Assets, Canvas, Frame, Picture, draw_first_person, vanilla_assets
from gymcraft.world.state.level import Level


@record
class PixelCamera(Record):
    picture: Annotated[Picture, POINTER]


@record
class ThreadBuffers(Record):
    """Working space. It is not each world's own, so that it stays in the CPU cache."""

    frame: Annotated[Frame, POINTER]
    depth: Annotated[list[F32], POINTER]  # for a batch that does not observe depths


@record
class ImageCopy(Record):
    """An array that the threads copy their images into, while those are still in the CPU cache."""

    data: Annotated[list[U8], POINTER]
    size: I64  # of one image in bytes, or 0 if no copy is wanted


@record
class PixelCameraRows(Record):
    assets: Annotated[Assets, POINTER]
    eyes: Annotated[list[PixelCamera], POINTER]
    threads: Annotated[list[ThreadBuffers], POINTER]
    observes_depth: bool
    rgb_copy: ImageCopy
    depth_copy: ImageCopy


@entry_on_demand
def _draw_worlds(batch: WorldBatch, rows: PixelCameraRows, worker: Worker) -> None:
    while claim_worlds(worker):
        for index in range(worker.claim.start * batch.agents, worker.claim.stop * batch.agents):
            agent = index % batch.agents
            w, picture, is_new = (
                batch.episodes[index].world,
                rows.eyes[index].picture,
                batch.ticks[index] == 0,
            )
            picture.stale, picture.viewer = picture.stale | is_new, w.header.players[agent].entity
            picture.frame = rows.threads[worker.index].frame
            if not rows.observes_depth:
                picture.depth = rows.threads[worker.index].depth
            if is_new or batch.stepping:
                draw_first_person(w, rows.assets, picture)
            copy_bytes(rows.rgb_copy.data, index * rows.rgb_copy.size, picture.rgb, rows.rgb_copy.size)
            copy_bytes(
                rows.depth_copy.data, index * rows.depth_copy.size, picture.depth, rows.depth_copy.size
            )


def _copy_into(images: Array | None) -> ImageCopy:
    return ImageCopy() if images is None else ImageCopy(images.ctypes.data, images.strides[0])


class Cameras:
    def __init__(
        self, levels: Sequence[Level], agents: int, settings: ArraySettings, observation: Mapping[str, Array]
    ) -> None:
        self._levels = [level for level in levels for _ in range(agents)]
        self._agents, self._settings, self._observation = agents, settings, observation
        self._rows: PixelCameraRows | None = None

    def _new_rows(self, threads: int) -> PixelCameraRows:
        height, width = self._settings.picture_size
        no_buffers = [None] * len(self._levels)
        buffers = (self._observation.get(name, no_buffers) for name in ("pixels", "depth"))
        self._canvases = [
            Canvas(level, width, height, rgb, depth)
            for level, rgb, depth in zip(self._levels, *buffers, strict=True)
        ]
        self._cameras = (PixelCamera * len(self._levels))(
            *(PixelCamera(ctypes.addressof(each.picture)) for each in self._canvases)
        )
        self._buffers = [
            (lazy_zeros(Frame), lazy_zeros(ctypes.c_float * (height * width))) for _ in range(threads)
        ]
        self._threads = (ThreadBuffers * threads)(
            *(ThreadBuffers(*map(ctypes.addressof, each)) for each in self._buffers)
        )
        parts = vanilla_assets(), self._cameras, self._threads
        return PixelCameraRows(*map(ctypes.addressof, parts), self._settings.depth)

    def observe(self, pool: WorkerPool, batch: WorldBatch, copies: Mapping[str, Array]) -> None:
        """Draws into the batch's observation, and also fills the arrays of the same names in `copies`."""
        if self._rows is None:
            self._rows = self._new_rows(len(pool.workers))
        self._rows.rgb_copy = _copy_into(copies.get("pixels"))
        self._rows.depth_copy = _copy_into(copies.get("depth"))
        pool.run(_draw_worlds, batch, self._rows)

    def render(self, index: int) -> Array:
        height, width = self._settings.render_size
        canvas = Canvas(self._levels[index], width, height, player=index % self._agents)
        return canvas.overview() if self._settings.camera == "overview" else canvas.first_person(hud=True)
