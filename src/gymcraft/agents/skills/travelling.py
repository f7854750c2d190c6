"""Long journeys: on foot where that works, else by tunnel, stairs and bridge."""

import math
from collections.abc import Callable
from functools import partial
from typing import cast

from gymcraft.agents.block_memory import UNSEEN
from gymcraft.agents.body import ActionFailure, Body, Skill, SkillError, coordinates, noops, target_of
from gymcraft.agents.planning.heuristics import LAVA
from gymcraft.agents.skills.digging import (
    break_action,
    can_dig,
    cheapest_tool,
    filler,
    pick_up_fillers,
    place_action,
    plug_leaks,
    seconds_to_dig,
    uses_left,
)
from gymcraft.agents.skills.doors import faces_building, go_on_foot, walk_with_doors
from gymcraft.agents.skills.footpaths import MAX_SEARCH, follow, path_into_reach
from gymcraft.agents.skills.menus import check_inventory, equip_actions
from gymcraft.agents.skills.surviving import move_warily, stay_alive
from gymcraft.agents.skills.tunnel_planner import TunnelPlanner, TunnelStep
from gymcraft.agents.skills.walking import check_in_world, is_near, is_underground, walk_action
from gymcraft.gym.action.components.pick_up_item_pb2 import ProtoPickUpItem
from gymcraft.rules.ids import short
from gymcraft.type_info import ACTION_MOVE_TO, ACTION_PICK_UP_ITEM, ACTION_SET_BLOCK, Action
from gymcraft.util.geometry import Cell, Point, above, bottom_centre, flat_distance

_MAX_WALK = 12  # blocks. The game refuses a longer walk unless it finds the whole way
_STEPS_BETWEEN_WALKS = 8
_TRAIL_SPACING = 6
_RETRACE_SECONDS = 120
_FOLLOW_RANGE = 17  # blocks, beyond which that refusal is certain
_LEG_SECONDS, _SPARE_LEGS, _MAX_DETOUR_LEGS = 2, 3, 2
_DOOR_SEARCHES = 2  # in one trip
_ARENA_TOLERANCE = 1.5  # blocks, since a walk there ends only on floor that has been seen
_MOVES_PER_STEP = 2
_FALL_TICKS = 3  # for each block
_DANGER_RANGE = 4.5  # blocks to a monster
_STEPS_PER_BLOCK, _SPARE_STEPS = 5, 60


def travel(body: Body, cell: Cell, within: float = 1.0) -> Skill[None]:
    """Gets the feet to `within` blocks of `cell`. It digs, climbs and bridges where walking fails."""
    _check_destination(body, cell, within)
    if body.memory.in_arena:
        yield from go_on_foot(body, cell, max(within, _ARENA_TOLERANCE))
    else:
        yield from travel_until(
            body, cell, lambda: math.dist(body.feet, bottom_centre(cell)) <= within, within
        )


def _check_destination(body: Body, cell: Cell, within: float) -> None:
    check_in_world(body, cell)
    if body.bounds and cell[1] + within <= body.bounds[0][1] + 1:
        raise SkillError(f"{coordinates(cell)} is in the bedrock at the bottom of the world")
    block = body.rules.blocks.get(body.memory.blocks.get(above(cell, math.floor(within)), ""))
    if block and block.hardness < 0:
        raise SkillError(f"{coordinates(cell)} is in {short(block.name)}, which cannot be broken")
    if body.memory.fluids.get(cell) == LAVA:
        raise SkillError(f"{coordinates(cell)} is in lava")


def approach(body: Body, cell: Cell, within: float) -> Skill[None]:
    """Like `go_to`, but it opens doors, and outside an arena it also digs and builds."""
    if body.memory.in_arena:
        yield from go_on_foot(body, cell, within)
    elif body.digs_paths:
        yield from travel_until(
            body, cell, lambda: is_near(body.feet, cell, within), min(within, 2.0), spare=True
        )
    elif not is_near(body.feet, cell, within):
        if path := path_into_reach(body, cell, within, MAX_SEARCH):
            yield from follow(body, path)
        else:
            check_way_is_known(body, cell)
        yield from go_on_foot(body, cell, within)


def check_way_is_known(body: Body, cell: Cell) -> None:
    """For a cell that no known floor leads to. Underground, `move_to` is trusted only with a short walk."""
    if body.memory.in_arena or body.me.in_water or not is_underground(body):
        return
    if flat_distance(body.cell, cell) > _MAX_WALK or abs(body.cell[1] - cell[1]) > _MAX_WALK / 2:
        raise SkillError(f"you know no way on foot to {coordinates(cell)}, so dig towards it")


