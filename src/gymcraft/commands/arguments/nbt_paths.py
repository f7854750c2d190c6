"""NBT paths, such as `Inventory[{Slot:0b}].count`."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from gymcraft.commands.data.nbt_values import MAX_TEXT, matches, same, wrap_int
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.formats import snbt

_ELEMENTS: dict[type, type] = {snbt.ByteArray: snbt.Byte, snbt.IntArray: int, snbt.LongArray: snbt.Long}


class _Step(NamedTuple):
    key: str | int | None  # a name, an index, or every element
    wanted: dict[str, Any] | None
    end: int  # in the path's text


class NbtPath(NamedTuple):
    """Each method takes the compound that the path begins at."""

    text: str
    steps: tuple[_Step, ...]

    @property
    def first_keys(self) -> list[str]:
        """The keys of the root that it reads."""
        named = [step.key for step in self.steps[1:2] if isinstance(step.key, str)]
        return [*named, *(self.steps[0].wanted or ())]

    def copy_along(self, root: dict[str, Any]) -> dict[str, Any]:
        """A copy that can be changed at this path. Values off the path are shared with `root`."""
        top = [root]
        holders: list[Any] = [top]
        for step in self.steps:
            places = [(holder, key) for holder in holders for key in _keys(holder, step)]
            for holder, key in places:
                holder[key] = copy.copy(holder[key])
            holders = [holder[key] for holder, key in places]
        return top[0]

    def find(self, root: dict[str, Any]) -> list[Any]:
        values: list[Any] = [[root]]
        for step in self.steps:
            values = [holder[key] for holder in values for key in _keys(holder, step)]
        return values

    def get(self, root: dict[str, Any]) -> list[Any]:
        for count in range(1, len(self.steps) + 1):
            if not (values := self._replace(steps=self.steps[:count]).find(root)):
                raise CommandError("arguments.nbtpath.nothing_found", self.text[: self.steps[count - 1].end])
        return values

    def make(self, root: dict[str, Any], blank: Callable[[], Any], count: int | None = None) -> list[Any]:
        """Like `get` for the first `count` steps, but creates what is missing."""
        values: list[Any] = [[root]]
        for at, step in enumerate(self.steps[:count]):
            later = self.steps[at + 1 :]
            for holder in (each for each in values if at and not _keys(each, step)):
                made = (dict if isinstance(later[0].key, str) else list)() if later else blank()
                made = made if step.wanted is None else copy.deepcopy(step.wanted)
                if isinstance(step.key, str) and isinstance(holder, dict):
                    holder.setdefault(step.key, made)
                elif step.key is None and isinstance(holder, list) and fits(holder, made):
                    holder.append(made)
            if not (values := [holder[key] for holder in values for key in _keys(holder, step)]):
                raise CommandError("arguments.nbtpath.nothing_found", self.text[: step.end])
        return values

    def set(self, root: dict[str, Any], value: Any) -> int:
        """Returns how many values changed."""
        last, changes = self.steps[-1], 0
        holders = self.make(root, dict, len(self.steps) - 1) if len(self.steps) > 1 else []
        places = [(holder, list(_places(holder, last))) for holder in holders]
        check_size(sum(len(keys) for _, keys in places), value)
        for holder, keys in places:
            if isinstance(holder, list):
                if not (fits(holder, value) or (type(holder) is list and len(keys) == len(holder))):
                    continue
                if last.key is None and last.wanted is None and not holder:
                    holder.append(None)
                    keys = [0]
            for key in keys:
                changes += not same(holder.get(key) if isinstance(holder, dict) else holder[key], value)
                holder[key] = element(holder, value)
        return changes

    def remove(self, root: dict[str, Any]) -> int:
        holders = self._replace(steps=self.steps[:-1]).find(root) if len(self.steps) > 1 else []
        places = [(holder, key) for holder in holders for key in reversed(_keys(holder, self.steps[-1]))]
        for holder, key in places:
            del holder[key]
        return len(places)


def fits(values: list[Any], value: Any) -> bool:
    if type(values) in _ELEMENTS:
        return isinstance(value, int)
    return not values or type(values[0]) is type(value)


def element(holder: Any, value: Any) -> Any:
    """A copy of `value`, converted to the element type if `holder` is an array."""
    if kind := _ELEMENTS.get(type(holder)):
        return kind(wrap_int(value, getattr(kind, "bits", 32)))
    return copy.deepcopy(value)


def check_size(copies: int, value: Any) -> None:
    if copies * len(snbt.dump(value)) > MAX_TEXT:
        raise CommandError("arguments.nbtpath.too_large")


def _keys(holder: Any, step: _Step) -> list[Any]:
    keys: list[Any] = []
    if isinstance(step.key, str):
        keys = [step.key] if isinstance(holder, dict) and step.key in holder else []
    elif isinstance(holder, list) and step.key is None:
        keys = list(range(len(holder)))
    elif isinstance(holder, list) and step.key is not None and -len(holder) <= step.key < len(holder):
        keys = [step.key % len(holder)]
    return [key for key in keys if step.wanted is None or matches(step.wanted, holder[key])]


def _places(holder: Any, step: _Step) -> Iterator[Any]:
    is_new = isinstance(step.key, str) and step.wanted is None and isinstance(holder, dict)
    yield from [step.key] if is_new else _keys(holder, step)


@argument_type("path")
def read_path(reader: ArgumentReader) -> NbtPath:
    """The first step picks the root itself, which may be filtered too."""
    start = reader.at
    steps = [_Step(0, reader.optional_compound(), reader.at - start)]
    while reader.peek() not in ("", " "):
        if reader.at > start and reader.peek() not in "[{":
            reader.expect(".")
            if reader.peek() in ("", " "):
                break
        steps.append(_Step(*_read_step(reader), reader.at - start))
    if reader.at == start or len(steps) > snbt.MAX_DEPTH:
        raise reader.error("arguments.nbtpath.node.invalid")
    return NbtPath(reader.text[start : reader.at], tuple(steps))


def _read_step(reader: ArgumentReader) -> tuple[str | int | None, dict[str, Any] | None]:
    if reader.take("["):
        wanted = reader.optional_compound()
        index = reader.integer() if wanted is None and reader.peek() != "]" else None
        reader.expect("]")
        return index, wanted
    name = reader.string() if reader.peek() in "\"'" else reader.match(r"""[^ "'\[\].{}]*""")
    if not name:
        raise reader.error("arguments.nbtpath.node.invalid")
    return name, reader.optional_compound()
