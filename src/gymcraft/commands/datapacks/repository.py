"""Finds the packs in a world's datapacks folder, and reads their files within limits."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from gymcraft.commands.datapacks.json_fields import ID, id_of, number, read_json, required, typed
from gymcraft.commands.errors import UnsupportedError
from gymcraft.formats.packs import READ_ERRORS, PackReader, may_be_pack
from gymcraft.rules.words import say
from gymcraft.util.errors import BadInputError

META = "pack.mcmeta"
MAX_FILES, MAX_DEPTH = 20_000, 32
MAX_FILE_BYTES, MAX_PACK_BYTES = 8 << 20, 64 << 20

FORMAT = 48
MAX_PACKS = 64
VANILLA = "vanilla"

LogFunction = Callable[[str, str], None]

_MAX_BYTES = 4 * MAX_PACK_BYTES
_SUFFIXES = {"function": ".mcfunction", "structure": ".nbt"}
_KINDS = {"advancement", "function", "predicate", "recipe", "structure"}
_KINDS |= {"tags/block", "tags/item", "tags/entity_type", "tags/function"}
_NAMED_IN_COMMANDS = {"damage_type", "dimension", "enchantment"}
_RENAMED = _KINDS | {"loot_table", "item_modifier", "tags/fluid", "tags/game_event"}  # plural before 1.21


def read_files(pack: Path, only_meta: bool = False) -> dict[str, bytes]:
    """By their paths in the pack. Raises ValueError with the reason for a refusal."""
    try:
        if pack.is_file() and pack.stat().st_size > MAX_PACK_BYTES:
            raise BadInputError(f"it is larger than {MAX_PACK_BYTES >> 20} MB")
        with closing(PackReader(pack)) as reader:
            names = [name for name in reader.names if name == META or not only_meta]
            if pack.is_dir():
                names = [name for name in names if not name.startswith(".")]  # such as .git
            _check_limits({name: reader.size(name) for name in names})
            return {name: reader.read(name, MAX_FILE_BYTES) for name in names}
    except BadInputError:
        raise
    except OSError as error:
        raise BadInputError(error.strerror or "it cannot be read") from None
    except READ_ERRORS as error:
        raise BadInputError(f"it is damaged or encrypted ({error})") from None


def _check_limits(sizes: dict[str, int]) -> None:
    if len(sizes) > MAX_FILES:
        raise BadInputError(f"it has more than {MAX_FILES} files")
    if any(name.count("/") >= MAX_DEPTH for name in sizes):
        raise BadInputError(f"its folders are nested more than {MAX_DEPTH} deep")
    if large := next((name for name, size in sizes.items() if size > MAX_FILE_BYTES), None):
        raise BadInputError(f"{large} is larger than {MAX_FILE_BYTES >> 20} MB")
    if sum(sizes.values()) > MAX_PACK_BYTES:
        raise BadInputError(f"its files are larger than {MAX_PACK_BYTES >> 20} MB in all")


class InstalledPack(NamedTuple):
    path: Path
    roots: tuple[str, ...]  # data/, and then that of each overlay for our version
    features: str  # the experimental features that it needs; none is supported
    has_filter: bool


def title_of(name: str) -> str:
    source = say("pack.source.builtin" if name == VANILLA else "pack.source.world")
    return f"[{say('pack.nameAndSource', name, source)}]"


def find_packs(folder: Path, log: LogFunction) -> dict[str, InstalledPack]:
    packs: dict[str, InstalledPack] = {}
    try:
        paths = sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        log(f"Failed to list packs in {folder.name}: {error.strerror}", "WARN")
        return packs
    for path in paths:
        name = f"file/{path.name}"
        try:
            meta = read_files(path, only_meta=True).get(META) if may_be_pack(path) else None
            if meta is None:
                log(f"Found non-pack entry '{path.name}', ignoring", "INFO")
            elif len(packs) == MAX_PACKS:
                raise ValueError(f"a world has at most {MAX_PACKS} packs")
            else:
                packs[name] = _read_meta(path, read_json(meta))
        except (OSError, ValueError) as error:
            log(f"Failed to read pack {name} metadata: {error}", "ERROR")
    return packs


def _read_meta(path: Path, meta: Any) -> InstalledPack:
    """A server loads a pack of any format, as long as it states one."""
    number(required(required(meta, "pack"), "pack_format"))
    required(meta["pack"], "description")
    features = typed(required(meta.get("features", {"enabled": []}), "enabled"), list)
    overlays = typed(required(meta.get("overlays", {"entries": []}), "entries"), list)
    roots = [
        f"{required(each, 'directory')}/data/"
        for each in overlays
        if _includes_our_format(required(each, "formats"))
    ]
    missing = ", ".join(each for each in map(id_of, features) if each != "minecraft:vanilla")
    return InstalledPack(path, ("data/", *roots), missing, "filter" in meta)


def _includes_our_format(formats: Any) -> bool:
    if isinstance(formats, dict):
        formats = [required(formats, "min_inclusive"), required(formats, "max_inclusive")]
    ends = [number(each) for each in (formats if isinstance(formats, list) else [formats])]
    return bool(ends) and ends[0] <= FORMAT <= ends[-1]


class Resources:
    """The files of the enabled packs, by kind and id."""

    def __init__(self) -> None:
        # By kind and file name. Later files override earlier ones.
        self._files: dict[str, dict[str, list[bytes]]] = defaultdict(dict)
        self._size = 0
        self.ignored: dict[
            str, str
        ] = {}  # the kind of each id that commands may name, but that is not loaded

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
                if kind in _NAMED_IN_COMMANDS:
                    self.ignored[f"{namespace}:{rest.removesuffix('.json')}"] = kind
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
