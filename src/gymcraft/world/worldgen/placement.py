"""Structure placement: chooses the sites of structures, the pond and the spawn before any block exists."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.state.records import NONE, World
from gymcraft.world.state.rng import next_float, next_int
from gymcraft.world.state.terrain_info import MAX_SITES, TerrainSite
from gymcraft.world.worldgen.records import START_LEVEL, WATER_LEVEL, StructureRow, TerrainRows
from gymcraft.world.worldgen.surface import clearance, natural_column, random_column, scaled_count

GAP = 3  # between a guaranteed structure and the clearing
_TRIES = 16
_UNEVEN = 4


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
        height, biome = natural_column(w.header.land, rows, 0, 0)
        if height == START_LEVEL and rows.biomes[biome].soil[0] != rows.sand:
            return


@kernel
def _site_penalty(w: World, rows: TerrainRows, row: StructureRow, x: int, y: int, z: int) -> int:
    """The largest height difference around a structure's floor, plus a penalty for the wrong biome."""
    worst, reach = 0, row.radius + GAP
    for corner in range(4):
        cx, cz = x + reach * (corner % 2 * 2 - 1), z + reach * (corner // 2 * 2 - 1)
        worst = max(worst, abs(natural_column(w.header.land, rows, cx, cz)[0] - y))
    return worst + (0 if row.biomes >> natural_column(w.header.land, rows, x, z)[1] & 1 else _UNEVEN + 1)


@kernel
def _place_structure(w: World, rows: TerrainRows, row: StructureRow, guaranteed: bool) -> None:
    """Looks for a suitable site. For a guaranteed structure, it relaxes the demands as attempts fail."""
    for attempt in range(200 * _TRIES if guaranteed else _TRIES):
        x, z = random_column(w, row.radius + 1)
        room = clearance(w, x, z, row.buried) - row.radius
        if room < (GAP if guaranteed else 2 * GAP):
            continue
        rise = min(room // 3, 6)  # gentle enough to walk up from the next site
        y = min(max(natural_column(w.header.land, rows, x, z)[0], WATER_LEVEL + 3), START_LEVEL + rise)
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
        cost = (
            natural_column(w.header.land, rows, x, z)[0]
            + 4 * max(0, 13 - clearance(w, x, z, False))
            + next_float(w)
        )
        cost += 0.5 * max(0, abs(x) + abs(z) - 40)
        if cost < least:
            least, best_x, best_z = cost, x, z
    _add_site(w, best_x, WATER_LEVEL - 2, best_z, 1, 14)


@kernel
def plan_sites(w: World, rows: TerrainRows) -> None:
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
