"""Well-known facts about items, recipes and mobs. They need none of the game's data."""

import pytest
from support import loot_tables


def recipes_for(rules, result, kind):
    return [each for each in rules.recipes if (each.result, each.kind) == (rules.items[result].id, kind)]


def test_a_pickaxe_takes_any_planks_in_each_cell(rules):
    (recipe,) = recipes_for(rules, "wooden_pickaxe", "shaped")
    planks, stick = tuple(sorted(rules.item_tag("planks"))), (rules.items["stick"].id,)
    assert (recipe.width, recipe.ingredients) == (3, (planks, planks, planks, (), stick, (), (), stick, ()))


def test_every_oak_log_gives_planks(rules):
    (recipe,) = recipes_for(rules, "oak_planks", "shapeless")
    assert (recipe.amount, *map(set, recipe.ingredients)) == (4, rules.item_tag("oak_logs"))


def test_shapes_have_no_empty_edge(rules):
    for recipe in (each for each in rules.recipes if each.kind == "shaped"):
        cells, width = recipe.ingredients, recipe.width
        assert all(map(any, (cells[:width], cells[-width:], cells[::width], cells[width - 1 :: width])))


@pytest.mark.parametrize(
    ("kind", "raw", "result", "amount", "ticks"),
    [
        ("smelting", "raw_iron", "iron_ingot", 1, 200),
        ("blasting", "deepslate_iron_ore", "iron_ingot", 1, 100),
        ("smoking", "beef", "cooked_beef", 1, 100),
        ("campfire", "potato", "baked_potato", 1, 600),
        ("stonecutting", "stone", "stone_brick_slab", 2, 0),
        ("stonecutting", "copper_block", "cut_copper_slab", 8, 0),
        ("smithing", "diamond_axe", "netherite_axe", 1, 0),
    ],
)
def test_workstations(rules, kind, raw, result, amount, ticks):
    takes = rules.items[raw].id
    fitting = [
        each for each in recipes_for(rules, result, kind) if any(takes in cell for cell in each.ingredients)
    ]
    assert [(each.amount, each.ticks) for each in fitting] == [(amount, ticks)]


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("coal", {"fuel_ticks": 1600, "stack_size": 64, "tool": None, "food": None, "slot": None}),
        ("oak_planks", {"fuel_ticks": 300}),
        ("crimson_planks", {"fuel_ticks": 0}),
        ("stick", {"fuel_ticks": 100}),
        ("ender_pearl", {"stack_size": 16}),
        ("iron_sword", {"attack_damage": 5, "durability": 250}),
        ("iron_chestplate", {"slot": "chest", "armor": 6, "toughness": 0}),
        ("netherite_boots", {"slot": "feet", "armor": 3, "toughness": 3, "knockback_resistance": 0.1}),
        ("shield", {"slot": "offhand"}),
        ("bread", {"food": (5, 6, 32, False, 0)}),
    ],
)
def test_items(rules, name, facts):
    assert {field: getattr(rules.items[name], field) for field in facts} == facts


@pytest.mark.parametrize(
    ("material", "points"), [("leather", 7), ("golden", 11), ("chainmail", 12), ("iron", 15), ("diamond", 20)]
)
def test_full_sets_of_armour(rules, material, points):
    pieces = ("helmet", "chestplate", "leggings", "boots")
    assert sum(rules.items[f"{material}_{piece}"].armor for piece in pieces) == points


def test_containers_are_left_over(rules):
    bucket, bottle = rules.items["bucket"].id, rules.items["glass_bottle"].id
    assert rules.items["milk_bucket"].remainder == rules.items["lava_bucket"].remainder == bucket
    assert rules.items["honey_bottle"].remainder == rules.items["honey_bottle"].food.leftover == bottle
    assert rules.items["mushroom_stew"].food.leftover == rules.items["bowl"].id


def test_the_player(rules):
    player = rules.entities["player"]
    assert (player.width, player.height, player.eye_height, player.step_height) == (0.6, 1.8, 1.62, 0.6)
    assert (player.max_health, player.attack_damage, player.speed, player.living) == (20, 1, 0.1, True)


def test_mobs_and_other_entities(rules):
    zombie, item = rules.entities["zombie"], rules.entities["item"]
    assert (zombie.category, zombie.max_health, zombie.armor, zombie.attack_damage) == ("monster", 20, 2, 3)
    assert (item.category, item.living, item.width, item.height) == ("misc", False, 0.25, 0.25)


@pytest.mark.parametrize(("burning", "meat"), [(False, "beef"), (True, "cooked_beef")])
def test_a_burning_cow_drops_cooked_meat(rules, burning, meat):
    drops = [drop for drop in rules.entities["cow"].drops if drop.burning in (None, burning)]
    assert loot_tables.means(drops, rules.items) == pytest.approx({"leather": 1, meat: 2})
