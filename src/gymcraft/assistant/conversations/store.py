"""Stores one person's conversations."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gymcraft.assistant.conversations.conversation import Conversation, lock_of
from gymcraft.assistant.conversations.file_format import lines_of, read_requests
from gymcraft.assistant.translations import cannot_save, phrase
from gymcraft.util.errors import BadInputError, check_version
from gymcraft.util.files import make_folders, write_atomically
from gymcraft.util.text import read_text

FORMAT = 1  # of order.json
_MAX_LISTED = 100


class Summary(NamedTuple):
    title: str  # the start of its first request; empty if none can be read
    time: float  # of its last request


class ConversationStore:
    """Conversations are numbered from 1. The most recently used one continues, even after a restart.

    `order.json` lists their numbers, newest first, because file times would not survive a copy or a backup.
    """

    def __init__(self, folder: Path) -> None:
        make_folders(folder)
        self._folder, self._order_file = folder, folder / "order.json"
        self._open: Conversation | None = None

    @property
    def current(self) -> Conversation:
        if self._open is None:
            paths = self._paths()
            self._open = Conversation(paths[0]) if paths else self.begin()
        self._make_latest(self._open.path)  # another program may have begun one since
        return self._open

    def begin(self) -> Conversation:
        paths = self._paths()
        if not paths or paths[0].stat().st_size:
            paths.insert(0, self._folder / f"{max((int(path.stem) for path in paths), default=0) + 1}.jsonl")
            try:
                paths[0].touch(0o600)
            except OSError as error:
                raise cannot_save(paths[0], error) from None
        return self._switch_to(paths[0])

    def reopen(self, number: str) -> Conversation:
        return self._switch_to(self._path_of(number))

    def delete(self, number: str) -> None:
        """If it is the current one, a new one begins."""
        path = self._path_of(number)
        with lock_of(path):
            path.unlink()
        with suppress(OSError):
            path.with_suffix(".lock").unlink()
        if self._open and self._open.path == path:
            self.begin()

    def summaries(self) -> dict[str, Summary]:
        """By conversation number, newest first. Empty conversations are left out."""
        summaries = {}
        for path in self._paths()[:_MAX_LISTED]:
            requests, status = read_requests(path), path.stat()
            if requests:
                summaries[path.stem] = Summary(requests[0].text[:80], requests[-1].time or status.st_mtime)
            elif status.st_size > len(b"".join(lines_of([]))):
                summaries[path.stem] = Summary("", status.st_mtime)
        return summaries

    def _path_of(self, number: str) -> Path:
        if not (path := next((path for path in self._paths() if path.stem == number), None)):
            raise BadInputError(phrase("no_conversation", "en", number=number[:40]))
        return path

    def _switch_to(self, path: Path) -> Conversation:
        self._open = Conversation(path)
        self._make_latest(path)
        return self._open

    def _paths(self) -> list[Path]:
        """Newest first. Files missing from order.json are newer than it, so they come first, by number."""
        paths = [path for path in self._folder.glob("*.jsonl") if re.fullmatch("[0-9]{1,9}", path.stem)]
        places = {number: place for place, number in enumerate(self._read_order())}
        return sorted(paths, key=lambda path: (places.get(int(path.stem), -1), -int(path.stem)))

    def _read_order(self) -> list[int]:
        """Empty if the file is missing or damaged."""
        try:
            stored = json.loads(read_text(self._order_file).text)
            version, order = stored["format"], stored.get("order", [])
        except (ValueError, KeyError, TypeError, RecursionError):
            return []
        check_version(self._order_file, version, FORMAT)
        return [number for number in order if isinstance(number, int)] if isinstance(order, list) else []

    def _make_latest(self, latest: Path) -> None:
        order = [int(latest.stem), *(int(path.stem) for path in self._paths() if path != latest)]
        if order == self._read_order():
            return
        try:
            write_atomically(self._order_file, json.dumps({"format": FORMAT, "order": order}).encode())
        except OSError as error:
            raise cannot_save(self._order_file, error) from None
