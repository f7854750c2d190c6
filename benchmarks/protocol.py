"""Measures the protocol's speed beside Crafter, and the cost of starting. Exits with 1 if a target is missed.

uv run --group bench python benchmarks/protocol.py
"""

import contextlib
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import psutil
from peers import crafter_calls

import gymcraft
from gymcraft.agents import Planner
from gymcraft.llm import ActionDslParser, encode_action_batch
from gymcraft.runs import Setup, play

ROUNDS, ROUND_SECONDS = 60, 0.1


def batch(*lines):
    return encode_action_batch(
        ActionDslParser().parse("\n".join(["```gymcraft-action", *lines, "```"])).batch
    )


def stepper(env):
    """Random one-tick moves in the yard, with all 8 observations filled: a menu, watched blocks and chat."""
    rng = random.Random(0)
    moves = itertools.cycle(
        [
            batch(f"/step_move 1 0 {rng.uniform(-40, 40)} {str(rng.random() < 0.1).lower()}")
            for _ in range(997)
        ]
    )
    opening = batch(
        "/open_menu self", "/update_interesting_blocks add oak_log stone chest", "/send_chat hello"
    )

    def reset():
        env.reset(seed=0)
        assert len(env.step(opening)[0]) == 1 + 8

    def step():
        _, _, terminated, _, _ = env.step(next(moves))
        if terminated:  # it has drowned in the pond, and a dead agent's steps would be cheaper
            reset()

    reset()
    return step


def resetter(task, **options):
    env, seeds = gymcraft.make(task), itertools.count()
    return lambda: env.reset(seed=next(seeds), options=options)


def planner_speed():
    """Game ticks a second while the planner plays obtain_diamond, with its thinking and the resets."""
    env = gymcraft.make("obtain_diamond")
    play(env, Planner(), Setup("obtain_diamond", seed=0))  # fills its caches
    started = time.perf_counter()
    ticks = sum(play(env, Planner(), Setup("obtain_diamond", seed=seed)).ticks for seed in range(20))
    return ticks / (time.perf_counter() - started)


def serve_empty():
    answer = {"Call": grpc.unary_unary_rpc_method_handler(lambda request, context: b"")}
    server = grpc.server(ThreadPoolExecutor(9), [grpc.method_handlers_generic_handler("Empty", answer)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    print(json.dumps({"address": f"127.0.0.1:{port}"}), flush=True)
    server.wait_for_termination()


@contextlib.contextmanager
def served(*arguments):
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()


def rate(call):
    count, started = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - started) < ROUND_SECONDS:
        result = call()
        started += result if isinstance(result, float) else 0
        count += 1
    return count / elapsed


def race(ours, peer):
    """Calls per second of each, and their ratio. They take short turns, so that a busy moment hits both."""
    ours(), peer()
    rounds = [(rate(ours), rate(peer)) for _ in range(ROUNDS)]
    return *map(statistics.median, zip(*rounds, strict=True)), statistics.median(a / b for a, b in rounds)


def whole_run(cache):
    """The seconds and the peak megabytes of `gymcraft run iron_mining`, from start to exit."""
    # The peers bring SciPy, which a default install lacks and Numba would load.
    program = "import sys; sys.modules['scipy'] = None; from gymcraft.cli import main; main()"
    command = [sys.executable, "-c", program, "run", "iron_mining"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(command, env={**os.environ, "GYMCRAFT_CACHE": cache}, **quiet)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 1e6


def main():
    with tempfile.TemporaryDirectory() as cache:
        first, *later = (whole_run(cache) for _ in range(6))
    crafter_step, crafter_reset = crafter_calls()
    with (
        served("-m", "gymcraft", "serve", "simple_mob", "--port", "0", "--json") as ours,
        served(__file__, "empty") as empty,
        gymcraft.GymCraftEnv(ours["envs"][0]["uuid"], ours["address"]) as remote,
        grpc.insecure_channel(empty["address"]) as channel,
    ):
        empty_call = channel.unary_unary("/Empty/Call")
        races = [
            ("in-process step / Crafter step", race(stepper(gymcraft.make("simple_mob")), crafter_step), 10),
            ("arena reset / Crafter reset", race(resetter("iron_mining", shuffle=True), crafter_reset), 100),
            ("terrain reset / Crafter reset", race(resetter("obtain_diamond"), crafter_reset), 10),
            ("gRPC step / empty gRPC call", race(stepper(remote), lambda: empty_call(b"")), 0.6),
        ]
    for name, (ours, peer, _), _ in races:
        print(f"{name:34}{ours:10,.0f} /{peer:8,.1f} a second")

    checks = [(name, ratio, ">=", target) for name, (_, _, ratio), target in races]
    checks += [
        ("planner, ticks a second", planner_speed(), ">=", 20_000),
        ("first run, seconds", first[0], "<", 45),
        ("later run, seconds", statistics.median(seconds for seconds, _ in later), "<", 2),
        ("first run, MB", first[1], "<", 250),
        ("later run, MB", max(memory for _, memory in later), "<", 250),
    ]
    missed = False
    for name, value, sign, target in checks:
        holds = value >= target if sign == ">=" else value < target
        missed |= not holds
        print(f"{name:34}{value:10.2f}   target {sign} {target:<6}{'ok' if holds else 'MISSED'}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(serve_empty() if sys.argv[1:] == ["empty"] else main())
