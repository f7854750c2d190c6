"""Structures: village, ruined portal, pyramid, igloo, mineshaft and lava pool. The designs are our own."""

from typing import NamedTuple

from gymcraft.world.worldgen.blueprints import Blueprint, ChestLoot, LegendEntry, StructurePiece

# Village buildings and their layout. Every doorway is drawn facing south.
_HOUSE_LOOT = (
    ChestLoot("bread", 1, 4, 1.0),
    ChestLoot("apple", 1, 5, 0.6),
    ChestLoot("potato", 1, 7, 0.5),
    ChestLoot("oak_sapling", 1, 2, 0.3),
    ChestLoot("feather", 1, 3, 0.3),
    ChestLoot("book", 1, 1, 0.2),
    ChestLoot("emerald", 1, 3, 0.25),
)
_WORKSHOP_LOOT = (
    ChestLoot("coal", 1, 4, 1.0),
    ChestLoot("stick", 2, 6, 0.6),
    ChestLoot("bread", 1, 3, 0.5),
    ChestLoot("iron_nugget", 1, 5, 0.5),
    ChestLoot("leather_helmet", 1, 1, 0.25),
    ChestLoot("wheat", 2, 7, 0.4),
)
_LEGEND: dict[str, str | LegendEntry] = {
    "c": "cobblestone",
    "p": "oak_planks",
    "|": "stripped_oak_log",
    "o": "glass",
    "n": "oak_stairs[facing=north]",
    "s": "oak_stairs[facing=south]",
    "e": "oak_stairs[facing=east]",
    "w": "oak_stairs[facing=west]",
    "-": "oak_slab",
    "=": "cobblestone_slab",
    "f": "oak_fence",
    "i": "torch",
    "~": "water",
    ":": "dirt_path",
    "m": "farmland[moisture=7]",
    "y": "wheat[age=7]",
    "r": "carrots[age=7]",
    "h": "hay_block",
    "T": "crafting_table",
    "F": "furnace[facing=south]",
    "C": LegendEntry("chest[facing=south]", _HOUSE_LOOT),
    "S": LegendEntry("chest[facing=south]", _WORKSHOP_LOOT),
    "V": LegendEntry(mob="villager"),
}

_COTTAGE = Blueprint(
    """
    .......  .......  .......  .......  e.....w  .e...w.  ..e.w..  ...-...
    .ccccc.  .|ppp|.  .|pop|.  .|ppp|.  epppppw  .epppw.  ..epw..  ...-...
    .cpppc.  .pC_Tp.  .p__ip.  .p___p.  ep___pw  .e___w.  ..epw..  ...-...
    .cpppc.  .p_V_p.  .o___o.  .p___p.  ep___pw  .e___w.  ..epw..  ...-...
    .cpppc.  .p___p.  .p___p.  .p___p.  ep___pw  .e___w.  ..epw..  ...-...
    .ccccc.  .|p_p|.  .|p_p|.  .|ppp|.  epppppw  .epppw.  ..epw..  ...-...
    ...:...  .......  .......  .......  e.....w  .e...w.  ..e.w..  ...-...
    """,
    _LEGEND,
)
_WORKSHOP = Blueprint(
    """
    .........  .........  .........  .........  sssssssss  .........  .........
    .ccccccc.  .|ccccc|.  .|popop|.  .|ppppp|.  .ppppppp.  sssssssss  .........
    .ccccccc.  .cS__Fcc.  .p____ip.  .p_____p.  .p_____p.  .ppppppp.  ---------
    .ccccccc.  .c__V__c.  .o_____o.  .p_____p.  .p_____p.  .ppppppp.  ppppppppp
    .ccccccc.  .c_____c.  .p_____p.  .p_____p.  .p_____p.  .ppppppp.  ---------
    .ccccccc.  .|cc_cc|.  .|op_po|.  .|ppppp|.  .ppppppp.  nnnnnnnnn  .........
    ....:....  .........  .........  .........  nnnnnnnnn  .........  .........
    """,
    _LEGEND,
)
_FIELD = Blueprint(
    """
    |||||||  h......
    |mm~mm|  .yy.rr.
    |mm~mm|  .yy.rr.
    |mm~mm|  .yy.rr.
    |||||||  .......
    """,
    _LEGEND,
)
_WELL = Blueprint(
    """
    .....  :::::  .....  .....  .....  .....
    .ccc.  :ccc:  .ccc.  .f.f.  .f.f.  .===.
    .ccc.  :c~c:  .c~c.  .....  .....  .=c=.
    .ccc.  :ccc:  .ccc.  .f.f.  .f.f.  .===.
    .....  :::::  .....  .....  .....  .....
    """,
    _LEGEND,
    lowest=-2,
)
_STREET = Blueprint("\n".join([":::"] * 9), _LEGEND)
_LANE = Blueprint(":\n:\n:", _LEGEND)
_LAMP = Blueprint("c f f i", _LEGEND)

