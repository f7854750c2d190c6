"""The few blocks, items, entities and recipes that a task's spaces tell apart."""

import functools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.tasks import Drop, Fill, Give, Scatter, Scene, Spawn, Surround
from gymcraft.tasks.builtin.item_milestones import choices_among, items_towards
from gymcraft.tasks.goal import Goal, Op
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.level import Level

AIR = 1  # the second of the blocks and of the items, after `other`
MAX_NAMES = 255
_BLOCKS_OF_A_FILE = 64

_TERRAIN = (
    "barrier", "#dirt", "#sand", "gravel", "#base_stone_overworld", "bedrock", "water", "lava", "#logs",
    "#leaves", "plants",
)  # fmt: skip
_ORES = {"coal": "coal", "raw_copper": "copper", "raw_iron": "iron", "raw_gold": "gold", "diamond": "diamond"}
_ORES |= {"lapis_lazuli": "lapis", "redstone": "redstone"}
_ANIMALS = ("cow", "pig", "sheep", "chicken", "villager")
_MONSTERS = ("zombie", "skeleton", "creeper", "spider", "arrow")


class Vocabulary(NamedTuple):
    """Each name is an id, a #tag or a group, and its place is its number. Of two, the first one counts."""

    blocks: tuple[str, ...]
    items: tuple[str, ...]
    entities: tuple[str, ...]
    recipes: tuple[str, ...]  # "nothing", then such as "craft stick" and "smelt iron_ingot"


def vocabulary_of(
    scene: Scene, goal: Goal, given: Mapping[str, tuple[str, ...]], first: Level | None = None
) -> Vocabulary:
    """The lists that were not given are what the scene and the goal need. `first` is what a file holds."""
    needed = needed_items(goal)
    items = _listed("items", ("other", "air"), given.get("items", needed + _items_at_hand(scene)))
    blocks = _blocks_in(scene, goal, items[2:])
    if first and "blocks" not in given:
        blocks = _uncovered("blocks", [*blocks, *_commonest(first)])[: len(blocks) + _BLOCKS_OF_A_FILE]
    return Vocabulary(
        _listed("blocks", ("other", "air"), given.get("blocks", blocks)),
        items,
        _listed("entities", ("other", "nothing"), given.get("entities", _entities_in(scene, goal))),
        _listed("recipes", ("nothing",), given.get("recipes", _recipes_for(needed))),
    )


@functools.cache
def members(kind: str, name: str) -> frozenset[int]:
    """The ids that a name of the blocks, items or entities stands for."""
    rules = vanilla()
    if name in ("other", "nothing"):
        return frozenset()
    if (kind, name) == ("items", "food"):
        return frozenset(item.id for item in rules.items if item.food)
    if (kind, name) == ("blocks", "plants"):  # and whatever else one walks through, such as thin snow
        soft = (
            rules.block_tag("replaceable_by_trees") | rules.block_tag("flowers") | rules.block_tag("saplings")
        )
        passable = frozenset(block for block in soft if set(rules.blocks[block].shapes) == {0})
        extra = (rules.blocks[each].id for each in ("snow", "brown_mushroom", "red_mushroom"))
        return passable.union(extra) - {rules.blocks["water"].id}
    if (kind, name) == ("blocks", "air"):
        return rules.block_tag("air")
    if name.startswith("#"):
        return {"blocks": rules.block_tag, "items": rules.item_tag, "entities": rules.entity_tag}[kind](name)
    return frozenset([getattr(rules, kind)[name].id])


def ways_to_make(recipe: str) -> list[int]:
    """The places in the rules' recipes that a name of the vocabulary stands for."""
    verb, _, product = recipe.partition(" ")
    kinds = {"craft": ("shaped", "shapeless"), "smelt": ("smelting",)}.get(verb)
    if not kinds:
        raise BadInputError(f"a recipe is 'craft ITEM' or 'smelt ITEM', unlike {recipe!r:.80}")
    results = members("items", product)
    return [at for at, each in enumerate(vanilla().recipes) if each.kind in kinds and each.result in results]


