"""What popular data packs rely on, in packs of our own."""

import re

import pytest
from support.packs import write_pack

from gymcraft.sandbox._player import FirstPersonView

FLOOR = ["fill -4 79 -4 4 79 4 stone", "tp Steve 0 80 0 0 0"]
TICKING = {"minecraft:tags/function/tick": {"values": ["t:tick"]}}


def must(box, *commands):
    for command in commands:
        outcome = box.run(command)
        assert outcome.ok, (command, outcome.messages)
    return outcome.result


@pytest.fixture
def install(box, tmp_path):
    def install(files):
        write_pack(tmp_path / "world", files)
        must(box, *FLOOR, "reload")
        box.step(3)

    return install


def press(box, key, ticks=1):
    view = FirstPersonView(box.join("Steve"))
    view.moment()
    view.controls.hold(frozenset({key}))
    box.step(ticks)
    view.controls.hold(frozenset())
    box.step()
    box._server.player_list.controllers.clear()


def test_a_trigger_works_once_each_time_it_is_enabled(box):
    must(box, "scoreboard objectives add home trigger", "scoreboard objectives add n dummy")

    def trigger(rest):
        box.run(f"execute as Steve store success score #ok n run trigger {rest}")
        return must(box, "scoreboard players get #ok n")

    assert not trigger("home") and not trigger("n")
    must(box, "scoreboard players enable Steve home")
    assert trigger("home set 4") and not trigger("home")
    must(box, "scoreboard players enable @a home")
    assert trigger("home add 2") and must(box, "scoreboard players get Steve home") == 6
    must(box, "scoreboard players enable @a home", "scoreboard players reset Steve")
    assert not trigger("home")
    assert box.run("scoreboard players enable @a n").messages == ["Enable only works on trigger-objectives"]


def test_statistics_count_what_a_player_does(box):
    wanted = {
        "minecraft.custom:minecraft.jump": 1,
        "custom:sneak_time": 3,
        "minecraft.used:minecraft.carrot_on_a_stick": 1,
        "minecraft.killed:minecraft.chicken": 1,
        "totalKillCount": 1,
        "custom:leave_game": 1,
        "health": 17,
    }
    must(box, *FLOOR, *(f"scoreboard objectives add o{at} {name}" for at, name in enumerate(wanted)))
    must(box, "give Steve carrot_on_a_stick", "summon chicken 3 80 3", "gamerule doMobSpawning false")
    box.step(3)
    press(box, "sneak", 3)
    press(box, "jump")
    assert box.join("Steve").use()
    must(box, "execute at Steve run damage @n[type=chicken] 9 player_attack by Steve", "damage Steve 3.5")
    box.step()
    box.join("Steve").leave()
    assert {
        name: must(box, f"scoreboard players get Steve o{at}") for at, name in enumerate(wanted)
    } == wanted
    assert "read-only" in box.run("scoreboard players set Steve o6 1").messages[0]


def test_a_pack_finds_the_dead_beside_their_items(box, install):
    must(box, "scoreboard objectives add died deathCount", "give Steve diamond")
    drop = "@e[type=item,distance=..3,nbt={Age:0s}]"
    grave = f"execute at @a[scores={{died=1}}] if entity {drop} run setblock ~ ~3 ~ glass"
    install({**TICKING, "function/tick": grave})
    must(box, "kill Steve")
    box.step(25)
    must(box, "execute if block 0 83 0 glass", "execute if entity @a[scores={died=1},nbt={Health:20f}]")
    must(box, "execute if data entity Steve LastDeathLocation{pos:[I;0,80,0]}")


def test_a_pack_finds_a_mined_block_by_its_new_drop(box, install):
    must(box, "scoreboard objectives add axe used:iron_axe", "scoreboard objectives add log mined:oak_log")
    fell = (
        "execute if entity @a[scores={axe=1,log=1}] at @e[type=item,nbt={Age:0s}] run setblock 0 85 0 glass"
    )
    install({**TICKING, "function/tick": fell})
    must(box, "give Steve iron_axe", "setblock 0 81 2 oak_log")
    press(box, "hit", 15)
    must(box, "execute if block 0 85 0 glass")


def test_a_placed_item_keeps_its_components_for_the_trigger(box, install):
    test = {"condition": "match_tool", "predicate": {"components": {"custom_data": {"lift": True}}}}
    placed = {"trigger": "placed_block", "conditions": {"location": [test]}}
    install({"advancement/lift": {"criteria": {"placed": placed}}})
    for item, x, is_granted in [("stone", 2, False), ("stone[custom_data={lift:true}]", -2, True)]:
        must(box, f"give Steve {item}")
        assert box.join("Steve").use((x, 79, 0))
        assert box.run("execute if entity @a[advancements={t:lift=true}]").ok == is_granted


def test_tick_query_reports_the_ticks_that_ran(box, monkeypatch):
    assert box.run("tick query").messages[-1].endswith("sample: 0")
    box.step(3)
    assert re.fullmatch(r"Percentiles: (P\d\d: \d+\.\dms,? ){3}sample: 3", box.run("tick query").messages[-1])
    for seconds, status in [(0.01, " normally"), (0.08, ", but can't keep up with the target tick rate")]:
        monkeypatch.setattr(box._server, "tick_times", lambda seconds=seconds: [seconds] * 100)
        assert box.run("tick query").messages[:2] == [
            f"The game is running{status}",
            f"Target tick rate: 20.0 per second.\nAverage time per tick: {seconds * 1000}ms (Target: 50.0ms)",
        ]
