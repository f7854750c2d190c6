"""The recipe tools on the game's own files and on real mods'."""

import json
import re
import zipfile
from collections import Counter

import pytest
from support.game_data import game_file, sample
from support.modpacks import Modpack, files_in, no_client, zipped  # noqa: F401

from gymcraft.remote.game import connect

DELIGHT = {"1.20.1": "mods/farmersdelight-forge-1.20.1", "1.21.1": "mods/farmersdelight-neoforge-1.21.1"}


def modpack(tmp_path, version, mod=None):
    pack = Modpack(tmp_path, version)
    if version != "1.21.1":
        pack.game_jar(files_in(sample(f"vanilla/{version}")))
    if mod:
        pack.put("mods/mod.jar", zipped(files_in(sample(mod))))
    return pack


def plain(ingredient):
    if isinstance(ingredient, list):
        return [name for each in ingredient for name in plain(each)]
    if isinstance(ingredient, dict):
        ingredient = ingredient.get("item") or "#" + ingredient["tag"]
    return [ingredient.replace("minecraft:", "")]


def spelt(ingredient):
    names = plain(ingredient)
    return " or ".join(names[:6] + [f"{len(names) - 6} more"] * (len(names) > 6))


@pytest.mark.parametrize("version", ["1.20.1", "1.21.1", "26.1.2"])
def test_every_recipe_of_the_game_has_its_result_ingredients_and_grid(tmp_path, version):
    pack = Modpack(tmp_path, version)
    jar = pack.put(
        f"versions/{version}/server-{version}.jar", game_file(f"vanilla-{version}.zip").read_bytes()
    )
    with zipfile.ZipFile(jar) as archive:
        files = {
            name: archive.read(name) for name in archive.namelist() if name.startswith("data/minecraft/rec")
        }
    answers, checked = {}, 0
    for name, recipe in ((name.split("/")[-1][:-5], json.loads(data)) for name, data in files.items()):
        if not (result := recipe.get("result")):
            assert recipe["type"].removeprefix("minecraft:") + ":" in pack.recipe(f"minecraft:{name}")
            continue
        result = {"id": result, "count": recipe.get("count", 1)} if isinstance(result, str) else result
        item = result.get("id") or result["item"]
        answers[item] = answers.get(item) or pack.recipe(item)
        assert "Note:" not in answers[item]
        (block,) = [
            each for each in re.split(r"\n(?! )", answers[item]) if each.endswith(f"recipe id {name}")
        ]
        line, *rows, _ = block.split("\n")
        kind, inputs, made = re.match(r"(\w+): (.*) → (\d+ \w+)", line).groups()
        assert (f"minecraft:{kind}", made) == (recipe["type"], f"{result.get('count', 1)} {plain(item)[0]}")
        if kind == "crafting_shaped":
            legend = {each[-2]: each[:-4].split(" ", 1) for each in inputs.split(" + ")}
            grid = [[legend[cell][1] if cell != "." else "" for cell in row.split()] for row in rows]
            key = {letter: spelt(each) for letter, each in recipe["key"].items()} | {" ": ""}
            assert grid == [[key[cell] for cell in row] for row in recipe["pattern"]]
            assert all(int(count) == "".join(rows).count(letter) for letter, (count, _) in legend.items())
        elif kind == "crafting_shapeless":
            counts = Counter(map(spelt, recipe["ingredients"]))
            assert inputs == " + ".join(f"{count} {each}" for each, count in counts.items())
        elif "ingredient" in recipe:
            assert inputs == f"1 {spelt(recipe['ingredient'])}"
        else:
            roles = [key for key in ("template", "base", "addition", "material", "target") if key in recipe]
            assert all(f"1 {spelt(recipe[role])} [{role}]" in inputs for role in roles)
        checked += 1
    assert checked > 1100


@pytest.mark.parametrize("version", ["1.20.1", "1.21.1", "26.1.2"])
def test_the_list_of_structures_for_a_server_without_a_jar_is_the_games(tmp_path, version):
    pack = Modpack(tmp_path, version)
    with zipfile.ZipFile(game_file(f"vanilla-{version}.zip")) as archive:
        names = re.findall(r"data/minecraft/worldgen/structure/(\w+)", " ".join(archive.namelist()))
    pack.game = connect(None, version=version)
    assert re.findall(r"minecraft:(\w+)", pack.ok("list_structures")) == sorted(names)


