"""Village buildings and their layout. Every doorway is drawn facing south."""

from gymcraft.world.worldgen.blueprints import Blueprint, ChestLoot, LegendEntry, StructurePiece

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
