"""Where launchers and servers keep the game jar, the loader, mods, data packs and the client's assets."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gymcraft._errors import GymCraftError
from gymcraft._files import read_text
from gymcraft.formats import nbt
from gymcraft.minecraft.dialect import Dialect
from gymcraft.minecraft.folder import Folder
from gymcraft.rules.catalog import Source
from gymcraft.rules.catalog.files import BROKEN, MAX_FILE_BYTES, Files, parse_json

_GAME_JARS = (  # {v} is the version
    "versions/{v}/server-{v}.jar",
    "libraries/net/minecraft/server/{v}-*/server-{v}-*-extra.jar",
    "libraries/net/minecraft/server/{v}/server-{v}*.jar",
    "cache/mojang_{v}.jar",
    "versions/{v}/*.jar",
    "libraries/com/mojang/minecraft/{v}/minecraft-{v}-client.jar",
    ".fabric/server/{v}-server.jar",
    "versions/{v}-*/*.jar",
)
_UNNAMED_JARS = ("*.jar", "versions/*/*.jar")  # only what is inside tells their version
_BUNDLED = re.compile(r"META-INF/versions/([^/]+)/server-[^/]+\.jar")
_SCRIPTS = {"KubeJS": ("kubejs/server_scripts", "*.js"), "CraftTweaker": ("scripts", "*.zs")}


class _Choices(NamedTuple):
    """Of data packs, as level.dat has them."""

    enabled: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()


def sources_of(folder: Folder | None, dialect: Dialect | None, assets: str = "") -> list[Source]:
    """In the order in which they win over each other, the last over all."""
    chinese = chinese_names(folder, assets)
    sources = [Source(chinese, "chinese")] if chinese else []
    if not folder:
        return sources
    how = (dialect.singular_folders, dialect.pack_format) if dialect else (None, None)
    world = world_of(folder)
    choices = _choices(*_stamped(world / "level.dat")) if world else _Choices()
    if game := game_jar(folder, dialect.version if dialect else ""):
        features = tuple(name for name in choices.enabled if re.fullmatch(r"\w+", name))
        sources.append(Source(game, "game", *how)._replace(features=features))
    mods = [path for path in _listed(folder.root / "mods") if path.name.lower().endswith(".jar")]
    loader = loader_jar(folder, dialect) if dialect and (mods or not folder.is_client) else None
    if dialect and dialect.flavour == "paper":
        mods = []
    sources += [Source(path, "mod", *how) for path in ([loader] if loader else []) + mods]
    scripted = [folder.root / "kubejs"] if (folder.root / "kubejs/data").is_dir() else []
    return sources + [Source(path, "pack", *how) for path in scripted + _packs(world, choices)]


def world_of(folder: Folder) -> Path | None:
    """A client may have no save yet."""
    with contextlib.suppress(GymCraftError, ValueError):
        return folder.world
    return None


def game_jar(folder: Folder, version: str) -> Path | None:
    """Other versions' jars stay on disk. Where the version is not known, the newest file is taken."""
    for pattern in _GAME_JARS:
        for home in _homes(folder) if version else [folder.root]:
            for path in _newest_first(home, pattern.format(v=version or "*")):
                if (found := _version_inside(*_stamped(path))) is not None and (
                    not version or found in ("", version)
                ):
                    return path
    for path in (path for pattern in _UNNAMED_JARS for path in _newest_first(folder.root, pattern)):
        if (found := _version_inside(*_stamped(path))) and version in ("", found):
            return path
    return None


def loader_jar(folder: Folder, dialect: Dialect) -> Path | None:
    """Forge's or NeoForge's, for the common tags: the one that the start script names, or the latest."""
    if dialect.flavour in ("fabric", "paper") or (folder.root / ".fabric").is_dir():
        return None
    parts = [*dialect.version.split("."), "0"][:3]
    patterns = {
        f"net/minecraftforge/forge/{dialect.version}-*": "forge",
        f"net/neoforged/forge/{dialect.version}-*": "neoforge",
        f"net/neoforged/neoforge/{'.'.join(parts[1:] if parts[0] == '1' else parts)}.*": "neoforge",
    }
    jars = [
        (jar, flavour)
        for home in _homes(folder)
        for pattern, flavour in patterns.items()
        for jar in home.glob(f"libraries/{pattern}/*-universal.jar")
    ]
    scripts = ""
    for name in ("run.sh", "run.bat") if len(jars) > 1 else ():
        with contextlib.suppress(GymCraftError):
            scripts += read_text(folder.root / name).text

    def fitness(each: tuple[Path, str]) -> tuple[bool, bool, list[int]]:
        name = each[0].parent.name
        return f"/{name}/" in scripts, each[1] == dialect.flavour, [*map(int, re.findall(r"\d+", name))]

    return max(jars, key=fitness)[0] if jars else None


