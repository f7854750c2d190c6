"""Hiding from monsters in a hole with a lid."""

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.skills.digging import open_sides, wall_in
from gymcraft.agents.skills.travelling import travel_until

_DEPTH = 4
_TRIES = 6


def shelter(body: Body) -> Skill[None]:
    """Digs in, and closes every side with what the digging gave."""
    for _ in range(_TRIES):
        if not open_sides(body) or (yield from wall_in(body)):
            return
        yield from _dig_down(body)
    raise SkillError("no hole could be closed")


def _dig_down(body: Body) -> Skill[None]:
    x, y, z = body.standing_cell
    inwards = _DEPTH if x <= body.home[0] else -_DEPTH  # away from the world's edge
    yield from travel_until(body, (x + inwards, y - _DEPTH, z), lambda: body.cell[1] <= y - _DEPTH)
