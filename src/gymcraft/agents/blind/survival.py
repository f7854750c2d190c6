"""Blind scripts for the long tasks that begin with empty hands."""

from collections.abc import Iterator
from itertools import cycle, islice

from gymcraft.agents.blind.script import GROUND, Briefing, block, columns, craft, pause, wooden_pickaxe
from gymcraft.agents.planning.recipe_index import Mining, Smelting, vanilla_recipe_index
from gymcraft.agents.text.tiers import ASSISTED, RAW

_ANIMAL_IDS = range(2, 24)  # the world's animals are its first entities
_MEATS = ("beef", "porkchop", "mutton", "chicken")
_ARMOR = ("iron_boots", "iron_helmet", "iron_leggings", "iron_chestplate")
_IRON_WISHES = ("iron_pickaxe", "iron_pickaxe", "shield", "iron_sword", "iron_boots", "iron_pickaxe")
_COMPASS = ("east", "south", "west", "north")


def survival(briefing: Briefing) -> Iterator[str]:
    if briefing.tier == RAW:
        yield from _by_guessing_ids()
    elif briefing.tier == ASSISTED:
        yield from _by_guessing_cells(is_after_all=True)
    else:
        yield from _by_skills()


def obtain_diamond(briefing: Briefing) -> Iterator[str]:
    return obtain(briefing._replace(options={"item": "diamond"}))


def obtain(briefing: Briefing) -> Iterator[str]:
    """Works towards an iron pickaxe, and tries every direct way to the item along the way."""
    item, count = briefing.options.get("item", "iron_pickaxe"), min(briefing.options.get("count", 1), 256)
    if briefing.tier == RAW:
        yield from _by_guessing_ids()
        return
    index = vanilla_recipe_index()
    sources = index.sources(index.members(item)[0])
    ways = [f"/craft {item} {count}"]
    ways += [f"/smelt {item} {count}" for each in sources if isinstance(each, Smelting)][:1]
    if briefing.tier == ASSISTED:
        yield from _by_guessing_cells(is_after_all=False)
        yield from ways
        return
    ways += [f"/mine {each.block} {count}" for each in sources if isinstance(each, Mining) and each.natural][
        :1
    ]
    for _ in range(3):
        yield from _iron_pickaxe_by_skills()
        yield from ways * 2


def _by_guessing_ids() -> Iterator[str]:
    """Hunts, breaks what may be trunks and grass, picks up every id, and tries each slot as a log."""
    yield from (block(f"/set_attack_target entity {mob}", "/timeout 15") for mob in _ANIMAL_IDS)
    yield from (f"/pick_up_item {drop}" for drop in range(10, 60))
    for x, z in columns(3, 9):
        yield block(
            f"/move_to {x + 0.5} {GROUND} {z + 0.5} 2.5", f"/break_block {x} {GROUND + 1} {z}", "/timeout 5"
        )
        yield block(f"/break_block {x} {GROUND} {z}", "/timeout 0.1")
    yield from (f"/pick_up_item {drop}" for drop in range(10, 200))
    for session, slot in enumerate((0, *range(5, 18)), 1):
        yield "/open_menu self"
        table = (f"30 {cell} 1" for cell in range(36, 40))
        yield block(
            *(f"/move_menu_item {session} {row}" for row in (f"{slot} 36 1", "35 30 4", *table, "35 31 1"))
        )
    yield f"/move_to 0.5 {GROUND} 0.5"
    for x, z in columns(2, 2.5):
        yield from (f"/set_block {x} {GROUND} {z} {thing}" for thing in ("crafting_table", "oak_sapling"))
    yield from (block(f"/break_block 0 {GROUND - depth} 0", pause(10)) for depth in (1, 2))


def _by_guessing_cells(is_after_all: bool) -> Iterator[str]:
    """A /dig at a cell where nothing has been seen costs one tick, so it can try every cell for a trunk."""
    yield from (f"/dig {x} {GROUND + 1} {z} 4 ticks=400" for x, z in columns(2, 13))
    yield from wooden_pickaxe()
    yield from craft(*["#planks"] * 6, "stick 8", "crafting_table")
    if is_after_all:
        yield from (f"/fight {mob} ticks=300" for mob in _ANIMAL_IDS)
        yield from (f"/dig {x} {GROUND} {z} 6 ticks=40" for x, z in columns(1, 5))
        yield from ("/collect ticks=300", "/place #saplings", *craft("wooden_hoe", "#beds"), "/place #beds")
        for x, z in columns(1, 1.5):
            yield block(
                f"/use wooden_hoe block {x} {GROUND - 1} {z}", f"/use wheat_seeds block {x} {GROUND - 1} {z}"
            )
    yield from _dig_in()
    yield from (f"/stairs {direction} down 4" for direction in _COMPASS)
    yield from craft("stone_pickaxe 2", "stone_sword", "furnace")
    yield "/place furnace"
    for lap, direction in enumerate(islice(cycle(_COMPASS), 160)):
        yield from [f"/tunnel {direction} 12"] * 2
        yield f"/stairs {direction} down {1 if lap < 12 else 3}"
        yield from _underground_chores(is_after_all, lap)


