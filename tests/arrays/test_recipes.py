import copy
import itertools
import random
from collections import Counter

import pytest
from support import vanilla_data
from support.hands import yard
from support.playground import short

from gymcraft.tasks import Fill, Give, meadow

FURNACE = Fill("furnace", (2, 0, 0))
SMELT = {"recipes": ["smelt iron_ingot"], "items": ["raw_iron", "iron_ingot", "coal", "oak_planks", "stick"]}


def test_the_games_recipes_craft_and_need_a_table_when_they_are_large():
    rng = random.Random(0)
    for recipe in rng.sample(
        vanilla_data.recipes("crafting_shaped") + vanilla_data.recipes("crafting_shapeless"), 150
    ):
        rows = [row for row in recipe.get("pattern", []) if row.strip()]
        columns = [column for column in zip(*rows, strict=True) if "".join(column).strip()]
        needs = [recipe["key"][key] for key in "".join(rows) if key != " "] or recipe["ingredients"]
        stock = Counter(rng.choice(sorted(vanilla_data.ingredient(each))) for each in needs)
        result, is_large = short(recipe["result"]["id"]), len(needs) > 4 or max(len(rows), len(columns)) > 2
        gifts = [Give(item, 1, 8 + slot) for slot, item in enumerate(stock.elements())]
        words = {"recipes": [f"craft {result}"], "items": [result]}
        player = yard(*gifts, Fill("crafting_table", (0, 0, 5)), **words)
        assert player.allows(f"craft {result}") != is_large, recipe
        player.press("forward", ticks=6)
        player.press(recipe=f"craft {result}")
        remainders = stock["minecraft:milk_bucket"] + stock["minecraft:honey_bottle"]
        assert (player.count(result), player.count("other")) == (recipe["result"]["count"], remainders), (
            recipe
        )


def test_a_large_recipe_needs_a_table_in_reach():
    stock = Give("oak_planks", 2, 8), Give("birch_planks", 1, 9), Give("stick", 2, 10)
    player = yard(
        *stock, Fill("crafting_table", (0, 0, 6)), recipes=["craft wooden_pickaxe"], items=["#pickaxes"]
    )
    player.press(recipe="craft wooden_pickaxe")
    assert not player.allows("craft wooden_pickaxe") and player.count("other") == 5
    player.press_until(lambda: player.allows("craft wooden_pickaxe"), "forward", most=20)
    player.press(recipe="craft wooden_pickaxe")
    assert (player.count("#pickaxes"), player.count("other")) == (1, 0)
    assert not player.allows("craft wooden_pickaxe")


def test_the_mask_follows_the_agent_to_a_distant_table_and_back():
    stock = Give("oak_planks", 3, 8), Give("stick", 2, 10), Fill("crafting_table", (0, 0, 13))
    player = yard(scene=meadow(16, 8, *stock), recipes=["craft wooden_pickaxe"])
    allowed = []
    for key in ["forward"] * 45 + ["back"] * 20:
        fresh = copy.deepcopy(player)  # it has kept no search for tables
        for each in (player, fresh):
            each.press(key)
        assert player.allows("craft wooden_pickaxe") == fresh.allows("craft wooden_pickaxe")
        allowed.append(player.allows("craft wooden_pickaxe"))
    assert [value for value, _ in itertools.groupby(allowed)] == [False, True, False]


def test_smelting_takes_its_time_and_the_best_fuel():
    player = yard(FURNACE, Give("raw_iron", 9, 8), Give("oak_planks", 5, 9), Give("coal", 1, 10), **SMELT)
    player.press(recipe="smelt iron_ingot", ticks=8)
    assert (player.count("raw_iron"), player.count("coal"), player.count("oak_planks")) == (1, 0, 5)
    assert player.press_until(lambda: player.count("iron_ingot")) == 192
    player.press(recipe="smelt iron_ingot")
    assert player.press_until(lambda: player.count("iron_ingot") == 9) == 1599
    assert player.count("oak_planks") == 4


@pytest.mark.parametrize(
    "scene, allowed",
    [
        ([FURNACE, Give("stick", 2, 9)], True),
        ([FURNACE, Give("stick", 1, 9)], False),  # it burns for half the time
        ([FURNACE, Give("wooden_pickaxe", 1, 9), Give("crafting_table", 1, 10)], False),
        ([Fill("furnace", (6, 0, 0)), Give("coal", 1, 9)], False),
        ([Fill("smoker", (2, 0, 0)), Give("coal", 1, 9)], False),
        ([Fill("blast_furnace", (2, 0, 0)), Give("coal", 1, 9)], True),
    ],
)
def test_the_mask_says_exactly_when_smelting_works(scene, allowed):
    player = yard(Give("raw_iron", 1, 8), *scene, **SMELT)
    assert player.allows("smelt iron_ingot") == allowed
    player.press(recipe="smelt iron_ingot")
    player.press(ticks=199)
    assert (player.count("iron_ingot"), player.count("raw_iron")) == (allowed, not allowed)


@pytest.mark.parametrize("logs", [1, 2])
def test_a_log_is_not_its_own_fuel(logs):
    player = yard(FURNACE, Give("oak_log", logs, 8), recipes=["smelt charcoal"])
    assert player.allows("smelt charcoal") == (logs == 2)
