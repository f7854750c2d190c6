"""Mods' recipes are right, or say what was not understood; and what the server rejected is not offered."""

import gzip
import json

import pytest
from support.modpacks import Modpack, mix, no_client, recipes, tag  # noqa: F401

ORE, DUST, EGG = {"item": "m:ore"}, {"item": "m:dust"}, {"item": "minecraft:egg"}
GRID = {"pattern": ["CCC", "CS ", "CCC"], "key": {"C": ORE, "S": EGG}, "result": DUST | {"count": 6}}
SHAPED = {"type": "minecraft:crafting_shaped", **GRID}
WATER = {"type": "m:fluid_stack", "value": {"tag": "minecraft:water", "amount": 1000}}
CELL = {
    "base": {"item": "m:cell"},
    "components": {"m:fluid": "m:methane"},
    "fabric:type": "fabric:components",
}
REJECTION = (
    "[10:00:01] [main/ERROR]: Parsing error loading recipe m:one: a.b.JsonException: Unknown item 'm:x'\n"
)
LOADED = "[10:00:02] [main/INFO]: Loaded 7 recipes\n"


@pytest.fixture
def pack(tmp_path):
    return Modpack(tmp_path)


def answer(pack, body, item="m:dust"):
    pack.mod("m", recipes(one={"type": "m:mill", **body}))
    return pack.recipe(item)


@pytest.mark.parametrize(
    "wrapper",
    [
        {"shaped": GRID},
        {"value": GRID},
        {"recipe": SHAPED, "nbt": {"a": 1}},
        {"baseRecipe": {"inner": SHAPED, "type": "m:b", "recipe": SHAPED}},
    ],
)
def test_a_nested_recipe_is_unwrapped(pack, wrapper):
    text = answer(pack, wrapper)
    assert "7 m:ore [A] + 1 egg [B] → 6 m:dust" in text and "A A A\n  A B .\n  A A A" in text


def test_the_second_form_of_a_recipe_is_shown_as_conditional(pack):
    text = answer(pack, {"sky": mix("m:dust", "stick"), "base": SHAPED})
    first, second = (line for line in text.splitlines() if "→" in line)
    assert first == "crafting_shaped: 7 m:ore [A] + 1 egg [B] → 6 m:dust"
    assert "1 stick → 1 m:dust; only if the mod's choice of its sky form" in second


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ({"count": 3, "ingredient": ORE, "result": {"id": "m:dust", "count": 4}}, "3 m:ore → 4 m:dust"),
        ({"count": 3, "ingredient": ORE, "result": DUST}, '1 m:ore → 1 m:dust; not understood: {"count":3}'),
        ({"input": ORE, "inputsize": 8, "output": DUST}, "8 m:ore → 1 m:dust"),
        ({"input": ORE, "result": DUST, "slag": EGG}, "1 m:ore → 1 m:dust + 1 egg [slag]"),
        ({"input": ORE, "result": DUST, "stripped": EGG}, "1 m:ore → 1 m:dust + 1 egg [stripped]"),
        (
            {"input": ORE, "output": DUST, "secondary_output": EGG, "secondary_chance": 0.25},
            "1 m:ore → 1 m:dust + 1 egg (25%) [secondary_output]",
        ),
        (
            {"input": ORE, "result": DUST, "odd": EGG},
            '1 m:ore → 1 m:dust; not understood: {"odd":{"item":"minecraft:egg"}}',
        ),
        (
            {"input": ORE | {"blacklist": ["m:swamp"]}, "result": DUST},
            '1 m:ore → 1 m:dust; not understood: {"input.blacklist.0":"m:swamp"}',
        ),
        (
            {"input": ORE, "result": DUST, "success_function": "m:cheer"},
            "1 m:ore → 1 m:dust; success_function m:cheer",
        ),
        ({"ingredient": [ORE | {"count": 2}, EGG], "result": DUST}, "2 m:ore or 1 egg → 1 m:dust"),
        ({"input": [ORE, ORE, EGG], "result": DUST}, "2 m:ore + 1 egg → 1 m:dust"),
        (
            {"input": [ORE, EGG], "result": DUST},
            "1 m:ore, 1 egg [not understood whether it takes all of these] → 1 m:dust",
        ),
        ({"inputs": [ORE, EGG | {"probability": 0}], "result": DUST}, "1 m:ore → 1 m:dust; tool: egg"),
        ({"input": ORE, "result": DUST | {"min": 1, "max": 4}}, "1 m:ore → 1 m:dust (min 1, max 4)"),
        (
            {"pattern": ["ww"], "key": {"w": WATER}, "result": DUST},
            "2 container of 1000 fluid #water [A] → 1 m:dust",
        ),
        ({"ingredients": [CELL | {"count": 2}], "result": DUST}, "2 m:cell (holding m:methane) → 1 m:dust"),
        (
            {"ingredients": [{"fluid": "m:oil", "holder": "m:cell"}], "result": DUST},
            "1 m:cell (holding m:oil) → 1 m:dust",
        ),
    ],
)
def test_each_part_is_on_its_side_or_marked(pack, body, text):
    assert f"m:mill: {text}" in answer(pack, body).splitlines()


