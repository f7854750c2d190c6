"""Long runs must keep their memory flat, and nothing may be left after `close()` or Ctrl-C.

    python checks/long_runs.py [--scale 0.1] [episodes] [vector] [closing] [commands]

Memory is what is resident after a collection. Its growth counts from the end of the first fifth, in which
caches fill. The part `commands` signals process groups as a terminal does, and so needs Linux or macOS.
"""

import argparse
import contextlib
import itertools
import json
import multiprocessing
import os
import random
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import psutil
from _measuring import GYMCRAFT, MIB, conclude, print_table, resident, serving, within

import gymcraft
from gymcraft.agents import Planner, RandomAgent
from gymcraft.env_server.server import EnvServer
from gymcraft.runs import Setup, TraceWriter, play

EPISODES, VECTOR_STEPS, ROUNDS = 10_000, 10_000_000, 20
MOST_GROWTH = 8.0  # MiB, or 1 KiB an episode
TASKS = (
    "iron_mining", "parkour_mob", "iron_golem_warden", "simple_mob", "chop_tree", "navigate", "open_chest",
    "build", "fight", "obtain", "obtain_diamond", "survive_night",
)  # fmt: skip
PLANNED = ("iron_mining", "parkour_mob", "chop_tree", "navigate", "build", "fight")  # the short ones
RANDOM_STEPS = 12
Rows = Iterator[tuple[list[object], str]]  # each with what is wrong, if anything


def memory_row(name: str, work: str, marks: list[float]) -> tuple[list[object], str]:
    growth = max(marks[1:]) - marks[0]
    row = [name, work, f"{marks[0]:.1f}", f"{marks[-1]:.1f}", f"{growth:+.1f}"]
    return row, f"grew by {growth:.1f} MiB" * (growth > MOST_GROWTH)


def episodes(scale: float) -> Rows:
    """Each has its own seed. Every 10th goes over gRPC, every 20th is traced, every 50th has a new env."""
    fifth, dice, counts, marks = int(EPISODES * scale) // 5, random.Random(0), Counter[str](), []
    with serving(*TASKS) as (server, address, served), tempfile.TemporaryDirectory() as folder:
        local = {task: gymcraft.make(task) for task in TASKS}
        uuids = {each["task"]: each["uuid"] for each in served}
        for seed in range(1, 5 * fifth + 1):
            is_planned = dice.random() < 0.25
            task = dice.choice(PLANNED if is_planned else TASKS)
            agent, limit = (Planner(), None) if is_planned else (RandomAgent(seed), RANDOM_STEPS)
            if seed % 50 == 1:
                local[task].close()
                local[task] = gymcraft.make(task)
            with contextlib.ExitStack() as stack:
                is_remote = seed % 10 == 0
                env = (
                    stack.enter_context(gymcraft.GymCraftEnv(uuids[task], address))
                    if is_remote
                    else local[task]
                )
                watchers = [stack.enter_context(TraceWriter(Path(folder, "run.jsonl")))] * (seed % 20 == 5)
                result = play(env, agent, Setup(task, seed=seed, max_steps=limit), *watchers)
            counts.update(steps=result.steps, ticks=result.ticks, planned=is_planned, remote=is_remote)
            counts["won"] += is_planned and result.success
            if seed % fifth == 0:
                marks.append((resident(), psutil.Process(server.pid).memory_info().rss / MIB))
    assert counts["won"] > 0.9 * counts["planned"], counts
    ours, servers = map(list, zip(*marks, strict=True))
    work = f"{5 * fifth:,} of 12 tasks, {counts['steps']:,} steps, {counts['ticks']:,} ticks"
    yield memory_row(
        "Episodes", f"{work}; the planner won {counts['won']:,} of its {counts['planned']:,}", ours
    )
    yield memory_row("Their gRPC server", f"{counts['remote']:,} of them, each in a new session", servers)


