"""Long journeys: on foot where that works, else by tunnel, stairs and bridge."""

import math
from collections.abc import Callable
from functools import partial
from typing import cast

from gymcraft.agents.block_memory import UNSEEN
from gymcraft.agents.body import Body, Failure, Skill, SkillError, action, pause, target_of, xyz
from gymcraft.agents.skills.digging import (
    breaking,
    can_dig,
    filler,
    filling,
    gleaning,
    humblest_tool,
    plug_leaks,
    seconds_to_dig,
    uses_left,
)
from gymcraft.agents.skills.menus import check_inventory, wielding
from gymcraft.agents.skills.surviving import stay_alive
from gymcraft.agents.skills.tunnel_planner import TunnelPlanner, TunnelStep
from gymcraft.agents.skills.walking import go_to, is_near, walking
from gymcraft.gym.action.components.pick_up_item_pb2 import ProtoPickUpItem
from gymcraft.type_info import ACTION_MOVE_TO, ACTION_PICK_UP_ITEM, ACTION_SET_BLOCK, Action
from gymcraft.util.geometry import Cell, Point, above, flat_distance, underfoot

_LEG = 12  # blocks. The game refuses a longer walk unless it finds the whole way
_STEPS_BETWEEN_WALKS = 8
_CRUMBS_APART = 6
_STRIDES_A_STEP = 2
_FALL_TICKS = 3  # for each block
_WARY = 4.5  # blocks to a monster
_STEPS_PER_BLOCK, _SPARE_STEPS = 5, 60


def travel(body: Body, cell: Cell, within: float = 1.0) -> Skill[None]:
    """Gets the feet to `within` blocks of `cell`. It digs, climbs and bridges where walking fails."""
    yield from journey(body, cell, lambda: math.dist(body.feet, underfoot(cell)) <= within, within)


def approach(body: Body, cell: Cell, within: float) -> Skill[None]:
    """As `go_to`, but outside an arena it makes its own way."""
    if body.memory.in_arena:
        yield from go_to(body, cell, within)
    else:
        yield from journey(body, cell, lambda: is_near(body.feet, cell, within), min(within, 2.0), spare=True)


def journey(
    body: Body, target: Cell, is_over: Callable[[], bool], within: float = 1.0, spare: bool = False
) -> Skill[None]:
    """Heads for `target` until `is_over`. With `spare`, it does not dig the target itself."""
    course = TunnelPlanner(body.memory, target, partial(can_dig, body))
    if spare and target in body.memory.blocks:
        course.barred.add(target)
    yield from _retrace(body, target[1])
    next_walk, nearest = 0.0, flat_distance(body.feet, underfoot(target))
    for step in range(_SPARE_STEPS + int(_STEPS_PER_BLOCK * math.dist(body.cell, target))):
        yield from stay_alive(body)
        if is_over():
            return
        if step >= next_walk and _is_worth_walking(body, target, within):
            yield from _walk(body, target, within)
            if (distance := flat_distance(body.feet, underfoot(target))) > nearest - 1:
                next_walk = math.inf if body.me.in_water else step + _STEPS_BETWEEN_WALKS
            nearest = min(nearest, distance)
        elif not (yield from _advance(body, course)):
            break
    if not is_over():
        raise SkillError(f"cannot get to {target[0]} {target[1]} {target[2]}: no way could be made")


def _retrace(body: Body, height: int) -> Skill[None]:
    """From deep down, the way up is the way that it came."""
    if height - body.cell[1] > _LEG:
        for crumb in list(body.memory.trail)[-_CRUMBS_APART::-_CRUMBS_APART]:
            yield from stay_alive(body)
            if body.cell[1] >= height or not is_underground(body):
                return
            yield from body.attempt(walking(crumb), seconds=_LEG)


def _is_worth_walking(body: Body, target: Cell, within: float) -> bool:
    """A walk ends at any height, so towards what lies under the ground it leads back to the surface."""
    distance, climb = flat_distance(body.feet, underfoot(target)), target[1] - body.cell[1]
    if distance <= within:
        return False
    if (body.me.in_water and climb > -_LEG) or target in body.memory.trail:
        return True
    return not is_underground(body) and climb > -_LEG and distance > -climb


