import dataclasses

import pytest
from support.hands import yard
from support.playground import block_at, level_of, playground

from gymcraft.tasks import Fill, GameRules, Give, goal, meadow

BED = Fill("red_bed[facing=south]", (0, 0, 2)), Fill("red_bed[facing=south,part=head]", (0, 0, 3))
NIGHT = ["gamerule doDaylightCycle true", "time set 14000"]


def test_sleeping_skips_the_night_and_the_rain_and_sets_the_spawn_point():
    commands = [*NIGHT, "gamerule doWeatherCycle true", "weather rain"]
    player = playground(Give("red_bed", 1, 0), counted=goal.slept, commands=commands)
    player.do("/use_item 0 block 0 -1 2")
    assert "part=foot" in block_at(player, 0, 0, 2) and "part=head" in block_at(player, 0, 0, 3)
    start, header = player.tick, level_of(player).header
    assert player.attempt("/use_item 0 block 0 0 2")["description"] == "woke up"
    assert (player.tick - start, header.day_time, header.raining, player.reward) == (100, 24_000, False, 1)
    assert list(header.players[0].spawn) == [0, 0, 3]


@pytest.mark.parametrize(
    ("commands", "reason"),
    [
        (["time set 12500"], "only at night"),
        (["time set 23460"], "only at night"),
        ([*NIGHT, "summon zombie 8 0 3 {NoAI:1b}"], "monsters nearby"),
        ([*NIGHT, "setblock 0 1 3 stone"], "obstructed"),
        ([*NIGHT, "summon tnt 0 0 -7"], "woken"),
        ([*NIGHT, "summon zombie 9 0 3 {NoAI:1b}"], "woke up"),
        (["time set 6000", "weather thunder"], "woke up"),
    ],
)
def test_when_a_bed_can_be_used(commands, reason):
    player = playground(*BED, counted=goal.slept, commands=commands)
    assert reason in player.attempt("/use_item 0 block 0 0 2")["description"]
    assert player.reward == (reason == "woke up")


def test_a_policy_sleeps_until_the_morning_whatever_it_presses():
    scene = dataclasses.replace(
        meadow(9, 9, *BED), time_of_day=14_000, game_rules=GameRules(daylight_cycle=True)
    )
    player = yard(scene=scene, goal=(goal.milestone("slept", 1, goal.slept),))
    player.face(0, 30)
    player.press("use")
    place = player["z"]
    assert player.press_until(lambda: player.earned, "forward", "attack") == 99
    assert player["z"] == place
