import pytest
from support.playground import Player

import gymcraft
from gymcraft.tasks import Fill, GameRules, Give, Spawn, Task, meadow
from gymcraft.tasks import goal as g


def paying(measure, *placements, **scene):
    """A player whose reward at each step is the measure."""
    task = Task(
        name="meter",
        version=1,
        summary="",
        prompt="",
        scene=lambda options: meadow(8, 8, *placements, **scene),
        goal=lambda options: (g.reward(measure),),
    )
    return Player(gymcraft.make(task))


def after(player, *lines):
    player.do(*lines)
    return player.reward


@pytest.mark.parametrize(
    ("measure", "value"),
    [
        (g.holds("dirt") + g.holds("#planks"), 8),
        (g.holds("dirt", "oak_planks", "#planks"), 8),
        (g.holds("dirt") - g.holds("#planks") - 1, -3),
        (g.holds("dirt") <= 3, 1),
        (g.holds("dirt") <= 2, 0),
        (g.mobs("pig"), 2),
        (g.mobs("player"), 0),
        (g.mob_health("pig"), 20),
        (g.distance((3, 4, 0)), 5),
        (g.blocks("dirt", (1, -2, 1), (0, -3, 0)), 8),
        (g.food, 20),
        (g.ticks, 1),
    ],
)
def test_a_measure_reads_the_world(measure, value):
    things = Give("dirt", 3, 8), Give("oak_planks", 5, 9), Spawn("pig", (5, 0, 5)), Spawn("pig", (-5, 0, 5))
    assert after(paying(measure, *things), "/noop") == pytest.approx(value)


def test_best_never_falls():
    player = paying((g.holds("dirt") * -1).best(), Give("dirt", 3, 0), Fill("dirt", (1, 0, 1)))
    assert after(player, "/noop") == -3
    assert after(player, "/set_block 2 64 0 dirt", "/break_block 1 64 1", *["/noop"] * 10) == -2
    player.do(f"/pick_up_item {player.drops[0].entity_id}")
    assert player.reward == -2


def test_events_count_only_their_own_subject():
    things = (
        Fill("dirt", (1, 0, 1)),
        Fill("clay", (1, 0, 2)),
        Fill("chest", (2, 0, 0)),
        Fill("barrel", (0, 0, 2)),
    )
    player = paying(g.broken("dirt") + g.opened("chest") * 10, *things)
    assert after(player, "/break_block 1 64 2", "/open_menu block 0 64 2", "/open_menu self") == 0
    assert after(player, "/break_block 1 64 1", "/open_menu block 2 64 0") == 11


def test_killed_takes_the_agents_blow_and_died_any_cause():
    pit = Fill("lava", (6, -2, 6), (6, -1, 6))
    things = Give("netherite_axe", 1, 0), Spawn("chicken", (1, 0, 0)), pit, Spawn("chicken", (6, -2, 6))
    player = paying(g.killed("chicken") * 10 + g.died("chicken"), *things)
    player.do(f"/attack_once {player.obs['gymcraft:nearby_entities'].entities[0].entity_id}")
    player.wait(40)
    assert player.reward == 12


def test_a_scene_sets_the_time_and_whether_it_passes():
    for game_rules, time in ((GameRules(), 23990), (GameRules(daylight_cycle=True), 10)):
        player = paying(g.ticks, game_rules=game_rules, time_of_day=23990)
        player.wait(20)
        assert player.info["time_of_day"] == time


def test_a_given_stack_keeps_its_components_in_every_episode():
    player = paying(g.ticks, Give("iron_sword", 1, 0, components='{damage:7,custom_name:"Sting"}'))
    for _ in range(2):
        player.env.reset()
        player.do("/open_menu self")
        assert all(part in player.menu.slots[0].item.nbt for part in ("Sting", 'damage":7'))
