"""Item tags, merged over all jars and packs."""

from collections.abc import Callable, Iterable

from gymcraft.rules.catalog.model import TagFile

MAX_DEPTH = 64


class Tags:
    """Tag names include the #. Unlike in the game, a tag that refers to a missing tag keeps its rest."""

    def __init__(self, files: Iterable[TagFile], exists: Callable[[str], bool]) -> None:
        self.values: dict[str, dict[str, None]] = {}
        self._removed: dict[str, list[str]] = {}
        for file in files:
            if file.replace:
                self.values[file.name], self._removed[file.name] = {}, []
            absent = {each for each in file.optional if not each.startswith("#") and not exists(each)}
            self.values.setdefault(file.name, {}).update(
                {each: None for each in file.values if each not in absent}
            )
            if file.remove or file.name in self._removed:
                earlier = [each for each in self._removed.get(file.name, []) if each not in file.values]
                self._removed[file.name] = earlier + file.remove
        self.parents: dict[str, list[str]] = {}
        for name, values in self.values.items():
            for value in values:
                self.parents.setdefault(value, []).append(name)
        self._members: dict[str, list[str]] = {}

    def members(self, tag: str) -> list[str]:
        if tag not in self.values:
            return []
        if tag not in self._members:
            self._members[tag] = list(self._expand(tag, {}, 0))
        return self._members[tag]

    def of(self, item: str) -> list[str]:
        """The tags that hold an item, the nearest first."""
        found, seen = [item], {item}
        for name in found:
            fresh = [each for each in self.parents.get(name, ()) if each not in seen]
            seen.update(fresh)
            found += fresh
        if seen.isdisjoint(self._removed):
            return found[1:]
        return [tag for tag in found[1:] if item in self.members(tag)]

    def _expand(self, name: str, seen: dict[str, dict[str, None]], depth: int) -> dict[str, None]:
        if not name.startswith("#"):
            return {name: None}
        if name not in seen and depth < MAX_DEPTH:
            seen[name] = {}  # so that a cycle ends here, with no items
            items: dict[str, None] = {}
            for value in self.values.get(name, ()):
                items |= self._expand(value, seen, depth + 1)
            for value in self._removed.get(name, ()):
                for item in self._expand(value, seen, depth + 1):
                    items.pop(item, None)
            seen[name] = items
        return seen.get(name, {})
