"""One pack in a world's datapacks folder: a folder or a zip."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gymcraft._errors import BadInputError, GymCraftError, unknown
from gymcraft._files import decode_text
from gymcraft.assistant.packs.layout import SIGNATURE
from gymcraft.assistant.safety.paths import MAX_FILES, bytes_of, files_in, inside, parts_of
from gymcraft.remote.folder.game_folder import Folder
from gymcraft.remote.world.labels import plain
from gymcraft.rules.catalog.files import BROKEN, Files, TooLargeError

MAX_BYTES = 256 << 10


def text_if_any(data: bytes | None) -> str:
    """Empty for a file that is no text, which may still be listed, replaced or deleted."""
    try:
        return decode_text(data or b"").text
    except BadInputError:
        return ""


class Pack:
    """It need not exist."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name

    def files(self) -> list[str]:
        if not self.path.is_file():
            return sorted(each.relative_to(self.path).as_posix() for each in files_in(self.path))
        with self._zip() as archive:
            return sorted(name for name in archive.names[:MAX_FILES] if not name.endswith("/"))

    def read(self, name: str) -> bytes | None:
        if not self.path.is_file():
            return bytes_of(inside(self.path, parts_of(name)), MAX_BYTES)
        with self._zip() as archive:
            return archive.read(name, MAX_BYTES) if name in archive.names else None

    def facts(self) -> dict[str, Any]:
        return facts_in(text_if_any(self.read("pack.mcmeta")))

    def is_ours(self) -> bool:
        """The assistant made it, or would be making it."""
        return SIGNATURE in str(self.facts().get("description")) or not self.files()

    def summary(self) -> str:
        try:
            facts, count = self.facts(), len(self.files())
        except GymCraftError as error:
            return f"{self.name}: {error}"
        if not facts:
            return f"{self.name}: {count} file(s), but no valid pack.mcmeta, so the game ignores it"
        least, most = (_format(facts.get(key)) for key in ("min_format", "max_format"))
        formats = f"{least} to {most}" if "min_format" in facts else _format(facts.get("pack_format"))
        return f"{self.name}: format {formats:.30}, {count} file(s), {description_in(facts):.80}"

    @contextmanager
    def _zip(self) -> Iterator[Files]:
        try:
            with closing(Files(self.path)) as archive:
                yield archive
        except TooLargeError as error:
            raise BadInputError(
                f"{error} is over the limit of {MAX_BYTES >> 10} KiB; open it by hand"
            ) from None
        except BROKEN:
            raise BadInputError(f"{self.name} is a broken or encrypted zip") from None


def all_packs(folder: Folder) -> list[Pack]:
    shelf = _shelf(folder)
    paths = sorted(shelf.iterdir()) if shelf.is_dir() else []
    return [
        Pack(path) for path in paths if path.resolve() == path and (path.is_dir() or path.suffix == ".zip")
    ]


def find_pack(folder: Folder, name: str, *, may_be_new: bool = False) -> Pack:
    parts = parts_of(name.removeprefix("file/"))
    if len(parts) > 1:
        raise BadInputError(f"a pack's name has no slash, unlike {name!r}")
    path, zipped = (inside(_shelf(folder), [parts[0] + ending]) for ending in ("", ".zip"))
    if zipped.is_file() and not path.exists():
        return Pack(zipped)
    if not path.exists() and not may_be_new:
        raise unknown("data pack", name, (pack.name for pack in all_packs(folder)))
    return Pack(path)


def facts_in(mcmeta: str) -> dict[str, Any]:
    try:
        return dict(json.loads(mcmeta)["pack"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}


def description_in(facts: dict[str, Any]) -> str:
    return plain(facts.get("description")).replace("\n", " ")


def _shelf(folder: Folder) -> Path:
    return inside(folder.world.resolve(), ["datapacks"])


def _format(number: Any) -> str:
    return ".".join(map(str, number)) if isinstance(number, list) else str(number)
