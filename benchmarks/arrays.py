"""Measures the array interface beside Craftax and Crafter. Exits with 1 if a target is missed.

uv run --group bench python benchmarks/arrays.py
"""

import itertools
import statistics
import subprocess
import sys
import time

import gymnasium
import psutil
from peers import craftax_batch, craftax_single, crafter_calls

import gymcraft  # noqa: F401

ENV = "gymcraft/ObtainDiamond-v0"
DAY = 24_000  # ticks, and the longest episode
TURNS = 24


def stepper(env):
    """Random actions, drawn beforehand. A single env is reset when it ends, as a batch resets itself."""
    is_single = isinstance(env, gymnasium.Env)
    env.action_space.seed(0)
    actions = itertools.cycle([env.action_space.sample() for _ in range(509)])
    env.reset(seed=0)

    def step():
        _, _, terminated, truncated, _ = env.step(next(actions))
        if is_single and (terminated or truncated):
            env.reset()

    return step


def seconds(call, times):
    started = time.perf_counter()
    resets = sum(call() or 0 for _ in range(times))
    return time.perf_counter() - started - resets


def race(ours, worlds, steps, peer, peer_steps_a_call, peer_calls):
    """Steps a second of each over the whole race. They take turns, so that a busy moment hits both."""
    ours(), peer()
    turns = [(seconds(ours, steps // TURNS), seconds(peer, peer_calls)) for _ in range(TURNS)]
    our_time, peer_time = map(sum, zip(*turns, strict=True))
    return worlds * steps / our_time, TURNS * peer_calls * peer_steps_a_call / peer_time


def scaling():
    """Over the first 1,200 ticks of the day, after 200 in which the animals set out."""
    print("\nworlds   one thread   two threads")
    for worlds in (1, 4, 16, 64, 256, 1024, 2560):
        rates = []
        for threads in (1, 2)[:worlds]:
            envs = gymnasium.make_vec(ENV, worlds, threads=threads)
            step = stepper(envs)
            seconds(step, 200)
            rates.append(worlds * 200 / statistics.median(seconds(step, 200) for _ in range(5)))
            envs.close()
        print(f"{worlds:6,}" + "".join(f"{rate:13,.0f}" for rate in rates), flush=True)


def memory():
    """The megabytes of a whole process after a day in 256 worlds."""
    step = stepper(gymnasium.make_vec(ENV, 256))
    seconds(step, DAY)
    print(psutil.Process().memory_info().rss / 1e6)


def main():
    batch = stepper(gymnasium.make_vec(ENV, 256))
    single, drawn = stepper(gymnasium.make(ENV)), stepper(gymnasium.make(ENV, pixels=True))
    races = [
        ("256 worlds / Craftax, 1,024 in scan", race(batch, 256, 2 * DAY, *craftax_batch(1024, 10), 1), 25),
        ("single env / Craftax, one world", race(single, 1, 10 * DAY, craftax_single(), 1, 400), 15),
        ("64x64 pixels / Crafter", race(drawn, 1, 2 * DAY, crafter_calls()[0], 1, 200), 4),
    ]
    missed = False
    for name, (ours, peer), target in races:
        missed |= ours < target * peer
        verdict = "ok" if ours >= target * peer else "MISSED"
        print(
            f"{name:38}{ours:9,.0f} /{peer:7,.0f} a second ={ours / peer:6.1f}   target {target:<3}{verdict}"
        )
    megabytes = float(subprocess.check_output([sys.executable, __file__, "memory"]))
    print(
        f"256 worlds take {megabytes:.0f} MB   target 500 {'ok' if megabytes <= 500 else 'MISSED'}",
        flush=True,
    )
    scaling()
    return int(missed or megabytes > 500)


if __name__ == "__main__":
    sys.exit(memory() if sys.argv[1:] == ["memory"] else main())
