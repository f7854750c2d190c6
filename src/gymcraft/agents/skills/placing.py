"""Putting blocks down."""

import math

from gymcraft.agents.block_kinds import has_collision, tagged
from gymcraft.agents.body import Body, Skill, SkillError, action, coordinates, eye_above, xyz
from gymcraft.agents.skills.digging import break_action, can_dig, cheapest_tool, place_action
from gymcraft.agents.skills.doors import go_on_foot
from gymcraft.agents.skills.footpaths import path_into_reach, steps_from
from gymcraft.agents.skills.menus import check_inventory, equip_actions
from gymcraft.agents.skills.travelling import approach
from gymcraft.agents.skills.walking import REACH, explore, is_near
from gymcraft.rules.ids import short
from gymcraft.type_info import ACTION_OPEN_MENU
from gymcraft.util.geometry import Cell, above, beside, centre, flat_distance

_CLEARANCE = 1.1  # from the agent to a cell's middle along x or z: half of each, and room to slide
_TRIES = 12
_STEPS_IN_REACH = 2
NEARBY = 12  # blocks to a table or a furnace that is worth going back to
_FAR = 24  # beyond this, whoever chooses the agent's way also decides whether to go back
_NEARBY_CELLS = (2 * NEARBY) ** 2


def place(body: Body, block: str, cell: Cell | None = None) -> Skill[Cell]:
    """Puts a block from the inventory in `cell`, or on free floor nearby. Returns where it stands."""
    kinds = [body.rules.blocks[each] for each in body.recipes.block_members(block)]
    held = (yield from check_inventory(body)).counts
    if not (kinds := [kind for kind in kinds if held[body.rules.items[kind.item].name]]):
        raise SkillError(f"cannot place {short(block)}: missing 1 {short(block)}")
    kind = kinds[0]
    if cell is not None:
        yield from go_on_foot(body, cell, REACH)
        yield from body.do(place_action(cell, kind.name))
        return cell
    tried: set[Cell] = set()
    needs_floor = not has_collision(kind.name) or kind.name in tagged("beds", "doors")
    problem = "there is no free floor in reach"
    for _ in range(_TRIES):
        on_floor = body.memory.in_arena or needs_floor
        if not has_collision(kind.name):
            cell = _floor_nearby(body, tried)
        elif on_floor:
            cell = _free_floor(body, tried, kind.name)
        else:
            cell = _side_cell(body, tried)
        if cell is None:
            if on_floor and (body.memory.in_arena or body.digs_paths) and (yield from explore(body)):
                continue
            break
        tried.add(cell)
        clearing = []
        if cell in body.memory.blocks:
            tool = cheapest_tool(body, [cell])
            yield from check_inventory(body)
            clearing = [*equip_actions(body, tool), break_action(cell)]
        if not (failure := (yield from body.attempt(*clearing, place_action(cell, kind.name)))):
            return cell
        problem = failure.description
    raise SkillError(f"cannot place {short(kind.name)}: {problem}")


def open_station(body: Body, block: str) -> Skill[None]:
    """Opens the nearest table or furnace, or places one that the agent carries if the nearest is far away."""
    cell = body.memory.nearest(block, body.cell)
    if cell is None or (body.inventory.counts[block] and not _is_nearby(body, cell)):
        cell = yield from place(body, block)
    elif not (body.digs_paths or body.memory.in_arena) and math.dist(cell, body.cell) > _FAR:
        place_and_distance = f"{coordinates(cell)}, {math.dist(cell, body.cell):.0f} blocks away"
        raise SkillError(
            f"the nearest {short(block)} is at {place_and_distance}, so craft another or go there"
        )
    yield from open_block(body, cell)


def _is_nearby(body: Body, cell: Cell) -> bool:
    """An agent that does not dig counts its steps, since a block behind a wall may be a long walk away."""
    if math.dist(cell, body.cell) > NEARBY:
        return False
    if body.digs_paths or body.memory.in_arena:
        return True
    path = path_into_reach(body, cell, REACH, _NEARBY_CELLS)
    return path is not None and len(path) <= NEARBY


def open_block(body: Body, cell: Cell) -> Skill[None]:
    """Goes to a block and opens its menu. One that fails is not tried again, unless a way can be dug."""
    try:
        yield from approach(body, cell, REACH)
        yield from body.do(action(ACTION_OPEN_MENU, block=xyz(cell)))
    except SkillError:
        if body.digs_paths or is_near(body.feet, cell, REACH):
            body.memory.blacklist(cell)
        raise


def _side_cell(body: Body, tried: set[Cell]) -> Cell | None:
    """A cell beside the agent that does not block its trail, even if the cell must be dug out."""
    memory, here = body.memory, body.standing_cell

    def fits(cell: Cell) -> bool:
        block = memory.blocks.get(cell)
        is_free = block is None or (can_dig(body, block) and not memory.is_building(cell))
        return is_free and cell not in tried and cell not in memory.plants and not memory.is_wet(cell)

    def cost(cell: Cell) -> int:
        return 2 * any(above(cell, -by) in memory.trail for by in range(3)) + (cell in memory.blocks)

    return min(filter(fits, (*beside(here), *beside(above(here)), above(here, 2))), key=cost, default=None)


def _free_floor(body: Body, tried: set[Cell], block: str) -> Cell | None:
    feet = body.feet

    def fits(cell: Cell) -> bool:
        if block in tagged("beds") and not body.memory.can_stand((cell[0], cell[1], cell[2] - 1)):
            return False  # its head goes to the north
        x, _, z = middle = centre(cell)
        clear = max(abs(x - feet[0]), abs(z - feet[2])) >= _CLEARANCE
        return clear and cell not in tried and math.dist(eye_above(feet), middle) <= REACH

    def cost(cell: Cell) -> float:
        """A block against another could wall in something that is needed later."""
        crowding = sum(each in body.memory.blocks for each in beside(cell))
        return flat_distance(feet, centre(cell)) + 2 * crowding + 2 * abs(cell[1] - feet[1])

    cells = filter(fits, body.memory.spots_around(body.cell, 3, range(-1, 2)))
    return min(cells, key=lambda cell: (cost(cell), cell), default=None)


def _floor_nearby(body: Body, tried: set[Cell]) -> Cell | None:
    """For a block that is in nobody's way. Floor that the agent can walk to is open, unlike some in rock."""
    memory, cells = body.memory, [body.standing_cell]
    for _ in range(_STEPS_IN_REACH):
        cells += [end for cell in cells for end in steps_from(memory, cell)]
    free = (cell for cell in (*cells[1:], cells[0]) if cell not in tried and cell not in memory.plants)
    return next(free, None)