def needed_items(goal: Goal) -> list[str]:
    """Those that the goal counts, each after what it takes to get it. The golem's pumpkin is no goal."""
    prizes = (line for line in goal if line.op in (Op.MILESTONE, Op.SUCCESS, Op.REWARD))
    counted = (term for line in prizes for term in line.measure.terms if term.op == Op.HOLDS)
    wanted = (item for term in counted for item in choices_among(term.subjects))
    return _unique(name for item in wanted for name in (*items_towards(item), item))


def _listed(kind: str, first: tuple[str, ...], names: Iterable[str]) -> tuple[str, ...]:
    listed = tuple(_unique((*first, *names)))
    if len(listed) > MAX_NAMES:
        raise BadInputError(f"a vocabulary has at most {MAX_NAMES} {kind}, not {len(listed)}")
    for name in listed[len(first) :]:
        if kind != "recipes":
            members(kind, name)
        elif not ways_to_make(name):
            raise BadInputError(f"the game has no way to {name}")
    return listed


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(name.lower().replace("minecraft:", "").split()) for name in names))


def _subjects(goal: Goal, *ops: Op) -> list[str]:
    return [name for line in goal for term in line.measure.terms if term.op in ops for name in term.subjects]


def _uncovered(kind: str, names: Iterable[str]) -> list[str]:
    """Without those that an earlier name already stands for."""
    kept: list[str] = []
    for name in _unique(names):
        if not any(members(kind, name) <= members(kind, earlier) for earlier in kept):
            kept.append(name)
    return kept


def _items_at_hand(scene: Scene) -> list[str]:
    given = [each.item for each in scene.placements if isinstance(each, Give | Drop)]
    return given + ["dirt"] * scene.has_land + ["food"] * scene.game_rules.hunger


def _recipes_for(needed: list[str]) -> list[str]:
    """Only those that use nothing but what comes earlier, so none turns a block of iron back into ingots."""
    recipes, earlier = [], set[int]()
    for item in needed:
        for name in (f"craft {item}", f"smelt {item}"):
            ways = (vanilla().recipes[at].ingredients for at in ways_to_make(name))
            if any(all(not earlier.isdisjoint(choice) for choice in way if choice) for way in ways):
                recipes.append(name)
        earlier |= members("items", item)
    return recipes


def _blocks_in(scene: Scene, goal: Goal, items: Iterable[str]) -> list[str]:
    rules = vanilla()
    plans = [
        fill for line in goal for term in line.measure.terms for plan in term.blueprints for fill in plan
    ]
    fills = [each for each in (*scene.placements, *plans) if isinstance(each, Fill | Scatter)]
    names = _subjects(goal, Op.BLOCKS, Op.PLACED, Op.BROKEN, Op.OPENED)
    for item in items:
        if scene.has_land and item in _ORES:
            names.append(f"#{_ORES[item]}_ores")
        elif item != "dirt" and (
            item in rules.blocks or item.replace("#", "minecraft:") in rules.blocks.tags
        ):
            names.append(item)
    names += [each.block.partition("[")[0] for each in fills]
    return _uncovered("blocks", ["air", *names, *(_TERRAIN if scene.has_land else ["barrier"])])


def _commonest(level: Level) -> list[str]:
    """Blocks of mods are left to "other"."""
    by_state, blocks = np.bincount(level.blocks.ravel("K")), vanilla().blocks
    counts = np.bincount(as_array(level.tables.states)["block"][: len(by_state)], by_state)[: len(blocks)]
    return [blocks[block].name for block in np.argsort(-counts, kind="stable").tolist() if counts[block]]


def _entities_in(scene: Scene, goal: Goal) -> list[str]:
    names = ["item", *_subjects(goal, Op.MOBS, Op.MOB_HEALTH, Op.KILLED, Op.DIED)]
    names += [each.entity for each in scene.placements if isinstance(each, Spawn | Surround)]
    names += _ANIMALS if scene.terrain and scene.terrain.animals else ()
    return _uncovered("entities", [*names, *_MONSTERS * scene.game_rules.spawning])
