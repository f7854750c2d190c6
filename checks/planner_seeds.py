"""Plays shuffled iron_mining arenas with the planner, in-process and over gRPC.

Fails unless every seed earns the full reward, with the same steps and results both ways.
"""

import argparse
import statistics
import sys

import gymcraft
from gymcraft.agents import Planner
from gymcraft.client import GymCraftEnv
from gymcraft.env_server.server import EnvServer
from gymcraft.runs import Result, Setup, play
from gymcraft.runs.records import TraceRecord

TASK, GOAL, FULL_REWARD = "iron_mining", "raw_iron", 16


def episode(env: gymcraft.ProtocolEnv, seed: int) -> tuple[Result, list[TraceRecord]]:
    records: list[TraceRecord] = []
    return play(
        env, Planner(GOAL), Setup(TASK, seed=seed, options={"shuffle": True}), records.append
    ), records


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many seeds")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    solved, equal, steps = 0, 0, []
    with (
        gymcraft.make(TASK) as local,
        EnvServer([TASK]) as server,
        GymCraftEnv(server.envs[0].uuid, server.address) as remote,
    ):
        for seed in range(arguments.first, arguments.first + arguments.count):
            result, records = episode(local, seed)
            won, same = result.success and result.reward == FULL_REWARD, episode(remote, seed)[1] == records
            solved, equal = solved + won, equal + same
            steps.append(result.steps)
            if not (won and same):
                print(f"seed {seed}: {result}{'' if same else '; it went otherwise over gRPC'}")
    print(f"reward {FULL_REWARD} on {solved} of {len(steps)} seeds; the same over gRPC on {equal}")
    print(f"steps: median {statistics.median(steps):g}, most {max(steps)}")
    return 0 if solved == equal == len(steps) else 1


if __name__ == "__main__":
    sys.exit(main())
