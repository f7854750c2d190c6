"""`Catalog`: the recipes and tags of all jars and packs, merged in the game's load order."""

import contextlib
import functools
import re
from collections.abc import Iterable, Sequence

import orjson

from gymcraft.rules.catalog.conditions import ConditionContext, ConditionResult, all_hold
from gymcraft.rules.catalog.files import DATA_ERRORS
from gymcraft.rules.catalog.keys import recipe_type
from gymcraft.rules.catalog.model import RecipeFile, SourceContents
from gymcraft.rules.catalog.search import ItemSearch
from gymcraft.rules.catalog.tags import Tags

_SLOW_PATTERN = re.compile(r"\)[*+{]|([*+{?].*){4}")  # a group that repeats, or many repeats
_MACHINE_NAMES = ("machine_{}", "{}", "electric_{}")


class Catalog:
    """A later part overrides an earlier one. Its contents never change, so any thread may query it."""

    def __init__(self, parts: Sequence[SourceContents], has_game: bool) -> None:
        self._parts, self.has_game = parts, has_game
        self.mods = {"minecraft": "Minecraft"}
        self.english: dict[str, str] = {}
        self.chinese: dict[str, str] = {}
        self.english_chemicals: dict[str, str] = {}
        self.chinese_chemicals: dict[str, str] = {}
        self.other_titles: dict[str, list[str]] = {}
        self._from_packs: set[str] = set()  # recipes' ids
        self._made: set[str] = set()
        self._effective: dict[str, list[RecipeFile]] = {}  # by id, the variants of the last file
        for part in parts:
            self.mods |= part.mods
            self.english |= part.english
            self.chinese |= part.chinese
            self.english_chemicals |= part.english_chemicals
            self.chinese_chemicals |= part.chinese_chemicals
            self.other_titles |= part.other_titles
            self._from_packs.update(part.recipe_files if part.is_pack else ())
            self._made.update(part.makes)
            self._override(part)
        self._namespaces = self.mods.keys() | {name.partition(":")[0] for name in self.english}
        self.tags = Tags((tag for part in parts for tag in part.tags), self._exists)
        self.substance_tags = Tags((tag for part in parts for tag in part.substance_tags), self._exists)
        self.skipped = [name for part in parts for name in part.skipped]
        self.structures = sorted({name for part in parts for name in part.structures})
        self.templates = sorted({name for part in parts for name in part.templates})
        self._condition_results: dict[str, ConditionResult] = {"": True}
        self.search = self._search()

    def _search(self) -> ItemSearch:
        used = self._made.union(self.tags.parents, *(part.takes for part in self._parts))
        items = {name for name in used if name.partition(":")[0] in self._namespaces}
        # A longer key is more often a tooltip than an id with slashes.
        named = {name for name in self.english if "/" not in name} - items
        english, chinese = (
            _joined(self.english, self.english_chemicals),
            _joined(self.chinese, self.chinese_chemicals),
        )
        titles = {mod: [title, *self.other_titles.get(mod, ())] for mod, title in self.mods.items()}
        return ItemSearch(items, named, english, chinese, titles, self.tags)

    def making(self, item: str) -> list[RecipeFile]:
        """The recipes that make an item, including those that their conditions disable."""
        found = self._lookup([item, *self.tags.of(item)], [part.makes for part in self._parts])
        # A special recipe, such as the decorated pot's, has a file named after the item that lists no items.
        return found + [each for each in self.named(item) if not each.mentions]

    def listing_as_result(self, key: str) -> list[RecipeFile]:
        """The recipes whose results have just this id or #tag. After the first call, this needs no search."""
        return [each for each in self._by_result.get(key, ()) if self._is_live(each)]

    @functools.cached_property
    def _by_result(self) -> dict[str, list[RecipeFile]]:
        recipes: dict[str, list[RecipeFile]] = {}
        for part in self._parts:
            for key, indexes in part.makes.items():
                recipes.setdefault(key, []).extend(part.recipes[at] for at in indexes)
        return recipes

    def _is_live(self, entry: RecipeFile) -> bool:
        return not entry.name or entry in self._effective.get(entry.name, ())

    def using(self, item: str) -> list[RecipeFile]:
        return self._lookup([item, *self.tags.of(item)], [part.takes for part in self._parts])

    def mentioning(self, item: str) -> list[RecipeFile]:
        """The recipes that name an item or one of its tags in a part that was not understood."""
        keys = [item, *(tag[1:] for tag in self.tags.of(item))]
        return self._lookup(keys, [part.unclear for part in self._parts])

    def knows(self, item: str) -> bool:
        """Whether the game or a mod names an item. What only a data pack names may be a mistake."""
        if item in self.english:
            return True
        own = (part for part in self._parts if not part.is_pack)
        is_installed = item.partition(":")[0] in self._namespaces
        return is_installed and any(item in part.makes or item in part.takes for part in own)

    def is_from_pack(self, entry: RecipeFile) -> bool:
        return entry.name in self._from_packs

    def machine(self, kind: str) -> str:
        """The id of the block that runs a kind of recipe, or "" if it is not known."""
        mod, _, path = kind.partition(":")
        named = (f"{mod}:{form.format(path)}" for form in _MACHINE_NAMES)
        return recipe_type(kind).machine or next((each for each in named if each in self.english), "")

    def named(self, recipe: str) -> list[RecipeFile]:
        return self._effective.get(recipe, [])

    def loads(self, entry: RecipeFile) -> ConditionResult:
        if entry.conditions not in self._condition_results:
            try:
                facts = ConditionContext(self.mods, self._exists, self.tags.members)
                result = all_hold(orjson.loads(entry.conditions), facts)
            except DATA_ERRORS:
                result = None
            self._condition_results[entry.conditions] = result
        return self._condition_results[entry.conditions]

    def _exists(self, item: str) -> bool:
        return item in self.english or (item in self._made and item.partition(":")[0] in self._namespaces)

    def _override(self, part: SourceContents) -> None:
        if part.filters:
            for name in _filtered(self._effective, part.filters):
                del self._effective[name]
        self._effective.update((name, []) for name in part.recipe_files)
        for entry in filter(lambda each: each.name, part.recipes):
            variants = self._effective.setdefault(entry.name, [])
            if not entry.variant:  # of a nested jar, which the jar around it replaces
                variants.clear()
            variants.append(entry)

    def _lookup(self, keys: list[str], links: list[dict[str, list[int]]]) -> list[RecipeFile]:
        found: list[RecipeFile] = []
        wanted = set(keys)
        for part, indexes in zip(self._parts, links, strict=True):
            if hits := indexes.keys() & wanted:
                found += [part.recipes[at] for at in sorted({at for key in hits for at in indexes[key]})]
        return list(dict.fromkeys(filter(self._is_live, found)))


def _joined(names: dict[str, str], more: dict[str, str]) -> dict[str, str]:
    return names | {key: f"{names.get(key, '')} | {name}" for key, name in more.items()} if more else names


def _filtered(recipes: Iterable[str], filters: list[list[str]]) -> list[str]:
    """As in the game, the namespace and the path need not be matched by the same filter."""
    namespaces, paths = [], []
    for namespace, path in filters:
        with contextlib.suppress(*DATA_ERRORS, re.error):
            if not _SLOW_PATTERN.search(namespace) and not _SLOW_PATTERN.search(path):
                patterns = re.compile(namespace), re.compile(path)
                namespaces.append(patterns[0])
                paths.append(patterns[1])

    def hides(namespace: str, _: str, path: str) -> bool:
        files = f"recipe/{path}.json", f"recipes/{path}.json"
        return any(each.search(namespace) for each in namespaces) and any(
            each.search(file) for each in paths for file in files
        )

    return [name for name in recipes if hides(*name.partition(":"))]
