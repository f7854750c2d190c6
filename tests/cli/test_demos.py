import re
import uuid
from importlib import metadata

import pytest
from support import peer
from support.chat_server import KEY, chat_server, dead_address, forget_settings, in_turn
from support.playing import IronMiner, reply

from gymcraft.env_server.environment import Environment
from gymcraft.env_server.server import EnvServer
from gymcraft.runs import read_trace
from gymcraft.tasks.registry import find_task

SHORT = "parkour --episodes 8 --log-interval 1 --max-steps 80 --target-height 3"


@pytest.fixture
def demo(capsys, monkeypatch, tmp_path):
    """Runs the console script in this process. Gives its exit code, its output and its lines of errors."""
    forget_settings(monkeypatch, tmp_path)
    (script,) = metadata.entry_points(group="console_scripts", name="gymcraft-demo")

    def run(line):
        with pytest.raises(SystemExit) as stop:
            script.load()(line.split())
        out, err = capsys.readouterr()
        return stop.value.code, out, [each for each in err.splitlines() if "Compiling" not in each]

    return run


@pytest.fixture(scope="module")
def server():
    with EnvServer(["parkour_mob", "iron_mining"]) as server:
        yield server


@pytest.fixture
def resets(monkeypatch):
    """The options of every reset in this process."""
    seen, reset = [], Environment.reset

    def spy(self, seed, options):
        seen.append(options)
        return reset(self, seed, options)

    monkeypatch.setattr(Environment, "reset", spy)
    return seen


def at(server, index=0):
    return f"{server.envs[index].uuid} --address {server.address}"


def test_alone_it_lists_the_demos(demo):
    code, out, _ = demo("")
    assert code == 0
    assert re.search(r"^ +parkour +Learn", out, re.M)


def test_parkour_learns_on_the_block_and_height_asked_for(demo, resets):
    code, out, errors = demo("parkour --episodes 60 --block Oak_Planks --block-count 9 --target-height 3")
    assert (code, errors) == (0, [])
    *logged, complete, greedy = out.splitlines()
    assert [line.split()[0] for line in logged] == [f"episode={number}" for number in range(10, 61, 10)]
    assert complete == f"training complete: episodes=60 {logged[-1].split()[-1]}"
    assert re.fullmatch(r"greedy policy: success=true .* height=3\.\d\d", greedy)
    assert resets[-1].items() >= {"block": "oak_planks", "block_count": 9, "max_steps": 256}.items()


def test_a_server_gives_the_same_as_the_embedded_world(demo, server):
    assert demo(f"{SHORT} {at(server)}") == (0, demo(SHORT)[1], [])


@pytest.mark.parametrize("flag", ["--alpha 0", "--gamma 0", "--epsilon 1", "--seed -5", "--max-steps 9"])
def test_each_setting_counts(demo, flag):
    code, out, _ = demo(f"{SHORT} {flag}")
    assert code == 0
    assert out != demo(SHORT)[1]


@pytest.mark.parametrize("name", ["parkour", "llm-chat", "iron-mining", "iron-golem-warden"])
def test_the_flags_are_those_of_1_2_1(demo, name):
    theirs = peer.run(peer.command("gymcraft-demo"), name, "--help")
    ours = demo(f"{name} --help")[1]
    assert set(re.findall(r"--[a-z-]+", ours)) == set(re.findall(r"--[a-z-]+", theirs))


def model_at(chat):
    return f"--model m --base-url {chat.url} --api-key {KEY}"


@pytest.mark.parametrize("is_served", [False, True])
def test_iron_mining_is_played_by_a_model(demo, server, resets, tmp_path, is_served):
    with chat_server(IronMiner()) as chat:
        code, out, _ = demo(
            f"iron-mining {at(server, 1) * is_served} {model_at(chat)} --trace {tmp_path / 't'}"
        )
    assert code == 0 and "Success" in out and read_trace(tmp_path / "t").result.reward == 16
    with_defaults = find_task("iron_mining").read_options  # a server fills them in before the reset
    assert with_defaults(resets[-1]) == with_defaults({"disable_vanilla_ai": True, "max_steps": 64})