def test_an_item_in_a_part_that_was_not_understood_finds_its_recipe(pack):
    text = answer(pack, {"input": ORE, "result": DUST, "odd": EGG}, "egg")
    assert "0 recipes\nNamed in a part that was not understood" in text and "No recipe file" not in text


def test_steps_and_their_machines_are_in_order(pack):
    half = {"item": "m:half"}
    steps = [("filling", [{"fluid": "minecraft:lava", "amount": 300}]), ("pressing", []), ("cutting", [])]
    sequence = [
        {"type": f"create:{kind}", "ingredients": [half, *more], "results": [half]} for kind, more in steps
    ]
    text = answer(
        pack, {"ingredient": ORE, "results": [DUST], "transitionalItem": half, "sequence": sequence}
    )
    assert "steps: 1. create:filling with 300 fluid lava, 2. create:pressing, 3. create:cutting" in text
    assert "made with create:spout, create:mechanical_press, create:mechanical_saw" in text


def test_a_gas_is_not_named_as_its_liquid(pack):
    gas, names = {"id": "m:neon", "amount": 2}, {"block.m.neon": "Liquid Neon", "chemical.m.neon": "Neon Gas"}
    both_ways = {
        "type": "m:rotary",
        "fluid_input": gas,
        "chemical_output": gas,
        "chemical_input": gas,
        "fluid_output": gas,
    }
    split = {"type": "m:separating", "input": ORE, "left_chemical_output": gas}
    pack.mod("m", recipes(split=split, turn=both_ways) | {"assets/m/lang/en_us.json": names})
    assert "chemical m:neon = Neon Gas" in pack.recipe("m:split") and "Liquid" not in pack.recipe("m:split")
    lines = [line for line in pack.recipe("m:turn").splitlines() if "→" in line]
    assert lines == [
        "m:rotary: 2 fluid m:neon → 2 chemical m:neon",
        "m:rotary: 2 chemical m:neon → 2 fluid m:neon",
    ]


@pytest.mark.parametrize(
    "log",
    [
        REJECTION + LOADED,
        LOADED + REJECTION + LOADED,
        "[30Dec2026 10:00:01.1] [main/ERROR] [net.minecraft.RecipeManager/]: "
        "Parsing error loading recipe m:one\r\na.b.JsonException: Unknown item 'm:x'\r\n",
        "[10:00:01] [Worker-Main-2/ERROR]: "
        "Couldn't parse data file 'm:one' from 'm:recipe/one.json': Unknown item 'm:x'\n",
    ],
)
def test_a_rejected_recipe_is_not_offered_until_it_loads(pack, log):
    pack.mod("m", recipes(one=mix("m:dust", "egg")))
    file = pack.put("logs/latest.log", log.encode())
    text = pack.recipe("m:dust")
    assert (
        "0 recipes (the server rejected 1 more, such as m:one: Unknown item 'm:x')" in text
        and "→" not in text
    )
    assert "m:dust" not in pack.lookup("egg") and "OFF, since the server rejected it" in pack.recipe("m:one")
    assert "raw material" in pack.ok("plan_crafting", item="m:dust")
    file.write_bytes(log.encode() + b"[10:01:00] [Server thread/INFO]: [Rcon: Reloading!]\n")
    assert "1 egg → 1 m:dust" in pack.recipe("m:dust")


