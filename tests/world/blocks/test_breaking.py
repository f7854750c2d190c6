import csv
import random
from collections import Counter

import pytest
from support import loot_tables
from support.game_data import game_file
from support.playground import playground, short

from gymcraft.rules import vanilla
from gymcraft.tasks.scene import Fill, Give

DIG = "/break_block 1 0 0"


def digger(block, tool="hand", *more, **options):
    gift = [] if tool == "hand" else [Give(tool, 1, 0)]
    return playground(Fill(block, (1, 0, 0)), *gift, *more, radius=3, height=4, **options)


def test_break_times_match_the_reference_exactly():
    with game_file("break-times.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 480
    for row in rows:
        player = digger(row["block"], row["tool"])
        assert player.do(DIG)["ticks"] == max(1, int(row["ticks"])), row
        assert player.tick == max(1, int(row["ticks"]) - 1), row
        if row["block"] not in ("glass", "ice", "oak_leaves"):  # harvested, but with no sure drop
            assert bool(player.drops) == (row["harvests"] == "true"), row


@pytest.mark.parametrize(
    ("block", "tool", "ticks", "drops"),
    [
        ("oak_log", "hand", 60, {"oak_log": 1}),
        ("stone", "hand", 150, {}),
        ("stone", "wooden_pickaxe", 23, {"cobblestone": 1}),
        ("iron_ore", "wooden_pickaxe", 150, {}),
        ("iron_ore", "stone_pickaxe", 23, {"raw_iron": 1}),
        ("oak_leaves", "shears", 1, {"oak_leaves": 1}),
        ("torch", "hand", 1, {"torch": 1}),
        ("oak_slab[type=double]", "iron_axe", 10, {"oak_slab": 2}),
    ],
)
def test_speed_and_drops(block, tool, ticks, drops):
    player = digger(block, tool)
    assert player.do(DIG) == {"pos": "1, 0, 0", "ticks": ticks}
    assert player.lying() == drops


def hauls(state, tool, times):
    player, found = digger(state, tool), Counter()
    for seed in range(times):
        player.env.reset(seed=seed)
        player.do(DIG)
        found[tuple(sorted((f"minecraft:{item}", count) for item, count in player.lying().items()))] += 1
    return found


def test_what_every_block_drops_is_a_haul_of_its_loot_table():
    rules, rng, checked = vanilla(), random.Random(1), 0
    tables = {name: name.replace("wall_", "") for name in (block.name for block in rules.blocks)}
    for block in rules.blocks:
        if block.hardness < 0 or short(block.name) in (
            "air",
            "cave_air",
            "void_air",
            "water",
            "lava",
            "bubble_column",
        ):
            continue
        state = rules.state_of(block.name, {key: rng.choice(values) for key, values in block.properties})
        tool = next(
            t
            for t in ("netherite_pickaxe", "netherite_shovel", "shears")
            if rules.harvests(rules.items[t].id, block.id)
        )
        scene = loot_tables.Scene(rules.properties_of(state), f"minecraft:{tool}")
        table = tables[block.name].replace("minecraft:", "blocks/")
        possible = {haul for haul, chance in loot_tables.of_table(table, scene).items() if chance > 1e-9}
        assert set(hauls(rules.format_state(state), tool, 2)) <= possible, rules.format_state(state)
        checked += 1
    assert checked > 1030


@pytest.mark.parametrize("block", ["gravel", "oak_leaves", "copper_ore", "melon", "wheat[age=7]"])
def test_chance_drops_come_as_often_as_the_loot_table_says(block):
    scene = loot_tables.Scene(vanilla().properties_of(vanilla().parse_state(block)), "minecraft:iron_pickaxe")
    expected = loot_tables.of_table("blocks/" + block.partition("[")[0], scene)
    assert loot_tables.is_likely(hauls(block, "iron_pickaxe", 2000), expected)


def test_a_tool_wears_out():
    cells = [(x, y, z) for x in (-2, -1, 1, 2) for y in range(3) for z in (-1, 0, 1)]
    player = playground(*(Fill("stone", cell) for cell in cells), Give("golden_pickaxe", 1, 0))
    player.do(*(f"/break_block {x} {y} {z}" for x, y, z in cells[:31]), "/open_menu self")
    assert player.menu.slots[0].item.nbt == '{"minecraft:damage":31}'
    player.do("/break_block {} {} {}".format(*cells[31]))
    assert player.slots() == {}
    assert player.lying() == {"cobblestone": 32}


def test_digging_is_five_times_slower_under_water_and_in_the_air():
    assert digger("dirt", "hand", Fill("water", (0, 0, 0), (0, 2, 0))).do(DIG)["ticks"] == 75
    assert digger("dirt").do("/jump", DIG)["ticks"] == 15 + 9  # 11 strokes in the air count as 2.2


@pytest.mark.parametrize("half", [0, 1])
def test_a_door_breaks_whole_and_drops_once(half):
    player = digger("oak_door[half=lower]", "hand", Fill("oak_door[half=upper]", (1, 1, 0)))
    player.do(f"/break_block 1 {half} 0")
    assert player.lying() == {"oak_door": 1}
    assert "oak_door" not in player.blocks().values()


def test_a_broken_chest_spills():
    player = digger("chest", "hand", Give("apple", 5, 3, (1, 0, 0)))
    player.do(DIG)
    assert player.lying() == {"chest": 1, "apple": 5}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("/break_block 0 2 0", "no block at target position"),
        ("/break_block 2 0 0", "no block at target position"),
        ("/break_block 1 0 0", "block is unbreakable"),
        ("/break_block 0 -1 4", "target out of reach"),
        ("/break_block 0 2048 0", "no block at target position"),
    ],
)
def test_failures(line, reason):
    assert playground(Fill("bedrock", (1, 0, 0)), Fill("water", (2, 0, 0))).fail(line) == reason


def test_a_timeout_loses_the_progress():
    player = digger("oak_log")
    assert player.attempt(DIG, timeout=2)["description"] == "action batch timeout"
    assert player.do(DIG)["ticks"] == 60
