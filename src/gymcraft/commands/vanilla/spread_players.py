"""`spreadplayers`."""

import math

import numpy as np

from gymcraft.commands.data.nbt_values import java_number, to_float32
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command
from gymcraft.jit.structs import as_array
from gymcraft.util.types import Array
from gymcraft.world.command_kernels import random_float, teleport
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity
from gymcraft.world.tables import schema

_KEY = "commands.spreadplayers"
_BUILD_HEIGHTS = range(-64, 320)
_RANDOM_TRIES = 8


@command(
    "spreadplayers <center:flat_point> <spreadDistance=distance:float:0> <maxRange=reach:float:1>"
    " [under <maxHeight:int>] <respectTeams:bool> <targets:entities>"
)
def spread(
    source: CommandSourceStack,
    center: tuple[float, float],
    distance: float,
    reach: float,
    respect_teams: bool,
    targets: list[Entity],
    max_height: int = _BUILD_HEIGHTS.stop,
) -> int:
    """It uses only the part of the range that is in the world."""
    if max_height < _BUILD_HEIGHTS.start:
        raise CommandError(f"{_KEY}.failed.invalid.height", max_height, _BUILD_HEIGHTS.start)
    groups: dict[object, list[Entity]] = {}
    for entity in targets:
        team = source.console.team_of(entity) if entity.player else None
        groups.setdefault((team and team["name"]) if respect_teams else entity.id, []).append(entity)
    kind = "teams" if respect_teams else "entities"
    shown = len(groups), *(java_number(to_float32(each)) for each in center)
    places = _safe_places(source.level, center, reach, max_height)
    if not (chosen := _choose(source.level, places, len(groups), distance)):
        fitting = max(0, math.isqrt(len(places) // len(groups)) - 1)
        raise CommandError(f"{_KEY}.failed.{kind}", *shown, f"{min(fitting, distance):.2f}")
    for place, group in zip(chosen, groups.values(), strict=True):
        for entity in group:
            teleport(source.level.world, entity, *place)
    source.report(f"{_KEY}.success.{kind}", *shown, f"{_mean_gap(np.array(chosen)):.2f}")
    return len(groups)


def _safe_places(level: Level, center: tuple[float, float], reach: float, max_height: int) -> Array:
    """In each column, the top of the highest block with room above, unless that is fluid or fire."""
    x, y, z = level.corner
    xs = np.flatnonzero(abs(np.arange(level.size[0]) + x + 0.5 - center[0]) <= reach)
    zs = np.flatnonzero(abs(np.arange(level.size[2]) + z + 0.5 - center[1]) <= reach)
    if not (len(xs) and len(zs) and max_height > y):
        return np.empty((0, 3))
    blocks = level.blocks[xs[0] : xs[-1] + 1, :, zs[0] : zs[-1] + 1]
    is_air = blocks == schema.AIR
    is_floor = ~is_air
    is_floor[:, :-1] &= is_air[:, 1:]
    is_floor[:, :-2] &= is_air[:, 2:]
    is_floor = is_floor[:, : max_height - y]
    tops = is_floor.shape[1] - 1 - is_floor[:, ::-1].argmax(axis=1)
    floors = np.take_along_axis(blocks, tops[:, None], axis=1)[:, 0]
    is_fluid = as_array(level.tables.flags)[floors] & (schema.WATER | schema.LAVA) != 0
    is_fire = np.isin(as_array(level.tables.states)["block"][floors], list(level.rules.block_tag("fire")))
    i, k = np.nonzero(is_floor.any(axis=1) & ~is_fluid & ~is_fire)
    return np.stack([xs[i] + x + 0.5, tops[i, k] + y + 1.0, zs[k] + z + 0.5], axis=1)


def _choose(level: Level, places: Array, count: int, distance: float) -> list[list[float]]:
    """Places that are `distance` apart, or none. The last try takes them in order, which packs closest."""
    for is_random in (*[True] * _RANDOM_TRIES, False):
        free, chosen = places, list[list[float]]()
        while len(free) and len(chosen) < count:
            at = int(random_float(level.world) * len(free)) % len(free) if is_random else 0
            chosen.append(free[at].tolist())
            if distance > 0:
                free = free[_squared_gaps(free, free[at]) >= distance * distance]
        if len(chosen) == count:
            return chosen
    return []


def _squared_gaps(places: Array, place: Array) -> Array:
    gaps: Array = (places[:, 0] - place[0]) ** 2 + (places[:, 2] - place[2]) ** 2
    return gaps


def _mean_gap(places: Array) -> float:
    """The mean distance from a place to its nearest neighbour."""
    if len(places) < 2:
        return 0.0
    return sum(math.sqrt(np.partition(_squared_gaps(places, each), 1)[1]) for each in places) / len(places)
