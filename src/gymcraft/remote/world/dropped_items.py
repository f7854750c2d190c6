"""Counts and removes the items that lie on the ground."""

import re
from collections import Counter

from gymcraft.remote.blocks.cells import BoundingBox
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.remote.world.entities import entities_of, selector_in

_ID = re.compile(r' has the following entity data: "([a-z0-9_.-]+:[a-z0-9_./-]+)"')
_COUNT = re.compile(r" has the following entity data: (\d+)")


class DroppedItems:
    """The dropped items in one box of a dimension, except those that a player threw."""

    def __init__(self, commands: CommandRunner, dimension: str, box: BoundingBox) -> None:
        self._commands, self._dimension, self._box = commands, dimension, box
        self._key, self._suffix = ("count", "") if commands.dialect.item_components else ("Count", "b")

    def count(self) -> Counter[str]:
        items = Counter[str]()
        for item in set(_ID.findall(self._read("type=item", "Item.id"))):
            items[item] = sum(map(int, _COUNT.findall(self._read(_item_options(item), f"Item.{self._key}"))))
        return items

    def remove(self, items: Counter[str]) -> Counter[str]:
        """Returns the items that could not be found."""
        left = +items
        for item in list(left):
            for each in entities_of(self._commands, self._clauses(_item_options(item))):
                if left[item] > 0:
                    left[item] -= self._take(each.uuid, left[item])
        return +left

    def _take(self, uuid: str, most: int) -> int:
        if not (found := _COUNT.search(self._commands.query(f"data get entity {uuid} Item.{self._key}"))):
            return 0
        if (count := int(found[1])) <= most:
            return count if "Killed" in self._commands.change(f"kill {uuid}", "Killed") else 0
        rest = f"{{Item:{{{self._key}:{count - most}{self._suffix}}}}}"
        reply = self._commands.change(f"data merge entity {uuid} {rest}", "Modified")
        return most if "Modified" in reply else 0

    def _read(self, options: str, path: str) -> str:
        return self._commands.query(f"execute {self._clauses(options)} run data get entity @s {path}")

    def _clauses(self, options: str) -> str:
        selector = selector_in(self._box, "e", options)
        return f"in {self._dimension} as {selector} unless data entity @s Thrower"


def _item_options(item: str) -> str:
    return f'type=item,nbt={{Item:{{id:"{item}"}}}}'
