"""Times the renderer on one core, by CPU time: `python checks/picture_speed.py`.

Each frame is of another world than the last, from a random gaze within 45 degrees of level.
"""

import random
import statistics
import time

from gymcraft.tasks.registry import find_task
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.render import Canvas, vanilla_assets
from gymcraft.world.render.frame import draw_frame

WORLDS = 16


def main():
    task, looks, levels = find_task("obtain_diamond"), vanilla_assets(), []
    for seed in range(WORLDS):
        play = TaskState(task, task.read_options(None))
        play.start(seed)
        levels.append(play.level)

    def kernel(canvas):
        draw_frame(canvas.level.world, looks, canvas.picture)

    def after_a_change(canvas):
        canvas.level.header.block_changes += 1
        kernel(canvas)

    def after_a_reset(canvas):
        canvas.picture.stale = True
        kernel(canvas)

    for name, size, rounds, call in (
        ("after a move or a turn", (64, 64), 100, kernel),
        ("after a block changed", (64, 64), 100, after_a_change),
        ("after a reset", (64, 64), 100, after_a_reset),
        ("first person with HUD", (480, 270), 5, lambda canvas: canvas.first_person(hud=True)),
        ("overview", (480, 270), 3, Canvas.overview),
    ):
        canvases, chance, times = [Canvas(level, *size) for level in levels], random.Random(0), []
        for canvas in canvases:
            canvas.first_person(hud=True)
        for canvas in canvases * rounds:
            for who in (canvas.level.body(), canvas.picture.camera):
                who.yaw, who.pitch = chance.uniform(-180, 180), chance.uniform(-45, 45)
            start = time.thread_time()
            call(canvas)
            times.append((time.thread_time() - start) * 1e6)
        mean, high = statistics.mean(times), statistics.quantiles(times, n=20)[-1]
        print(f"{size[0]}x{size[1]} {name}: mean {mean:,.0f} µs, 95th percentile {high:,.0f} µs")


if __name__ == "__main__":
    main()
