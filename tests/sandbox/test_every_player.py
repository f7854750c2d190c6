"""Every player is a whole player: a second one beside the first, and after the first has left."""

import json
import math
import subprocess
import sys

import pytest
from support.sandbox_queries import data, holds, inventory, run

from gymcraft.formats import nbt
from gymcraft.util.errors import BadInputError

SPAWN = [0.5, 64, 0.5]


@pytest.fixture(params=["beside Steve", "after Steve"])
def alex(request, stage):
    alex = stage.join("Alex")
    stage.run("kill @e[type=item]")
    run(stage, "tp Steve -5.5 80 -5.5", "tp Alex 0.5 80 0.5 0 0")
    if request.param == "after Steve":
        stage.join("Steve").leave()
    return alex


def set_spawn(box, cell, name=None):
    level = box._server.level
    if name:
        player = level.player_of(box._server.player_list.online(name))
        player.has_spawn, player.spawn[:] = True, cell
    else:
        level.header.spawn[:] = cell


def test_there_are_36_slots_and_holding_selects_or_swaps(stage, alex):
    run(stage, "give Alex dirt 320", "give Alex stick", "give Alex dirt 1856", "give Alex apple")
    before = inventory(stage, "Alex")
    assert sorted(before) == list(range(36)) and not holds(stage, "entity @e[type=item]")
    alex.hold("stick")
    assert (data(stage, "Alex")["SelectedItemSlot"], inventory(stage, "Alex")) == (5, before)
    alex.hold("apple")
    assert inventory(stage, "Alex") == before | {5: ("apple", 1), 35: ("stick", 1)}
    run(stage, "item replace entity Alex weapon.offhand with torch")
    alex.hold("torch")
    assert inventory(stage, "Alex") == before | {5: ("torch", 1), 35: ("stick", 1), -106: ("apple", 1)}


def test_armour_protects(stage, alex):
    run(stage, "item replace entity Alex armor.chest with diamond_chestplate", "damage Alex 10 mob_attack")
    assert data(stage, "Alex")["Health"] == pytest.approx(20 - 10 * (1 - (8 - 10 / 2.5) / 25))


def test_healing_makes_hungry_and_eating_feeds(stage, alex):
    run(stage, "give Alex stick", "give Alex bread 2")
    alex.hold("bread")
    assert not alex.use()
    run(stage, "damage Alex 12")
    stage.step(600)
    hungry = data(stage, "Alex")
    assert hungry["foodLevel"] == 17 and 8 < hungry["Health"] < 20
    assert alex.use()
    stage.step(32)
    assert data(stage, "Alex")["foodLevel"] == 20 and inventory(stage, "Alex")[1] == ("bread", 1)
    stage.step(100)
    assert data(stage, "Alex")["Health"] > hungry["Health"]


def test_a_kill_drops_what_only_a_players_kill_drops(stage, alex):
    run(stage, "give Alex netherite_sword")
    for _ in range(12):
        run(stage, "summon blaze 0.5 80 3.2 {NoAI:1b,Health:1f}")
        stage.step(13)
        assert alex.hit()
        stage.step()
    assert holds(stage, "items entity @e[type=item] contents blaze_rod") or holds(
        stage, "items entity Alex container.* blaze_rod"
    )


@pytest.mark.parametrize("mode", ["survival", "creative", "adventure", "spectator"])
def test_all_but_spectators_pick_up_what_they_touch_and_hit(stage, alex, mode):
    run(stage, f"gamemode {mode} Alex", 'summon item 1 80 1 {Item:{id:"diamond",count:3}}')
    run(stage, "summon iron_golem 0.5 80 2.5 {NoAI:1b}")
    stage.step(15)
    assert inventory(stage, "Alex") == ({} if mode == "spectator" else {0: ("diamond", 3)})
    assert alex.hit() == (mode != "spectator")


def test_animals_stroll_and_follow_food_and_monsters_attack(stage, alex):
    run(stage, "fill -7 80 -7 7 82 7 glass", "fill -6 80 -6 6 82 6 air", "summon cow 6.5 80 6.5")
    stage.step(600)
    assert data(stage, "@n[type=cow]")["Pos"] != [6.5, 80, 6.5]
    run(stage, "tp @n[type=cow] 6.5 80 6.5", "give Alex stick", "give Alex wheat")
    alex.hold("wheat")
    stage.step(100)
    assert holds(stage, "entity @e[type=cow,x=0.5,y=80,z=0.5,distance=..3]")
    run(stage, "summon husk 3.5 80 0.5")
    stage.step(60)
    assert data(stage, "Alex")["Health"] < 20


