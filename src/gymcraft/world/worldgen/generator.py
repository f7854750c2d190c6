"""The world generator's steps: sites, ground, ores, caves, structures, trees and animals."""

from gymcraft.jit.decorators import kernel, rare_entry
from gymcraft.world.blocks.containers import container_at
from gymcraft.world.blocks.get_block import cell_index, flags_at, state_at
from gymcraft.world.blocks.palette import set_palette, store_whole_states
from gymcraft.world.entities.lifecycle import spawn
from gymcraft.world.physics.movement import update_touching
from gymcraft.world.physics.travel import RESTING_VY
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import jitter, next_float, next_int
from gymcraft.world.state.terrain_info import MAX_SITES, TerrainSite
from gymcraft.world.tables.schema import AIR, SOLID, RowRange
from gymcraft.world.worldgen.ground import build_ground, natural_biome, natural_height
from gymcraft.world.worldgen.ores_and_caves import carve_caves, place_veins
from gymcraft.world.worldgen.records import (
    FOLIAGE,
    MOB,
    PEAK_LEVEL,
    START_LEVEL,
    STOCKED,
    TREE_CHOICES,
    WATER_LEVEL,
    StructureRow,
    TerrainRows,
)
from gymcraft.world.worldgen.surface import (
    biome_at,
    clearance,
    random_column,
    scaled_count,
    surface_height,
)

GAP = 3  # between a guaranteed structure and the clearing
_TRIES = 16
_UNEVEN = 4
SAPLINGS = 170.0  # each grows with its biome's chance
FEWEST_TREES = 14
NEAR_TREES, NEAR = 3, 12  # at least 3 trees stand within 12 columns of the clearing


@kernel
def _add_site(w: World, x: int, y: int, z: int, radius: int, slope: int) -> TerrainSite:
    land = w.header.land
    site = land.sites[land.site_count]
    site.x, site.y, site.z, site.radius, site.slope = x, y, z, radius, slope
    land.site_count += 1
    return site


@kernel
def _choose_seed(w: World, rows: TerrainRows) -> None:
    """Tries terrain seeds until the origin is at start height and not sand, so little needs levelling."""
    while True:
        w.header.land.seed = next_int(w, 0, 1 << 52)
        is_level = natural_height(w, 0, 0) == START_LEVEL
        if is_level and rows.biomes[natural_biome(w, rows, 0, 0)].soil[0] != rows.sand:
            return


