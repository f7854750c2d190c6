"""Reading jars and packs within size limits, and parsing their JSON as leniently as the game does."""

import re
from pathlib import Path
from typing import Any

import orjson

from gymcraft.formats.packs import READ_ERRORS, PackReader
from gymcraft.util.text import decode_text

MAX_FILE_BYTES, MAX_JAR_BYTES = 8 << 20, 128 << 20  # the second is of a nested jar
MAX_TOTAL_BYTES = 512 << 20  # unpacked from one source

# Raised by a damaged archive, or by JSON that does not have the expected structure.
DATA_ERRORS = (*READ_ERRORS, LookupError, TypeError, AttributeError, ArithmeticError)

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


class JarReader(PackReader):
    """A jar and the jars nested in it share one limit on what is unpacked."""

    def __init__(self, source: Path | bytes, outer: "JarReader | None" = None) -> None:
        super().__init__(source, may_be_link=isinstance(source, Path) and source.parent.name != "datapacks")
        self._top: JarReader = outer._top if outer else self
        self._left = MAX_TOTAL_BYTES

    def read(self, name: str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        size, limit = self.size(name), min(max_bytes, self._top._left)
        if size <= limit:  # a file that turns out to be damaged counts too
            self._top._left -= max(size, 1024)  # which also bounds the number of files
        return super().read(name, limit)


def parse_json(data: bytes) -> Any:
    """The game's parser also takes comments, and line breaks in strings."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", decode_text(data).text)
        return orjson.loads(re.sub(r"[\x00-\x1f]", " ", text))
