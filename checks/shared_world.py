"""Long games of requests, building, storing, undo and redo, in which nothing of a player's may be lost.

    python checks/shared_world.py [--seeds 8] [--turns 150]

Nobody approves anything. Each seed is played on the sandbox, with RCON alone, and on each stand-in.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.desk import Desk
from support.shared_world import play
from support.stand_ins import stand_in

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.sandbox import Sandbox

SERVERS = ("sandbox", "RCON alone", "vanilla-26.1.2", "paper-1.21.1", "forge-1.20.1")


def check(server: str, seed: int, turns: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        box = stack.enter_context(Sandbox(folder / "server", port=0, seed=1, size=64, realtime=False))
        if server not in SERVERS[:2]:
            stack.enter_context(closing(stand_in(server, box)))
        game = (
            connect(None, box.address, box.password)
            if server == "RCON alone"
            else connect(GameFolder(box.folder))
        )
        desk = Desk(stack.enter_context(closing(game)), folder / "desk", box)
        print(f"{server}, seed {seed}:", end=" ", flush=True)
        print(f"{dict(play(desk, seed, turns))}, {len(desk.questions)} refused", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--first", type=int, default=3, help="the first seed; the tests play 1 and 2")
    parser.add_argument("--turns", type=int, default=150)
    arguments = parser.parse_args()
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        for server in SERVERS:
            check(server, seed, arguments.turns)


if __name__ == "__main__":
    main()
