import dataclasses
import itertools
import re
import subprocess
import sys
from pathlib import Path

import pytest

import gymcraft
from gymcraft.agents import Planner
from gymcraft.env_server.server import EnvServer
from gymcraft.runs import Setup, play
from gymcraft.tasks import (
    Fill,
    Give,
    Option,
    Scene,
    Sight,
    Spawn,
    Surround,
    check_task,
    goal,
    max_steps,
    meadow,
    register,
)
from gymcraft.tasks.registry import TASKS, find_task

EXAMPLE = Path(__file__).parents[2] / "examples" / "make_torches.py"
SOURCE = EXAMPLE.read_text(encoding="utf-8")


def changed(**fields):
    return dataclasses.replace(find_task(EXAMPLE), **fields)


def scene(*placements):
    return {"scene": lambda options: meadow(8, 8, *placements)}


def lines(*verdicts):
    return {"goal": lambda options: verdicts}


def test_the_example_is_sound_and_the_planner_wins_it():
    assert check_task(EXAMPLE) == []
    result = play(gymcraft.make(EXAMPLE), Planner(), Setup("make_torches", options={"torches": 8}))
    assert (result.success, result.milestones) == (True, ["pickaxe", "coal", "torches"])


def test_so_is_the_task_in_the_manual(tmp_path):
    manual = (EXAMPLE.parents[1] / "docs" / "own-tasks.md").read_text(encoding="utf-8")
    (file := tmp_path / "gold.py").write_text(manual.split("```python")[1].split("```")[0], encoding="utf-8")
    assert check_task(file) == []
    assert play(gymcraft.make(file), Planner(), Setup("mine_gold")).success


def test_a_file_can_be_served():
    with (
        EnvServer([str(EXAMPLE)]) as server,
        gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as env,
    ):
        assert env.reset()[1]["goal"] == {"item": "minecraft:torch", "count": 4}


def test_a_registered_task_is_found_by_name_but_cannot_replace_ours(monkeypatch):
    monkeypatch.setitem(TASKS, "make_torches", None)  # so that it is taken out again
    task = register(changed())
    assert find_task("gymcraft:Make_Torches") is task
    with pytest.raises(gymcraft.BadInputError, match="give yours another name"):
        register(changed(name="navigate"))


@pytest.mark.parametrize(
    "data",
    [
        ("\ufeff" + SOURCE.replace("\n", "\r\n")).encode(),
        ("# coding: gbk\n# 火把\n" + SOURCE).encode("gbk"),
        SOURCE.replace("TASK =", "MINE =").encode(),
    ],
)
def test_an_ordinary_file_loads_and_hides_no_module(tmp_path, data):
    file = tmp_path / "我的 tasks" / "random.PY"
    file.parent.mkdir()
    file.write_bytes(data)
    assert find_task(str(file)).name == "make_torches"
    assert hasattr(sys.modules["random"], "Random")


def test_a_module_and_an_entry_point_of_an_installed_package(tmp_path, monkeypatch):
    (tmp_path / "torch_pack.py").write_text(SOURCE, encoding="utf-8")
    (info := tmp_path / "torch_pack-1.0.dist-info").mkdir()
    (info / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: torch-pack\nVersion: 1.0\n", encoding="utf-8"
    )
    points = "[gymcraft.tasks]\nmake_torches = torch_pack:TASK\nbroken = no_such_pack:TASK\n"
    (info / "entry_points.txt").write_text(points, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    assert find_task("torch_pack:TASK") is find_task("make_torches")
    with pytest.raises(gymcraft.BadInputError, match="did you mean 'make_torches'"):
        find_task("make_torch")

    done = subprocess.run([sys.executable, "-m", "gymcraft", "tasks"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"torches=4" in done.stdout) == (0, True)
    assert b"broken is left out" in done.stderr


@pytest.mark.parametrize(
    ("source", "suffix", "message"),
    [
        (None, "", "there is no file"),
        ("x = 1", "", "defines no task"),
        ("def", "", "SyntaxError"),
        ("x = 1\ny = x / 0", "", r"mine\.py, line 2: ZeroDivisionError"),
        (SOURCE, ":TSAK", "TSAK"),
        (SOURCE.replace("TASK =", "A = B ="), "", "defines A, B; choose one"),
        (SOURCE.replace('name="make_torches"', 'name="build"'), "", "give yours another name"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, source, suffix, message):
    if source is not None:
        (tmp_path / "mine.py").write_text(source, encoding="utf-8")
    with pytest.raises(gymcraft.BadInputError, match=message):
        gymcraft.make(f"{tmp_path / 'mine.py'}{suffix}")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "My Task"}, "a-z, 0-9 and _"),
        ({"actions": ("jmup",)}, "did you mean 'jump'"),
        ({"observations": ("menus",)}, "did you mean 'menu'"),
        ({"sight": Sight(radius=16)}, "a sight's numbers"),
        ({"scene": meadow(3, 3)}, "scene must be a function"),
    ],
)
def test_a_wrong_field_is_refused_at_once(fields, message):
    with pytest.raises(gymcraft.BadInputError, match=message):
        changed(**fields)


