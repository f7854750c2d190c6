"""`run`, `eval`, `replay` and `export` with several agents in one world."""

import io
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image
from support.chat_server import KEY, chat_server, dead_address, in_turn
from support.playing import reply
from support.terminal import refusal

from gymcraft import BadInputError, GymCraftEnv
from gymcraft.agents import Planner
from gymcraft.cli.options.agents import with_others
from gymcraft.cli.options.common import AgentModelFlags
from gymcraft.env_server.server import EnvServer
from gymcraft.providers.settings import ModelSettings
from gymcraft.runs import Setup, play, read_trace
from gymcraft.runs.agent_specs import AgentSpec


def service(server):
    return f"--base-url {server.url} --api-key {KEY}"


def chats():
    return [json.loads(line)["messages"] for line in Path("c.jsonl").read_text("utf-8").splitlines()]


def crafter(messages):
    """A model for either agent of co_craft, which acts only on what its messages say."""
    name, seen = re.search(r"You are (\w+),", messages[1]["content"])[1], messages[-1]["content"]
    said = "".join(each["content"] for each in messages if each["role"] == "assistant")
    if name == "agent_1":
        is_asked = 'chat: <agent_0> "请给我 sticks"' in seen and "/drop" not in said
        return reply("/drop stick" if is_asked else "/wait 20")
    if "dropped items: 2 stick" in seen:
        return reply("/collect stick", "/mine stone 3", "/craft stone_pickaxe")
    return reply("/wait 20" if said else "/send_chat 请给我 sticks")


def fighter(messages):
    return reply("/set_attack_target entity " + re.search(r"with entity_id=(\d+)", messages[1]["content"])[1])


def test_two_models_talk_and_craft_and_each_has_its_own_conversation(gymcraft):
    with chat_server(crafter) as server:
        line = f"run co_craft --agent llm --model m {service(server)} --skills --append-only --json --trace"
        result = json.loads(gymcraft(line, "t.jsonl")[1])
        requests = [request["messages"] for request in server.requests]
        gymcraft(line, "again.jsonl")
    assert result["success"] and result["replies"] == len(requests)
    assert Path("t.jsonl").read_bytes() == Path("again.jsonl").read_bytes()
    replayed = json.loads(gymcraft("replay t.jsonl --json")[1])
    assert replayed == result | {"equal_hashes": len(read_trace("t.jsonl").steps), "complete": True}
    gymcraft("export t.jsonl --out c.jsonl")
    for number, chat in enumerate(chats()):
        assert chat[:-1] in requests
        assert f"You are agent_{number}," in chat[1]["content"]
    assert len(chats()) == 2


def test_a_duel_of_two_models_scores_the_first_and_counts_only_its_replies(gymcraft):
    with chat_server(in_turn("No block."), strong=fighter) as server:
        line = f"eval duel --seeds 0-1 --workers 1 --out o {service(server)} --model strong --model weak"
        strong, weak = json.loads(gymcraft(line, "--other-model", "weak", "--json")[1])["scores"]
        assert "with name" in refusal(gymcraft(line, "--other-model", "strong"))
        table = gymcraft(line, "--other-model", "weak")[1]
    assert (strong["success_rate"], strong["invalid_reply_rate"], weak["success_rate"]) == (1, 0, 0)
    assert strong["success_by_agent"] == {"agent_0": 1, "agent_1": 0}
    note = (
        "In duel, strong played agent_0, and weak the rest. Wins: agent_0 2 of 2 (100%), agent_1 0 of 2 (0%)."
    )
    assert note in table and note in Path("o/report.html").read_text("utf-8")


def test_a_failed_service_leaves_the_episode_unscored(gymcraft):
    with chat_server(fighter) as server:
        line = f"eval duel --seeds 0 --out o {service(server)} --agent planner --other-model missing --json"
        code, out, _ = gymcraft(line)
    assert (code, json.loads(out)["episodes"], json.loads(out)["provider_failures"]) == (1, 0, 1)


def test_any_task_takes_several_agents_and_random_ones_differ(gymcraft):
    out = gymcraft("run iron_mining --agents 3 --agent random --max-steps 6 --trace t.jsonl")[1]
    assert "agent_0 to agent_2: random" in out and "agent_2: Out of steps" in out
    steps = read_trace("t.jsonl").steps
    actions = [[s.actions[0]["component_id"] for s in steps if s.agent == f"agent_{at}"] for at in range(3)]
    assert len(set(map(tuple, actions))) == 3


