"""The achievements of the night: monsters, what they drop, and sleep."""

from collections.abc import Callable
from contextlib import suppress

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError, action
from gymcraft.agents.skills.gathering import pick_up
from gymcraft.agents.skills.hunting import kill, mob_in_sight
from gymcraft.agents.skills.prospecting import search_at_height
from gymcraft.agents.skills.travelling import go_to_surface
from gymcraft.agents.skills.using import go_to_mob, living_mob
from gymcraft.agents.solvers.survival import farm
from gymcraft.agents.solvers.survival.survivor import Play, Survivor
from gymcraft.rules.ids import full_name, short
from gymcraft.type_info import ACTION_ATTACK_ONCE

_MONSTERS = tuple(map(full_name, ("zombie", "skeleton", "spider")))
_LOOT = tuple(map(full_name, ("string", "bone", "arrow", "rotten_flesh")))
_LOOT_RANGE = 10  # blocks
_HUNTING_TIME = range(12_800, 23_400)  # times of day
_LAST_CALL = 22_000  # the time of day at which it goes to bed, whatever is left to hunt
_NEEDS_MONSTERS = ("kill_zombie", "kill_skeleton", "kill_spider", "make_bow", "make_bone_meal")
_ARROW_DAMAGE = 6  # at the least
_PANIC_TICKS = 120
_BONES_FOR_BREAD = 3
_PAUSE = 20  # ticks
_SHUN_TICKS = 600  # for a monster that could not be reached


def is_hunting_time(survivor: Survivor) -> bool:
    return survivor.is_fit_to_fight and survivor.body.time_of_day in _HUNTING_TIME


def is_short_of_bones(survivor: Survivor) -> bool:
    has_enough = (
        survivor.count("bread")
        or survivor.count("bone") + survivor.count("bone_meal") // 3 >= _BONES_FOR_BREAD
    )
    return is_hunting_time(survivor) and not has_enough


def hunt_monsters(survivor: Survivor) -> Play[None]:
    """One step of the hunt: picks up loot, kills a monster, or walks on to look for one."""
    body = survivor.body
    yield from survivor.do(go_to_surface(body), "Climb to the surface")

    def shunned() -> list[int]:
        return [key for key, until in body.ignored_mobs.items() if until > body.tick]

    def is_search_over() -> bool:
        return bool(_loot(body) or mob_in_sight(body, _MONSTERS, shunned())) or not survivor.is_fit_to_fight

    if loot := _loot(body):
        with suppress(SkillError):  # the skill gives up on a stack that it cannot get
            yield from survivor.do(pick_up(body, loot), "Collect loot")
    elif monster := mob_in_sight(body, _MONSTERS, shunned()):
        if not (yield from survivor.do(kill(body, monster), f"Hunt {short(monster.entity_type)}")):
            body.ignored_mobs[monster.entity_id] = body.tick + _SHUN_TICKS
    else:
        yield from survivor.do(_patrol(body, is_search_over), "Search for monsters")


def _loot(body: Body) -> list[int]:
    stacks = [each for each in body.dropped_items(_LOOT_RANGE) if abs(each.y - body.feet[1]) <= 4]
    return [each.entity_id for each in stacks if each.item.item_id in _LOOT]


def _patrol(body: Body, is_over: Callable[[], bool]) -> Skill[None]:
    start = body.cell
    yield from search_at_height(body, None, is_over)
    if body.cell == start:
        yield from skills.wait(body, _PAUSE)


def is_bedtime(survivor: Survivor) -> bool:
    """Sleep ends the night, so it comes after the hunt."""
    body = survivor.body
    has_hunted = survivor.has_reached(*_NEEDS_MONSTERS) and not is_short_of_bones(survivor)
    return body.is_night and farm.has_bed(survivor) and (has_hunted or body.time_of_day >= _LAST_CALL)


def sleep(survivor: Survivor) -> Play[None]:
    yield from survivor.do(go_to_surface(survivor.body), "Climb to the surface")  # a tunnel has no room
    yield from survivor.do(skills.sleep(survivor.body), "Sleep")


def has_bow_and_arrows(survivor: Survivor) -> bool:
    return survivor.count("bow") > 0 and survivor.count("arrow") > 0


def kill_with_bow(survivor: Survivor) -> Play[None]:
    """Shoots an animal from close by, where one arrow is enough."""
    body = survivor.body
    yield from survivor.get("arrow")
    yield from survivor.do(go_to_surface(body), "Climb to the surface")
    prey = yield from farm.find_prey(survivor)
    yield from survivor.do(_weaken(body, prey.entity_id), f"Go to the {short(prey.entity_type)}")
    yield from survivor.do(skills.shoot(body, prey.entity_id), f"Shoot the {short(prey.entity_type)}")


def _weaken(body: Body, entity_id: int) -> Skill[None]:
    """Ends beside the animal. One hit with a sword leaves any larger than a chicken alive, but only just."""
    yield from go_to_mob(body, entity_id, 2.0)
    if living_mob(body, entity_id).health > _ARROW_DAMAGE:
        yield from skills.equip(body, "#swords")
        yield from body.do(action(ACTION_ATTACK_ONCE, target_entity_id=entity_id))
        yield from skills.wait(body, _PANIC_TICKS)
        yield from go_to_mob(body, entity_id, 2.0)
