"""The packs in a world's datapacks folder, and what their pack.mcmeta says."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from gymcraft.commands.datapacks.files import META, read_files
from gymcraft.commands.datapacks.json_fields import id_of, need, number, read_json, typed
from gymcraft.formats.packs import may_be_pack
from gymcraft.rules.words import say

FORMAT = 48
MAX_PACKS = 64
VANILLA = "vanilla"

LogFunction = Callable[[str, str], None]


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
    number(need(need(meta, "pack"), "pack_format"))
    need(meta["pack"], "description")
    features = typed(need(meta.get("features", {"enabled": []}), "enabled"), list)
    overlays = typed(need(meta.get("overlays", {"entries": []}), "entries"), list)
    roots = [
        f"{need(each, 'directory')}/data/" for each in overlays if _includes_our_format(need(each, "formats"))
    ]
    missing = ", ".join(each for each in map(id_of, features) if each != "minecraft:vanilla")
    return InstalledPack(path, ("data/", *roots), missing, "filter" in meta)


def _includes_our_format(formats: Any) -> bool:
    if isinstance(formats, dict):
        formats = [need(formats, "min_inclusive"), need(formats, "max_inclusive")]
    ends = [number(each) for each in (formats if isinstance(formats, list) else [formats])]
    return bool(ends) and ends[0] <= FORMAT <= ends[-1]
