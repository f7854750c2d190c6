import dataclasses
import math
from collections import Counter

import pytest
from support.playground import Player

import gymcraft
from gymcraft import runs
from gymcraft.agents import Planner
from gymcraft.tasks import Give
from gymcraft.tasks.registry import TASKS
from gymcraft.tasks.task_state import TaskState


def playing(name, seed=0, *extra, **options):
    task = TASKS[name]

    def scene(options):
        usual = task.scene(options)
        return dataclasses.replace(usual, placements=usual.placements + extra)

    return Player(gymcraft.make(dataclasses.replace(task, scene=scene)), seed, **options)


def starts(name, seeds, **options):
    play = TaskState(TASKS[name], TASKS[name].read_options(options))
    for seed in seeds:
        play.start(seed)
        yield play


def placing(cell):
    return "/set_block {x} {y} {z} {block}".format(**cell)


@pytest.mark.parametrize(
    ("name", "options", "goal"),
    [
        ("chop_tree", {}, {"item": "#minecraft:logs", "count": 3}),
        ("obtain", {"item": "Torch", "count": 8}, {"item": "minecraft:torch", "count": 8}),
        ("obtain", {"item": "#planks"}, {"item": "#minecraft:planks", "count": 1}),
        ("obtain_diamond", {}, {"item": "minecraft:diamond", "count": 1}),
        ("open_chest", {}, {"open": "minecraft:chest"}),
        ("fight", {"mob": "spider", "count": 3}, {"kill": "minecraft:spider", "count": 3}),
        ("survive_night", {}, {"survive_until": 23500}),
    ],
)
def test_info_states_the_goal_at_reset_and_after_a_step(name, options, goal):
    player = playing(name, **options)
    assert player.info["goal"] == goal
    player.do("/noop")
    assert (player.info["goal"], player.info["food"], player.info["stage"]) == (goal, 20, "start")
    assert (len(player.env.action_space_spec["spaces"]), len(player.obs)) == (18, 1 + 8)


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("obtain", 'task_state: goal={"item":"minecraft:iron_pickaxe","count":1} food=20 time_of_day=1000'),
        ("navigate", 'goal={"position":{"x":'),
        ("build", '"block":"minecraft:cobblestone"}'),
    ],
)
def test_a_model_is_shown_the_goal(name, shown):
    context, _ = gymcraft.LLMGymCraftEnv(gymcraft.make(name), task=TASKS[name].prompt).reset(seed=0)
    assert shown in context["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("item", "milestones"),
    [
        ("#planks", "log planks"),
        ("furnace", "log planks stick crafting_table wooden_pickaxe cobblestone furnace"),
        ("glass", "sand log planks stick crafting_table wooden_pickaxe cobblestone furnace glass"),
        ("elytra", "elytra"),
    ],
)
def test_the_milestones_of_an_item_follow_its_recipes(item, milestones):
    assert list(playing("obtain", item=item).info["milestones"]) == milestones.split()


def test_any_wood_counts_and_the_count_must_be_met():
    player = playing("obtain", 0, Give("spruce_planks", 2, 8), Give("stick", 7, 9), item="stick", count=8)
    player.do("/open_menu self")
    assert (player.reward, player.info["stage"], player.terminated) == (1, "planks", False)
    player = playing("obtain", 0, Give("stick", 8, 9), item="stick", count=8)
    player.do("/noop")
    assert (player.reward, player.info["success"], player.terminated) == (10, True, True)


def test_only_survival_tasks_let_the_day_pass():
    for name, time in (
        ("obtain", 1010),
        ("obtain_diamond", 1010),
        ("survive_night", 11010),
        ("chop_tree", 1000),
    ):
        player = playing(name)
        player.wait(10)
        assert player.info["time_of_day"] == time


@pytest.mark.parametrize("size", [48, 64])
def test_the_target_is_on_dry_ground_20_to_30_blocks_off(size):
    targets = set()
    for play in starts("navigate", range(100), size=size):
        x, y, z = play.agents[0].facts["goal"]["position"].values()
        floor, feet = (play.level.rules.block_of(play.level.state_at((x, y + dy, z))) for dy in (-1, 0))
        assert 20 <= math.hypot(x, z) <= 30
        assert floor.shapes == (1,) and not floor.name.endswith(("_planks", "_leaves", "_log"))
        assert feet.shapes[0] == 0 and feet.name not in ("minecraft:water", "minecraft:lava")
        targets.add((x, z))
    assert len(targets) > 80


