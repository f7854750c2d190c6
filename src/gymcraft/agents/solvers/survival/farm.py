"""The achievements of plants, animals and food."""

from contextlib import suppress

from gymcraft.agents import skills
from gymcraft.agents.block_kinds import tagged
from gymcraft.agents.body import Body, Skill, SkillError, action, noops
from gymcraft.agents.planning.heuristics import FARM_ANIMALS
from gymcraft.agents.skills.hunting import find_mob, kill
from gymcraft.agents.skills.travelling import approach, go_to_surface
from gymcraft.agents.solvers.survival import mines
from gymcraft.agents.solvers.survival.survivor import Play, Survivor
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.rules.ids import short
from gymcraft.type_info import ACTION_JUMP

_PIG, _COW, _SHEEP, _CHICKEN = FARM_ANIMALS
_WHEAT = "minecraft:wheat"
_MEATS = ("porkchop", "beef", "mutton", "chicken")
_COOKED_MEATS = tuple(f"cooked_{meat}" for meat in _MEATS)
_CROPS, _WHEAT_FOR_BREAD, _WOOL_FOR_BED = 6, 3, 3
_MEAT_WANTED = 6
_ANIMALS_KEPT = 2  # of cows and of sheep, for milk, wool and breeding
_FULL = 20
_JUMPS, _JUMP_TICKS = 3, 12
_LAST_TICKS = 4000


def plant_sapling(survivor: Survivor) -> Play[None]:
    yield from survivor.get("#saplings")
    yield from survivor.do(skills.plant(survivor.body, "#saplings"), "Plant a sapling")


def collect_seeds(survivor: Survivor) -> Play[None]:
    yield from survivor.get("wheat_seeds", _CROPS + 2)  # and two to breed chickens with


def plant_wheat(survivor: Survivor) -> Play[None]:
    yield from survivor.get("wheat_seeds")
    if not survivor.count("#hoes"):
        yield from survivor.get("wooden_hoe")
    count = min(_CROPS, survivor.count("wheat_seeds"))
    yield from survivor.do(skills.plant(survivor.body, "wheat_seeds", count), "Plant wheat")


def can_fertilize(survivor: Survivor) -> bool:
    return bool(survivor.count("bone", "bone_meal") and not survivor.count("bread"))


def tend_wheat(survivor: Survivor) -> Play[None]:
    """Goes to the field, uses the bone meal on it, and harvests. With enough wheat, it bakes."""
    body = survivor.body
    if survivor.count("bread"):
        return
    if (lacking := _WHEAT_FOR_BREAD - survivor.count("wheat") - body.memory.count(_WHEAT)) > 0:
        yield from survivor.get("wheat_seeds", lacking)
        yield from plant_wheat(survivor)
    if bones := survivor.count("bone"):
        yield from survivor.do(skills.craft(body, "bone_meal", 3 * bones), "Craft bone_meal")
    if field := body.memory.nearest(_WHEAT, body.cell):
        yield from survivor.do(approach(body, field, 3.0), "Go to the wheat")
    while survivor.count("wheat") < _WHEAT_FOR_BREAD:
        if body.memory.ripe.intersection(body.memory.find([_WHEAT])):
            yield from survivor.do(skills.harvest(body, _WHEAT), "Harvest wheat")
        elif survivor.count("bone_meal") and body.memory.count(_WHEAT):
            yield from survivor.do(_fertilize(body), "Use bone_meal")
        else:
            raise SkillError("the wheat is not ripe")
    yield from survivor.get("bread")


def _fertilize(body: Body) -> Skill[None]:
    """Uses bone meal on the oldest crop, which needs the least."""
    crop = max(sorted(body.memory.find([_WHEAT])), key=lambda cell: body.memory.ages.get(cell, 0))
    try:
        yield from skills.use_item(body, "bone_meal", crop)
    except SkillError:  # it has been trampled
        body.memory.forget(crop)


def can_eat_bread(survivor: Survivor) -> bool:
    return survivor.count("bread") > 0 and survivor.body.food < _FULL


def eat_bread(survivor: Survivor) -> Play[None]:
    yield from survivor.do(skills.use_item(survivor.body, "bread"), "Eat bread")


def can_eat_meat(survivor: Survivor) -> bool:
    return survivor.count(*_COOKED_MEATS) > 0 and survivor.body.food < _FULL


def eat_meat(survivor: Survivor) -> Play[None]:
    yield from survivor.do(skills.use_item(survivor.body, max(_COOKED_MEATS, key=survivor.count)), "Eat meat")


def prepare_to_eat_meat(survivor: Survivor) -> Play[None]:
    if survivor.count(*_COOKED_MEATS):
        yield from work_up_appetite(survivor)
    else:
        yield from stock_meat(survivor)
        yield from cook_meat(survivor)


