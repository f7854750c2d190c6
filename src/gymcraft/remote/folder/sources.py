"""What a server's items, recipes and structures come from: its jars, data packs and scripts."""

import contextlib
import functools
import re
from pathlib import Path
from typing import Any, NamedTuple

from gymcraft.formats import nbt
from gymcraft.remote.data_packs import listed_as
from gymcraft.remote.dialect import Dialect, flavours
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.jars import chinese_names, file_stamp, game_jar, list_folder, loader_jar
from gymcraft.remote.game import RemoteGame
from gymcraft.rules.catalog import CatalogSource
from gymcraft.rules.catalog.files import DATA_ERRORS
from gymcraft.util.errors import GymCraftError

_SCRIPTS = {"KubeJS": ("kubejs/server_scripts", "*.js"), "CraftTweaker": ("scripts", "*.zs")}


class _PackStates(NamedTuple):
    """The enabled and disabled data packs in level.dat."""

    enabled: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()


def sources_of(game: RemoteGame, dialect: Dialect | None, assets: str = "") -> list[CatalogSource]:
    """In order of priority: later sources override earlier ones."""
    folder = game.folder
    chinese = chinese_names(folder, assets)
    sources = [CatalogSource(chinese, "chinese")] if chinese else []
    if not folder:
        return sources
    layout = (dialect.singular_folders, dialect.pack_format) if dialect else (None, None)
    world = world_of(folder)
    pack_states = _read_pack_states(*file_stamp(world / "level.dat")) if world else _PackStates()
    if jar := game_jar(folder, dialect.version if dialect else ""):
        features = tuple(name for name in pack_states.enabled if re.fullmatch(r"\w+", name))
        sources.append(CatalogSource(jar, "game", *layout)._replace(features=features))
    mods = [path for path in list_folder(folder.root / "mods") if path.name.lower().endswith(".jar")]
    loader = loader_jar(folder, dialect) if dialect and (mods or not folder.is_client) else None
    if dialect and not flavours()[dialect.flavour].loads_mods:
        mods = []
    sources += [CatalogSource(path, "mod", *layout) for path in ([loader] if loader else []) + mods]
    scripted = [folder.root / "kubejs"] if (folder.root / "kubejs/data").is_dir() else []
    packs = scripted + _packs(game, world, pack_states)
    return sources + [CatalogSource(path, "pack", *layout) for path in packs]


def world_of(folder: GameFolder) -> Path | None:
    """A client may have no save yet."""
    with contextlib.suppress(GymCraftError, ValueError):
        return folder.world
    return None


def script_mods(folder: GameFolder) -> list[str]:
    """The scripting mods that have scripts here, which may add, change or remove any recipe."""
    return [mod for mod, (place, files) in _SCRIPTS.items() if any((folder.root / place).rglob(files))]


def saved_templates(world: Path, dialect: Dialect | None) -> list[str]:
    """The ids of what structure blocks have saved. Undo's own files are left out."""
    files = world.glob(f"generated/*/{dialect.generated_structures if dialect else 'structure*'}/**/*.nbt")
    paths = (file.relative_to(world).with_suffix("").parts for file in files)
    return [f"{namespace}:{'/'.join(rest)}" for _, namespace, _, *rest in paths if namespace != "gymcraft"]


def _packs(game: RemoteGame, world: Path | None, pack_states: _PackStates) -> list[Path]:
    """A pack that level.dat does not know yet goes on top, as it will with the next reload."""
    packs = {
        f"file/{path.name}": path
        for path in (list_folder(world / "datapacks") if world else ())
        if ((path / "pack.mcmeta").is_file() if path.is_dir() else path.suffix == ".zip")
    }
    off = packs.keys() & pack_states.disabled
    if packs and game.can_run_commands:
        with contextlib.suppress(GymCraftError):  # level.dat is only as new as the last save
            available = listed_as(game.commands, "available", packs)
            off = (off | available) - listed_as(game.commands, "enabled", packs)
    order = {name: at for at, name in enumerate(pack_states.enabled)}
    names = sorted(packs, key=lambda name: order.get(name, len(order)))
    return [packs[name] for name in names if name not in off]


@functools.lru_cache(8)
def _read_pack_states(level: Path, *_: int) -> _PackStates:
    with contextlib.suppress(*DATA_ERRORS):
        packs: Any = nbt.read(level)["Data"]["DataPacks"]
        return _PackStates(*(tuple(map(str, packs.get(key, ()))) for key in ("Enabled", "Disabled")))
    return _PackStates()
