"""Kills a sandbox outright at random moments, while a client changes its world and saves it.

Change number N goes into a score, Steve's inventory and a block of each region. After each kill, the next
start must show one N in all of them, also to a region reader that is not ours: that of the last save which
was answered, or of the one under way. The previous save must load too. Some kills must leave proof on the
disk that they fell in mid-save.
"""

import argparse
import contextlib
import gzip
import hashlib
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import anvil

from gymcraft.world.storage import snapshot

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.rcon import Wire

CORNERS = [(x, 86, z) for x in (-20, 20) for z in (-20, 20)]
COLOURS = ["white", "orange", "magenta", "yellow", "lime", "pink", "gray", "cyan", "purple", "blue", "red"]


def start(folder: Path) -> subprocess.Popen[bytes]:
    command = [
        sys.executable,
        "-m",
        "gymcraft",
        "sandbox",
        str(folder),
        "--port",
        "0",
        "--seed",
        "1",
        "--json",
    ]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def wool(number: int) -> str:
    return f"{COLOURS[number % len(COLOURS)]}_wool"


def change(wire: Wire, number: int) -> None:
    for x, y, z in CORNERS:
        assert wire.run(f"setblock {x} {y} {z} {wool(number)}").startswith("Changed the block")
    assert wire.run("give Steve diamond").startswith("Gave 1")
    assert wire.run(f"scoreboard players set saves n {number}").startswith("Set")
    assert wire.run("save-all flush").endswith("Saved the game")


def number_in(wire: Wire, world: Path) -> int:
    number = int(wire.run("scoreboard players get saves n").split()[2])
    assert wire.run("clear Steve diamond 0").startswith(f"Found {number} "), number
    for x, y, z in CORNERS:
        assert wire.run(f"execute if block {x} {y} {z} {wool(number)}") == "Test passed", number
        region = anvil.Region.from_file(str(world / "region" / f"r.{x >> 9}.{z >> 9}.mca"))
        assert region.get_chunk(x >> 4, z >> 4).get_block(x & 15, y, z & 15).id == wool(number), number
    assert moment(world) == "between saves"
    return number


def moment(world: Path) -> str:
    """Where a save was, by what is on the disk."""
    if any(world.glob(".gymcraft.snapshot.*.tmp")):
        return "in the snapshot"
    digest = hashlib.sha256((world / "gymcraft.snapshot").read_bytes()).hexdigest().encode()
    is_whole = digest in gzip.decompress((world / "level.dat").read_bytes())
    return "between saves" if is_whole and not any(world.rglob("*.tmp")) else "in the regions"


def kill_at_a_draft(process: subprocess.Popen[bytes], world: Path) -> None:
    """The snapshot is written in milliseconds, which chance alone would seldom hit."""
    while process.poll() is None and not any(world.glob(".gymcraft.snapshot.*.tmp")):
        pass
    process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50, help="at random moments")
    parser.add_argument("--aimed", type=int, default=5, help="more, aimed at the writing of the snapshot")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng, moments, saved = random.Random(arguments.seed), Counter[str](), 0
    total = arguments.kills + arguments.aimed
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as running:
        folder, world = Path(name), Path(name) / "world"
        for kill in range(total + 1):
            began, process = time.monotonic(), running.enter_context(start(folder))
            running.callback(process.kill)
            ready = json.loads(process.stdout.readline())
            start_seconds = time.monotonic() - began
            with Wire(int(ready["rcon"].rpartition(":")[2]), ready["password"]) as wire:
                if kill == 0:
                    wire.run("scoreboard objectives add n dummy")
                    change(wire, saved := 1)
                found = number_in(wire, world)
                assert found in (saved, saved + 1), f"save {saved} was answered, but {found} came back"
                saved = found
                if kill == total:
                    break
                if kill < arguments.kills:
                    threading.Timer(rng.uniform(0, 2.5), process.kill).start()
                else:
                    threading.Thread(target=kill_at_a_draft, args=(process, world)).start()
                with contextlib.suppress(TypeError, ConnectionError):  # no reply, since it is dead
                    while True:
                        change(wire, saved + 1)
                        saved += 1
            process.wait(30)
            moments[moment(world)] += 1
            snapshot.load((world / "gymcraft.snapshot_old").read_bytes())
            if rng.random() < 0.2:  # and once more, while it starts and mends its regions
                with start(folder) as starting:
                    time.sleep(rng.uniform(0.5, 1) * start_seconds)
                    starting.kill()
                moments["again, while starting"] += 1
    print(f"{total} kills, {saved} saves, and every start was whole: {dict(moments)}")
    assert moments["in the regions"] and (moments["in the snapshot"] or not arguments.aimed)


if __name__ == "__main__":
    main()