@pytest.mark.parametrize("is_served", [False, True])
def test_llm_chat_follows_its_task_in_any_environment(demo, server, resets, is_served):
    flags = "--task Jump. --max-steps 2 --no-disable-vanilla-ai"
    with chat_server(lambda _: reply("/jump")) as chat:
        code, out, _ = demo(f"llm-chat {at(server) * is_served} {model_at(chat)} {flags}")
    assert code == 0 and out.startswith("parkour_mob" if is_served else "simple_mob")
    assert len(chat.requests) == 2
    assert chat.requests[0]["messages"][1]["content"].startswith("[task]\nJump.\n\n[observation]")
    assert not resets[-1]["disable_vanilla_ai"]


def test_the_golem_demo_reflects_between_its_trials(demo, tmp_path):
    with chat_server(in_turn(reply("/noop"), "Build it sooner.", reply("/noop"))) as chat:
        flags = f"--max-steps 1 --max-trials 2 --trace {tmp_path / 't.jsonl'}"
        code, out, _ = demo(f"iron-golem-warden {model_at(chat)} {flags}")
    assert (code, len(chat.requests)) == (0, 3) and "Build it sooner." in out
    assert read_trace(tmp_path / "t-2.jsonl").setup.agent["lessons"] == ["Build it sooner."]


def test_the_defaults_are_those_of_1_2_1(demo):
    shown = dict(re.findall(r"--([a-z-]+) [^\[]*\[default:\s+([^;\]]+)", demo("parkour --help")[1]))
    assert shown == {
        **{"address": "localhost:50051", "max-steps": "256", "seed": "0", "log-interval": "10"},
        **{"block": "minecraft:stone", "block-count": "32", "target-height": "8"},
        **{"episodes": "200", "alpha": "0.2", "gamma": "0.95", "epsilon": "0.2"},
    }


def test_the_default_options_and_the_log_are_those_of_1_2_1(demo, server, resets):
    line = f"parkour {at(server)} --episodes 10 --max-steps 5"
    theirs = peer.run(peer.command("gymcraft-demo"), *line.split())
    their_options = resets[-1]
    ours = demo(line)[1]
    assert resets[-1] == {**their_options, "max_steps": 5}
    their_form, our_form = (re.sub(r"[+-]?\d+\.\d{3}\b", "X", text).splitlines() for text in (theirs, ours))
    assert our_form[:-1] == their_form


@pytest.mark.parametrize(
    ("line", "part"),
    [
        ("parcour", "'parkour'"),
        ("parkour --episode 3", "--episodes"),
        ("parkour --episodes 0", "see `gymcraft-demo parkour --help`"),
        ("parkour --log-interval 0", "--log-interval"),
        ("parkour --max-steps 0", "--max-steps"),
        ("parkour --seed 2147483648", "--seed"),
        ("parkour --alpha nan", "alpha must be from 0 to 1"),
        ("parkour --gamma 0,9", "--gamma"),
        ("parkour --block stoen", "did you mean"),
        ("parkour --block-count 2000", "from 1 to 1024"),
        ("parkour --target-height 300", "from 1 to 256"),
        ("parkour --address {address}", "needs an ENTITY_UUID"),
        ("parkour nonsense --address {address}", "INVALID_ARGUMENT"),
        ("parkour {parkour} --block stoen", "did you mean"),
        ("parkour {mining}", "plays 'iron_mining', not 'parkour_mob'"),
    ],
)
def test_a_bad_value_gets_one_line_and_exit_2(demo, server, line, part):
    code, out, (error,) = demo(line.format(address=server.address, parkour=at(server), mining=at(server, 1)))
    assert (code, out) == (2, "")
    assert error.startswith("error: ")
    assert part in error


def test_a_server_that_is_down_gets_one_line_and_exit_1(demo):
    with dead_address() as address:
        code, _, (error,) = demo(f"parkour {uuid.uuid4()} --address {address}")
    assert code == 1
    assert f"cannot reach a GymCraft server at {address}" in error
