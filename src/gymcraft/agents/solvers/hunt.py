"""Kills mobs of a kind, the nearest first."""

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, perform
from gymcraft.agents.game import Game, Turns
from gymcraft.agents.skills.fighting import nearest_mob
from gymcraft.agents.skills.prospecting import search_at_height
from gymcraft.agents.solvers.obtain import FOR_THE_GOAL
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.rules.ids import short
from gymcraft.util.geometry import cell_of

_STRIKING_RANGE = 2.0


def kill(game: Game, body: Body) -> Turns:
    """Continues until the task ends the episode, since observations do not show who made a kill."""
    kind = body.rules.entities[game.info["goal"]["kill"]].name
    while True:
        if mob := nearest_mob(body, kind):
            yield from perform(game, _hunt(body, mob), f"Fight {short(kind)}", FOR_THE_GOAL)
        else:
            search = search_at_height(body, None, lambda: bool(nearest_mob(body, kind)))
            if not (yield from perform(game, search, f"Search for a {short(kind)}", FOR_THE_GOAL)):
                return f"no {short(kind)} is left to find"


def _hunt(body: Body, mob: ProtoEntityView) -> Skill[None]:
    if not (yield from skills.fight(body, mob.entity_id)):
        now = next(each for each in body.mobs() if each.entity_id == mob.entity_id)
        yield from skills.travel(body, cell_of((now.x, now.y, now.z)), _STRIKING_RANGE)
