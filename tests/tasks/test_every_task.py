import math

import pytest
from support.playground import Player

import gymcraft
from gymcraft.tasks.registry import TASKS


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_steps": 0}, "max_steps must be a whole number from 1"),
        ({"max_steps": True}, "max_steps must be a whole number"),
        ({"max_steps": 1.5}, "max_steps must be a whole number"),
        ({"max_steps": math.inf}, "max_steps must be a whole number"),
        ({"max_steps": "9"}, "max_steps must be a whole number"),
        ({"target_height": 257}, "from 1 to 256, not 257"),
        ({"allow_multiple_actions": 1}, "must be true or false"),
        ({"block": "stoen"}, "option block: unknown block 'stoen'; did you mean 'stone'"),
        ({"block": "fire"}, "no item places minecraft:fire"),
        ({"block": None}, "block must be a text"),
        ({"entity_type": "arrow"}, "minecraft:arrow is not a mob"),
        (["max_steps"], "options must be an object"),
    ],
)
def test_a_wrong_option_is_named_and_the_episode_goes_on(options, message):
    player = Player(gymcraft.make("parkour_mob"))
    player.do("/jump")
    with pytest.raises(gymcraft.BadInputError, match=message):
        player.env.reset(options=options)
    player.do("/noop")
    assert player.tick == 2


def test_a_wrong_task_gets_the_nearest_name():
    with pytest.raises(gymcraft.BadInputError, match="unknown task 'iron_minig'; did you mean 'iron_mining'"):
        gymcraft.make("iron_minig")
    assert gymcraft.make("gymcraft:Iron_Mining").remote_metadata["env_type_id"] == "gymcraft:iron_mining"


def test_the_yard_has_something_for_each_action():
    player = Player(gymcraft.make("simple_mob"))
    [apples], [pig] = player.drops, player.obs["gymcraft:nearby_entities"].entities[:1]
    player.do(f"/look_at entity {pig.entity_id}", "/jump", "/step_move 0 0 10", "/open_menu block 2 64 2")
    player.do(*player.moves((35, 0, 1), (40, 8, 64)), "/close_menu 1", "/break_block -3 65 -3")
    player.do(f"/pick_up_item {apples.entity_id}", "/drop_item 5 1", "/set_block 0 66 3 cobblestone")
    for x, y, z in [(7.5, 65, 7.5), (-7.5, 69, 8.5), (7.5, 64, -7.5), (-7.5, 63, -7.5), (0.5, 64, 0.5)]:
        assert player.attempt(f"/move_to {x} {y} {z} 0.3")["description"] == "reached target"
    assert (player.me.health, player.reward, player.terminated) == (20, 0, False)
    assert player.attempt("/move_to 0 64 13.5 0.3")["status"] == "failed"


def test_only_the_mods_tasks_ignore_an_unknown_option():
    lenient = set()
    for name, task in TASKS.items():
        try:
            task.read_options({"itme": "torch"})
        except gymcraft.BadInputError:
            continue
        lenient.add(name)
    assert lenient == {"iron_mining", "parkour_mob", "iron_golem_warden", "simple_mob"}
