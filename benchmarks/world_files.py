"""How long it takes to write a world as regions, to start a task in them, and to reset it."""

import dataclasses
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from gymcraft.formats.save import Save
from gymcraft.tasks import Scene, from_save, landscape
from gymcraft.tasks.registry import find_task
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.storage.region_export import region_files


def play_in(scene: Scene) -> TaskState:
    task = dataclasses.replace(find_task("simple_mob"), scene=lambda _: scene)
    play = TaskState(task, task.read_options(None))
    play.start(0)
    return play


def milliseconds(work: Callable[[], object], times: int) -> str:
    def once() -> float:
        start = time.process_time()
        for _ in range(times):
            work()
        return (time.process_time() - start) / times

    median = 1000 * statistics.median(once() for _ in range(5))
    return f"{median:,.{0 if median >= 10 else 2}f} ms"


def measure(size: int, folder: Path) -> list[str]:
    level = play_in(landscape(size)).level
    for name, data in region_files(level):
        (folder / name).write_bytes(data)
    x, y, z = (low + each - 1 for low, each in zip(level.corner, level.size, strict=True))
    play = play_in(from_save(folder, level.corner, (x, y, z), start=(0, 64, 0)))
    return [
        " x ".join(map(str, level.size)),
        milliseconds(lambda: dict(region_files(level)), 1),
        milliseconds(lambda: Save(folder).read_box(level.corner, (x, y, z)), 1),
        milliseconds(lambda: play.start(0), 100),
    ]


if __name__ == "__main__":
    print("| World | Write regions | Read the box | Reset |\n|---|---|---|---|")
    for width in (64, 256):
        with tempfile.TemporaryDirectory() as temporary:
            print("|", " | ".join(measure(width, Path(temporary))), "|")
