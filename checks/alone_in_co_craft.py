"""No agent may win co_craft while its partner stands still: `python checks/alone_in_co_craft.py`.

Each of the two is played by the planner that asks for help, by one that tries to get the pickaxe by itself,
and by the random agent.
"""

import argparse
import sys

import gymcraft
from gymcraft.agents import Game, Planner, RandomAgent, Turns
from gymcraft.runs import Setup, play_team

PLAYERS = {
    "the planner": lambda seed: Planner(),
    "the planner that asks nobody": lambda seed: Planner("stone_pickaxe"),
    "the random agent": RandomAgent,
}


def idle(game: Game) -> Turns:
    yield from ()
    return "stands still"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100, help="how many seeds")
    seeds, all_wins = range(parser.parse_args().count), 0
    with gymcraft.make("co_craft") as env:
        for name, create in PLAYERS.items():
            for number in range(2):
                teams = ([create(seed) if at == number else idle for at in range(2)] for seed in seeds)
                results = [
                    play_team(env, team, Setup("co_craft", seed=seed))
                    for seed, team in zip(seeds, teams, strict=True)
                ]
                all_wins += (wins := sum(result.success for result in results))
                print(f"{name} as agent_{number}: {wins} of {len(seeds)}", flush=True)
    return 1 if all_wins or not seeds else 0


if __name__ == "__main__":
    sys.exit(main())
