"""A sampled profile of the vector env on one thread, as a tree of kernels that includes the inlined ones.

uv run python benchmarks/profile_kernels.py [--env Survival-v0] [--worlds 256] [--resets] [OPTION=VALUE ...]

It needs Linux, with `perf`, `nm` and `llvm-symbolizer`. It compiles the kernels again, with line tables.
Stacks are not sampled, so a kernel that LLVM did not inline is a root of its own, and its time is not counted
in its callers.
"""

import argparse
import ast
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

os.environ["GYMCRAFT_LINE_TABLES"] = "1"

import gymnasium

import gymcraft  # noqa: F401
from gymcraft.jit import linker

SAMPLES_A_SECOND = 2000
TOOLS = ("perf", "nm", "llvm-symbolizer")
HASH = re.compile(r"::h[0-9a-f]{16}")  # at the end of a kernel's symbol


def output_of(*command, text=None):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout.splitlines()


def workload(arguments):
    """A call that steps or resets every world. The actions are random, and drawn beforehand."""
    pairs = (each.partition("=") for each in arguments.options)
    options = {name: ast.literal_eval(value) for name, _, value in pairs}
    env = gymnasium.make_vec(f"gymcraft/{arguments.env}", arguments.worlds, threads=1, **options)
    env.action_space.seed(0)
    actions = itertools.cycle([env.action_space.sample() for _ in range(509)])
    seeds = itertools.count(0, arguments.worlds)
    env.reset(seed=next(seeds))
    env.step(next(actions))
    return (lambda: env.reset(seed=next(seeds))) if arguments.resets else (lambda: env.step(next(actions)))


def sample(call, times, file):
    """Returns the CPU seconds of the calls, and how often each address was seen, with its library."""
    command = ["perf", "record", "-q", "-e", "cpu-clock", "-F", str(SAMPLES_A_SECOND), "-o", file]
    with subprocess.Popen([*command, "-p", str(os.getpid())]) as perf:
        try:
            time.sleep(1)  # for it to attach
            if perf.poll() is not None:
                sys.exit("perf could not attach. See the setting kernel.perf_event_paranoid.")
            started = time.process_time()
            for _ in range(times):
                call()
            seconds = time.process_time() - started
        finally:
            perf.send_signal(signal.SIGINT)
    rows = (line.split(maxsplit=1) for line in output_of("perf", "script", "-i", file, "-F", "ip,dso"))
    return seconds, Counter((int(address, 16), Path(library.strip("()")).name) for address, library in rows)


def kernels_at(addresses, code, file):
    """For each address that lies in this machine code: its kernel, after those that it is inlined into."""
    file.write_bytes(code.object_file)
    rows = (line.split() for line in output_of("nm", "--defined-only", "--print-size", file))
    functions = [(int(row[0], 16), int(row[1], 16), *row[2:]) for row in rows if row[2] in ("t", "T")]
    start = next(code.address_of(name) - offset for offset, _, kind, name in functions if kind == "T")
    end = start + max(offset + size for offset, size, _, _ in functions)
    inside = [each for each in addresses if start <= each < end]
    offsets = "".join(f"{each - start:#x}\n" for each in inside)
    flags = "--inlines", "--output-style=JSON"
    answers = map(json.loads, output_of("llvm-symbolizer", "--obj", file, *flags, text=offsets))
    return {
        address: tuple(HASH.sub("", frame["FunctionName"]) for frame in reversed(answer["Symbol"]))
        for address, answer in zip(inside, answers, strict=True)
    }


def print_tree(shares, nanoseconds, least, parent=()):
    for path, share in shares.most_common():
        if path[:-1] == parent and share >= least:
            print(f"{share * nanoseconds:12,.0f}{share:8.1%}  {'  ' * len(parent)}{path[-1]}")
            print_tree(shares, nanoseconds, least, path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("options", nargs="*", metavar="OPTION=VALUE", help="for make_vec, as Python literals")
    parser.add_argument("--env", default="ObtainDiamond-v0")
    parser.add_argument("--worlds", type=int, default=256)
    parser.add_argument("--calls", type=int, help="by default a game day of steps, or 20 resets")
    parser.add_argument("--resets", action="store_true", help="profile resets, and not steps")
    parser.add_argument("--least", type=float, default=1, help="the least percentage that is shown")
    arguments = parser.parse_args()
    if absent := [each for each in TOOLS if not shutil.which(each)]:
        sys.exit(f"This benchmark needs {' and '.join(absent)}.")
    calls = arguments.calls or (20 if arguments.resets else 24_000)

    with tempfile.TemporaryDirectory() as folder:
        seconds, samples = sample(workload(arguments), calls, Path(folder, "samples"))
        paths = {}
        for code in linker.loaded.values():
            paths |= kernels_at({address for address, _ in samples}, code, Path(folder, "code.o"))
    shares, total = Counter(), samples.total()
    for (address, library), count in samples.items():
        path = paths.get(address, (library,))
        shares.update({path[: depth + 1]: count / total for depth in range(len(path))})

    nanoseconds = seconds / calls / arguments.worlds * 1e9
    print(f"{nanoseconds:12,.0f} ns of CPU time for one world's {'reset' if arguments.resets else 'step'}")
    print_tree(shares, nanoseconds, arguments.least / 100)


if __name__ == "__main__":
    main()
