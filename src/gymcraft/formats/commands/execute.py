"""The clauses of `execute` that change who runs a command and where, and need no world for that.

An unknown coordinate is NaN, which propagates through the clauses.
"""

import math
from typing import Any

from gymcraft.formats.commands.dispatcher import CommandHandler, Dispatcher
from gymcraft.formats.commands.reader import StringReader
from gymcraft.formats.commands.source import END, NETHER, OVERWORLD, CommandSource, rotation_towards
from gymcraft.util.geometry import Point

Sources = list[CommandSource]

_TARGETS = "<targets:entities:or_none>"
_SCALES = {OVERWORLD: 1, END: 1, NETHER: 8}


def register_clauses(dispatcher: Dispatcher) -> None:
    """The dispatcher must already have the argument types `entities`, `point`, `rotation` and `dimension`."""
    dispatcher.types |= {"axes": _read_axes, "anchor": _read_anchor}
    dispatcher.redirect("execute run", "")
    clauses: dict[str, CommandHandler] = {
        f"as {_TARGETS}": _as,
        f"at {_TARGETS}": _at,
        f"positioned as {_TARGETS}": _positioned_as,
        "positioned <pos:point>": _positioned,
        f"rotated as {_TARGETS}": _rotated_as,
        "rotated <rot:rotation>": _rotated,
        f"facing entity {_TARGETS} <anchor:anchor>": _facing_entity,
        "facing <pos:point>": _facing,
        "align <axes:axes>": _align,
        "anchored <anchor:anchor>": _anchored,
        "in <dimension:dimension>": _in,
    }
    for pattern, handler in clauses.items():
        dispatcher.modifier(f"execute {pattern}", forks=_TARGETS in pattern)(handler)


def _read_axes(reader: StringReader) -> str:
    if not set(axes := reader.match("[^ ]*")) <= set("xyz") or len(set(axes)) < len(axes):
        raise reader.error("arguments.swizzle.invalid")
    return axes


def _read_anchor(reader: StringReader) -> str:
    start, anchor = reader.at, reader.word()
    if anchor not in ("feet", "eyes"):
        raise reader.error("argument.anchor.invalid", anchor, at=start)
    return anchor


def _as(source: CommandSource, targets: list[Any]) -> Sources:
    return [source.with_entity(each) for each in targets]


def _at(source: CommandSource, targets: list[Any]) -> Sources:
    return [source.replace(**source.location_of(each)._asdict()) for each in targets]


def _positioned_as(source: CommandSource, targets: list[Any]) -> Sources:
    return [source.replace(position=source.location_of(each).position) for each in targets]


def _positioned(source: CommandSource, pos: Point) -> Sources:
    return [source.replace(position=pos, is_at_eyes=False)]


def _rotated_as(source: CommandSource, targets: list[Any]) -> Sources:
    return [source.replace(yaw=each.yaw, pitch=each.pitch) for each in map(source.location_of, targets)]


def _rotated(source: CommandSource, rot: tuple[float, float]) -> Sources:
    return [source.replace(yaw=rot[0], pitch=rot[1])]


def _facing_entity(source: CommandSource, targets: list[Any], anchor: str) -> Sources:
    sources = []
    for entity in targets:
        x, y, z = source.location_of(entity).position
        sources += _facing(source, (x, y + source.eye_height_of(entity) if anchor == "eyes" else y, z))
    return sources


def _facing(source: CommandSource, pos: Point) -> Sources:
    return _rotated(source, rotation_towards(source.anchor, pos))


def _align(source: CommandSource, axes: str) -> Sources:
    x, y, z = (each // 1 if axis in axes else each for axis, each in zip("xyz", source.position, strict=True))
    return [source.replace(position=(x, y, z))]


def _anchored(source: CommandSource, anchor: str) -> Sources:
    return [source.replace(is_at_eyes=anchor == "eyes")]


def _in(source: CommandSource, dimension: str) -> Sources:
    if dimension == source.dimension:
        return [source]
    x, y, z = source.position
    scale = _SCALES.get(source.dimension, math.nan) / _SCALES.get(dimension, math.nan)
    return [source.replace(dimension=dimension, position=(x * scale, y, z * scale))]
