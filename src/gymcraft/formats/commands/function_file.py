"""Splits a function file into its commands, as the game does since 1.20.2."""

import re
from collections.abc import Iterator

MAX_FUNCTION_LINE = 2_000_000  # characters, after joining continued lines and filling in macros
BLANKS = "".join(map(chr, range(33)))  # what Java's `trim` removes


def joined_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yields each command or comment with its line number. Raises ValueError for an open last line."""
    first, parts = 0, list[str]()
    for number, line in enumerate(re.split(r"\r\n?|\n", text.rstrip(BLANKS)), 1):
        first = first or number
        if line := line.strip(BLANKS):
            parts.append(line)
        if parts and parts[-1].endswith("\\"):
            parts[-1:] = [parts[-1][:-1]] if len(parts[-1]) > 1 else []
            continue
        if parts:
            yield first, "".join(parts)
        first, parts = 0, []
    if first:
        raise ValueError("Line continuation at end of file")