def _dig_in() -> Iterator[str]:
    """The start is the one place whose cells are known, so a shaft there can be closed against monsters."""
    yield from [f"/walk 0 {GROUND} 0"] * 2
    yield from (f"/dig 0 {GROUND - depth} 0" for depth in range(1, 5))
    yield from ("/wait 10", "/collect dirt ticks=20", f"/place dirt at 0 {GROUND - 1} 0")


def _underground_chores(is_after_all: bool, lap: int) -> Iterator[str]:
    """A table costs wood, so only every second lap crafts."""
    if lap % 2:
        return
    yield from ("/drop raw_copper", "/drop lapis_lazuli", "/drop redstone", "/drop flint")
    yield from craft("#planks", "stick", "crafting_table", "furnace", "stone_pickaxe")
    yield from ["/smelt iron_ingot"] * 4
    yield f"/craft {_IRON_WISHES[lap // 4 % len(_IRON_WISHES)] if is_after_all else 'iron_pickaxe'}"
    if is_after_all:
        yield from ("/use iron_boots", "/craft torch", "/place torch", "/drop torch", "/smelt gold_ingot")
        for meat in _MEATS:
            yield from (f"/smelt cooked_{meat}", f"/eat cooked_{meat}")


def _iron_pickaxe_by_skills() -> Iterator[str]:
    yield "/mine #logs 9"
    yield from wooden_pickaxe()
    yield from craft(*["#planks"] * 6, "stick 16", "crafting_table")
    yield "/mine stone 25"
    yield from craft("stone_pickaxe 4", "stone_sword", "furnace")
    yield from ("/mine coal_ore 5", "/mine iron_ore 3", "/smelt iron_ingot 3", "/craft iron_pickaxe")


def _by_skills() -> Iterator[str]:
    """Everything is tried several times, since it cannot tell what has failed."""
    for _ in range(3):
        yield from ("/mine #logs 6", "/hunt pig 2 ticks=1000", "/hunt sheep ticks=1000")
        yield from ("/mine short_grass 50 ticks=1500", "/mine #leaves 30 ticks=800", "/plant #saplings")
        yield from (*wooden_pickaxe(), "/craft stick", "/craft wooden_hoe", "/plant wheat_seeds 6")
        yield from _iron_pickaxe_by_skills()
        yield from ("/craft torch", "/place torch", "/mine iron_ore 32", "/mine coal_ore 5")
        yield from (*_tidy(), *craft("furnace", "crafting_table"), *["/smelt iron_ingot 4"] * 8)
        for item in ("iron_sword", *_ARMOR, "shears", "bucket", "shield"):
            yield from (f"/craft {item}", "/wear")
        for meat in _MEATS:
            yield from (f"/smelt cooked_{meat}", f"/eat cooked_{meat}")
        yield from ("/mine diamond_ore 3", "/mine gold_ore ticks=3000", *_tidy())
        yield from (*craft("crafting_table", "furnace", "diamond_pickaxe"), "/smelt gold_ingot")
        for x, z in ((0, 0), (14, 14), (-14, 14), (-14, -14), (14, -14)):
            yield f"/travel {x} {GROUND} {z} ticks={400 if x else 4000}"
            for mob in _ANIMAL_IDS:
                yield block(f"/use shears entity {mob} ticks=100", "/collect #wool ticks=60")
                yield f"/use bucket entity {mob} ticks=100"
        yield from ("/craft #beds", "/place #beds")
        yield from (f"/hunt {monster} ticks=1500" for monster in ("zombie", "skeleton", "spider", "spider"))
        yield from ("/sleep", *craft("bone_meal", "bow"))
        yield from (f"/shoot {mob} ticks=200" for mob in _ANIMAL_IDS[:8])
        yield from ("/harvest", "/craft bread", "/eat bread", "/breed cow ticks=2000")


def _tidy() -> Iterator[str]:
    junk = ("wooden_pickaxe", "wooden_hoe", "torch", "dirt", "feather", "wheat_seeds", "#saplings", "apple")
    return (f"/drop {item}" for item in junk)
