import pytest
from support.playing import Altered, played

import gymcraft
from gymcraft.agents import Planner
from gymcraft.client import GymCraftEnv
from gymcraft.env_server.server import EnvServer
from gymcraft.runs import Setup, play
from gymcraft.type_info import ACTION_MOVE_MENU_ITEM, OBS_INTERESTING_BLOCKS, OBS_MENU

MILESTONES = ["log", "crafting_table", "wooden_pickaxe", "cobblestone", "stone_pickaxe", "raw_iron"]
SHUFFLE = {"shuffle": True}


def mine_iron(env=None, seed=0, options=SHUFFLE):
    return played(Planner("raw_iron"), env=env, seed=seed, options=options)


def test_it_mines_iron_without_one_failed_action():
    steps, result = mine_iron(options={})
    assert (result.success, result.reward, result.milestones) == (True, 16, MILESTONES)
    assert {step.status for step in steps} == {"completed"}
    assert all(step.doing for step in steps)


@pytest.mark.parametrize("seed", range(8))
def test_it_solves_shuffled_arenas(seed):
    assert mine_iron(seed=seed)[1].reward == 16


def test_it_takes_nothing_from_info_but_how_its_actions_went():
    def only_results(info):
        return {key: info[key] for key in ("action_state", "success", "milestones") if key in info}

    assert mine_iron(Altered(gymcraft.make("iron_mining"), info=only_results)) == mine_iron()


def test_it_plays_the_same_over_grpc():
    with EnvServer(["iron_mining"]) as server:
        assert mine_iron(GymCraftEnv(server.envs[0].uuid, server.address), seed=3) == mine_iron(seed=3)


def test_it_plays_where_a_step_is_one_action():
    steps, result = mine_iron(options=SHUFFLE | {"allow_multiple_actions": False})
    assert result.reward == 16
    assert {len(step.actions) for step in steps} == {1}


def test_it_plays_without_a_saddle_slot():
    """The mod for Minecraft 1.21.1 has none, so all later slots are one lower."""

    def without_saddle(observation):
        slots = observation[OBS_MENU].slots
        del slots[7:8]
        for slot in slots[7:]:
            slot.slot_id -= 1
        return observation

    def with_saddle(batch):
        for action in batch["actions"]:
            for move in action["payload"].moves if action["component_id"] == ACTION_MOVE_MENU_ITEM else ():
                move.source_slot_id += move.source_slot_id >= 7
                move.target_slot_id += move.target_slot_id >= 7
        return batch

    env = Altered(gymcraft.make("iron_mining"), observation=without_saddle, batch=with_saddle)
    assert mine_iron(env)[1].reward == 16


def test_it_plays_with_the_general_scan_alone():
    def without_scan(observation):
        return {name: part for name, part in observation.items() if name != OBS_INTERESTING_BLOCKS}

    env = Altered(gymcraft.make("iron_mining"), observation=without_scan)
    env.action_space_spec = {"spaces": dict(env.action_space_spec["spaces"])}
    del env.action_space_spec["spaces"]["gymcraft:update_interesting_blocks"]
    steps, result = mine_iron(env)
    assert result.reward == 16
    assert not any("interesting" in action["component_id"] for step in steps for action in step.actions)


@pytest.mark.parametrize("goal", ["stone_axe", "ladder", "chest", "cobblestone_slab", "lever", "oak_sign"])
def test_it_gets_other_goals(goal):
    _, result = played(Planner(goal), goal=f"minecraft:{goal}", seed=1, options=SHUFFLE)
    assert result.success


@pytest.mark.parametrize(
    ("task", "goal", "obstacle"),
    [
        ("iron_mining", "furnace", "it takes more cobblestone, and no stone is left to find"),
        ("iron_mining", "glass", "it takes more sand, and no sand is left to find"),
        ("parkour_mob", "stick", "this environment has no action gymcraft:open_menu"),
    ],
)
def test_it_stops_and_says_what_cannot_be_had(task, goal, obstacle):
    _, result = played(Planner(goal), task, goal=f"minecraft:{goal}")
    assert (result.success, result.reason) == (False, "agent_stopped")
    assert obstacle in result.message


def test_a_wrong_goal_gets_the_nearest_name():
    with pytest.raises(gymcraft.BadInputError, match="did you mean 'stone_axe'"):
        Planner("stone_ax")


@pytest.mark.parametrize("seed", [1000, 1001])
@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("chop_tree", {}),
        *(("obtain", {"item": item}) for item in ("furnace", "torch", "glass", "bucket", "iron_pickaxe")),
        ("obtain", {"item": "#planks", "count": 30}),
        ("obtain_diamond", {}),
        ("fight", {}),
        ("survive_night", {}),
    ],
)
def test_it_wins_on_terrain(task, options, seed):
    assert played(Planner(), task, seed=seed, options=options)[1].success


def test_on_terrain_it_reads_only_the_goal_hunger_and_time():
    def told(info):
        keys = ("goal", "food", "time_of_day", "action_state", "success", "milestones")
        return {key: info[key] for key in keys if key in info}

    env = Altered(gymcraft.make("obtain_diamond"), info=told)
    assert played(Planner(), "obtain_diamond", env=env, seed=1002) == played(
        Planner(), "obtain_diamond", seed=1002
    )


def test_with_three_days_of_survival_it_reaches_nearly_every_achievement():
    result = play(
        gymcraft.make("survival"), Planner(), Setup("survival", seed=3, options={"max_ticks": 72_000})
    )
    assert len(result.milestones) >= 35


def test_in_survival_it_goes_on_after_an_achievement_has_failed():
    options = {"commands": ["kill @e[type=chicken]"], "max_ticks": 10_000}
    result = play(gymcraft.make("survival"), Planner(), Setup("survival", seed=1, options=options))
    assert "breed_animals" not in result.milestones
    assert {"plant_wheat", "make_stone_sword"} <= set(result.milestones)


def test_spare_tools_are_not_said_to_be_the_goal():
    steps, _ = played(Planner(), "obtain_diamond", seed=1006, max_steps=160)
    reasons = {(step.doing, step.why) for step in steps}
    assert ("Craft 1 stone_pickaxe", "to have spare tools in the tunnel") in reasons
    assert ("Place crafting_table", "for stone_pickaxe, to have spare tools in the tunnel") in reasons
    for_the_goal = {doing for doing, why in reasons if why == "for the goal"}
    assert for_the_goal == {"Search for deepslate_diamond_ore"}


def test_a_step_that_serves_several_items_names_them_all():
    steps, _ = played(Planner(), "obtain_diamond", seed=3, max_steps=25)
    reasons = {step.doing: step.why for step in steps}
    assert reasons["Mine 8 oak_log"].endswith("> diamond; 6 of them to spare")
    assert reasons["Mine 11 stone"].startswith("for stone_pickaxe > ")
    assert reasons["Mine 11 stone"].endswith("> diamond; also for furnace")


def test_it_knows_the_mods_task_by_its_type():
    assert played(Planner())[1].reward == 16


def test_it_says_when_a_task_has_no_goal():
    assert "states no goal" in played(Planner(), "simple_mob")[1].message
