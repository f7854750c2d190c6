"""A village's buildings, and how they stand. Every doorway is drawn facing south."""

from gymcraft.world.worldgen.blueprints import Loot, Mark, Piece, Plan

_LARDER = (
    Loot("bread", 1, 4, 1.0),
    Loot("apple", 1, 5, 0.6),
    Loot("potato", 1, 7, 0.5),
    Loot("oak_sapling", 1, 2, 0.3),
    Loot("feather", 1, 3, 0.3),
    Loot("book", 1, 1, 0.2),
    Loot("emerald", 1, 3, 0.25),
)
_STORES = (
    Loot("coal", 1, 4, 1.0),
    Loot("stick", 2, 6, 0.6),
    Loot("bread", 1, 3, 0.5),
    Loot("iron_nugget", 1, 5, 0.5),
    Loot("leather_helmet", 1, 1, 0.25),
    Loot("wheat", 2, 7, 0.4),
)
_LEGEND: dict[str, str | Mark] = {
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
    "C": Mark("chest[facing=south]", _LARDER),
    "S": Mark("chest[facing=south]", _STORES),
    "V": Mark(mob="villager"),
}

_COTTAGE = Plan(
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
_WORKSHOP = Plan(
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
_FIELD = Plan(
    """
    |||||||  h......
    |mm~mm|  .yy.rr.
    |mm~mm|  .yy.rr.
    |mm~mm|  .yy.rr.
    |||||||  .......
    """,
    _LEGEND,
)
_WELL = Plan(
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
_STREET = Plan("\n".join([":::"] * 9), _LEGEND)
_LANE = Plan(":\n:\n:", _LEGEND)
_LAMP = Plan("c f f i", _LEGEND)

VILLAGE = (
    Piece(_STREET, 0, -7),
    Piece(_STREET, 0, 7),
    Piece(_STREET, -7, 0, 1),
    Piece(_STREET, 7, 0, 1),
    Piece(_LANE, -7, -3),
    Piece(_LANE, 3, -7, 1),
    Piece(_LANE, 7, 3),
    Piece(_WELL),
    Piece(_WORKSHOP, -7, -7),
    Piece(_COTTAGE, 7, -7, 1),
    Piece(_COTTAGE, 7, 7, 2),
    Piece(_FIELD, -7, 6),
    Piece(_LAMP, -3, 3),
    Piece(_LAMP, 3, -3),
    Piece(_LAMP, 2, 10),
    Piece(_LAMP, -2, -10),
)
HAMLET = (Piece(_LANE, -2, 3), Piece(_LANE, -1, 4, 1), Piece(_COTTAGE, -2, -2), Piece(_WELL, 3, 3))
