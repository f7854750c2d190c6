"""Ten times the usual world, batch, trace and sweep cost in proportion, and limits refuse quickly.

    python checks/tenfold_runs.py [--scale 0.2] [growth] [limits]

Time is this process's CPU time, as the mean of up to three runs. Memory is the peak of what Python and NumPy
allocate in one more run, by tracemalloc. `--scale` shrinks all but the world.
"""

import argparse
import contextlib
import functools
import gc
import json
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import gymnasium
from _measuring import MIB, conclude, print_table

import gymcraft
from gymcraft import type_info as ids
from gymcraft.agents import Planner, RandomAgent
from gymcraft.agents.body import action
from gymcraft.cli.commands.evaluate_sweep import read_seeds, run_sweep
from gymcraft.env_server.server import EnvServer
from gymcraft.llm import ActionDslParser
from gymcraft.rules import vanilla
from gymcraft.runs import Setup, TraceWriter, play, read_trace, replay
from gymcraft.runs.agent_specs import EpisodeLimits
from gymcraft.runs.camera import EpisodeCamera, Recording
from gymcraft.runs.exporting import replayed_conversations
from gymcraft.runs.gif import GifWriter
from gymcraft.runs.reflexion import play_trials
from gymcraft.runs.replay_page import ReplayPage
from gymcraft.runs.replaying import fork
from gymcraft.runs.sweep.folder import ResultRow, SweepConfig, open_folder
from gymcraft.runs.sweep.planning import Sweep
from gymcraft.runs.sweep.report import write_report
from gymcraft.tasks.registry import find_task

MOST_TIME, MOST_MEMORY = 15, 12  # times the usual; what is over 10 allows for noise and for caches
QUICK = 1.0  # seconds of CPU time, for a refusal
LONGEST_MESSAGE = 300
ENDLESS = "simple_mob"
Work = Callable[[], object]


def world_jobs(width: int, _: Path) -> Iterator[tuple[str, Work]]:
    options = {"size": width}
    setup = Setup("obtain_diamond", options=options, max_steps=30)
    yield "Make, generate, plan 30 steps", lambda: play(gymcraft.make(setup.task), Planner(), setup)
    env = gymcraft.make(setup.task)
    env.reset(seed=0, options=options)
    yield "Snapshot, restore, hash", lambda: (env.restore(env.snapshot()), env.state_hash())


def batch_jobs(worlds: int, _: Path) -> Iterator[tuple[str, Work]]:
    def work() -> None:
        with contextlib.closing(gymnasium.make_vec("gymcraft/ChopTree-v0", worlds, threads=1)) as envs:
            envs.reset(seed=0)
            envs.action_space.seed(0)
            for _ in range(100):
                envs.step(envs.action_space.sample())

    yield "Make, reset, 100 steps", work


def trace_jobs(steps: int, folder: Path) -> Iterator[tuple[str, Work]]:
    env, path = gymcraft.make(ENDLESS), folder / "run.jsonl"

    def write() -> None:
        with TraceWriter(path) as writer:
            assert play(env, RandomAgent(), Setup(ENDLESS, max_steps=steps), writer).steps == steps

    def show(watcher: Callable[[EpisodeCamera], Callable]) -> None:
        camera = EpisodeCamera(find_task(ENDLESS), "eyes")
        replay(camera.env, trace, camera, watcher(camera))

    yield "Play and write", write
    yield "Read", lambda: read_trace(path)
    trace = read_trace(path)
    yield "Replay", lambda: replay(env, trace)
    yield (
        "Fork at the end",
        lambda: fork(env, trace, steps, RandomAgent(), replace(trace.setup, max_steps=steps + 1)),
    )
    yield "Export", lambda: list(replayed_conversations(env, trace, "Play."))
    page = ReplayPage(trace)
    yield "Page", lambda: (show(lambda camera: page.watcher(camera, "Play.")), page.render())
    yield "GIF", lambda: show(lambda camera: Recording(camera, GifWriter(folder / "run.gif")))


