import random
from collections import Counter

import pytest
from support import vanilla_data
from support.playground import playground, short

from gymcraft.tasks.scene import Fill, Give

RESULT, GRID = 35, 36
REMAINDERS = {"milk_bucket": "bucket", "honey_bottle": "glass_bottle"}


def at_table(cells, amount=1, *more):
    """A player with a crafting table open, and an item in each of these cells of its grid."""
    gifts = [Give(item, amount, 8 + cell) for cell, item in cells.items()]
    player = playground(Fill("crafting_table", (1, 0, 0)), *gifts, *more, radius=1, height=2)
    player.do("/open_menu block 1 0 0")
    player.do(*player.moves(*((8 + cell, GRID + cell, amount) for cell in cells)))
    return player


def check(cells, recipe):
    player = at_table(cells)
    expected = short(recipe["result"]["id"]), recipe["result"]["count"]
    assert player.slots().get(RESULT) == expected, (cells, recipe)
    player.do(*player.moves((RESULT, 0, 64)))
    left = {
        GRID + cell: (REMAINDERS[short(item)], 1) for cell, item in cells.items() if short(item) in REMAINDERS
    }
    assert {slot: stack for slot, stack in player.slots().items() if slot != RESULT} == {0: expected, **left}


def test_every_shaped_recipe_crafts_shifted_mirrored_and_mixed():
    rng, recipes = random.Random(1), vanilla_data.recipes("crafting_shaped")
    assert len(recipes) == 634
    for recipe in recipes:
        choices = {key: sorted(vanilla_data.ingredient(value)) for key, value in recipe["key"].items()}
        rows = [row for row in recipe["pattern"] if row.strip()]
        for pattern in (rows, [row[::-1] for row in rows]):
            top, left = rng.randint(0, 3 - len(rows)), rng.randint(0, 3 - len(rows[0]))
            cells = {
                3 * (top + y) + left + x: rng.choice(choices[key])
                for y, row in enumerate(pattern)
                for x, key in enumerate(row)
                if key != " "
            }
            check(cells, recipe)


def test_every_shapeless_recipe_crafts_in_any_cells():
    rng, recipes = random.Random(1), vanilla_data.recipes("crafting_shapeless")
    assert len(recipes) == 253
    for recipe in recipes * 2:
        items = [rng.choice(sorted(vanilla_data.ingredient(each))) for each in recipe["ingredients"]]
        check(dict(zip(rng.sample(range(9), len(items)), items, strict=True)), recipe)


@pytest.mark.parametrize(
    ("cells", "result"),
    [
        ({8: "birch_log"}, ("birch_planks", 4)),
        ({2: "oak_planks", 5: "cherry_planks"}, ("stick", 4)),
        ({0: "flint", 8: "iron_ingot"}, ("flint_and_steel", 1)),
        ({0: "cobblestone", 1: "blackstone", 3: "cobblestone", 4: "stick", 7: "stick"}, ("stone_axe", 1)),
        ({1: "cobblestone", 2: "cobblestone", 5: "cobblestone", 4: "stick", 7: "stick"}, ("stone_axe", 1)),
        ({0: "oak_planks", 4: "oak_planks"}, None),
        ({0: "stick", 3: "coal"}, None),
        ({0: "flint", 1: "flint"}, None),
        ({0: "oak_log", 1: "stick"}, None),
    ],
)
def test_what_a_grid_shows(cells, result):
    assert at_table(cells).slots().get(RESULT) == result


def test_a_cake_leaves_its_buckets_in_the_grid():
    items = ["milk_bucket"] * 3 + ["sugar", "egg", "sugar"] + ["wheat"] * 3
    player = at_table(dict(enumerate(items)))
    player.do(*player.moves((RESULT, 0, 1)))
    assert player.slots() == {0: ("cake", 1), 36: ("bucket", 1), 37: ("bucket", 1), 38: ("bucket", 1)}


def test_a_remainder_whose_cell_is_still_in_use_is_handed_back():
    player = at_table({4: "honey_bottle"}, 2)
    player.do(*player.moves((RESULT, 0, 3)))
    assert player.slots() == {
        0: ("sugar", 3),
        8: ("glass_bottle", 1),
        RESULT: ("sugar", 3),
        40: ("honey_bottle", 1),
    }


def test_a_craft_is_whole_and_its_surplus_goes_to_the_hand():
    player = at_table({0: "oak_log"})
    details = player.do(*player.moves((RESULT, 20, 1)))
    assert (details["taken_count"], details["moved_count"], details["relocated_count"]) == (4, 1, 3)
    assert player.slots() == {0: ("oak_planks", 3), 20: ("oak_planks", 1)}


def test_a_surplus_with_no_room_falls_to_the_ground():
    clutter = [Give("dirt", 64, slot) for slot in (0, *range(9, 35))]
    player = at_table({0: "oak_log"}, 1, *clutter, Give("dirt", 64, 5))
    player.do(*player.moves((5, 8, 64), (RESULT, 5, 1)))
    assert player.lying() == Counter(oak_planks=3)


def test_repeat_crafts_until_the_grid_runs_out():
    player = at_table({0: "oak_log"}, 3)
    details = player.do(*player.moves((RESULT, 0, 64, 2**31 - 1)))
    assert (details["completed_repeats"], details["stopped_reason"]) == (3, "source slot is empty")
    assert player.slots() == {0: ("oak_planks", 12)}


def test_the_own_grid_is_two_by_two():
    player = playground(Give("oak_planks", 4, 0))
    player.do("/open_menu self")
    player.do(*player.moves(*((0, slot, 1) for slot in range(36, 40)), (RESULT, 0, 1)))
    assert player.slots() == {0: ("crafting_table", 1)}
