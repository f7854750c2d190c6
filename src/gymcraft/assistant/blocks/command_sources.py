"""Evaluates the clauses of `execute` to find where a command runs. Unknown values are NaN or empty."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from gymcraft.formats.commands.coordinates import Coordinates, Rotation
from gymcraft.formats.commands.selectors import Selector
from gymcraft.formats.commands.source import OVERWORLD, CommandSource, Location
from gymcraft.formats.commands.syntax import Clause
from gymcraft.remote.blocks.probing import world_height
from gymcraft.remote.game import RemoteGame
from gymcraft.remote.interfaces import CommandRequest
from gymcraft.remote.world.height_map import height_above
from gymcraft.util.errors import BadInputError
from gymcraft.util.geometry import cell_of

MAX_SOURCES = 256

_NOWHERE = (math.nan, math.nan, math.nan)
_EYE_HEIGHT = 1.62


class Surroundings:
    """The game state that `execute` clauses need. Each player's location is queried only once."""

    def __init__(self, game: RemoteGame) -> None:
        self._game, self._world, self._locations = game, game.world, dict[str, Location]()

    @cached_property
    def player_names(self) -> list[str]:
        return list(self._world.players())

    def location(self, name: str) -> Location:
        if name not in self._locations:
            self._locations[name] = self._world.location(name)
        return self._locations[name]

    def height(self, dimension: str, x: float, z: float, heightmap: str) -> float:
        if not dimension or math.isnan(x + z):
            return math.nan
        probe, (column_x, _, column_z) = self._game.probe(dimension), cell_of((x, 0, z))
        low, _ = world_height(probe, column_x, column_z)
        return height_above(probe, column_x, column_z, low, heightmap)


@dataclass(frozen=True)
class PlayerSource(CommandSource):
    """Its entity is a player's name, or None for any entity that cannot be named beforehand."""

    dimension: str
    position: tuple[float, float, float]
    yaw: float
    pitch: float
    player: str | None
    world: Surroundings = field(compare=False)
    is_at_eyes: bool = False

    @property
    def entity(self) -> str | None:
        return self.player

    @property
    def location(self) -> Location:
        return Location(self.dimension, self.position, self.yaw, self.pitch)

    def with_entity(self, entity: str | None) -> Self:
        return self.replace(player=entity)

    def location_of(self, entity: str | None) -> Location:
        return self.world.location(entity) if entity else Location("", _NOWHERE, math.nan, math.nan)

    def eye_height_of(self, entity: str | None) -> float:
        return _EYE_HEIGHT if entity else math.nan

    def as_sent(self) -> Self:
        """Rounded as in `Location.clauses`, which could otherwise name the next block."""
        position = tuple(round(each, 6) for each in self.position)
        return self.replace(position=position, yaw=round(self.yaw, 4), pitch=round(self.pitch, 4))


def sources_of(request: CommandRequest, world: Surroundings) -> list[PlayerSource]:
    """Assumes that conditions pass. With no location, starts at the spawn, whose position is unknown."""
    start = request.location or Location(OVERWORLD, _NOWHERE, 0, 0)
    sources = [PlayerSource(*start, request.player or None, world).as_sent()]
    for clause in request.command.clauses:
        sources = [each for source in sources for each in _follow(source, clause)]
        if len(sources) > MAX_SOURCES:
            raise BadInputError(f"it runs in over {MAX_SOURCES} places")
    return sources


def _follow(source: PlayerSource, clause: Clause) -> list[PlayerSource]:
    def resolve(value: Any) -> Any:
        if isinstance(value, Selector):
            return _select(source, value)
        return value.resolve(source) if isinstance(value, Coordinates | Rotation) else value

    if heightmap := clause.arguments.get("heightmap"):
        x, _, z = source.position
        return [source.replace(position=(x, source.world.height(source.dimension, x, z, heightmap), z))]
    arguments = {name: resolve(value) for name, value in clause.arguments.items()}
    sources: list[PlayerSource] = clause.apply(source, **arguments)
    return sources


def _select(source: PlayerSource, selector: Selector) -> list[str | None]:
    """Mobs move, and a selector's options may pick anybody, so those give one unknown entity."""
    world = source.world
    if selector.kind == "s":
        return [source.player]
    if selector.text == "@a" or (selector.text == "@p" and len(world.player_names) == 1):
        return list(world.player_names)
    if selector.text == "@p":
        locations = {name: world.location(name) for name in world.player_names}
        # Versions differ in whether a player in another dimension can be the nearest.
        if all(each.dimension == source.dimension for each in locations.values()):
            gaps = sorted((math.dist(at.position, source.position), name) for name, at in locations.items())
            if len(gaps) > 1 and gaps[0][0] < gaps[1][0]:
                return [gaps[0][1]]
    return [next((name for name in world.player_names if name.lower() == selector.text.lower()), None)]
