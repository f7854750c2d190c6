"""Notices danger during a command, so that an agent which must stay alive by itself gets the turn."""

from gymcraft.agents.body import Body
from gymcraft.agents.skills.fighting import can_come
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.rules.ids import short

_CLOSE = 7.0  # blocks
_SERIOUS_DAMAGE = 1.0  # more than this in a step, or any at low health, stops a command
_LOW_HEALTH = 10


class DangerWatch:
    """Monsters that are close when the command begins do not stop it, so the agent can flee or dig in."""

    def __init__(self, body: Body) -> None:
        self._body, self._health = body, body.me.health
        self._known = {mob.entity_id for mob in self._close_monsters()}

    def check(self) -> str:
        """Why the command should stop, if it should."""
        health = self._body.me.health
        lost, self._health = self._health - health, health
        if lost > _SERIOUS_DAMAGE or (lost > 0 and health <= _LOW_HEALTH):
            return "you were hurt"
        for mob in self._close_monsters():
            if mob.entity_id not in self._known:
                return f"{short(mob.entity_type)} id {mob.entity_id} came close"
        return ""

    def _close_monsters(self) -> list[ProtoEntityView]:
        body = self._body
        return [mob for mob in body.mobs() if mob.hostile and mob.distance <= _CLOSE and can_come(body, mob)]