def test_every_world_of_open_chest_has_one():
    for play in starts("open_chest", range(50), size=48):
        chest = play.level.rules.blocks["chest"]
        after = play.level.rules.blocks[chest.id + 1]
        assert ((chest.first_state <= play.level.blocks) & (play.level.blocks < after.first_state)).any()


def test_a_chest_of_ones_own_loses():
    player = playing("open_chest", 0, Give("chest", 1, 0))
    player.do("/set_block 1 64 1 chest", "/open_menu block 1 64 1")
    assert (player.reward, player.terminated, player.info["failure_reason"]) == (0, True, "chest_placed")


def test_foes_start_around_the_agent():
    for play in starts("fight", range(30), mob="skeleton", count=5):
        foes = play.level.entities[1 : play.level.header.entity_count]
        assert [play.level.rules.entities[foe.type].name for foe in foes] == ["minecraft:skeleton"] * 5
        assert all(6 <= math.hypot(foe.x - 0.5, foe.z - 0.5) <= 10 for foe in foes)


def test_each_seed_makes_a_blueprint_that_stands_and_that_the_materials_suffice_for():
    found = set()
    for play in starts("build", range(200), size=32):
        blueprint = play.agents[0].facts["goal"]["blueprint"]
        cells = [(each["x"], each["y"], each["z"]) for each in blueprint]
        counts = Counter(each["block"] for each in blueprint)
        assert len(counts) == 3 and max(counts.values()) <= 16 and len(cells) >= 14
        assert all(y == 64 or (x, y - 1, z) in cells[:at] for at, (x, y, z) in enumerate(cells))
        assert all(2 <= x <= 5 and y < 68 and abs(z) <= 2 for x, y, z in cells)
        found.add(str(blueprint))
    assert len(found) == 200


def test_a_generated_blueprint_is_won_whatever_stands_beside_it():
    def is_narrow(state):
        return all(cell["z"] > -2 for cell in state.agents[0].facts["goal"]["blueprint"])

    seed = next(seed for seed, each in enumerate(starts("build", range(99), size=32)) if is_narrow(each))
    options = {"size": 32, "commands": ["setblock 2 64 -2 cobblestone"]}
    result = runs.play(gymcraft.make("build"), Planner(), runs.Setup("build", seed=seed, options=options))
    assert (result.success, result.reward) == (True, pytest.approx(20))


def test_the_option_chooses_one_of_the_fixed_blueprints():
    assert len({str(play.agents[0].facts) for play in starts("build", range(40), blueprint="any")}) == 5
    assert len({str(play.agents[0].facts) for play in starts("build", range(5), blueprint="Hut")}) == 1


def test_building_pays_for_each_right_block_once():
    player = playing("build", blueprint="arch")
    cells = player.info["goal"]["blueprint"]
    first, share = cells[0], 10 / len(cells)
    player.do(placing(first))
    assert player.reward == pytest.approx(share)
    for line in ("/break_block {x} {y} {z}".format(**first), placing(first), "/set_block 1 64 2 glass"):
        player.do(line)
        assert player.reward == 0
    player.do(placing({**cells[1], "block": "glass"}))
    assert player.reward == 0


def test_a_block_in_the_doorway_spoils_the_building():
    player = playing("build", blueprint="arch")
    cells = player.info["goal"]["blueprint"]
    player.do("/set_block 3 64 0 glass", *map(placing, cells))
    assert (player.reward, player.terminated) == (pytest.approx(10 - 10 / len(cells)), False)
    player.do("/break_block 3 64 0")
    assert (player.reward, player.info["success"]) == (pytest.approx(10 + 10 / len(cells)), True)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("obtain", {"item": "torhc"}, "option item: unknown item 'torhc'; did you mean 'torch'"),
        ("obtain", {"item": "#plank"}, "did you mean 'planks'"),
        ("obtain", {"item": "air"}, "air is no item"),
        ("obtain", {"size": 16}, "size must be a whole number from 32 to 256"),
        ("navigate", {"size": 32}, "size must be a whole number from 48 to 256"),
        ("obtain", {"itme": "torch"}, "unknown obtain option 'itme'; did you mean 'item'"),
        ("fight", {"mob": "boat"}, "not a mob"),
        ("build", {"blueprint": "hat"}, "did you mean 'hut'"),
    ],
)
def test_a_wrong_option_is_named(name, options, message):
    with pytest.raises(gymcraft.BadInputError, match=message):
        playing(name, **options)
