"""The planner, the skills, the LLM toolkit and the command line, on a 1.3 server."""

import asyncio
import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from mcp import Client, StdioServerParameters
from support.mod13 import VERSIONS, Mod13
from support.playing import Hands, IronMiner, played, reply

from gymcraft import LLMGymCraftEnv
from gymcraft.agents import Planner, skills
from gymcraft.tasks.registry import find_task


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("options", [{}, {"shuffle": True}, {"allow_multiple_actions": False}], ids=str)
def test_the_planner_solves_iron_mining(version, options):
    with Mod13("iron_mining", version) as mod:
        steps, result = played(Planner(), env=mod.connect(), seed=2, options=options)
    assert (result.success, result.reward) == (True, 16)
    assert {step.status for step in steps} == {"completed"}
    assert len(mod.batches()) == len(steps)


@pytest.mark.parametrize("options", [{}, {"max_actions_per_step": 9}], ids=str)
def test_the_planner_climbs_with_batches_of_ten_actions(options):
    with Mod13("parkour_mob") as mod:
        assert played(Planner(), "parkour_mob", env=mod.connect(), options=options)[1].success


def test_the_planner_heals_the_golem_from_the_backpack():
    task = find_task("iron_golem_warden")
    with Mod13(replace(task, actions=(*task.actions, "move_menu_item"))) as mod:
        result = played(Planner(), task.name, env=mod.connect())[1]
    assert result.success and "golem_healed_at_least_once" in result.milestones


@pytest.mark.parametrize("version", VERSIONS)
def test_the_server_completes_the_walks_of_a_skill(version):
    with Mod13("iron_mining", version) as mod, mod.connect() as env:
        answers = []
        mod.faults["Step"] = lambda encoded, context: answers.append(encoded) or encoded
        hands = Hands(env)
        x, y, z = hands.body.cell
        hands.use(skills.go_to, (x, y, z - 3), 0.5)
    assert hands.body.cell == (x, y, z - 3)
    assert answers and not any(b"FAILED" in each for each in answers)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_scripted_model_solves_iron_mining(version):
    with Mod13("iron_mining", version) as mod, LLMGymCraftEnv(mod.connect(), task="Mine iron.") as env:
        (context, info), model, is_over = env.reset(), IronMiner(), False
        assert "swim_to" not in context["available_actions"]
        while not is_over:
            context, _, terminated, truncated, info = env.step(model(context["messages"]))
            is_over = terminated or truncated
    assert info["success"]


def test_a_model_is_told_which_of_its_own_lines_failed():
    with Mod13("simple_mob") as mod, LLMGymCraftEnv(mod.connect(), task="Eat.") as env:
        env.reset()
        context, *_ = env.step(reply("/noop", "/use_item 9", "/noop"))
    result = context["messages"][-2]["content"]
    assert 'failed: line=2 command="/use_item 9" reason="source slot is empty"\nnot_run: lines=3' in result


def test_gymcraft_run(tmp_path):
    with Mod13("iron_mining") as mod:
        place = ["--connect", mod.uuid, "--address", mod.address, "--trace", tmp_path / "t.jsonl"]
        command = [sys.executable, "-m", "gymcraft", "run", "iron_mining", "--json", *place]
        done = subprocess.run(command, capture_output=True, check=True)
    assert json.loads(done.stdout)["success"]


def test_gymcraft_mcp_with_skills():
    async def mine_a_log(mod):
        arguments = ["-m", "gymcraft", "mcp", "--skills", "--connect", mod.uuid, "--address", mod.address]
        program = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(program) as client:
            return (await client.call_tool("mine", {"block": "oak_log"})).content[0].text

    with Mod13("iron_mining") as mod:
        assert "milestones=log" in asyncio.run(mine_a_log(mod))
