"""Makes the page's font from scripts/glyphs.txt, its background and its icon.

python scripts/make_page_art.py
"""

import random
import re
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

STATIC = Path(__file__).parent.parent / "src" / "gymcraft" / "web" / "static"
PIXEL, ABOVE = 128, 7  # in the font's units; rows above the baseline
EARTH = ("#241b14", "#2a2017", "#1e1711", "#30251a")


def glyphs() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("glyphs.txt").read_text(encoding="utf-8").splitlines()[2:]
    drawn = {chr(int(name, 16)) if len(name) > 1 else name: rows for name, *rows in map(str.split, lines)}
    return {" ": ["..."], **drawn}


def outline(rows: list[str]):
    pen = TTGlyphPen(None)
    for y, row in enumerate(rows):
        top = (ABOVE - y) * PIXEL
        for run in re.finditer("#+", row):
            left, right = run.start() * PIXEL, run.end() * PIXEL
            pen.moveTo((left, top - PIXEL))
            for corner in (left, top), (right, top), (right, top - PIXEL):
                pen.lineTo(corner)
            pen.closePath()
    return pen.glyph()


def make_font() -> None:
    drawn = {f"uni{ord(letter):04X}": rows for letter, rows in glyphs().items()}
    letters = {int(name[3:], 16): name for name in drawn}
    drawn = {".notdef": ["####"] * ABOVE, **drawn}
    font = FontBuilder(8 * PIXEL)
    font.setupGlyphOrder(list(drawn))
    font.setupCharacterMap(letters)
    font.setupGlyf({name: outline(rows) for name, rows in drawn.items()})
    shapes = font.font["glyf"]
    font.setupHorizontalMetrics(
        {name: ((len(rows[0]) + 1) * PIXEL, getattr(shapes[name], "xMin", 0)) for name, rows in drawn.items()}
    )
    font.setupHorizontalHeader(ascent=8 * PIXEL, descent=-2 * PIXEL)
    font.setupNameTable({"familyName": "Blocky", "styleName": "Regular"})
    font.setupOS2(usWinAscent=8 * PIXEL, usWinDescent=2 * PIXEL, fsType=0)
    font.setupPost()
    font.font.flavor = "woff"
    font.save(STATIC / "blocky.woff")


def make_tile(name: str, size: int, colour_at) -> None:
    paths: dict[str, str] = {}
    for y in range(size):
        for x in range(size):
            colour = colour_at(y)
            paths[colour] = paths.get(colour, "") + f"M{x} {y}h1v1h-1z"
    shapes = "".join(f'<path fill="{colour}" d="{path}"/>' for colour, path in paths.items())
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {size} {size}" shape-rendering="crispEdges">'
    )
    (STATIC / name).write_text(f"{head}{shapes}</svg>\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    make_font()
    chance = random.Random(1)
    grass, soil = ("#5fa13c", "#6db446", "#539135"), ("#86603f", "#96704a", "#6f4e33")
    make_tile("dirt.svg", 16, lambda _: chance.choice(EARTH))
    make_tile("icon.svg", 8, lambda y: chance.choice(grass if y < chance.choice((2, 3, 3, 4)) else soil))
