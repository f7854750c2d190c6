"""Guesses what has hurt the agent, since the protocol does not say."""

from collections.abc import Sequence

from gymcraft.agents.body import Body, eye_above
from gymcraft.agents.planning.heuristics import CREEPER, FALLING_BLOCKS, SKELETON
from gymcraft.agents.skills.fighting import can_come, mob_with_id
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.rules.ids import short
from gymcraft.util.geometry import above, beside, cell_of

_MELEE_RANGE, _BLAST_RANGE, _ARROW_RANGE, _LAVA_RANGE = 4, 10, 16, 8
_SAFE_FALL = 3


def likely_cause(body: Body, mobs_before: Sequence[ProtoEntityView], height_before: float) -> str:
    """For the damage of the latest step. Empty if nothing in the observations explains it."""
    memory, head = body.memory, cell_of(eye_above(body.feet))
    if body.me.in_lava:
        return "lava"
    if memory.blocks.get(head) in FALLING_BLOCKS:
        return "suffocation"
    for mob in mobs_before:
        if (
            mob.entity_type == CREEPER
            and mob.distance <= _BLAST_RANGE
            and not mob_with_id(body, mob.entity_id)
        ):
            return "a creeper's blast"
    # A monster that was there before the step may have been killed in it.
    monsters = [mob for mob in (*body.mobs(), *mobs_before) if mob.hostile and mob.entity_type != CREEPER]
    for mob in sorted(monsters, key=lambda mob: mob.distance):
        reach = _ARROW_RANGE if mob.entity_type == SKELETON else _MELEE_RANGE
        if mob.distance <= reach and can_come(body, mob):
            return f"{short(mob.entity_type)} id {mob.entity_id}"
    if body.me.in_water and memory.is_wet(above(head)):
        return "drowning"
    if height_before - body.feet[1] > _SAFE_FALL:
        return "a fall"
    if any(
        memory.blocks.get(cell) == "minecraft:cactus" for cell in (above(body.cell, -1), *beside(body.cell))
    ):
        return "a cactus"
    if body.food == 0:
        return "starvation"
    return "burning" if memory.lava_near(body.cell, _LAVA_RANGE) else ""
