"""The plain types of argument: numbers, words, ids and NBT."""

import math
from collections.abc import Container
from typing import Any, NamedTuple

from gymcraft.commands.data.nbt_values import java_number
from gymcraft.commands.errors import CommandError, UnsupportedError
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import DISPATCHER, ArgumentReader, argument_type
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.rules.words import ids_of

_UNITS = {"": 1, "t": 1, "s": 20, "d": 24_000}

DISPATCHER.types |= {
    "word": ArgumentReader.word,
    "string": ArgumentReader.string,
    "bool": ArgumentReader.flag,
    "id": ArgumentReader.id,
    "nbt": ArgumentReader.nbt,
    "compound": ArgumentReader.compound,
    "command": DISPATCHER.parse,
}


class NumberRange(NamedTuple):
    low: float = -math.inf
    high: float = math.inf

    def holds(self, value: float) -> bool:
        return self.low <= value <= self.high


@argument_type("rest")
def _rest(reader: ArgumentReader) -> str:
    return reader.match(".*")


@argument_type("int")
def _int(reader: ArgumentReader, low: str = "", high: str = "") -> int:
    start, value = reader.at, reader.integer()
    if low and value < int(low):
        raise reader.error("argument.integer.low", low, value, at=start)
    if high and value > int(high):
        raise reader.error("argument.integer.big", high, value, at=start)
    return value


@argument_type("float")
def _float(reader: ArgumentReader, low: str = "", high: str = "") -> float:
    start, value = reader.at, reader.decimal("float")
    if low and value < float(low):
        raise reader.error("argument.float.low", float(low), java_number(value), at=start)
    if high and value > float(high):
        raise reader.error("argument.float.big", float(high), java_number(value), at=start)
    return value


@argument_type("double")
def _double(reader: ArgumentReader) -> float:
    return reader.decimal()


@argument_type("time")
def _time(reader: ArgumentReader, least: str = "0") -> int:
    amount, unit = reader.decimal("float"), reader.word()
    if unit not in _UNITS:
        raise reader.error("argument.time.invalid_unit")
    if (ticks := min(math.floor(amount * _UNITS[unit] + 0.5), 2**31 - 1)) < int(least):
        raise reader.error("argument.time.tick_count_too_low", least, ticks)
    return ticks


@argument_type("range")
def read_range(reader: ArgumentReader, kind: str = "int") -> NumberRange:
    start, number = reader.at, r"(?:[0-9-]|\.(?!\.))*"
    low = reader.match(number)
    high = reader.match(number) if reader.take("..") else low
    if not (low or high):
        raise reader.error("argument.range.empty", at=start)
    bounds = []
    for text, open_end in ((low, -math.inf), (high, math.inf)):
        try:
            bounds.append((int if kind == "int" else float)(text[:40]) if text else open_end)
        except ValueError:
            raise reader.error(f"parsing.{kind}.invalid", text, at=start) from None
    if bounds[0] > bounds[1]:
        raise reader.error("argument.range.swapped", at=start)
    return NumberRange(*bounds)


@argument_type("tagged_id")
def _tagged_id(reader: ArgumentReader) -> str:
    return reader.match("#?") + reader.id()


def require_biome(biome: str) -> None:
    if biome.startswith("#"):
        raise UnsupportedError("tags of biomes")
    if biome not in ids_of("worldgen/biome"):
        raise CommandError("argument.resource.not_found", biome, "minecraft:worldgen/biome")


@argument_type("known")
def _known(reader: ArgumentReader, registry: str) -> str:
    return read_known(reader, registry, ids_of(registry))


def read_known(reader: ArgumentReader, registry: str, ids: Container[str]) -> str:
    if (name := reader.id()) not in ids:
        raise reader.error("argument.resource.not_found", name, f"minecraft:{registry}")
    return name


@argument_type("entity_type")
def _entity_type(reader: ArgumentReader) -> Any:
    return reader.rules.entities[read_known(reader, "entity_type", reader.rules.entities)]


@argument_type("choice")
def _choice(reader: ArgumentReader, key: str, choices: str) -> str:
    start, word = reader.at, reader.word()
    if word not in choices.split(","):
        raise reader.error(key, word, at=start)
    return word


@argument_type("any_dimension")
def _any_dimension(reader: ArgumentReader) -> str:
    if (name := reader.id()) not in (OVERWORLD, "minecraft:the_nether", "minecraft:the_end"):
        raise reader.error("argument.dimension.invalid", name)
    return name


@argument_type("dimension")
def _dimension(reader: ArgumentReader) -> Deferred:
    name = _any_dimension(reader)

    def resolve(_: CommandSourceStack) -> str:
        if name != OVERWORLD:
            raise UnsupportedError(f"the dimension {name}")
        return name

    return Deferred(resolve)
