"""Hiding from monsters in a hole with a lid."""

from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.memory import Cell, above, beside
from gymcraft.agents.skills.digging import filler, filling, gleaning
from gymcraft.agents.skills.menus import check_inventory
from gymcraft.agents.skills.travelling import journey
from gymcraft.agents.skills.walking import walking

_DEPTH = 4
_TRIES = 6


def shelter(body: Body) -> Skill[None]:
    """Digs in, and closes every side with what the digging gave."""
    for attempt in range(_TRIES):
        yield from check_inventory(body)
        if not (gaps := _gaps(body)):
            return
        if not filler(body) or len(gaps) > _DEPTH or attempt >= _TRIES // 2:
            yield from _burrow(body)
        yield from body.attempt(walking(body.footing, stop_distance=0.05), *gleaning(body))
        while (gaps := _gaps(body)) and (block := filler(body)):
            if (yield from body.attempt(filling(gaps[0], block))):
                break
    if _gaps(body):
        raise SkillError("no hole could be closed")


def _burrow(body: Body) -> Skill[None]:
    x, y, z = body.footing
    yield from journey(body, (x + _DEPTH, y - _DEPTH, z), lambda: body.cell[1] <= y - _DEPTH)


def _gaps(body: Body) -> list[Cell]:
    here = body.footing
    walls = (above(here, -1), *beside(here), *beside(above(here)), above(here, 2))
    return [cell for cell in walls if cell not in body.memory.blocks]