def walk_directly(
    body: Body, goal: Point, stop_distance: float, is_over: Callable[[], bool] = lambda: False
) -> Skill[bool]:
    """A `move_to` that gives up once it stops getting nearer. Returns whether it arrived.

    With no whole path to a near goal, `move_to` would go any way round to get a little nearer.
    """
    nearest, detours = flat_distance(body.feet, goal), 0
    for _ in range(_SPARE_LEGS + int(nearest / _LEG_SECONDS)):
        failure = yield from move_warily(body, goal, stop_distance, _LEG_SECONDS, is_over)
        if not (failure and failure.timed_out) or is_over():
            return not failure or is_over()
        if (distance := flat_distance(body.feet, goal)) < nearest - 1:
            nearest, detours = distance, 0
        elif distance <= _FOLLOW_RANGE:  # further off, the game walks only a whole path
            detours += 1
        if detours == _MAX_DETOUR_LEGS:
            break
    return False


def travel_until(
    body: Body, target: Cell, is_over: Callable[[], bool], within: float = 1.0, spare: bool = False
) -> Skill[None]:
    """Heads for `target` until `is_over`. With `spare`, it does not dig the target itself."""
    check_in_world(body, target)
    yield from _retrace(body, target[1], is_over)
    if body.digs_paths:
        yield from _make_way(body, target, is_over, within, spare)
    elif not is_over():
        yield from walk_with_doors(body, partial(_walk_without_detours, body, target, within, is_over))
    if not is_over():
        problem = "no way could be made" if body.digs_paths else "there is no way on foot"
        raise SkillError(f"cannot get to {coordinates(target)}: {problem}")


def go_to_surface(body: Body) -> Skill[None]:
    """Heads for high ground where the agent has been, since there may be a lake straight above it."""
    if not is_underground(body):
        return
    x, _, z = min(_high_ground(body), key=partial(flat_distance, body.feet))
    top = max(body.cell[1], body.home[1]) + _MAX_WALK
    target = x, min(top, body.bounds[1][1]) if body.bounds else top, z
    yield from travel_until(body, target, lambda: not is_underground(body))


def _make_way(
    body: Body, target: Cell, is_over: Callable[[], bool], within: float, spare: bool
) -> Skill[None]:
    tunnel = TunnelPlanner(body.memory, target, partial(can_dig, body))
    if spare and target in body.memory.blocks:
        tunnel.forbidden.add(target)
    walk = partial(_walk, body, target, within, is_over)
    next_walk, nearest = 0.0, flat_distance(body.feet, bottom_centre(target))
    searches_left = _DOOR_SEARCHES
    for step in range(_SPARE_STEPS + int(_STEPS_PER_BLOCK * math.dist(body.cell, target))):
        yield from stay_alive(body)
        if is_over() or tunnel.is_hopeless:
            return
        if step >= next_walk and _is_worth_walking(body, target, within):
            yield from walk()
            if (distance := flat_distance(body.feet, bottom_centre(target))) > nearest - 1:
                next_walk = math.inf if body.me.in_water else step + _STEPS_BETWEEN_WALKS
            nearest = min(nearest, distance)
        elif searches_left and _is_stopped_by_building(body, target):
            searches_left -= 1
            yield from walk_with_doors(body, walk)
        elif not (yield from _advance(body, tunnel)):
            return


def _retrace(body: Body, height: int, is_over: Callable[[], bool]) -> Skill[None]:
    """From deep underground, walks back up if a way is open.

    It heads for distant high ground, since such a walk is refused at once unless it finds the whole way.
    """
    if height - body.cell[1] <= _MAX_WALK or not is_underground(body):
        return
    feet = body.feet
    spots = sorted(_high_ground(body), key=partial(flat_distance, feet))
    spot = next((cell for cell in spots if flat_distance(feet, cell) > _FOLLOW_RANGE), spots[-1])

    def is_up() -> bool:
        return is_over() or body.cell[1] >= height or not is_underground(body)

    yield from move_warily(body, bottom_centre(spot), 0.3, _RETRACE_SECONDS, is_up)


def _high_ground(body: Body) -> list[Cell]:
    """The places where the agent has stood no lower than at its start."""
    return [cell for cell in body.memory.trail if cell[1] >= body.home[1]]


def _is_worth_walking(body: Body, target: Cell, within: float) -> bool:
    """`move_to` ignores height, so walking towards an underground target leads back to the surface."""
    distance, climb = flat_distance(body.feet, bottom_centre(target)), target[1] - body.cell[1]
    if distance <= within:
        return False
    if (body.me.in_water and climb > -_MAX_WALK) or target in body.memory.trail:
        return True
    return not is_underground(body) and climb > -_MAX_WALK and distance > -climb


def _is_stopped_by_building(body: Body, target: Cell) -> bool:
    is_level = abs(target[1] - body.cell[1]) < _MAX_WALK
    return is_level and faces_building(body, target) and not is_underground(body)