def test_monsters_spawn_and_despawn_by_the_nearest_player(start):
    box = start(size=64)
    steve = box.join("Steve")
    box.join("Alex")
    run(box, "kill @e[type=!player]", "gamemode creative @a", "time set midnight")
    run(box, "gamerule doDaylightCycle false", "tp Alex -30 64 -30", "tp Steve 30 64 30")
    steve.leave()
    monsters = "entity @e[type=!player,type=!item]"
    while not holds(box, monsters):
        box.step(40)
        assert box.run("time query gametime").result < 4000
    run(box, "gamerule doMobSpawning false", "tag @n[type=!player,type=!item] add first")
    place = data(box, "@n[tag=first]")["Pos"]
    assert math.dist(place, data(box, "Alex")["Pos"]) >= 24
    run(box, "fill 20 83 20 24 87 24 glass hollow", "fill 26 83 20 28 87 22 glass hollow")
    run(box, "fill -30 83 -30 -28 87 -28 glass hollow", "tp Alex -29 84 -29", "tp @n[tag=first] 22 84 22")
    box.join("Steve")
    run(box, "tp Steve 27 84 21")
    box.step(3000)
    assert holds(box, "entity @e[tag=first]")
    steve.leave()
    box.step(3000)
    assert not holds(box, "entity @e[tag=first]")


@pytest.mark.parametrize("keep", ["false", "true"])
def test_a_death_drops_every_slot_unless_the_inventory_is_kept(stage, alex, keep):
    slots = ["hotbar.0", "hotbar.8", "inventory.26", "armor.head", "weapon.offhand"]
    run(stage, *(f"item replace entity Alex {slot} with iron_helmet" for slot in slots))
    before = inventory(stage, "Alex")
    run(stage, f"gamerule keepInventory {keep}", "kill Alex")
    dropped = stage.run("execute if items entity @e[type=item] contents iron_helmet").result
    assert (inventory(stage, "Alex"), dropped) == ((before, 0) if keep == "true" else ({}, 5))


def test_each_respawns_at_their_own_spawn_point_or_the_worlds(stage, alex, start, tmp_path):
    set_spawn(stage, (3, 80, 3), "Alex")
    set_spawn(stage, (-3, 80, 4))
    alex.leave()
    stage.close()
    level_data = nbt.read(tmp_path / "world" / "level.dat")["Data"]
    assert [level_data[f"Spawn{axis}"] for axis in "XYZ"] == [-3, 80, 4]
    box = start()
    box.join("Alex"), box.join("New")
    run(box, "kill Alex", "kill Steve")
    places = [data(box, name)["Pos"] for name in ("Alex", "Steve", "New")]
    assert places == [[3.5, 80, 3.5], [-2.5, 80, 4.5], [-2.5, 80, 4.5]]


@pytest.mark.parametrize(
    "commands",
    [
        ["fill 0 -8 0 0 63 0 air"],
        ["fill -3 -8 -3 3 63 3 air"],
        ["fill -1 30 -1 1 63 1 air", "fill -1 30 -1 1 30 1 lava"],
        ["fill -2 62 -2 2 63 2 lava"],
        ["fill -3 64 -3 3 70 3 stone"],
        ["fill -3 58 -3 3 67 3 glass", "fill -2 59 -2 2 66 2 water"],
        ["setblock 0 63 0 magma_block"],
        [f"fill -16 {y} -16 15 {y + 31} 15 air" for y in (-8, 24, 56)],
        [
            f"fill -16 {y} -16 15 {y + 31} 15 {block}"
            for y, block in ((56, "air"), (8, "water"), (40, "water"))
        ],
    ],
    ids=["shaft", "pit", "shaft to lava", "lava", "buried", "water", "magma", "no ground", "only sea"],
)
def test_respawning_finds_safe_ground(stage, alex, log, commands):
    run(stage, *commands, "gamerule naturalRegeneration false", "kill Alex")
    place = data(stage, "Alex")["Pos"]
    stage.step(100)
    after = data(stage, "Alex")
    assert (after["Pos"], after["Health"], after["Air"]) == (place, 20, 300)
    assert sum(line.endswith("Alex died") for line in log()) == 1


