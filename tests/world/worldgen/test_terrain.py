import functools
import hashlib
import os
from collections import Counter

import numpy as np
import pytest
from support.terrain import empty_level, generated

from gymcraft.jit.decorators import rare_entry
from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.caches import PALETTE_SIZE
from gymcraft.world.state.records import World
from gymcraft.world.state.terrain_info import BIOMES, STRUCTURES
from gymcraft.world.state.terrain_scratch import MAX_RADIUS
from gymcraft.world.tables.schema import DANGEROUS, LAVA, SOLID, WATER
from gymcraft.world.worldgen import surface_height, terrain_box, terrain_rows
from gymcraft.world.worldgen.biomes import VEINS

SEEDS = range(int(os.environ.get("GYMCRAFT_TERRAIN_SEEDS", "12")))
SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1)]


@functools.cache
def states_named(*endings):
    rules = vanilla()
    chosen = [block.name.endswith(endings) for block in rules.blocks]
    return np.array([chosen[rules.block_of(state).id] for state in range(rules.state_count)])


def where(level, *endings):
    return states_named(*endings)[level.blocks]


def flagged(level, flags):
    return as_array(level.tables.flags)[level.blocks] & flags != 0


def cells(level, mask):
    return [tuple(cell) for cell in (np.argwhere(mask) + level.corner).tolist()]


def sites(level):
    land = level.header.land
    return [(STRUCTURES[site.structure], site) for site in land.sites[: land.site_count] if site.structure]


def mobs(level):
    return [(level.rules.entities[e.type].name, e) for e in level.entities[1 : level.header.entity_count]]


def on_foot(level):
    """The cells reached from the origin by steps of one block up or down, and by swimming."""
    free, water = ~flagged(level, SOLID | DANGEROUS), flagged(level, WATER)
    floor = np.roll(flagged(level, SOLID) & ~where(level, "_fence", "cactus"), 1, 1)
    stands = set(cells(level, free & np.roll(free, -1, 1) & (floor | water)))
    jumps = set(cells(level, free & np.roll(free, -2, 1) & (floor | water)))
    reached, edge = {(0, 64, 0)}, [(0, 64, 0)]
    while edge:
        x, y, z = here = edge.pop()
        for cell in [(x + dx, y + dy, z + dz) for dx, dz in SIDES for dy in (-1, 0, 1)]:
            lower = min(here, cell, key=lambda each: each[1])
            if cell in stands and cell not in reached and (cell[1] == y or lower in jumps):
                reached.add(cell)
                edge.append(cell)
    return reached


def is_beside(cell, reached):
    return any((cell[0] + dx, cell[1] + dy, cell[2] + dz) in reached for dx, dz in SIDES for dy in (-1, 0, 1))


def everything(level):
    entities = level.entities[: level.header.entity_count]
    containers = level.containers[: level.header.container_count]
    return level.blocks.tobytes(), *map(bytes, [level.header, *entities, *containers])


def test_a_seed_gives_one_world_whatever_was_there_before():
    used = generated(2, village=True)
    assert everything(used) != everything(generated(1))
    used.blocks[...] = vanilla().state_of("lava")
    assert everything(generated(1, level=used)) == everything(generated(1))


