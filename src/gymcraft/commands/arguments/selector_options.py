"""The options of a selector. `predicate` and `advancements` are in `vanilla/predicate.py`."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from gymcraft.commands.arguments.basic import NumberRange, read_range
from gymcraft.commands.arguments.selectors import OPTIONS, EntitySelector, Test
from gymcraft.commands.data.entity_data import entity_data
from gymcraft.commands.data.nbt_values import matches
from gymcraft.commands.game_rules import MODES
from gymcraft.commands.parser.reader import ArgumentReader
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.world.state.records import Entity

_T = TypeVar("_T")
_ReadTest = Callable[[ArgumentReader, EntitySelector], Test]
_ReadOption = Callable[[ArgumentReader, EntitySelector], None]


def filter_option(name: str, repeats: bool = False) -> Callable[[_ReadTest], _ReadTest]:
    """Registers an option that `!` negates. Unless it `repeats`, only negated uses may be repeated."""

    def register(read: _ReadTest) -> _ReadTest:
        def add(reader: ArgumentReader, selector: EntitySelector) -> None:
            is_negated, was_players = bool(reader.match(r"!\s*")), selector.only_players
            is_tag = reader.peek() == "#"
            test = read(reader, selector)
            selector.tests.append(lambda source, entity: test(source, entity) != is_negated)
            if not (is_negated or repeats or is_tag):
                selector.given.add(name)
            if is_negated and name == "type":
                selector.only_players = was_players

        OPTIONS[name] = add
        return read

    return register


@filter_option("type")
def _type(reader: ArgumentReader, selector: EntitySelector) -> Test:
    start, is_tag, name = reader.at, reader.take("#"), reader.id()
    if is_tag:
        ids = reader.rules.entities.tags.get(name, frozenset())
    elif kind := reader.rules.entities.get(name):
        ids, selector.only_players = frozenset([kind.id]), selector.only_players or name == "minecraft:player"
    else:
        raise reader.error("argument.entity.options.type.invalid", name, at=start)
    return lambda _, entity: entity.type in ids


@filter_option("name")
def _name(reader: ArgumentReader, _: EntitySelector) -> Test:
    name = reader.string()
    return lambda source, entity: source.console.name_of(entity) == name


@filter_option("tag", repeats=True)
def _tag(reader: ArgumentReader, _: EntitySelector) -> Test:
    name = reader.word()
    return lambda source, entity: (
        name in (tags := source.console.get_note(entity, "tags", ())) or not (name or tags)
    )


@filter_option("team")
def _team(reader: ArgumentReader, _: EntitySelector) -> Test:
    name = reader.word()
    return lambda *_: not name  # nobody has a team


@filter_option("gamemode")
def _mode(reader: ArgumentReader, selector: EntitySelector) -> Test:
    start, mode = reader.at, reader.word()
    if mode not in MODES:
        raise reader.error("argument.entity.options.mode.invalid", mode, at=start)
    selector.only_players = True
    return lambda source, entity: bool(source.console.get_note(entity, "mode", "survival") == mode)


@filter_option("nbt", repeats=True)
def _nbt(reader: ArgumentReader, _: EntitySelector) -> Test:
    wanted = reader.compound()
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
    levels, selector.only_players = _not_negative("level", reader, "int"), True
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


def _once(name: str, read: _ReadOption, reader: ArgumentReader, selector: EntitySelector) -> None:
    read(reader, selector)
    selector.given.add(name)


_SINGLE: dict[str, _ReadOption] = {
    **{name: partial(_number, name) for name in ("x", "y", "z", "dx", "dy", "dz")},
    "x_rotation": partial(_angle, "pitch"),
    "y_rotation": partial(_angle, "yaw"),
    "distance": _distance,
    "level": _level,
    "limit": _limit,
    "sort": _sort,
    "scores": _scores,
}
OPTIONS |= {name: partial(_once, name, read) for name, read in _SINGLE.items()}
