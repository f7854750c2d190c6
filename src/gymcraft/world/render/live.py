"""Rendering for the live view, which adds lightning bolts and the outline of the targeted block."""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from gymcraft.util.geometry import Point
from gymcraft.world.render.buffers import EYE_ZOOM, VIEW_DISTANCE, Camera
from gymcraft.world.render.canvas import Canvas, Pixels
from gymcraft.world.render.render_snapshot import RenderSnapshot
from gymcraft.world.render.scene_changes import entity_motion, has_scene_changed

Points = NDArray[np.float64]

_NEAREST = 0.1
_MAX_BOLTS = 8  # in one picture
_BOLT_WIDTH = 0.09  # blocks
_LEAST_MOTION = 1.5  # pixels by which an entity must move to be worth a frame
_CLOSE = 6.0  # blocks, within which an entity may show although its feet and head do not
_ENTITY_RADIUS = 1.5


class LiveRenderer:
    """Reuses its canvas between frames. For one thread at a time."""

    _canvas: Canvas | None = None
    drawn: RenderSnapshot | None = None  # the last one

    def looks_different(self, snapshot: RenderSnapshot, width: int, height: int) -> bool:
        """From the last picture. It may miss a small change, such as another item in a mob's hand."""
        canvas = self._canvas
        if not (canvas and self.drawn) or canvas.depth.shape != (height, width):
            return True
        if has_scene_changed(self.drawn, snapshot, canvas.frame.in_rain):
            return True
        points, motion = entity_motion(self.drawn, snapshot)
        camera = canvas.picture.camera
        distances = np.linalg.norm(points - (camera.x, camera.y, camera.z), axis=1)
        has_moved = (motion > _LEAST_MOTION * canvas.frame.pixel * distances) & (distances < camera.far)
        if _is_any_in_frustum(canvas, points[has_moved & (distances < _CLOSE)], _ENTITY_RADIUS):
            return True
        return bool(has_moved.any() and len(_project_visible(canvas, points[has_moved], 0.1)[0]))

    def draw(self, snapshot: RenderSnapshot, width: int, height: int) -> Image.Image:
        canvas = self._canvas
        if not canvas or canvas.level is not snapshot.level or canvas.depth.shape != (height, width):
            canvas = self._canvas = Canvas(snapshot.level, width, height)
        self.drawn, canvas.picture.viewer = snapshot, snapshot.viewer
        zoom = EYE_ZOOM * min(max(1.0, 0.75 * height / width), 1.5)  # widens the view in a tall window
        camera = snapshot.camera or Camera(*snapshot.eyes, *snapshot.gaze, zoom, VIEW_DISTANCE)
        pixels = canvas.view(camera, snapshot.world)
        if snapshot.outline:
            _draw_outline(canvas, pixels, *snapshot.outline)
        image = Image.fromarray(pixels)
        if len(snapshot.bolts):
            _draw_lightning(canvas, image, snapshot.bolts[:_MAX_BOLTS])
        return image


def _from_camera(canvas: Canvas, points: Points) -> Points:
    """Rows of how far they are across, down and ahead. The first two are scaled by a pixel's size."""
    camera, frame = canvas.picture.camera, canvas.frame
    axes = np.array([(axis.x, axis.y, axis.z) for axis in (frame.right, frame.down, frame.forward)])
    placed: Points = axes @ (points - (camera.x, camera.y, camera.z)).T
    return placed


def _is_any_in_frustum(canvas: Canvas, points: Points, radius: float) -> bool:
    (across, down, depth), pixel = _from_camera(canvas, points), canvas.frame.pixel
    half_height, half_width = np.outer(canvas.depth.shape, depth * pixel / 2) + radius
    return bool(((abs(across) / pixel < half_width) & (abs(down) / pixel < half_height)).any())


def _project_visible(
    canvas: Canvas, points: Points, slack: float
) -> tuple[NDArray[np.int64], NDArray[np.int64], Points]:
    """The columns, rows and depths of the points that nothing in the last picture hides."""
    camera, frame, (height, width) = canvas.picture.camera, canvas.frame, canvas.depth.shape
    across, down, depth = _from_camera(canvas, points)
    scale = 1 / (np.maximum(depth, _NEAREST) * frame.pixel**2)
    x, y = np.floor([across * scale + width / 2, down * scale + height / 2]).astype(np.int64)
    inside = (depth > _NEAREST) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    x, y, depth = x[inside], y[inside], depth[inside]
    clear = np.minimum(depth, camera.far) - slack * (1 + depth) <= canvas.depth[y, x]
    return x[clear], y[clear], depth[clear]


def _draw_outline(canvas: Canvas, pixels: Pixels, low: Point, high: Point) -> None:
    corners = np.array(list(itertools.product(*zip(low, high, strict=True))))
    edges = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])
    points = np.linspace(corners[edges[:, 0]], corners[edges[:, 1]], 2 * len(pixels))
    x, y, _ = _project_visible(canvas, points.reshape(-1, 3), 0.012)
    pixels[y, x] //= 3


def _draw_lightning(canvas: Canvas, image: Image.Image, bolts: NDArray[Any]) -> None:
    core = Image.new("L", image.size)
    pen, pixel = ImageDraw.Draw(core), canvas.frame.pixel
    for bolt in bolts:
        rng = np.random.default_rng([int(bolt["id"]), int(bolt["age"]) // 4])  # a new shape every 4 ticks
        trunk = _jagged_line(rng, np.array([bolt["x"], bolt["y"], bolt["z"]]), (0, 1, 0), 48)
        strokes = [(trunk, 1.0)]
        for fork in (3, 5, 8, 13, 21):
            angle = rng.uniform(0, math.tau)
            direction = 0.6 * math.cos(angle), -0.6, 0.6 * math.sin(angle)
            strokes.append((_jagged_line(rng, trunk[fork], direction, 3 + fork // 3), 0.4))
        for bends, thickness in strokes:
            points = np.linspace(bends[:-1], bends[1:], 48).reshape(-1, 3)
            for x, y, depth in zip(
                *(part.tolist() for part in _project_visible(canvas, points, 0.1)), strict=True
            ):
                half = min(max(thickness * _BOLT_WIDTH / 2 / (depth * pixel), thickness), 12)
                pen.rectangle((x - half, y - half, x + half, y + half), 255)
    glow = core.filter(ImageFilter.BoxBlur(image.height / 50)).point(lambda value: min(190, 3 * value))
    image.paste("#9fb4ff", mask=glow)
    image.paste("white", mask=core)


def _jagged_line(rng: np.random.Generator, start: Points, direction: Point, bends: int) -> Points:
    """The steps grow, so that it looks as jagged from beside its foot as from afar."""
    steps = (direction + rng.uniform(-0.6, 0.6, (bends, 3)) * (1, 0.3, 1)) * (0.5 + 0.06 * np.arange(bends))[
        :, None
    ]
    return np.vstack([start, start + steps.cumsum(axis=0)])
