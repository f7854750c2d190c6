"""Who runs a command, and where."""

import dataclasses
import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self, cast

from gymcraft.util.geometry import Point
from gymcraft.util.trigonometry import atan2_degrees

OVERWORLD, NETHER, END = "minecraft:overworld", "minecraft:the_nether", "minecraft:the_end"


class Location(NamedTuple):
    """Where an entity is, and which way it looks."""

    dimension: str
    position: Point
    yaw: float
    pitch: float

    @property
    def clauses(self) -> str:
        """For `execute`. Unlike `at`, these do not fork, so a failure still has its message."""
        x, y, z = self.position
        return (
            f"in {self.dimension} positioned {x:.6f} {y:.6f} {z:.6f} rotated {self.yaw:.4f} {self.pitch:.4f}"
        )


class CommandSource(ABC):
    """A subclass is a frozen dataclass with these fields, and has its own type of entity."""

    dimension: str
    position: Point
    yaw: float
    pitch: float
    is_at_eyes: bool  # the anchor of `^` and of `facing`

    @property
    @abstractmethod
    def entity(self) -> Any:
        """The entity that `@s` selects, if there is one."""

    @abstractmethod
    def with_entity(self, entity: Any) -> Self: ...

    @abstractmethod
    def location_of(self, entity: Any) -> Location: ...

    @abstractmethod
    def eye_height_of(self, entity: Any) -> float: ...

    @property
    def anchor(self) -> Point:
        x, y, z = self.position
        return (x, y + self.eye_height_of(self.entity), z) if self.is_at_eyes else (x, y, z)

    def replace(self, **fields: Any) -> Self:
        return cast(Self, dataclasses.replace(cast(Any, self), **fields))


def rotation_towards(start: Point, target: Point) -> tuple[float, float]:
    """The yaw and the pitch."""
    dx, dy, dz = (there - here for there, here in zip(target, start, strict=True))
    return atan2_degrees(-dx, dz), -atan2_degrees(dy, math.sqrt(dx * dx + dz * dz))
