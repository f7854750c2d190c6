"""The time and memory of `read_log` on generated logs of 20 MB and 200 MB."""

import gzip
import random
import shutil
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from gymcraft.assistant.job import Asker, Job
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.toolbox import call_tool
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect

SIZES = (20, 200)  # MB
MAX_RATIO, MAX_MEMORY = 10, 100  # the second in MB
ARCHIVE = "2026-01-01-1.log.gz"
FIRST = "[00:00:00] [main/ERROR]: The needle is missing\n"
LAST = "[23:59:59] [Server thread/ERROR]: Encountered an unexpected exception\na.FinalError: the end\n"
# Each with a part of the right answer.
QUESTIONS = [
    ("The newest trouble", {}, "FinalError"),
    ("The same in an archive", {"file": ARCHIVE}, "FinalError"),
    ("A search for the first line", {"file": "latest.log", "search": "needle"}, "The needle is missing"),
    ("A search that most lines match", {"file": "latest.log", "search": "player"}, "Player"),
]


def lines(chance: random.Random) -> str:
    player, number = f"Player{chance.choice('ABCDEFGH')}{chance.choice('abcdefgh')}", chance.randrange(250)
    head = f"[12:{chance.randrange(10, 60)}:00] [Server thread/"
    frames = "\tat org.example.gears.Belt.tick(Belt.java:12) ~[gears-1.0.jar%2312!/:1.0] {re:classloading}\n"
    kinds = {
        f"{head}INFO]: <{player}> 谁有 {number} 个钻石\n": 50,
        f"{head}INFO]: {player}[/203.0.113.{number}:50000] logged in with entity id {number}\n": 20,
        f"{head}WARN]: {player} moved too quickly! {number}.5,0.0,1.5\n": 29,
        f"{head}ERROR]: Belt {number} failed\njava.lang.IllegalStateException: jammed\n{frames * 30}": 1,
    }
    return chance.choices(list(kinds), list(kinds.values()))[0]


def generate(root: Path, megabytes: int) -> None:
    chance = random.Random(0)
    part = "".join(lines(chance) for _ in range(5000)).encode()
    (root / "logs").mkdir(parents=True)
    (root / "server.properties").write_bytes(b"")
    with (root / "logs/latest.log").open("wb") as file:
        file.writelines([FIRST.encode(), *[part] * round(megabytes * 1e6 / len(part)), LAST.encode()])
    with (
        (root / "logs/latest.log").open("rb") as file,
        gzip.open(root / "logs" / ARCHIVE, "wb", 1) as archive,
    ):
        shutil.copyfileobj(file, archive)


def seconds(root: Path, arguments: dict[str, str], wanted: str) -> float:
    """Of the processor."""
    job = Job(connect(GameFolder(root)), Settings(), root, Asker("terminal"), print, print)
    start = time.process_time()
    text, ok, _ = call_tool(job, "read_log", arguments)
    assert ok and wanted in text, text
    return time.process_time() - start


def main() -> int:
    has_missed = False
    with tempfile.TemporaryDirectory() as folder:
        roots = [Path(folder, str(size)) for size in SIZES]
        for root, size in zip(roots, SIZES, strict=True):
            generate(root, size)
        print("| `read_log` | 20 MB | 200 MB | Ratio | Memory at 200 MB |\n|---|--:|--:|--:|--:|")
        for title, arguments, wanted in QUESTIONS:
            small, large = (min(seconds(root, arguments, wanted) for _ in range(3)) for root in roots)
            tracemalloc.start()
            seconds(roots[1], arguments, wanted)
            memory = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(
                f"| {title} | {small:.2f} s | {large:.2f} s | {large / small:.1f} | {memory:.0f} MB |",
                flush=True,
            )
            has_missed |= large > MAX_RATIO * small or memory > MAX_MEMORY
    return int(has_missed)


if __name__ == "__main__":
    sys.exit(main())
