"""Users' TOML, within a limit of nesting."""

import re
import tomllib
from typing import Any

MAX_DEPTH = 64

# tomllib's time and memory grow with the square of a key's parts.
_LONG_KEY = re.compile(
    rf"""\.(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){{{MAX_DEPTH}}}"""
)


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError."""
    try:
        if not _LONG_KEY.search(text):
            return tomllib.loads(text)
    except RecursionError:
        pass
    raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
