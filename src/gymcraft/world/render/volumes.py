"""Draws a box of blocks by itself, from two opposite sides."""

import io
import math

import numpy as np
from PIL import Image

from gymcraft.formats.block_volume import BlockVolume
from gymcraft.world.render.buffers import Camera
from gymcraft.world.render.canvas import Canvas
from gymcraft.world.state.level import Level
from gymcraft.world.storage.paste import paste

_VIEW_SIZE = 560, 420
_YAWS = (150.0, -30.0)  # from the southeast and from the northwest
_PITCH, _ZOOM, _NOON = 32.0, 0.4, 6000


def render_volume(volume: BlockVolume) -> bytes:
    """A JPEG. Blocks that the world does not know are grey."""
    level = Level((0, 0, 0), volume.size)
    paste(level, volume, (0, 0, 0), warn=lambda _: None)
    level.header.day_time = _NOON
    filled = np.argwhere(level.blocks)
    low, high = (filled.min(axis=0), filled.max(axis=0) + 1) if len(filled) else (0, np.ones(3))
    centre, distance = (low + high) / 2, float(np.linalg.norm(high - low)) / 2 / _ZOOM
    centre[1] -= distance / 20  # the near corner, which is the lowest in the picture, is also the largest
    canvas, views = Canvas(level, *_VIEW_SIZE), []
    for yaw in _YAWS:
        turn, dip = math.radians(yaw), math.radians(_PITCH)
        back = np.array([math.sin(turn) * math.cos(dip), math.sin(dip), -math.cos(turn) * math.cos(dip)])
        far = math.ceil(3 * distance)  # so that the fog begins behind the blocks
        views.append(canvas.view(Camera(*(centre + distance * back), yaw, _PITCH, _ZOOM, far, distance)))
    Image.fromarray(np.hstack(views)).save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()
