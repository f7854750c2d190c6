import json
import zipfile
from collections import Counter

from support.game_data import game_file
from support.packs import faults, table_with, write_pack

from gymcraft.commands.datapacks.level_rules import read_recipe
from gymcraft.commands.errors import UnsupportedError
from gymcraft.rules import vanilla
from gymcraft.world.inventory.crafting import find_recipe
from gymcraft.world.inventory.menu_layouts import stonecutter_recipes
from gymcraft.world.state.records import GRID, Stack
from gymcraft.world.tables import schema
from gymcraft.world.tables.blocks import MODDED_NOTE
from gymcraft.world.tables.build import vanilla_tables

DIRT = {"item": "minecraft:dirt"}


def crafted(table, *cells):
    level = table.level
    for at, name in enumerate((*cells, *["air"] * 9)[:9]):
        level.containers[0].slots[GRID + at] = Stack(level.rules.items[name].id, int(name != "air"))
    if (index := find_recipe(level.world, level.containers[0])) < 0:
        return None
    row = level.tables.recipes[index]
    return level.rules.items[row.result].name.removeprefix("minecraft:"), row.count


def test_recipes_take_effect_until_their_pack_is_disabled(tmp_path):
    before = bytes(vanilla_tables())
    shaped = {
        "type": "crafting_shaped",
        "pattern": ["   ", " ab"],
        "key": {"a": DIRT, "b": {"tag": "t:soft"}},
    }
    files = {
        "tags/item/soft": {"values": ["sponge", "#minecraft:wool"]},
        "recipe/gem": shaped | {"result": {"id": "diamond", "count": 3}},
        "recipe/bake": {"type": "smelting", "ingredient": DIRT, "result": {"id": "brick"}},
        "recipe/cut": {"type": "stonecutting", "ingredient": DIRT, "result": {"id": "flint", "count": 2}},
        "minecraft:recipe/bread": {
            "type": "crafting_shapeless",
            "ingredients": [DIRT],
            "result": {"id": "bread"},
        },
    }
    table = table_with(tmp_path, files)
    grids = [("dirt", "red_wool"), ("dirt",), ("wheat",) * 3, ("oak_log",)]
    assert [crafted(table, *each) for each in grids] == [
        ("diamond", 3),
        ("bread", 1),
        None,
        ("oak_planks", 4),
    ]
    assert [each.amount for each in stonecutter_recipes(table.level.rules, vanilla().items["dirt"].id)] == [2]
    table.must(
        "setblock 3 64 3 furnace",
        "item replace block 3 64 3 container.0 with dirt",
        "item replace block 3 64 3 container.1 with coal",
    )
    table.wait(201)
    table.must("execute if items block 3 64 3 container.2 brick", 'datapack disable "file/test"')
    assert [crafted(table, *each) for each in grids] == [None, None, ("bread", 1), ("oak_planks", 4)]
    assert bytes(table.level.tables) == bytes(vanilla_tables()) == before
    assert not faults(table)


def test_tags_reach_commands_recipes_tools_and_bodies(tmp_path):
    files = {
        "tags/entity_type/farm": {"values": ["cow", "pig"]},
        "tags/block/ground": {"values": ["#dirt"]},
        "minecraft:tags/item/planks": {"values": ["dirt"]},
        "minecraft:tags/block/climbable": {"replace": True, "values": ["chain"]},
        "minecraft:tags/block/mineable/axe": {"values": ["glass"]},
    }
    table, rules = table_with(tmp_path, files), vanilla()
    table.must("summon pig 3 64 3", "execute if entity @e[type=#t:farm] if block 0 63 0 #t:ground")
    assert crafted(table, "dirt", "oak_planks", "air", "dirt", "dirt") == ("crafting_table", 1)
    own = table.level.tables
    assert [bool(own.flags[rules.state_of(b)] & schema.CLIMBABLE) for b in ("chain", "ladder")] == [
        True,
        False,
    ]
    assert own.tools[own.items[rules.items["iron_axe"].id].tool].speed[rules.blocks["glass"].id] == 6
    table.must('datapack disable "file/test"')
    assert bytes(table.level.tables) == bytes(vanilla_tables())
    assert table("execute if block 0 63 0 #t:ground").startswith("Unknown block tag")


def test_the_games_own_recipe_files_read_as_our_table_has_them():
    def essence(recipe):
        """Our table joins the cooking and cutting recipes that have one result."""
        cells = [frozenset(each) for each in recipe.ingredients]
        if recipe.kind not in ("shaped", "shapeless"):
            return [recipe._replace(ingredients=item) for item in cells[0]]
        cells = frozenset(Counter(cells).items()) if recipe.kind == "shapeless" else tuple(cells)
        return [recipe._replace(ingredients=cells)]

    read = []
    with zipfile.ZipFile(game_file("vanilla-1.21.1.zip")) as archive:
        for name in (each for each in archive.namelist() if "/recipe/" in each):
            try:
                read += essence(read_recipe(vanilla().items, json.loads(archive.read(name))))
            except UnsupportedError:
                continue
    assert len(read) > 1200
    assert set(read) <= {each for recipe in vanilla().recipes for each in essence(recipe)}


def test_a_levels_blocks_of_mods_stay(tmp_path):
    table = table_with(tmp_path, {})
    table.level.side.notes[MODDED_NOTE] = ["mod:ore"]
    table.level.set_rules(table.level.rules, table.level.tables)
    write_pack(tmp_path, {"minecraft:tags/block/climbable": {"values": ["mod:ore"]}})
    table.must("setblock 3 64 3 mod:ore", "reload", "execute if block 3 64 3 #climbable")
    table.must(
        'datapack disable "file/test"', "execute if block 3 64 3 mod:ore unless block 3 64 3 #climbable"
    )
    assert table.level.tables.flags[table.level.state_at((3, 64, 3))] & schema.SOLID
