import os

import pytest
from support import vanilla_data
from support.playground import block_at, playground, short

from gymcraft.rules import vanilla
from gymcraft.tasks.scene import Fill, Give

INPUT, FUEL, OUTPUT = 35, 36, 37


def lit(block, item, count, fuel="coal", fuel_count=1):
    player = playground(
        Fill(block, (1, 0, 0)), Give(item, count, 8), Give(fuel, fuel_count, 9), radius=2, height=2
    )
    player.do("/open_menu block 1 0 0")
    player.do(*player.moves((8, INPUT, 64), (9, FUEL, 64)))
    return player


@pytest.mark.parametrize(
    ("block", "kind", "total"),
    [("furnace", "smelting", 70), ("blast_furnace", "blasting", 24), ("smoker", "smoking", 9)],
)
def test_every_recipe_of_the_game_cooks_in_its_time_and_nothing_else_does(block, kind, total):
    recipes = vanilla_data.recipes(kind)
    assert len(recipes) == total
    cooked = {item: recipe for recipe in recipes for item in vanilla_data.ingredient(recipe["ingredient"])}
    for item, recipe in cooked.items():
        player = lit(block, item, 1)
        player.wait(recipe["cookingtime"] - 2)
        assert OUTPUT not in player.slots(), item
        player.wait(1)
        assert player.slots() == {OUTPUT: (short(recipe["result"]["id"]), 1)}, item
    for item in list(vanilla().items)[:: 1 if "GYMCRAFT_TEST_SEEDS" in os.environ else 7]:
        if item.id and item.name not in cooked:
            assert lit(block, item.name, 1).slots()[FUEL] == ("coal", 1), item.name


@pytest.mark.parametrize(
    ("block", "fuel", "fuel_count", "made"),
    [
        ("furnace", "coal", 1, 8),
        ("furnace", "oak_planks", 2, 3),
        ("furnace", "stick", 3, 1),
        ("blast_furnace", "coal", 1, 8),
    ],
)
def test_fuel_lasts_as_in_the_game(block, fuel, fuel_count, made):
    player = lit(block, "raw_iron", 10, fuel, fuel_count)
    assert (player.menu.menu_type, "lit=true" in block_at(player, 1, 0, 0)) == (f"minecraft:{block}", True)
    player.wait(1000)
    player.wait(1000)
    assert player.slots() == {INPUT: ("raw_iron", 10 - made), OUTPUT: ("iron_ingot", made)}
    assert "lit=false" in block_at(player, 1, 0, 0)


def test_a_lava_bucket_leaves_its_bucket():
    assert lit("furnace", "sand", 1, "lava_bucket").slots()[FUEL] == ("bucket", 1)


def test_slots_take_only_what_belongs_and_a_broken_furnace_spills():
    player = lit("furnace", "raw_iron", 2, "coal", 2)
    assert player.fail(*player.moves((FUEL, OUTPUT, 1))) == "target slot does not accept the item"
    player.do(*player.moves((FUEL, 9, 1)))
    assert player.fail(*player.moves((INPUT, FUEL, 1))) == "target slot does not accept the item"
    player.do("/break_block 1 0 0")  # by hand, so one has cooked by then
    assert player.lying() == {"iron_ingot": 1, "raw_iron": 1}


def test_a_barrel_opens_under_a_block():
    player = playground(Fill("barrel", (1, 0, 0)), Fill("stone", (1, 1, 0)), Give("apple", 2, 26, (1, 0, 0)))
    assert player.do("/open_menu block 1 0 0")["title"] == "Barrel"
    assert (player.menu.menu_type, player.slots()) == ("minecraft:generic_9x3", {61: ("apple", 2)})


def at_stonecutter(item, count):
    player = playground(Fill("stonecutter", (1, 0, 0)), Give(item, count, 8), radius=2, height=2)
    player.do("/open_menu block 1 0 0")
    player.do(*player.moves((8, 35, 64)))
    return player


def test_the_buttons_of_a_stonecutter_are_the_games_recipes():
    recipes, expected = vanilla_data.recipes("stonecutting"), {}
    assert len(recipes) == 250
    for recipe in recipes:
        for item in vanilla_data.ingredient(recipe["ingredient"]):
            expected.setdefault(item, []).append((short(recipe["result"]["id"]), recipe["result"]["count"]))
    for item, results in expected.items():
        player, offered = at_stonecutter(item, 1), []
        for button in player.menu.buttons:
            player.do(f"/click_menu_button 1 {button.button_id}")
            offered.append(player.slots()[36])
        assert offered == sorted(results), item


def test_cutting_stone():
    player = at_stonecutter("stone", 3)
    assert (36 in player.slots(), player.menu.properties[0].value) == (False, -1)
    player.do("/click_menu_button 1 1")
    assert [button.enabled for button in player.menu.buttons] == [True, False] + [True] * 5
    assert player.fail("/click_menu_button 1 1") == "button is disabled"
    assert player.fail("/click_menu_button 1 7") == "button 7 is not declared by this menu"
    player.env.restore(player.env.snapshot())
    assert "refresh" in player.fail(*player.moves((36, 0, 64, 2)), "/click_menu_button 1 0")
    assert player.slots() == {0: ("stone_brick_slab", 4), 35: ("stone", 1), 36: ("stone_brick_slab", 2)}
    player.do(*player.moves((35, 9, 1), (9, 35, 1)))
    assert player.menu.properties[0].value == -1
    player.do("/open_menu self")
    assert player.fail("/click_menu_button 2 0") == "button 0 is not declared by this menu"
    assert player.slots() == {0: ("stone_brick_slab", 4), 8: ("stone", 1)}
