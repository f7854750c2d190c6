"""Plans are judged by carrying them out on paper, against the rules themselves."""

import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gymcraft.agents.planning.plan_steps import Collect, PlaceStation, SearchAndMine
from gymcraft.agents.planning.plans import NoPlanError, Situation, plan
from gymcraft.agents.planning.recipe_index import (
    Crafting,
    Hunting,
    Mining,
    RecipeIndex,
    Smelting,
    vanilla_recipe_index,
)
from gymcraft.rules import Rules, vanilla
from gymcraft.rules.model import Recipe

ARENA = {"oak_log": 4, "stone": 5, "iron_ore": 1}
RULES = vanilla()


def named(counts):
    return {f"minecraft:{name}": count for name, count in counts.items()}


def situation(held=(), dropped=(), blocks=()):
    return Situation(*(named(dict(each)) for each in (held, dropped, blocks)))


def outline(goal, book=None, **known):
    chores = plan(book or vanilla_recipe_index(), f"minecraft:{goal}", situation(**known))
    jobs = [
        (chore.action.mining if isinstance(chore.action, SearchAndMine) else chore.action, chore)
        for chore in chores
    ]
    names = [
        (job.block if isinstance(job, Mining | PlaceStation) else job.item, chore) for job, chore in jobs
    ]
    return [f"{type(c.action).__name__} {name.removeprefix('minecraft:')} {c.times}" for name, c in names]


def carry_out(chores, start):
    held, blocks = Counter(start.held), Counter(start.blocks)
    for chore in chores:
        match chore.action:
            case Crafting(item, amount, grid) as crafting:
                assert crafting.width <= 2 or blocks["minecraft:crafting_table"]
                used = [RULES.items[each.choices[0]].id for each in grid]
                assert any(_makes(recipe, used, item, amount) for recipe in RULES.recipes)
                held.subtract(each.choices[0] for each in grid * chore.times)
                held[item] += amount * chore.times
            case Smelting(item, (raw,), (fuel,), ticks):
                assert blocks["minecraft:furnace"]
                assert any(_makes(recipe, [RULES.items[raw].id], item, 1) for recipe in RULES.recipes)
                held[raw] -= chore.times
                held[fuel] -= math.ceil(chore.times * ticks / RULES.items[fuel].fuel_ticks)
                held[item] += chore.times
            case PlaceStation(block):
                held[block] -= 1
                blocks[block] += 1
            case Hunting(item, amount, mob):
                assert any(
                    each.item == RULES.items[item].id
                    for roll in RULES.entities[mob].drops
                    for each in roll.outcomes
                )
                held[item] += amount * chore.times
            case Collect(item):
                held[item] += start.dropped[item]
            case (Mining() as mining) | SearchAndMine(mining):
                tools = [0, *(RULES.items[item].id for item, count in held.items() if count >= 1)]
                assert any(RULES.harvests(tool, RULES.blocks[mining.block].id) for tool in tools)
                blocks[mining.block] -= chore.times * isinstance(chore.action, Mining)
                held[mining.item] += mining.amount * chore.times
        assert min([*held.values(), *blocks.values()]) > -1e-6
    return held


def _makes(recipe, used, item, amount):
    if (recipe.result, recipe.amount) != (RULES.items[item].id, amount):
        return False
    cells = [choices for choices in recipe.ingredients if choices]
    return len(cells) == len(used) and all(each in choices for each, choices in zip(used, cells, strict=True))


def test_the_way_to_iron_comes_out_of_the_tables():
    assert outline("raw_iron", blocks=ARENA) == [
        "Mining oak_log 3",
        "Crafting oak_planks 3",
        "Crafting stick 1",
        "Crafting crafting_table 1",
        "PlaceStation crafting_table 1",
        "Crafting wooden_pickaxe 1",
        "Mining stone 3",
        "Crafting stone_pickaxe 1",
        "Mining iron_ore 1",
    ]


def test_the_way_to_diamonds_leads_through_a_furnace():
    held = {"stone_pickaxe": 1, "oak_planks": 2, "stick": 2, "cobblestone": 8}
    assert outline("diamond", held=held, blocks={"crafting_table": 1}) == [
        "SearchAndMine iron_ore 3",
        "Crafting furnace 1",
        "PlaceStation furnace 1",
        "Smelting iron_ingot 3",
        "Crafting iron_pickaxe 1",
        "SearchAndMine deepslate_diamond_ore 1",
    ]


