"""The achievements in the order of preference, each with how to reach it and when to try."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gymcraft.agents.solvers.survival import farm, mines, monsters
from gymcraft.agents.solvers.survival.survivor import Play, Survivor

Condition = Callable[[Survivor], bool]


class Achievement(NamedTuple):
    """`play` may return before the achievement is reached, to let a more urgent one go first."""

    name: str
    play: Callable[[Survivor], Play[None]]
    is_ready: Condition = lambda _: True
    max_ticks: int = 4000  # for one try


def _get(item: str) -> Callable[[Survivor], Play[None]]:
    return lambda survivor: survivor.get(item)


def _forge(item: str) -> Callable[[Survivor], Play[None]]:
    return partial(mines.forge, item=item)


def _after(*names: str) -> Condition:
    return lambda survivor: survivor.has_reached(*names)


def _holding(item: str, count: int = 1) -> Condition:
    return lambda survivor: survivor.count(item) >= count


def _outdoors(condition: Condition = lambda _: True) -> Condition:
    """For work on the surface, which waits for daylight unless the agent can face the monsters."""
    return lambda survivor: (not survivor.body.is_night or survivor.is_fit_to_fight) and condition(survivor)


def _hunt_monsters(name: str) -> Achievement:
    return Achievement(name, monsters.hunt_monsters, monsters.is_hunting_time)


def _if_deep(achievement: Achievement) -> Achievement:
    return achievement._replace(
        is_ready=lambda survivor: mines.is_deep(survivor) and achievement.is_ready(survivor)
    )


_DEEP = (
    Achievement("collect_diamond", mines.mine_diamonds, _after("make_iron_pickaxe"), 8000),
    Achievement("make_diamond_pickaxe", _get("diamond_pickaxe"), _after("collect_diamond"), 8000),
    Achievement("smelt_gold", _get("gold_ingot"), _after("make_iron_pickaxe"), 6000),
    Achievement("collect_obsidian", mines.mine_obsidian, _holding("diamond_pickaxe"), 6000),
)
ACHIEVEMENTS = (
    # What takes a moment, once it is possible.
    Achievement("eat_cooked_meat", farm.eat_meat, farm.can_eat_meat),
    Achievement("eat_bread", farm.eat_bread, farm.can_eat_bread),
    Achievement("make_bone_meal", _get("bone_meal"), _holding("bone")),
    Achievement("make_bow", _get("bow"), _holding("string", 3)),
    Achievement("place_bed", farm.place_bed, _outdoors(farm.is_time_running_out)),
    Achievement("kill_with_bow", monsters.kill_with_bow, _outdoors(monsters.has_bow_and_arrows)),
    # The first morning.
    Achievement("collect_log", mines.stock_wood),
    Achievement("place_crafting_table", partial(mines.place, block="crafting_table")),
    Achievement("make_wooden_pickaxe", _get("wooden_pickaxe")),
    Achievement("plant_sapling", farm.plant_sapling, _outdoors(), 2000),
    Achievement("collect_seeds", farm.collect_seeds, _outdoors(), 2500),
    Achievement("plant_wheat", farm.plant_wheat, _outdoors(_after("collect_seeds"))),
    Achievement("breed_animals", farm.breed, _outdoors(_after("plant_wheat")), 2500),
    Achievement("collect_cobblestone", _get("cobblestone")),
    Achievement("make_stone_pickaxe", _get("stone_pickaxe")),
    Achievement("make_stone_sword", _get("stone_sword")),
    Achievement("hunt_animal", farm.stock_meat, _outdoors(), 2500),
    # Iron, before the first night.
    Achievement("collect_coal", _get("coal")),
    Achievement("place_torch", partial(mines.place, block="torch")),
    Achievement("collect_raw_iron", _get("raw_iron")),
    Achievement("place_furnace", partial(mines.place, block="furnace")),
    Achievement("eat_cooked_meat", farm.cook_meat, farm.has_raw_meat),
    Achievement("smelt_iron", mines.smelt_iron_for_tools, max_ticks=8000),
    Achievement("make_iron_pickaxe", _forge("iron_pickaxe")),
    Achievement("make_iron_sword", _forge("iron_sword")),
    Achievement("make_shield", _forge("shield")),
    Achievement("wear_armor", mines.wear_iron_armor, max_ticks=12_000),
    Achievement("wear_full_iron_armor", mines.wear_iron_armor, max_ticks=12_000),
    # An agent that is deep down finishes there, since the way up is long.
    *map(_if_deep, _DEEP),
    # The nights.
    Achievement("sleep", farm.get_bed, _outdoors(farm.needs_bed)),
    Achievement("sleep", monsters.sleep, monsters.is_bedtime, 1500),
    *map(_hunt_monsters, ("kill_zombie", "kill_skeleton", "kill_spider", "make_bow", "make_bone_meal")),
    Achievement("eat_bread", monsters.hunt_monsters, monsters.is_short_of_bones),
    # The second day.
    Achievement("shear_sheep", farm.shear_sheep, _outdoors(_after("smelt_iron"))),
    Achievement("collect_wool", farm.shear_sheep, _outdoors(_after("smelt_iron"))),
    Achievement("milk_cow", farm.milk_cow, _outdoors(_after("smelt_iron"))),
    Achievement("fill_bucket", mines.fill_bucket, _outdoors(_after("smelt_iron"))),
    Achievement("harvest_wheat", farm.tend_wheat, _outdoors(farm.can_fertilize)),
    Achievement("eat_bread", farm.tend_wheat, _outdoors(farm.can_fertilize)),
    Achievement("eat_bread", farm.work_up_appetite, _holding("bread")),
    *_DEEP,
    # What is left takes patience. Spiders stay on the surface after dawn.
    Achievement("eat_cooked_meat", farm.prepare_to_eat_meat, _outdoors()),
    Achievement("kill_with_bow", monsters.kill_with_bow, _outdoors(_holding("bow")), 8000),
    Achievement("harvest_wheat", farm.tend_wheat, _outdoors(_after("plant_wheat"))),
    Achievement("eat_bread", farm.tend_wheat, _outdoors(_after("plant_wheat"))),
    Achievement("make_bow", monsters.hunt_monsters, lambda survivor: survivor.is_fit_to_fight),
)
