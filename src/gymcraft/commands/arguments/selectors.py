"""Selectors such as `@e[type=cow,limit=1]`, names and UUIDs.

The options `predicate` and `advancements` are in `vanilla/conditions.py`.
"""

import math
import re
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TypeVar

import numpy as np

from gymcraft.commands import unsimulated
from gymcraft.commands.arguments.basic import NumberRange, read_range
from gymcraft.commands.data.entity_data import entity_data
from gymcraft.commands.data.nbt_values import matches
from gymcraft.commands.errors import CommandError
from gymcraft.commands.game_rules import MODES
from gymcraft.commands.parser.execution import Deferred
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import ArgumentReader, argument_type
from gymcraft.util.geometry import Point
from gymcraft.util.types import Array
from gymcraft.world.command_kernels import random_float
from gymcraft.world.state.records import Entity

EntityTest = Callable[[CommandSourceStack, Entity], bool]
_RowTest = Callable[[CommandSourceStack, Array], Array]  # gives a mask over `Level.entity_rows()`

_UUID = re.compile(r"[0-9a-f]{1,8}(-[0-9a-f]{1,4}){3}-[0-9a-f]{1,12}", re.IGNORECASE)
_MAX_NAME_LENGTH = 16
_NO_LIMIT = 2**31
_MARGIN = 1e-3  # far above any rounding error
_T = TypeVar("_T")


@dataclass
class EntitySelector:
    kind: str = ""  # the letter after @
    only_players: bool = False
    limit: int = 1
    sort: str = "arbitrary"
    tests: list[EntityTest] = field(default_factory=list)
    row_tests: list[_RowTest] = field(default_factory=list)  # some of the tests, for all entities at once
    numbers: dict[str, float] = field(default_factory=dict)  # x, y, z, dx, dy and dz
    distance: NumberRange | None = None
    given: set[str] = field(default_factory=set)  # the options that may not be repeated

    def find(self, source: CommandSourceStack) -> list[Entity]:
        x, y, z = (
            self.numbers.get(axis, default) for axis, default in zip("xyz", source.position, strict=True)
        )
        found = (
            e
            for e in self._candidates(source, (x, y, z))
            if self._is_in_place(e, (x, y, z)) and all(test(source, e) for test in self.tests)
        )
        if self.sort == "random":
            return sorted(found, key=lambda _: random_float(source.level.world))[: self.limit]
        return list(islice(found, self.limit))

    def _candidates(self, source: CommandSourceStack, origin: Point) -> Iterable[Entity]:
        """They include all that match, sorted by distance if the selector asks for that."""
        console, level = source.console, source.level
        if self.kind == "s":
            own = source.entity
            return [own] if own and (not self.only_players or console.is_player(own)) else []
        if self.only_players:
            indexes = np.array([level.player_of(each).entity for each in console.players()], np.intp)
        else:
            indexes = np.flatnonzero(self._mask(source, level.entity_rows(), origin))
        if self.kind in ("e", "n"):
            rows = level.entity_rows()
            indexes = indexes[(rows["health"][indexes] > 0) | ~rows["living"][indexes]]
        if self.sort in ("nearest", "furthest") and len(indexes) > 1:
            distances = _distances(level.entity_rows(), indexes, origin)
            indexes = indexes[np.argsort(distances if self.sort == "nearest" else -distances, kind="stable")]
        return map(level.entities.__getitem__, indexes.tolist())

    def _mask(self, source: CommandSourceStack, rows: Array, origin: Point) -> Array:
        """Rules out most of the entities that do not match, without a loop in Python."""
        mask: Array = rows["id"] != 0
        for test in self.row_tests:
            mask &= test(source, rows)
        if self.distance:
            distances = _distances(rows, slice(None), origin)
            mask &= (distances > self.distance.low - _MARGIN) & (distances < self.distance.high + _MARGIN)
        if self.numbers.keys() & {"dx", "dy", "dz"}:
            size = np.maximum(rows["width"], rows["height"])
            for axis, start in zip("xyz", origin, strict=True):
                span = self.numbers.get(f"d{axis}", 0.0)
                mask &= abs(rows[axis] - (start + span / 2)) <= abs(span) / 2 + 1 + size
        return mask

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


