"""Makes a goal's blueprint from the seed: boxes and walls of several blocks, stacked on each other."""

from gymcraft.jit.decorators import kernel
from gymcraft.tasks.kernels.goals import BlueprintCell, GoalRows, TermRow
from gymcraft.world.state.records import World
from gymcraft.world.state.rng import next_int
from gymcraft.world.tables.schema import AIR, MAX_BLOCKS

_FEWEST_BLOCKS, _MOST_BLOCKS = 14, 30  # after the part that passes this size, no more are added
_MAX_PARTS = 100


@kernel
def _cell_at(goal: GoalRows, row: TermRow, x: int, y: int, z: int) -> BlueprintCell:
    """While the blueprint is being made, the plan holds the whole site, from the ground up."""
    width, depth = row.high[0] - row.low[0] + 1, row.high[2] - row.low[2] + 1
    return goal.plan[((y - row.low[1]) * width + x - row.low[0]) * depth + z - row.low[2]]


@kernel
def _clear_site(goal: GoalRows, row: TermRow) -> None:
    for y in range(row.low[1], row.high[1] + 1):
        for x in range(row.low[0], row.high[0] + 1):
            for z in range(row.low[2], row.high[2] + 1):
                cell = _cell_at(goal, row, x, y, z)
                cell.x, cell.y, cell.z, cell.block, cell.blueprint = x, y, z, AIR, 0
                goal.plan_count += 1


@kernel
def _count(goal: GoalRows, block: int) -> int:
    count = 0
    for index in range(goal.plan_count):
        count += goal.plan[index].block == block
    return count


@kernel
def _is_material(row: TermRow, block: int) -> bool:
    return row.subjects[block >> 3] >> (block & 7) & 1 != 0


@kernel
def _choose_material(w: World, goal: GoalRows, row: TermRow) -> tuple[int, bool]:
    """One of the materials, each as likely, but an unused one if there is any. Also whether there is."""
    chosen, best = AIR, -1
    for block in range(MAX_BLOCKS):
        if _is_material(row, block):
            rank = next_int(w, 0, 999) + 1000 * (_count(goal, block) == 0)
            if rank > best:
                chosen, best = block, rank
    return chosen, best >= 1000


@kernel
def _add_part(w: World, goal: GoalRows, row: TermRow, block: int) -> None:
    """Drops one or two layers of a rectangle, or of its outline, on what is already there."""
    x0, z0 = next_int(w, row.low[0], row.high[0] - 1), next_int(w, row.low[2], row.high[2] - 1)
    x1, z1 = next_int(w, x0, row.high[0]), next_int(w, z0, row.high[2])
    is_hollow, left = next_int(w, 0, 2) > 0, int(row.number) - _count(goal, block)
    for _ in range(next_int(w, 1, 2)):
        for x in range(x0, x1 + 1):
            for z in range(z0, z1 + 1):
                y = row.low[1]
                while y <= row.high[1] and _cell_at(goal, row, x, y, z).block != AIR:
                    y += 1
                is_inside = x0 < x < x1 and z0 < z < z1
                if y <= row.high[1] and left > 0 and not (is_hollow and is_inside):
                    _cell_at(goal, row, x, y, z).block = block
                    left -= 1


@kernel
def _crop_to_blocks(goal: GoalRows, row: TermRow) -> None:
    """Keeps the cells of the blocks' bounding box, which is all that a player can know about."""
    x0, z0, x1, y1, z1 = row.high[0], row.high[2], row.low[0], row.low[1], row.low[2]
    for index in range(goal.plan_count):
        cell = goal.plan[index]
        if cell.block != AIR:
            x0, z0 = min(x0, cell.x), min(z0, cell.z)
            x1, y1, z1 = max(x1, cell.x), max(y1, cell.y), max(z1, cell.z)
    kept = 0
    for index in range(goal.plan_count):
        cell = goal.plan[index]
        if x0 <= cell.x <= x1 and cell.y <= y1 and z0 <= cell.z <= z1:
            goal.plan[kept] = goal.plan[index]
            kept += 1
    goal.plan_count = kept


@kernel
def generate_blueprint(w: World, goal: GoalRows, row: TermRow) -> None:
    """The row's box is the site, its subjects are the materials, and its number is the most of each.

    Every block stands on the ground or on another, so the blueprint can be built layer by layer.
    """
    _clear_site(goal, row)
    size = next_int(w, _FEWEST_BLOCKS, _MOST_BLOCKS)
    for _ in range(_MAX_PARTS):
        block, is_unused = _choose_material(w, goal, row)
        if not is_unused and goal.plan_count - _count(goal, AIR) >= size:
            break
        _add_part(w, goal, row, block)
    _crop_to_blocks(goal, row)
