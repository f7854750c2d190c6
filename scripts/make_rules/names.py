"""Picks families of blocks, items or entity types with short patterns.

A pattern is a list of words, applied from left to right:

    oak_log           that name
    *_planks          every name that fits
    {red,blue}_bed    each choice that exists
    $wood_door        the same, for a list in `LISTS`
    #logs             a tag
    -crimson_*        takes away what the word picks

A word that picks nothing is an error, so a misspelt name cannot pass.
"""

import fnmatch
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from .source import Row, Source

Value = TypeVar("Value")

LISTS = {
    "$wood": "$tree,bamboo,crimson,warped",
    "$tree": "oak,spruce,birch,jungle,acacia,cherry,dark_oak,mangrove",
    "$coral": "tube,brain,bubble,fire,horn",
    "$color": "white,orange,magenta,light_blue,yellow,lime,pink,gray,light_gray,cyan,purple,blue,brown,green,"
    "red,black",
}


class Names:
    """The names of one registry, without their namespace."""

    def __init__(self, rows: Iterable[Row], tag_patterns: Mapping[str, str]) -> None:
        self.ids: dict[str, int] = {row["name"]: row["id"] for row in rows}
        self._tag_patterns = tag_patterns
        self.pick = cache(self._pick)

    def pick_ids(self, pattern: str) -> tuple[int, ...]:
        return tuple(sorted(self.ids[name] for name in self.pick(pattern)))

    def in_order(self, pattern: str) -> list[str]:
        return sorted(self.pick(pattern), key=self.ids.__getitem__)

    def look_up(self, name: str, rules: Mapping[str, Value], default: Value) -> Value:
        """The value of the first pattern that picks the name."""
        return next((value for pattern, value in rules.items() if name in self.pick(pattern)), default)

    def tags(self) -> dict[str, tuple[int, ...]]:
        return {f"minecraft:{tag}": self.pick_ids(f"#{tag}") for tag in self._tag_patterns}

    def _pick(self, pattern: str) -> frozenset[str]:
        picked: set[str] = set()
        for word in pattern.split():
            found = {name for choice in _choices(word.removeprefix("-")) for name in self._find(choice)}
            if not found and not word.startswith("#"):
                raise ValueError(f"{word!r} picks nothing in {pattern!r}")
            picked = picked - found if word.startswith("-") else picked | found
        return frozenset(picked)

    def _find(self, word: str) -> Iterable[str]:
        if word.startswith("#"):
            return self.pick(self._tag_patterns[word[1:]])
        return fnmatch.filter(self.ids, word) if "*" in word else {word} & self.ids.keys()


def _choices(word: str) -> Iterator[str]:
    for name, members in LISTS.items():
        word = word.replace(name, "{" + members + "}")
    if braces := re.search(r"\{([^{}]*)\}", word):
        for choice in braces[1].split(","):
            yield from _choices(word[: braces.start()] + choice + word[braces.end() :])
    else:
        yield word


class Game(NamedTuple):
    blocks: Names
    items: Names
    entities: Names


def of_game(data: Source) -> Game:
    blocks = Names(data.blocks, _tags("blocks") | _tags("terrain") | _tags("mining") | _source_tags(data))
    item_tags = _tags("items")
    item_names = {row["name"] for row in data.items}
    for tag in item_tags.pop("same_as_blocks").split():
        item_tags[tag] = " ".join(blocks.pick(f"#{tag}") & item_names)
    return Game(blocks, Names(data.items, item_tags), Names(data.entities, _tags("entities")))


def _tags(topic: str) -> dict[str, str]:
    return tomllib.loads((Path(__file__).parent / "tags" / f"{topic}.toml").read_text(encoding="utf-8"))


def _source_tags(data: Source) -> dict[str, str]:
    """The mining tags, which minecraft-data holds as each block's material and harvest tools."""
    ids = {row["name"]: str(row["id"]) for row in data.items}
    tags = {}
    for tool in ("axe", "hoe", "shovel", "pickaxe"):
        # Blocks that need a better pickaxe have this material in place of their own.
        materials = {f"mineable/{tool}", "incorrect_for_wooden_tool" if tool == "pickaxe" else ""}
        rows = (row for row in data.blocks if materials & set(row["material"].split(";")))
        tags[f"mineable/{tool}"] = " ".join(row["name"] for row in rows)
    for weaker, tier in (("wooden", "stone"), ("stone", "iron"), ("iron", "diamond")):
        enough, too_weak = ids[f"{tier}_pickaxe"], ids[f"{weaker}_pickaxe"]
        rows = (
            row for row in data.blocks if row.get("harvestTools", {}).keys() & {enough, too_weak} == {enough}
        )
        tags[f"needs_{tier}_tool"] = " ".join(row["name"] for row in rows)
    # A block has one material and harvest tools only if it needs them, which loses these.
    tags["mineable/hoe"] += " moss_carpet pink_petals"
    tags["needs_stone_tool"] += " crafter"
    return tags
