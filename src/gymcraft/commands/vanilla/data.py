"""`data`."""

import copy
import math
from typing import Any

from gymcraft.commands.arguments import nbt_paths
from gymcraft.commands.arguments.nbt_paths import NbtPath
from gymcraft.commands.data.accessors import SOURCE, TARGET, DataAccessor
from gymcraft.commands.data.nbt_values import merge, same, to_int
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command
from gymcraft.formats import snbt

_MODIFY = (
    f"data modify {TARGET} <targetPath=path:path> (verb=append|merge|prepend|set | verb=insert <index:int>)"
)


@command(f"data get {TARGET} [<path:path> [<scale:double>]]")
def get(
    source: CommandSourceStack, target: DataAccessor, path: NbtPath | None = None, scale: float | None = None
) -> int:
    value = target.get_one(path)
    if scale is None or path is None:
        source.answer(f"commands.data.{target.kind}.query", *target.names, snbt.dump(value, printed=True))
        if path is None:
            return 1
        return _floor(value) if isinstance(value, int | float) else len(value)
    if not isinstance(value, int | float):
        raise CommandError("commands.data.get.invalid", path.text)
    source.answer(
        f"commands.data.{target.kind}.get", path.text, *target.names, f"{scale:.2f}", _floor(value * scale)
    )
    return _floor(value * scale)


@command(f"data merge {TARGET} <nbt:compound>")
def merge_all(source: CommandSourceStack, target: DataAccessor, nbt: dict[str, Any]) -> int:
    before = target.read()
    data = merge(dict(before), nbt)
    return _save(source, target, data, any(not same(data[key], before.get(key)) for key in nbt))


@command(f"data remove {TARGET} <path:path>")
def remove(source: CommandSourceStack, target: DataAccessor, path: NbtPath) -> int:
    data = path.copy_along(target.read())
    return _save(source, target, data, path.remove(data))


@command(f"{_MODIFY} value <value:nbt>")
def from_value(source: CommandSourceStack, value: Any, **how: Any) -> int:
    return _modify(source, [value], **how)


@command(f"{_MODIFY} from {SOURCE} [<sourcePath:path>]")
def from_source(
    source: CommandSourceStack, origin: DataAccessor, source_path: NbtPath | None = None, **how: Any
) -> int:
    return _modify(source, origin.get(source_path), **how)


@command(f"{_MODIFY} string {SOURCE} [<sourcePath:path> [<start:int> [<end:int>]]]")
def from_string(
    source: CommandSourceStack,
    origin: DataAccessor,
    source_path: NbtPath | None = None,
    start: int = 0,
    end: int | None = None,
    **how: Any,
) -> int:
    values = [_substring(_as_string(each), start, end) for each in origin.get(source_path)]
    return _modify(source, values, **how)


def _as_string(value: Any) -> str:
    if isinstance(value, dict | list):
        raise CommandError("commands.data.modify.expected_value", snbt.dump(value))
    return value if isinstance(value, str) else snbt.dump(value, printed=True)


def _substring(text: str, start: int, end: int | None) -> str:
    end = len(text) if end is None else end
    first, last = (at + len(text) if at < 0 else at for at in (start, end))
    if not 0 <= first <= last <= len(text):
        raise CommandError("commands.data.modify.invalid_substring", first, last)
    return text[first:last]


def _modify(
    source: CommandSourceStack,
    values: list[Any],
    target: DataAccessor,
    path: NbtPath,
    verb: str,
    index: int = 0,
) -> int:
    data = path.copy_along(target.read())
    if verb == "set":
        changes = path.set(data, values[-1])
    else:
        holders = path.make(data, dict if verb == "merge" else list)
        nbt_paths.check_size(len(holders), values)
        at = -1 if verb == "append" else index
        changes = sum(
            _merge(each, values) if verb == "merge" else _insert(each, at, values) for each in holders
        )
    return _save(source, target, data, changes)


def _merge(holder: Any, values: list[Any]) -> bool:
    before = copy.copy(holder)
    for each in (*values, holder):
        if not isinstance(each, dict):
            raise CommandError("commands.data.modify.expected_object", snbt.dump(each))
    for each in values:
        merge(holder, each)
    return not same(before, holder)


def _insert(holder: Any, index: int, values: list[Any]) -> bool:
    if not isinstance(holder, list):
        raise CommandError("commands.data.modify.expected_list", snbt.dump(holder))
    before = len(holder)
    at = index + before + 1 if index < 0 else index
    if not 0 <= at <= len(holder):
        raise CommandError("commands.data.modify.invalid_index", at)
    for each in values:
        if nbt_paths.fits(holder, each):
            holder.insert(at + len(holder) - before, nbt_paths.element(holder, each))
    return len(holder) > before


def _save(source: CommandSourceStack, target: DataAccessor, data: dict[str, Any], changes: int) -> int:
    if not changes:
        raise CommandError("commands.data.merge.failed")
    target.write(data)
    source.report(f"commands.data.{target.kind}.modified", *target.names)
    return int(changes)


def _floor(value: float) -> int:
    return to_int(math.floor(value) if math.isfinite(value) else value)
