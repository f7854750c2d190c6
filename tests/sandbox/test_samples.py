"""Worlds that releases have saved open whole, and go on."""

import shutil
from pathlib import Path

import pytest
from support.sandbox_queries import data, holds, inventory, run, stacks

from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.world.storage import snapshot

SAMPLES = Path(__file__).parents[1] / "samples"
CARRIED = {
    0: ("dirt", 5),
    3: ("diamond_sword", 1),
    8: ("bread", 7),
    9: ("diamond", 11),
    27: ("emerald", 2),
    100: ("diamond_boots", 1),
    103: ("iron_helmet", 1),
    -106: ("torch", 12),
}


@pytest.fixture(params=["sandbox-v1-players", "sandbox-v2"])
def box(request, start, tmp_path):
    """Both samples were made by the same commands. It is saved and opened once more."""
    shutil.copytree(SAMPLES / request.param, tmp_path, dirs_exist_ok=True)
    start().close()
    return start()


def test_the_first_save_format_still_opens(start, tmp_path):
    shutil.copytree(SAMPLES / "sandbox-v1", tmp_path, dirs_exist_ok=True)
    box = start()
    assert box.run("list").messages[0].endswith("online: Steve")
    box.join("Alex")
    assert box.run("clear Alex diamond 0").result == 5
    assert box.run("scoreboard players get Steve wins").result == 7
    assert holds(box, "block 1 70 1 gold_block")


def test_a_save_with_a_game_client_online_opens(start, tmp_path):
    """Alex was in the team red and flying, with five loaves on the cursor."""
    shutil.copytree(SAMPLES / "sandbox-v2-client", tmp_path, dirs_exist_ok=True)
    box = start()
    assert box.run("list").messages[0].endswith("online: Steve")
    box.join("Alex")
    assert holds(box, "entity @a[name=Alex,team=red,nbt={abilities:{flying:1b}}]")
    assert box.run("clear Alex bread 0").result == 5


def test_every_player_arrives_whole(box):
    assert box.run("list").messages[0].endswith("online: Steve, Alex, Maker")
    assert box.run("execute if entity @e[type=player]").result == 3
    box.join("Away")
    for name, x, turn, slot, health in [
        ("Steve", 0.5, [0, 0], 0, 20),
        ("Alex", 3.5, [90, 10], 3, 20),
        ("Away", 6.5, [45, -20], 8, 16),
    ]:
        player = data(box, name)
        assert (player["Pos"], player["Rotation"], player["Health"]) == ([x, 80, 0.5], turn, health)
        assert stacks(player["Inventory"]) == CARRIED
        assert (player["SelectedItemSlot"], player["Tags"]) == (slot, ["hero"])
        assert player["SelectedItem"]["id"] == f"minecraft:{CARRIED[slot][0]}"
        (effect,) = player["active_effects"]
        assert (effect["id"], effect["amplifier"]) == ("minecraft:speed", 1) and effect["duration"] > 9900
        sword = next(each for each in player["Inventory"] if each["Slot"] == 3)["components"]
        assert sword["minecraft:damage"] == 9 and "sharpness" in str(sword["minecraft:enchantments"])
        assert str(offline_uuid(name)) in box.run("list uuids").messages[0]
    assert box.run("scoreboard players get Away wins").result == 7
    assert holds(box, "entity @a[name=Maker,gamemode=creative]") and not box.run("damage Maker 5").ok
    run(box, "item replace entity Alex inventory.26 with stick")
    assert inventory(box, "Alex")[35] == ("stick", 1)


def test_containers_and_mobs_arrive_whole(box, tmp_path):
    assert stacks(data(box, (-8, 80, 8))["Items"]) == {1: ("bow", 1), 26: ("diamond", 64)}
    assert "power" in str(data(box, (-8, 80, 8)))
    hopper = data(box, (-6, 80, 8))
    assert (stacks(hopper["Items"]), hopper["CustomName"]) == ({4: ("iron_ingot", 9)}, '"Funnel"')
    assert stacks(data(box, (-4, 80, 8))["Items"]) == {13: ("gold_ingot", 3)}
    assert data(box, (0, 80, 8))["is_waxed"] == 1
    assert holds(box, "items entity @e[type=husk,tag=kept] weapon.mainhand iron_axe")
    assert data(box, "@n[type=item]")["Item"] == {"id": "minecraft:apple", "count": 4}
    level = snapshot.load((tmp_path / "world" / "gymcraft.snapshot").read_bytes())[0]
    inventories = [each for each in level.container_rows() if each["used"] and not each["in_block"]]
    assert len(inventories) == 3 + 1  # the players' and the husk's, but not the dead zombie's


def test_the_world_goes_on_by_its_rules(box):
    rules = ("keepInventory", "mobGriefing", "doDaylightCycle", "doMobSpawning", "maxCommandChainLength")
    assert [box.run(f"gamerule {rule}").result for rule in rules] == [1, 0, 0, 0, 1000]
    time = box.run("time query daytime").result
    assert not holds(box, "block 11 80 -8 water")
    run(box, "kill Alex", "tp Steve 10.5 80 10.5", "setblock -8 80 8 air destroy")
    box.step(200)
    assert holds(box, "block 11 80 -8 water") and box.run("time query daytime").result == time
    assert stacks(data(box, (-2, 80, 8))["Items"]) == {2: ("iron_ingot", 1)}
    assert inventory(box, "Alex") == CARRIED and data(box, "Alex")["Pos"] == [0.5, 64, 0.5]
    assert inventory(box, "Steve") == CARRIED | {1: ("apple", 4)}
    dropped = data(box, "@n[type=item,x=-8,y=80,z=8]")["Item"]
    assert dropped["id"] == "minecraft:red_shulker_box" and "minecraft:diamond" in str(dropped)
