"""All sources as one, as the game would load them."""

import contextlib
import re
from collections.abc import Iterable, Sequence

import orjson

from gymcraft.rules.catalog.conditions import ConditionResult, Facts, all_hold
from gymcraft.rules.catalog.files import BROKEN
from gymcraft.rules.catalog.model import RecipeFile, SourceContents
from gymcraft.rules.catalog.search import ItemSearch
from gymcraft.rules.catalog.tags import Tags

_SLOW_PATTERN = re.compile(r"\)[*+{]|([*+{?].*){4}")  # a group that repeats, or many repeats


class Catalog:
    """A later part wins over an earlier one. It does not change, so any thread may ask."""

    def __init__(self, parts: Sequence[SourceContents], has_game: bool) -> None:
        self._parts, self.has_game = parts, has_game
        self.mods = {"minecraft": "Minecraft"}
        self.english: dict[str, str] = {}
        self.chinese: dict[str, str] = {}
        self._made: set[str] = set()
        self._winners: dict[str, list[RecipeFile]] = {}  # the variants in the file that counts
        for part in parts:
            self.mods |= part.mods
            self.english |= part.english
            self.chinese |= part.chinese
            self._made.update(part.makes)
            self._cover(part)
        self._namespaces = self.mods.keys() | {name.partition(":")[0] for name in self.english}
        self.tags = Tags((tag for part in parts for tag in part.tags), self._exists)
        self.skipped = [name for part in parts for name in part.skipped]
        self.structures = sorted({name for part in parts for name in part.structures})
        self.templates = sorted({name for part in parts for name in part.templates})
        self._verdicts: dict[str, ConditionResult] = {"": True}
        self.search = self._search()

    def _search(self) -> ItemSearch:
        used = self._made.union(self.tags.parents, *(part.takes for part in self._parts))
        items = {name for name in used if name.partition(":")[0] in self._namespaces}
        # A longer key is more often a tooltip than an id with slashes.
        named = {name for name in self.english if "/" not in name} - items
        return ItemSearch(items, named, self.english, self.chinese, self.mods, self.tags)

    def making(self, item: str) -> list[RecipeFile]:
        """With those that their conditions switch off."""
        found = self._linked([item, *self.tags.of(item)], [part.makes for part in self._parts])
        # What the game's code makes, such as a decorated pot, has a file with its name and nothing in it.
        return found + [each for each in self.named(item) if not each.mentions]

    def using(self, item: str) -> list[RecipeFile]:
        return self._linked([item, *self.tags.of(item)], [part.takes for part in self._parts])

    def named(self, recipe: str) -> list[RecipeFile]:
        return self._winners.get(recipe, [])

    def loads(self, entry: RecipeFile) -> ConditionResult:
        if entry.conditions not in self._verdicts:
            try:
                facts = Facts(self.mods, self._exists, self.tags.members)
                verdict = all_hold(orjson.loads(entry.conditions), facts)
            except BROKEN:
                verdict = None
            self._verdicts[entry.conditions] = verdict
        return self._verdicts[entry.conditions]

    def _exists(self, item: str) -> bool:
        return item in self.english or (item in self._made and item.partition(":")[0] in self._namespaces)

    def _cover(self, part: SourceContents) -> None:
        if part.filters:
            for name in _filtered(self._winners, part.filters):
                del self._winners[name]
        self._winners.update((name, []) for name in part.recipe_files)
        for entry in filter(lambda each: each.name, part.recipes):
            variants = self._winners.setdefault(entry.name, [])
            if variants and not entry.conditions:  # of a nested jar, which the jar around it replaces
                variants.clear()
            variants.append(entry)

    def _linked(self, keys: list[str], links: list[dict[str, list[int]]]) -> list[RecipeFile]:
        found: list[RecipeFile] = []
        for part, places in zip(self._parts, links, strict=True):
            found += [part.recipes[at] for at in sorted({at for key in keys for at in places.get(key, ())})]
        winners = self._winners
        live = (each for each in found if not each.name or each in winners.get(each.name, ()))
        return list(dict.fromkeys(live))


def _filtered(recipes: Iterable[str], filters: list[list[str]]) -> list[str]:
    """As in the game, the namespace and the path need not be matched by the same filter."""
    namespaces, paths = [], []
    for namespace, path in filters:
        with contextlib.suppress(*BROKEN, re.error):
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
