"""The game's own data judges the table. These tests skip where that data is absent."""

import csv
import math
from collections import Counter

import pytest
from support import loot_tables, vanilla_data
from support.game_data import game_file
from support.loot_tables import Scene

REGISTRIES = {"block": "blocks", "item": "items", "entity_type": "entities"}


def rows(name):
    return list(csv.DictReader(game_file(name).read_text(encoding="utf-8").splitlines()))


def names(registry, ids):
    return frozenset(registry[each].name for each in ids)


@pytest.mark.parametrize("kind", REGISTRIES)
def test_ids(rules, kind):
    entries = vanilla_data.files("reports")["registries"][f"minecraft:{kind}"]["entries"]
    ours = {record.name: record.id for record in getattr(rules, REGISTRIES[kind])}
    assert ours == {name: entry["protocol_id"] for name, entry in entries.items()}


@pytest.mark.parametrize("kind", REGISTRIES)
def test_tags(rules, kind):
    registry, theirs = getattr(rules, REGISTRIES[kind]), vanilla_data.tags(kind)
    assert registry.tags.keys() == theirs.keys()
    differences = {tag: names(registry, ids) ^ theirs[tag] for tag, ids in registry.tags.items()}
    assert not {tag: sorted(wrong) for tag, wrong in differences.items() if wrong}


def our_recipes(rules, kind):
    for recipe in rules.recipes:
        if recipe.kind == kind:
            cells = tuple(names(rules.items, cell) for cell in recipe.ingredients)
            yield recipe, cells, (rules.items[recipe.result].name, recipe.amount)


def result(recipe):
    return recipe["result"]["id"], recipe["result"].get("count", 1)


def test_shaped_recipes(rules):
    def grid(recipe):
        """Its width and cells, without the empty columns at its sides."""
        used = [x for line in recipe["pattern"] for x, key in enumerate(line) if key != " "]
        keys = "".join(line[min(used) : max(used) + 1] for line in recipe["pattern"])
        cells = tuple(vanilla_data.ingredient(recipe["key"].get(key, [])) for key in keys)
        return max(used) - min(used) + 1, cells

    theirs = Counter((result(recipe), *grid(recipe)) for recipe in vanilla_data.recipes("crafting_shaped"))
    ours = Counter((made, recipe.width, cells) for recipe, cells, made in our_recipes(rules, "shaped"))
    assert (ours - theirs, theirs - ours) == ({}, {})


def test_shapeless_recipes(rules):
    def heap(cells):
        return frozenset(Counter(cells).items())

    theirs = Counter(
        (result(recipe), heap(map(vanilla_data.ingredient, recipe["ingredients"])))
        for recipe in vanilla_data.recipes("crafting_shapeless")
    )
    ours = Counter((made, heap(cells)) for _, cells, made in our_recipes(rules, "shapeless"))
    assert (ours - theirs, theirs - ours) == ({}, {})


@pytest.mark.parametrize("kind", ["smelting", "blasting", "smoking", "campfire", "stonecutting"])
def test_recipes_of_one_ingredient(rules, kind):
    """Compared item by item, as the game has a file for each ore where we have one recipe for all."""
    theirs = Counter(
        (item, result(recipe), recipe.get("cookingtime", 0))
        for recipe in vanilla_data.recipes(kind.replace("campfire", "campfire_cooking"))
        for item in vanilla_data.ingredient(recipe["ingredient"])
    )
    ours = Counter(
        (item, made, recipe.ticks) for recipe, (cell,), made in our_recipes(rules, kind) for item in cell
    )
    assert (ours - theirs, theirs - ours) == ({}, {})


def test_smithing_recipes(rules):
    theirs = Counter(
        (
            result(recipe),
            tuple(vanilla_data.ingredient(recipe[slot]) for slot in ("template", "base", "addition")),
        )
        for recipe in vanilla_data.recipes("smithing_transform")
    )
    assert Counter((made, cells) for _, cells, made in our_recipes(rules, "smithing")) == theirs


def test_stack_sizes_durability_and_damage(rules):
    for item in rules.items:
        theirs = vanilla_data.components(item.name)
        modifiers = theirs["minecraft:attribute_modifiers"]["modifiers"]
        damage = sum(each["amount"] for each in modifiers if each["type"].endswith("attack_damage"))
        expected = theirs["minecraft:max_stack_size"], theirs.get("minecraft:max_damage", 0), damage
        assert (item.stack_size, item.durability, item.attack_damage) == expected, item.name


