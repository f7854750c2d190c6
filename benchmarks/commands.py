"""Times the largest `fill` and `clone` that the game allows. Exits with 1 if one takes a tick or more.

uv run python benchmarks/commands.py
"""

import statistics
import sys
import time

import gymcraft
from gymcraft.commands import Console

TICK = 0.05
BOX = "0 40 0 31 71 31"  # 32,768 blocks, across the surface
FORMS = {
    **{f"fill with {block}": f"fill {BOX} {block}" for block in ("glass", "water", "sand", "oak_fence")},
    "fill ... replace #tag": f"fill {BOX} air replace #base_stone_overworld",
    "clone": f"clone {BOX} -40 40 -40",
}


def seconds(env, command, seed):
    env.reset(seed=seed, options={"size": 256})
    console, started = Console(env.level), time.perf_counter()
    outcome = console.run(command)
    assert outcome.ok, outcome
    return time.perf_counter() - started


def main():
    env, slowest = gymcraft.make("chop_tree"), 0
    seconds(env, FORMS["clone"], 0)  # loads the kernels
    for name, command in FORMS.items():
        median = statistics.median(seconds(env, command, seed) for seed in range(9))
        print(f"{name:24}{1000 * median:6.1f} ms", flush=True)
        slowest = max(slowest, median)
    return int(slowest >= TICK)


if __name__ == "__main__":
    sys.exit(main())
