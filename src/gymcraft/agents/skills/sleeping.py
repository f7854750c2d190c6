"""Placing a bed, and sleeping in it."""

import math

from gymcraft.agents.block_kinds import tagged
from gymcraft.agents.body import Body, Skill, SkillError
from gymcraft.agents.skills.menus import check_inventory, right_click_action
from gymcraft.agents.skills.placing import NEARBY, place
from gymcraft.agents.skills.travelling import approach
from gymcraft.agents.skills.walking import watch

_BED_REACH = 1.5
_LONGEST_NIGHT = 600  # seconds


def sleep(body: Body) -> Skill[None]:
    """Sleeps in the nearest bed, or in one that the agent carries if the nearest is far away."""
    held = (yield from check_inventory(body)).counts
    has_bed = any(held[bed] for bed in body.recipes.members("#beds"))
    if not has_bed:
        yield from watch(body, tagged("beds"))
    beds = sorted(body.memory.find(tagged("beds")))
    bed = min(beds, key=lambda cell: math.dist(cell, body.cell), default=None)
    if bed is None and not has_bed:
        raise SkillError("cannot sleep: missing 1 #beds")
    if bed is None or (has_bed and math.dist(bed, body.cell) > NEARBY):
        bed = yield from place(body, "#beds")
    yield from approach(body, bed, _BED_REACH)
    yield from check_inventory(body)
    if failure := (yield from body.attempt(right_click_action(body, bed), seconds=_LONGEST_NIGHT)):
        if failure.description.endswith(("obstructed", "did not accept target")):  # or it is gone
            body.memory.blacklist(bed)
        raise SkillError(f"cannot sleep: {failure.description.removeprefix('use item failed: ')}")