COUNTER = itertools.count()
WON = goal.success("won", 1, goal.holds("diamond"))
STONE = (Fill("stone", (1, 0, 1)),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (scene(Fill("stoen", (1, 0, 1))), "did you mean 'stone'"),
        (scene(Fill("stone", (9, 0, 1))), "lies outside the scene"),
        (scene(Fill("stone", (1.5, 0, 1))), "three whole numbers"),
        (scene(Fill("stone", (0, 1, 0))), "starts inside minecraft:stone"),
        (scene(Fill("air", (0, -4, 0), (0, -1, 0))), "starts over a fall"),
        (scene(Give("dirt", 1, 0, (1, -1, 1))), "a Give fills minecraft:grass_block"),
        (scene(Give("dirt", 0, 0)), "its amount a whole number from 1"),
        (scene(Give("dirt", 1.5, 0)), "its amount a whole number from 1"),
        (scene(Spawn("pig", (2, 0, 2), "speed", 256)), "its level a whole number from 1 to 255"),
        (scene(Surround("pig", 1, 3, 2)), "its nearest a whole number from 0 to 2"),
        (scene(Give("dirt", 1, 35)), "its slot a whole number from 0 to 34"),
        (scene(Spawn("pig", (2, 0, 2), "sped")), "did you mean 'speed'"),
        (scene(Surround("pig", 1, 2, 3)), "needs a landscape"),
        (scene("stone"), "is no Fill"),
        (scene(Give("torch", 4, 0)), "'torches' is true before the agent has done anything"),
        ({"scene": lambda options: Scene((1, 1, 1), (4, 4, 4), ())}, "leaves out the agent's cell"),
        ({"scene": lambda options: meadow(5000, 8)}, "at most 16,777,216 cells"),
        ({"scene": lambda options: meadow(8, 8 + next(COUNTER) % 2)}, "scene gives different results"),
        ({"scene": lambda options: options["radius"]}, "raised KeyError: 'radius'"),
        (lines(WON, goal.failure("poor", ~goal.holds("dirt"))), "'poor' is true before"),
        (lines(goal.success("won", 1, goal.killed("zombi"))), "did you mean 'zombie'"),
        (lines(goal.success("won", goal.holds("dirt"), 1)), "a number as its reward, then a measure"),
        (lines(WON, goal.reward(goal.distance((1.5, 0, 0)))), "needs whole numbers"),
        (lines(WON, goal.reward(goal.blocks("dirt", (0, 0, 0), (999, 999, 999)))), "over 16,777,216 cells"),
        (lines(goal.AGENT_DEAD), "cannot be won"),
        (lines(WON, WON), "2 lines of the goal are named 'won'"),
        (lines(WON, goal.reward(goal.to_target(2, 3))), "needs a landscape"),
        (lines(WON, goal.reward(goal.built(STONE) + goal.built(STONE, STONE))), "one set of blueprints"),
        (lines(WON, goal.reward(goal.built((Fill("stone", (0, 0, 0), (8, 8, 8)),)))), "at most 512 cells"),
        ({"own_options": (Option("torches", 4, ""),)}, "may never end"),
        ({"own_options": (Option("torches", 4, "", most=2), max_steps(9))}, "from 1 to 2, not 4"),
        ({"told": lambda options: {"item": "torch"}}, "the full id 'minecraft:torch'"),
        ({"prompt": " "}, "the prompt is empty"),
        ({"progress": lambda play: {"calls": next(COUNTER)}}, "a restored snapshot goes on differently"),
        ({"facts": lambda play: {"episode": next(COUNTER)}}, "a second reset gives another start"),
    ],
)
def test_the_check_names_what_is_unsound(fields, message):
    assert message in "\n".join(check_task(changed(**fields)))


def test_the_check_accepts_a_task_with_only_milestones():
    assert check_task(changed(**lines(goal.milestone("dirt", 1, goal.holds("dirt")))), seeds=[0]) == []


def test_the_check_warns_of_items_that_do_nothing_here():
    useless = ["enchanted_book", "elytra", "fishing_rod", "crossbow", "oak_boat", "name_tag", "cow_spawn_egg"]
    useful = ["bow", "arrow", "shield", "iron_hoe", "bone_meal", "iron_boots", "stick", "wheat", "red_bed"]
    items = [Give(name, 1, slot) for slot, name in enumerate([*useless, *useful, "saddle"], 8)]
    sword = Give("iron_sword", 1, 0, components="{enchantments:{levels:{sharpness:5}}}")
    task = changed(**scene(*items, sword), **lines(goal.success("two", 1, goal.holds("saddle") > 1)))
    with pytest.warns(UserWarning, match="nothing in the embedded world") as caught:
        assert check_task(task, seeds=[0]) == []
    named = [re.search(r"minecraft:(\w+)", str(each.message))[1] for each in caught]
    assert named == [*useless, "iron_sword"]
