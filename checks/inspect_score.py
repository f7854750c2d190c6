"""`inspect eval` and `gymcraft eval` must give one scripted model the same score. Needs the extra `inspect`.

uv run python checks/inspect_score.py [--episodes N]

Both programs run as a user starts them, on the first train seeds of `survival`. So does the example.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from _measuring import GYMCRAFT
from inspect_ai.log import read_eval_log

PROJECT = Path(__file__).parents[1]
sys.path.insert(0, str(PROJECT / "tests"))
from support.chat_server import KEY, chat_server  # noqa: E402
from support.woodcutter import woodcutter  # noqa: E402


def run_inspect(words, url, folder):
    model = f"--model openai-api/local/scripted --model-base-url {url} --ctl-server false --display none"
    command = [sys.executable, "-m", "inspect_ai", "eval", *words.split(), *model.split()]
    variables = os.environ | {"LOCAL_API_KEY": KEY}
    subprocess.run([*command, "--log-dir", folder], cwd=PROJECT, env=variables, check=True)
    log = read_eval_log(next(folder.iterdir()))
    assert log.status == "success", log.error
    return log, {name: each.value for score in log.results.scores for name, each in score.metrics.items()}


def run_gymcraft(episodes, url, folder):
    words = f"eval survival --seeds 0-{episodes - 1} --model scripted --base-url {url} --api-key {KEY}"
    output = subprocess.check_output([*GYMCRAFT, *words.split(), "--workers", "1", "--json", "--out", folder])
    rows = map(json.loads, (folder / "results.jsonl").read_text("utf-8").splitlines())
    return {row["seed"]: row for row in rows}, json.loads(output)["scores"][0]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--episodes", type=int, default=20)
    episodes = parser.parse_args().episodes
    with tempfile.TemporaryDirectory() as scratch, chat_server(woodcutter) as server:
        folder = Path(scratch)
        rows, ours = run_gymcraft(episodes, server.url, folder / "sweep")
        words = f"gymcraft/evaluate -T split=train --limit {episodes}"
        log, theirs = run_inspect(words, server.url, folder / "logs")
        _, example = run_inspect("examples/inspect_survival.py", server.url, folder / "example")
    print(f"gymcraft eval: score {ours['score']}, mean reward {ours['mean_reward']}, {ours['milestones']}")
    print(f"inspect eval:  score {theirs['survival_score']}, mean reward {theirs['mean']}")
    print(f"the example:   score {example['survival_score']}, mean reward {example['mean']}")
    assert len(log.samples) == len(rows) == episodes
    for sample in log.samples:
        row, result = rows[sample.metadata["seed"]], sample.scores["episode_reward"].metadata
        assert {name for name, reached in result["milestones"].items() if reached} == set(row["milestones"])
        assert all(result[name] == row[name] for name in ("steps", "ticks", "reason")), (result, row)
    assert theirs["survival_score"] == ours["score"] > 0 and example["survival_score"] > 0
    assert len({row["reward"] for row in rows.values()}) > 1, "the seeds must make a difference"
    print("ok")


if __name__ == "__main__":
    main()
