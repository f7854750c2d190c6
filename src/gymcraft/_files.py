"""Reads text however it was saved, and writes so that a crash leaves the old content or the new."""

import codecs
import os
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gymcraft._errors import BadInputError

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Text(NamedTuple):
    """A file's text with "\\n" between its lines, and how the file spells that."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""
    line_end: str = "\n"

    def spell(self, text: str) -> bytes:
        """Another text, saved in the same way. Raises UnicodeEncodeError for a character that is lacking."""
        return self.mark + text.replace("\r\n", "\n").replace("\n", self.line_end).encode(self.encoding)


def decode_text(data: bytes) -> Text:
    """By its byte order mark, else as UTF-8, else as GB 18030, else as Latin-1, which takes any bytes."""
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    for encoding in (_MARKS.get(mark, "utf-8"), "gb18030", "latin-1"):
        with suppress(UnicodeDecodeError):
            text = data[len(mark) :].decode(encoding)
            break
    return Text(text.replace("\r\n", "\n"), encoding, mark, "\r\n" if "\r\n" in text else "\n")


def read_text(path: Path, max_bytes: int = 1 << 20) -> Text:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise BadInputError(f"cannot read {path}: {error.strerror or error}") from None
    if len(data) > max_bytes:
        raise BadInputError(f"{path} is over the limit of {max_bytes / (1 << 20):g} MiB")
    return decode_text(data)


def write_atomically(path: Path, data: bytes | Iterable[bytes], *, private: bool = False) -> None:
    """A file that is replaced keeps its permissions. A `private` one is for its owner alone."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # it is new, or the file system has no permissions
                draft.chmod(0o600 if private else path.stat().st_mode & 0o777)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        _replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anybody has either file open, as a reader or a virus scanner has for a moment."""
    for pause in (0.01, 0.03, 0.1, 0.3, 0.6, None):
        try:
            draft.replace(path)
            return
        except PermissionError as error:
            if pause is None or not getattr(error, "winerror", None):
                raise
            time.sleep(pause)
