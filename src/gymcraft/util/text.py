"""Reads text in whichever encoding it was saved, and remembers how to save it in the same way."""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gymcraft.util.errors import BadInputError

ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "gb18030", "cp1252", "latin-1")

# Control characters, which could move the cursor or retitle the window, and those that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # before UTF-16, whose BOM is a prefix of this one
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SAMPLE_BYTES = 1 << 20  # how much of a streamed file is used to detect its encoding
# The middle of a run of ASCII, in pairs of bytes so that UTF-16 stays aligned without it.
_ASCII_RUN = re.compile(rb"(?<=[\x01-\x7f]{4})(?:[\x01-\x7f]{2})+(?=[\x01-\x7f]{4})")
_NOT_TEXT = re.compile("[\0\u0a0d]")  # U+0A0D is unassigned, and is what UTF-16 makes of the bytes CR LF
_UNDECODED = re.compile("[\udc80-\udcff]")  # what surrogateescape makes of an invalid byte


class DecodedText(NamedTuple):
    """A file's text with "\\n" line ends, and the encoding, BOM and line end that the file has."""

    text: str
    encoding: str = "utf-8"
    bom: bytes = b""
    line_end: str = "\n"

    def encode(self, text: str) -> bytes:
        """Encodes another text as this one was. Raises UnicodeEncodeError if the encoding cannot hold it."""
        return self.bom + text.replace("\r\n", "\n").replace("\n", self.line_end).encode(self.encoding)


def detect_encoding(data: bytes, candidates: Sequence[str] = ENCODINGS) -> str:
    """The encoding that the BOM names, or else chardet's choice of the candidates. Decoding keeps the BOM."""
    if bom := _byte_order_mark(data):
        return _BOMS[bom]
    if data.isascii() and b"\0" not in data:  # nothing to detect, and chardet takes 0.1 s to load
        return "utf-8"
    import chardet

    # chardet rules out GBK where nearly all is ASCII, as in a config with one Chinese word. It also allows
    # for a last character that is cut off, so without the line ends a final "é" would pass for UTF-8.
    sample = _ASCII_RUN.sub(b"", data + b"\n\n")
    result = chardet.detect(
        sample,
        max_bytes=len(sample),
        include_encodings=candidates,
        no_match_encoding=candidates[-1],
        prefer_superset=True,
        compat_names=False,
    )
    return result["encoding"] or "utf-8"


def decode_text(data: bytes, name: object = "it") -> DecodedText:
    """Raises BadInputError, with `name` in its message, if the data is not valid text."""
    bom, encoding = _byte_order_mark(data), detect_encoding(data)
    body = data[len(bom) :]
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_text(name, body[: error.start].decode(encoding).count("\n") + 1) from None
    if fault := _NOT_TEXT.search(text):
        raise _not_text(name, text.count("\n", 0, fault.start()) + 1)
    return DecodedText(text.replace("\r\n", "\n"), encoding, bom, "\r\n" if "\r\n" in text else "\n")


def read_text(path: Path, max_bytes: int = 1 << 20) -> DecodedText:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror or error}") from None
    if len(data) > max_bytes:
        raise BadInputError(f"{path} is over the limit of {max_bytes / (1 << 20):g} MiB")
    return decode_text(data, path)


def stream_text(path: Path, max_line: int) -> Iterator[str]:
    """The lines of a file of any length. The last one may be cut off in mid-character."""
    with path.open("rb") as raw:
        head = raw.read(_SAMPLE_BYTES)
        # Up to the last whole line, in an even number of bytes for the sake of UTF-16.
        encoding = detect_encoding(head[: (head.rfind(b"\n") + 1) // 2 * 2] or head)
        raw.seek(len(_byte_order_mark(head)))
        errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
        file = io.TextIOWrapper(raw, encoding, errors)
        for number, line in enumerate(iter(lambda: file.readline(max_line), ""), 1):
            if len(line) == max_line:
                raise BadInputError(f"line {number} of {path} is longer than {max_line} characters")
            if _NOT_TEXT.search(line) or (line.endswith("\n") and _UNDECODED.search(line)):
                raise _not_text(path, number)
            yield line


def truncate(text: str, width: int, mark: str = "...") -> str:
    """At most `width` characters, which end in `mark` if the text was cut."""
    return text if len(text) <= width else text[: width - len(mark)] + mark


def escape_controls(text: str) -> str:
    """Escapes the characters that a terminal would interpret."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def pluralize(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def out_of_100(value: float, decimals: int = 0) -> str:
    """A number from 0 to 100. It gets more decimals where it would be rounded to either end."""
    while 0 < value < 100 and round(value, decimals) in (0, 100):
        decimals += 1
    return f"{value:.{decimals}f}"


def percent(share: float, decimals: int = 0) -> str:
    """Only none is 0% and only all is 100%, so 249 of 250 is 99.6%."""
    return f"{out_of_100(100 * share, decimals)}%"


def count_and_percent(count: int, total: int, decimals: int = 0) -> str:
    return f"{count:,} of {total:,} ({percent(count / total, decimals)})"


def _byte_order_mark(data: bytes) -> bytes:
    return next((bom for bom in _BOMS if data.startswith(bom)), b"")


def _not_text(name: object, line: int) -> BadInputError:
    return BadInputError(f"{name} is not text, or changes its encoding in line {line}; save it all as UTF-8")
