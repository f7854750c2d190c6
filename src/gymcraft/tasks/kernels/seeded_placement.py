"""The seeded choices that need the finished terrain: mob positions, and the goal's target and blueprint."""

from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.goals import GoalRows
from gymcraft.tasks.kernels.scenes import (
    SURROUND,
    PlacementRow,
    SceneRows,
    place_blocks,
    place_items_and_mobs,
)
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.state.records import AGENT, NONE, World
from gymcraft.world.state.rng import next_int
from gymcraft.world.tables.schema import CUBE, DANGEROUS, LAVA, SOLID, WATER
from gymcraft.world.worldgen import surface_height

_TRIES = 2000
_HARDEST_SOIL = 0.7


@kernel
def _is_open_ground(w: World, x: int, y: int, z: int, room: int) -> bool:
    """Whether there is dry soil (so not a roof) with `room` free cells on each side, away from the edge."""
    if cell_index(w, x - 2, y, z - 2) == NONE or cell_index(w, x + 2, y, z + 2) == NONE:
        return False
    found = flags_at(w, x, y - 1, z) & DANGEROUS
    for dx in range(-room, room + 1):
        for dz in range(-room, room + 1):
            for dy in range(3):
                found |= flags_at(w, x + dx, y + dy, z + dz) & (SOLID | WATER | LAVA | DANGEROUS)
    is_soil = block_of(w, state_at(w, x, y - 1, z)).hardness <= _HARDEST_SOIL
    return found == 0 and is_soil and flags_at(w, x, y - 1, z) & CUBE != 0


@kernel
def _choose_ground(w: World, scene: SceneRows, nearest: int, farthest: int) -> tuple[int, int, int]:
    """A cell to stand in. It prefers one with free space around it, then a narrow one, then any."""
    x, y, z = scene.origin[0], scene.origin[1], scene.origin[2]
    for attempt in range(_TRIES):
        dx, dz = next_int(w, -farthest, farthest), next_int(w, -farthest, farthest)
        in_ring = nearest * nearest <= dx * dx + dz * dz <= farthest * farthest
        if in_ring and cell_index(w, scene.origin[0] + dx, scene.origin[1], scene.origin[2] + dz) != NONE:
            x, z = scene.origin[0] + dx, scene.origin[2] + dz
            y = surface_height(w, x, z)
            if _is_open_ground(w, x, y, z, int(attempt < _TRIES // 2)):
                break
    return x, y, z


@kernel
def _surround(w: World, scene: SceneRows, row: PlacementRow) -> None:
    for _ in range(row.count):
        x, y, z = _choose_ground(w, scene, row.low[0] - scene.origin[0], row.high[0] - scene.origin[0])
        spawn(w, row.subject, x + 0.5, y, z + 0.5)


@rare_entry
def place_on_terrain(w: World, scene: SceneRows) -> None:
    """Makes the scene's placements on fresh terrain."""
    place_blocks(w, scene)
    update_touching(w, w.entities[AGENT])
    place_items_and_mobs(w, scene)
    for index in range(scene.count):
        if scene.rows[index].kind == SURROUND:
            _surround(w, scene, scene.rows[index])


@kernel
def _choose_blueprint(w: World, goal: GoalRows) -> None:
    chosen, kept = next_int(w, 0, goal.plan[goal.plan_count - 1].blueprint), 0
    for index in range(goal.plan_count):
        if goal.plan[index].blueprint == chosen:
            goal.plan[kept] = goal.plan[index]
            kept += 1
    goal.plan_count = kept


@rare_entry
def choose_goal_targets(w: World, scene: SceneRows, goal: GoalRows) -> None:
    """Chooses a fresh goal's target and blueprint."""
    for index in range(goal.count):
        row = goal.rows[index]
        if row.op == Op.TO_TARGET:
            cell = _choose_ground(w, scene, row.low[0] - scene.origin[0], row.high[0] - scene.origin[0])
            goal.target[0], goal.target[1], goal.target[2] = cell
            break
    if goal.plan_count > 0:
        _choose_blueprint(w, goal)