def test_who_leaves_comes_back_whole_also_through_a_save(stage, alex, start, tmp_path):
    pack = tmp_path / "world" / "datapacks" / "test"
    (pack / "data/t/advancement").mkdir(parents=True)
    (pack / "pack.mcmeta").write_text(json.dumps({"pack": {"pack_format": 48, "description": ""}}), "utf-8")
    criteria = {"criteria": {"never": {"trigger": "minecraft:impossible"}}}
    (pack / "data/t/advancement/a.json").write_text(json.dumps(criteria), "utf-8")
    run(
        stage,
        "reload",
        "advancement grant Alex only t:a",
        "scoreboard objectives add wins dummy",
        "scoreboard players set Alex wins 3",
        "tag Alex add hero",
        "effect give Alex speed 500 1",
        "gamemode adventure Alex",
        "item replace entity Alex hotbar.4 with bow[damage=3,enchantments={levels:{power:2}}]",
        "item replace entity Alex inventory.26 with diamond 5",
        "item replace entity Alex armor.legs with iron_leggings",
        "item replace entity Alex weapon.offhand with torch 2",
        "tp Alex 0.5 85 0.5 30 40",
    )
    alex.hold("bow")
    stage.step(5)
    before = data(stage, "Alex")
    alex.leave()
    stage.step(250)
    stage.close()
    box = start()
    assert not holds(box, "entity Alex")
    box.join("Alex")
    assert data(box, "Alex") == before
    assert holds(box, "entity @a[tag=hero,gamemode=adventure,scores={wins=3},advancements={t:a=true}]")


def test_who_leaves_while_dead_dies_only_once(stage, alex, log):
    run(stage, "scoreboard objectives add deaths deathCount", "give Alex diamond 5", "kill Alex")
    assert data(stage, "Alex")["Health"] == 0 and not alex.use()
    alex.leave()
    stage.step(30)
    stage.join("Alex")
    stage.step()
    assert (data(stage, "Alex")["Health"], data(stage, "Alex")["Pos"]) == (20, SPAWN)
    assert stage.run("scoreboard players get Alex deaths").result == 1
    assert stage.run("execute if items entity @e[type=item] contents diamond").result == 5
    assert not inventory(stage, "Alex") and sum(line.endswith("Alex died") for line in log()) == 1


def test_64_can_be_online_and_more_are_remembered(start, tmp_path):
    (tmp_path / "server.properties").write_text("max-players=100", "utf-8")
    box = start()
    players = [box.join(f"P{number}") for number in range(63)]
    assert "64 of a max of 64" in box.run("list").messages[0]
    with pytest.raises(BadInputError, match="at most 64 players"):
        box.join("Late")
    run(box, "give @a diamond")
    players[0].leave()
    box.join("Late")
    box.step(5)
    box.close()
    (tmp_path / "server.properties").write_text("max-players=2", "utf-8")
    box = start()
    assert box.run("execute if entity @e[type=player]").result == 2
    box.join("Steve").leave()
    box.join("P62")
    assert inventory(box, "P62") == {0: ("diamond", 1)}


@pytest.mark.parametrize(("setting", "health"), [("", 19), ("pvp=true", 19), ("pvp=False", 20)])
def test_players_hurt_each_other_only_with_pvp(start, tmp_path, setting, health):
    start().close()
    (tmp_path / "server.properties").write_text(setting, "utf-8")
    box = start()
    alex = box.join("Alex")
    run(box, "tp Alex 0.5 64 -1.5 0 0")
    assert alex.hit() and data(box, "Steve")["Health"] == health


def test_teammates_without_friendly_fire_cannot_hit_each_other(box):
    alex = box.join("Alex")
    run(box, "tp Alex 0.5 64 -1.5 0 0", "team add red", "team join red @a")
    assert "projectiles" in box.run("team modify red friendlyFire false").reply
    assert alex.hit() and not box.run("damage Steve 1 generic by Alex").ok
    assert data(box, "Steve")["Health"] == 20
    run(box, "team leave Alex")
    assert alex.hit() and data(box, "Steve")["Health"] == 19


def test_a_mistyped_pvp_is_refused(start, tmp_path):
    (tmp_path / "server.properties").write_text("pvp=flase", "utf-8")
    with pytest.raises(BadInputError, match=r"pvp.*flase"):
        start()