VILLAGE = (
    StructurePiece(_STREET, 0, -7),
    StructurePiece(_STREET, 0, 7),
    StructurePiece(_STREET, -7, 0, 1),
    StructurePiece(_STREET, 7, 0, 1),
    StructurePiece(_LANE, -7, -3),
    StructurePiece(_LANE, 3, -7, 1),
    StructurePiece(_LANE, 7, 3),
    StructurePiece(_WELL),
    StructurePiece(_WORKSHOP, -7, -7),
    StructurePiece(_COTTAGE, 7, -7, 1),
    StructurePiece(_COTTAGE, 7, 7, 2),
    StructurePiece(_FIELD, -7, 6),
    StructurePiece(_LAMP, -3, 3),
    StructurePiece(_LAMP, 3, -3),
    StructurePiece(_LAMP, 2, 10),
    StructurePiece(_LAMP, -2, -10),
)
HAMLET = (
    StructurePiece(_LANE, -2, 3),
    StructurePiece(_LANE, -1, 4, 1),
    StructurePiece(_COTTAGE, -2, -2),
    StructurePiece(_WELL, 3, 3),
)


class Structure(NamedTuple):
    name: str  # the game's id; empty if the game would not call it a structure
    pieces: tuple[StructurePiece, ...]
    amount: float  # per 64 x 64 columns, where the terrain suits it
    biomes: tuple[str, ...] = ()  # none if it is buried


def _chest(*loot: ChestLoot, block: str = "chest[facing=south]") -> LegendEntry:
    return LegendEntry(block, loot)


