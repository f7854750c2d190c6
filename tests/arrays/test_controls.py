import pytest
from support.hands import yard
from support.playground import playground

from gymcraft.tasks import Drop, Fill, GameRules, Give, Spawn, goal, meadow

AHEAD = (0, 1, 2)  # level with the eyes


@pytest.mark.parametrize(
    "keys, part, speed",
    [  # blocks a second, as the game's wiki has them
        (["forward"], "z", 4.317),
        (["back"], "z", -4.317),
        (["left"], "x", 4.317),
        (["right"], "x", -4.317),
        (["forward", "sprint"], "z", 5.612),
        (["forward", "sneak"], "z", 1.295),
    ],
)
def test_keys_move_at_the_speed_of_the_game(keys, part, speed):
    player = yard()
    player.press(*keys, ticks=15)
    before = player[part]
    player.press(*keys, ticks=10)
    assert (player[part] - before) * 19 / 2 * 2 == pytest.approx(speed, abs=0.005)


def test_the_view_turns_with_the_agent():
    player = yard(Fill("stone", (1, 2, 3)), Spawn("iron_golem", (-4, 0, 0)))
    assert player.cells("stone") == [(-1, 3, 2)] and player.entities("iron_golem") == [("air", 4, 0, 0)]
    player.face(90)
    assert player.cells("stone") == [(-3, -1, 2)]
    assert player.entities("iron_golem")[0][1:] == pytest.approx((0, 4, 0), abs=0.3)


def test_the_eight_nearest_entities_are_listed_in_order():
    kinds = ["apple", "stick", "coal", "bread", "bone", "egg", "flint", "paper", "book"]
    player = yard(*(Drop(kind, 1, (0, 0, 9 - at)) for at, kind in enumerate(kinds)))
    assert [each[0] for each in player.entities("item")] == kinds[:0:-1]


@pytest.mark.parametrize(
    "block, tool", [("oak_log", "stick"), ("stone", "wooden_pickaxe"), ("dirt", "iron_shovel")]
)
def test_a_dig_takes_as_long_as_through_the_protocol(block, tool):
    scene = Fill(block, AHEAD), Give(tool, 1, 0)
    protocol = playground(*scene)
    protocol.do("/break_block 0 1 2")
    player = yard(*scene)
    assert player.press_until(lambda: player.aim != block, "attack") == protocol.tick
    held = yard(*scene, actions="discrete")
    held.pick("attack")
    assert (held.info["ticks"], held.aim) == (protocol.tick, "air")


def test_letting_go_or_looking_away_starts_a_dig_again():
    player = yard(Fill("oak_log", (-3, 1, 2), (3, 1, 2)))
    player.press("attack", ticks=29)
    assert player["dug"] == pytest.approx(0.5)
    player.press()
    assert player["dug"] == 0
    player.press("attack", ticks=29)
    player.press("attack", turn=45)
    assert player["dug"] == pytest.approx(2 / 60)


def test_break_speed_divides_the_time():
    player = yard(Fill("oak_log", AHEAD), break_speed=10)
    assert player.press_until(lambda: player.aim != "oak_log", "attack") == 5


def test_the_discrete_attack_takes_the_best_tool_and_spares_it_otherwise():
    tools = Give("iron_shovel", 1, 8), Give("golden_pickaxe", 1, 9), Give("stone_pickaxe", 1, 10)
    player = yard(Fill("iron_ore", AHEAD), Fill("oak_log", (0, 1, 3)), *tools, actions="discrete")
    player.pick("attack")
    assert player.held == "stone_pickaxe" and player["wear"] == pytest.approx(1 / 131)
    player.pick("attack")
    assert player.held == "air" and not player.allows("attack")


def test_the_crosshair_reaches_as_far_as_the_protocol_and_not_through_walls():
    assert yard(Fill("stone", (0, 1, 4))).aim == "stone"
    assert yard(Fill("stone", (0, 1, 5))).aim == "air"
    hidden = yard(Fill("glass", (0, 1, 1)), Spawn("zombie", (0, 0, 2)))
    assert (hidden.aim, hidden["aim_on_mob"]) == ("glass", 0)


