"""Reads and writes the NBT of a block, an entity or a storage, for `data` and `execute`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gymcraft.commands.arguments.coordinates import read_cell
from gymcraft.commands.arguments.nbt_paths import NbtPath
from gymcraft.commands.arguments.selectors import read_entity
from gymcraft.commands.data.block_data import block_data, set_block_data
from gymcraft.commands.data.entity_data import entity_data, set_entity_data
from gymcraft.commands.data.nbt_values import to_text
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.formats import snbt
from gymcraft.world.state.records import Entity

TARGET = "(block <targetPos=target:block_data> | entity <target:entity_data> | storage <target:storage_data>)"
SOURCE = (
    "(block <sourcePos=origin:block_data> | entity <source=origin:entity_data>"
    " | storage <source=origin:storage_data>)"
)


class DataAccessor(NamedTuple):
    kind: str  # block, entity or storage, as in message keys
    names: tuple[object, ...]  # the values that identify it in those messages
    read: Callable[[], dict[str, Any]]  # returns a copy
    write: Callable[[dict[str, Any]], None]

    def get(self, path: NbtPath | None) -> list[Any]:
        """The values at a path, or with no path the whole compound."""
        return path.get(self.read()) if path else [self.read()]

    def get_one(self, path: NbtPath | None) -> Any:
        value, *others = self.get(path)
        if others:
            raise CommandError("commands.data.get.multiple")
        return value


def entity_accessor(source: CommandSourceStack, entity: Entity) -> DataAccessor:
    console, entity_id = source.console, entity.id

    def write(data: dict[str, Any]) -> None:
        if entity.id == entity_id:  # a store may come after its death
            set_entity_data(console, entity, data)

    return DataAccessor("entity", (console.name_of(entity),), lambda: entity_data(console, entity), write)


@argument_type("entity_data")
def _entity(reader: ArgumentReader) -> Deferred:
    find = read_entity(reader).resolve
    return Deferred(lambda source: entity_accessor(source, find(source)))


@argument_type("block_data")
def read_block_accessor(reader: ArgumentReader) -> Deferred:
    find = read_cell(reader).resolve

    def resolve(source: CommandSourceStack) -> DataAccessor:
        level, cell = source.level, find(source)
        if block_data(level, cell) is None:
            raise CommandError("commands.data.block.invalid")
        return DataAccessor(
            "block", cell, lambda: block_data(level, cell) or {}, lambda d: set_block_data(level, cell, d)
        )

    return Deferred(resolve)


@argument_type("storage_data")
def read_storage_accessor(reader: ArgumentReader) -> Deferred:
    name = reader.id()

    def resolve(source: CommandSourceStack) -> DataAccessor:
        notes = source.level.side.notes

        def write(data: dict[str, Any]) -> None:
            notes.setdefault("storage", {})[name] = to_text(data)

        return DataAccessor(
            "storage", (name,), lambda: snbt.parse(notes.get("storage", {}).get(name, "{}")), write
        )

    return Deferred(resolve)
