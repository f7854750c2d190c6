"""Reads and writes binary NBT, with the value types of `snbt`.

Existing libraries are not used, because they neither limit nesting and counts nor stop a decompression bomb.
"""

import math
import re
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gymcraft.formats.compression import MAX_BYTES, inflate
from gymcraft.formats.snbt import MAX_DEPTH, Byte, ByteArray, Float, IntArray, Long, LongArray, Short
from gymcraft.util.errors import BadInputError

MAX_VALUES = 2_000_000  # in one file, counting each element of a list or an array

_END, _STRING, _LIST, _COMPOUND = 0, 8, 9, 10
_TYPES = (None, Byte, Short, int, Long, Float, float, ByteArray, str, list, dict, IntArray, LongArray)
_TAGS: dict[Any, int] = {kind: tag for tag, kind in enumerate(_TYPES) if kind} | {bool: 1}
_CODES = dict(enumerate("bhiqfd", 1))
_NUMBERS = {tag: struct.Struct(">" + code) for tag, code in _CODES.items()}
_ARRAYS = {7: 1, 11: 3, 12: 4}  # the tags of their elements
_SIZES = {tag: number.size for tag, number in _NUMBERS.items()}
_ARRAY_TAGS = {np.dtype(np.int8): 7, np.dtype(np.int32): 11, np.dtype(np.int64): 12}
_LENGTH, _COUNT, _LIST_HEAD = struct.Struct(">H"), _NUMBERS[3], struct.Struct(">Bi")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_TOO_DEEP = f"NBT may nest at most {MAX_DEPTH} levels deep"


class Encoded(NamedTuple):
    """A value from `encode`, which `dumps` copies as it is."""

    tag: int
    data: bytes


def _shortest_float(value: float) -> Float:
    return Float(str(np.float32(value)))  # 0.1, and not 0.10000000149011612


_MAKERS: dict[int, Any] = {1: Byte, 2: Short, 3: int, 4: Long, 5: _shortest_float, 6: float}


