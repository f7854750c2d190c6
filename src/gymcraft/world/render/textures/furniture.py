"""Textures of crafted blocks with a drawing of their own: crafting table, furnace, chest, torch and more."""

import numpy as np

from gymcraft.world.render.textures import patterns as p
from gymcraft.world.render.textures.materials import WOODS
from gymcraft.world.render.textures.paint import (
    COLUMNS,
    RING,
    ROWS,
    Faces,
    bevelled,
    drawn,
    faces,
    flat,
    grainy,
    noise,
    only,
    over,
    shaded,
)

_OAK = WOODS["oak"][0]
_TOOLS = "dddddddd d......d dii..w.d dii.iiid d.w..w.d d.w..w.d d......d d......d"
_OVEN = "........ ..kkkk.. .kkkkkk. ........ ........ ..kkkk.. .k{0}k. .k{1}k."
_CARVED = "........ ........ .kk..kk. .kk..kk. ........ .kkkkkk. .k.kk.k. ........"


def furniture_faces(name: str, variant: str) -> Faces | None:
    if name == "crafting_table":
        lines = (RING < 6) & (np.isin(ROWS, (2, 6, 9, 13)) | np.isin(COLUMNS, (2, 6, 9, 13)))
        top = shaded(grainy("c08c4c"), np.where(lines | (RING == 7), 0.55, 1.0))
        return faces(drawn(_TOOLS, p.planks(_OAK), d="5c3e20", i="c8ccd0", w="4c3418"), top, p.planks(_OAK))
    if name in ("furnace", "blast_furnace", "smoker"):
        colour = {"furnace": "808082", "blast_furnace": "626268", "smoker": "6c5c48"}[name]
        mouth = _OVEN.format(*(("fkff", "yyfy") if variant == "lit" else ("kkkk", "kkkk")))
        plate = bevelled(p.rock(colour), 0.3)
        front = drawn(mouth, plate, k="1c1a1a", f="ff7818", y="ffd848")
        return faces(bevelled(p.cobbles(colour), 0.3), plate, front=front)
    if name == "chest":
        lid = shaded(grainy("b07c30", 0.05, 5), np.where(RING > 5, 0.45, 1.0))
        side = shaded(lid, np.where((ROWS == 6) & (RING < 6), 0.4, 1.0))
        return faces(
            side, lid, front=over(side, (abs(COLUMNS - 7.5) < 1) & (abs(ROWS - 6.5) < 2), flat("d8dce0"))
        )
    if name in ("carved_pumpkin", "jack_o_lantern"):
        side = p.PATTERNS["ribbed"]("d88020")
        return faces(side, front=drawn(_CARVED, side, k="ffe060" if name == "jack_o_lantern" else "3c1c08"))
    if name.endswith("bookshelf"):
        books = np.choose(COLUMNS[..., None] // 2 % 3, [flat("a83830"), flat("3858a0"), flat("58903c")])
        shelves = over(shaded(books, 1 + 0.3 * noise("books", 2, 8)), np.isin(ROWS % 8, (0, 7)), grainy(_OAK))
        return faces(shelves, p.planks(_OAK))
    if name == "tnt":
        sticks = p.PATTERNS["ribbed"]("d43c24")
        label = over(flat("ece8e0"), (abs(ROWS - 7.5) < 1) & (COLUMNS % 5 > 1), flat("282428"))
        return faces(over(sticks, abs(ROWS - 7.5) < 3, label), sticks)
    if name in ("torch", "soul_torch", "redstone_torch"):
        flame = {"torch": "ffd040", "soul_torch": "70e8f0", "redstone_torch": "f83020"}[name]
        return faces(over(grainy("8c6838"), ROWS < 8, grainy(flame)), flat(flame), flat("8c6838"))
    if name == "ladder":
        rails = np.isin(COLUMNS, (2, 3, 12, 13))
        return faces(only(shaded(grainy("a07c44"), 1 - 0.2 * rails), rails | ((ROWS % 4 == 1) & (RING < 8))))
    if name.endswith("rail"):
        metal = grainy("e8c040" if name == "powered_rail" else "b0b2b8")
        return faces(over(only(grainy("70522c"), ROWS % 4 % 3 > 0), np.isin(COLUMNS, (2, 3, 12, 13)), metal))
    return None