@pytest.mark.parametrize(
    ("size", "digest"), [(33, "425f3b696dfb"), (64, "0b852cd6a330"), (256, "d3ad62b12939")]
)
def test_seeds_give_the_blocks_that_the_baselines_were_measured_on(size, digest):
    levels = (generated(seed, size, village=seed % 2 == 0) for seed in range(512 // size))
    assert hashlib.sha256(b"".join(level.blocks.tobytes() for level in levels)).hexdigest()[:12] == digest


def test_a_paletted_world_gets_the_same_terrain_and_keeps_most_of_its_palette():
    paletted = empty_level(palette_ids=np.full(64 * 96 * 64, 255, np.uint8))
    for seed in range(3):
        assert everything(generated(seed, level=paletted)) == everything(generated(seed))
        assert paletted.world.is_paletted and paletted.world.palette.count < PALETTE_SIZE / 2


def test_no_pocket_is_too_large_for_the_generator():
    assert 1.2 * max(vein.radius for vein in VEINS) <= MAX_RADIUS


@pytest.mark.parametrize("seed", SEEDS)
def test_every_world_has_all_that_the_way_to_diamonds_needs(seed):
    level = generated(seed)
    reached = on_foot(level)
    assert len({(x, z) for x, _, z in reached}) > 64 * 64 / 2
    logs = where(level, ":oak_log", "birch_log", "spruce_log", "acacia_log")
    trunks = [cell for cell in cells(level, logs & ~np.roll(logs, 1, 1)) if is_beside(cell, reached)]
    assert len(trunks) >= 12
    assert sum(np.hypot(x, z) <= 20 for x, _, z in trunks) >= 2
    assert sum((x, y + 1, z) in reached for x, y, z in cells(level, where(level, ":sand"))) >= 10
    assert flagged(level, WATER).sum() >= 9
    assert flagged(level, LAVA).any()
    assert where(level, "bedrock")[:, 0].all()
    for ore in ("coal", "iron", "copper", "gold", "lapis", "redstone", "diamond"):
        assert where(level, f"{ore}_ore").sum() > 100, ore


def test_ores_and_rock_lie_at_their_depths():
    levels = [generated(seed) for seed in range(4)]

    def share(*endings):
        by_layer = np.mean([where(level, *endings).mean(axis=(0, 2)) for level in levels], axis=0)
        return dict(enumerate(by_layer.tolist(), -8))

    diamond, iron, deepslate = share("diamond_ore"), share("iron_ore"), share(":deepslate")
    assert -3 <= max(diamond, key=diamond.get) <= 5
    assert 0.003 < np.mean([diamond[y] for y in range(-1, 4)]) < 0.009
    assert not any(diamond[y] or deepslate[y] for y in range(18, 88))
    assert deepslate[10] > 0.7
    assert all(iron[y] > 0.002 for y in range(0, 54))


@pytest.mark.parametrize(("size", "seed"), [(256, 0), (33, 1), *((64, seed) for seed in SEEDS)])
def test_nothing_would_flow_or_fall(size, seed):
    level = generated(seed, size, village=seed % 2 == 0)
    solid = flagged(level, SOLID)
    for fluid in (flagged(level, WATER), flagged(level, LAVA)):
        held = np.pad(solid | fluid, 1, constant_values=True)
        for step, axis in [(1, 0), (-1, 0), (1, 2), (-1, 2), (1, 1)]:
            assert cells(level, fluid & ~np.roll(held, step, axis)[1:-1, 1:-1, 1:-1]) == []
    standing = where(level, ":sand", "gravel", ":snow", "short_grass", "poppy", "fern", "torch", "rail")
    assert cells(level, standing & ~np.roll(solid, 1, 1)) == []


@pytest.mark.parametrize("clearing", [0, 1, 5, 12])
def test_the_clearing_is_flat_dry_and_open_to_the_sky(clearing):
    square = slice(32 - clearing, 33 + clearing)
    for seed in SEEDS:
        level = generated(seed, village=True, clearing=clearing)
        assert not level.blocks[square, 72:, square].any()
        assert flagged(level, SOLID)[square, 66:72, square].all()
        assert all(max(abs(e.x - 0.5), abs(e.z - 0.5)) > clearing for _, e in mobs(level))
        assert "village_plains" in dict(sites(level))


@pytest.mark.parametrize("size", [32, 48, 64])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_promised_village_has_people_and_stocked_chests_that_one_can_walk_to(seed, size):
    level = generated(seed, size, village=True, animals=False)
    assert "village_plains" in dict(sites(level))
    assert {name for name, _ in mobs(level)} == {"minecraft:villager"}
    reached, chests = on_foot(level), cells(level, where(level, ":chest"))
    stocks = {(c.x, c.y, c.z): c for c in level.containers[: level.header.container_count] if c.in_block}
    assert chests
    for chest in chests:
        assert is_beside(chest, reached)
        loot = [level.rules.items[stack.item].name for stack in stocks[chest].slots if stack.count]
        assert loot
        assert not any("diamond" in name or name.endswith(("iron_pickaxe", "iron_ingot")) for name in loot)


def test_a_village_can_be_ruled_out():
    def villages(**settings):
        return [name for name, _ in sites(generated(0, 256, **settings))].count("village_plains")

    assert villages() > 0 == villages(village=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_animals_of_four_kinds_stand_on_grass(seed):
    level = generated(seed, village=False)
    kinds = Counter(name.removeprefix("minecraft:") for name, _ in mobs(level))
    assert set(kinds) == {"cow", "pig", "sheep", "chicken"}
    assert 6 <= kinds.total() <= 12
    for _, e in mobs(level):
        assert e.on_ground
        assert level.rules.block_of(level.state_at((int(e.x - 0.5), int(e.y) - 1, int(e.z - 0.5)))).name == (
            "minecraft:grass_block"
        )


def test_large_worlds_hold_every_biome_and_structure_and_caves_that_one_can_walk_into():
    levels = [generated(seed, 256) for seed in range(4)]
    assert {BIOMES[biome] for level in levels for biome in set(level.header.land.biomes)} == set(BIOMES[:12])
    assert {name for level in levels for name, _ in sites(level)} == set(STRUCTURES[1:])
    assert any(min(y for _, y, _ in on_foot(generated(seed))) < 45 for seed in range(6))


@rare_entry
def height_at(w: World, x: int, z: int) -> int:
    return surface_height(w, x, z)


def test_the_surface_is_the_ground_under_the_trees():
    level = generated(1, village=False)
    ground = flagged(level, SOLID) & ~where(level, "_log", "_leaves", "cactus")
    expected = 88 - ground[:, ::-1].argmax(axis=1)
    assert [
        [height_at(level.world, x, z) for z in range(-32, 32)] for x in range(-32, 32)
    ] == expected.tolist()


def test_sizes_and_clearings_have_limits():
    assert terrain_box(64) == ((-32, -72, -32), (31, 23, 31))
    for size in (31, 257):
        with pytest.raises(BadInputError, match="32 to 256"):
            terrain_box(size)
    with pytest.raises(BadInputError, match="0 to 12"):
        terrain_rows(vanilla(), clearing=13)