def is_underground(body: Body) -> bool:
    blocks, here = body.memory.blocks, body.cell
    roofs = (blocks.get(above(here, by)) for by in range(2, 8))
    roof = next(filter(None, roofs), None)
    return here[1] < body.home[1] - _LEG or (roof is not None and not roof.endswith(("_leaves", "_log")))


def _walk(body: Body, target: Cell, within: float) -> Skill[None]:
    goal = underfoot(target)
    seconds = 4 + math.dist(body.feet, goal)
    failure = yield from body.attempt(_towards(goal, max(within - 0.2, 0.1)), seconds=seconds)
    if failure and (distance := flat_distance(body.feet, goal)) > _LEG:
        x, y, z = (
            start + (end - start) * _LEG / distance for start, end in zip(body.feet, goal, strict=True)
        )
        yield from body.attempt(_towards((x, y, z), 2.0), seconds=_LEG)


def _towards(point: Point, stop_distance: float) -> Action:
    return action(ACTION_MOVE_TO, **xyz(point), stop_distance=stop_distance)


def _advance(body: Body, course: TunnelPlanner) -> Skill[bool]:
    """One step: into the cell that is ready, if any, then the work on the next. False if there is no way."""
    yield from check_inventory(body)
    block, here = filler(body), body.footing
    course.note_progress(here)
    if (stride := course.next_stride(here, bool(block))) is None:
        return False
    start, is_wary = here, _must_take_care(body)
    for _ in range(1 if is_wary else _STRIDES_A_STEP):
        if not stride.is_ready:
            break
        is_last = stride.end[1] < here[1] - 1 or course.is_near_end(stride.end)  # it will see more there
        here = stride.end
        course.entered[here] += 1
        if is_last or not (stride := course.next_stride(here, bool(block))):
            stride = TunnelStep(here)
            break
    moves = [walking(here)] if here != start else []
    if not stride.dig:  # a walk ends in mid-air
        moves += pause(_FALL_TICKS * (start[1] - here[1]))
    dig = stride.dig[:1] if is_wary else (*course.beyond(here, stride), *stride.dig)
    course.worked[stride.end] += not stride.is_ready
    if failure := (yield from _work(body, moves, stride._replace(dig=dig))):
        _learn(body, course, failure)
    yield from plug_leaks(body, dig)
    if _is_lava_coming(body):  # it has run out of plugs
        yield from body.attempt(walking(list(body.memory.trail)[-_CRUMBS_APART:][0]), seconds=3)
    return True


def _work(body: Body, moves: list[Action], stride: TunnelStep) -> Skill[Failure | None]:
    if not stride.dig:
        building = [filling(stride.floor, block)] if stride.floor and (block := filler(body)) else []
        return (yield from body.attempt(*gleaning(body), *moves, *building, seconds=3))
    tool = humblest_tool(body, stride.dig)
    cells = stride.dig[: uses_left(body, tool)]
    actions = *wielding(body.book, body.inventory, (tool,)), *gleaning(body), *moves, *map(breaking, cells)
    return (yield from body.attempt(*actions, seconds=seconds_to_dig(body, cells, tool)))


def _is_lava_coming(body: Body) -> bool:
    here = body.cell
    return any(cell[1] >= here[1] for cell in body.memory.lava_near(here, 2))


def _must_take_care(body: Body) -> bool:
    """Lava or a monster may be behind the next block, and a batch goes on whatever it lets in."""
    return math.dist(body.cell, body.memory.last_lava) < 2 * _WARY or any(
        mob.hostile and mob.distance < _WARY for mob in body.mobs()
    )


def _learn(body: Body, course: TunnelPlanner, failure: Failure) -> None:
    kind, why = failure.component_id, failure.description
    if kind == ACTION_PICK_UP_ITEM:
        body.abandoned_items.add(cast(ProtoPickUpItem, failure.action["payload"]).entity_id)
    elif kind == ACTION_SET_BLOCK and "occupied" in why:
        body.memory.blocks.setdefault(target_of(failure.action), UNSEEN)
    elif kind in (ACTION_MOVE_TO, ACTION_SET_BLOCK) or "unbreakable" in why:
        course.barred.add(target_of(failure.action))
