"""Texture patterns (stone, bricks, planks, leaves and more), each from one or two colours."""

from collections.abc import Callable

import numpy as np

from gymcraft.world.render.appearance import TINTED
from gymcraft.world.render.textures.paint import (
    COLUMNS,
    RING,
    ROWS,
    Image,
    bevelled,
    drawn,
    flat,
    grainy,
    noise,
    only,
    over,
    shaded,
    transposed,
)

_VEINS = """
    ................ ................ ..oo......oo.... .oooO....oooO... ..OO......OO.... ................
    ......ooo....... .....ooooO...oo. ......OOO....oO. .oo............. .oO............. .........ooo....
    ...ooo..ooooO... ...oOO...OOO.... ................ ................
"""


def rock(colour: str) -> Image:
    return grainy(colour, 0.07, 3)


def speckled(colour: str, specks: str) -> Image:
    return over(grainy(colour), noise(specks, 2) > 0.55, grainy(specks))


def cobbles(colour: str) -> Image:
    """Stones around nine centres, with the mortar where two are equally near."""
    jitter = 1.7 * noise("cobbles")[:2, :9, None, None]
    place = np.arange(9)[:, None, None]
    down = (ROWS - place // 3 * 5.33 - jitter[0] + 8) % 16 - 8
    across = (COLUMNS - place % 3 * 5.33 - place // 3 * 2 - jitter[1] + 8) % 16 - 8
    distances = np.hypot(down, across)
    nearest, ordered = distances.argmin(axis=0), np.sort(distances, axis=0)
    light = 1.1 + 0.1 * noise("stones")[0][nearest] - 0.035 * down[nearest, ROWS, COLUMNS]
    return shaded(grainy(colour, 0.03), np.where(ordered[1] - ordered[0] < 0.8, 0.68, light))


def bricks(colour: str, mortar: str = "", tall: int = 4, wide: int = 8) -> Image:
    across = COLUMNS + ROWS // tall * (wide // 2)
    light = 1 + 0.06 * noise(colour)[ROWS // tall, across % 16 // wide] + 0.1 * (ROWS % tall == 0)
    joints = (ROWS % tall == tall - 1) | (across % wide == wide - 1)
    return over(
        shaded(grainy(colour, 0.03), light), joints, flat(mortar) if mortar else shaded(flat(colour), 0.66)
    )


def planks(colour: str) -> Image:
    ends = COLUMNS == (ROWS // 4 * 7 + 3) % 16
    return shaded(grainy(colour, 0.04, 5), np.where(ROWS % 4 == 3, 0.72, np.where(ends, 0.82, 1.0)))


def bark(colour: str) -> Image:
    return transposed(grainy(colour, 0.15, 6))


def rings(colour: str, rim: Image) -> Image:
    return over(shaded(grainy(colour, 0.02), 1 - 0.17 * (RING % 2)), RING == 7, rim)


def leaves(colour: str) -> Image:
    return only(grainy(colour, 0.13, 2), noise("holes") > -0.62)


def ore(stone: Image, colour: str) -> Image:
    return drawn(_VEINS, stone, o=colour)


def topped(side: Image, top: Image) -> Image:
    """Soil with a ragged fringe of what grows on it."""
    fringe = 3.6 + 1.6 * noise("fringe")[0]
    return over(shaded(side, 1 - 0.2 * (fringe + 1 > ROWS)), fringe > ROWS, top)


def glass(colour: str) -> Image:
    glints = np.isin(ROWS + COLUMNS, (7, 23)) & (abs(ROWS - COLUMNS) < 4)
    return only(bevelled(flat(colour)), (RING == 7) | glints)


def stained(colour: str) -> Image:
    return over(glass(colour), RING < 7, flat(colour) * [1, 1, 1, 0] + [0, 0, 0, TINTED])


def blades(colour: str, height: float = 9) -> Image:
    tips = 16 - height * (0.9 + 0.45 * noise("blades")[0]) * (1.1 - abs(COLUMNS - 7.5) / 16)
    stems = np.isin(COLUMNS, (1, 3, 4, 6, 8, 9, 11, 13, 14)) | (ROWS > 13)
    return only(shaded(grainy(colour, 0.06, 1, 4), 1.2 - ROWS / 45), (tips < ROWS) & stems)


def flames(colour: str, core: str) -> Image:
    tips = 4 + 4 * noise("flames", 2)[0] + abs(COLUMNS - 7.5) / 2
    return only(over(grainy(colour), tips + 4 < ROWS, grainy(core)), tips < ROWS)


def flower(colour: str, heart: str = "f2d24a") -> Image:
    plant = "pp pppp pphhpp PphhpP PppP ss ss..s. .s.ssss. sSss.. Ss ss ss"
    rows = [row.center(16, ".") for row in [""] * 4 + plant.split()]
    return drawn(" ".join(rows), p=colour, h=heart, s="4b9433")


def _bush(colour: str, dots: str = "") -> Image:
    crown = (np.hypot(ROWS - 7, COLUMNS - 7.5) < 5.5 + 1.5 * noise("crown")) & (noise("gaps") > -0.6)
    foliage = over(grainy(colour, 0.12), noise("dots", 2, 2) > 0.3, grainy(dots or colour, 0.1))
    return over(only(flat("6b4f2c"), (abs(COLUMNS - 7.5) < 1) & (ROWS > 8)), crown, foliage)


# The patterns that the table of materials names.
PATTERNS: dict[str, Callable[..., Image]] = {
    "rock": rock,
    "soil": lambda colour: grainy(colour, 0.075),
    "fine": lambda colour: grainy(colour, 0.025),
    "rough": lambda colour: grainy(colour, 0.24, 3, 2),
    "speckled": speckled,
    "cobbles": cobbles,
    "bricks": bricks,
    "metal": lambda colour: bevelled(grainy(colour, 0.02, 8)),
    "crate": lambda colour: shaded(planks(colour), 1 - 0.3 * (RING > 5)),
    "machine": lambda colour, trim="3c3c40": over(bevelled(rock(colour)), RING < 3, grainy(trim)),
    "ribbed": lambda colour: shaded(grainy(colour, 0.04, 1, 4), 1 - 0.2 * (COLUMNS % 4 == 0)),
    "glass": glass,
    "stained": stained,
    "grate": lambda colour: only(grainy(colour), (ROWS % 4 == 0) | (COLUMNS % 4 == 0) | (RING == 7)),
    "bars": lambda colour: only(grainy(colour), (COLUMNS % 4 % 3 == 0) | (ROWS % 15 == 0)),
    "leaves": leaves,
    "blades": blades,
    "stalks": lambda colour: only(shaded(grainy(colour), 1 - 0.2 * (ROWS % 5 == 0)), (COLUMNS + 3) % 5 < 2),
    "flower": flower,
    "bush": _bush,
    "flames": flames,
    "creeping": lambda colour: only(grainy(colour, 0.12), noise("creeping", 2, 2) > 0),
    "web": lambda colour: only(flat(colour), (ROWS == COLUMNS) | (ROWS + COLUMNS == 15) | (RING % 3 == 0)),
    "cap": lambda colour: drawn(
        "........ " * 4 + "...cc... ..cccc.. ..CssC.. ...ss...", c=colour, s="e3d9c0"
    ),
}
