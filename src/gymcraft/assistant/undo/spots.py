"""Follows the clauses of `execute` to where a command runs. What cannot be known for sure is NaN or empty."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

from gymcraft._errors import BadInputError
from gymcraft.formats.commands.source import OVERWORLD, Location
from gymcraft.remote.game import Game
from gymcraft.remote.world.geometry import Point
from gymcraft.rules.ids import full

_NOWHERE = (math.nan, math.nan, math.nan)
_UNKNOWN = Location("", _NOWHERE, math.nan, math.nan)
_SCALES = {OVERWORLD: 1, "minecraft:the_end": 1, "minecraft:the_nether": 8}
_COORDINATE = re.compile(r"([~^]?)(-?(?:\d{1,20}\.?\d*|\.\d+))?", re.ASCII)
_MOST_SPOTS = 256


class Spot(NamedTuple):
    dimension: str
    position: Point
    yaw: float
    pitch: float
    player: str  # whom `@s` means
    is_at_eyes: bool = False

    @property
    def anchor(self) -> Point:
        """The eyes' height depends on the pose."""
        x, y, z = self.position
        return x, math.nan if self.is_at_eyes else y, z

    def point(self, words: list[str], centred: bool = False) -> Point:
        parts = [_coordinate(word) for word in words]
        if len(parts) != 3:
            raise BadInputError("its coordinates are incomplete")
        if all(mark == "^" for mark, _ in parts):
            return self._along_gaze(*(value for _, value in parts))
        x, y, z = (
            value + (base if mark else 0.5 * (centred and axis != 1 and "." not in words[axis]))
            for axis, ((mark, value), base) in enumerate(zip(parts, self.position, strict=True))
        )
        return x, y, z

    def facing(self, target: Point) -> "Spot":
        dx, dy, dz = (there - here for there, here in zip(target, self.anchor, strict=True))
        yaw, pitch = math.atan2(dz, dx) - math.pi / 2, -math.atan2(dy, math.hypot(dx, dz))
        return self._replace(yaw=math.degrees(yaw), pitch=math.degrees(pitch))

    def _along_gaze(self, left: float, up: float, ahead: float) -> Point:
        (x, y, z), yaw, pitch = self.anchor, math.radians(self.yaw), math.radians(self.pitch)
        level, rise = (
            ahead * math.cos(pitch) + up * math.sin(pitch),
            up * math.cos(pitch) - ahead * math.sin(pitch),
        )
        sin, cos = math.sin(yaw), math.cos(yaw)
        return x + left * cos - level * sin, y + rise, z + left * sin + level * cos


def spots_of(game: Game, clauses: list[list[str]], player: str, stand: Location | None) -> list[Spot]:
    """Tests are taken to pass. Without a stand the command starts at the spawn, wherever that is."""
    spots = [Spot(*(stand or Location(OVERWORLD, _NOWHERE, 0, 0)), player)]
    for clause in clauses:
        spots = [each for spot in spots for each in _follow(game, spot, clause)]
        if len(spots) > _MOST_SPOTS:
            raise BadInputError(f"it runs in over {_MOST_SPOTS} places")
    return spots


def _follow(game: Game, spot: Spot, clause: list[str]) -> list[Spot]:
    def for_each(selector: str, move: Callable[[Location], Spot]) -> list[Spot]:
        return [
            move(game.world.location(name) if name else _UNKNOWN) for name in _players(game, spot, selector)
        ]

    x, y, z = spot.position
    match clause:
        case ["as", selector]:
            return [spot._replace(player=name) for name in _players(game, spot, selector)]
        case ["on" | "summon", _]:
            return [spot._replace(player="")]
        case ["at", selector]:
            return for_each(selector, lambda stand: Spot(*stand, spot.player, spot.is_at_eyes))
        case ["positioned", "as", selector]:
            return for_each(selector, lambda stand: spot._replace(position=stand.position))
        case ["positioned", "over", _]:
            return [spot._replace(position=(x, math.nan, z))]
        case ["positioned", *words]:
            return [spot._replace(position=spot.point(words, centred=True), is_at_eyes=False)]
        case ["rotated", "as", selector]:
            return for_each(selector, lambda stand: spot._replace(yaw=stand.yaw, pitch=stand.pitch))
        case ["rotated", yaw, pitch]:
            return [spot._replace(yaw=_angle(yaw, spot.yaw), pitch=_angle(pitch, spot.pitch))]
        case ["facing", "entity", selector, anchor]:
            return for_each(selector, lambda stand: spot.facing(Spot(*stand, "", anchor == "eyes").anchor))
        case ["facing", *words]:
            return [spot.facing(spot.point(words, centred=True))]
        case ["align", axes]:
            x, y, z = (
                each // 1 if axis in axes else each for axis, each in zip("xyz", (x, y, z), strict=True)
            )
            return [spot._replace(position=(x, y, z))]
        case ["anchored", anchor]:
            return [spot._replace(is_at_eyes=anchor == "eyes")]
        case ["in", name] if (dimension := full(name)) != spot.dimension:
            scale = _SCALES.get(spot.dimension, math.nan) / _SCALES.get(dimension, math.nan)
            return [spot._replace(dimension=dimension, position=(x * scale, y, z * scale))]
    return [spot]


def _players(game: Game, spot: Spot, selector: str) -> list[str]:
    """Mobs move, and a selector's options may pick anybody, so those give one name that is empty."""
    if selector == "@s":
        return [spot.player]
    online = list(game.world.players())
    if selector == "@a" or (selector == "@p" and len(online) == 1):
        return online
    if selector == "@p":
        stands = {name: game.world.location(name) for name in online}
        # Versions differ in whether a player in another dimension can be the nearest.
        if all(stand.dimension == spot.dimension for stand in stands.values()):
            gaps = sorted((math.dist(stand.position, spot.position), name) for name, stand in stands.items())
            if len(gaps) > 1 and gaps[0][0] < gaps[1][0]:
                return [gaps[0][1]]
    return [next((name for name in online if name.lower() == selector.lower()), "")]


def _coordinate(word: str) -> tuple[str, float]:
    if not word or not (found := _COORDINATE.fullmatch(word)):
        raise BadInputError(f"{word!r:.30} is no coordinate")
    return found[1], float(found[2] or 0)


def _angle(word: str, base: float) -> float:
    mark, value = _coordinate(word)
    return value + base if mark else value
