"""Hiding from monsters in a hole with a lid."""

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.skills.digging import gaps, wall_in
from gymcraft.agents.skills.travelling import journey

_DEPTH = 4
_TRIES = 6


def shelter(body: Body) -> Skill[None]:
    """Digs in, and closes every side with what the digging gave."""
    for _ in range(_TRIES):
        if not gaps(body) or (yield from wall_in(body)):
            return
        yield from _burrow(body)
    raise SkillError("no hole could be closed")


def _burrow(body: Body) -> Skill[None]:
    x, y, z = body.footing
    yield from journey(body, (x + _DEPTH, y - _DEPTH, z), lambda: body.cell[1] <= y - _DEPTH)
