"""What mineflayer bots cost a sandbox of the default size. Needs Node. Exits with 1 if a target is missed.

    uv run python benchmarks/game_clients.py [--bots 16] [--seconds 60]

The start counts from launching both `gymcraft sandbox` on a new world and Node, to the first bot's spawn.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import mineflayer, node_peer

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect

MAX_START_SECONDS, STARTS = 5.0, 5
SANDBOX = (
    sys.executable,
    "-m",
    "gymcraft",
    "sandbox",
    "--port",
    "0",
    "--java-port",
    "0",
    "--seed",
    "1",
    "--json",
)


class Setup:
    def __init__(self, folder: Path, server: subprocess.Popen[str], node: subprocess.Popen[str]) -> None:
        self.folder, self.server, self._node = folder, psutil.Process(server.pid), node
        self._port = json.loads(server.stdout.readline())["java"].rpartition(":")[2]

    def add_bots(self, names: list[str]) -> None:
        for name in names:
            print(self._port, name, file=self._node.stdin, flush=True)
        for _ in names:
            if (line := self._node.stdout.readline().strip()) != "spawned":
                sys.exit(f"a bot did not spawn: {line}")

    def cpu_seconds(self) -> float:
        return sum(self.server.cpu_times()[:2])


@contextmanager
def started() -> Iterator[Setup]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    program = [shutil.which("node"), Path(__file__).with_name("wandering_bots.js")]
    modules = {"NODE_PATH": str(mineflayer.HOME / "node_modules")}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen([*SANDBOX, folder], **pipes) as server,
        subprocess.Popen(program, env=os.environ | modules, **pipes) as node,
    ):
        try:
            yield Setup(Path(folder), server, node)
        finally:
            server.kill()
            node.kill()


def start_seconds() -> float:
    began = time.monotonic()
    with started() as setup:
        setup.add_bots(["Bot0"])
        return time.monotonic() - began


def crowd(bots: int, seconds: float) -> bool:
    with started() as setup, closing(connect(GameFolder(setup.folder))) as game:

        def measure(name: str, joining: list[str], pause: float) -> bool:
            def ticks() -> int:
                return int(game.commands.query("time query gametime").split()[-1])

            first, cpu, began = ticks(), setup.cpu_seconds(), time.monotonic()
            setup.add_bots(joining)
            time.sleep(pause)
            passed, wall = ticks() - first, time.monotonic() - began
            share = (setup.cpu_seconds() - cpu) / wall
            print(f"{name}, {wall:.0f} s: {passed / wall:.1f} ticks a second, {share:.0%} of a core")
            return share < 1 and passed / wall > 19.5

        has_joined = measure(f"{bots} bots join at once", [f"Bot{number}" for number in range(bots)], 10)
        has_played = measure("they run and dig", [], seconds)
        online = int(game.commands.query("list").split()[2]) - 1  # without Steve
        log = (setup.folder / "logs" / "latest.log").read_text("utf-8")
        memory = setup.server.memory_info().rss >> 20
        print(f"{online} are still online, {log.count(' moved ')} moves were pulled back, {memory} MiB")
        return has_joined and has_played and online == bots


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    if problem := node_peer.install(mineflayer.HOME, mineflayer.PACKAGES):
        sys.exit(problem)
    start_seconds()  # fills the cache of compiled code
    starts = [start_seconds() for _ in range(STARTS)]
    print(f"start to a spawned bot: {statistics.median(starts):.1f} s, and at most {max(starts):.1f} s")
    sys.exit(not (crowd(args.bots, args.seconds) and max(starts) < MAX_START_SECONDS))


if __name__ == "__main__":
    main()
