"""The files of the enabled packs, by kind and id."""

from collections import defaultdict
from collections.abc import Iterator

from gymcraft.commands.datapacks.files import MAX_PACK_BYTES, read_files
from gymcraft.commands.datapacks.json_fields import ID
from gymcraft.commands.datapacks.repository import InstalledPack, LogFunction
from gymcraft.commands.errors import UnsupportedError

_MAX_BYTES = 4 * MAX_PACK_BYTES
_SUFFIXES = {"function": ".mcfunction", "structure": ".nbt"}
_KINDS = {"advancement", "function", "predicate", "recipe", "structure"}
_KINDS |= {"tags/block", "tags/item", "tags/entity_type", "tags/function"}
_RENAMED = _KINDS | {"loot_table", "item_modifier", "tags/fluid", "tags/game_event"}  # plural before 1.21


class Resources:
    def __init__(self) -> None:
        self._files: dict[str, dict[str, list[bytes]]] = defaultdict(
            dict
        )  # later files override earlier ones
        self._size = 0

    def add(self, name: str, pack: InstalledPack, log: LogFunction) -> None:
        """Raises ValueError if the pack is refused."""
        files = read_files(pack.path)
        if self._size + (size := sum(map(len, files.values()))) > _MAX_BYTES:
            raise ValueError(f"the enabled packs are larger than {_MAX_BYTES >> 20} MB in all")
        self._size += size
        ignored = set()
        paths = {
            path[len(root) :]: path for root in pack.roots for path in sorted(files) if path.startswith(root)
        }
        for inner, path in paths.items():
            namespace, *parts = inner.split("/")
            depth = 2 if parts[:1] == ["tags"] else 1
            kind, rest = "/".join(parts[:depth]), "/".join(parts[depth:])
            if rest and kind not in _KINDS:
                ignored.add(kind)
            elif rest.endswith(_SUFFIXES.get(kind, ".json")):
                if ID.fullmatch(key := f"{namespace}:{rest}"):
                    self._files[kind].setdefault(key, []).append(files[path])
                else:
                    log(f"Invalid path in pack: {namespace}:{kind}/{rest}, ignoring", "ERROR")
        for kind in sorted(ignored):
            is_old = kind.endswith("s") and kind[:-1] in _RENAMED
            reason = f"Minecraft 1.21.1 reads {kind[:-1]}/" if is_old else UnsupportedError(f"{kind} files")
            log(f"Ignoring {kind}/ in {name}: {reason}", "WARN")
        if pack.has_filter:
            log(f"Ignoring the filter of {name}: {UnsupportedError('filters')}", "WARN")

    def top(self, kind: str, file: str) -> bytes | None:
        return next(reversed(self._files[kind].get(file, [])), None)

    def stacks(self, kind: str) -> Iterator[tuple[str, list[bytes]]]:
        """Each id, with its file from every pack that has one."""
        for file, versions in sorted(self._files[kind].items()):
            yield file.rpartition(".")[0], versions