def _distances(rows: Array, indexes: Array | slice, origin: Point) -> Array:
    with np.errstate(over="ignore"):
        dx, dy, dz = (rows[axis][indexes] - start for axis, start in zip("xyz", origin, strict=True))
        distances: Array = np.sqrt(dx * dx + dy * dy + dz * dz)
    return distances


_ReadTest = Callable[[ArgumentReader, EntitySelector], EntityTest]
_ReadOption = Callable[[ArgumentReader, EntitySelector], None]

OPTIONS: dict[str, _ReadOption] = {}
"""Each reads its value and updates the selector. An option that may repeat removes itself from `given`."""


def read_selector(reader: ArgumentReader) -> EntitySelector:
    if not reader.take("@"):
        return _read_name(reader)
    if not reader.allows_selectors:
        raise reader.error("argument.entity.selector.not_allowed", at=reader.at - 1)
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
    selector.given.add(name)
    OPTIONS[name](reader, selector)


def _read_name(reader: ArgumentReader) -> EntitySelector:
    start, name = reader.at, reader.string()
    if _UUID.fullmatch(name):
        parts = (part.zfill(size) for part, size in zip(name.split("-"), (8, 4, 4, 4, 12), strict=True))
        wanted = str(uuid.UUID("".join(parts)))
        return EntitySelector(
            tests=[lambda source, e: source.console.uuid_of(e) == wanted],
            row_tests=[lambda source, rows: np.isin(rows["id"], source.console.ids_with_uuid(wanted))],
        )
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


@argument_type("entities")
def _entities(reader: ArgumentReader, may_be_none: str = "") -> Deferred:
    return _read_targets(reader, only_players=False, is_single=False, may_be_none=bool(may_be_none))


@argument_type("players")
def read_players(reader: ArgumentReader) -> Deferred:
    return _read_targets(reader, only_players=True, is_single=False)


def filter_option(name: str, repeats: bool = False) -> Callable[[_ReadTest], _ReadTest]:
    """Registers an option that `!` negates. Unless it `repeats`, only negated uses may be repeated."""

    def register(read: _ReadTest) -> _ReadTest:
        def add(reader: ArgumentReader, selector: EntitySelector) -> None:
            is_negated, was_players = bool(reader.match(r"!\s*")), selector.only_players
            is_tag = reader.peek() == "#"
            count, test = len(selector.row_tests), read(reader, selector)
            if is_negated and len(selector.row_tests) > count:
                row_test = selector.row_tests.pop()
                selector.row_tests.append(lambda source, rows: ~row_test(source, rows))
            selector.tests.append(lambda source, entity: test(source, entity) != is_negated)
            if is_negated or repeats or is_tag:
                selector.given.remove(name)
            if is_negated and name == "type":
                selector.only_players = was_players

        OPTIONS[name] = add
        return read

    return register


@filter_option("type")
def _type(reader: ArgumentReader, selector: EntitySelector) -> EntityTest:
    start, is_tag, name = reader.at, reader.take("#"), reader.id()
    if is_tag:
        ids = reader.rules.entities.tags.get(name, frozenset())
    elif kind := reader.rules.entities.get(name):
        ids = frozenset([kind.id])
        selector.only_players |= name == "minecraft:player"
    else:
        raise reader.error("argument.entity.options.type.invalid", name, at=start)
    is_listed = np.zeros(len(reader.rules.entities), bool)
    is_listed[list(ids)] = True
    selector.row_tests.append(lambda _, rows: is_listed[rows["type"]])
    return lambda _, entity: entity.type in ids


@filter_option("name")
def _name(reader: ArgumentReader, _: EntitySelector) -> EntityTest:
    name = reader.string()
    return lambda source, entity: source.console.name_of(entity) == name


@filter_option("tag", repeats=True)
def _tag(reader: ArgumentReader, selector: EntitySelector) -> EntityTest:
    name = reader.word()

    def is_tagged(source: CommandSourceStack, rows: Array) -> Array:
        notes = source.level.side.notes.get("entities", {})
        return np.isin(rows["id"], [int(key) for key, each in notes.items() if name in each.get("tags", ())])

    if name:
        selector.row_tests.append(is_tagged)
    return lambda source, entity: (
        name in (tags := source.console.get_note(entity, "tags", ())) or not (name or tags)
    )


