"""What a key of a recipe file stands for: by the words that mods share, and by recipe_types.toml."""

import fnmatch
import functools
import re
import tomllib
from dataclasses import dataclass, field
from importlib import resources
from typing import Any, Literal

# A fact is shown beside the recipe, and a detail, such as a sound, only where the recipe is shown in full.
Side = Literal["input", "output", "tool", "fact", "detail", "unknown"]

_WORDS: dict[Side, str] = {  # the first side that has one of a key's words counts
    "detail": "group category condition conditions render sound sounds particle particles model texture "
    "color notification tab nbt components data comment contents background dummy icon",
    "fact": "type entity entities mob mobs biome biomes dimension dimensions effect effects enchantment "
    "enchantments loot advancement structure pattern research stage function brew spell rarity blacklist "
    "whitelist transitional pentacle offer generator",
    "tool": "tool tools catalyst catalysts mold soil",
    "input": "input inputs ingredient ingredients reagent reagents additive additives pedestal activation",
    "output": "result results output outputs secondary secondaries byproduct byproducts product products "
    "drop drops slag stripped spoils disassembly upgraded",
}
_WHOLE_KEYS: dict[Side, re.Pattern[str]] = {
    "input": re.compile(
        r"base|addition|template|ammo|container|in|in_\w+|\w+_in|\w+[a-z]In|[a-z]+inputs?\d*"
    ),
    "output": re.compile(r"out|out_\w+|\w+_out|\w+[a-z]Out|[a-z]+outputs?\d*"),
}


@dataclass(frozen=True)
class RecipeType:
    """The fields are described in recipe_types.toml."""

    machine: str = ""
    sides: dict[str, Side] = field(default_factory=dict)
    input_list: Literal["all", "any", ""] = ""
    amounts: Literal["fluid", "chemical"] = "fluid"
    fluids: list[str] = field(default_factory=list)
    kept: str = ""
    used_up_if: dict[str, str] = field(default_factory=dict)
    modes: dict[str, dict[str, Side]] = field(default_factory=dict)
    directions: list[list[str]] = field(default_factory=list)


@functools.lru_cache(4096)
def words_of(key: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+", key))


@functools.lru_cache(4096)
def side_of(key: str) -> Side:
    for side, words in _WORDS.items():
        if not words_of(key).isdisjoint(words.split()):
            return side
    return next((side for side, form in _WHOLE_KEYS.items() if form.fullmatch(key[:60])), "unknown")


@functools.lru_cache(4096)
def recipe_type(kind: str) -> RecipeType:
    fields: dict[str, Any] = {}
    for pattern, some in _table().items():
        if fnmatch.fnmatchcase(kind, pattern):
            fields |= some
    return RecipeType(**fields)


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads((resources.files(__package__) / "recipe_types.toml").read_text(encoding="utf-8"))