def _walk(body: Body, target: Cell, within: float, is_over: Callable[[], bool]) -> Skill[bool]:
    """Returns whether the walk reached the target, or ended the trip."""
    goal = bottom_centre(target)
    failure = yield from move_warily(
        body, goal, max(within - 0.2, 0.1), 4 + math.dist(body.feet, goal), is_over
    )
    if failure and flat_distance(body.feet, goal) > _MAX_WALK:
        yield from move_warily(body, _waypoint_towards(body, goal), 2.0, _MAX_WALK, is_over)
    return not failure or is_over()


def _walk_without_detours(
    body: Body, target: Cell, within: float, is_over: Callable[[], bool]
) -> Skill[bool]:
    """Like `_walk`, for an agent that cannot dig its way on from wherever a failed walk ends."""
    goal, start = bottom_centre(target), body.cell
    if (yield from walk_directly(body, goal, max(within - 0.2, 0.1), is_over)):
        return True
    if body.cell == start and flat_distance(body.feet, goal) > _MAX_WALK:
        yield from walk_directly(body, _waypoint_towards(body, goal), 2.0, is_over)
    return is_over()


def _waypoint_towards(body: Body, goal: Point) -> Point:
    """As far on the straight line as the game walks without a whole path."""
    distance = flat_distance(body.feet, goal)
    x, y, z = (
        start + (end - start) * _MAX_WALK / distance for start, end in zip(body.feet, goal, strict=True)
    )
    return x, y, z


def _advance(body: Body, tunnel: TunnelPlanner) -> Skill[bool]:
    """One step: moves into the next cell if it is clear, then works on the following. False if stuck."""
    yield from check_inventory(body)
    block, here = filler(body), body.standing_cell
    tunnel.note_progress(here)
    if (step := tunnel.next_step(here, bool(block))) is None:
        return False
    start, is_wary = here, _is_near_danger(body)
    for _ in range(1 if is_wary else _MOVES_PER_STEP):
        if not step.is_ready:
            break
        if step.end == start:  # there and back again would be no step at all
            step = TunnelStep(here)
            break
        is_last = step.end[1] < here[1] - 1 or tunnel.is_near_end(step.end)  # it will see more there
        here = step.end
        tunnel.entered[here] += 1
        if is_last or not (step := tunnel.next_step(here, bool(block))):
            step = TunnelStep(here)
            break
    moves = [walk_action(here)] if here != start else []
    if not step.dig:  # a walk ends in mid-air
        moves += noops(_FALL_TICKS * (start[1] - here[1]))
    dig = step.dig[:1] if is_wary else (*tunnel.cells_ahead(here, step), *step.dig)
    tunnel.worked[step.end] += not step.is_ready
    if failure := (yield from _work(body, moves, step._replace(dig=dig))):
        _note_failure(body, tunnel, failure)
    yield from plug_leaks(body, dig)
    if _is_lava_coming(body):  # it has run out of plugs
        yield from body.attempt(walk_action(list(body.memory.trail)[-_TRAIL_SPACING:][0]), seconds=3)
    return True


def _work(body: Body, moves: list[Action], step: TunnelStep) -> Skill[ActionFailure | None]:
    if not step.dig:
        building = [place_action(step.floor, block)] if step.floor and (block := filler(body)) else []
        return (yield from body.attempt(*pick_up_fillers(body), *moves, *building, seconds=3))
    tool = cheapest_tool(body, step.dig)
    cells = step.dig[: uses_left(body, tool)]
    equipping = equip_actions(body, tool)
    actions = *equipping, *pick_up_fillers(body), *moves, *map(break_action, cells)
    return (yield from body.attempt(*actions, seconds=seconds_to_dig(body, cells, tool)))


def _is_lava_coming(body: Body) -> bool:
    here = body.cell
    return any(cell[1] >= here[1] for cell in body.memory.lava_near(here, 2))


def _is_near_danger(body: Body) -> bool:
    """Whether lava or a monster may be behind the next block, since a batch would not stop for either."""
    return math.dist(body.cell, body.memory.last_lava) < 2 * _DANGER_RANGE or any(
        mob.hostile and mob.distance < _DANGER_RANGE for mob in body.mobs()
    )


def _note_failure(body: Body, tunnel: TunnelPlanner, failure: ActionFailure) -> None:
    kind, why = failure.component_id, failure.description
    if kind == ACTION_PICK_UP_ITEM:
        body.abandoned_items.add(cast(ProtoPickUpItem, failure.action["payload"]).entity_id)
    elif kind == ACTION_SET_BLOCK and "occupied" in why:
        body.memory.blocks.setdefault(target_of(failure.action), UNSEEN)
    elif kind in (ACTION_MOVE_TO, ACTION_SET_BLOCK) or "unbreakable" in why:
        tunnel.forbidden.add(target_of(failure.action))
