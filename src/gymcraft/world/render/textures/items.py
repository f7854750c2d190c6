"""Item sprites for the items that are not blocks: a few outlines, coloured by name."""

import re

from gymcraft.world.render.textures.materials import DYES, MINERALS, WOODS
from gymcraft.world.render.textures.paint import Image, drawn, parse_pairs

# The first pattern that is found in a name gives the outline. `m` is the item's colour, `w` wood, `i` iron.
_OUTLINES = {
    "pickaxe": ".mmmmm.. ..MMmmw. ....wmmm ...wwWmm ..wwW.Mm .wwW..Mm wwW....M wW......",
    "_axe": "...mm... ..mmmw.. ..mmwM.. ..MMwM.. ..wwW... .wwW.... wwW..... wW......",
    "shovel": ".....mm. ....mmmM ....mmmM ...wwMM. ..wwW... .wwW.... wwW..... wW......",
    "_hoe": "...mmm.. .....mw. .....wM. ....w... ...w.... ..w..... .w...... W.......",
    "sword|trident|mace": "......mm .....mmM ....mmM. .W.mmM.. ..WmM... ..wW.... .w..W... W.......",
    "stick|rod$|bone$|arrow|feather|bow$": (
        "........ ......m. .....mM. ....mM.. ...mM... ..mM.... .mM..... ........"
    ),
    "ingot|brick": "........ ........ ....mmm. .mmmmmmm mmmmmmMM MmmMMMM. .MMM.... ........",
    "bucket": "........ .IIIIII. ImmmmmmI .iiiiiI. .iiiiiI. .iiiiiI. ..iiiI.. ........",
    "potion|bottle": "...ww... ...ii... ...ii... ..immi.. .immmmi. .immmMi. ..iiii.. ........",
    "stew|soup|bowl": "........ ........ .wmmmmw. wmmmmmmw wwwwwwwW .wwwwwW. ..WWWW.. ........",
    "helmet": "........ ..mmmm.. .mmmmmM. .mmmmmM. .mM..mM. .mM..mM. ........ ........",
    "chestplate|armor": "mmm..mmM mmmmmmmM MmmmmmMM .mmmmmM. .mmmmmM. .mmmmmM. .MMMMMM. ........",
    "leggings": ".mmmmmM. .mmmmmM. .mmMmmM. .mM..mM. .mM..mM. .mM..mM. .mM..mM. ........",
    "boots": "........ ........ .mM..mM. .mM..mM. .mM..mM. mmM..mmM MMM..MMM ........",
    "diamond|emerald|shard|quartz": "........ ..mmmm.. .mimmmM. mimmmmMM .mmmmMM. ..mmMM.. ...mM... ........",
    "beef|pork|mutton|chicken$|rabbit$|flesh|cod|salmon": (
        "........ ...mmmm. ..mmmmmM ..mmmmmM ..mmmMM. .iMMMM.. ii...... .i......"
    ),
    "seeds|dust|powder|sugar|redstone|dye|meal": (
        "........ ........ ........ ...mm... ..mmmM.. .mmmmMM. mmmmMMMM ........"
    ),
    "book|paper|map|template|pattern": (
        "........ .mmmmmM. .mmmmmM. .mMMMmM. .mmmmmM. .mmmmmM. .iiiiiM. ........"
    ),
    "torch": "........ ...mm... ...mm... ...wW... ...wW... ...wW... ...wW... ...wW...",
    "apple": "....w... ...w.... .mmmmmM. mimmmmMM mmmmmmMM mmmmmmMM .mmmmMM. ..MMMM..",
    "": "........ ..mmm... .mmmmmM. .mmmmmM. mmmmmMM. .mmmMMM. ..MMMM.. ........",
}
_COLOURS = parse_pairs("""
    raw_iron d0a888  water 3468d8  lava f06c14  milk f4f4f4  cooked 8c5430  rotten 886038  beef cc4038
    pork f09898  mutton cc5048  chicken f0c4b0  golden_apple f7d23e  apple d82c28  bread c08c38
    carrot f08c20  potato d0a850  wheat 88a838  stick 9c7440  bow 9c7440  charcoal 342e28  flint 48484c
    gunpowder 646464  bone ece8d8  egg e8d8b0  snow f3f7fc  feather f0f0f0  string f0f0f0  paper f0f0e8
    sugar f8f8f8  book 8c4c2c  ender 187c6c  slime 74c45c  blaze f8b828  berries b82030  melon d84838
    brick a85840  potion c848b8  spider 982c40  arrow b8b0a0  bucket 58585c  shears dcdcde  cod c8b088
    salmon b85040  glowstone f2c56c  torch ffd040
""")


def sprite_of(name: str) -> Image:
    outline = next(drawing for pattern, drawing in _OUTLINES.items() if re.search(pattern, name))
    known = (*_COLOURS.items(), *MINERALS.items(), *((wood, WOODS[wood][0]) for wood in WOODS), *DYES.items())
    colour = next((colour for word, colour in known if re.search(rf"(^|_){word}", name)), "b09c84")
    return drawn(outline, m=colour, w="8c6838", i="e0e2e6")
