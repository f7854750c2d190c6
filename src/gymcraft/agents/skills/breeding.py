"""Breeding animals."""

import math
from itertools import combinations

from gymcraft.agents.body import Body, Skill, SkillError, position_of
from gymcraft.agents.skills.fighting import mob_with_id
from gymcraft.agents.skills.hunting import find_mob
from gymcraft.agents.skills.menus import check_inventory, equip
from gymcraft.agents.skills.surviving import wait
from gymcraft.agents.skills.travelling import travel
from gymcraft.agents.skills.using import go_to_mob, living_mob, use_item
from gymcraft.agents.skills.walking import move_action
from gymcraft.rules.ids import full_name, short
from gymcraft.util.geometry import bottom_centre

_TOGETHER = 5.0  # blocks between two animals that will find each other
_FOLLOWING = 5.0  # blocks to an animal that keeps up
_LEADING_STEPS = 60
_PAUSE, _MATING_PAUSES = 20, 15


def breed(body: Body, animal: str) -> Skill[None]:
    """Leads one animal to another with their food, feeds both, and waits for the baby."""
    kind = body.rules.entities[animal].name
    tag = f"{short(kind)}_food"
    if full_name(tag) not in body.rules.items.tags:
        raise SkillError(f"{short(kind)} cannot be bred")
    foods = body.recipes.members(f"#{tag}")
    held = (yield from check_inventory(body)).counts
    if (lacking := 2 - sum(held[food] for food in foods)) > 0:
        raise SkillError(f"cannot breed {short(kind)}: missing {lacking} {short(foods[0])}")
    pair = yield from _find_pair(body, kind)
    yield from equip(body, f"#{tag}")
    yield from _lead(body, *pair)
    before = set(body.last_seen)
    for entity_id in pair:
        yield from use_item(body, f"#{tag}", entity_id=entity_id)
    for _ in range(_MATING_PAUSES):
        yield from wait(body, _PAUSE)
        if any(
            mob.entity_type == kind and mob.entity_id not in before and mob.distance < 2 * _TOGETHER
            for mob in body.mobs()
        ):
            return
    raise SkillError(f"two {short(kind)} were fed, but they did not meet")


def _find_pair(body: Body, kind: str) -> Skill[tuple[int, int]]:
    """The two that are nearest to each other, of those that the agent has seen."""
    while len(known := {key: cell for key, (each, cell) in body.last_seen.items() if each == kind}) < 2:
        if not (yield from find_mob(body, [kind], skip=known)):
            raise SkillError(f"found only {len(known)} of 2 {short(kind)}")
    pair = min(combinations(known, 2), key=lambda pair: math.dist(known[pair[0]], known[pair[1]]))
    first, second = sorted(pair, key=lambda key: math.dist(known[key], body.cell))
    if not mob_with_id(body, first):
        yield from travel(body, known[first], _FOLLOWING)
    return first, second


def _lead(body: Body, follower: int, mate: int) -> Skill[None]:
    """An animal follows the food in the agent's hand, but more slowly than the agent walks."""
    for _ in range(_LEADING_STEPS):
        animal = living_mob(body, follower)
        if mate not in body.last_seen:
            break
        goal = body.last_seen[mate][1]
        if animal.distance > _FOLLOWING + 3:
            yield from go_to_mob(body, follower, 3.0)
        elif mob_with_id(body, mate) and math.dist(position_of(animal), goal) <= _TOGETHER:
            return
        elif animal.distance <= _FOLLOWING:
            yield from body.attempt(move_action(bottom_centre(goal), 1.0), seconds=0.6)
        yield from wait(body, _PAUSE // 2)
    raise SkillError("the two animals cannot be brought together")
