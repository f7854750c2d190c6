import pytest
from support.packs import faults, table_with


def this(**predicate):
    return {"condition": "minecraft:entity_properties", "entity": "this", "predicate": predicate}


def place(**predicate):
    return {"condition": "location_check", "offsetY": 3, "predicate": predicate}


RAIN = {"condition": "weather_check", "raining": True}
SCORE = {"type": "score", "target": {"type": "fixed", "name": "x"}, "score": "n"}
WAND = {"items": "stick", "predicates": {"custom_data": {"wand": True}}}


@pytest.mark.parametrize(
    ("predicate", "change"),
    [
        (RAIN, "weather rain"),
        ([RAIN, this(type="player")], "weather rain"),
        ({"condition": "any_of", "terms": [this(type="#undead"), RAIN]}, "weather rain"),
        ({"condition": "inverted", "term": RAIN | {"raining": False}}, "weather rain"),
        ({"condition": "reference", "name": "t:rain"}, "weather rain"),
        ({"condition": "time_check", "value": {"min": 14000}, "period": 24000}, "time set 42000"),
        (
            {"condition": "entity_scores", "entity": "this", "scores": {"n": 0}},
            "scoreboard players set Steve n 0",
        ),
        ({"condition": "value_check", "value": SCORE, "range": {"min": 3}}, "scoreboard players set x n 3"),
        ({"condition": "random_chance", "chance": SCORE}, "scoreboard players set x n 1"),
        (place(block={"blocks": "#logs", "state": {"axis": "x"}}), "setblock 0 67 0 oak_log[axis=x]"),
        (place(position={"x": {"min": 2}}, dimension="overworld"), "tp Steve 3 64 0"),
        (this(equipment={"mainhand": WAND}), "give Steve stick[custom_data={wand:1b,more:2}]"),
        (this(effects={"speed": {"amplifier": 1}}), "effect give Steve speed 9 1"),
        (this(nbt='{Tags:["a"]}'), "tag Steve add a"),
        (this(stepping_on={"block": {"blocks": "stone"}}), "setblock 0 63 0 stone"),
        (this(type_specific={"type": "player", "gamemode": ["creative"]}), "gamemode creative Steve"),
    ],
)
def test_a_predicate_holds_only_after_the_change(tmp_path, predicate, change):
    table = table_with(tmp_path, {"predicate/p": predicate, "predicate/rain": RAIN})
    asking = "execute as Steve at @s if predicate t:p", "execute if entity @a[predicate=t:p]"
    assert [table.console.run(each).ok for each in asking] == [False, False]
    table.must("execute if entity @a[predicate=!t:p]", change, *asking)
    assert not faults(table)


def test_inline_predicates_and_errors(tmp_path):
    loop = {"condition": "reference", "name": "t:loop"}
    table = table_with(tmp_path, {"predicate/loop": loop, "predicate/light": place(light={"light": 3})})
    asking = 'execute if predicate {condition:"minecraft:weather_check",raining:true}'
    assert table(asking) == "Test failed"
    table.must("weather rain")
    assert table(asking) == "Test passed"
    assert table("execute if predicate t:loop") == "Test failed"
    assert table("execute if predicate t:none").startswith("Failed to parse structure: Failed to get element")
    assert table("execute if predicate {}").startswith("Failed to parse structure: No key condition")
    assert table("execute if entity @a[predicate=!t:none]") == "Test failed"
    assert "does not support 'light'" in table("execute unless predicate t:light run seed")


def test_random_chance_is_as_likely_as_it_says(tmp_path):
    table = table_with(tmp_path, {"predicate/p": {"condition": "random_chance", "chance": 0.25}})
    assert 200 < sum(table.console.run("execute if predicate t:p").ok for _ in range(1000)) < 300
