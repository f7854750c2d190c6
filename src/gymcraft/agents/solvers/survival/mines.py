"""The achievements of wood, stone, iron, diamond and obsidian."""

import math
from collections.abc import Callable
from functools import partial

from gymcraft.agents import skills
from gymcraft.agents.body import Body, Skill, SkillError, noops, xyz
from gymcraft.agents.planning.heuristics import LAVA, WATER
from gymcraft.agents.planning.recipe_index import FURNACE
from gymcraft.agents.skills.menus import use_action
from gymcraft.agents.skills.placing import NEARBY
from gymcraft.agents.skills.prospecting import search_at_height
from gymcraft.agents.skills.travelling import go_to_surface, travel_until
from gymcraft.agents.skills.walking import is_near, unwatch
from gymcraft.agents.solvers.survival.survivor import Play, Survivor
from gymcraft.rules.ids import full_name
from gymcraft.util.geometry import Cell, above

_OBSIDIAN, _INGOT = "minecraft:obsidian", "minecraft:iron_ingot"
_LOGS = 16  # for all the tables and handles of a life underground
_IRON_TOOLS = ("iron_pickaxe", "iron_sword", "shield", "bucket", "shears")
_IRON_ARMOR = ("iron_chestplate", "iron_leggings", "iron_helmet", "iron_boots")
_ITEMS_PER_COAL, _SPARE_COAL = 8, 2
_DEEPSLATE = 16  # the height below which gold and diamonds are near
_LAVA_SHORE = -3  # the height of the feet, just above the lava in the deepest caves
_TUNNELS_APART = 15  # since a cave is long
_POURING_RANGE = 3.2
_FLOWING_TICKS = 30
_TRIES = 6


def stock_wood(survivor: Survivor) -> Play[None]:
    with survivor.aside(f"{survivor.purpose}, and to have {_LOGS} logs in stock"):
        yield from survivor.get("#logs", _LOGS)


def place(survivor: Survivor, block: str) -> Play[None]:
    yield from survivor.get(block)
    yield from survivor.do(skills.place(survivor.body, block), f"Place {block}")


def smelt(survivor: Survivor, item: str, count: int) -> Play[None]:
    """Smelts with coal. A plan would burn the planks at hand, which are hard to replace underground."""
    body = survivor.body
    yield from survivor.get("coal", math.ceil(count / _ITEMS_PER_COAL) + _SPARE_COAL)
    furnace = body.memory.nearest(FURNACE, body.cell)
    if furnace is None or math.dist(furnace, body.cell) > NEARBY:
        yield from survivor.get("furnace")
    yield from survivor.do(skills.smelt(body, item, count), f"Smelt {count} {item}")


def smelt_iron_for_tools(survivor: Survivor) -> Play[None]:
    with survivor.aside(f"{survivor.purpose}, and for the iron tools"):
        yield from _stock_ingots(survivor, *_IRON_TOOLS)


def forge(survivor: Survivor, item: str) -> Play[None]:
    yield from _stock_ingots(survivor, item)
    yield from survivor.get(item)


def wear_iron_armor(survivor: Survivor) -> Play[None]:
    """It also makes the iron tools that are needed on the surface, while a table is near."""
    yield from _stock_ingots(survivor, *_IRON_ARMOR, *_IRON_TOOLS)
    for piece in _IRON_ARMOR:
        yield from survivor.get(piece)
        yield from survivor.do(skills.wear(survivor.body, piece), f"Put on {piece}")
    with survivor.aside("for later, while a crafting table is near"):
        for tool in _IRON_TOOLS:
            yield from survivor.get(tool)


def _stock_ingots(survivor: Survivor, *items: str) -> Play[None]:
    """Gets the ingots for those of `items` that the agent lacks."""
    recipes = [
        survivor.body.recipes.craftings(full_name(item))[0] for item in items if not survivor.count(item)
    ]
    needed = sum(_INGOT in each.choices for recipe in recipes for each in recipe.grid)
    if (lacking := needed - survivor.count(_INGOT)) > 0:
        yield from survivor.get("raw_iron", lacking)
        yield from smelt(survivor, "iron_ingot", lacking)


