"""Reads and writes the lines of a conversation's file. A damaged line costs no other."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gymcraft.assistant.conversations.entries import (
    KINDS,
    Asked,
    ConversationEntry,
    Damaged,
    Message,
    Replied,
    fields_of,
)
from gymcraft.formats.json_lines import build, encode_line
from gymcraft.util.errors import BadInputError, check_version
from gymcraft.util.text import decode_text, detect_encoding

FORMAT = 3


def line_of(entry: ConversationEntry) -> bytes:
    return entry.line + b"\n" if isinstance(entry, Damaged) else encode_line(fields_of(entry))


def lines_of(entries: Iterable[ConversationEntry]) -> list[bytes]:
    """A whole file."""
    return [encode_line({"format": FORMAT}), *map(line_of, entries)]


def read_entries(path: Path) -> Iterator[ConversationEntry]:
    """Raises `BadInputError` only if a newer GymCraft has written the file."""
    for number, line in enumerate(_read_lines(path), 1):
        fields = _fields_in(line)
        if type(version := fields.get("format")) is int and version > 0:
            check_version(path, version, FORMAT)
        elif line.strip():
            yield _entry_of(fields) or Damaged(number, line)


def read_requests(path: Path) -> list[Asked]:
    """Quicker than reading every entry."""
    entries = (_entry_of(_fields_in(line)) for line in _read_lines(path) if b'"asked"' in line)
    return [each for each in entries if isinstance(each, Asked)]


def _read_lines(path: Path) -> list[bytes]:
    data = path.read_bytes()
    if data.startswith(
        (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
    ):  # an editor has saved it as UTF-16 or -32
        data = data.decode(detect_encoding(data), "replace").encode()
    return data.splitlines()


def _fields_in(line: bytes) -> dict[str, Any]:
    with suppress(BadInputError, ValueError, RecursionError):
        try:
            text = line.decode("utf-8-sig")
        except UnicodeDecodeError:  # an editor may have saved it in the system's code page
            text = decode_text(line).text
        if isinstance(fields := json.loads(text), dict):
            return fields
    return {}


def _entry_of(fields: dict[str, Any]) -> ConversationEntry | None:
    with suppress(BadInputError):
        if kind := KINDS.get(str(fields.get("kind"))):
            entry = build(kind, fields, "the line")
            if not isinstance(entry, Replied) or _is_whole(entry.message):
                return entry
    return None


def _is_whole(message: Message) -> bool:
    try:
        texts = [message["role"], message["content"] or ""]
        for call in message.get("tool_calls", ()):
            texts += [call["id"], call["function"]["name"], call["function"]["arguments"]]
    except (KeyError, TypeError):
        return False
    return all(isinstance(each, str) for each in texts)