def chinese_names(folder: Folder | None, assets: str = "") -> Path | None:
    """The game's zh_cn.json, which only a client has, under the name of its hash."""
    places = [Path(assets).expanduser()] if assets else []
    places += [home / "assets" for home in places or [*(_homes(folder) if folder else ()), *_usual_clients()]]
    for place in places:
        # The indexes of recent versions are numbered; those with a version for a name are older.
        indexes = _listed(place / "indexes")
        for index in sorted(indexes, key=lambda path: -int(path.stem) if path.stem.isdecimal() else 0):
            digest = _chinese_hash(*_stamped(index))
            if digest and (file := place / "objects" / digest[:2] / digest).is_file():
                return file
    return None


def script_mods(folder: Folder) -> list[str]:
    """Those whose scripts are there, and may add, change or remove any recipe."""
    return [mod for mod, (place, files) in _SCRIPTS.items() if any((folder.root / place).rglob(files))]


def saved_templates(world: Path, dialect: Dialect | None) -> list[str]:
    """The ids of what structure blocks have saved. Undo's own files are left out."""
    files = world.glob(f"generated/*/{dialect.generated_structures if dialect else 'structure*'}/**/*.nbt")
    paths = (file.relative_to(world).with_suffix("").parts for file in files)
    return [f"{namespace}:{'/'.join(rest)}" for _, namespace, _, *rest in paths if namespace != "gymcraft"]


def is_sandbox(world: Path) -> bool:
    return (world / "gymcraft.snapshot").is_file()


def _homes(folder: Folder) -> list[Path]:
    """Where `versions`, `libraries` and `assets` may be. Launchers share them among their instances."""
    above = folder.root.parents[1:3] if folder.is_client else ()
    homes = [folder.root, *(parent / name for parent in above for name in ("", "Install", "meta"))]
    return [home for home in homes if home.is_dir()]


def _usual_clients() -> Iterator[Path]:
    with contextlib.suppress(RuntimeError):  # a service may have no home
        home = Path.home()
        yield from (home / ".minecraft", home / "Library/Application Support/minecraft")
    if "APPDATA" in os.environ:
        yield Path(os.environ["APPDATA"], ".minecraft")


def _packs(world: Path | None, choices: _Choices) -> list[Path]:
    """A pack that level.dat does not know yet goes on top, as it will with the next reload."""
    order = {name: at for at, name in enumerate(choices.enabled)}
    packs = [
        path
        for path in (_listed(world / "datapacks") if world else ())
        if f"file/{path.name}" not in choices.disabled
        and ((path / "pack.mcmeta").is_file() if path.is_dir() else path.suffix == ".zip")
    ]
    return sorted(packs, key=lambda path: order.get(f"file/{path.name}", len(order)))


def _listed(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError:
        return []


def _newest_first(home: Path, pattern: str) -> list[Path]:
    return sorted(home.glob(pattern), key=lambda path: _stamped(path)[1], reverse=True)


def _stamped(path: Path) -> tuple[Path, int, int]:
    """Arguments for a cached function, which change when the file does."""
    try:
        status = path.stat()
    except OSError:
        return path, 0, 0
    return path, status.st_mtime_ns, status.st_size


@functools.lru_cache(256)
def _version_inside(jar: Path, *_: int) -> str | None:
    """None for what is no game jar, such as an installer or Paper's launcher, and "" if it does not say."""
    with contextlib.suppress(*BROKEN), contextlib.closing(Files(jar)) as files:
        for name in files.names:
            if bundled := _BUNDLED.fullmatch(name):
                return bundled[1]
            if name.startswith("data/minecraft/recipe"):
                return (
                    str(parse_json(files.read("version.json"))["id"]) if "version.json" in files.names else ""
                )
    return None


@functools.lru_cache(256)
def _chinese_hash(index: Path, *_: int) -> str:
    with contextlib.suppress(*BROKEN):
        objects = parse_json(read_text(index, MAX_FILE_BYTES).text.encode())["objects"]
        if re.fullmatch("[0-9a-f]{40}", digest := objects["minecraft/lang/zh_cn.json"]["hash"]):
            return str(digest)
    return ""


@functools.lru_cache(8)
def _choices(level: Path, *_: int) -> _Choices:
    with contextlib.suppress(*BROKEN):
        packs: Any = nbt.loads(level.read_bytes())["Data"]["DataPacks"]
        return _Choices(*(tuple(map(str, packs.get(key, ()))) for key in ("Enabled", "Disabled")))
    return _Choices()
