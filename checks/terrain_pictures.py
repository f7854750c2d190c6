"""Draws generated worlds, to judge them by eye: `python checks/terrain_pictures.py OUT.png [SEED ...]`.

Each world is shown from a corner, with two of its sides cut open. It needs Pillow.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.terrain import generated

from gymcraft.world.records import as_array
from gymcraft.world.tables import LAVA, SOLID, WATER

# The first of these words that is in a state's text gives its colour.
COLOURS = """
    snowy=true #f4f8fc  grass_block #79b24f  snow #f4f8fc  spruce_leaves #2f5a3c  birch_leaves #78a04c
    acacia_leaves #8a962c  leaves #3f8a2a  birch #ddd9cc  _log #6b5030  oak #b8935a  :water #3468d8
    lava #ff6a10  sand #e0d49c  path #a08448  dirt #80593a  diamond #30f0f0  redstone #e01010  lapis #1838c0
    gold #ffe030  iron #e0a880  copper #40b090  coal #202020  deepslate #4c4c52  bedrock #181818
    granite #9c6c5c  diorite #c8c8c8  tuff #62665c  gravel #968c88  stone #808080  andesite #8c8e8c
    cactus #208030  glass #c0e8f0  obsidian #281040  netherrack #803030  ice #a0c0f0  farmland #503018
"""


def colour_of(text):
    words = COLOURS.split()
    pairs = zip(words[::2], words[1::2], strict=True)
    return ImageColor.getrgb(next((colour for word, colour in pairs if word in text), "#d0a020"))


def picture(level, scale):
    shown = as_array(level.tables.flags)[level.blocks] & (SOLID | WATER | LAVA) != 0
    padded = np.pad(shown, ((0, 1),) * 3)
    hidden = padded[1:, :-1, :-1] & padded[:-1, 1:, :-1] & padded[:-1, :-1, 1:]
    colours = {
        state: colour_of(level.rules.format_state(state)) for state in np.unique(level.blocks).tolist()
    }
    width, height, _ = level.size
    image = Image.new("RGB", (4 * width * scale, 2 * (width + height) * scale), "white")
    draw = ImageDraw.Draw(image)
    top, left = [(0, -2), (2, -1), (0, 0), (-2, -1)], [(-2, -1), (0, 0), (0, 2), (-2, 1)]
    faces = [(top, 1.0), (left, 0.8), ([(-u, v) for u, v in left], 0.62)]
    for x, y, z in sorted(np.argwhere(shown & ~hidden).tolist(), key=sum):
        under_agent = (x, y, z) == (-level.corner[0], 63 - level.corner[1], -level.corner[2])
        colour = (255, 0, 255) if under_agent else colours[level.blocks[x, y, z]]
        u, v = 2 * (width + x - z), x + z + 2 * (height - y)
        for corners, light in faces:
            points = [((u + du) * scale, (v + dv) * scale) for du, dv in corners]
            draw.polygon(points, tuple(int(part * light) for part in colour))
    return image


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("seeds", type=int, nargs="*", default=range(8))
    parser.add_argument("--size", type=int, default=64)
    parser.add_argument("--scale", type=int, default=2)
    parser.add_argument("--village", action="store_true", default=None)
    given = parser.parse_args()
    pictures = [picture(generated(s, given.size, village=given.village), given.scale) for s in given.seeds]
    (width, height), across = pictures[0].size, min(4, len(pictures))
    sheet = Image.new("RGB", (width * across, height * -(-len(pictures) // across)), "white")
    for index, each in enumerate(pictures):
        sheet.paste(each, (index % across * width, index // across * height))
    sheet.save(given.out)


if __name__ == "__main__":
    main()
