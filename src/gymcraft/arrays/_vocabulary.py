"""The blocks, items, entities and recipes that a task's spaces distinguish, and their lookup tables."""

import functools
import itertools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gymcraft.arrays.kernels import records as r
from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.tasks import Drop, Fill, Give, Scatter, Scene, Spawn, Surround
from gymcraft.tasks.builtin.item_milestones import obtainable_choices, prerequisites_of
from gymcraft.tasks.goal import Goal, Op
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.side_store import SideStore
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.items import potion_effect
from gymcraft.world.tables.schema import EAT, IGNITE, PLACE, POUR, SCOOP, THROW, RowRange

MAX_NAMES = 255
_MAX_FILE_BLOCKS = 64

_TERRAIN = (
    "barrier", "#dirt", "#sand", "gravel", "#base_stone_overworld", "bedrock", "water", "lava", "#logs",
    "#leaves", "plants",
)  # fmt: skip
_ORES = {"coal": "coal", "raw_copper": "copper", "raw_iron": "iron", "raw_gold": "gold", "diamond": "diamond"}
_ORES |= {"lapis_lazuli": "lapis", "redstone": "redstone"}
_ANIMALS = ("cow", "pig", "sheep", "chicken", "villager")
_MONSTERS = ("zombie", "skeleton", "creeper", "spider", "arrow")
PART_NAMES = ("forward", "sideways", "jump", "sneak", "sprint", "turn", "tilt", "hand", "item", "recipe")

_LESS, _MORE = r.DEGREES.index(-15), r.DEGREES.index(15)
_DEFAULT_USES = (EAT, THROW, SCOOP, POUR, IGNITE, PLACE)

DiscreteActions = dict[str, dict[int, int]]  # by name, each as the parts of a full action
_MOVES: DiscreteActions = {
    "noop": {},
    "forward": {r.FORWARD: 1},
    "back": {r.FORWARD: 2},
    "left": {r.SIDEWAYS: 1},
    "right": {r.SIDEWAYS: 2},
    "jump": {r.JUMP: 1},
    "jump_forward": {r.FORWARD: 1, r.JUMP: 1},
    "turn_left": {r.TURN: _LESS},
    "turn_right": {r.TURN: _MORE},
    "look_up": {r.TILT: _LESS},
    "look_down": {r.TILT: _MORE},
    "attack": {r.HAND: r.ATTACK},
    "use": {r.HAND: r.USE},
}


class Vocabulary(NamedTuple):
    """Each name is an id, a #tag or a group, and is observed as its index. The first that matches wins."""

    blocks: tuple[str, ...]
    items: tuple[str, ...]
    entities: tuple[str, ...]
    recipes: tuple[str, ...]  # "nothing", then such as "craft stick" and "smelt iron_ingot"


def vocabulary_of(
    scene: Scene, goal: Goal, given: Mapping[str, tuple[str, ...]], template: Level | None, bodies: list[str]
) -> Vocabulary:
    """Lists that are not given are derived from the scene, the goal, and a file's `template` world.

    `bodies` has the type of the other agents, if there are any.
    """
    needed = needed_items(goal)
    items = _checked_names("items", ("other", "air"), given.get("items", needed + _starting_items(scene)))
    blocks = _blocks_in(scene, goal, items[2:])
    if template and "blocks" not in given:
        blocks = _uncovered("blocks", [*blocks, *_commonest(template)])[: len(blocks) + _MAX_FILE_BLOCKS]
    return Vocabulary(
        _checked_names("blocks", ("other", "air"), given.get("blocks", blocks)),
        items,
        _checked_names(
            "entities", ("other", "nothing"), given.get("entities", _entities_in(scene, goal, bodies))
        ),
        _checked_names("recipes", ("nothing",), given.get("recipes", _recipes_for(needed))),
    )


@functools.cache
def ids_of(kind: str, name: str) -> frozenset[int]:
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
    if kind == "blocks" and "[" in name:
        return frozenset([rules.block_of(rules.parse_state(name)).id])
    if name.startswith("#"):
        return {"blocks": rules.block_tag, "items": rules.item_tag, "entities": rules.entity_tag}[kind](name)
    return frozenset([getattr(rules, kind)[name].id])


