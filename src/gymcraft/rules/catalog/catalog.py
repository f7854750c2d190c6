"""`Catalog`: the recipes and tags of all jars and packs, merged in the game's load order."""

import contextlib
import re
from collections.abc import Iterable, Sequence

import orjson

from gymcraft.rules.catalog.conditions import ConditionContext, ConditionResult, all_hold
from gymcraft.rules.catalog.files import DATA_ERRORS
from gymcraft.rules.catalog.model import RecipeFile, SourceContents
from gymcraft.rules.catalog.search import ItemSearch
from gymcraft.rules.catalog.tags import Tags

_SLOW_PATTERN = re.compile(r"\)[*+{]|([*+{?].*){4}")  # a group that repeats, or many repeats


class Catalog:
    """A later part overrides an earlier one. Its contents never change, so any thread may query it."""

    def __init__(self, parts: Sequence[SourceContents], has_game: bool) -> None:
        self._parts, self.has_game = parts, has_game
        self.mods = {"minecraft": "Minecraft"}
        self.english: dict[str, str] = {}
        self.chinese: dict[str, str] = {}
        self._made: set[str] = set()
        self._effective: dict[str, list[RecipeFile]] = {}  # by id, the variants of the last file
        for part in parts:
            self.mods |= part.mods
            self.english |= part.english
            self.chinese |= part.chinese
            self._made.update(part.makes)
            self._override(part)
        self._namespaces = self.mods.keys() | {name.partition(":")[0] for name in self.english}
        self.tags = Tags((tag for part in parts for tag in part.tags), self._exists)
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
        return ItemSearch(items, named, self.english, self.chinese, self.mods, self.tags)

    def making(self, item: str) -> list[RecipeFile]:
        """The recipes that make an item, including those that their conditions disable."""
        found = self._lookup([item, *self.tags.of(item)], [part.makes for part in self._parts])
        # A special recipe, such as the decorated pot's, has a file named after the item that lists no items.
        return found + [each for each in self.named(item) if not each.mentions]

    def using(self, item: str) -> list[RecipeFile]:
        return self._lookup([item, *self.tags.of(item)], [part.takes for part in self._parts])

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
            if variants and not entry.conditions:  # of a nested jar, which the jar around it replaces
                variants.clear()
            variants.append(entry)

    def _lookup(self, keys: list[str], links: list[dict[str, list[int]]]) -> list[RecipeFile]:
        found: list[RecipeFile] = []
        for part, indexes in zip(self._parts, links, strict=True):
            found += [part.recipes[at] for at in sorted({at for key in keys for at in indexes.get(key, ())})]
        effective = self._effective
        live = (each for each in found if not each.name or each in effective.get(each.name, ()))
        return list(dict.fromkeys(live))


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
