"""Commands that ask or not by what there is in the running game. The owner always says no."""

import pytest
from support.packs import write_pack

from gymcraft.assistant.job import Asker
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.remote.command_traits import is_query

PET = "{Owner:[I;1,2,3,4]}"


def prepare(desk, *commands):
    for each in ("gamerule doMobLoot false", "kill @e[type=!player]", *commands):
        result = desk.box.run(f"execute as Steve at @s run {each}")
        assert result.ok or each.startswith("kill"), (each, result)


def holds(desk, test):
    return desk.box.run(f"execute as Steve at @s if {test}").ok


def refused(desk, *commands):
    """The reason that the owner was given."""
    asked = len(desk.questions)
    assert "the owner said no" in desk.fails("execute_commands", commands=list(commands))
    assert len(desk.questions) == asked + 1
    return desk.questions[-1].reason


def runs(desk, *commands):
    return desk.ok("execute_commands", commands=list(commands))


def test_where_others_play_farm_animals_ask(any_desk):
    prepare(any_desk, "summon cow", "summon cow", "summon zombie")
    any_desk.box.join("Alex")
    assert "2 animals" in refused(any_desk, "kill @e[type=cow,distance=..30]")
    runs(any_desk, "kill @e[type=zombie,distance=..30]")
    assert holds(any_desk, "entity @e[type=cow]") and not holds(any_desk, "entity @e[type=zombie]")


def test_villagers_and_pets_are_spared_and_wild_mobs_are_not(any_desk):
    prepare(any_desk, "summon villager ~2 ~ ~", f"summon wolf ~ ~ ~2 {PET}", "summon cow", "summon zombie")
    assert "a villager" in refused(any_desk, "kill @e[type=villager,distance=..30]")
    assert "a villager, a tamed wolf" in refused(any_desk, "kill @e[type=!player,distance=..10]")
    for command in (
        "damage @e[type=wolf,limit=1] 99",
        "tp @e[type=wolf,distance=..30] ~ ~40 ~",
        "effect give @e[type=wolf,distance=..30] poison",
        "data remove entity @e[type=wolf,limit=1] Owner",
        "item replace entity @e[type=wolf,limit=1] armor.head with air",
        "ride @s mount @e[type=wolf,limit=1]",
        "execute as @e[type=wolf,distance=..30] at @s run kill",
        "execute store result entity @e[type=wolf,limit=1] Health float 0 run seed",
    ):
        assert "a tamed wolf" in refused(any_desk, command), command
    runs(any_desk, "kill @e[type=zombie,distance=..30]", "kill @e[type=cow,distance=..10]")
    runs(any_desk, "effect give @e[type=wolf,distance=..30] regeneration")
    assert holds(any_desk, "entity @e[type=villager]") and holds(any_desk, f"entity @e[nbt={PET}]")
    assert not holds(any_desk, "entity @e[type=cow]") and not holds(any_desk, "entity @e[type=zombie]")


def test_only_what_is_selected_counts(desk):
    prepare(desk, f"summon wolf ~9 ~ ~ {PET}", *["summon wolf ~1 ~ ~"] * 2, "summon wolf ~7 ~ ~")
    runs(desk, "kill @n[type=wolf]")
    runs(desk, "kill @e[type=wolf,distance=..5]")
    assert refused(desk, "execute positioned ~9 ~ ~ run kill @e[type=wolf,distance=..1]")
    runs(desk, "execute as @e[type=wolf,distance=..20] unless data entity @s Owner run kill @s")
    assert holds(desk, f"entity @e[nbt={PET}]") and not holds(desk, f"entity @e[type=wolf,nbt=!{PET}]")


