"""Who is an operator, and who may join: ops.json and whitelist.json."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gymcraft.formats.commands.permissions import OWNER
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.util.errors import BadInputError
from gymcraft.util.files import write_atomically
from gymcraft.util.text import DecodedText, read_text

Entry = dict[str, Any]


class UserList:
    """A file of players. It is read again when it has changed, and never overwritten while it is broken."""

    def __init__(self, path: Path, warn: Callable[[str], None], *, matches_names: bool = False) -> None:
        """The game knows a player only by UUID. With `matches_names` the name is enough."""
        self.path, self._warn, self._matches_names = path, warn, matches_names
        self._saved, self._entries = DecodedText(""), list[Entry]()
        self._stamp: object = None  # of the file, when it was last read

    def load(self) -> None:
        """Raises BadInputError for a broken file. A missing or empty one is an empty list."""
        self._stamp = self._read_stamp()
        saved = DecodedText("") if self._stamp is None else read_text(self.path)
        try:
            entries = json.loads(saved.text.strip() or "[]")
        except (ValueError, RecursionError) as error:
            raise BadInputError(f"{self.path} is not JSON ({error}); mend it or delete it") from None
        if not isinstance(entries, list) or not all(isinstance(each, dict) for each in entries):
            raise BadInputError(
                f'{self.path} must hold a list such as [{{"name": "Alex"}}]; mend it or delete it'
            )
        self._saved, self._entries = saved, entries

    def entries(self) -> list[Entry]:
        """While the file is broken, those that it last had."""
        if self._read_stamp() != self._stamp:
            try:
                self.load()
            except BadInputError as error:
                self._warn(str(error))
        return self._entries

    def names(self) -> list[str]:
        return [each["name"] for each in self.entries() if isinstance(each.get("name"), str)]

    def find(self, name: str) -> Entry | None:
        return next((each for each in self.entries() if self._is_for(each, name)), None)

    def add(self, name: str, **details: object) -> bool:
        """Returns whether the list has changed, as `remove` does."""
        self.load()
        if self.find(name):
            return False
        self._save([*self._entries, {"uuid": str(offline_uuid(name)), "name": name, **details}])
        return True

    def remove(self, name: str) -> bool:
        self.load()
        if not self.find(name):
            return False
        self._save([each for each in self._entries if not self._is_for(each, name)])
        return True

    def _is_for(self, entry: Entry, name: str) -> bool:
        listed = entry.get("name")
        if self._matches_names and isinstance(listed, str) and listed.lower() == name.lower():
            return True
        return str(entry.get("uuid")).lower() == str(offline_uuid(name))

    def _read_stamp(self) -> object:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        except OSError as error:  # reading it will name the cause
            return error.errno
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _save(self, entries: list[Entry]) -> None:
        try:
            data = self._saved.encode(json.dumps(entries, indent=2, ensure_ascii=False))
        except UnicodeEncodeError:
            data = self._saved.encode(json.dumps(entries, indent=2))
        write_atomically(self.path, data)
        self.load()


class AccessLists:
    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.operators = UserList(folder / "ops.json", warn)
        self.whitelist = UserList(folder / "whitelist.json", warn, matches_names=True)
        self.uses_whitelist = False
        self.kicks_unlisted = False  # when the whitelist changes
        self.requires_whitelist = False  # then it is always on, and holds for operators too

    def add_operator(self, name: str) -> bool:
        return self.operators.add(name, level=OWNER, bypassesPlayerLimit=False)

    def permission_level(self, name: str) -> int:
        level = (self.operators.find(name) or {}).get("level")
        return min(max(level, 0), OWNER) if type(level) is int else 0

    def admits(self, name: str) -> bool:
        if self.whitelist.find(name):
            return True
        return not self.requires_whitelist and (not self.uses_whitelist or bool(self.operators.find(name)))
