"""Draws generated worlds, to judge them by eye: `python checks/terrain_pictures.py OUT.png [SEED ...]`.

Each world is shown from a corner, with two of its sides cut open.
"""

import argparse
import sys
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.terrain import generated

from gymcraft.world.render import Canvas
from gymcraft.world.render.buffers import Camera

WIDTH, HEIGHT = 512, 640


def picture(level):
    away = 3 * max(level.size[0], 64)  # along x and z; it looks down by 30 degrees
    camera = Camera(away, 31 + 0.82 * away, away, yaw=135, pitch=30, zoom=0.2, far=4 * away, behind=4 * away)
    return Image.fromarray(Canvas(level, WIDTH, HEIGHT).view(camera))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("seeds", type=int, nargs="*", default=range(8))
    parser.add_argument("--size", type=int, default=64)
    parser.add_argument("--village", action="store_true", default=None)
    given = parser.parse_args()
    across = min(4, len(given.seeds))
    sheet = Image.new("RGB", (WIDTH * across, HEIGHT * -(-len(given.seeds) // across)), "white")
    for index, seed in enumerate(given.seeds):
        level = generated(seed, given.size, village=given.village)
        sheet.paste(picture(level), (index % across * WIDTH, index // across * HEIGHT))
    sheet.save(given.out)


if __name__ == "__main__":
    main()