PLAY = """
import sys
from gymcraft.jit import decorators
from gymcraft.sandbox import Sandbox
from gymcraft.sandbox._controls import SlotClick
from gymcraft.sandbox._player import FirstPersonView

with Sandbox(sys.argv[1], port=0, seed=1, size=32, realtime=False) as box:
    decorators.machine_code_of = None  # loading or compiling a kernel now fails
    alex = box.join("Alex")
    for command in sys.argv[2:]:
        assert box.run(command).ok, command
    alex.look_at(0, 63, 2), alex.hold("torch"), alex.hit(), alex.use(), alex.use((0, 63, 2))
    view = FirstPersonView(alex)
    view.moment()
    for key in ("hit", "use", "drop"):
        view.controls.hold(frozenset({key}))
        box.step(2)
    for action in ("inventory", *(SlotClick(1, slot, 0, 0) for slot in (36, 1, 0)), "close"):
        view.controls.request(action)
        view.moment()
    assert box.run("kill Alex").ok and box.run("save-all").ok
    alex.leave()
"""


def test_no_kernel_is_compiled_once_the_sandbox_ticks(tmp_path):
    commands = [
        "item replace entity Alex inventory.3 with torch 9",
        "give Alex dirt 3000",
        "fill 3 70 3 4 71 4 water",
        "clone 3 70 3 4 71 4 6 70 6",
        "setblock 2 70 2 shulker_box{Items:[{Slot:0b,id:stick}]}",
        "setblock 2 70 2 air destroy",
        "summon cow",
        "effect give Alex speed",
        "damage Alex 1",
        "tp Alex 1 64 1 facing 0 0 0",
    ]
    subprocess.run([sys.executable, "-c", PLAY, str(tmp_path), *commands], check=True)


def test_a_meal_ends_if_the_food_is_replaced(stage, alex):
    run(stage, "give Alex golden_apple")
    alex.hold("golden_apple")
    alex.use()
    stage.step(10)
    run(stage, "item replace entity Alex weapon.mainhand with diamond 7")
    stage.step(40)
    assert inventory(stage, "Alex") == {0: ("diamond", 7)}


@pytest.mark.parametrize("mode", ["creative", "spectator"])
def test_a_creeper_forgets_a_player_who_leaves_survival(stage, alex, mode):
    run(stage, f"gamemode {mode} @a", "gamemode survival Alex", "summon creeper 6.5 80 0.5")
    stage.step(20)
    run(stage, f"gamemode {mode} Alex")
    stage.step(150)
    assert holds(stage, "entity @e[type=creeper]")


def test_a_spectator_is_in_nobodys_way(stage, alex):
    run(stage, "gamemode spectator Alex", "summon pig 0.7 80 0.5 {NoAI:1b}", "setblock 0 84 0 sand")
    stage.step(2)
    assert data(stage, "Alex")["Pos"] == [0.5, 80, 0.5]
    run(stage, "tp @e[type=pig] 5 80 5")
    stage.step(20)
    assert holds(stage, "block 0 80 0 sand")


def test_nobody_respawns_inside_a_fence(stage, alex):
    run(stage, "setblock 0 80 0 oak_fence", "spawnpoint Alex 0 80 0", "kill Alex")
    stage.step(40)
    x, _, z = data(stage, "Alex")["Pos"]
    assert (x, z) != (0.5, 0.5)


def test_loot_from_a_shulker_box_has_its_items(stage, alex):
    run(stage, 'setblock 2 80 0 shulker_box{Items:[{Slot:3b,id:"diamond",count:5}]}')
    run(stage, "loot give Alex mine 2 80 0")
    [box] = data(stage, "Alex")["Inventory"]
    assert box["components"]["minecraft:container"] == [
        {"slot": 3, "item": {"id": "minecraft:diamond", "count": 5}}
    ]


def test_a_world_that_is_too_full_for_steve_still_starts(start, log):
    box = start()
    box.join("Steve").leave()
    for _ in range(8):
        run(box, "fill -16 80 -16 15 87 15 dirt")
        box.run("fill -16 80 -16 15 87 15 air destroy")
    while box.run("fill -16 85 0 15 85 0 dirt").ok and box.run("fill -16 85 0 15 85 0 air destroy").ok:
        pass
    while box.run("summon pig 0 86 0").ok:
        pass
    box.close()
    box = start()
    assert any("Steve cannot join" in line for line in log())
    run(box, "kill @e[type=item,limit=1]")
    box.join("Steve")
