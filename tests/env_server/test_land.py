"""What observations tell of generated land: the `world` component, and the wide scan."""

import dataclasses
import math

import pytest
from support.playground import Player, playground, short, task_in
from support.terrain import generated

import gymcraft
from gymcraft.tasks.scene import Fill, landscape, meadow
from gymcraft.tasks.task import FAR_SIGHT, Sight
from gymcraft.world.state.terrain_info import BIOMES, STRUCTURES
from gymcraft.world.storage import snapshot
from gymcraft.world.tables.schema import LAVA, SOLID, WATER

SIDES = [(0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1), (-1, 0, 0), (1, 0, 0)]


def player_in(scene, seed=0, sight=FAR_SIGHT):
    return Player(gymcraft.make(dataclasses.replace(task_in(scene), sight=sight)), seed)


def on_meadow(*placements):
    return player_in(dataclasses.replace(meadow(20, 20, *placements), origin=(0, 0, 0)))


def edited(player, change):
    """Changes the world behind the protocol's back, through a snapshot. Returns the level."""
    level, notes, arrays = snapshot.load(player.env.snapshot())
    change(level)
    extra = {
        name: array
        for name, array in arrays.items()
        if name not in ("meta", "header", "blocks", "entities", "containers")
    }
    player.obs, _ = player.env.restore(snapshot.save(level, notes, extra))
    return level


def put(player, x, y, z):
    def move(level):
        level.body().x, level.body().y, level.body().z = x + 0.5, y, z + 0.5

    return edited(player, move)


def test_a_flat_scene_is_plains_and_shows_its_weather():
    player = playground()
    player.wait(3)
    world = player.obs["gymcraft:world"]
    assert (world.day_time, world.dimension, world.biome) == (3, "minecraft:overworld", "minecraft:plains")
    assert not (world.raining or world.thundering or world.structure or world.structures)
    edited(player, lambda level: setattr(level.header, "raining", True))
    assert (player.obs["gymcraft:world"].raining, player.obs["gymcraft:world"].thundering) == (True, False)
    edited(player, lambda level: setattr(level.header, "thundering", True))
    assert player.obs["gymcraft:world"].thundering


def test_structures_within_four_chunks_are_listed_nearest_first():
    player = player_in(landscape(256))
    land = put(player, -20, 70, 9).header.land
    sites = [site for site in land.sites[: land.site_count] if site.structure]
    near = [s for s in sites if abs(s.x // 16 + 2) <= 4 and abs(s.z // 16) <= 4]
    assert 2 < len(near) < len(sites)
    expected = sorted(
        (math.dist((s.x, s.y, s.z), (-20, 70, 9)), STRUCTURES[s.structure], s.x, s.y, s.z) for s in near
    )
    listed = player.obs["gymcraft:world"].structures
    assert [(short(s.structure_id), s.x, s.y, s.z) for s in listed] == [row[1:] for row in expected]
    assert [s.distance for s in listed] == pytest.approx([row[0] for row in expected])


@pytest.mark.parametrize("seed", range(3))
def test_one_can_walk_into_the_village_that_is_listed(seed):
    player = player_in(landscape(64, village=True, animals=False), seed)
    world = player.obs["gymcraft:world"]
    assert world.structure == ""
    village = next(s for s in world.structures if s.structure_id == "minecraft:village_plains")
    player.do(f"/move_to {village.x + 2.5} {village.y} {village.z + 0.5}")
    assert player.obs["gymcraft:world"].structure == "minecraft:village_plains"
    put(player, village.x, village.y - 10, village.z)
    assert player.obs["gymcraft:world"].structure == ""


def test_the_biome_is_that_of_the_ground():
    level, player = generated(3, 128), player_in(landscape(128))

    def take_land(target):
        target.blocks[...], target.header.land = level.blocks, level.header.land

    edited(player, take_land)
    seen = set()
    for x in range(-63, 64, 24):
        for z in range(-63, 64, 24):
            put(player, x, 87, z)
            biome = short(player.obs["gymcraft:world"].biome)
            column = {short(level.rules.block_of(level.state_at((x, y, z))).name) for y in range(54, 84)}
            assert biome in BIOMES
            assert "sand" in column or biome not in ("desert", "beach")
            assert "water" in column or biome != "river"
            assert "snow" not in column or biome.startswith("snowy")
            seen.add(biome)
    assert len(seen) >= 4


def in_view(level, eye):
    """The wide scan, cell by cell."""

    def flags(cell):
        return level.tables.flags[level.state_at(cell)]

    barriers = SOLID | (WATER | LAVA) & ~flags(eye)
    touched, edge = {eye}, [eye]
    while edge:
        x, y, z = edge.pop()
        for cell in [(x + dx, y + dy, z + dz) for dx, dy, dz in SIDES]:
            inside = all(0 <= cell[axis] - level.corner[axis] < level.size[axis] for axis in (0, 2))
            if inside and cell not in touched and math.dist(cell, eye) <= 15:
                touched.add(cell)
                edge += [] if flags(cell) & barriers else [cell]
    shown = [cell for cell in touched if flags(cell) & (SOLID | WATER | LAVA)]
    return {cell: short(level.rules.block_of(level.state_at(cell)).name) for cell in shown}


def test_the_wide_scan_is_the_flood_of_the_whole_sphere_on_land_in_caves_and_under_water():
    player = player_in(landscape(48), sight=Sight(15, 4096, 4096, fluids=True))
    level = put(player, 0, 64, 0)
    caves = [cell for cell in level.cells_of("air") if cell[1] < 45]
    for x, y, z in [(0, 65, 0), (-24, 80, 23), level.cells_of("water")[0], *caves[:: len(caves) // 5]]:
        put(player, x, y - 1, z)
        expected, distances = (
            in_view(level, (x, y, z)),
            [b.distance for b in player.obs["gymcraft:nearby_blocks"].blocks],
        )
        assert player.blocks() == expected
        assert distances == pytest.approx(sorted(math.dist(cell, (x, y, z)) for cell in expected))


def test_nearby_blocks_are_the_nearest_and_interesting_ones_come_from_the_whole_sphere():
    far = [(14, 1, 0), (-10, 0, 10), (8, 9, -8)]
    player = on_meadow(*(Fill("gold_ore", cell) for cell in [*far, (0, 1, 16), (0, -2, 0)]))
    assert len(player.blocks()) == 256
    assert {(x, -1, z) for x in range(-6, 7) for z in range(-6, 7)} <= set(player.blocks())
    assert set(player.blocks().values()) == {"grass_block"}
    player.do("/update_interesting_blocks add gold_ore")
    assert player.blocks("interesting_blocks") == dict.fromkeys(far, "gold_ore")


def test_fluids_are_shown_and_hide_what_is_under_them():
    player = on_meadow(Fill("water", (2, -1, 0)), Fill("lava", (-3, -1, 0)))
    blocks = player.blocks()
    assert (blocks[2, -1, 0], blocks[-3, -1, 0]) == ("water", "lava")
    assert (2, -2, 0) not in blocks
