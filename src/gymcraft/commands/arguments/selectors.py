"""Selectors such as `@e[type=cow,limit=1]`, names and UUIDs."""

import math
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

from gymcraft.commands.arguments.basic import NumberRange
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.reader import ArgumentReader
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import argument_type
from gymcraft.util.geometry import Point
from gymcraft.world.command_kernels import random_float
from gymcraft.world.state.records import Entity

Test = Callable[[CommandSourceStack, Entity], bool]

_UUID = re.compile(r"[0-9a-f]{1,8}(-[0-9a-f]{1,4}){3}-[0-9a-f]{1,12}", re.IGNORECASE)
_MAX_NAME_LENGTH = 16
_NO_LIMIT = 2**31


@dataclass
class EntitySelector:
    kind: str = ""  # the letter after @
    only_players: bool = False
    limit: int = 1
    sort: str = "arbitrary"
    tests: list[Test] = field(default_factory=list)
    numbers: dict[str, float] = field(default_factory=dict)  # x, y, z, dx, dy and dz
    distance: NumberRange | None = None
    given: set[str] = field(default_factory=set)  # the options that may not be repeated

    def find(self, source: CommandSourceStack) -> list[Entity]:
        console = source.console
        if self.kind == "s":
            found = [own] if (own := source.entity) else []
            found = [each for each in found if not self.only_players or console.is_player(each)]
        else:
            found = console.players() if self.only_players else console.entities()
        x, y, z = (
            self.numbers.get(axis, default) for axis, default in zip("xyz", source.position, strict=True)
        )
        if self.kind in ("e", "n"):
            found = [each for each in found if each.health > 0 or not each.living]
        found = [
            e for e in found if self._is_in_place(e, (x, y, z)) and all(t(source, e) for t in self.tests)
        ]
        if self.sort == "random":
            found.sort(key=lambda _: random_float(source.level.world))
        elif self.sort != "arbitrary":
            found.sort(key=lambda e: math.dist((e.x, e.y, e.z), (x, y, z)), reverse=self.sort == "furthest")
        return found[: self.limit]

    def _is_in_place(self, e: Entity, origin: Point) -> bool:
        if self.distance and not self.distance.holds(math.dist((e.x, e.y, e.z), origin)):
            return False
        if not self.numbers.keys() & {"dx", "dy", "dz"}:
            return True
        half = e.width / 2
        body = (e.x - half, e.x + half), (e.y, e.y + e.height), (e.z - half, e.z + half)
        spans = (self.numbers.get(f"d{axis}", 0.0) for axis in "xyz")
        return all(
            low < start + max(span, 0) + 1 and high > start + min(span, 0)
            for (low, high), start, span in zip(body, origin, spans, strict=True)
        )


OPTIONS: dict[str, Callable[[ArgumentReader, EntitySelector], None]] = {}
"""Each reads its value and updates the selector. An option that may not repeat adds itself to `given`."""


def read_selector(reader: ArgumentReader) -> EntitySelector:
    if not reader.take("@"):
        return _read_name(reader)
    if not (kind := reader.peek()):
        raise reader.error("argument.entity.selector.missing")
    if kind not in "pnraes":
        raise reader.error("argument.entity.selector.unknown", f"@{kind}")
    reader.at += 1
    sort = {"p": "nearest", "n": "nearest", "r": "random"}.get(kind, "arbitrary")
    selector = EntitySelector(kind, kind in "pra", _NO_LIMIT if kind in "ae" else 1, sort)
    if kind == "s":
        selector.given = {"limit", "sort"}
    elif kind in "pra":
        selector.given = {"type"}
    if reader.match(r"\[\s*"):
        while reader.peek() not in ("]", ""):
            _read_option(reader, selector)
            if not reader.match(r"\s*,\s*"):
                break
        if not reader.match(r"\s*\]"):
            raise reader.error("argument.entity.options.unterminated")
    return selector


def _read_option(reader: ArgumentReader, selector: EntitySelector) -> None:
    start, name = reader.at, reader.string()
    if name not in OPTIONS or name in selector.given:
        problem = "inapplicable" if name in OPTIONS else "unknown"
        raise reader.error(f"argument.entity.options.{problem}", name, at=start)
    if not reader.match(r"\s*=\s*"):
        raise reader.error("argument.entity.options.valueless", name, at=start)
    OPTIONS[name](reader, selector)


def _read_name(reader: ArgumentReader) -> EntitySelector:
    start, name = reader.at, reader.string()
    if _UUID.fullmatch(name):
        parts = (part.zfill(size) for part, size in zip(name.split("-"), (8, 4, 4, 4, 12), strict=True))
        wanted = str(uuid.UUID("".join(parts)))
        return EntitySelector(tests=[lambda source, e: source.console.uuid_of(e) == wanted])
    if not 0 < len(name) <= _MAX_NAME_LENGTH:
        raise reader.error("argument.entity.invalid", at=start)
    return EntitySelector(
        only_players=True, tests=[lambda source, e: source.console.name_of(e).lower() == name.lower()]
    )


def _read_targets(
    reader: ArgumentReader, only_players: bool, is_single: bool, may_be_none: bool = False
) -> Deferred:
    selector, noun = read_selector(reader), "player" if only_players else "entity"
    # The game points at the start of the command for these two.
    if is_single and selector.limit > 1:
        raise reader.error(f"argument.{noun}.toomany", at=0)
    if only_players and not selector.only_players and selector.kind != "s":
        raise reader.error("argument.player.entities", at=0)
    selector.only_players |= only_players

    def resolve(source: CommandSourceStack) -> Entity | list[Entity]:
        if not (found := selector.find(source)) and not may_be_none:
            raise CommandError(f"argument.entity.notfound.{noun}")
        return found[0] if is_single else found

    return Deferred(resolve)


@argument_type("entity")
def read_entity(reader: ArgumentReader) -> Deferred:
    return _read_targets(reader, only_players=False, is_single=True)


argument_type("entities")(
    lambda reader, may_be_none="": _read_targets(reader, False, False, bool(may_be_none))
)
argument_type("players")(lambda reader: _read_targets(reader, only_players=True, is_single=False))
