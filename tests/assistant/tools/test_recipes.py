"""What the recipe tools say, on fixtures of our own."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.modpacks import Modpack, game, mix, no_client, recipes, tag  # noqa: F401

from gymcraft.remote.game import connect

ORE, DUST = {"item": "m:ore"}, {"item": "m:dust"}
POTIONS = {
    "input": {"item": "minecraft:potion", "potion_contents": {"potions": "minecraft:awkward"}},
    "reagent": {"item": "m:ore"},
    "output": {"id": "minecraft:potion", "components": {"potion_contents": {"potion": "minecraft:strength"}}},
}
STEP = {"ingredients": [{"item": "m:half"}, {"item": "m:cog"}], "results": [{"item": "m:half"}]}
SHAPES = [
    (
        "smelting",
        {"ingredient": [ORE, {"tag": "c:ores"}], "result": "m:dust", "cookingtime": 50},
        "1 m:ore or #c:ores → 1 m:dust; 50 ticks",
    ),
    ("stonecutting", {"ingredient": ORE, "result": "m:dust", "count": 2}, "1 m:ore → 2 m:dust"),
    (
        "crafting_transmute",
        {"input": "m:ore", "material": "clay", "result": "m:dust"},
        "1 m:ore + 1 clay [material] → 1 m:dust",
    ),
    (
        "crafting_shapeless",
        {"ingredients": ["m:ore", "m:ore", ["egg", "#logs"]], "result": {"id": "m:dust"}},
        "2 m:ore + 1 egg or #logs → 1 m:dust",
    ),
    ("brewing", POTIONS, "1 potion (awkward) + 1 m:ore [reagent] → 1 potion (strength)"),
    ("m:big", {"pattern": ["x xx"], "key": {"x": ORE}, "result": DUST}, "3 m:ore [A] → 1 m:dust"),
    (
        "m:mixing",
        {
            "ingredients": [ORE, {"fluid": "water", "amount": 250}],
            "heat": "hot",
            "results": [DUST | {"count": 2}, DUST | {"chance": 0.25}, {"id": "lava", "amount": 50}],
        },
        "1 m:ore + 250 fluid water → 2 m:dust + 1 m:dust (25%) + 50 fluid lava; heat hot",
    ),
    (
        "m:cutting",
        {
            "input": ORE,
            "tool": {"tag": "c:knives"},
            "sound": "m:chop",
            "result": [{"item": {"id": "m:dust"}}],
        },
        "1 m:ore → 1 m:dust; tool: #c:knives",
    ),
    (
        "m:crusher",
        {
            "input": {"ingredient": ORE, "amount": 3},
            "result": {"base_ingredient": DUST, "count": 2},
            "secondaries": [{"chance": 0.1, "output": {"item": "flint"}}],
        },
        "3 m:ore → 2 m:dust + 1 flint (10%)",
    ),
    (
        "m:press",
        {"ingredients": {"top": "m:ore", "bottom": "#c:ores"}, "result": {"id": "m:dust", "Count": 4}},
        "1 m:ore [top] + 1 #c:ores [bottom] → 4 m:dust",
    ),
    (
        "m:inject",
        {
            "itemInput": {"tag": "c:ores", "amount": 2},
            "gasInput": {"gas": "m:air", "amount": 5},
            "output": DUST,
        },
        "2 #c:ores + 5 chemical m:air [gasInput] → 1 m:dust",
    ),
    (
        "m:lathe",
        {
            "inputs": {"item": [{"content": ORE}, {"content": {"item": "egg"}}]},
            "outputs": {
                "item": [{"content": {"count": 2, "ingredient": DUST}, "chance": 500, "maxChance": 10000}]
            },
        },
        "1 m:ore + 1 egg → 2 m:dust (5%)",
    ),
    (
        "m:either",
        {"ingredients": [{"type": "neoforge:compound", "children": [ORE, {"item": "egg"}]}], "result": DUST},
        "1 m:ore or egg → 1 m:dust",
    ),
    (
        "m:but",
        {
            "ingredient": {"type": "forge:difference", "base": ORE, "subtracted": {"item": "egg"}},
            "result": DUST,
        },
        "1 m:ore (but not egg) → 1 m:dust",
    ),
    (
        "m:line",
        {
            "ingredient": ORE,
            "transitionalItem": {"item": "m:half"},
            "sequence": [STEP, STEP],
            "loops": 5,
            "results": [DUST | {"chance": 30}, {"item": "flint", "chance": 10}],
        },
        "1 m:ore + 10 m:cog [in all steps] → 1 m:dust (75%) + 1 flint (25%); "
        "steps, 5 times over: 1. m:line with 1 m:cog, 2. m:line with 1 m:cog",
    ),
]


@pytest.fixture
def pack(tmp_path):
    return Modpack(tmp_path)


@pytest.fixture
def named(pack):
    names = {
        "tin_ingot": ("Tin Ingot", "锡锭"),
        "ingot_cast": ("Ingot Cast", "锭模具"),
        "blade": ("Cook's §6Knife", "菜刀"),
        "metal/rod": ("Copper Rod", "铜杆"),
        "torch": ("Torch", "火炬"),
    }
    lang = [
        {f"item.metals.{key.replace('/', '.')}": each[at] for key, each in names.items()} for at in (0, 1)
    ]
    files = {
        "fabric.mod.json": {"id": "metals", "name": "Heavy Industry"},
        "assets/metals/lang/en_us.json": lang[0] | {"item.metals.blade.tooltip": "Sharp"},
        "assets/metals/lang/zh_cn.json": lang[1],
    }
    made = recipes("metals", rod=mix("metals:metal/rod", "metals:tin_ingot", "stick"))
    pack.mod("metals", files | made | tag("c:ingots", "metals:tin_ingot", "minecraft:iron_ingot"))
    return pack


@pytest.mark.parametrize(("kind", "body", "text"), SHAPES, ids=[each[0] for each in SHAPES])
def test_a_shape_of_recipe(pack, kind, body, text):
    pack.game_jar(game("1.21.1"))
    pack.mod("m", recipes(one={"type": kind, **body}) | tag("c:ores", "m:ore"))
    assert f"{kind}: {text}" in pack.lookup("m:ore").splitlines()


def test_our_own_table_serves_where_there_is_no_game_jar(pack):
    assert pack.recipe("Diamond Pickaxes") == (
        "minecraft:diamond_pickaxe (Diamond Pickaxe): 1 recipe\n"
        "crafting_shaped: 3 diamond [A] + 2 stick [B] → 1 diamond_pickaxe\n"
        "  A A A\n  . B .\n  . B .\n  recipe id diamond_pickaxe"
    )
    assert "8 #planks [A] → 1 chest" in pack.lookup("cherry planks")
    assert "raw_iron → 1 iron_ingot; 200 ticks" in pack.recipe("iron ingot", containing="raw_iron")
    assert "1 diamond_axe [base] + 1 netherite_ingot [addition]" in pack.recipe("netherite_axe")
    assert "No recipe file makes it" in pack.recipe("bedrock")


def test_the_table_is_said_to_be_of_another_version(tmp_path):
    pack = Modpack(tmp_path, "1.20.1")
    assert "that of 1.21.1; the server runs 1.20.1" in pack.recipe("torch")
    pack.game = connect(None, version="26.2")
    assert re.search("runs 26.2.*need the server's folder.*→ 4 torch", pack.recipe("torch"), re.DOTALL)


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("TORCHES", "minecraft:torch"),
        ("metals:torch", "metals:torch"),
        ("torch @heavy", "metals:torch"),
        ("diamonds", "minecraft:diamond"),
        ("brick", "minecraft:brick"),
        ("bricks", "minecraft:bricks"),
        ("oak plank", "minecraft:oak_planks"),
        ("bookshelves", "minecraft:bookshelf"),
        ("poppies", "minecraft:poppy"),
        ("cooks knives", "metals:blade"),
        ("steak", "minecraft:cooked_beef"),
        ("pickaxe golden", "minecraft:golden_pickaxe"),
        ("ｔｎｔ", "minecraft:tnt"),
        ("copper rod", "metals:metal/rod"),
        ("锡锭", "metals:tin_ingot"),
        ("锭", "metals:tin_ingot"),
    ],
)
def test_the_item_that_is_meant_comes_first(named, query, best):
    assert named.found(query)[0] == best


def test_mods_and_tags_narrow_a_search(named):
    assert named.found("ingot @metals") == ["metals:tin_ingot", "metals:ingot_cast"]
    assert named.found("#c:ingots") == named.found("#ingots") == ["minecraft:iron_ingot", "metals:tin_ingot"]
    assert named.found("#ingots @minecraft") == ["minecraft:iron_ingot"]
    assert named.found("#logs stripped cherry wood") == ["minecraft:stripped_cherry_wood"]
    assert named.found("sharp") == named.found("@nothing") == named.found("#nothing") == []


def test_a_doubtful_match_is_said_to_be_one(named):
    assert "closest match" in named.recipe("diamond pick") and "closest" not in named.recipe(
        "diamond pickaxe"
    )
    assert "Also matching: metals:torch" in named.recipe("torch")
    assert "Did you mean 'diamond pickaxe'?" in named.fails("get_recipe", item="diamnod pickaxe")
    assert "No item matches" in named.fails("lookup_jei_recipe", item="absent:torch")
    assert "No item matches" in named.fails("get_recipe", item=" ")


def test_chinese_names_of_the_game_come_from_a_clients_assets(named, tmp_path):
    assert "Try the English name" in named.fails("get_recipe", item="木棍")
    assert "Try the English name" in named.ok("search_jei", query="锭")
    digest = "ab" * 20
    named.put(
        "../client/assets/indexes/17.json", {"objects": {"minecraft/lang/zh_cn.json": {"hash": digest}}}
    )
    named.put("../client/assets/indexes/19.json", b"{broken")
    names = {"item.minecraft.stick": "木棍", "block.minecraft.stone": "石头"}
    named.put(f"../client/assets/objects/ab/{digest}", names)
    named.set(recipes={"assets": str(tmp_path / "nowhere")})
    assert "recipes.assets has no Chinese names" in named.fails("get_recipe", item="木棍")
    named.set(recipes={"assets": str(tmp_path / "client/assets")})
    assert named.recipe("木棍").startswith("minecraft:stick (Stick / 木棍)")
    assert "metals:tin_ingot = 锡锭; stick = 木棍" in named.recipe("铜杆")
    named.set()
    (tmp_path / "user").mkdir()
    (tmp_path / "client").rename(tmp_path / "user/.minecraft")
    assert named.found("木棍") == ["minecraft:stick"]


@pytest.mark.parametrize(
    ("script", "mod"), [("kubejs/server_scripts/a/b.js", "KubeJS"), ("scripts/a.zs", "CraftTweaker")]
)
def test_scripts_may_have_changed_a_recipe(pack, script, mod):
    pack.put("scripts/backup.sh", b"")
    assert "scripts" not in pack.recipe("torch")
    pack.put(script, b"")
    assert all(f"{mod} scripts may have changed" in ask("torch") for ask in (pack.recipe, pack.lookup))


def test_pages_fit_and_lose_nothing(pack):
    whole = pack.lookup("iron_ingot").splitlines()
    pack.set()
    first = pack.lookup("iron_ingot")
    assert "Made by" in first and "Used in" in first
    last = int(re.search(r"page 1 of (\d+); call again with page=2", first)[1])
    pages = [pack.lookup("iron_ingot", page=page) for page in range(1, last + 1)]
    assert [line for page in pages for line in page.splitlines()[1:-1]] == whole[1:]
    assert "Used in 1 recipe with 'shears'" in pack.lookup("iron_ingot", containing="shears")
    pack.mod("m", recipes(**{f"r{at}": mix("bedrock", f"m:i{at}") for at in range(70)}))
    assert "get_recipe has the other 66" in pack.lookup("bedrock")
    pack.set(chat={"max_result_characters": 9000})
    assert pack.recipe("bedrock").count("→ 1 bedrock") == 70
    assert "the best 200 are listed" in pack.ok("search_jei", query="@minecraft")


def test_structures_and_templates_of_a_real_server(pack):
    assert "34 structures" in pack.ok("list_structures") and "no game jar" in pack.ok("list_structures")
    houses = {f"data/minecraft/structure/village/house_{number}.nbt": b"" for number in range(40)}
    pack.game_jar(game("1.21.1") | houses | {"data/minecraft/worldgen/structure/igloo.json": {}})
    pack.mod("m", {"data/m/worldgen/structure/big/tower.json": {}})
    pack.put("world/generated/mine/structures/hut.nbt", b"")
    pack.put("world/generated/gymcraft/structures/undo.nbt", b"")
    text = pack.ok("list_structures")
    assert "2 structures, for: place structure ID ~ ~ ~\nm:big/tower, minecraft:igloo" in text
    assert "41 templates, for: place template ID" in text and "mine: (1), minecraft:village/ (40)" in text
    assert re.findall(r"\w+:[\w/]+", pack.ok("list_structures", query="Villages 39")) == [
        "minecraft:village/house_39"
    ]
    assert re.search("No id has '村庄'.*minecraft:igloo", pack.ok("list_structures", query="村庄"), re.DOTALL)


def test_the_sandbox_lists_what_it_can_place_and_its_packs_count(desk):
    names = re.findall(r"minecraft:\w+", desk.ok("list_structures"))
    assert ", ".join(names) in desk.game.commands.change("place structure mansion 0 64 0")
    assert desk.game.commands.change(f"place structure {names[1]} 0 64 0").startswith("Generated structure")
    folder = desk.game.folder.world / "datapacks/p"
    (folder / "data/minecraft/recipe").mkdir(parents=True)
    (folder / "pack.mcmeta").write_bytes(b"{}")
    recipe = b'{"type": "crafting_shapeless", "ingredients": [{"item": "egg"}], "result": {"id": "bread"}}'
    (folder / "data/minecraft/recipe/bread.json").write_bytes(recipe)
    assert "(Bread): 1 recipe\ncrafting_shapeless: 1 egg → 1 bread" in desk.ok("get_recipe", item="bread")


NAMES = "type item id tag count chance maxChance result ingredients key pattern conditions values sequence"
KEYS = st.sampled_from(NAMES.split())
WORDS = st.sampled_from(["m:ore", "#c:ores", "forge:not", "forge:conditional", "", "#", "x", "\n"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats(allow_nan=False) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=20, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.dictionaries(KEYS, JUNK, max_size=4), max_size=4), st.text(min_size=1, max_size=8))
def test_no_file_or_query_hides_a_good_recipe(pack, junk, query):
    files = game("1.21.1")
    for at, each in enumerate(junk):
        files |= {f"data/m/recipe/{at}.json": mix("torch", "egg") | each, f"data/m/tags/item/{at}.json": each}
    pack.game_jar(files)
    assert "1 stick → 1 torch" in pack.recipe("torch") and "Used in" in pack.lookup("stick")
    assert "item" in pack.ok("search_jei", query=query)
