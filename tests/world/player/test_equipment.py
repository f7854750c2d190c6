"""Bows, shields and armour. The expected damage is the game's, as its wiki gives it."""

import pytest
from support.hands import yard
from support.playground import level_of, playground

from gymcraft.tasks import Fill, Give, Spawn, goal

BOW = Give("bow", 1, 0), Give("arrow", 64, 8)


def still(mob, x, y, z):
    return f"summon {mob} {x} {y} {z} {{NoAI:1b}}"


def slot(player, number):
    level = level_of(player)
    stack = level.inventory_of(level.body()).slots[number]
    return level.rules.items[stack.item].name.removeprefix("minecraft:"), stack.count, stack.damage


def test_a_full_draw_takes_a_second_and_deals_six_to_eleven():
    player, damages = playground(*BOW, commands=[still("iron_golem", 0, 0, 3)]), []
    golem = level_of(player).entities[1]
    for _ in range(64):
        golem.health, start = 100, player.tick
        player.do("/use_item 0 entity 2")
        assert player.tick - start == 20
        player.wait(2)
        damages.append(100 - golem.health)
    assert min(damages) == 6 and max(damages) in (10, 11)
    assert sum(damages) / 64 == pytest.approx(8.5, abs=0.6)
    assert (slot(player, 0), slot(player, 8)) == (("bow", 1, 64), ("air", 0, 0))
    assert "no arrow" in player.fail("/use_item 0 entity 2")


@pytest.mark.parametrize(("ticks", "damage"), [(2, 0), (3, 1), (10, 3), (15, 5), (19, 6)])
def test_a_shorter_draw_deals_less(ticks, damage):
    """Twice the speed, rounded up. The speed is 3 (t² + 2t) / 3 after t seconds."""
    player = yard(*BOW, Spawn("iron_golem", (0, 0, 2)), goal=(goal.reward(goal.mob_health("iron_golem")),))
    player.press("use", ticks=ticks)
    player.press(ticks=6)
    assert 100 - player.reward == damage


@pytest.mark.parametrize("place", [(0, 0, 25), (-20, 8, 3), (1, 0, 0)])
def test_the_aim_allows_for_the_drop_and_the_kill_is_credited(place):
    x, y, z = place
    counted = goal.shot("pig") + goal.killed("cow", "pig") * 10 + goal.shot("cow") * 100
    ledge, pig = Fill("stone", (x, y - 1, z)), still("pig", *place)
    player = playground(*BOW, ledge, radius=26, counted=counted, commands=[pig])
    level_of(player).entities[1].health = 5
    player.do("/use_item 0 entity 2")
    player.wait(15)
    assert player.reward == 11


def test_a_sword_kill_is_no_shot():
    player = playground(Give("iron_sword", 1, 0), Spawn("pig", (2, 0, 0)), counted=goal.shot())
    player.do("/set_attack_target entity 2")
    assert player.reward == 0


def test_an_arrow_that_misses_can_be_picked_up_for_a_minute():
    player = playground(*BOW, Fill("stone", (-1, 0, 4), (1, 3, 4)), Spawn("pig", (0, 0, 6)))
    assert "obstructed" in player.fail("/use_item 0 entity 2")
    player.do("/use_item 0", "/use_item 0 block 0 -1 3")
    player.wait(20)
    assert player.lying() == {"arrow": 2} and slot(player, 8)[1] == 62
    saved = player.env.snapshot()
    player.do(f"/pick_up_item {player.drops[0].entity_id}")
    assert slot(player, 8)[1] > 62
    player.env.restore(saved)
    player.wait(600)
    player.wait(600)
    assert not player.drops


@pytest.mark.parametrize(("mob", "distance"), [("husk", 2), ("skeleton", 6), ("creeper", 2)])
def test_a_shield_blocks_only_what_comes_from_the_front(mob, distance):
    for side in (1, -1):
        roof = Fill("stone", (-9, 5, -9), (9, 5, 9))
        player = playground(Give("shield", 1, 5), Spawn(mob, (0, 0, side * (distance + 1))), roof)
        for _ in range(2):
            start = player.tick
            player.attempt("/use_item 5")
            assert side < 0 or player.tick - start == 40
            if (mob == "creeper" and not player.mobs()) or slot(player, 5)[2] or player.me.health < 20:
                break
        assert (player.me.health == 20, slot(player, 5)[2] > 0) == (side > 0, side > 0)


def test_a_raised_shield_slows_and_works_from_the_off_hand():
    player = yard(Give("shield", 1, 5))
    player.press("forward", "use", ticks=50)
    slow = player["z"]
    player = yard()
    player.press("forward", ticks=10)
    assert slow == pytest.approx(player["z"] * 1.1, rel=0.1)


def test_the_discrete_use_draws_a_bow_fully():
    player = yard(
        *BOW,
        actions="discrete",
        usable=["bow"],
        goal=(goal.milestone("shot", 1, goal.holds("bow", "arrow") < 65),),
    )
    player.pick("use bow")
    assert (player.info["ticks"], player.earned) == (20, 1)


def test_armour_is_put_on_by_use_in_exchange_for_what_was_worn():
    pieces = Give("leather_helmet", 1, 4), Give("iron_helmet", 1, 8), Give("iron_boots", 1, 9)
    player = playground(*pieces, counted=goal.wearing("iron_helmet", "iron_boots") + goal.wearing() * 10)
    player.wait(1)
    assert player.reward == 10
    player.do("/use_item 8", "/use_item 9")
    assert player.reward == 22
    assert [slot(player, number)[0] for number in (1, 4, 8, 9)] == [
        "iron_boots", "iron_helmet", "leather_helmet", "air",
    ]  # fmt: skip
    player.fail("/use_item 4")