def recipe_indexes(recipe: str) -> list[int]:
    """The indexes of the game's recipes that a name in the vocabulary stands for."""
    verb, _, product = recipe.partition(" ")
    kinds = {"craft": ("shaped", "shapeless"), "smelt": ("smelting",)}.get(verb)
    if not kinds:
        raise BadInputError(f"a recipe is 'craft ITEM' or 'smelt ITEM', unlike {recipe!r:.80}")
    results = ids_of("items", product)
    return [at for at, each in enumerate(vanilla().recipes) if each.kind in kinds and each.result in results]


def needed_items(goal: Goal) -> list[str]:
    """The rewarded items, each after its prerequisites. One that only a failure line tests is left out."""
    rewarded = (line for line in goal if line.op in (Op.MILESTONE, Op.SUCCESS, Op.REWARD))
    counted = (term for line in rewarded for term in line.measure.terms if term.op == Op.HOLDS)
    wanted = (item for term in counted for item in obtainable_choices(term.subjects))
    return _unique(name for item in wanted for name in (*prerequisites_of(item), item))


def _checked_names(kind: str, first: tuple[str, ...], names: Iterable[str]) -> tuple[str, ...]:
    listed = tuple(_unique((*first, *names)))
    if len(listed) > MAX_NAMES:
        raise BadInputError(f"a vocabulary has at most {MAX_NAMES} {kind}, not {len(listed)}")
    for name in listed[len(first) :]:
        if kind != "recipes":
            ids_of(kind, name)
        elif not recipe_indexes(name):
            raise BadInputError(f"the game has no way to {name}")
    return listed


def _unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(" ".join(name.lower().replace("minecraft:", "").split()) for name in names))


def _subjects(goal: Goal, *ops: Op) -> list[str]:
    return [name for line in goal for term in line.measure.terms if term.op in ops for name in term.subjects]


def _uncovered(kind: str, names: Iterable[str]) -> list[str]:
    """The names that no earlier name already covers."""
    kept: list[str] = []
    for name in _unique(names):
        if not any(ids_of(kind, name) <= ids_of(kind, earlier) for earlier in kept):
            kept.append(name)
    return kept


def _starting_items(scene: Scene) -> list[str]:
    given = [each.item for each in scene.placements if isinstance(each, Give | Drop)]
    return given + (["dirt"] if scene.has_land else []) + (["food"] if scene.game_rules.hunger else [])


def _recipes_for(needed: list[str]) -> list[str]:
    """The recipes that use only earlier items, so that none turns an iron block back into ingots."""
    recipes, earlier = [], set[int]()
    for item in needed:
        for name in (f"craft {item}", f"smelt {item}"):
            grids = (vanilla().recipes[at].ingredients for at in recipe_indexes(name))
            if any(all(not earlier.isdisjoint(choice) for choice in grid if choice) for grid in grids):
                recipes.append(name)
        earlier |= ids_of("items", item)
    return recipes


def _blocks_in(scene: Scene, goal: Goal, items: Iterable[str]) -> list[str]:
    rules = vanilla()
    plans = [
        fill for line in goal for term in line.measure.terms for plan in term.blueprints for fill in plan
    ]
    fills = [each for each in (*scene.placements, *plans) if isinstance(each, Fill | Scatter)]
    names = _subjects(goal, Op.BLOCKS, Op.PLACED, Op.BROKEN, Op.OPENED, Op.BUILT)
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
    """The level's blocks, most common first. Modded blocks are left to "other"."""
    by_state, blocks = np.bincount(level.blocks.ravel("K")), vanilla().blocks
    counts = np.bincount(as_array(level.tables.states)["block"][: len(by_state)], by_state)[: len(blocks)]
    return [blocks[block].name for block in np.argsort(-counts, kind="stable").tolist() if counts[block]]


def _entities_in(scene: Scene, goal: Goal, bodies: list[str]) -> list[str]:
    names = ["item", *bodies, *_subjects(goal, Op.MOBS, Op.MOB_HEALTH, Op.KILLED, Op.DIED)]
    names += [each.entity for each in scene.placements if isinstance(each, Spawn | Surround)]
    names += _ANIMALS if scene.terrain and scene.terrain.animals else ()
    names += _MONSTERS if scene.game_rules.spawning else ()
    return _uncovered("entities", names)


