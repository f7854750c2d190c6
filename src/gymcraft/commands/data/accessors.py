"""Reads and writes the NBT of a block, an entity or a storage, for `data` and `execute`."""

import json
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, NamedTuple

from gymcraft.commands import unsimulated
from gymcraft.commands.arguments import text_components
from gymcraft.commands.arguments.coordinates import read_cell
from gymcraft.commands.arguments.nbt_paths import NbtPath
from gymcraft.commands.arguments.selectors import read_entity, read_selector
from gymcraft.commands.data.block_data import block_data, set_block_data
from gymcraft.commands.data.entity_data import entity_data, set_entity_data
from gymcraft.commands.data.storage import Storages
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.commands.transactions import TEXTS_PER_CONTAINER, transaction
from gymcraft.world.state.records import Entity

TARGET = "(block <targetPos=target:block_data> | entity <target:entity_data> | storage <target:storage_data>)"
SOURCE = (
    "(block <sourcePos=origin:block_data> | entity <source=origin:entity_data>"
    " | storage <source=origin:storage_data>)"
)


class DataAccessor(NamedTuple):
    kind: str  # block, entity or storage, as in message keys
    names: tuple[object, ...]  # the values that identify it in those messages
    read: Callable[[], dict[str, Any]]  # may be shared, so copy whatever you change
    write: Callable[[dict[str, Any]], None]
    check_keys: Callable[[Collection[str]], None] = lambda _: None  # warns of keys that are not simulated

    def find(self, path: NbtPath) -> list[Any]:
        self.check_keys(path.first_keys)
        return path.find(self.read())

    def get(self, path: NbtPath | None) -> list[Any]:
        """The values at a path, or with no path the whole compound."""
        if path is None:
            return [self.read()]
        return self.find(path) or path.get(self.read())  # the latter raises

    def get_one(self, path: NbtPath | None) -> Any:
        value, *others = self.get(path)
        if others:
            raise CommandError("commands.data.get.multiple")
        return value


def entity_accessor(source: CommandSourceStack, entity: Entity) -> DataAccessor:
    console, entity_id = source.console, entity.id

    def write(data: dict[str, Any]) -> None:
        if entity.id == entity_id:  # a store may come after its death
            if console.level.rules.entities[entity.type].name == "minecraft:text_display":
                data = data | _filled_in_name(CommandSourceStack.of_entity(console, entity), data.get("text"))
            with transaction(console.level, containers=1, texts=TEXTS_PER_CONTAINER):
                set_entity_data(console, entity, data)

    return DataAccessor(
        "entity",
        (console.display_name(entity),),
        lambda: entity_data(console, entity),
        write,
        lambda keys: unsimulated.check_entity_keys(console, keys),
    )


def _filled_in_name(display: CommandSourceStack, text: Any) -> dict[str, str]:
    """Packs learn a player's name by writing a selector into a display's text, and reading it back."""
    try:
        component = text_components.parse(text) if isinstance(text, str) else None
        if not isinstance(component, dict) or list(component) != ["selector"]:
            return {}
        (player,) = read_selector(ArgumentReader(component["selector"], display.console)).find(display)
    except (CommandError, ValueError, RecursionError):
        return {}
    if not display.console.is_player(player):
        return {}
    name = display.console.name_of(player)
    contents = {"id": entity_data(display.console, player)["UUID"], "name": name, "type": "minecraft:player"}
    shown = {
        "clickEvent": {"action": "suggest_command", "value": f"/tell {name} "},
        "hoverEvent": {"action": "show_entity", "contents": contents},
        "insertion": name,
        "text": name,
    }
    return {"text": json.dumps(shown, separators=(",", ":"))}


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

        def write(data: dict[str, Any]) -> None:
            unsimulated.check_stored_text(source.console, data)
            with transaction(level, containers=1, texts=TEXTS_PER_CONTAINER):
                set_block_data(level, cell, data)

        return DataAccessor("block", cell, lambda: block_data(level, cell) or {}, write)

    return Deferred(resolve)


@argument_type("storage_data")
def read_storage_accessor(reader: ArgumentReader) -> Deferred:
    name = reader.id()

    def resolve(source: CommandSourceStack) -> DataAccessor:
        storages = source.console.attached(Storages)
        return DataAccessor("storage", (name,), partial(storages.read, name), partial(storages.write, name))

    return Deferred(resolve)
