"""A selector such as `@e[type=cow,limit=1]`, a name or a UUID, as far as it can be read without a world."""

import re
from typing import NamedTuple

SelectorOptions = tuple[tuple[str, str], ...]

_MAX_DEPTH = 32
_SELECTOR = re.compile(r"@([aenprs])(?:\[(.*)\])?", re.DOTALL)
_STRING = re.compile(r""""((?:[^"\\]|\\.)*+)"|'((?:[^'\\]|\\.)*+)'""", re.DOTALL)
_COMPOUND = re.compile(r"\{[^{}]*\}")


class Selector(NamedTuple):
    text: str
    kind: str = ""  # the letter after @; empty for a name or a UUID, and "?" for what is not vanilla's
    options: SelectorOptions = ()  # a compound, and any odd character of a string, is "?"

    def values(self, name: str) -> list[str]:
        return [value for key, value in self.options if key == name]


def parse_selector(text: str) -> Selector:
    if not (found := _SELECTOR.fullmatch(text)):
        return Selector(text, "?" if text.startswith("@") else "")
    # Strings and compounds are blanked, so that nothing in them passes for an option.
    options = _STRING.sub(lambda string: re.sub(r"[^\w:]", "?", string[0][1:-1]), found[2] or "")
    for _ in range(_MAX_DEPTH):
        options, count = _COMPOUND.subn("?", options)
        if not count:
            break
    else:
        return Selector(text, found[1], (("nbt", "?"),))  # too deep to read, so no option restricts it
    pairs = (each.partition("=") for each in "".join(options.split()).split(",") if each)
    return Selector(text, found[1], tuple((key, value) for key, _, value in pairs))