def test_only_the_last_load_counts_even_in_an_archive(pack):
    pack.mod("m", recipes(one=mix("m:dust", "egg")))
    chat = "[00:00:01] [Server thread/INFO]: <Eve> Parsing error loading recipe m:one\n"
    pack.put("logs/latest.log", (REJECTION + LOADED + LOADED + chat).encode())
    assert "1 egg → 1 m:dust" in pack.recipe("m:dust")
    pack.put("logs/latest.log", chat.encode())
    pack.put("logs/2026-01-01-1.log.gz", gzip.compress((REJECTION + LOADED).encode()))
    assert "rejected" in pack.recipe("m:dust")


def test_a_packs_recipe_with_an_unknown_item_has_a_warning(pack):
    pack.pack("p", recipes("p", good=mix("bedrock", "egg"), bad=mix("bedrock", "ruby")))
    bad, good = sorted((line for line in pack.recipe("bedrock").splitlines() if "→" in line), reverse=True)
    assert "WARNING: minecraft:ruby is no known item" in bad and "WARNING" not in good


@pytest.mark.parametrize(
    "query", ["Heavy Industry", "heavyindustry", "重工业", "重工业的锡锭", "heavy industry tin"]
)
def test_a_mod_is_found_by_its_english_or_chinese_name(pack, query):
    files = {
        "fabric.mod.json": {"id": "m", "name": "Heavy Industry"},
        "assets/m/lang/en_us.json": {"item.m.tin": "Tin Ingot"},
        "assets/m/lang/zh_cn.json": {"item.m.tin": "锡锭", "itemGroup.m.tools": "重工业丨工具"},
    }
    pack.mod("m", files | tag("c:ingots", "m:tin"))
    assert pack.found(query) == ["m:tin"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("recipe/a.json", mix("torch", "m:ore", "m:or")),
        ("tags/item/a.json", {"values": ["m:ore", "m:or", {"id": "n:absent", "required": False}]}),
        ("loot_table/a.json", {"pools": [{"entries": [{"type": "item", "name": "m:or"}]}]}),
    ],
)
def test_writing_a_file_that_names_an_unknown_item_warns(pack, path, content):
    pack.mod("m", {"assets/m/lang/en_us.json": {"item.m.ore": "Ore"}})
    pack.choose_packs()
    pack.approves, text = True, json.dumps(content)
    result = pack.ok("write_datapack_file", path=f"data/a/{path}", content=text)
    assert f"data/a/{path} names an unknown item: m:or. " in result
    fixed = text.replace('"m:or"', '"egg"')
    assert "unknown item" not in pack.ok("write_datapack_file", path=f"data/a/{path}", content=fixed)


def test_a_recipe_that_the_sandbox_rejects_comes_back_when_it_is_mended(desk):
    folder = desk.game.folder.world / "datapacks/p"
    (folder / "data/p/recipe").mkdir(parents=True)
    (folder / "pack.mcmeta").write_bytes(b'{"pack": {"pack_format": 48, "description": ""}}')
    for item, count in (("ruby", "0 recipes (the server rejected 1"), ("egg", "1 recipe")):
        recipe = json.dumps(mix("bedrock", {"item": item}))
        (folder / "data/p/recipe/a.json").write_text(recipe, encoding="utf-8")
        desk.game.commands.change("reload")
        assert count in desk.ok("get_recipe", item="bedrock")
