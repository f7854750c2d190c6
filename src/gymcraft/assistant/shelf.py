"""One person's conversations."""

import re
from pathlib import Path

from gymcraft._errors import BadInputError
from gymcraft.assistant.conversation import Conversation, title_of


class Shelf:
    """They are numbered from 1. The one that was touched last goes on, also after a restart."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._open: Conversation | None = None

    @property
    def current(self) -> Conversation:
        if self._open is None:
            paths = self._paths()
            self._open = Conversation(paths[0]) if paths else self.begin()
        return self._open

    def begin(self) -> Conversation:
        paths = self._paths()
        if not paths or paths[0].stat().st_size:
            paths.insert(0, self._folder / f"{max((int(path.stem) for path in paths), default=0) + 1}.jsonl")
            paths[0].touch(0o600)
        self._open = Conversation(paths[0])
        return self._open

    def reopen(self, number: str) -> Conversation:
        if not (path := next((path for path in self._paths() if path.stem == number), None)):
            raise BadInputError(f"there is no conversation {number!r:.40}")
        self._open = Conversation(path)
        path.touch()
        return self._open

    def titles(self, most: int = 100) -> dict[str, str]:
        """By number, from the newest. Those with no request yet are left out."""
        return {path.stem: title for path in self._paths()[:most] if (title := title_of(path))}

    def _paths(self) -> list[Path]:
        paths = [path for path in self._folder.glob("*.jsonl") if re.fullmatch("[0-9]{1,9}", path.stem)]
        return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, int(path.stem)), reverse=True)