@filter_option("team")
def _team(reader: ArgumentReader, _: EntitySelector) -> EntityTest:
    name = reader.word()
    return lambda source, entity: (source.console.team_of(entity) or {}).get("name", "") == name


@filter_option("gamemode")
def _mode(reader: ArgumentReader, selector: EntitySelector) -> EntityTest:
    start, mode = reader.at, reader.word()
    if mode not in MODES:
        raise reader.error("argument.entity.options.mode.invalid", mode, at=start)
    selector.only_players = True
    return lambda source, entity: source.console.mode_of(entity) == mode


@filter_option("nbt", repeats=True)
def _nbt(reader: ArgumentReader, _: EntitySelector) -> EntityTest:
    wanted = reader.compound()
    unsimulated.check_entity_keys(reader.console, wanted)
    return lambda source, entity: matches(wanted, entity_data(source.console, entity))


def read_pairs(
    reader: ArgumentReader, read_key: Callable[[], str], read_value: Callable[[], _T]
) -> dict[str, _T]:
    """Reads `{key=value, ...}`."""
    pairs = {}
    reader.expect("{")
    reader.skip_spaces()
    while reader.peek() not in ("}", ""):
        key = read_key()
        reader.skip_spaces()
        reader.expect("=")
        reader.skip_spaces()
        pairs[key] = read_value()
        reader.match(r"\s*,?\s*")
    reader.expect("}")
    return pairs


def _scores(reader: ArgumentReader, selector: EntitySelector) -> None:
    wanted = read_pairs(reader, reader.word, lambda: read_range(reader))

    def test(source: CommandSourceStack, entity: Entity) -> bool:
        holder = source.console.score_holder_of(entity)
        scores = {name: source.console.score(holder, name) for name in wanted}
        return all(score is not None and wanted[name].holds(score) for name, score in scores.items())

    selector.tests.append(test)


def _number(name: str, reader: ArgumentReader, selector: EntitySelector) -> None:
    selector.numbers[name] = reader.decimal()


def _not_negative(name: str, reader: ArgumentReader, kind: str) -> NumberRange:
    start, bounds = reader.at, read_range(reader, kind)
    if float("-inf") < bounds.low < 0 or bounds.high < 0:
        raise reader.error(f"argument.entity.options.{name}.negative", at=start)
    return bounds


def _distance(reader: ArgumentReader, selector: EntitySelector) -> None:
    selector.distance = _not_negative("distance", reader, "double")


def _level(reader: ArgumentReader, selector: EntitySelector) -> None:
    levels = _not_negative("level", reader, "int")
    selector.only_players = True
    selector.tests.append(lambda *_: levels.holds(0))  # there is no experience


def _angle(field: str, reader: ArgumentReader, selector: EntitySelector) -> None:
    """The range may wrap around."""
    text, start = reader.match(r"[0-9.-]*"), reader.at
    low, dots, high = text.partition("..")
    try:
        least, most = float(low[:40] or 0), float((high if dots else low)[:40] or 359)
    except ValueError:
        raise reader.error("parsing.float.invalid", text, at=start) from None
    if not (low or high):
        raise reader.error("argument.range.empty")
    selector.tests.append(lambda _, entity: (getattr(entity, field) - least) % 360 <= (most - least) % 360)


def _limit(reader: ArgumentReader, selector: EntitySelector) -> None:
    start, selector.limit = reader.at, reader.integer()
    if selector.limit < 1:
        raise reader.error("argument.entity.options.limit.toosmall", at=start)


def _sort(reader: ArgumentReader, selector: EntitySelector) -> None:
    start, selector.sort = reader.at, reader.word()
    if selector.sort not in ("nearest", "furthest", "random", "arbitrary"):
        raise reader.error("argument.entity.options.sort.irreversible", selector.sort, at=start)


OPTIONS |= {
    **{name: partial(_number, name) for name in ("x", "y", "z", "dx", "dy", "dz")},
    "x_rotation": partial(_angle, "pitch"),
    "y_rotation": partial(_angle, "yaw"),
    "distance": _distance,
    "level": _level,
    "limit": _limit,
    "sort": _sort,
    "scores": _scores,
}