@pytest.mark.parametrize(
    "commands",
    [
        ["tag @e[type=wolf] add doomed", "kill @e[type=wolf,tag=doomed,distance=..20]"],
        ["kill @n[type=wolf]", "kill @n[type=wolf]"],
        ["tp @s ~9 ~ ~", "kill @e[type=wolf,distance=..2]"],
        ["kill @e[type=wolf,sort=random,limit=1]"],
        ["execute as @e[type=wolf,distance=..20] run kill @n[type=wolf]"],
        ["setblock ~ ~5 ~ stone", "execute if block ~ ~5 ~ stone run kill @e[type=wolf,distance=..20]"],
        [
            "scoreboard objectives add a dummy",
            "scoreboard players add @e[type=wolf] a 1",
            "kill @e[type=wolf,scores={a=1},distance=..20]",
        ],
    ],
)
def test_a_pet_is_spared_that_would_be_selected_only_later(desk, commands):
    prepare(desk, "summon wolf ~1 ~ ~", f"summon wolf ~9 ~ ~ {PET}")
    assert "kill" in refused(desk, *commands)
    assert holds(desk, f"entity @e[nbt={PET}]")


def test_a_look_runs_no_function_and_stores_nothing(desk):
    write_pack(desk.box.folder / "world", {"function/test": "tag Steve add ran\nreturn 1"})
    prepare(desk, "reload", "summon villager")
    refused(desk, "execute store result storage a:b c int 1 if function t:test run kill @n[type=villager]")
    assert not holds(desk, "entity @s[tag=ran]") and not holds(desk, "data storage a:b c")


def test_a_misspelt_selector_gets_the_games_error_and_no_question(desk):
    assert "zombi" in desk.fails("execute_commands", commands=["kill @e[type=zombi,distance=..9]"])
    assert not desk.questions


def test_dropped_items_may_be_somebodys(rented_desk):
    prepare(rented_desk, 'summon item ~9 ~ ~ {Item:{id:"diamond",count:9}}', "summon arrow ~ ~9 ~")
    assert "a dropped item" in refused(rented_desk, "kill @e[type=item]")
    assert "a dropped item" in refused(rented_desk, "tp @e[type=item] @s")
    runs(rented_desk, "kill @e[type=arrow]")
    assert holds(rented_desk, "entity @e[type=item,distance=5..]")


def test_a_container_is_changed_unasked_only_while_it_is_empty(any_desk):
    prepare(any_desk, "setblock ~ ~3 ~ chest", "setblock ~ ~5 ~ oak_sign")
    runs(any_desk, "item replace block ~ ~3 ~ container.0 with diamond 9")
    for command in (
        "data remove block ~ ~3 ~ Items",
        "data merge block ~ ~3 ~ {Items:[]}",
        "data modify block ~ ~3 ~ Items set value []",
        "item replace block ~ ~3 ~ container.0 with air",
        "loot replace block ~ ~3 ~ container.0 mine ~ ~-1 ~",
        "execute store result block ~ ~3 ~ Items[0].count int 0 run seed",
        "execute positioned ~ ~3 ~ run data remove block ~ ~ ~ Items[0]",
        "data remove block ~ ~5 ~ front_text",
    ):
        assert "overwrite" in refused(any_desk, command), command
    assert refused(any_desk, "clone ~ ~3 ~ ~ ~3 ~ ~ ~7 ~ replace move", "data remove block ~ ~7 ~ Items")
    assert holds(any_desk, "data block ~ ~3 ~ Items[{count:9}]")


def test_the_askers_own_items_are_not_destroyed_unasked(any_desk):
    any_desk.box.run("clear Steve")
    runs(any_desk, "item replace entity @s armor.head with diamond_helmet")
    runs(any_desk, "item replace entity @s inventory.0 with diamond", "give @s bread")
    for command in (
        "clear",
        "clear @s diamond",
        "kill @s",
        "item replace entity @s armor.head with leather_helmet",
        "item replace entity Steve container.9 with air",
        "item replace entity @s weapon with stick",
    ):
        assert "is carrying" in refused(any_desk, command), command
    runs(any_desk, "item replace entity @s armor.feet with iron_boots", "clear @s diamond 0")
    assert holds(any_desk, "items entity @s armor.head diamond_helmet")
    assert holds(any_desk, "items entity @s inventory.0 diamond")