def test_foods(rules):
    for item in rules.items:
        food = vanilla_data.components(item.name).get("minecraft:food")
        assert bool(item.food) == bool(food), item.name
        if item.name == "minecraft:honey_bottle":  # how it is drunk is code in the game
            assert item.food[:2] == (food["nutrition"], pytest.approx(food["saturation"]))
        elif food:
            assert item.food == (
                food["nutrition"],
                pytest.approx(food["saturation"]),
                round(food.get("eat_seconds", 1.6) * 20),
                food.get("can_always_eat", False),
                rules.items[food.get("using_converts_to", {}).get("id", "air")].id,
            ), item.name


def test_every_tool_on_every_block(rules):
    for item in rules.items:
        tool = vanilla_data.components(item.name).get("minecraft:tool")
        assert bool(item.tool) == bool(tool), item.name
        if not tool:
            continue
        assert item.tool.wear_per_block == tool.get("damage_per_block", 1), item.name
        listed = [(vanilla_data.members("block", rule["blocks"]), rule) for rule in tool["rules"]]
        for block in rules.blocks:
            fitting = {
                key: rule[key] for blocks, rule in reversed(listed) if block.name in blocks for key in rule
            }
            harvests = not block.needs_tool or fitting.get("correct_for_drops", False)
            assert rules.harvests(item.id, block.id) == harvests, (item.name, block.name)
            # That swords cut bamboo at once is code in the game, so its data does not show it.
            if not (
                item.name.endswith("sword") and block.name in ("minecraft:bamboo", "minecraft:bamboo_sapling")
            ):
                assert rules.dig_speed(item.id, block.id) == fitting.get("speed", 1), (item.name, block.name)


def test_break_times(rules):
    wrong = []
    for row in rows("break-times.csv"):
        block, item = rules.blocks[row["block"]], rules.items[row["tool"].replace("hand", "air")]
        harvests = rules.harvests(item.id, block.id)
        progress = rules.dig_speed(item.id, block.id) / block.hardness / (30 if harvests else 100)
        ticks = 0 if progress >= 1 else math.ceil(1 / progress)
        if (ticks, harvests) != (int(row["ticks"]), row["harvests"] == "true"):
            wrong.append((row, ticks, harvests))
    assert not wrong


def their_loot_table(block):
    """Blocks on a wall share the table of the one that stands."""
    return "blocks/" + block.name.removeprefix("minecraft:").replace("wall_", "")


@pytest.mark.parametrize("tool", ["minecraft:air", "minecraft:shears", "minecraft:iron_pickaxe"])
def test_drops_of_every_state(rules, tool):
    wrong = {}
    for state in range(rules.state_count):
        drops = rules.drops_of(state, shears="shears" in tool, pickaxe="pickaxe" in tool)
        block, ours = rules.block_of(state), loot_tables.of_drops(drops, rules.items)
        theirs = loot_tables.of_table(their_loot_table(block), Scene(rules.properties_of(state), tool))
        if not loot_tables.same(ours, theirs):
            wrong[block.name] = dict(ours), dict(theirs)
    assert not wrong


WITHOUT_DROPS = ("elder_guardian", "guardian", "magma_cube", "polar_bear", "slime", "witch")


@pytest.mark.parametrize("by_player", [False, True])
@pytest.mark.parametrize("burning", [False, True])
def test_drops_of_mobs(rules, burning, by_player):
    wrong = {}
    for mob in rules.entities:
        name = mob.name.removeprefix("minecraft:")
        if name in WITHOUT_DROPS:
            assert not mob.drops
            continue
        drops = [
            each for each in mob.drops if each.burning in (None, burning) and by_player >= each.by_player
        ]
        ours = loot_tables.of_drops(drops, rules.items)
        table = "entities/sheep/white" if name == "sheep" else f"entities/{name}"
        theirs = loot_tables.of_table(table, Scene(burning=burning, by_player=by_player))
        if not loot_tables.same(ours, theirs):
            wrong[name] = dict(ours), dict(theirs)
    assert not wrong


# mobs.csv comes from a later game. For these we keep the sizes and the zombie horse of 1.21.1.
CHANGED_SINCE = {
    "bee": {"width", "height"},
    "rabbit": {"width", "height", "eye_height"},
    "zombie_horse": {"category", "max_health", "speed"},
}


def test_attributes_of_mobs(rules):
    differing = {}
    for row in rows("mobs.csv"):
        name = row.pop("entity")
        mob = rules.entities[name]._asdict()
        theirs = {
            "category": row.pop("category"),
            "fire_immune": row.pop("fire_immune") == "true",
            "living": True,
        }
        theirs |= {
            key.removeprefix("movement_"): pytest.approx(float(row[key] or 0), abs=6e-4) for key in row
        }
        if wrong := {key for key in theirs if mob[key] != theirs[key]}:
            differing[name] = wrong
    assert differing == CHANGED_SINCE