def test_a_person_plays_one_agent(gymcraft, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("/set_attack_target entity 2\n\n"))
    Path("idle.py").write_text("def agent(game):\n    yield from ()\n", "utf-8")
    out = gymcraft("run duel --agent human --other-agent idle.py")[1]
    assert "You are agent_0" in out and "agent_0: Success" in out and "agent_1: Failed: agent_dead" in out


def test_pictures_forks_and_exports_of_planners(gymcraft):
    gymcraft("run duel --other-agent random --seed 1 --trace t.jsonl")
    steps = read_trace("t.jsonl").steps
    assert gymcraft("replay t.jsonl --html t.html --gif t.gif")[0] == 0
    page = Path("t.html").read_text("utf-8")
    assert page.count("<img") == len(steps) + 2 and 'id="agent_1-step-1"' in page
    [fatal] = re.findall(r'<article id="(\w+)-step-\d+" class="fatal"', page)
    assert fatal == "agent_1" and 'class="ending won"' in page
    with Image.open("t.gif") as gif:
        assert gif.n_frames > 5
    gymcraft("export t.jsonl --out c.jsonl --only-successes")
    assert ["You are agent_0" in chat[1]["content"] for chat in chats()] == [True]
    with chat_server(fighter) as server:
        gymcraft(f"run --from t.jsonl --step 1 --other-model m {service(server)} --trace f.jsonl")
    history = server.requests[0]["messages"]
    assert "You are agent_1" in history[1]["content"] and history[2]["role"] == "assistant"
    assert gymcraft("replay f.jsonl")[0] == 0


def test_the_last_step_of_an_agent_that_stopped_and_died_later_is_not_called_fatal(gymcraft):
    Path("mine.py").write_text('def agent(game):\n    game.step({"actions": []})\n    yield\n', "utf-8")
    gymcraft("run duel --other-agent mine.py:agent --trace t.jsonl")
    assert gymcraft("replay t.jsonl --html t.html")[0] == 0
    page = Path("t.html").read_text("utf-8")
    assert "After this: The agent died." in page and "Fatal step" not in page


def test_a_process_plays_one_agent_of_a_served_world(gymcraft):
    with (
        ThreadPoolExecutor(1) as pool,
        EnvServer(["co_craft"]) as server,
        GymCraftEnv(server.envs[0].uuid, server.address) as env,
    ):
        first = pool.submit(play, env, Planner(), Setup("co_craft"))
        line = f"run co_craft --connect {server.envs[1].uuid} --address {server.address} --trace t.jsonl"
        assert json.loads(gymcraft(line, "--json")[1])["success"] and first.result(60).success
    assert "only agent_1 of a served world" in refusal(gymcraft("replay t.jsonl"))


def test_one_key_is_not_sent_to_two_services():
    first, other = (AgentSpec("llm", ModelSettings("m", f"https://{host}.invalid/v1", "k")) for host in "ab")
    with pytest.raises(BadInputError, match="two services"):
        with_others(first, other, AgentModelFlags(api_key="k"))
    assert with_others(first, other, AgentModelFlags()).others == other


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run duel --agents 1", "from 2 to 8"),
        ("run fight --agents 9", "from 1 to 8"),
        ("run duel --agents 2 --option agents=3", "drop one"),
        ("run duel --agent human", "a person plays only the first of the 2"),
        ("run duel --other-agent human", "a person plays only the first of the 2"),
        ("run fight --other-agent random", "add --agents 2"),
        ("eval fight --other-agent random --seeds 0 --out o", "add --agents 2"),
        ("eval duel --other-agent human --seeds 0 --out o", "a person cannot"),
        ("run duel --other-agent random --connect x --address {dead}", "--connect plays only one"),
        ("run duel --other-agent random --other-model m", "--other-model is not for the random agent"),
        ("run simple_mob --agents 2 --agent random --other-agent planner", "no goal for the planner"),
        (
            "run duel --agent llm --model m --base-url http://{dead}/v1 --trials 2",
            "--trials is for one agent",
        ),
        ("mcp co_build", "gymcraft serve co_build"),
    ],
)
def test_what_makes_no_sense_is_refused(gymcraft, line, cause):
    with dead_address() as dead:
        assert cause in refusal(gymcraft(line.format(dead=dead)))
