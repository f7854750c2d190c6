"""What a busy world does not lose."""

import numpy as np
import pytest
from support.console import Table
from support.packs import score, table_with, write_pack

from gymcraft.sandbox import Sandbox

FULL_CHEST = (
    "chest{Items:["
    + ",".join(f"{{Slot:{slot}b,id:'minecraft:diamond',count:64}}" for slot in range(27))
    + "]}"
)


def test_diamonds_outlast_many_drops_elsewhere():
    table = Table()
    table.must("summon item 15 64 15 {Item:{id:diamond,count:9}}", "summon tnt 15 64 -15")
    table.must("fill -20 61 -20 -1 63 -1 air destroy")
    assert table.must("execute if entity @e[type=item]") == 1 + 20 * 20 * 3
    table.must("execute if entity @e[type=tnt]")
    table.wait(5)
    assert table.must("execute if items entity @e[type=item] contents diamond") == 9


def test_give_makes_as_many_as_it_says():
    table = Table()
    for _ in range(7):
        assert table("give Steve iron_axe 100") == "Gave 100 [Iron Axe] to Steve"
    assert table.must("clear Steve iron_axe 0") == 36
    assert table.must("execute if items entity @e[type=item] contents iron_axe") == 700 - 36


def test_dead_mobs_hold_no_containers():
    table = Table()
    for _ in range(3):
        table.must(*["summon zombie 5 64 5 {HandItems:[{id:stick}]}"] * 100, "kill @e[type=!player]")
        table.wait(1)
    assert table.level.container_rows()["used"].sum() == 1  # Steve's


@pytest.mark.parametrize(("how", "left"), [("normal", 400), ("move", 0)])
def test_hundreds_of_full_chests_are_filled_and_cloned(how, left):
    table = Table()
    table.must(f"fill -20 70 -20 -1 70 -1 {FULL_CHEST}", "item replace block -3 70 -4 container.5 with egg")
    assert table.must(f"clone -20 70 -20 -1 70 -1 0 72 0 replace {how}") == 400
    assert table.must("execute if items block 17 72 16 container.5 egg") == 1
    assert len(table.level.block_containers()) == 400 + left
    assert table.must(f"fill -20 70 -20 19 72 19 stone replace {FULL_CHEST}") == 399 + max(0, left - 1)


def test_a_clone_onto_itself_moves_data_along():
    table = Table()
    for x in range(3):
        table.must(f"setblock {x} 70 0 chest{{Lock:k{x}}}", f"setblock {x} 71 0 oak_sign{{n:{x}}}")
    table.must("clone 0 70 0 2 71 0 1 70 0 replace force")
    for x, was in enumerate((0, 0, 1, 2)):
        table.must(f"execute if block {x} 70 0 chest{{Lock:k{was}}} if block {x} 71 0 oak_sign{{n:{was}}}")


@pytest.mark.parametrize(
    "copying",
    [
        ["clone 3 64 3 3 64 3 5 64 5"],
        [
            "setblock 3 65 3 structure_block{mode:SAVE,name:'t:a',posY:-1,sizeX:1,sizeY:1,sizeZ:1}",
            "setblock 3 66 3 redstone_block",
            "place template t:a 5 64 5",
        ],
    ],
    ids=["clone", "template"],
)
def test_a_copied_furnace_goes_on_cooking(copying):
    table = Table()
    table.must("setblock 3 64 3 furnace{Items:[{Slot:0b,id:raw_iron},{Slot:1b,id:coal}]}")
    table.wait(150)
    table.must(*copying)
    table.wait(51)
    table.must("execute if items block 5 64 5 container.2 iron_ingot")