def _usable_by_default(vocabulary: Vocabulary) -> list[str]:
    """An id keeps its actions, so this rule never grows. Other items are named in the option `usable`."""
    rows, golem = vanilla_tables().items, "iron_golem" in vocabulary.entities
    return [
        name
        for name in vocabulary.items
        if any(rows[item].use in _DEFAULT_USES for item in ids_of("items", name))
        or name == "shears"
        or (golem and name == "iron_ingot")
    ]


def discrete_actions(vocabulary: Vocabulary, usable: Iterable[str] | None, can_drop: bool) -> DiscreteActions:
    actions = dict(_MOVES)
    for name in _usable_by_default(vocabulary) if usable is None else _unique(usable):
        if name not in vocabulary.items[1:]:
            raise BadInputError(
                f"option usable: {unknown('item of the vocabulary', name, vocabulary.items[1:])}"
            )
        actions[f"use {name}"] = {r.HAND: r.USE, r.ITEM: vocabulary.items.index(name)}
    for number, name in enumerate(vocabulary.items[2:] if can_drop else (), 2):
        actions[f"drop {name}"] = {r.HAND: r.DROP, r.ITEM: number}
    return actions | {name: {r.RECIPE: number} for number, name in enumerate(vocabulary.recipes) if number}


def vocabulary_tables(
    vocabulary: Vocabulary, actions: DiscreteActions | None, can_drop: bool, side: SideStore
) -> r.VocabularyTables:
    """Without `actions`, the tables are for the full action space."""
    vocab = r.VocabularyTables(item_count=len(vocabulary.items), recipe_count=len(vocabulary.recipes))
    as_array(vocab.blocks)[:] = _state_numbers(vocabulary.blocks)
    as_array(vocab.items)[:] = _numbers("items", vocabulary.items, len(vocab.items))
    as_array(vocab.entities)[:] = _numbers("entities", vocabulary.entities, len(vocab.entities))
    vocab.effects[: len(side.texts)] = [potion_effect(text) for text in side.texts]
    _add_recipes(vocab, vocabulary.recipes)

    limits = [
        3,
        3,
        2,
        2,
        2,
        len(r.DEGREES),
        len(r.DEGREES),
        3 + can_drop,
        vocab.item_count,
        vocab.recipe_count,
    ]
    if actions:
        limits = [len(actions)]
        for row, parts in zip(vocab.actions, actions.values(), strict=False):
            row.parts[:] = [parts.get(part, 0) for part in range(r.PARTS)]
    vocab.discrete, vocab.choice_count, vocab.mask_size = bool(actions), len(limits), sum(limits)
    vocab.limits[: len(limits)] = limits
    return vocab


def _numbers(kind: str, names: tuple[str, ...], size: int) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
    numbers = np.zeros(size, np.uint8)
    for number, name in reversed(list(enumerate(names))):
        numbers[list(ids_of(kind, name))] = number
    return numbers


def _state_numbers(names: tuple[str, ...]) -> Array:
    """A name with properties, such as wheat[age=7], stands for that one state."""
    blocks = as_array(vanilla_tables().states)["block"]
    numbers = np.zeros(len(blocks), np.uint8)
    for number, name in reversed(list(enumerate(names))):
        if "[" in name:
            numbers[vanilla().parse_state(name)] = number
        else:
            numbers[np.isin(blocks, list(ids_of("blocks", name)))] = number
    return numbers


def _add_recipes(vocab: r.VocabularyTables, names: tuple[str, ...]) -> None:
    recipes = vanilla().recipes
    rows_before = [0, *itertools.accumulate(each.kind in ("shaped", "shapeless") for each in recipes)]
    variants: list[int] = []
    for entry, name in zip(vocab.recipes[1:], names[1:], strict=False):
        entry.smelts, start = name.startswith("smelt"), len(variants)
        for at in recipe_indexes(name):
            variants += recipes[at].ingredients[0] if entry.smelts else [rows_before[at]]
        entry.variants = RowRange(start, len(variants))
    if len(variants) > r.MAX_VARIANTS:
        raise BadInputError(f"a vocabulary's recipes stand for at most {r.MAX_VARIANTS} of the game's")
    vocab.variants[: len(variants)] = variants
