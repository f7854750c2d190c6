"""Registries: look up blocks, items and entity types by id or by name."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from gymcraft.rules.ids import full_name
from gymcraft.rules.model import Block, EntityType, Item
from gymcraft.util.errors import BadInputError, unknown

Record = TypeVar("Record", Block, Item, EntityType)
_NAMESPACE = "minecraft:"


def unknown_name(kind: str, name: str, known: Iterable[str]) -> BadInputError:
    # With the shared namespace left on, every name would look like a close match.
    return unknown(kind, name.removeprefix(_NAMESPACE), (each.removeprefix(_NAMESPACE) for each in known))


class Registry(Generic[Record]):
    """Records in the order of their ids, and their tags. A name may leave out `minecraft:`."""

    def __init__(self, kind: str, records: Iterable[Record], tags: Mapping[str, Iterable[int]]) -> None:
        self._kind = kind
        self._records: tuple[Record, ...] = tuple(records)
        self._by_name: dict[str, Record] = {record.name: record for record in self._records}
        self.tags: Mapping[str, frozenset[int]] = {name: frozenset(ids) for name, ids in tags.items()}

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and full_name(name) in self._by_name

    def __getitem__(self, key: int | str) -> Record:
        if isinstance(key, str):
            if (record := self.get(key)) is None:
                raise unknown_name(self._kind, key, self._by_name)
            return record
        if not 0 <= key < len(self._records):
            raise BadInputError(f"no {self._kind} has the id {key}; ids run from 0 to {len(self) - 1}")
        return self._records[key]

    def get(self, name: str) -> Record | None:
        return self._by_name.get(name) or self._by_name.get(full_name(name))

    def _tagged(self, name: str) -> frozenset[int]:
        name = name.strip().removeprefix("#")
        if (ids := self.tags.get(full_name(name))) is None:
            raise unknown_name(f"{self._kind} tag", name, self.tags)
        return ids
