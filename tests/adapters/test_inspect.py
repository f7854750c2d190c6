"""Inspect's real runner, with a scripted model on loopback."""

import json
import runpy
from pathlib import Path

import pytest
from support.chat_server import KEY, chat_server, forget_settings
from support.woodcutter import woodcutter

import gymcraft
from gymcraft import cli

inspect_ai = pytest.importorskip("inspect_ai")
from gymcraft.adapters.inspect import evaluate  # noqa: E402

EXAMPLE = Path(__file__).parents[2] / "examples" / "inspect_survival.py"


@pytest.fixture(autouse=True)
def _own_folders(monkeypatch, tmp_path):
    forget_settings(monkeypatch, tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("LOCAL_API_KEY", KEY)


def run_inspect(task, server, **settings):
    model = {"model": "openai-api/local/scripted", "model_base_url": server.url}
    [log] = inspect_ai.eval(task, display="none", ctl_server=False, **model, **settings)
    assert log.status == "success", log.error
    return log, {name: each.value for name, each in log.results.scores[0].metrics.items()}


def conversations(server):
    requests = [[(each["role"], each["content"]) for each in sent["messages"]] for sent in server.requests]
    server.requests.clear()
    return sorted(requests)


def context_for_two_turns():
    with gymcraft.make_text("survival") as env:
        return sum(len(each["content"]) for each in env.reset(seed=0)[0]["messages"]) + 2000


@pytest.mark.parametrize("folds", [False, True])
def test_it_sends_what_eval_sends_and_gets_its_score(folds, capsys):
    with chat_server(woodcutter, context=context_for_two_turns() if folds else 10**9) as server:
        flags = f"--seeds 0-2 --workers 1 --out sweep --json --model scripted --base-url {server.url}"
        with pytest.raises(SystemExit):
            cli.main(["eval", "survival", "--api-key", KEY, *flags.split()])
        [row], sent = json.loads(capsys.readouterr().out)["scores"], conversations(server)
        _, metrics = run_inspect("gymcraft/evaluate", server, task_args={"seeds": [0, 1, 2]})
        assert conversations(server) == sent
    assert ("[earlier]" in str(sent)) == folds
    assert metrics["survival_score"] == row["score"] > 0
    assert metrics["mean"] == pytest.approx(row["mean_reward"])


def test_a_limit_of_inspect_keeps_what_was_reached_and_epochs_are_episodes():
    example = runpy.run_path(str(EXAMPLE))["first_minutes"](episodes=1)
    with chat_server(woodcutter) as server:
        log, metrics = run_inspect(example, server, turn_limit=2, epochs=2)
    assert [sample.limit.type for sample in log.samples] == ["turn", "turn"]
    assert metrics["mean"] >= 1 and metrics["survival_score"] > 0


def test_a_task_with_a_goal_has_a_success_rate_and_a_full_context_ends_an_episode():
    with chat_server(woodcutter, context=100) as server:
        log, metrics = run_inspect(evaluate("chop_tree", seeds=[4], tier="assisted", grammar=True), server)
    assert metrics["success_rate"] == 0 and "survival_score" not in metrics
    assert log.samples[0].scores["episode_reward"].explanation == "context_overflow"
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
