import dataclasses

import pytest

import gymcraft
from gymcraft.agents import Planner
from gymcraft.runs import Setup, play
from gymcraft.tasks import Fill, goal, meadow
from gymcraft.tasks.registry import TASKS


def episode(task, seed=0, **options):
    return play(gymcraft.make(task), Planner(), Setup("", seed=seed, options=options))


@pytest.mark.parametrize("seed", range(1000, 1003))
@pytest.mark.parametrize("task", ["navigate", "open_chest", "iron_golem_warden"])
def test_the_planner_wins(task, seed):
    result = episode(task, seed)
    assert result.success, result


@pytest.mark.parametrize("blueprint", ["wall", "arch", "steps", "tower", "hut"])
def test_it_builds_each_blueprint_for_the_full_reward(blueprint):
    result = episode("build", blueprint=blueprint)
    assert (result.success, result.reward) == (True, pytest.approx(20))


def test_it_gathers_missing_materials_and_clears_the_site():
    trees = Fill("oak_log", (-3, 0, 0), (-3, 2, 0)), Fill("dirt", (2, 0, 0))
    planks = (Fill("oak_planks", (2, 0, -1), (2, 1, 1)),)
    won = goal.success("built", 1, goal.built(planks) >= 1)
    task = dataclasses.replace(TASKS["build"], scene=lambda _: meadow(9, 9, *trees), goal=lambda _: (won,))
    assert episode(task).success


@pytest.mark.parametrize("several", [True, False])
def test_it_climbs_with_one_block_for_each_of_height(several):
    result = episode("parkour_mob", target_height=12, block_count=13, allow_multiple_actions=several)
    assert result.success


def test_it_says_when_it_holds_another_block_than_stone():
    result = episode("parkour_mob", block="dirt")
    assert (result.reason, result.message[:21]) == ("agent_stopped", "cannot climb on stone")
