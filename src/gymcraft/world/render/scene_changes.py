"""Whether a snapshot would look different from the one that was drawn last. Most of a still view's do not."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gymcraft.world.render.render_snapshot import RenderSnapshot
from gymcraft.world.state import records as s

_SKY_TICKS = 20  # in which the clouds move by about a pixel
_ITEM_SPIN = 0.01  # blocks that the corner of a dropped item moves in a tick


def has_scene_changed(old: RenderSnapshot, new: RenderSnapshot, is_raining: bool) -> bool:
    """All but the entities. `is_raining` says whether the last picture shows rain."""
    return old.level is not new.level or _scene_of(old, is_raining) != _scene_of(new, is_raining)


def _scene_of(snapshot: RenderSnapshot, is_raining: bool) -> tuple[object, ...]:
    header, job = snapshot.world.header, snapshot.entities[snapshot.viewer]["job"]
    is_digging = job["kind"] == s.DIGGING
    return (
        snapshot.viewer,
        snapshot.gaze,
        snapshot.eyes,
        snapshot.camera and bytes(snapshot.camera),
        snapshot.outline,
        header.block_changes,
        header.light_changes,
        header.day_time // _SKY_TICKS,
        header.raining,
        header.thundering,
        header.tick if is_raining or is_digging or len(snapshot.bolts) else None,
    )


def entity_motion(
    old: RenderSnapshot, new: RenderSnapshot
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The feet and heads of the entities, before and now, and how many blocks each seems to have moved."""
    count = max(len(old.entities), len(new.entities))
    before, now = (_poses(each, count) for each in (old, new))
    motion = abs(now - before).max(axis=0)
    motion[(before[0] == 0) & (now[0] == 0)] = 0  # unused rows
    if not new.camera:
        motion[new.viewer] = 0
    rows = np.flatnonzero(motion)
    feet = np.concatenate([before[1:4, rows].T, now[1:4, rows].T])
    heads = feet + np.outer(np.concatenate([before[4, rows], now[4, rows]]), (0, 1, 0))
    return np.concatenate([np.add(feet, (0, 0.2, 0)), heads]), np.tile(motion[rows], 4)


def _poses(snapshot: RenderSnapshot, count: int) -> NDArray[np.float64]:
    """A column for each entity: its id, position, height, and the rest of its looks, scaled to blocks."""
    rows: NDArray[Any] = snapshot.entities
    tick, job = snapshot.world.header.tick, rows["job"]["kind"]
    parts = [
        *(rows[name] for name in ("id", "x", "y", "z", "height")),
        np.radians(rows["yaw"]) * rows["width"],
        np.radians(rows["pitch"]) * rows["width"],
        rows["hurt_cooldown"] > 0,
        rows["mind"]["timer"] & 4,  # a creeper flashes
        ((job == s.DIGGING) | (job == s.ATTACKING)) * tick,
        (rows["type"] == snapshot.level.tables.item_type) * tick * _ITEM_SPIN,
    ]
    poses = np.zeros((len(parts), count))
    poses[:, : len(rows)] = parts
    return poses