def test_scores_and_storage_ask_once_they_hold_something(any_desk):
    runs(any_desk, "scoreboard objectives add money dummy", "scoreboard players set Alex money 50")
    runs(any_desk, "data merge storage homes:all {Alex:[1,2]}")
    runs(any_desk, "data modify storage homes:all Steve set value 3", "scoreboard players set @s money 1")
    for command in (
        "scoreboard players set Alex money 0",
        "scoreboard objectives remove money",
        "data merge storage homes:all {Alex:0}",
        "data remove storage homes:all Alex",
    ):
        assert refused(any_desk, command), command
    assert holds(any_desk, "score Alex money matches 50") and holds(
        any_desk, "data storage homes:all Alex[1]"
    )


def test_lightning_and_monsters_ask_near_others(any_desk):
    any_desk.box.join("Alex")
    prepare(any_desk, "tp @s -20 80 0", "tp Alex 20 80 0", "summon villager -20 80 20")
    assert "endanger Alex" in refused(any_desk, "execute at Alex run summon lightning_bolt")
    assert "endanger a villager" in refused(any_desk, "summon lightning_bolt ~ ~ ~19")
    assert "endanger Alex" in refused(any_desk, "summon zombie 18 80 0")
    assert "endanger a villager" in refused(any_desk, "summon zombie ~ ~ ~9")
    assert not holds(any_desk, "entity @e[type=zombie]")
    assert not holds(any_desk, "entity @e[type=lightning_bolt]")
    runs(any_desk, "summon lightning_bolt ~ ~ ~-9", "summon zombie ~3 ~ ~", "summon cow 20 80 0")
    assert "endanger Alex" in refused(any_desk, "tp @e[type=zombie,limit=1] Alex")


def test_a_guest_is_not_told_who_is_near(desk):
    desk.box.join("Alex")
    desk.asker = Asker("game", "Steve", is_guest=True)
    desk.set(safety={"guest_commands": ["summon zombie"]})
    prepare(desk, "tp Alex @s")
    refusal = desk.fails("execute_commands", commands=["summon zombie"])
    assert "may endanger" in refusal and "Alex" not in refusal


def test_a_function_that_builds_is_neither_written_nor_run_unasked(desk):
    line = "fill ~ ~3 ~ ~1 ~3 ~ gold_block"
    write_pack(desk.box.folder / "world", {"function/build": line})
    prepare(desk, "reload")
    assert "cannot be undone" in refused(desk, "function t:build")
    desk.fails("write_datapack_file", pack="mine", path="data/u/function/a.mcfunction", content=line)
    assert "cannot be undone" in desk.questions[-1].reason and len(desk.questions) == 2
    assert not holds(desk, "block ~ ~3 ~ gold_block")
    assert not (desk.box.folder / "world/datapacks/mine").exists()


def test_saving_always_asks_and_a_reload_where_it_has_a_risk(any_desk):
    for command in ("save-all flush", "save-off", "save-on"):
        assert refused(any_desk, command)
    front = any_desk.stand_in
    if front and front.brand != "vanilla":
        assert "recipes" in refused(any_desk, "reload")
        assert "recipes" in refused(any_desk, "datapack disable vanilla")
        assert front.reloads == front.flushes == 0
    else:
        runs(any_desk, "reload")
        write_pack(any_desk.box.folder / "world", {"function/a": "say a"}, "theirs")
        assert "theirs" in refused(any_desk, "reload")


@pytest.mark.parametrize("command", ["forge tps", "neoforge tps", "tps", "compute default float a:b"])
def test_a_command_that_reports_counts_as_a_read(command):
    assert is_query(parse_command(command))
    assert not is_query(parse_command(f"execute store result score @s a run {command}"))
