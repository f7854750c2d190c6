"""Searching for blocks outside an arena: on foot on the surface, or by tunnelling at a height."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import product

from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError
from gymcraft.agents.planning.heuristics import habitat
from gymcraft.agents.skills.travelling import go_to_surface, travel_until
from gymcraft.agents.skills.walking import explore, is_underground
from gymcraft.util.geometry import Cell, bottom_centre, flat_distance

_RANGE = 26  # from the start, along x and z
_LOOKOUTS_APART = 13
_TUNNELS_APART = 3  # each shows its two walls


def look_for(body: Body, blocks: Iterable[str], is_over: Callable[[], bool]) -> Skill[bool]:
    """Goes to the next waypoint where `blocks` are likely, or until `is_over`. False if none is left."""
    known = next(filter(None, map(habitat, blocks)), None)
    return (yield from search_at_height(body, known.height if known else None, is_over))


def search_at_height(
    body: Body, height: int | None, is_over: Callable[[], bool], apart: int = _TUNNELS_APART
) -> Skill[bool]:
    """Like `look_for`, in tunnels at `height` and `apart` blocks apart, or on the surface for None."""
    if body.memory.in_arena:
        return (yield from explore(body))
    if height not in body.routes:
        waypoints = _lookouts(body.home) if height is None else _tunnels(body, height, apart)
        body.routes[height] = list(dict.fromkeys(_within_bounds(body, cell) for cell in waypoints))
    if not (route := body.routes[height]):
        del body.routes[height]  # mobs move and plants grow, so a later search starts again
        return False
    if height is None:
        with suppress(SkillError):
            yield from go_to_surface(body)
    target = min(route, key=lambda cell: (math.dist(cell, body.feet), cell)) if height is None else route[0]

    def has_arrived() -> bool:
        if height is None:  # a lookout under a hill is of no use
            return flat_distance(body.feet, bottom_centre(target)) <= 4 or is_underground(body)
        return math.dist(body.feet, bottom_centre(target)) <= 2

    try:
        yield from travel_until(body, target, lambda: is_over() or has_arrived(), 3.0)
    except NotOfferedError:
        raise
    except SkillError:
        route.remove(target)
    else:
        if has_arrived():
            route.remove(target)
    return True


def _within_bounds(body: Body, cell: Cell) -> Cell:
    if not body.bounds:
        return cell
    x, y, z = (
        max(low + 2, min(value, high - 2)) for value, low, high in zip(cell, *body.bounds, strict=True)
    )
    return x, y, z


def _lookouts(home: Cell) -> list[Cell]:
    across = range(-_RANGE, _RANGE + 1, _LOOKOUTS_APART)
    return [(home[0] + dx, home[1], home[2] + dz) for dx, dz in product(across, across) if dx or dz]


def _tunnels(body: Body, height: int, apart: int) -> list[Cell]:
    """The corners of a back-and-forth pattern, from the agent's row to the far side, then the near side."""
    (x, _, z), (home_x, _, home_z) = body.cell, body.home
    east, south = 1 if x <= home_x else -1, 1 if z <= home_z else -1
    gap = south * apart
    rows = [*range(z, home_z + south * _RANGE, gap), *range(z - gap, home_z - south * _RANGE, -gap)]
    corners = []
    for row in rows:
        corners += [(home_x - east * _RANGE, height, row), (home_x + east * _RANGE, height, row)]
        east = -east
    return corners[1:]
