"""Walking, placing, using, eating, fighting and collecting, each where or on what the model says."""

import math
from collections.abc import Mapping
from contextlib import suppress

from gymcraft.agents import skills
from gymcraft.agents.body import Body, NotOfferedError, Skill, SkillError, coordinates
from gymcraft.agents.skills.footpaths import MAX_SEARCH
from gymcraft.agents.skills.gathering import pick_up
from gymcraft.agents.skills.hunting import kill
from gymcraft.agents.skills.menus import held_item
from gymcraft.agents.skills.travelling import check_way_is_known
from gymcraft.agents.skills.using import living_mob
from gymcraft.agents.skills.walking import REACH, check_in_world, is_underground
from gymcraft.agents.text.assisted.tunnels import walk_and_mend
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell, bottom_centre, flat_distance

ANY = "any"  # in place of an item

_NEAR_ENOUGH = 2.0  # blocks, measured horizontally


def walk(body: Body, x: int, y: int, z: int) -> Skill[str]:
    """Outdoors, above or below the cell is near enough, since the model may not know the ground's height."""
    cell = x, y, z
    check_in_world(body, cell)
    is_inside = is_underground(body) and not body.memory.in_arena
    if (body.memory.can_stand(cell) or cell in body.memory.tunnel_steps) and (
        yield from _by_known_floor(body, cell, 0)
    ):
        return ""
    is_block = cell in body.memory.blocks
    if (is_inside or is_block) and (yield from _by_known_floor(body, cell, _NEAR_ENOUGH)):
        return f"you got as near as {coordinates(body.standing_cell)}"
    check_way_is_known(body, cell)
    digs_paths, body.digs_paths = body.digs_paths, False
    try:
        yield from skills.travel(body, cell, _NEAR_ENOUGH if is_block else 0.5)
    except SkillError:
        if flat_distance(body.feet, bottom_centre(cell)) > _NEAR_ENOUGH:
            raise
        return f"you got as near as {coordinates(body.standing_cell)}"
    finally:
        body.digs_paths = digs_paths
    return ""


def _by_known_floor(body: Body, cell: Cell, within: float) -> Skill[bool]:
    return walk_and_mend(body, lambda spot: math.dist(spot, cell) <= within, MAX_SEARCH)


def place(body: Body, block: str, at: Mapping[str, int] | None = None) -> Skill[str]:
    cell = yield from skills.place(body, block, _cell(at))
    return "" if at else f"at {coordinates(cell)}"


def use(
    body: Body, item: str, block: Mapping[str, int] | None = None, entity: Mapping[str, int] | None = None
) -> Skill[None]:
    """It picks up what that makes a mob drop, such as wool."""
    before = {stack.entity_id for stack in body.dropped_items()}
    yield from skills.use_item(body, item, _cell(block), entity["entity_id"] if entity else None)
    drops = [stack.entity_id for stack in body.dropped_items(within=REACH) if stack.entity_id not in before]
    if entity and drops:
        with suppress(SkillError):  # the result says what was got
            yield from pick_up(body, drops)


def eat(body: Body, food: str) -> Skill[None]:
    if food == ANY:
        if not (yield from skills.eat(body)):
            raise SkillError("you have no food, or are full")
    elif body.rules.items[item := (yield from held_item(body, food))].food:
        yield from skills.use_item(body, item)
    else:
        raise SkillError(f"{short(item)} is not food")


def fight(body: Body, entity_id: int) -> Skill[str]:
    mob = living_mob(body, entity_id)
    try:
        is_dead = yield from kill(body, mob, retreat_at=0)  # when to retreat is the model's decision
    except NotOfferedError:
        raise
    except SkillError:
        if any(each.entity_id == entity_id for each in body.mobs()):
            raise
        return "its drops are out of reach"
    if not is_dead:
        raise SkillError("it cannot be got at")
    return ""


def collect(body: Body, item: str) -> Skill[None]:
    if item != ANY:
        yield from skills.collect(body, item)
    elif stacks := body.dropped_items():
        yield from pick_up(body, [stack.entity_id for stack in stacks])
    else:
        raise SkillError("no dropped item is in sight")


def _cell(fields: Mapping[str, int] | None) -> Cell | None:
    return (fields["x"], fields["y"], fields["z"]) if fields else None