def test_one_coal_smelts_eight():
    start = situation({"sand": 9, "coal": 1}, blocks={"furnace": 1})
    assert [chore.times for chore in plan(vanilla_recipe_index(), "minecraft:glass", start, 8)] == [8]
    assert len(plan(vanilla_recipe_index(), "minecraft:glass", start, 9)) > 1


def test_any_member_of_a_tag_will_do():
    (chore,) = plan(
        vanilla_recipe_index(), "#minecraft:logs", situation({"oak_log": 1}, blocks={"birch_log": 5}), 3
    )
    assert (chore.action.block, chore.times) == ("minecraft:birch_log", 2)


def test_other_tables_give_another_plan():
    dirt, pickaxe = RULES.items["dirt"].id, RULES.items["stone_pickaxe"].id
    parts = {name: getattr(RULES, name) for name in ("blocks", "items", "entities", "shapes")}
    book = RecipeIndex(Rules(**parts, recipes=(Recipe("shapeless", ((dirt,), (dirt,)), pickaxe, 1),)))
    steps = outline("raw_iron", book, blocks=ARENA | {"dirt": 9})
    assert steps == ["Mining dirt 2", "Crafting stone_pickaxe 1", "Mining iron_ore 1"]


@pytest.mark.parametrize(
    ("goal", "known", "expected"),
    [
        ("stick", {"held": {"stick": 1}}, []),
        ("stick", {"dropped": {"birch_planks": 5}}, ["Collect birch_planks 1", "Crafting stick 1"]),
        ("raw_iron", {"held": {"diamond_pickaxe": 1}}, ["SearchAndMine iron_ore 1"]),
        (
            "chest",
            {"held": {"oak_planks": 3, "cherry_planks": 5}, "blocks": {"crafting_table": 1}},
            ["Crafting chest 1"],
        ),
        # Half of a recipe at hand is no reason to search for the other half.
        (
            "stick",
            {"held": {"bamboo": 1}, "blocks": ARENA},
            ["Mining oak_log 1", "Crafting oak_planks 1", "Crafting stick 1"],
        ),
    ],
)
def test_what_is_at_hand_is_used(goal, known, expected):
    assert outline(goal, **known) == expected


def test_only_what_is_short_is_searched_for():
    steps = outline("furnace", blocks=ARENA)
    assert steps[-3:] == ["Mining stone 5", "SearchAndMine stone 3", "Crafting furnace 1"]


@pytest.mark.parametrize(
    ("goal", "held", "obstacle"),
    [
        ("netherite_axe", {}, "netherite_axe, which comes from smithing"),
        ("bedrock", {}, "bedrock, which is neither crafted nor mined"),
        ("bone", {}, "bone, which comes from monsters or wild animals"),
        ("bread", {}, "wheat, which is crafted only from things made of it"),
        ("bow", {"string": 2}, "bow, which takes more than there is"),
    ],
)
def test_an_unreachable_goal_says_what_cannot_be_had(goal, held, obstacle):
    with pytest.raises(NoPlanError, match=obstacle):
        outline(goal, held=held, blocks=ARENA)


ODDS_AND_ENDS = [
    "oak_planks",
    "birch_log",
    "stick",
    "iron_ingot",
    "iron_nugget",
    "cobblestone",
    "wheat",
    "shears",
]
ROCKS_AND_TREES = ["oak_log", "spruce_log", "stone", "blackstone", "gravel", "coal_ore", "crafting_table"]


def counts_of(names):
    return st.dictionaries(st.sampled_from(names), st.integers(1, 12), max_size=5)


@given(
    st.sampled_from([recipe.result for recipe in RULES.recipes]),
    counts_of(ODDS_AND_ENDS),
    counts_of(ODDS_AND_ENDS),
    counts_of(ROCKS_AND_TREES),
    st.integers(1, 3),
)
def test_any_plan_can_be_carried_out(item, held, dropped, blocks, count):
    goal, start = RULES.items[item].name, situation(held, dropped, blocks)
    try:
        chores = plan(vanilla_recipe_index(), goal, start, count)
    except NoPlanError as error:
        assert str(error).startswith(f"cannot get {goal.removeprefix('minecraft:')}")
    else:
        assert carry_out(chores, start)[goal] > count - 1e-6
