"""Tunnels and stairs: digging them, and walking them again after later digging has damaged them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise

from gymcraft.agents.block_kinds import is_furniture
from gymcraft.agents.body import Body, Skill, SkillError, coordinates, noops
from gymcraft.agents.planning.heuristics import FALLING_BLOCKS, FILLERS, LAVA
from gymcraft.agents.skills.digging import PICK_UP_REACH, filler, place_action
from gymcraft.agents.skills.footpaths import find_path, follow, steps_from
from gymcraft.agents.skills.gathering import pick_up
from gymcraft.agents.skills.walking import check_in_world, walk_action
from gymcraft.agents.text.assisted.breaking import break_blocks
from gymcraft.agents.text.view.blocks import is_rubble
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell, above, beside, flat_distance

DIRECTIONS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}
SLOPES = {"down": -1, "up": 1}

_MAX_DIGS = 12  # for one step forward, since sand and gravel fall
_MAX_WALKS = 3
_FALL_TICKS = 4
_CENTRED = 0.12  # blocks from a cell's middle
_ENOUGH_RUBBLE = 64


def tunnel(body: Body, direction: str, steps: int, slope: str = "") -> Skill[None]:
    """Clears the way and takes a step, again and again. It stops at a fluid."""
    (dx, dz), dy = DIRECTIONS[direction], SLOPES.get(slope, 0)
    for done in range(steps):
        x, y, z = body.standing_cell
        try:
            yield from step_to(body, (x, y, z), (x + dx, y + dy, z + dz))
        except SkillError as error:
            raise type(error)(f"{error}, after {done} of {steps} steps") from None


def walk_and_mend(body: Body, is_goal: Callable[[Cell], bool], max_cells: int) -> Skill[bool]:
    """Walks over known floor, or else over the agent's old tunnels, which it clears and bridges."""
    if path := find_path(body, is_goal, max_cells):
        return (yield from follow(body, path))

    def old_steps(cell: Cell) -> list[Cell]:
        ends = sorted(body.memory.tunnel_steps.get(cell, ()))
        return [end for end in ends if not any(_must_stay(body, each) for each in _cells_of_step(cell, end))]

    if not (path := find_path(body, is_goal, max_cells, old_steps)):
        return False
    stretch = path[:1]
    for start, end in pairwise(path):
        if end in steps_from(body.memory, start):
            stretch.append(end)
            continue
        if len(stretch) > 1 and not (yield from follow(body, stretch)):
            return False
        yield from step_to(body, start, end, may_drop=False)
        stretch = [end]
    return (yield from follow(body, stretch))


def _must_stay(body: Body, cell: Cell) -> bool:
    return cell in body.memory.fluids or is_furniture(body.memory.blocks.get(cell, ""))


def step_to(body: Body, start: Cell, end: Cell, may_drop: bool = True) -> Skill[None]:
    """Digs and takes one step. With `may_drop`, a level step may end one block lower."""
    memory = body.memory
    check_in_world(body, end)
    way = _cells_of_step(start, end)
    known_fluids = set(memory.fluids)
    for _ in range(_MAX_WALKS):
        for _ in range(_MAX_DIGS):
            if not (solid := [cell for cell in way if _is_in_the_way(body, cell, start)]):
                break
            block = memory.blocks[solid[0]]
            alike = [cell for cell in solid if memory.blocks[cell] == block]
            yield from break_blocks(body, alike, block, must_drop=block.endswith("_ore"))
            _stop_at_fluid(body, way, known_fluids)
        _stop_at_fluid(body, [*way, above(end, -1)], known_fluids)
        landing = yield from _landing(body, end, may_drop and end[1] == start[1])
        fall = noops(_FALL_TICKS * (start[1] - landing[1]))
        yield from body.attempt(walk_action(landing), *fall, seconds=3)
        if body.standing_cell[::2] == end[::2]:
            memory.note_tunnel_step(start, landing)
            yield from _collect_rubble(body)
            return
    raise SkillError(f"the way to {coordinates(end)} is blocked")


def _cells_of_step(start: Cell, end: Cell) -> list[Cell]:
    """Those that must be open, from the top. Sand or gravel may have fallen on the agent's own."""
    headroom = [] if end[1] == start[1] else [above(end if end[1] < start[1] else start, 2)]
    return [above(start), start, *headroom, above(end), end]


def _is_in_the_way(body: Body, cell: Cell, feet: Cell) -> bool:
    """What the agent stands in, such as a slab, is no obstacle unless it has fallen there."""
    block = body.memory.blocks.get(cell)
    return block is not None and (cell != feet or block in FALLING_BLOCKS)


def _landing(body: Body, end: Cell, may_drop: bool) -> Skill[Cell]:
    """Where the step ends. It bridges any gap that the agent could not climb out of again."""
    for cell in (end, above(end, -1)) if may_drop else (end,):
        if (floor := above(cell, -1)) in body.memory.blocks:
            return cell
        if fluid := body.memory.fluids.get(floor):
            raise SkillError(f"there is {short(fluid)} at {coordinates(floor)}")
    floor, block = above(end, -1), None if body.memory.in_arena else filler(body)
    centring = walk_action(body.standing_cell, _CENTRED)  # or the agent may be in the block's way
    if not block or (yield from body.attempt(centring, place_action(floor, block))):
        lack = "" if block or body.memory.in_arena else ", and you have no dirt or cobblestone to put there"
        raise SkillError(f"there is no floor at {coordinates(floor)} to step on{lack}")
    return end


def _stop_at_fluid(body: Body, cells: Sequence[Cell], known: set[Cell]) -> None:
    """Water that the model saw before this step is its own choice."""
    for cell in (each for hole in cells for each in (hole, above(hole), *beside(hole))):
        fluid = body.memory.fluids.get(cell)
        if fluid and (cell not in known or (fluid == LAVA and cell in cells)):
            raise SkillError(f"there is {short(fluid)} at {coordinates(cell)}")


def _collect_rubble(body: Body) -> Skill[None]:
    """Takes what lies at its feet. Of plain ground it keeps only a stack of each kind to build with."""
    for stack in body.dropped_items(within=3):
        item, inventory = stack.item.item_id, body.inventory
        is_wanted = not is_rubble(item) or (item in FILLERS and inventory.counts[item] < _ENOUGH_RUBBLE)
        is_beside = flat_distance(body.feet, (stack.x, 0, stack.z)) < PICK_UP_REACH - 0.2
        if is_wanted and is_beside:
            with suppress(SkillError):
                yield from pick_up(body, [stack.entity_id])
