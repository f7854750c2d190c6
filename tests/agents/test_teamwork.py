"""The planner in the tasks for several agents."""

import itertools

import pytest

import gymcraft
from gymcraft.agents import Planner
from gymcraft.agents.body import action, noops
from gymcraft.runs import Setup, play_team


def idle(game):
    yield from ()


def team_result(task, agents, seed=0):
    return play_team(gymcraft.make(task), agents, Setup(task, seed=seed))


@pytest.mark.parametrize("count", [2, 3, 8])
@pytest.mark.parametrize("task", ["co_build", "co_craft"])
def test_planners_win_together(task, count):
    for seed in (0, 1, 6):  # in the last, the stone leads co_craft's miner far from the table
        result = team_result(task, [Planner()] * count, seed)
        assert [each.success for each in result.agents.values()] == [True] * count


@pytest.mark.parametrize("count", [2, 5])
def test_a_duel_has_one_winner(count):
    results = [team_result("duel", [Planner()] * count, seed) for seed in range(8)]
    winners = [[name for name, each in result.agents.items() if each.success] for result in results]
    assert {len(each) for each in winners} == {1} and len(set(itertools.chain(*winners))) > 1


@pytest.mark.parametrize("goal", [None, "stone_pickaxe"])
@pytest.mark.parametrize("alone", [0, 1])
def test_nobody_wins_co_craft_alone(alone, goal):
    result = team_result("co_craft", [Planner(goal) if at == alone else idle for at in range(2)])
    assert not result.success and result.agents[f"agent_{alone}"].steps > 3


def test_co_craft_has_no_wood_and_no_other_source_of_items():
    env = gymcraft.make("co_craft")
    env.reset(seed=5)
    cells = itertools.product(range(-9, 10), range(60, 72), range(-9, 10))
    blocks = {env.level.block_at(cell).name.removeprefix("minecraft:") for cell in cells}
    assert blocks == {"air", "bedrock", "dirt", "grass_block", "stone", "crafting_table"}
    assert env.level.header.entity_count == 2


def test_planners_share_a_blueprint_of_a_task_for_one():
    assert team_result("build", [Planner()] * 2).success


@pytest.mark.parametrize(("text", "sticks"), [("Give me Sticks!", 4), ("agent_2: sticks?", 2), ("Hello", 0)])
def test_a_planner_drops_what_it_is_asked_for(text, sticks):
    dropped = []

    def asker(game):
        game.step({"actions": [action("gymcraft:send_chat", message=text), *noops(60)]})
        yield
        dropped.extend(each.item.count for each in game.observation["gymcraft:nearby_items"].items)

    team_result("co_craft", [asker, Planner(), Planner()])
    assert sum(dropped) == sticks