def work_up_appetite(survivor: Survivor) -> Play[None]:
    """Nobody can eat on a full stomach, and jumping is the safest way to get hungry."""
    jumps = [action(ACTION_JUMP), *noops(_JUMP_TICKS - 1)] * _JUMPS
    yield from survivor.do(survivor.body.do(*jumps), "Jump to get hungry")


def stock_meat(survivor: Survivor) -> Play[None]:
    while survivor.count(*_MEATS) < _MEAT_WANTED:
        prey = yield from find_prey(survivor)
        if not (yield from survivor.do(kill(survivor.body, prey), f"Hunt {short(prey.entity_type)}")):
            raise SkillError("the animal cannot be reached")


def has_raw_meat(survivor: Survivor) -> bool:
    return survivor.count(*_MEATS) > 0


def cook_meat(survivor: Survivor) -> Play[None]:
    for raw, cooked in zip(_MEATS, _COOKED_MEATS, strict=True):
        if count := survivor.count(raw):
            yield from mines.smelt(survivor, cooked, count)


def find_prey(survivor: Survivor) -> Play[ProtoEntityView]:
    """An animal that no achievement still needs."""
    body = survivor.body
    seen = [kind for kind, _ in body.last_seen.values()]
    is_spare = {
        _PIG: True,
        _COW: seen.count(_COW) > _ANIMALS_KEPT or survivor.has_reached("milk_cow"),
        _SHEEP: seen.count(_SHEEP) > _ANIMALS_KEPT or survivor.has_reached("shear_sheep"),
        _CHICKEN: survivor.has_reached("breed_animals") and survivor.has_reached("make_bow"),
    }
    kinds = [kind for kind in FARM_ANIMALS if is_spare[kind]]
    if not (prey := (yield from survivor.do(find_mob(body, kinds), "Search for an animal"))):
        raise SkillError("no animal is left to find")
    return prey


def breed(survivor: Survivor) -> Play[None]:
    """Chickens take seeds, which are there from the first morning. The others take spare wheat."""
    animal = "chicken"
    if survivor.count("wheat") >= 2 + _WHEAT_FOR_BREAD * (not survivor.has_reached("eat_bread")):
        seen = [kind for kind, _ in survivor.body.last_seen.values()]
        animal = short(max((_COW, _SHEEP), key=seen.count))
    else:
        yield from survivor.get("wheat_seeds", 2)
    yield from survivor.do(skills.breed(survivor.body, animal), f"Breed {animal}")


def milk_cow(survivor: Survivor) -> Play[None]:
    yield from mines.get_empty_bucket(survivor)
    cow = yield from _find(survivor, _COW)
    yield from survivor.do(skills.use_item(survivor.body, "bucket", entity_id=cow), "Milk a cow")


def shear_sheep(survivor: Survivor) -> Play[None]:
    """Shears one sheep after another, until the wool is enough for a bed."""
    body, tried = survivor.body, list[int]()
    yield from mines.forge(survivor, "shears")
    while survivor.count("white_wool") < _WOOL_FOR_BED or not survivor.has_reached("shear_sheep"):
        tried.append((yield from _find(survivor, _SHEEP, tried)))
        with suppress(SkillError):  # it has no wool, or cannot be reached
            yield from survivor.do(skills.use_item(body, "shears", entity_id=tried[-1]), "Shear a sheep")
            yield from survivor.do(skills.collect(body, "white_wool"), "Collect white_wool")


def has_bed(survivor: Survivor) -> bool:
    return bool(survivor.count("#beds") or survivor.body.memory.find(tagged("beds")))


def needs_bed(survivor: Survivor) -> bool:
    return survivor.has_reached("smelt_iron") and not has_bed(survivor)


def is_time_running_out(survivor: Survivor) -> bool:
    """Until then it carries the bed, to sleep wherever the night finds it."""
    return bool(survivor.game.info["ticks_left"] < _LAST_TICKS)


def get_bed(survivor: Survivor) -> Play[None]:
    if not survivor.count("#beds"):
        yield from shear_sheep(survivor)
        yield from survivor.get("white_bed")


def place_bed(survivor: Survivor) -> Play[None]:
    yield from get_bed(survivor)
    yield from survivor.do(go_to_surface(survivor.body), "Climb to the surface")
    yield from survivor.do(skills.place(survivor.body, "#beds"), "Place a bed")


def _find(survivor: Survivor, kind: str, skip: list[int] | None = None) -> Play[int]:
    yield from survivor.do(go_to_surface(survivor.body), "Climb to the surface")
    if not (
        mob := (
            yield from survivor.do(find_mob(survivor.body, [kind], skip or ()), f"Search for a {short(kind)}")
        )
    ):
        raise SkillError(f"no {short(kind)} is left to find")
    return mob.entity_id
