"""The client and the demo of GymCraft 1.2.1, run against `gymcraft serve`."""

import json
import re
import subprocess
import sys

import pytest
from support import peer


@pytest.fixture(scope="module")
def served():
    """The address and the UUID of each task."""
    peer.command("python")  # skip before a server is started
    tasks = ["iron_mining", "parkour_mob", "simple_mob", "iron_golem_warden"]
    command = [sys.executable, "-m", "gymcraft", "serve", *tasks, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            ready = json.loads(server.stdout.readline())
            yield {env["task"]: {"address": ready["address"], "uuid": env["uuid"]} for env in ready["envs"]}
        finally:
            server.kill()


def test_its_client_solves_iron_mining(served):
    ours, theirs = peer.ask_both("mine_iron.py", served["iron_mining"])
    steps = theirs["steps"]
    assert theirs["metadata"]["env_type_id"] == "gymcraft:iron_mining"
    assert [step["reward"] for step in steps if step["reward"]] == [0.5, 1, 1.5, 1, 2, 10]
    assert [step["ended"] for step in steps] == [[False, False]] * (len(steps) - 1) + [[True, False]]
    assert steps[-1]["info"]["success"] is True
    assert ours["steps"] == steps


def test_its_client_uses_all_18_actions_with_success(served):
    ours, theirs = peer.ask_both("live.py", served["simple_mob"])
    assert [action for action in theirs["actions"] if action["status"] != "completed"] == []
    assert len({action["component_id"] for action in theirs["actions"]}) == 18
    assert theirs["actions"][-1]["description"] == "target died"
    assert ours == theirs


def test_its_client_wins_iron_golem_warden(served):
    ours, theirs = peer.ask_both("live.py", served["iron_golem_warden"])
    assert (theirs["reward"], theirs["info"]["success"]) == (13, True)
    assert set(theirs["info"]["milestones"].values()) == {"achieved"}
    assert ours == theirs


def test_its_parkour_demo_learns(served):
    env = served["parkour_mob"]
    options = ["--address", env["address"], "--episodes", "60", "--log-interval", "20"]
    output = peer.run(peer.command("gymcraft-demo"), "parkour", env["uuid"], *options)
    assert "training complete: episodes=60" in output
    # The rate that it prints counts all episodes so far.
    logged = re.findall(r"^episode=(\d+) .*success_rate=([\d.]+)", output, re.M)
    by_20, by_40, by_60 = (round(int(episodes) * float(rate)) for episodes, rate in logged)
    assert by_60 - by_40 >= max(16, by_20 + 1), output
