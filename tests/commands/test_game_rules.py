"""Each rule that the world obeys, judged by the world's state. The others say that they do nothing."""

import pytest
from support.console import Table
from support.rcon import Wire

import gymcraft
from gymcraft.commands.game_rules import SETTINGS
from gymcraft.sandbox import Sandbox

HURT = "unless entity @a[nbt={Health:20f}]"
TROUGH = "fill 4 63 4 8 64 6 stone; fill 5 64 5 7 64 5 air; setblock 5 64 5 {0}; setblock 7 64 5 {0}"
NUMBERS = ("randomTickSpeed", "playersSleepingPercentage")  # tested with crops, and with beds

# The commands, the ticks to wait, and a condition that holds only if the rule is true.
SCENES = {
    "doDaylightCycle": ("time set 0", 5, "if predicate {condition:time_check,value:5}"),
    "doWeatherCycle": ("weather clear 5", 10, "if predicate {condition:weather_check,raining:true}"),
    "doMobSpawning": ("time set midnight; tp Steve 19 64 19", 1500, "if entity @e[type=!player]"),
    "keepInventory": ("give Steve egg; kill Steve", 1, "unless entity @e[type=item]"),
    "mobGriefing": ("effect give Steve resistance 9 9; summon creeper 2 64 0", 60, "if block 2 63 0 air"),
    "doTileDrops": ("setblock 5 70 5 sand; setblock 5 64 5 torch", 30, "if entity @e[type=item]"),
    "doMobLoot": ("summon cow 5 64 5; kill @e[type=cow]", 1, "if entity @e[type=item]"),
    "fallDamage": ("tp Steve 0 72 0", 30, HURT),
    "fireDamage": ("setblock 0 64 0 lava", 3, HURT),
    "drowningDamage": ("fill -2 64 -2 2 68 2 glass; fill -1 64 -1 1 67 1 water", 330, HURT),
    "naturalRegeneration": ("damage Steve 1", 30, "if entity @a[nbt={Health:20f}]"),
    "doFireTick": ("setblock 5 64 5 fire", 170, "if block 5 64 5 air"),
    "waterSourceConversion": (TROUGH.format("water"), 20, "if block 6 64 5 water[level=0]"),
    "lavaSourceConversion": (TROUGH.format("lava"), 100, "if block 6 64 5 lava[level=0]"),
}


@pytest.mark.parametrize("value", [True, False])
@pytest.mark.parametrize("rule", [rule for rule in SETTINGS if rule not in NUMBERS])
def test_the_world_obeys(rule, value):
    table, (commands, ticks, condition) = Table(), SCENES[rule]
    table.level.header.settings.hunger = rule == "naturalRegeneration"
    word = str(value).lower()
    assert table(f"gamerule {rule} {word}") == f"Gamerule {rule} is now set to: {word}"
    table.must(*commands.split("; "))
    table.wait(ticks)
    assert table(f"execute {condition}").startswith("Test passed" if value else "Test failed")


@pytest.mark.parametrize(
    ("rule", "kind"), [("fallDamage", "fall"), ("fireDamage", "lava"), ("drowningDamage", "drown")]
)
def test_damage_obeys(rule, kind):
    table = Table()
    table.must(f"gamerule {rule} false", "summon cow", f"damage @n[type=cow] 1 {kind}")
    assert table(f"damage Steve 1 {kind}") == "Target is invulnerable to the given damage type"


def test_a_rule_that_a_task_sets_outlasts_other_changes():
    env = gymcraft.make("survive_night")
    env.reset(seed=0)
    before = bytes(env.level.header.settings)
    assert env.level.header.settings.spawning and env.level.header.settings.daylight_cycle
    commands = [
        "difficulty peaceful",
        "gamerule fallDamage true",
        "difficulty hard",
        "gamerule spawnRadius 0",
    ]
    env.reset(seed=0, options={"commands": commands})
    assert bytes(env.level.header.settings) == before


@pytest.mark.parametrize(
    ("command", "reply", "named"),
    [
        ("gamerule maxEntityCramming 9", "Gamerule maxEntityCramming is now set to: 9", "maxEntityCramming"),
        ("execute as Steve run give @s bow[enchantments={power:1}]", "Gave 1 [Bow] to Steve", "enchantments"),
        (
            "summon item ~ ~ ~ {Item:{id:bow,components:{enchantments:{power:1}}}}",
            "Summoned new Bow",
            "enchantments",
        ),
        ("effect give Steve levitation", "Applied effect Levitation to Steve", "levitation"),
    ],
)
def test_what_has_no_effect_says_so_each_time_after_the_games_reply(command, reply, named):
    table = Table()
    for _ in range(2):
        first, note = table(command).split("\n")
        assert first == reply and note.startswith("Note: the embedded world does not") and named in note
        table("effect clear Steve")
    assert table("give Nobody bow[enchantments={power:1}]") == "No player was found"


def test_a_player_respawns_at_its_own_spawn_point_or_the_worlds(tmp_path):
    options = {"port": 0, "seed": 1, "size": 32, "realtime": False}
    with Sandbox(tmp_path, **options) as box:
        box.join("Alex")
        for command in ("fill -9 84 -9 9 84 9 glass", "setworldspawn 5 85 5", "spawnpoint Alex -5 85 -5"):
            assert box.run(command).ok
    with Sandbox(tmp_path, **options) as box:
        box.run("kill @a")
        box.step(2)
        assert box.run("execute if entity @a[name=Steve,distance=..1]").ok
        assert box.run("execute if entity @a[name=Alex,x=-5,y=85,z=-5,distance=..1]").ok
        with Wire(box.port, box.password) as rcon:
            assert rcon.run("gamerule spawnRadius 0").split("\n")[1].startswith("Note: ")