def test_a_sword_strikes_without_turning_the_head():
    pen = Fill("stone", (-1, 0, 1), (1, 0, 3)), Fill("stone", (-1, 1, 3), (1, 2, 3)), Fill("air", (0, 0, 2))
    player = yard(*pen, Spawn("villager", (0, 0, 2)), Give("netherite_sword", 1, 9))
    player.press("attack", item="netherite_sword")
    assert player.obs["entities"][0, 5] == pytest.approx(12 / 20) and (player.yaw, player.pitch) == (0, 0)


def test_a_held_button_places_every_fourth_tick_and_never_into_the_agent():
    player = yard(Fill("stone", (0, 1, 4)), Give("dirt", 9, 0))
    player.press("use", ticks=5)
    assert player.count("dirt") == 7
    player.press("use", ticks=20)
    assert player.count("dirt") == 6 and (0, 1, 1) in player.cells("dirt")


def test_a_chest_is_emptied_unless_the_agent_sneaks_or_it_is_covered():
    chest = Fill("chest", AHEAD), Give("diamond", 5, 3, AHEAD), Give("dirt", 1, 0)
    won = (goal.success("opened", 1, goal.opened("chest")),)
    player = yard(*chest, goal=won)
    player.press("use")
    assert player.info["success"] and player.count("diamond") == 5
    sneaking, covered = yard(*chest, goal=won), yard(*chest, Fill("stone", (0, 2, 2)), goal=won)
    sneaking.press("use", "sneak")
    covered.press("use")
    assert (sneaking.count("dirt"), sneaking.count("diamond"), covered.count("diamond")) == (0, 0, 0)
    assert not covered.info["success"]


def test_a_meal_needs_the_button_for_its_whole_time():
    potion = Give("potion", 1, 0, components='{potion_contents:{potion:"harming"}}')
    player = yard(potion)
    player.press("use", ticks=31)
    player.press()
    assert player.press_until(lambda: not player.count("potion"), "use") == 32
    assert player["health"] == pytest.approx(14 / 20)
    held = yard(potion, actions="discrete")
    held.pick("use potion")
    assert held.info["ticks"] == 32 and not held.allows("use potion")


def test_sprinting_makes_hungry_and_bread_helps():
    player = yard(scene=meadow(9, 14, Give("bread", 1, 9), game_rules=GameRules(hunger=True)))
    player.press_until(lambda: player["food"] < 0.8, "forward", "sprint", "jump", most=4000)
    player.press("use", item="bread", ticks=32)
    assert player["food"] >= 0.95


def test_items_are_picked_up_at_a_touch_as_far_as_they_fit():
    full = [Give("dirt", 64, slot) for slot in (0, 5, *range(8, 34))] + [Give("apple", 60, 34)]
    player = yard(*full, Drop("apple", 10, (0, 0, 1)), Drop("stick", 1, (0, 0, 2)))
    player.press()
    assert (player.count("apple"), player.count("air"), len(player.entities("item"))) == (64, 0, 2)


def test_choosing_an_item_swaps_it_into_the_hand():
    player = yard(Give("stick", 3, 0), Give("apple", 2, 20), Give("iron_helmet", 1, 4), Give("coal", 1, 9))
    for item in ("apple", "air", "stick"):
        player.press(item=item)
        assert player.held == item
    assert not player.allows("iron_helmet")
    player.press(item="iron_helmet")
    assert (player.held, player.count("stick"), player.count("apple")) == ("stick", 3, 2)


def test_ticks_per_step_repeats_the_keys_and_turns_once():
    slow, fast = (
        yard(Fill("oak_log", (-9, 0, 3), (9, 1, 3))),
        yard(Fill("oak_log", (-9, 0, 3), (9, 1, 3)), ticks_per_step=4),
    )
    slow.press("forward", "attack", turn=15)
    slow.press("forward", "attack", ticks=39)
    fast.press("forward", "attack", turn=15)
    fast.press("forward", "attack", ticks=9)
    assert fast.obs["self"].tolist() == slow.obs["self"].tolist() and fast.info["ticks"] == 40
