"""NBT values as commands compare, merge and convert them."""

import copy
import math
from typing import Any

import numpy as np

from gymcraft.commands.errors import CommandError
from gymcraft.formats import snbt

MAX_TEXT = 2 << 20  # characters of SNBT in one entity, block or storage
_NUMBERS = {"byte": snbt.Byte, "short": snbt.Short, "int": int, "long": snbt.Long}


def matches(wanted: Any, value: Any) -> bool:
    """Whether `value` has all that is `wanted`. A list's elements may be anywhere in it."""
    if type(wanted) is not type(value):
        return False
    if isinstance(wanted, dict):
        return all(key in value and matches(each, value[key]) for key, each in wanted.items())
    if type(wanted) is list and wanted:
        return all(any(matches(each, other) for other in value) for each in wanted)
    return bool(wanted == value)


def same(first: Any, second: Any) -> bool:
    return first is not None and second is not None and snbt.dump(first) == snbt.dump(second)


def merge(target: dict[str, Any], source: dict[str, Any]) -> dict[str, Any]:
    for key, value in source.items():
        if isinstance(value, dict) and isinstance(target.get(key), dict):
            target[key] = merge(dict(target[key]), value)  # the inner compound may be shared
        else:
            target[key] = copy.deepcopy(value)
    return target


def elements_of(value: Any, kind: type) -> list[Any]:
    """A list's elements of one type. As in the game, what is not a list counts as an empty one."""
    return [each for each in value if isinstance(each, kind)] if isinstance(value, list) else []


def is_deeper_than(value: Any, depth: int) -> bool:
    layer = [value]
    for _ in range(depth):
        holders = (each for each in layer if isinstance(each, dict | list))
        layer = [part for each in holders for part in (each.values() if isinstance(each, dict) else each)]
    return bool(layer)


def to_text(data: dict[str, Any]) -> str:
    """SNBT for storing. Refuses data that is too deep or too large to be read back."""
    if is_deeper_than(data, snbt.MAX_DEPTH):
        raise CommandError("arguments.nbtpath.too_deep")
    if len(text := snbt.dump(data)) > MAX_TEXT:
        raise CommandError("arguments.nbtpath.too_large")
    return text


def to_float32(value: float) -> snbt.Float:
    """Rounds to the digits of a 32-bit float."""
    return snbt.Float(str(np.float32(max(-3.4e38, min(value, 3.4e38)))))


def number_as(kind: str, value: float) -> Any:
    if kind in ("float", "double"):
        return to_float32(value) if kind == "float" else float(value)
    whole = to_int(value, 64 if kind == "long" else 32)
    return _NUMBERS[kind](wrap_int(whole, getattr(_NUMBERS[kind], "bits", 32)))


def to_int(value: float, bits: int = 32) -> int:
    """As Java casts a double."""
    return 0 if math.isnan(value) else int(max(-(2 ** (bits - 1)), min(value, 2 ** (bits - 1) - 1)))


def wrap_int(value: int, bits: int = 32) -> int:
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def java_number(value: float) -> str:
    """As Java prints a number in a message, which is without the suffix that it has in NBT."""
    return snbt.dump(float(value), printed=True).removesuffix("d")
