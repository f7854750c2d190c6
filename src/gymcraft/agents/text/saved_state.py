"""Saves an object's plain attributes as JSON, so that loading them can run no code."""

from collections import Counter, defaultdict
from typing import Any

from gymcraft.util.types import Json

_SCALARS = (int, str, bool, type(None))
_COLLECTIONS = {"list": list, "set": set, "frozenset": frozenset}
_MAPPINGS = {"dict": dict, "Counter": Counter, "defaultdict": lambda pairs: defaultdict(set, pairs)}


class _NotPlainError(Exception):
    pass


def save_attributes(holder: object) -> Json:
    """Leaves out what is not plain data, such as the rules and the latest observation."""
    saved = {}
    for name, value in vars(holder).items():
        try:
            saved[name] = _encode(value)
        except _NotPlainError:
            continue
    return saved


def load_attributes(holder: object, saved: Json) -> None:
    """Sets only attributes that `holder` has, and that `save_attributes` would save."""
    own = save_attributes(holder)
    for name in own.keys() & saved.keys():
        old, new = getattr(holder, name), _decode(saved[name])
        if type(old) is not type(new) and isinstance(old, list | set | dict):
            raise ValueError(f"{name} has the wrong type")
        setattr(holder, name, new)


def _encode(value: Any) -> Any:
    """A tuple becomes an array, and any other collection an object whose one key names its type."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is tuple:
        return [each if type(each) is int else _encode(each) for each in value]
    if kind is float:
        return {"float": value.hex()}  # it may be infinite
    if kind.__name__ in _COLLECTIONS:
        return {kind.__name__: list(map(_encode, value))}
    if kind.__name__ in _MAPPINGS:
        return {kind.__name__: [[_encode(key), _encode(each)] for key, each in value.items()]}
    raise _NotPlainError


def _decode(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(each if type(each) is int else _decode(each) for each in value)
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "float":
        return float.fromhex(content)
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](map(_decode, content))
    mapping: Any = _MAPPINGS[kind]
    return mapping({_decode(key): _decode(each) for key, each in content})
