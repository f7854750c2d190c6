"""What a model is told when its block fails in the embedded world."""

import pytest
from support.replies import block

import gymcraft


@pytest.fixture
def env():
    with gymcraft.LLMGymCraftEnv(gymcraft.make("iron_mining"), task="Get raw iron.") as env:
        yield env


def told(env, *lines):
    return env.step(block(*lines))[0]["messages"][-2]["content"].split("\n")[2:]


def test_a_move_right_after_opening_the_menu(env):
    env.reset()
    failed, hint = told(env, "/open_menu self", "/move_menu_item 1 0 8 1")
    assert failed.startswith('failed: line=2 command="/move_menu_item 1 0 8 1" reason="menu state changed')
    assert hint.startswith("hint: Send it again")


def test_the_second_of_three_merged_moves(env):
    _, info = env.reset()
    env.step(block("/break_block {x} {y} {z}".format(**info["log_positions"][0])))
    drop = env.env.step({"actions": []})[0]["gymcraft:nearby_items"].items[0]
    assert told(env, f"/pick_up_item {drop.entity_id}", "/open_menu self") == []
    assert told(env, "/move_menu_item 1 0 8 1", "/move_menu_item 1 0 9 1", "/move_menu_item 1 8 9 1") == [
        'failed: line=2 command="/move_menu_item 1 0 9 1" reason="source slot is empty"',
        "not_run: lines=3",
    ]


def test_time_runs_out_between_two_lines(env):
    env.reset()
    failed, hint = told(env, "/timeout 0.05", "/noop", "/noop")
    assert failed.startswith("failed: line=3 ") and "/timeout" in hint


def test_a_walk_that_ends_far_below_its_target(env):
    origin = env.reset()[1]["origin"]
    [note] = told(env, f"/move_to {origin['x']} {origin['y'] + 9} {origin['z']} 1")
    assert note.startswith("note: line=1 ") and "below" in note