@kernel
def _site_penalty(w: World, rows: TerrainRows, row: StructureRow, x: int, y: int, z: int) -> int:
    """The largest height difference around a structure's floor, plus a penalty for the wrong biome."""
    worst, reach = 0, row.radius + GAP
    for corner in range(4):
        cx, cz = x + reach * (corner % 2 * 2 - 1), z + reach * (corner // 2 * 2 - 1)
        worst = max(worst, abs(natural_height(w, cx, cz) - y))
    return worst + (0 if row.biomes >> natural_biome(w, rows, x, z) & 1 else _UNEVEN + 1)


@kernel
def _place_structure(w: World, rows: TerrainRows, row: StructureRow, guaranteed: bool) -> None:
    """Looks for a suitable site. For a guaranteed structure, it relaxes the demands as attempts fail."""
    for attempt in range(200 * _TRIES if guaranteed else _TRIES):
        x, z = random_column(w, row.radius + 1)
        room = clearance(w, x, z, row.buried) - row.radius
        if room < (GAP if guaranteed else 2 * GAP):
            continue
        rise = min(room // 3, 6)  # gentle enough to walk up from the next site
        y = min(max(natural_height(w, x, z), WATER_LEVEL + 3), START_LEVEL + rise)
        if row.buried or _site_penalty(w, rows, row, x, y, z) <= _UNEVEN + attempt // (2 * _TRIES):
            site = _add_site(
                w, x, next_int(w, 14, 42) if row.buried else y, z, row.radius, 0 if row.buried else 11
            )
            site.structure, site.template, site.height = row.structure, row.template, row.height
            return


@kernel
def _place_pond(w: World, rows: TerrainRows) -> None:
    """Deepens a hollow, so that every world has water and sand."""
    least, best_x, best_z = 1e9, 0, 0
    for _ in range(2 * _TRIES):
        x, z = random_column(w, 2)
        cost = natural_height(w, x, z) + 4 * max(0, 13 - clearance(w, x, z, False)) + next_float(w)
        cost += 0.5 * max(0, abs(x) + abs(z) - 40)
        if cost < least:
            least, best_x, best_z = cost, x, z
    _add_site(w, best_x, WATER_LEVEL - 2, best_z, 1, 14)


@kernel
def _plan_sites(w: World, rows: TerrainRows) -> None:
    """Chooses the sites of structures, the pond and the spawn, before any block exists."""
    _choose_seed(w, rows)
    _add_site(w, 0, START_LEVEL, 0, rows.clearing, 4 + rows.clearing)
    if rows.promised != NONE:
        width = 2 * rows.structures[rows.promised].radius + 2 + GAP + rows.clearing
        fits = width <= w.header.area.size_x // 2
        _place_structure(w, rows, rows.structures[rows.promised if fits else rows.spare], True)
    _place_pond(w, rows)
    for index in range(rows.structure_count):
        for _ in range(scaled_count(w, rows.structures[index].amount) - (index == rows.promised)):
            if w.header.land.site_count < MAX_SITES:
                _place_structure(w, rows, rows.structures[index], False)


@kernel
def _fill_chest(w: World, rows: TerrainRows, loot: RowRange, x: int, y: int, z: int) -> None:
    index = container_at(w, x, y, z)
    if index == NONE:
        return
    container = w.containers[index]
    for place in range(loot.start, loot.stop):
        row, stack = rows.loot[place], container.slots[next_int(w, 0, container.size - 1)]
        if stack.item == 0 and next_float(w) < row.chance:
            stack.item, stack.count = row.item, next_int(w, row.least, row.most)


@kernel
def place_template(w: World, rows: TerrainRows, template: int, x: int, y: int, z: int) -> None:
    """Uses a random rotation. Cells outside the world are skipped, and neighbours are not updated."""
    turns = next_int(w, 0, 3)
    cos, sin = (1, 0, -1, 0)[turns], (0, 1, 0, -1)[turns]
    for place in range(rows.templates[template].start, rows.templates[template].stop):
        cell = rows.cells[place]
        cx, cy, cz = x + cell.dx * cos - cell.dz * sin, y + cell.dy, z + cell.dx * sin + cell.dz * cos
        mark, index = rows.marks[cell.mark], cell_index(w, cx, cy, cz)
        if index == NONE or (mark.kind == FOLIAGE and w.palette_ids[index] != AIR):
            continue
        if mark.kind == MOB:
            spawn(w, mark.subject[0], cx + 0.5, cy, cz + 0.5)
        else:
            w.palette_ids[index] = mark.subject[turns]
            if mark.kind == STOCKED:
                _fill_chest(w, rows, mark.loot, cx, cy, cz)


@kernel
def _open_ground(w: World, x: int, z: int, soil: int, headroom: int) -> int:
    """The standing height in a column if its top block is `soil` and there is headroom, or else NONE."""
    y = surface_height(w, x, z)
    for dy in range(headroom):
        if flags_at(w, x, y + dy, z) & SOLID:
            return NONE
    return y if state_at(w, x, y - 1, z) == w.palette.entries[soil].state else NONE


@kernel
def _try_plant_tree(w: World, rows: TerrainRows, x: int, z: int, forced: bool) -> bool:
    """Whether a tree grew. A cactus may grow too, but does not count."""
    biome = rows.biomes[biome_at(w, x, z)]
    if biome.tree_chance == 0 or (next_float(w) >= biome.tree_chance and not forced):
        return False
    y, is_tree = _open_ground(w, x, z, biome.soil[0], 8), biome.soil[0] != rows.sand
    if not 0 < y <= PEAK_LEVEL or clearance(w, x, z, False) < 4 or (forced and not is_tree):
        return False
    for side in range(9):  # no bank or other plant touches its foot
        if flags_at(w, x + side // 3 - 1, y + is_tree, z + side % 3 - 1) & SOLID:
            return False
    place_template(w, rows, biome.trees[next_int(w, 0, TREE_CHOICES - 1)], x, y, z)
    return is_tree


@kernel
def _plant_trees(w: World, rows: TerrainRows) -> None:
    """Where the biomes give too few, more are planted: first near the agent, then anywhere."""
    saplings, reach = scaled_count(w, SAPLINGS), min(rows.clearing + NEAR, w.header.area.size_x // 2 - 2)
    trees, near = 0, 0
    for attempt in range(saplings + 2000):
        x, z = random_column(w, 1)
        if attempt >= saplings:
            if near < NEAR_TREES and attempt < saplings + 500:
                x, z = next_int(w, -reach, reach), next_int(w, -reach, reach)
            elif trees >= min(FEWEST_TREES, saplings // 8):
                return
        if _try_plant_tree(w, rows, x, z, attempt >= saplings):
            trees += 1
            near += max(abs(x), abs(z)) <= reach


@kernel
def _add_herds(w: World, rows: TerrainRows) -> None:
    """Their number grows with the world's width and not its area, since each animal costs time every tick."""
    for herd in range(w.header.area.size_x // 16):
        x, z, missing = 0, 0, next_int(w, 2, 3) if herd % 4 == 0 else 2
        for attempt in range(200):
            if attempt % 10 == 0:
                x, z = random_column(w, 4)
            cx, cz = x + attempt % 10 % 3 * 2 - 2, z + attempt % 10 // 3 * 2 - 3
            y = _open_ground(w, cx, cz, rows.grass, 2)
            if y != NONE and clearance(w, cx, cz, False) > 1:
                index = spawn(w, rows.herds[herd % 4], cx + 0.5, y, cz + 0.5)
                if index != NONE:
                    w.entities[index].yaw = jitter(w, 180.0)
                missing -= 1
                if missing == 0:
                    break


@rare_entry
def generate_terrain(w: World, rows: TerrainRows) -> None:
    """Fills a world of `terrain_box`'s shape, whose header is fresh and whose players are at the origin."""
    land = w.header.land
    land.tree_blocks = rows.tree_blocks
    set_palette(w, rows.palette)
    _plan_sites(w, rows)
    build_ground(w, rows)
    place_veins(w, rows)
    carve_caves(w, rows)
    for index in range(land.site_count):
        site = land.sites[index]
        place_template(w, rows, site.template, site.x, site.y, site.z)
    _plant_trees(w, rows)
    if rows.animals:
        _add_herds(w, rows)
    for number in range(w.header.player_count):  # they were spawned among the previous episode's blocks
        body = w.entities[w.header.players[number].entity]
        update_touching(w, body)
        body.on_ground, body.vy = True, RESTING_VY
    if not w.has_palette_ids:
        store_whole_states(w)
