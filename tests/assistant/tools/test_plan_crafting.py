"""`plan_crafting`, on the game's recipes and on mods of our own."""

import pytest
from support.modpacks import Modpack, mix, no_client, recipes, tag  # noqa: F401


def machine(kind, result, *ingredients, **more):
    return {"type": kind, "ingredients": ingredients, "results": [{"item": result, **more}]}


def batch(count, result, *ingredients):
    return mix(result, *ingredients) | {"result": {"id": result, "count": count}}


def totals(text, label="Raw materials in all"):
    (line,) = (each for each in text.splitlines() if each.startswith(label))
    return {name: int(count) for count, name, *_ in map(str.split, line.partition(": ")[2].split(", "))}


@pytest.fixture
def pack(tmp_path):
    pack = Modpack(tmp_path)
    made = recipes(
        crafter=batch(3, "m:crafter", "m:sheet", "#c:brass", "crafting_table"),
        sheet=machine("m:press", "m:sheet", "iron_ingot"),
        loot=machine("m:press", "iron_ingot", "iron_horse_armor", count=8),
        gem=machine("m:press", "m:gem", "gravel", chance=0.25),
        zinc_block=mix("m:zinc_block", *["m:zinc_ingot"] * 9),
        zinc_ingot=batch(9, "m:zinc_ingot", "m:zinc_block"),
    )
    names = {"assets/m/lang/en_us.json": {"block.m.crafter": "Mechanical Crafter", "block.m.press": "Press"}}
    pack.mod("m", made | names | {"assets/m/lang/zh_cn.json": {"block.m.crafter": "动力合成器"}})
    brass = machine("n:mixing", "n:brass", "copper_ingot", "m:zinc_ingot", count=2)
    pack.mod("n", recipes("n", brass=brass) | tag("c:brass", "n:brass"))
    return pack


@pytest.mark.parametrize("name", ["mechanical crafters", "动力合成器"])
def test_totals_go_across_mods_and_come_in_batches(pack, name):
    text = pack.ok("plan_crafting", item=name, count=7)
    assert totals(text) == {"raw_iron": 3, "raw_copper": 2, "m:zinc_ingot": 2, "oak_log": 3}
    assert "being made only from what they make: m:zinc_ingot" in text
    assert "Left over: 1 n:brass, 2 m:crafter" in text
    machines = next(each for each in text.splitlines() if each.startswith("Machines: "))
    assert set(machines[10:].split(", ")) == {"crafting_table", "furnace", "m:press", "n:mixing"}
    places = [text.index(f"→ {each}") for each in ("3 iron_ingot", "3 m:sheet", "9 m:crafter")]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("item", "count", "raw"),
    [
        ("m:zinc_block", 2, {"m:zinc_ingot": 18}),
        ("m:gem", 2, {"gravel": 8}),
        ("piston", 5, {"raw_iron": 5, "oak_log": 4, "redstone": 5, "cobblestone": 20}),
        ("wooden_pickaxe", 1, {"oak_log": 2}),
        (
            "netherite_pickaxe",
            1,
            {
                "diamond": 3,
                "oak_log": 1,
                "ancient_debris": 4,
                "raw_gold": 4,
                "netherite_upgrade_smithing_template": 1,
            },
        ),
    ],
)
def test_raw_totals(pack, item, count, raw):
    assert totals(pack.ok("plan_crafting", item=item, count=count)) == raw


def test_a_raw_material_has_no_plan(pack):
    assert all(
        "counts as a raw material" in pack.ok("plan_crafting", item=each)
        for each in ("diamond", "m:zinc_ingot")
    )
    assert "count" in pack.fails("plan_crafting", item="piston", count=0)


def test_what_the_player_carries_is_subtracted(desk):
    desk.game.commands.change("clear Steve")
    for stack in ("birch_planks 4", "iron_ingot 1", "cobblestone 64"):
        desk.game.commands.change(f"give Steve {stack}")
    text = desk.ok("plan_crafting", item="piston", count=2)
    assert totals(text) == {"raw_iron": 2, "oak_log": 2, "redstone": 2, "cobblestone": 8}
    assert totals(text, "Carried") == {"birch_planks": 4, "iron_ingot": 1, "cobblestone": 8}
    assert totals(text, "Still to gather") == {"raw_iron": 1, "oak_log": 1, "redstone": 2}
