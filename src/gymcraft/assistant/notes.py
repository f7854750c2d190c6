"""What the assistant remembers for one player in one world, across conversations and restarts."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from gymcraft.assistant.job import Job
from gymcraft.formats.json_lines import build
from gymcraft.util.errors import BadInputError, GymCraftError, check_version
from gymcraft.util.files import make_folders, write_atomically
from gymcraft.util.text import read_text

FORMAT = 1
MAX_NOTES = 200  # of one player

_NO_PLAYER = "owner"  # the file for requests from outside the game that mean no player
_LOCK_SECONDS = 30


@dataclass(frozen=True)
class Note:
    name: str
    text: str
    place: str = ""  # where the player stood, as "X Y Z in DIMENSION"

    def __str__(self) -> str:
        return " ".join(filter(None, [f"{self.name}:", self.text, self.place and f"(saved at {self.place})"]))


@dataclass
class _NotesFile:
    player: str
    notes: list[Note]


class Notes:
    """A player's file is named by their UUID, so that a later owner of their name does not get it."""

    def __init__(self, job: Job) -> None:
        self._folder = job.history_folder / "notes"
        # Not just whoever is online, as for commands: that could be a stranger.
        self._player, name = job.asker.player or job.game.world.host(), _NO_PLAYER
        if self._player:
            try:
                self._player = job.player(self._player)
                name = job.game.world.players().get(self._player, "")
            except GymCraftError:
                name = self._last_file_of(self._player) if job.asker.way != "game" else ""
        # The first is written. The owner also sees what they noted while they were not in the game.
        names = [name] if job.asker.way == "game" else [name, _NO_PLAYER]
        self._paths = [self._folder / f"{each}.json" for each in dict.fromkeys(names) if each]

    def all(self) -> list[Note]:
        """The newest first."""
        return [note for path in self._paths for note in _read(path).notes]

    def save(self, note: Note) -> Note | None:
        """Returns the note of that name that it replaces."""
        if not self._paths:
            raise GymCraftError(f"{self._player} is not online")
        with self._locked():
            old = self._find(note.name)
            if not old and len(self.all()) >= MAX_NOTES:
                raise BadInputError(f"a player may have {MAX_NOTES} notes; delete one first")
            first, *others = self._paths
            self._write(first, [note, *(each for each in _read(first).notes if each != old)])
            self._remove(old, others)
        return old

    def delete(self, name: str) -> Note | None:
        with self._locked():
            self._remove(old := self._find(name), self._paths)
        return old

    def _find(self, name: str) -> Note | None:
        return next((each for each in self.all() if each.name.casefold() == name.casefold()), None)

    def _remove(self, note: Note | None, paths: list[Path]) -> None:
        for path in paths:
            if note in (notes := _read(path).notes):
                self._write(path, [each for each in notes if each != note])

    def _write(self, path: Path, notes: list[Note]) -> None:
        player = "" if path.stem == _NO_PLAYER else self._player
        fields = {"format": FORMAT, **asdict(_NotesFile(player, notes))}
        write_atomically(
            path, json.dumps(fields, ensure_ascii=False, indent=1).encode(errors="replace"), private=True
        )

    def _last_file_of(self, player: str) -> str:
        for path in sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime):
            with suppress(BadInputError):
                if _read(path).player.lower() == player.lower():
                    return path.stem
        return ""

    @contextmanager
    def _locked(self) -> Iterator[None]:
        make_folders(self._folder)
        with FileLock(self._folder / ".lock", timeout=_LOCK_SECONDS):
            yield


def notes_of(job: Job) -> list[Note]:
    """Asks the server nothing while nobody has notes."""
    return Notes(job).all() if (job.history_folder / "notes").is_dir() else []


def _read(path: Path) -> _NotesFile:
    if not path.exists():
        return _NotesFile("", [])
    try:
        fields = dict(json.loads(read_text(path).text))
    except (ValueError, TypeError, RecursionError):
        raise BadInputError(f"{path} is damaged; mend or delete it") from None
    check_version(path, fields.get("format"), FORMAT)
    return build(_NotesFile, fields, str(path))
