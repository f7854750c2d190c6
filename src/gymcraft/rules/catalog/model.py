"""The catalog's data model: its sources, and their contents as plain data that is cached as JSON."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple


class CatalogSource(NamedTuple):
    path: Path
    kind: Literal["game", "mod", "pack", "chinese"]  # the last is a client's zh_cn.json
    singular_folders: bool | None = None  # None takes both spellings
    pack_format: tuple[int, int] | None = None  # which chooses the overlays
    features: tuple[str, ...] = ()  # the packs inside the game jar that are on, such as "bundle"


class RecipeFile(NamedTuple):
    """One recipe."""

    name: str  # "minecraft:torch"; may be empty in the built-in data
    kind: str  # "crafting_shaped", "create:mixing"
    text: str  # "1 coal or charcoal [A] + 1 stick [B] → 4 torch"
    grid: str  # of a shaped recipe, a row a line
    mentions: str  # the ids and #tags in it, with spaces between
    conditions: str  # a JSON list, or nothing
    details: str  # what is shown only with the whole recipe
    parts: str  # its stacks as JSON, which `recipes.parts_of` reads
    variant: int  # its place among the recipes of its file


class TagFile(NamedTuple):
    name: str  # with its #
    replace: bool
    values: list[str]
    optional: list[str]
    remove: list[str]


@dataclass
class SourceContents:
    """What was read from one source, including the jars that are nested in it."""

    mods: dict[str, str] = field(default_factory=dict)  # titles by id
    recipes: list[RecipeFile] = field(default_factory=list)
    makes: dict[str, list[int]] = field(default_factory=dict)  # indexes into `recipes`, by id or #tag
    takes: dict[str, list[int]] = field(default_factory=dict)
    unclear: dict[str, list[int]] = field(default_factory=dict)  # ids in parts that were not understood
    recipe_files: list[str] = field(default_factory=list)  # a broken one still hides the one below it
    filters: list[list[str]] = field(default_factory=list)  # patterns of a namespace and a path to hide
    tags: list[TagFile] = field(default_factory=list)
    english: dict[str, str] = field(default_factory=dict)
    chinese: dict[str, str] = field(default_factory=dict)
    substance_tags: list[TagFile] = field(default_factory=list)  # named as "#fluid c:water"
    english_chemicals: dict[str, str] = field(default_factory=dict)
    chinese_chemicals: dict[str, str] = field(default_factory=dict)
    other_titles: dict[str, list[str]] = field(default_factory=dict)  # of mods, from their language files
    is_pack: bool = False
    structures: list[str] = field(default_factory=list)
    templates: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # files that could not be read
