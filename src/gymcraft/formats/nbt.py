"""Reads and writes binary NBT, with the value types of `snbt`.

Not a library's, because those neither limit nesting and counts nor stop a decompression bomb.
"""

import math
import re
import struct
from typing import Any

import numpy as np

from gymcraft._errors import BadInputError
from gymcraft.formats.compression import inflate
from gymcraft.formats.snbt import MAX_DEPTH, Byte, ByteArray, Float, IntArray, Long, LongArray, Short

MAX_VALUES = 2_000_000  # in one file, counting each element of a list or an array

_END, _STRING, _LIST, _COMPOUND = 0, 8, 9, 10
_TYPES = (None, Byte, Short, int, Long, Float, float, ByteArray, str, list, dict, IntArray, LongArray)
_TAGS: dict[Any, int] = {kind: tag for tag, kind in enumerate(_TYPES) if kind} | {bool: 1}
_NUMBERS = {tag: struct.Struct(">" + code) for tag, code in enumerate("bhiqfd", 1)}
_ARRAYS = {7: 1, 11: 3, 12: 4}  # the tags of their elements
_ARRAY_TAGS = {np.dtype(np.int8): 7, np.dtype(np.int32): 11, np.dtype(np.int64): 12}
_LENGTH, _COUNT = struct.Struct(">H"), _NUMBERS[3]
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_TOO_DEEP = f"NBT may nest at most {MAX_DEPTH} levels deep"


def _shortest_float(value: float) -> Float:
    return Float(str(np.float32(value)))  # 0.1, and not 0.10000000149011612


_MAKERS: dict[int, Any] = {1: Byte, 2: Short, 3: int, 4: Long, 5: _shortest_float, 6: float}


def loads(data: bytes) -> dict[str, Any]:
    """The compound in NBT that is gzip, zlib or plain. Its own name, and what follows it, are dropped."""
    if data[:1] == b"\x1f" or (data and data[0] & 0x8F == 8):
        data = inflate(data)
    if data[:1] != bytes([_COMPOUND]):
        raise BadInputError("this is not NBT of Java Edition" if data else "the NBT is empty")
    reader = _Reader(bytes(data))
    try:
        reader.string()
        compound: dict[str, Any] = reader.value(_COMPOUND, 1)
    except (struct.error, IndexError):
        raise BadInputError("the NBT is cut short") from None
    return compound


def dumps(compound: dict[str, Any]) -> bytes:
    """Plain NBT. A bool is a Byte, and a NumPy array of int8, int32 or int64 is the array of that type."""
    if not isinstance(compound, dict):
        raise BadInputError(f"an NBT file holds a compound, not {type(compound).__name__}")
    out = bytearray([_COMPOUND, 0, 0])
    try:
        _write(out, _COMPOUND, compound, 1)
    except struct.error as error:
        raise BadInputError(f"a number does not fit its NBT type ({error})") from None
    return bytes(out)


def field(compound: Any, key: str, kind: type, default: Any = None) -> Any:
    """An entry of a compound that came from a file. Without a default it must be there."""
    value = compound.get(key, default) if isinstance(compound, dict) else None
    if not isinstance(value, kind):
        raise BadInputError(f"{key} is missing from the NBT, or has the wrong type")
    return value


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at, self._values = data, 1, 0

    def string(self) -> str:
        start = self._at + 2
        self._at = start + _LENGTH.unpack_from(self._data, self._at)[0]
        if self._at > len(self._data):
            raise IndexError
        raw = self._data[start : self._at]
        if raw.isascii():
            return raw.decode("ascii")
        try:  # Java writes zero as two bytes, and each half of a surrogate pair as three
            halves = raw.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
        except UnicodeDecodeError:
            raise BadInputError(f"the NBT has a string that is not UTF-8, at byte {start}") from None
        return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

    def value(self, tag: int, depth: int) -> Any:
        if number := _NUMBERS.get(tag):
            self._at += number.size
            return _MAKERS[tag](number.unpack_from(self._data, self._at - number.size)[0])
        if tag == _STRING:
            return self.string()
        if tag in _ARRAYS:
            kind: Any = _TYPES[tag]
            return kind(self._elements(_ARRAYS[tag], depth))
        if depth > MAX_DEPTH:
            raise BadInputError(_TOO_DEEP)
        if tag == _LIST:
            return self._elements(self._tag(), depth)
        if tag != _COMPOUND:
            raise BadInputError(f"the NBT has a value of the unknown type {tag}, before byte {self._at}")
        compound = {}
        while (tag := self._tag()) != _END:
            self._count(1)
            key = self.string()
            compound[key] = self.value(tag, depth + 1)
        return compound

    def _tag(self) -> int:
        self._at += 1
        return self._data[self._at - 1]

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise BadInputError(f"NBT may hold at most {MAX_VALUES:,} values")

    def _elements(self, tag: int, depth: int) -> list[Any]:
        count = max(0, _COUNT.unpack_from(self._data, self._at)[0])
        self._at += 4
        self._count(count)
        if tag not in _NUMBERS:
            return [self.value(tag, depth + 1) for _ in range(count)]
        numbers = struct.unpack_from(f">{count}{_NUMBERS[tag].format[1]}", self._data, self._at)
        self._at += count * _NUMBERS[tag].size
        return list(map(_MAKERS[tag], numbers))


def _tag_of(value: Any) -> int:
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
    if tag in _NUMBERS:
        try:
            out += _NUMBERS[tag].pack(value)
        except OverflowError:  # as in Java, a float that is too large is infinite
            out += _NUMBERS[tag].pack(math.copysign(math.inf, value))
    elif tag == _STRING:
        out += _string(value)
    elif isinstance(value, np.ndarray):
        out += _COUNT.pack(value.size) + value.astype(value.dtype.newbyteorder(">")).tobytes()
    elif tag in _ARRAYS:
        out += struct.pack(f">i{len(value)}{_NUMBERS[_ARRAYS[tag]].format[1]}", len(value), *value)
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
