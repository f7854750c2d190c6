"""Trains the Q-learner on parkour_mob with its defaults, once for each seed.

Fails unless the greedy policy wins on every seed, and the last episodes of training beat the first.
"""

import argparse
import statistics
import sys

import gymcraft
from gymcraft.agents import QLearner
from gymcraft.agents.q_learner import TrainingEpisode
from gymcraft.util.text import count_and_percent

EPISODES = 200
OPTIONS = {"disable_vanilla_ai": True}
SPANS = {"first 5": slice(5), "first 50": slice(50), "last 50": slice(-50, None)}


def row(name: str, episodes: list[TrainingEpisode]) -> str:
    wins = [episode.steps for episode in episodes if episode.success]
    share = count_and_percent(len(wins), len(episodes))
    reward = statistics.fmean(episode.reward for episode in episodes)
    return f"| {name} | {share} | {reward:.1f} | {f'{statistics.median(wins):g}' if wins else ''} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=20, help="how many seeds")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    untrained, trained = [], []
    spans: dict[str, list[TrainingEpisode]] = {name: [] for name in SPANS}
    with gymcraft.make("parkour_mob") as env:
        for seed in range(arguments.first, arguments.first + arguments.count):
            learner = QLearner(seed=seed)
            untrained.append(learner.evaluate(env, OPTIONS))
            training = [learner.train(env, OPTIONS) for _ in range(EPISODES)]
            trained.append(learner.evaluate(env, OPTIONS))
            for name, span in SPANS.items():
                spans[name] += training[span]
            if not trained[-1].success:
                print(f"seed {seed}: {trained[-1]}", flush=True)
    print("| Episodes | Won | Mean reward | Median steps of a win |\n|---|--:|--:|--:|")
    print(row("Untrained, which is random", untrained))
    for name, episodes in spans.items():
        print(row(f"The {name} of training", episodes))
    print(row("Greedy, after training", trained))
    early, late = (sum(episode.success for episode in spans[name]) for name in ("first 50", "last 50"))
    return 0 if late > early and all(episode.success for episode in trained) else 1


if __name__ == "__main__":
    sys.exit(main())