def sweep_jobs(episodes: int, path: Path) -> Iterator[tuple[str, Work]]:
    result = play(gymcraft.make("iron_mining"), Planner(), Setup("iron_mining"))
    rows = [
        ResultRow(**vars(result), task="iron_mining", agent="planner", seed=seed) for seed in range(episodes)
    ]
    with open_folder(path) as folder:
        folder.save_config(SweepConfig())
        folder.rows = {row.key: row for row in rows}
        folder.sort_files()

    def work() -> None:
        with open_folder(path) as folder:
            assert len(folder.rows) == episodes
            folder.sort_files()
            write_report(folder)

    yield "Open, sort, report", work


def cost(work: Work) -> tuple[float, float]:
    gc.freeze()  # or a job is charged for a collection that goes over all that was made before it
    times = []
    while len(times) < 3 and sum(times) < 5:
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return sum(times) / len(times), peak / MIB  # the least would favour a short job, which runs more often


def growth(scale: float) -> Iterator[str]:
    def tenfold(usual: int) -> tuple[int, int]:
        return (scaled := max(1, int(usual * scale))), 10 * scaled

    rows = []
    for name, jobs, sizes in (
        ("World, {} and {} wide", world_jobs, (64, 202)),
        ("Batch, {} and {} worlds", batch_jobs, tenfold(64)),
        ("Trace, {} and {} steps", trace_jobs, tenfold(200)),
        ("Sweep, {} and {} episodes", sweep_jobs, tenfold(1000)),
    ):
        costs = []
        for size in (sizes[0], *sizes):  # the first round compiles, and fills caches
            with tempfile.TemporaryDirectory() as folder:
                costs.append({job: cost(work) if costs else work() for job, work in jobs(size, Path(folder))})
        for job, (seconds, memory) in costs[1].items():
            more_seconds, more_memory = costs[2][job]
            slower, larger = more_seconds / seconds, more_memory / memory
            times, memories = f"{seconds:.3f}, {more_seconds:.3f}", f"{memory:.1f}, {more_memory:.1f}"
            rows.append([name.format(*sizes), job, times, f"{slower:.1f}", memories, f"{larger:.1f}"])
            if slower > MOST_TIME or larger > MOST_MEMORY:
                yield f"{rows[-1][0]}: {job} takes {slower:.1f} times the time, {larger:.1f} times the memory"
    print_table(("Job", "Work", "Seconds", "Times", "MiB", "Times"), rows)


