"""Inspect's real runner, with a scripted model on loopback."""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from support.chat_server import KEY, chat_server, forget_settings
from support.inspect_runs import evaluate_with_inspect
from support.woodcutter import woodcutter

import gymcraft
from gymcraft import cli

pytest.importorskip("inspect_ai")
from gymcraft.adapters.inspect import evaluate

EXAMPLE = Path(__file__).parents[2] / "examples" / "inspect_survival.py"


@pytest.fixture(scope="module")
def run_inspect(tmp_path_factory):
    """In a process of its own, because Inspect takes over logging and the event loop."""
    folder = tmp_path_factory.mktemp("inspect")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:

        def run(task, server, **settings):
            return pool.submit(evaluate_with_inspect, task, server.url, folder, **settings).result()

        yield run


def conversations(server):
    requests = [[(each["role"], each["content"]) for each in sent["messages"]] for sent in server.requests]
    server.requests.clear()
    return sorted(requests)


def context_for_two_turns():
    with gymcraft.make_text("survival") as env:
        return sum(len(each["content"]) for each in env.reset(seed=0)[0]["messages"]) + 2000


@pytest.mark.parametrize("folds", [False, True])
def test_it_sends_what_eval_sends_and_gets_its_score(run_inspect, folds, capsys, monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)
    with chat_server(woodcutter, context=context_for_two_turns() if folds else 10**9) as server:
        flags = f"--seeds 0-2 --workers 1 --out sweep --json --model scripted --base-url {server.url}"
        with pytest.raises(SystemExit):
            cli.main(["eval", "survival", "--api-key", KEY, *flags.split()])
        [row], sent = json.loads(capsys.readouterr().out)["scores"], conversations(server)
        _, metrics = run_inspect("gymcraft/evaluate", server, task_args={"seeds": [0, 1, 2]})
        assert conversations(server) == sent
    assert ("[earlier]" in str(sent)) == folds
    assert metrics["survival_score"] == row["score"] > 0 and metrics["headline"] == "survival_score"
    assert metrics["mean"] == pytest.approx(row["mean_reward"])


def test_a_limit_of_inspect_keeps_what_was_reached_and_epochs_are_episodes(run_inspect):
    with chat_server(woodcutter) as server:
        samples, metrics = run_inspect(EXAMPLE, server, task_args={"episodes": 1}, turn_limit=2, epochs=2)
    assert [sample["limit"]["type"] for sample in samples] == ["turn", "turn"]
    assert metrics["mean"] >= 1 and metrics["survival_score"] > 0


def test_a_task_with_a_goal_has_a_success_rate_and_a_full_context_ends_an_episode(run_inspect):
    settings = {"task": "chop_tree", "seeds": 4, "tier": "assisted", "grammar": True}
    with chat_server(woodcutter, context=100) as server:
        samples, metrics = run_inspect("gymcraft/evaluate", server, task_args=settings)
    assert metrics["success_rate"] == 0 and "survival_score" not in metrics
    assert samples[0]["scores"]["episode_reward"]["explanation"] == "context_overflow"
    assert '"/dig"' in server.requests[0]["grammar"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"split": "tets"}, "test"),
        ({"seeds": "0-9"}, "seeds must be"),
        ({"tier": "skils"}, "skills"),
        ({"options": {"max_tick": 5}}, "max_ticks"),
    ],
)
def test_a_bad_setting_is_refused_before_any_request(settings, cause):
    with pytest.raises(gymcraft.BadInputError, match=cause):
        evaluate(**settings)
