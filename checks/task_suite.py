"""Prints a Markdown table of the success rates of the planner, the random agent and the blind agent.

It plays every task but `survival`, which has a score instead, and the blind agent plays each at every tier.
Fails if the planner misses a target. The random agent is stopped after --random-steps, to keep this short.
The timed task is played in one process, with the workers idle; other work on the machine lowers its figure.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import Any, NamedTuple

import gymcraft
from gymcraft.agents import Planner
from gymcraft.agents.text.tiers import TIERS
from gymcraft.runs import Result, Setup, play
from gymcraft.runs.agent_specs import AgentSpec, EpisodeLimits
from gymcraft.tasks.registry import find_task
from gymcraft.util.text import percent

TIMED_TASK, TICKS_A_SECOND = "obtain_diamond", 20_000


class Row(NamedTuple):
    task: str
    target: float = 0.0  # the share of seeds that the planner must win
    item: str | None = None
    agents: int = 1

    @property
    def options(self) -> dict[str, Any]:
        if self.agents > 1:
            return {"agents": self.agents}
        return {"item": self.item} if self.item else {}

    @property
    def label(self) -> str:
        if self.agents > 1:
            return f"`{self.task}` with {self.agents} agents"
        return f"`{self.task}` with `item={self.item}`" if self.item else f"`{self.task}`"


ROWS = [
    Row("iron_mining", 1.0),
    Row("parkour_mob"),
    Row("iron_golem_warden", 1e-9),  # any win
    Row("chop_tree", 0.95),
    Row("navigate", 0.95),
    Row("open_chest", 0.95),
    Row("build", 0.95),
    *(Row("obtain", 0.95, item) for item in ("furnace", "torch", "glass", "bucket", "iron_pickaxe")),
    Row("obtain_diamond", 0.9),
    Row("fight"),
    Row("survive_night"),
]
TEAM_ROWS = [
    *(Row(task, 0.9, agents=count) for task in ("co_build", "co_craft") for count in (2, 4, 8)),
    Row("duel", agents=2),
]


@cache
def environment(task: str) -> gymcraft.ProtocolEnv:
    """One for each task in a process. A short episode first loads the kernels, so that no timing has that."""
    env = gymcraft.make(task)
    play(env, Planner(), Setup(task, seed=-1, max_steps=50))
    return env


def episode(row: Row, spec: AgentSpec, max_steps: int | None, seed: int) -> tuple[Result, float]:
    """The result and the seconds, reset included."""
    setup = spec.setup(find_task(row.task), seed, row.options, EpisodeLimits(max_steps=max_steps))
    env, start = environment(row.task), time.perf_counter()
    with spec.create_agents(setup) as agents:
        result = spec.play(env, agents, setup)
    return result, time.perf_counter() - start


def report(
    row: Row, seeds: range, few_seeds: range, random_steps: int, pool: ProcessPoolExecutor
) -> Iterator[str]:
    """Prints the row, and yields the targets that it misses."""

    def rate(spec: AgentSpec, max_steps: int | None = None) -> str:
        played = pool.map(partial(episode, row, spec, max_steps), few_seeds)
        return percent(sum(result.success for result, _ in played) / len(few_seeds))

    plan = partial(episode, row, AgentSpec("planner"), None)
    results, seconds = zip(*(map if row.task == TIMED_TASK else pool.map)(plan, seeds), strict=True)
    wins, steps = sum(each.success for each in results), statistics.median(each.steps for each in results)
    cells = [row.label, percent(wins / len(seeds)), f"{steps:.0f}", rate(AgentSpec("random"), random_steps)]
    cells += [rate(AgentSpec("blind", tier=tier)) for tier in TIERS]
    print(f"| {' | '.join(cells)} |", flush=True)
    for seed, result in zip(seeds, results, strict=True):
        if not result.success:
            print(f"{row.label} seed {seed}: {result.reason} {result.message}", file=sys.stderr)
    if wins < row.target * len(seeds):
        yield f"{row.label}: {wins} of {len(seeds)}"
    if row.task == TIMED_TASK:
        speed = sum(each.ticks for each in results) / sum(seconds)
        print(f"{row.label}: {speed:,.0f} ticks a second", file=sys.stderr)
        if speed < TICKS_A_SECOND:
            yield f"{row.label}: under {TICKS_A_SECOND:,} ticks a second"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    names = list(dict.fromkeys(row.task for row in (*ROWS, *TEAM_ROWS)))
    parser.add_argument("--tasks", nargs="+", choices=names, default=names, metavar="TASK")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100, help="how many seeds")
    parser.add_argument(
        "--few", type=int, default=20, help="how many of them the random and blind agents play"
    )
    parser.add_argument("--workers", type=int, default=2, help="how many processes")
    parser.add_argument("--random-steps", type=int, default=200, help="the most that the random agent gets")
    arguments = parser.parse_args()
    if min(arguments.count, arguments.few, arguments.workers, arguments.random_steps) < 1:
        parser.error("--count, --few, --workers and --random-steps must be at least 1")
    seeds = range(arguments.first, arguments.first + arguments.count)
    columns = ["Planner", "Planner's median steps", "Random", *(f"Blind, `{tier}`" for tier in TIERS)]
    print(f"| Task | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    with ProcessPoolExecutor(arguments.workers) as pool:
        rows = [row for row in (*ROWS, *TEAM_ROWS) if row.task in arguments.tasks]
        few = seeds[: arguments.few]
        missed = [miss for row in rows for miss in report(row, seeds, few, arguments.random_steps, pool)]
    for miss in missed:
        print(f"missed: {miss}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
