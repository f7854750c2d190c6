"""One pack in a world's datapacks folder: a folder or a zip."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gymcraft.assistant.packs.layout import SIGNATURE
from gymcraft.assistant.safety.paths import MAX_FILES, read_limited, resolve_inside, split_relative_path
from gymcraft.formats.packs import READ_ERRORS, FileTooLargeError, PackReader, may_be_pack
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.world.labels import component_text
from gymcraft.util.errors import BadInputError, GymCraftError, unknown
from gymcraft.util.text import decode_text

MAX_BYTES = 256 << 10


def decode_or_empty(data: bytes | None) -> str:
    """Empty for a file that is no text, which may still be listed, replaced or deleted."""
    try:
        return decode_text(data or b"").text
    except BadInputError:
        return ""


class Pack:
    """The pack may not exist yet."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name

    def files(self) -> list[str]:
        if not os.path.lexists(self.path):
            return []
        with self._open() as reader:
            return sorted(reader.names)[:MAX_FILES]

    def read(self, name: str) -> bytes | None:
        if not os.path.lexists(self.path):
            return None
        with self._open() as reader:
            if self.path.is_dir():  # the file that a write to this name would replace, in any letter case
                return read_limited(resolve_inside(self.path, split_relative_path(name)), MAX_BYTES)
            return reader.read(name, MAX_BYTES) if name in reader.names else None

    def read_all(self, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Reads several files, opening the pack only once. Skips those over the size limit."""
        with self._open() as reader:
            for name in names:
                if reader.size(name) <= MAX_BYTES:
                    yield name, reader.read(name, MAX_BYTES)

    def facts(self) -> dict[str, Any]:
        return parse_mcmeta(decode_or_empty(self.read("pack.mcmeta")))

    def is_ours(self) -> bool:
        """Whether the assistant made the pack, or would be creating it."""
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
    def _open(self) -> Iterator[PackReader]:
        try:
            with closing(PackReader(self.path)) as reader:
                yield reader
        except FileTooLargeError as error:
            raise BadInputError(
                f"{error} is over the limit of {MAX_BYTES >> 10} KiB; open it by hand"
            ) from None
        except GymCraftError:
            raise
        except OSError as error:
            raise BadInputError(f"cannot read {self.name}: {error.strerror or error}") from None
        except READ_ERRORS:
            raise BadInputError(f"{self.name} is a broken or encrypted zip") from None


def all_packs(folder: GameFolder) -> list[Pack]:
    datapacks = _datapacks_folder(folder)
    paths = sorted(datapacks.iterdir()) if datapacks.is_dir() else []
    return [Pack(path) for path in paths if may_be_pack(path)]


def find_pack(folder: GameFolder, name: str, *, may_be_new: bool = False) -> Pack:
    parts = split_relative_path(name.removeprefix("file/"))
    if len(parts) > 1:
        raise BadInputError(f"a pack's name has no slash, unlike {name!r}")
    path, zipped = (resolve_inside(_datapacks_folder(folder), [parts[0] + ending]) for ending in ("", ".zip"))
    if zipped.is_file() and not path.exists():
        return Pack(zipped)
    if not path.exists() and not may_be_new:
        raise unknown("data pack", name, (pack.name for pack in all_packs(folder)))
    return Pack(path)


def parse_mcmeta(mcmeta: str) -> dict[str, Any]:
    try:
        return dict(json.loads(mcmeta)["pack"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return {}


def description_in(facts: dict[str, Any]) -> str:
    return component_text(facts.get("description")).replace("\n", " ")


def _datapacks_folder(folder: GameFolder) -> Path:
    return resolve_inside(folder.world.resolve(), ["datapacks"])


def _format(number: Any) -> str:
    return ".".join(map(str, number)) if isinstance(number, list) else str(number)