@pytest.mark.parametrize(
    ("version", "diamond"), [("1.20.1", "diamond"), ("26.1.2", "#diamond_tool_materials")]
)
def test_torch_and_pickaxe(tmp_path, version, diamond):
    pack = modpack(tmp_path, version)
    assert "1 coal or charcoal [A] + 1 stick [B] → 4 torch\n  A\n  B\n" in pack.recipe("torches")
    pickaxe = pack.recipe("Diamond Pickaxe")
    assert f"3 {diamond} [A] + 2 stick [B] → 1 diamond_pickaxe\n  A A A\n  . B .\n  . B ." in pickaxe
    assert "→ 1 diamond_pickaxe" in pack.lookup("diamonds")


def test_stonecutting_smelting_and_structures(tmp_path):
    assert "stonecutting: 1 stone → 1 stone_bricks" in modpack(tmp_path / "a", "1.20.1").recipe(
        "stone bricks"
    )
    pack = modpack(tmp_path / "b", "26.1.2")
    assert "smelting: 1 raw_iron → 1 iron_ingot; 200 ticks; 0.7 XP" in pack.recipe("iron_ingot")
    assert "minecraft:igloo, minecraft:mansion, minecraft:village_plains" in pack.ok("list_structures")


@pytest.mark.parametrize(("version", "beef"), [("1.20.1", "forge:raw_beef"), ("1.21.1", "c:foods/raw_beef")])
def test_farmers_delight(tmp_path, version, beef):
    pack = modpack(tmp_path, version, DELIGHT[version])
    stew = pack.recipe("牛肉炖")
    assert stew.startswith("farmersdelight:beef_stew (Beef Stew / 牛肉炖): 1 recipe\n")
    assert f"farmersdelight:cooking: 1 #{beef} + 1 carrot + 1 potato → 1 farmersdelight:beef_stew" in stew
    assert "Note:" not in stew
    cut = "1 oak_log → 1 stripped_oak_log + 1 farmersdelight:tree_bark; tool: any that can axe_strip"
    assert cut in pack.recipe("tree bark") and cut in pack.recipe("stripped oak log")
    assert "farmersdelight:cutting: 1 beef → 2 farmersdelight:minced_beef; tool: #" in pack.lookup("raw beef")
    assert "only if farmersdelight:vanilla_crates_enabled holds" in pack.recipe("beetroot crate")

    cloche = "immersiveengineering:cloche: 1 farmersdelight:rice → 2 farmersdelight:rice_panicle; soil: dirt"
    assert "cloche" not in pack.recipe("rice panicle") and "1 more off" in pack.recipe("rice panicle")
    pack.mod("immersiveengineering", {})
    assert cloche in pack.recipe("rice panicle")
    assert "1 farmersdelight:cabbage_seeds → 80 fluid immersiveengineering:plantoil" in pack.lookup(
        "cabbage seeds"
    )


def test_applied_energistics(tmp_path):
    pack = modpack(tmp_path, "26.1.2", "mods/ae2-neoforge-26.1.2")
    text = pack.recipe("逻辑处理器")
    assert text.startswith("ae2:logic_processor (Logic Processor / 逻辑处理器): 1 recipe\n")
    line = text.splitlines()[1]
    assert "1 ae2:printed_logic_processor [top]" in line and "1 ae2:printed_silicon [bottom]" in line
    assert re.search(r"1 \S*redstone \[middle\].* → 1 ae2:logic_processor", line)
    assert "ae2:printed_logic_processor = Printed Logic Circuit" in pack.recipe("logic processor")
    assert "Note:" not in text

    assert "OFF" in pack.recipe("ae2:matter_cannon/nuggets/gold")
    pack.pack("gold", {"data/c/tags/item/nuggets/gold.json": {"values": ["minecraft:gold_nugget"]}})
    uses = pack.lookup("gold nugget")
    assert "ae2:matter_cannon: 1 #c:nuggets/gold [ammo] → (no listed result)" in uses and "OFF" not in uses


def test_public_data_packs(tmp_path):
    pack = modpack(tmp_path, "1.20.1")
    pack.pack("bundle", files_in(sample("datapacks/bundle")))
    pack.pack("Dragon Elytra.zip", files_in(sample("datapacks/Dragon Elytra")))
    assert "2 string [A] + 6 rabbit_hide [B] → 1 bundle" in pack.recipe("bundle")