def vector(scale: float) -> Rows:
    worlds, marks, ended = 256, [], 0
    fifth = -(-int(VECTOR_STEPS * scale) // (5 * worlds))
    # Short episodes, so that worlds are generated anew all along.
    envs = gymnasium.make_vec("gymcraft/ObtainDiamond-v0", worlds, threads=2, max_ticks=int(3000 * scale))
    with contextlib.closing(envs):
        envs.reset(seed=0)
        dice, limits = np.random.default_rng(0), envs.single_action_space.nvec
        for _ in range(5):
            for _ in range(fifth):
                _, _, terminated, truncated, _ = envs.step(dice.integers(limits, size=(worlds, len(limits))))
                ended += int((terminated | truncated).sum())
            marks.append(resident())
    assert ended >= worlds
    yield memory_row(
        "Vector env", f"{5 * fifth * worlds:,} steps of ObtainDiamond, {ended:,} episodes", marks
    )


Work = Iterator[Callable[[], object]]


@contextlib.contextmanager
def local_env() -> Work:
    with gymcraft.make("chop_tree") as env:
        yield lambda: play(env, Planner(), Setup("chop_tree"))


@contextlib.contextmanager
def vector_env() -> Work:
    with contextlib.closing(
        gymnasium.make_vec("gymcraft/ChopTree-v0", 16, threads=4, ticks_per_step=50)
    ) as envs:
        envs.reset(seed=0)
        yield lambda: envs.step(envs.action_space.sample())


@contextlib.contextmanager
def client_and_server() -> Work:
    with (
        EnvServer(["iron_mining"]) as server,
        gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as env,
    ):
        yield lambda: play(env, Planner(), Setup("iron_mining"))


def held() -> Counter[str]:
    process = psutil.Process()
    return Counter(
        {
            "Python threads": threading.active_count(),
            "sockets": len(process.net_connections("all")),
            "files": len(process.open_files()),
            "children": len(process.children(recursive=True)),
        }
    )


def closing(scale: float) -> Rows:
    """Everything that was closed is kept alive, so that no collection tidies up in place of `close()`."""
    dice, kept, rounds = random.Random(0), [], max(2, int(ROUNDS * scale))
    things = {
        "In-process env": local_env,
        "Vector env": vector_env,
        "gRPC client and server": client_and_server,
    }
    for (name, opened), way in itertools.product(things.items(), ("close()", "Ctrl-C")):
        before, slowest = held(), 0.0
        for _ in range(rounds):
            with contextlib.suppress(KeyboardInterrupt), opened() as work:
                kept.append(work)
                work()
                delay = dice.uniform(0, 0.1) if way == "Ctrl-C" else 0
                stopped = time.monotonic() + delay
                if way == "Ctrl-C":
                    threading.Timer(delay, signal.raise_signal, [signal.SIGINT]).start()
                    while True:
                        work()
            slowest = max(slowest, time.monotonic() - stopped)
        within(5, lambda before=before: not held() - before)
        left = ", ".join(f"{count} {kind}" for kind, count in (held() - before).items())
        yield [name, f"{way}, {rounds} times", f"{slowest:.2f}", left or "nothing"], left


def has_file(pattern: str) -> Callable[[subprocess.Popen[bytes], Path], object]:
    return lambda _, folder: within(200, lambda: any(each.stat().st_size for each in folder.glob(pattern)))


def has_starting_workers(process: subprocess.Popen[bytes], _: Path) -> object:
    """They are still importing, and so have run none of their own code."""
    children = psutil.Process(process.pid).children
    return within(200, lambda: sum(each.cpu_times().user > 0.15 for each in children()) >= 2)


def has_spoken(process: subprocess.Popen[bytes], _: Path) -> object:
    return process.stdout.readline()


def has_observed(process: subprocess.Popen[bytes], _: Path) -> object:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "", "version": ""}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "observe", "arguments": {}}},
    ):
        process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        process.stdin.flush()
        answer = process.stdout.readline() if "id" in message else b""
    return b"[episode]" in answer


