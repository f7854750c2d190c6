"""Reads NBT as servers print it, which is looser than what 1.21.1 takes in: escapes, and mixed lists."""

import re
from collections import deque
from typing import Any

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.formats import snbt

_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\[[BIL];|<\.\.\.>|[\w.+-]+|\S""", re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|.)", re.DOTALL)
_LETTERS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "s": " ", "t": "\t"}
_LISTS: dict[str, type[list[Any]]] = {
    "[": list,
    "[B;": snbt.ByteArray,
    "[I;": snbt.IntArray,
    "[L;": snbt.LongArray,
}


class CutError(GymCraftError):
    """The server left out a part of the value."""


def parse(text: str) -> Any:
    tokens = deque(_TOKEN.findall(text))
    if text.rstrip().endswith("...") or "<...>" in tokens:  # Paper's cut, and the game's own
        raise CutError("the server cut the value short")
    try:
        value = _value(tokens, 1)
    except IndexError:
        raise BadInputError("the NBT ends too early") from None
    if tokens:
        raise BadInputError("something follows the NBT")
    return value


def _value(tokens: deque[str], depth: int) -> Any:
    if depth > snbt.MAX_DEPTH:
        raise BadInputError(f"NBT may nest at most {snbt.MAX_DEPTH} levels deep")
    token = tokens.popleft()
    if token == "{":
        compound: dict[str, Any] = {}
        while _goes_on(tokens, "}", not compound):
            key = _unquoted(tokens.popleft())
            _expect(tokens, ":")
            compound[key] = _value(tokens, depth + 1)
        return compound
    if token in _LISTS:
        values = _LISTS[token]()
        while _goes_on(tokens, "]", not values):
            values.append(_value(tokens, depth + 1))
        return values
    return _unquoted(token) if token[0] in "\"'" and len(token) > 1 else snbt.parse(token)


def _goes_on(tokens: deque[str], closing: str, is_first: bool) -> bool:
    if tokens[0] == closing:
        tokens.popleft()
        return False
    if not is_first:
        _expect(tokens, ",")
    return True


def _expect(tokens: deque[str], mark: str) -> None:
    if tokens.popleft() != mark:
        raise BadInputError(f"the NBT lacks a {mark!r}")


def _unquoted(token: str) -> str:
    def letter(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else _LETTERS.get(found[1], found[1])

    return _ESCAPE.sub(letter, token[1:-1]) if token[0] in "\"'" else token
