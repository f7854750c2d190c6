"""What real packs do with commands, and the warnings for what the simulation only pretends to do."""

import json

import pytest
from support.console import Table
from support.packs import faults, table_with


def test_a_function_may_hold_a_very_long_command(tmp_path):
    rows = "".join(f'  k{i}: "{"x" * 40}", \\\n' for i in range(1000))
    words = f'data modify storage t:t words set value {{ \\\n{rows}  last: "reached"}}\n'
    files = {"function/words": words, "function/copy": "$data modify storage t:t copy set value $(words)"}
    table = table_with(tmp_path, {**files, "function/huge": f"tag @s add {'x' * 2_000_000}"})
    table.must("function t:words", "function t:copy with storage t:t")
    assert "reached" in table("data get storage t:t copy.last")
    assert ["at most 2000000 characters" in each for each in faults(table)] == [True]
    assert "at most 32500 characters" in table(f"tag Steve add {'x' * 40_000}")


def test_storage_keeps_no_half_made_change_and_follows_the_saved_text():
    table = Table()
    table.must("data merge storage t:t {b:{x:1},a:[1]}", "data modify storage t:t c set from storage t:t b")
    table.must("data modify storage t:t c.x set value 2")
    assert not table.console.run("data modify storage t:t b.new insert 5 value 1").ok
    assert not table.console.run("data modify storage t:t b.new.deep merge value 1").ok
    table.must("data modify storage t:t a append from storage t:t a[]", "data merge storage t:t {c:{x:3}}")
    table.must("data remove storage t:t a[]", "data modify storage t:t {} merge value {c:{x:2}}")
    assert table.level.side.notes["storage"] == {"t:t": "{a:[],b:{x:1},c:{x:2}}"}
    table.level.side.notes["storage"]["t:t"] = "{b:{x:7}}"
    assert table.must("data get storage t:t b.x") == 7


def test_stored_text_is_interpreted():
    table = Table()
    looping = json.dumps([{"storage": "t:t", "nbt": "loop", "interpret": True}] * 2)
    table.must(f"""data merge storage t:t {{a:['{{"selector":"@a"}}','"!"','{{'],loop:'{looping}'}}""")
    table.must(
        'tellraw @a {"storage":"t:t","nbt":"a[]","interpret":true,"separator":"-"}', f"tellraw @a {looping}"
    )
    assert [text for *_, text in table.host.shown] == ["Steve-!", ""]


def test_a_text_display_tells_a_players_name():
    table = Table()
    table.must(
        "summon text_display",
        """data modify entity @n[type=text_display] text set value '{"selector":"@p"}'""",
    )
    assert '"insertion":"Steve"' in table("data get entity @n[type=text_display] text")


def test_an_entity_is_found_by_the_uuid_that_it_was_given():
    table = Table()
    table.must("summon marker 1 65 1 {UUID:[I;1,0,0,-1]}", "tp 1-0-0-0-ffffffff 3 66 3")
    assert table.must("data get entity 1-0-0-0-ffffffff Pos[1]") == 66
    assert "duplicate UUIDs" in table("summon marker 1 65 1 {UUID:[I;1,0,0,-1]}")


def test_predicates_of_slots_fluids_storage_and_default_components():
    table = Table()
    table.must("give Steve iron_axe", "setblock 2 64 2 water[level=3]", "data merge storage t:t {n:4b}")
    carries = '{condition:"entity_properties",entity:"this",predicate:{slots:{"hotbar.*":{items:"%s"}}}}'
    fluid = '{condition:"location_check",predicate:{fluid:{fluids:"%s"}}}'
    stored = '{condition:"value_check",value:{type:"storage",storage:"t:t",path:"n"},range:%s}'
    for test, right, wrong in [
        (f"predicate {carries}", "iron_axe", "torch"),
        (f"predicate {fluid}", "#water", "water"),
        (f"predicate {stored}", 4, 0),
        ("items entity @s weapon *[%s]", "max_damage=250", "max_stack_size=64"),
    ]:
        start = "execute as Steve positioned 2 64 2"
        table.must(f"{start} if {test % right}", f"{start} unless {test % wrong}")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("gamerule maxEntityCramming 30", "maxEntityCramming"),
        ("effect give @a levitation", "levitation"),
        ("summon armor_stand ~ ~ ~ {NoGravity:1b}", "NoGravity"),
        ("summon arrow", "minecraft:arrow"),
        ("data get entity @p XpTotal", "XpTotal"),
        ("execute as @a run setblock 5000 64 0 chest", "beyond the edge"),
        ("forceload add 5000 5000", "loading chunks"),
        ("item replace entity @a enderchest.0 with stone", "ender chest"),
        ("give @a stick[unbreakable={}]", "unbreakable"),
        ("execute if items entity @a weapon *[food]", "food"),
        ("setblock 0 70 0 repeating_command_block", "command_block"),
        ("scoreboard objectives add w custom:walk_one_cm\nscoreboard players set x w 1", "walk_one_cm"),
        ("execute in t:void run seed", "dimension t:void"),
        ("return 1\nbossbar list", "/bossbar"),
    ],
)
def test_what_is_not_simulated_is_named_once(tmp_path, line, named):
    table = table_with(tmp_path, {"function/f": line, "dimension/void": {}})
    table("function t:f"), table("function t:f")
    (warning,) = [each for each in faults(table) if "dimension/" not in each]
    assert (
        warning.startswith("WARN In function t:f: The embedded world does not support") and named in warning
    )
