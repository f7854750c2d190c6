"""Builds the kernels' lookup tables from a vocabulary and an action set."""

import itertools

import numpy as np

from gymcraft.arrays._vocabulary import Vocabulary, ids_of, recipe_indexes
from gymcraft.arrays.kernels import records as r
from gymcraft.jit.structs import as_array
from gymcraft.rules import vanilla
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.level import SideStore
from gymcraft.world.tables.build import vanilla_tables
from gymcraft.world.tables.items import potion_effect
from gymcraft.world.tables.schema import HOLD, MAX_BLOCKS, NO_USE, RowRange

PART_NAMES = ("forward", "sideways", "jump", "sneak", "sprint", "turn", "tilt", "hand", "item", "recipe")

_LESS, _MORE = r.DEGREES.index(-15), r.DEGREES.index(15)
_MOVES: dict[str, dict[int, int]] = {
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


def discrete_actions(vocabulary: Vocabulary) -> dict[str, dict[int, int]]:
    """The discrete actions by name, each as the parts of a full action."""
    rows, golem = vanilla_tables().items, "iron_golem" in vocabulary.entities
    actions = dict(_MOVES)
    for number, name in enumerate(vocabulary.items):
        has_use = any(rows[item].use not in (NO_USE, HOLD) for item in ids_of("items", name))
        if has_use or name == "shears" or (golem and name == "iron_ingot"):
            actions[f"use {name}"] = {r.HAND: r.USE, r.ITEM: number}
    return actions | {name: {r.RECIPE: number} for number, name in enumerate(vocabulary.recipes) if number}


def vocabulary_tables(vocabulary: Vocabulary, discrete: bool, side: SideStore) -> r.VocabularyTables:
    vocab = r.VocabularyTables(item_count=len(vocabulary.items), recipe_count=len(vocabulary.recipes))
    by_block = _numbers("blocks", vocabulary.blocks, MAX_BLOCKS)
    as_array(vocab.blocks)[:] = by_block[as_array(vanilla_tables().states)["block"]]
    as_array(vocab.items)[:] = _numbers("items", vocabulary.items, len(vocab.items))
    as_array(vocab.entities)[:] = _numbers("entities", vocabulary.entities, len(vocab.entities))
    vocab.effects[: len(side.texts)] = [potion_effect(text) for text in side.texts]
    _add_recipes(vocab, vocabulary.recipes)

    limits = [3, 3, 2, 2, 2, len(r.DEGREES), len(r.DEGREES), 3, vocab.item_count, vocab.recipe_count]
    if discrete:
        actions = discrete_actions(vocabulary)
        limits = [len(actions)]
        for row, parts in zip(vocab.actions, actions.values(), strict=False):
            row.parts[:] = [parts.get(part, 0) for part in range(r.PARTS)]
    vocab.discrete, vocab.choice_count, vocab.mask_size = discrete, len(limits), sum(limits)
    vocab.limits[: len(limits)] = limits
    return vocab


def _numbers(kind: str, names: tuple[str, ...], size: int) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
    numbers = np.zeros(size, np.uint8)
    for number, name in reversed(list(enumerate(names))):
        numbers[list(ids_of(kind, name))] = number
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