def past_limits(remote: gymcraft.GymCraftEnv, folder: Path) -> dict[str, tuple[Work, str]]:
    """By name: the first input past a limit, or one far past it, and what its refusal must say."""
    env, parse = gymcraft.make(ENDLESS), ActionDslParser().parse
    batch = functools.partial(gymnasium.make_vec, "gymcraft/ChopTree-v0")
    noop, items = action(ids.ACTION_NOOP), [each.name for each in vanilla().items][1:256]

    def step(*actions: ids.Action, env: gymcraft.ProtocolEnv = env) -> Work:
        return lambda: json.dumps(env.step({"actions": actions})[4]["action_state"])

    def act(component_id: str, **fields: object) -> Work:
        refused = step(action(component_id, **fields))
        return lambda: json.loads(refused())["details"]["actions"][0]["details"].get("problem")

    def reply(block: str) -> Work:
        return lambda: parse(f"```gymcraft-action\n{block}\n```")

    def trace(name: str, text: str) -> Work:
        (folder / name).write_text(text, "utf-8")
        return lambda: read_trace(folder / name)

    return {
        "1,024 actions": (step(*[noop] * 1025), "at most 1024"),
        "1,024 actions, over gRPC": (step(*[noop] * 20_000, env=remote), "at most 1024"),
        "x and z": (act(ids.ACTION_MOVE_TO, x=30_000_001), "30000000"),
        "y": (act(ids.ACTION_MOVE_TO, y=2049), "2048"),
        "256 moves": (act(ids.ACTION_MOVE_MENU_ITEM, session_id=1, moves=[{"count": 1}] * 257), "256"),
        "2,048 ids": (act(ids.ACTION_UPDATE_INTERESTING_BLOCKS, add_block_ids=["dirt"] * 2049), "2048"),
        "An id's length": (act(ids.ACTION_UPDATE_INTERESTING_BLOCKS, add_block_ids=["x" * 513]), "512"),
        "A block's text": (act(ids.ACTION_SET_BLOCK, block="x" * 32_501), "32500"),
        "A chat message": (act(ids.ACTION_SEND_CHAT, message="😀" * 129), "256"),
        "A request": (step(action(ids.ACTION_SEND_CHAT, message="x" * 4 * MIB), env=remote), "4194304"),
        "A seed": (lambda: env.reset(seed=2**31), "2147483647"),
        "10,000 commands": (lambda: env.reset(options={"commands": ["seed"] * 10_001}), "10000"),
        "A world's width": (lambda: batch(size=257), "256"),
        "A picture of `render`": (lambda: env.render(width=100_000, height=100_000), "100000"),
        "A server's environments": (lambda: EnvServer([ENDLESS], copies=1025), "1024"),
        "`num_envs`": (lambda: batch(65_537), "65536"),
        "`threads`": (lambda: batch(threads=257), "256"),
        "`ticks_per_step`": (lambda: batch(ticks_per_step=1201), "1200"),
        "`break_speed`": (lambda: batch(break_speed=10_001), "10000"),
        "`view_radius`": (lambda: batch(view_radius=16), "15"),
        "`picture_size`": (lambda: batch(picture_size=2049), "2048"),
        "A vocabulary": (lambda: batch(items=items), "255"),
        "Memory for worlds": (lambda: batch(65_536, size=256), "GB"),
        "Memory for pictures": (lambda: batch(4096, pixels=True, depth=True, picture_size=2048), "GB"),
        "A reply": (lambda: parse("x" * 2_000_001), "2000000"),
        "A reply's block": (reply("/noop\n" * 16_667), "100000"),
        "`/timeout`": (reply("/timeout 61\n/noop"), "60"),
        "A trace's line": (trace("long.jsonl", "x" * 2**25), "longer than"),
        "A trace's nesting": (trace("deep.jsonl", "[" * 1_000_000 + "\n"), "not a trace"),
        "No trials": (lambda: play_trials(env, Planner(), Setup(ENDLESS), trials=0), "at least 1"),
        "A sweep's episodes": (lambda: read_seeds("0-100000", None), "100,000"),
        "A sweep's workers": (
            lambda: run_sweep(Sweep([], {}, [], EpisodeLimits()), folder, 257, None, None, 0, True),
            "at most",
        ),
    }


def limits(_: float) -> Iterator[str]:
    rows, slowest = [], 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        EnvServer([ENDLESS]) as server,
        gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as remote,
    ):
        gymnasium.make("gymcraft/ChopTree-v0").reset()  # compiling is no part of a refusal
        gymcraft.make(ENDLESS).render()
        for name, (attempt, due) in past_limits(remote, Path(folder)).items():
            began = time.process_time()
            try:
                said = str(attempt())  # an action is refused in-band
            except gymcraft.GymCraftError as error:
                said = str(error).replace(folder, "...")
            except Exception as error:
                said = f"a crash: {type(error).__name__}"
            seconds = time.process_time() - began
            slowest = max(slowest, seconds)
            rows.append([name, f"{seconds:.3f}", said[:110]])
            if due not in said or len(said) > LONGEST_MESSAGE or "\n" in said or seconds > QUICK:
                yield f"{name}: after {seconds:.1f} s, {said[:LONGEST_MESSAGE]!r}"
    print_table(("Past the limit of", "Seconds", "Answer"), rows)
    print(f"{len(rows)} limits; the slowest refusal took {slowest:.2f} s.")


def main() -> None:
    parts = {"growth": growth, "limits": limits}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="both, if none is named")
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    if stray := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {stray.pop()}")
    conclude([problem for name in arguments.parts or parts for problem in parts[name](arguments.scale)])


if __name__ == "__main__":
    main()