def is_deep(survivor: Survivor) -> bool:
    return survivor.body.cell[1] <= _DEEPSLATE


def mine_diamonds(survivor: Survivor) -> Play[None]:
    """It takes water down with it, for the obsidian."""
    if survivor.count("bucket") and not is_deep(survivor):
        with survivor.aside("to take water down for the obsidian"):
            yield from fill_bucket(survivor)
    yield from survivor.get("diamond")


def get_empty_bucket(survivor: Survivor) -> Play[None]:
    if survivor.count("milk_bucket") and not survivor.count("bucket"):
        yield from survivor.do(skills.use_item(survivor.body, "milk_bucket"), "Drink the milk")
    yield from forge(survivor, "bucket")


def fill_bucket(survivor: Survivor) -> Play[None]:
    body = survivor.body
    yield from get_empty_bucket(survivor)
    yield from survivor.do(go_to_surface(body), "Climb to the surface")

    def surface() -> list[Cell]:
        water = set(body.memory.water_cells())
        return [
            cell
            for cell in sorted(water)
            if above(cell) not in water and above(cell) not in body.memory.blocks
        ]

    if not surface():
        yield from survivor.do(_find_fluid(body, WATER, None, surface), "Search for water")
    yield from survivor.do(_use_near(body, "minecraft:bucket", surface()), "Fill the bucket")


def mine_obsidian(survivor: Survivor) -> Play[None]:
    body, memory = survivor.body, survivor.body.memory
    yield from survivor.do(skills.watch(body, [_OBSIDIAN]), "Look around")
    if not memory.count(_OBSIDIAN):
        if not survivor.count("water_bucket"):
            yield from fill_bucket(survivor)
        yield from survivor.do(
            _find_fluid(body, LAVA, _LAVA_SHORE, partial(_above_lava, body)), "Search for lava"
        )
        yield from survivor.do(_pour_on_lava(body), "Pour water on lava")
    for _ in range(_TRIES):  # the drop may fall into lava
        if not survivor.count("obsidian"):
            yield from survivor.do(skills.mine(body, _OBSIDIAN, search=False), "Mine 1 obsidian")


def _above_lava(body: Body) -> list[Cell]:
    memory = body.memory
    lava = (cell for cell in sorted(memory.lava_cells) if cell not in memory.blocks)
    return [
        above(cell)
        for cell in lava
        if above(cell) not in memory.blocks and above(cell) not in memory.lava_cells
    ]


def _find_fluid(body: Body, fluid: str, height: int | None, found: Callable[[], list[Cell]]) -> Skill[None]:
    yield from skills.watch(body, [fluid])
    while not found():
        if not (yield from search_at_height(body, height, lambda: bool(found()), _TUNNELS_APART)):
            raise SkillError("none is left to find")
    yield from unwatch(body, [fluid])


def _pour_on_lava(body: Body) -> Skill[None]:
    """Lets the water spread over the lava, and takes it back, so that the obsidian is mined dry."""
    cell = yield from _use_near(body, "minecraft:water_bucket", _above_lava(body))
    scoop = use_action(body, "minecraft:bucket", block=xyz(cell))
    yield from body.attempt(*noops(_FLOWING_TICKS), scoop)
    yield from skills.wait(body, 2 * _FLOWING_TICKS)


def _use_near(body: Body, bucket: str, cells: list[Cell]) -> Skill[Cell]:
    """Uses a bucket on any of `cells`, from the shore. Returns that cell."""

    def in_reach() -> list[Cell]:
        return [cell for cell in cells if is_near(body.feet, cell, _POURING_RANGE)]

    for _ in range(_TRIES):
        cells = sorted(cells, key=lambda cell: math.dist(cell, body.cell))
        if not cells:
            break
        yield from travel_until(body, above(cells[0]), lambda: bool(in_reach()), 2.0)
        yield from skills.check_inventory(body)
        for cell in in_reach():
            cells.remove(cell)
            if not (yield from body.attempt(use_action(body, bucket, block=xyz(cell)))):
                return cell
    raise SkillError("no place for the bucket is in view")