def test_no_event_of_a_long_function_is_dropped(tmp_path):
    criterion = {"trigger": "player_killed_entity"}
    kill = "execute summon husk run damage @s 99 player_attack by Steve\n"
    files = {
        "advancement/a": {"criteria": {"c": criterion}, "rewards": {"function": "t:reward"}},
        "function/reward": "advancement revoke @s only t:a\nscoreboard players add x n 1",
        "function/round": f"{kill * 900}difficulty peaceful\ndifficulty normal",
        "function/kill": "function t:round\n" * 3,
    }
    with Sandbox(tmp_path, port=0, seed=1, size=32, realtime=False) as box:
        write_pack(tmp_path / "world", files)
        box._server.level.header.limits.entities = 1024  # so the log has room for 5,120 events
        for command in (
            "reload",
            "scoreboard objectives add n dummy",
            "scoreboard objectives add k totalKillCount",
        ):
            assert box.run(command).ok
        box.run("function t:kill")
        assert box.run("scoreboard players get x n").result == 2700
        assert box.run("scoreboard players get Steve k").result == 2700


def test_rewards_that_cause_their_own_trigger_do_not_stall_the_world(tmp_path):
    hit = "execute summon bat run damage @s 1 player_attack by Steve"
    files = {
        "advancement/a": {
            "criteria": {"c": {"trigger": "player_hurt_entity"}},
            "rewards": {"function": "t:r"},
        },
        "function/r": f"advancement revoke @s only t:a\nscoreboard players add x n 1\n{hit}",
    }
    table = table_with(tmp_path, files)
    table.must(hit)
    table.console.fire_triggers()
    assert 1 < (first := score(table)) < 300
    table.console.fire_triggers()
    assert score(table) > first


def test_a_killed_mob_is_known_by_its_equipment(tmp_path):
    armed = {"entity": {"equipment": {"mainhand": {"items": "stick"}}}}
    criterion = {"trigger": "player_killed_entity", "conditions": armed}
    table = table_with(tmp_path, {"advancement/a": {"criteria": {"c": criterion}}})
    table.must("summon husk 5 64 5 {HandItems:[{id:stick}]}")
    table.wait(1)
    table.must("damage @n[type=husk] 99 player_attack by Steve")
    table.wait(1)
    table.must("execute if entity @a[advancements={t:a=true}]")


def test_component_sets_that_are_gone_make_room_for_new_ones():
    table = Table()
    table.must("give Steve stick[custom_data={first:1}]", "setblock 3 64 3 chest{Lock:key}")
    for number in range(70_000):
        table.level.text_index(f"{{n:{number}}}")
    table.must("give Steve iron_sword[enchantments={sharpness:5}]")
    table.must("clear Steve *[custom_data={first:1}]", "clear Steve *[enchantments={sharpness:5}]")
    table.must("execute if block 3 64 3 chest{Lock:key}")


@pytest.mark.parametrize(
    ("options", "test"),
    [
        ("type=cow", lambda kind, _, __: kind == "cow"),
        ("type=!cow,tag=!a", lambda kind, tag, _: kind != "cow" and tag != "a"),
        ("tag=a,distance=4..9", lambda _, tag, p: tag == "a" and 4 <= np.hypot(*p) <= 9),
        ("dx=-6,dy=0,dz=3", lambda _, __, p: -6 <= p[0] <= 1 and 0 <= p[1] <= 4),
    ],
)
def test_selectors_find_the_same_in_a_crowd(options, test):
    table, rng = Table(), np.random.default_rng(0)
    mobs = [(rng.choice(["cow", "pig"]), rng.choice(["a", "b"]), rng.integers(-9, 9, 2)) for _ in range(150)]
    table.must(*(f"summon {kind} {x}.0 70 {z}.0 {{Tags:[{tag}]}}" for kind, tag, (x, z) in mobs))
    distances = [int(place @ place) for kind, tag, place in mobs if test(kind, tag, place)]
    chosen = f"@e[x=0,y=70,z=0,type=!player,{options}"
    assert table.must(f"execute if entity {chosen}]") == len(distances) > 0
    for order, best in (("nearest", min), ("furthest", max)):
        x, z = (table.must(f"data get entity {chosen},sort={order},limit=1] Pos[{at}]") for at in (0, 2))
        assert x * x + z * z == best(distances)
