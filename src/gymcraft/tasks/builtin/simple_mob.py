"""A yard with something to try each action on, and nothing to win."""

from gymcraft.tasks.scene import Drop, Fill, Give, Spawn, meadow
from gymcraft.tasks.task import Task

_CHEST = (2, 0, 2)
_STOCK = (
    ("iron_pickaxe", 1), ("iron_axe", 1), ("iron_sword", 1), ("iron_helmet", 1), ("oak_planks", 32),
    ("cobblestone", 64), ("stick", 16), ("coal", 8), ("iron_ingot", 16), ("ladder", 8), ("bread", 4),
    ("raw_iron", 4), ("bucket", 1), ("snowball", 16), ("iron_block", 4), ("carved_pumpkin", 1),
)  # fmt: skip
_YARD = meadow(
    13,
    19,
    *(Fill("oak_fence", (-12, 0, side), (12, 0, side)) for side in (-12, 12)),
    *(Fill("oak_fence", (side, 0, -12), (side, 0, 12)) for side in (-12, 12)),
    # The workshop.
    Fill("crafting_table", (2, 0, 0)),
    Fill("chest[facing=west]", _CHEST),
    *(Give(item, amount, slot, _CHEST) for slot, (item, amount) in enumerate(_STOCK)),
    Give("potion", 1, len(_STOCK), _CHEST, '{potion_contents:{potion:"minecraft:swiftness"}}'),
    Fill("chest[facing=south,type=right]", (1, 0, -3)),
    Fill("chest[facing=south,type=left]", (2, 0, -3)),
    Fill("furnace[facing=west]", (2, 0, -1)),
    Fill("stonecutter", (2, 0, 1)),
    # Things to dig.
    Fill("oak_log", (-3, 0, 2), (-3, 3, 2)),
    Fill("stone", (-3, 0, -2), (-3, 1, 0)),
    Fill("coal_ore", (-3, 0, -3)),
    Fill("iron_ore", (-3, 1, -3)),
    # Things to walk on: a terrace with stairs and a slab, a tower with a ladder, a pond and ice.
    Fill("stone_bricks", (6, 0, 6), (9, 0, 9)),
    Fill("stone_brick_stairs[facing=east]", (5, 0, 7)),
    Fill("stone_brick_slab", (7, 0, 5)),
    Fill("cobblestone", (-9, 0, 7), (-7, 4, 9)),
    Fill("ladder[facing=north]", (-8, 0, 6), (-8, 4, 6)),
    Fill("water", (-9, -3, -9), (-6, -1, -6)),
    Fill("ice", (5, -1, -9), (9, -1, -5)),
    Drop("apple", 3, (0, 0, 4)),
    Spawn("pig", (-1, 0, 6)),
)

TASK = Task(
    name="simple_mob",
    version=1,
    summary="A fenced yard to try every action in. It has no goal.",
    prompt="You are in a fenced yard with a workshop, a pig, and things to dig and climb. Look around.",
    free_placing=True,
    scene=lambda options: _YARD,
    goal=lambda options: (),
    ignores_unknown_options=True,
)
