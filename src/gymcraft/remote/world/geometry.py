"""Compass directions, and ray casting through block cells."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gymcraft.util.geometry import Cell, Point, cell_of

_COMPASS = ("south", "southwest", "west", "northwest", "north", "northeast", "east", "southeast")
_FACES = (("west", "east"), ("bottom", "top"), ("north", "south"))  # the low and the high one of each axis


def compass(yaw: float) -> str:
    return _COMPASS[round(yaw / 45) % 8]


def bearing(start: Point, end: Point) -> str:
    dx, dy, dz = (there - here for here, there in zip(start, end, strict=True))
    if math.hypot(dx, dz) < 0.5:
        return "above" if dy > 1 else "below" if dy < -1 else "here"
    return compass(math.degrees(math.atan2(-dx, dz)))


def format_position(place: Sequence[float]) -> str:
    """Formats a position as commands take it."""
    return " ".join(str(each) if isinstance(each, int) else f"{round(each, 1) + 0.0:.1f}" for each in place)


class RayEntry(NamedTuple):
    distance: float
    face: str  # empty where the ray starts inside


class LookRay(NamedTuple):
    start: Point
    direction: Point

    @classmethod
    def towards(cls, start: Point, yaw: float, pitch: float) -> "LookRay":
        yaw, pitch = math.radians(yaw), math.radians(pitch)
        way = -math.sin(yaw) * math.cos(pitch), -math.sin(pitch), math.cos(yaw) * math.cos(pitch)
        x, y, z = (round(each, 12) for each in way)  # or a look along a cell's edge would drift over it
        return cls(start, (x, y, z))

    def at(self, distance: float) -> Point:
        x, y, z = (here + distance * step for here, step in zip(self.start, self.direction, strict=True))
        return x, y, z

    def cells(self, reach: float) -> Iterator[tuple[Cell, RayEntry]]:
        """Each cell that it passes, and where it enters."""
        cell, entry = list(cell_of(self.start)), RayEntry(0.0, "")
        while entry.distance <= reach:
            yield cell_of(cell), entry
            distance, axis = min(
                ((cell[axis] + (step > 0) - self.start[axis]) / step, axis)
                for axis, step in enumerate(self.direction)
                if step
            )
            cell[axis] += 1 if self.direction[axis] > 0 else -1
            entry = RayEntry(abs(distance), _FACES[axis][self.direction[axis] < 0])

    def intersect(self, origin: Sequence[float], box: Sequence[float]) -> RayEntry | None:
        """Where the ray enters a box, given as min x, y, z and max x, y, z relative to `origin`."""
        first, last = RayEntry(0.0, ""), math.inf
        for axis, step in enumerate(self.direction):
            low, high = (origin[axis] + box[axis + side] - self.start[axis] for side in (0, 3))
            if step:
                near, far = sorted((low / step, high / step))
                first, last = max(first, RayEntry(near, _FACES[axis][step < 0])), min(last, far)
            elif not low <= 0 <= high:
                return None
        return first if first.distance <= last else None
