"""The choices that need the finished terrain: where mobs and agents start, and the target and blueprint."""

from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.blueprints import generate_blueprint
from gymcraft.tasks.kernels.goals import GoalRows
from gymcraft.tasks.kernels.scenes import (
    START,
    SURROUND,
    PlacementRow,
    SceneRows,
    place_blocks,
    place_items_and_mobs,
)
from gymcraft.world.blocks.get_block import block_of, cell_index, flags_at, state_at
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.physics.travel import RESTING_VY
from gymcraft.world.player.respawn import find_safe_ground, move_to_cell
from gymcraft.world.state.records import NONE, Entity, World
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
    for number in range(w.header.player_count):
        update_touching(w, w.entities[w.header.players[number].entity])
    place_items_and_mobs(w, scene)
    for index in range(scene.count):
        if scene.rows[index].kind == SURROUND:
            _surround(w, scene, scene.rows[index])


@rare_entry
def place_agents(w: World, scene: SceneRows) -> None:
    """Moves the agents, who all spawn at the origin, to their starts or else to free ground beside it."""
    placed = 0  # a bit for each agent
    for index in range(scene.count):
        if scene.rows[index].kind == START and scene.rows[index].agent != NONE:
            placed |= 1 << scene.rows[index].agent
    for index in range(scene.count):
        row = scene.rows[index]
        if row.kind != START:
            continue
        agent = _random_agent(w, placed) if row.agent == NONE else row.agent
        if agent != NONE:
            body = w.entities[w.header.players[agent].entity]
            body.yaw, placed = (row.slot + 180) % 360 - 180, placed | 1 << agent
            _stand_in(w, body, row.low[0], row.low[1], row.low[2])
    for number in range(1, w.header.player_count):
        if not placed >> number & 1:
            is_found, x, y, z = find_safe_ground(w, scene.origin[0], scene.origin[1], scene.origin[2], True)
            if is_found:
                _stand_in(w, w.entities[w.header.players[number].entity], x, y, z)


@kernel
def _random_agent(w: World, placed: int) -> int:
    """One who has not been placed, or NONE."""
    if placed == (1 << w.header.player_count) - 1:
        return NONE
    while True:
        agent = next_int(w, 0, w.header.player_count - 1)
        if not placed >> agent & 1:
            return agent


@kernel
def _stand_in(w: World, body: Entity, x: int, y: int, z: int) -> None:
    move_to_cell(w, body, x, y, z)
    body.on_ground = flags_at(w, x, y - 1, z) & CUBE != 0
    body.vy = RESTING_VY * body.on_ground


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
    for index in range(goal.count):
        if goal.rows[index].op == Op.BUILT and goal.rows[index].number > 0:
            generate_blueprint(w, goal, goal.rows[index])
            break
