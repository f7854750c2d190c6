"""A conversation in an append-only file, so that a crash loses at most the line being written."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from gymcraft.assistant.conversations.entries import (
    Asked,
    ConversationEntry,
    Damaged,
    Ended,
    Replied,
    Returned,
    Trimmed,
)
from gymcraft.assistant.conversations.file_format import line_of, lines_of, read_entries
from gymcraft.assistant.conversations.tokens import Tokens, tokens_after
from gymcraft.assistant.translations import cannot_save, phrase
from gymcraft.util.errors import GymCraftError
from gymcraft.util.files import write_atomically

INTERRUPTED = "The assistant was interrupted. This call may have run in part or in whole."


class Conversation:
    """The file is created on the first turn. Entries may be added only inside `turn`."""

    def __init__(self, path: Path) -> None:
        self.path, self.id = path, path.stem
        self._load()

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Locks the conversation against other processes, and closes any turn that was left open."""
        with lock_of(self.path):
            if not self.path.exists() or self.path.stat().st_size != self._size:
                self._load()
                self._rewrite()
            self._close_open_turn()
            try:
                yield
            finally:
                self._close_open_turn()

    def add(self, entry: ConversationEntry) -> None:
        line = line_of(entry)
        with self.path.open("ab") as file:
            file.write(line)
            if isinstance(entry, Ended):
                file.flush()
                os.fsync(file.fileno())
        self._size += len(line)
        self._remember(entry)

    def unanswered(self) -> list[str]:
        """The ids of the last reply's calls that have no result yet."""
        answered = set()
        for entry in reversed(self.entries):
            if isinstance(entry, Replied):
                calls = entry.message.get("tool_calls", ())
                return [call["id"] for call in calls if call["id"] not in answered]
            if isinstance(entry, Returned):
                answered.add(entry.call)
            elif not isinstance(entry, Damaged):
                break
        return []

    def requests(self) -> dict[str, str]:
        """What was asked, by the request's id."""
        return {each.id: each.text for each in self.entries if isinstance(each, Asked) and each.id}

    def recover(self) -> None:
        """Ends a turn that a crash left open. One that another process is running stays open."""
        if self._has_open_turn():
            with contextlib.suppress(GymCraftError), self.turn():
                pass

    def _has_open_turn(self) -> bool:
        last = next((each for each in reversed(self.entries) if not isinstance(each, Damaged)), None)
        return last is not None and not isinstance(last, Ended)

    def _close_open_turn(self) -> None:
        if self._has_open_turn():
            for call in self.unanswered():
                self.add(Returned(call, INTERRUPTED, ok=False))
            self.add(Ended("interrupted"))

    def _load(self) -> None:
        self.entries: list[ConversationEntry] = []
        self.start, self.tokens = 0, Tokens()
        self._size = -1  # unknown, until the first turn has written the file in a clean form
        for entry in read_entries(self.path) if self.path.exists() else ():
            self._remember(entry)

    def _rewrite(self) -> None:
        """Rewrites the file, in today's format and without any encoding that an editor gave it."""
        lines = lines_of(self.entries)
        write_atomically(self.path, lines, private=True)
        self._size = sum(map(len, lines))

    def _remember(self, entry: ConversationEntry) -> None:
        self.entries.append(entry)
        if isinstance(entry, Trimmed):
            self.start = entry.start
        self.tokens = tokens_after(entry, self.tokens)


@contextlib.contextmanager
def lock_of(path: Path) -> Iterator[None]:
    """Keeps other processes from changing a conversation's file."""
    try:
        with FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False):
            yield
    except Timeout:
        raise GymCraftError(phrase("conversation_busy", "en")) from None
    except OSError as error:
        raise cannot_save(path, error) from None