COMMANDS = (
    (
        "run simple_mob --agent random --max-steps 9999999 --trace t.jsonl --json",
        has_file("t.jsonl"),
        "Ctrl-C",
    ),
    ("run iron_mining --trace t.jsonl --json", has_file("t.jsonl"), "Its end"),
    ("serve iron_mining --port 0 --json", has_spoken, "Ctrl-C"),
    ("eval iron_mining --seeds 0-9999 --workers 2 --out out", has_file("out/results.jsonl"), "Ctrl-C"),
    ("eval iron_mining --seeds 0-9999 --workers 2 --out out", has_starting_workers, "Ctrl-C at the start"),
    ("eval iron_mining --seeds 0-19 --workers 2 --out out", has_file("out/results.jsonl"), "Its end"),
    ("sandbox box --port 0 --size 64 --json", has_spoken, "Ctrl-C"),
    ("assist --port 0 --json", has_spoken, "Ctrl-C"),
    ("mcp --trace t.jsonl", has_observed, "Ctrl-C"),
    ("mcp --trace t.jsonl", has_observed, "End of input"),
)


def group_of(leader: int) -> list[psutil.Process]:
    members = []
    for each in psutil.process_iter():
        with contextlib.suppress(OSError, psutil.Error):
            members += [each] * (os.getpgid(each.pid) == leader and each.status() != psutil.STATUS_ZOMBIE)
    return members


def commands(_: float) -> Rows:
    """Threads and sockets end with their process, so only a process, a draft or a traceback can be left."""
    for line, is_ready, way in COMMANDS:
        with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile() as errors:
            folder = Path(name)
            (folder / "temp").mkdir()
            env = {key: value for key, value in os.environ.items() if not key.startswith(("LLM_", "RCON_"))}
            env |= {"GYMCRAFT_HOME": str(folder / "home"), "TMPDIR": str(folder / "temp")}
            env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors}
            command = [*GYMCRAFT, *line.split()]
            with subprocess.Popen(command, cwd=folder, env=env, start_new_session=True, **pipes) as process:
                try:
                    left = [] if is_ready(process, folder) else ["never ready"]
                    began = time.monotonic()
                    if "Ctrl-C" in way:
                        os.killpg(process.pid, signal.SIGINT)
                    elif way == "End of input":
                        process.stdin.close()
                    within(30, lambda: not group_of(process.pid))
                    seconds = time.monotonic() - began
                    left += [f"process {each.name()}" for each in group_of(process.pid)]
                finally:
                    for each in group_of(process.pid):
                        each.kill()
            left += [each.name for each in (*folder.rglob("*.tmp"), *folder.glob("temp/*"))]
            left += [f"exit code {process.returncode}"] * (
                process.returncode not in (0, 130 * ("Ctrl-C" in way))
            )
            errors.seek(0)
            if b"Traceback" in (said := errors.read()):
                left.append(f"a traceback: {said.splitlines()[-1]!r:.200}")
        shown = ", ".join(left)
        yield (
            [f"`{line.split()[0]}`", way, "" if way == "Its end" else f"{seconds:.2f}", shown or "nothing"],
            shown,
        )


TABLES = {
    ("Run", "Work", "MiB after a fifth", "At the end", "Most growth"): (episodes, vector),
    ("What", "Stopped by", "Seconds to stop", "Left"): (closing, commands),
}


def run_part(part: Callable[[float], Rows], scale: float) -> list[tuple[list[object], str]]:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits that it is ignored
    return list(part(scale))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="all, if none is named")
    parser.add_argument("--scale", type=float, default=1.0)
    arguments, problems = parser.parse_args(), []
    parts = {part.__name__: part for each in TABLES.values() for part in each}
    if stray := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {stray.pop()}")
    # Each in a fresh process, so that none inherits another's memory or threads.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        runs = {
            parts[name]: pool.submit(run_part, parts[name], arguments.scale)
            for name in arguments.parts or parts
        }
        for headings, shown in TABLES.items():
            if rows := [row for part in shown if part in runs for row in runs[part].result()]:
                print_table(headings, [cells for cells, _ in rows])
                problems += [f"{cells[0]} ({cells[1]}): {problem}" for cells, problem in rows if problem]
    conclude(problems)


if __name__ == "__main__":
    main()