_PORTAL = Blueprint(
    """
    ..n.n..  .......  .......  .......  .......  .......
    .nnbnn.  .m.....  .......  .......  .......  .......
    nbOOOOn  .bOOOO.  .mO..Q.  ..O..O.  ..Q....  ..OO...
    .nnbnnn  .......  .......  .......  .......  .......
    ..nnn..  .C...Q.  .......  .......  .......  .......
    """,
    {
        "n": "netherrack",
        "b": "stone_bricks",
        "m": "mossy_stone_bricks",
        "O": "obsidian",
        "Q": "crying_obsidian",
        "C": _chest(
            ChestLoot("gold_nugget", 4, 18, 1.0),
            ChestLoot("flint", 1, 4, 0.6),
            ChestLoot("obsidian", 1, 2, 0.5),
            ChestLoot("flint_and_steel", 1, 1, 0.3),
            ChestLoot("golden_apple", 1, 1, 0.15),
        ),
    },
)
_PYRAMID = Blueprint(
    """
    sssssssss  sssssssss  .........  .........  .........  .........
    sssssssss  sssssssss  .ccccccc.  .........  .........  .........
    sssssssss  ss__C__ss  .c_____c.  ..sssss..  .........  .........
    ssssossss  ss_____ss  .c_____c.  ..s___s..  ...ccc...  .........
    sssobosss  ss_____ss  .c_____c.  ..s___s..  ...ccc...  ....x....
    ssssossss  ss_____ss  .c_____c.  ..s___s..  ...ccc...  .........
    sssssssss  ss_____ss  .c_____c.  ..sssss..  .........  .........
    sssssssss  ssss_ssss  .cco_occ.  ...oxo...  .........  .........
    sssssssss  ssss_ssss  .........  .........  .........  .........
    """,
    {
        "s": "sandstone",
        "c": "cut_sandstone",
        "x": "chiseled_sandstone",
        "o": "orange_terracotta",
        "b": "blue_terracotta",
        "C": _chest(
            ChestLoot("bone", 2, 6, 1.0),
            ChestLoot("gunpowder", 1, 5, 0.6),
            ChestLoot("string", 1, 5, 0.6),
            ChestLoot("gold_ingot", 1, 4, 0.4),
            ChestLoot("emerald", 1, 3, 0.3),
        ),
    },
)
_IGLOO = Blueprint(
    """
    ..sss..  ..sss..  ..sss..  .......  .......
    .sssss.  .siC_s.  .s___s.  ..sss..  .......
    sssssss  s_____s  s_____s  .s___s.  ..sss..
    sssssss  s____Ts  o_____o  .s___s.  ..sss..
    sssssss  s_____s  s_____s  .s___s.  ..sss..
    .sssss.  .ss_ss.  .ss_ss.  ..sss..  .......
    ..sss..  ..s_s..  ..s_s..  ...s...  .......
    """,
    {
        "s": "snow_block",
        "o": "packed_ice",
        "i": "torch",
        "T": "crafting_table",
        "C": _chest(
            ChestLoot("coal", 1, 4, 1.0), ChestLoot("apple", 1, 3, 0.7), ChestLoot("stone_axe", 1, 1, 0.3)
        ),
    },
)
_MINE: dict[str, str | LegendEntry] = {
    "p": "oak_planks",
    "c": "cobblestone",
    "f": "oak_fence",
    "r": "rail",
    "x": "cobweb",
    "i": "torch",
    "B": _chest(
        ChestLoot("torch", 2, 10, 1.0),
        ChestLoot("rail", 3, 8, 0.6),
        ChestLoot("bread", 1, 3, 0.5),
        ChestLoot("coal", 3, 8, 0.5),
        ChestLoot("lapis_lazuli", 2, 6, 0.3),
        block="barrel[facing=up]",
    ),
}
_GALLERY = Blueprint(
    """
    cpc  _r_  ___  x__  ccc
    ppp  frf  f_f  ppp  ccc
    cpc  _r_  ___  ___  ccc
    cpc  ___  ___  __x  ccc
    cpc  _r_  ___  ___  ccc
    ppp  frf  f_f  ppp  ccc
    cpc  _r_  ___  ___  ccc
    """,
    _MINE,
)
_CROSSING = Blueprint(
    """
    ppp  B__  ___  ___  ccc
    ppp  ___  ___  ___  ccc
    ppp  __i  ___  ___  ccc
    """,
    _MINE,
)
_MINESHAFT = (
    StructurePiece(_CROSSING),
    StructurePiece(_GALLERY, 0, -5),
    StructurePiece(_GALLERY, 0, 5),
    StructurePiece(_GALLERY, 5, 0, 1),
)
_LAVA_POOL = Blueprint(
    """
    .......  ..sss..  .......  .......  .......
    ..sss..  .s~~~s.  ..___..  ..sss..  .......
    .sssss.  s~~~~~s  ._____.  .s___s.  ..sss..
    .sssss.  s~~~~~s  ._____.  .s___s.  ..sss..
    .ssss..  s~~~~s.  .____..  .s__s..  ..ss...
    ..ss...  .s~~s..  ..__...  ..ss...  .......
    .......  ..ss...  .......  .......  .......
    """,
    {"s": "stone", "~": "lava"},
    lowest=-2,
)

_MILD = ("plains", "forest", "birch_forest", "flower_forest", "savanna")

BIG_VILLAGE = Structure("village_plains", VILLAGE, 0.25, _MILD)
SMALL_VILLAGE = Structure("village_plains", HAMLET, 0.0, _MILD)
STRUCTURE_KINDS = (
    BIG_VILLAGE,
    SMALL_VILLAGE,
    Structure("desert_pyramid", (StructurePiece(_PYRAMID),), 0.3, ("desert",)),
    Structure("igloo", (StructurePiece(_IGLOO),), 0.3, ("snowy_plains", "snowy_taiga")),
    Structure("ruined_portal", (StructurePiece(_PORTAL),), 0.3, (*_MILD, "taiga", "desert")),
    Structure("mineshaft", _MINESHAFT, 0.6),
    Structure("", (StructurePiece(_LAVA_POOL),), 0.7),
)