def read(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return loads(file.read(MAX_BYTES + 1))


def loads(data: bytes) -> dict[str, Any]:
    """The compound in NBT that is gzip, zlib or plain. Its own name, and what follows it, are dropped."""
    if len(data) > MAX_BYTES:
        raise BadInputError(f"NBT may have at most {MAX_BYTES >> 20} MiB")
    if data[:1] == b"\x1f" or (data and data[0] & 0x8F == 8):
        data = inflate(data)
    if data[:1] != bytes([_COMPOUND]):
        raise BadInputError("this is not NBT of Java Edition" if data else "the NBT is empty")
    compound: dict[str, Any] = _read_value(bytes(data), 3 + int.from_bytes(data[1:3]), _COMPOUND)[0]
    return compound


def read_unnamed(data: bytes, start: int) -> tuple[Any, int]:
    """A value of any type with no name, as in a network packet, and the offset of its end."""
    value, end = _read_value(data, start + 1, int.from_bytes(data[start : start + 1]))
    if end > len(data):  # a string by itself
        raise BadInputError("the NBT is cut short")
    return value, end


def dumps(compound: dict[str, Any]) -> bytes:
    """Plain NBT. A bool is a Byte, and a NumPy array of int8, int32 or int64 is the array of that type."""
    if not isinstance(compound, dict):
        raise BadInputError(f"an NBT file holds a compound, not {type(compound).__name__}")
    return bytes([_COMPOUND, 0, 0]) + encode(compound).data


def encode(value: Any) -> Encoded:
    """Encodes a value ahead of time, for a part that is written again and again."""
    tag, out = _tag_of(value), bytearray()
    try:
        _write(out, tag, value, 1)
    except struct.error as error:
        raise BadInputError(f"a number does not fit its NBT type ({error})") from None
    return Encoded(tag, bytes(out))


def field(compound: Any, key: str, kind: type, default: Any = None) -> Any:
    """An entry of a compound that came from a file. Without a default it must be there."""
    value = compound.get(key, default) if isinstance(compound, dict) else None
    if not isinstance(value, kind):
        raise BadInputError(f"{key} is missing from the NBT, or has the wrong type")
    return value


def _read_value(data: bytes, start: int, tag: int) -> tuple[Any, int]:
    reader = _Reader(data, start)
    try:
        _check_limits(data, start, tag)
        return reader.value(tag), reader.at
    except (struct.error, IndexError):
        raise BadInputError("the NBT is cut short") from None


def _check_limits(data: bytes, at: int, element: int) -> None:
    """Walks the data without building values, so that rejecting it costs far less than reading it."""
    left = MAX_VALUES
    due = 1  # how many values of the type `element` the open list still has; -1 in a compound
    outer: list[tuple[int, int]] = []
    while left >= 0:
        if due > 0:
            tag, due = element, due - 1
        elif due and (tag := data[at]):
            at, left = at + 3 + (data[at + 1] << 8 | data[at + 2]), left - 1
        elif outer:
            at += due < 0  # a compound's end is a byte
            element, due = outer.pop()
            continue
        else:
            return
        if tag in _SIZES:
            at += _SIZES[tag]
        elif tag == _STRING:
            at += 2 + (data[at] << 8 | data[at + 1])
        elif tag in _ARRAYS:
            count = max(0, _COUNT.unpack_from(data, at)[0])
            at, left = at + 4 + count * _SIZES[_ARRAYS[tag]], left - count
        elif len(outer) >= MAX_DEPTH:
            raise BadInputError(_TOO_DEEP)
        elif tag == _COMPOUND:
            outer.append((element, due))
            due = -1
        elif tag == _LIST:
            inner, count = _LIST_HEAD.unpack_from(data, at)
            at += _LIST_HEAD.size
            if count > 0 and inner in _SIZES:
                at, left = at + count * _SIZES[inner], left - count
            elif count > 0:
                outer.append((element, due))
                element, due, left = inner, count, left - count
        else:
            raise BadInputError(f"the NBT has a value of the unknown type {tag}, before byte {at}")
    raise BadInputError(f"NBT may hold at most {MAX_VALUES:,} values")


class _Reader:
    """For data that has passed `_check_limits`."""

    def __init__(self, data: bytes, at: int) -> None:
        self._data, self.at = data, at

    def string(self) -> str:
        start = self.at + 2
        self.at = start + _LENGTH.unpack_from(self._data, self.at)[0]
        raw = self._data[start : self.at]
        if raw.isascii():
            return raw.decode("ascii")
        try:  # Java writes zero as two bytes, and each half of a surrogate pair as three
            halves = raw.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:
            raise BadInputError(f"the NBT has a string that is not UTF-8, at byte {start}") from None
        return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

    def value(self, tag: int) -> Any:
        if number := _NUMBERS.get(tag):
            self.at += number.size
            return _MAKERS[tag](number.unpack_from(self._data, self.at - number.size)[0])
        if tag == _STRING:
            return self.string()
        if tag in _ARRAYS:
            kind: Any = _TYPES[tag]
            return kind(self._elements(_ARRAYS[tag]))
        if tag == _LIST:
            self.at += 1
            return self._elements(self._data[self.at - 1])
        compound = {}
        while tag := self._data[self.at]:
            self.at += 1
            key = self.string()
            compound[key] = self.value(tag)
        self.at += 1
        return compound

    def _elements(self, tag: int) -> list[Any]:
        count = max(0, _COUNT.unpack_from(self._data, self.at)[0])
        self.at += 4
        if tag not in _NUMBERS:
            return [self.value(tag) for _ in range(count)]
        numbers = struct.unpack_from(f">{count}{_CODES[tag]}", self._data, self.at)
        self.at += count * _SIZES[tag]
        return list(map(_MAKERS[tag], numbers))


def _tag_of(value: Any) -> int:
    if type(value) is Encoded:
        return value.tag
    tag = _ARRAY_TAGS.get(value.dtype) if isinstance(value, np.ndarray) else _TAGS.get(type(value))
    if tag is None:
        raise BadInputError(f"NBT has no type for {value!r:.80}")
    return tag


def _string(text: str) -> bytes:
    if not isinstance(text, str):
        raise BadInputError(f"the keys of NBT are strings, unlike {text!r:.80}")
    if not text.isascii():
        text = _ASTRAL.sub(
            lambda one: "".join(map(chr, struct.unpack(">2H", one[0].encode("utf-16-be")))), text
        )
    raw = text.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")
    if len(raw) > 0xFFFF:
        raise BadInputError(f"a string of NBT has at most 65,535 bytes, not {len(raw):,}")
    return _LENGTH.pack(len(raw)) + raw


def _write(out: bytearray, tag: int, value: Any, depth: int) -> None:
    if type(value) is Encoded:
        out += value.data
    elif tag in _NUMBERS:
        try:
            out += _NUMBERS[tag].pack(value)
        except OverflowError:  # as in Java, a float that is too large is infinite
            out += _NUMBERS[tag].pack(math.copysign(math.inf, value))
    elif tag == _STRING:
        out += _string(value)
    elif isinstance(value, np.ndarray):
        out += _COUNT.pack(value.size) + value.astype(value.dtype.newbyteorder(">")).tobytes()
    elif tag in _ARRAYS:
        out += struct.pack(f">i{len(value)}{_CODES[_ARRAYS[tag]]}", len(value), *value)
    elif depth > MAX_DEPTH:
        raise BadInputError(_TOO_DEEP)
    elif tag == _LIST:
        element, *others = {_tag_of(each) for each in value} or {_END}
        if others:
            raise BadInputError("a list of NBT holds elements of one type")
        out += bytes([element]) + _COUNT.pack(len(value))
        for each in value:
            _write(out, element, each, depth + 1)
    else:
        for key, each in value.items():
            out.append(element := _tag_of(each))
            out += _string(key)
            _write(out, element, each, depth + 1)
        out.append(_END)
