"""What undo costs for a village 10 blocks ahead, in a sandbox of the default size, and for the largest fill.

Fails unless every block and every container is as it was.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gymcraft.assistant.job import Asker, Job
from gymcraft.assistant.settings import Settings
from gymcraft.assistant.toolbox import call_tool
from gymcraft.assistant.undo.snapshots import regions_of, snapshot
from gymcraft.assistant.undo.watching import Watch
from gymcraft.remote.folder.game_folder import Folder
from gymcraft.sandbox import Sandbox

COMMANDS = ("place structure minecraft:village_plains ^ ^ ^10", "fill -16 40 -16 15 71 15 glass")


class TimedServer:
    saving = 0.0

    def save(self, max_age: float = 0) -> None:
        began = time.process_time()
        super().save(max_age)
        self.saving += time.process_time() - began


@contextmanager
def timed(name: str, server: TimedServer) -> Iterator[None]:
    server.saving, began = 0.0, time.process_time()
    yield
    if not tracemalloc.is_tracing():
        print(f"  {name}: {time.process_time() - began:.2f} s, of which saves {server.saving:.2f} s")


def world(job: Job) -> list[bytes | None]:
    job.game.saver.save()
    regions = regions_of(job, "minecraft:overworld")
    return [snapshot(regions, (x, z)) for x in range(-8, 8) for z in range(-8, 8)]


def run_and_undo(job: Job, server: TimedServer, command: str) -> str:
    stand = server.world.location("Steve")
    with timed("run and record", server), Watch(job) as watch:
        watch.before(command, "Steve", stand)
        server.commands.change(f"execute {stand.clauses} run {command}")
        watch.after(changed=True)
    size = sum(path.stat().st_size for path in job.folder.rglob("*.blob"))
    with timed("undo", server):
        answer = call_tool(job, "undo", {}).text
    return f"{answer.splitlines()[1]} The record took {size / 1024:.0f} KiB."


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as folder,
        Sandbox(Path(folder, "s"), port=0, seed=1, realtime=False) as box,
    ):
        server = TimedServer(Folder(box.folder))
        job = Job(server, Settings(), Path(folder), Asker("terminal"), lambda _: None, lambda *_: None)
        start = world(job)
        for command in COMMANDS:
            print(command)
            tracemalloc.start()  # which slows it, so the times come from a second round
            run_and_undo(job, server, command)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(f"  {run_and_undo(job, server, command)} Peak, with the saves: {peak >> 20} MiB")
        is_exact = world(job) == start
        server.close()
    print("the world is as it was" if is_exact else "THE WORLD DIFFERS")
    return int(not is_exact)


if __name__ == "__main__":
    sys.exit(main())
