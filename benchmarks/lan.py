"""What the assistant costs in a LAN world: its CPU while idle, and the grey lines that the host sees.

The world is the tests' scripted server in front of a sandbox, so this needs Node and `../shared`.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.assisting import Chatter, assistant_on, obliging, until
from support.chat_server import chat_server
from support.lan_world import LanWorld, single_player_sandbox

from gymcraft.assistant.in_game.listener import Listener

IDLE_SECONDS, PACKETS_PER_TICK = 30, 10
MAX_IDLE_SHARE = 0.02
HOUSE = "; ".join(f"fill ~3 ~{y} ~3 ~9 ~{y} ~9 oak_planks outline" for y in range(10, 15))
REQUESTS = {
    "One `give`": "run give @s diamond 64",
    "A house": f"run {HOUSE}",
    "Its undo": "undo",
    "A village": "run place structure village_plains 0 64 24",
}


def idle_share(box, world):
    """The whole of `gymcraft assist`, while the server sends what a game does to a bot near some mobs."""
    command = [sys.executable, "-m", "gymcraft", "assist", "--server", str(box.folder), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            process.stdout.readline()
            [guest] = until(world.playing)
            time.sleep(5)
            watched = psutil.Process(process.pid)
            used, began = sum(watched.cpu_times()[:2]), time.monotonic()
            move = ["rel_entity_move", {"entityId": 1, "dX": 1, "dY": 0, "dZ": 1, "onGround": True}]
            while (elapsed := time.monotonic() - began) < IDLE_SECONDS:
                guest.write_all([move] * PACKETS_PER_TICK)
                time.sleep(0.05)
            return (sum(watched.cpu_times()[:2]) - used) / elapsed
        finally:
            process.terminate()


def thinking(request):
    """A model that takes long enough for the progress bar to show."""
    time.sleep(2)
    return obliging(request)


def show_requests(box, world):
    with chat_server(thinking) as model, assistant_on(box, model) as assistant, Listener(assistant):
        steve = Chatter(box, "Steve")
        steve.sees("Ask me anything")
        for name, request in REQUESTS.items():
            until(lambda: box.run("gamerule sendCommandFeedback").result)
            lines, commands, began = len(world.host_lines), len(world.received), time.monotonic()
            steve.says(f"@ai {request}")
            while not re.search("Result|Restored", message := steve.sees("")):
                if answer := re.search(r"@ai yes \d+", message):
                    steve.says(answer[0])
            seconds = time.monotonic() - began
            time.sleep(1)
            until(lambda: box.run("gamerule sendCommandFeedback").result)
            lines, commands = len(world.host_lines) - lines, len(world.received) - commands
            print(
                f"{world.version}, {name}: {lines} grey lines, {commands} commands, {seconds:.1f} s",
                flush=True,
            )


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GYMCRAFT_HOME"] = str(Path(folder, "home"))
        for version in ("1.20.1", "26.1"):
            with (
                single_player_sandbox(Path(folder, version), size=128) as box,
                LanWorld(box, version) as world,
            ):
                show_requests(box, world)
        with single_player_sandbox(Path(folder, "idle")) as box, LanWorld(box, "1.21.1") as world:
            share = idle_share(box, world)
    print(f"Joined and idle: {share:.2%} of a core (the target is under {MAX_IDLE_SHARE:.0%})")
    return share >= MAX_IDLE_SHARE


if __name__ == "__main__":
    sys.exit(main())
