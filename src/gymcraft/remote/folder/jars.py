"""Where launchers and servers keep the game jar, the loader and the client's assets."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from gymcraft.remote.dialect import Dialect, flavours, game_jar_patterns, loader_jar_patterns
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.rules.catalog.files import DATA_ERRORS, MAX_FILE_BYTES, JarReader, parse_json
from gymcraft.util.errors import GymCraftError
from gymcraft.util.text import read_text

_UNNAMED_JARS = ("*.jar", "versions/*/*.jar")  # only what is inside tells their version
_BUNDLED = re.compile(r"META-INF/versions/([^/]+)/server-[^/]+\.jar")


def game_jar(folder: GameFolder, version: str) -> Path | None:
    """Other versions' jars stay on disk. Where the version is not known, the newest file is taken."""
    for pattern in game_jar_patterns(version or "*"):
        for home in _launcher_folders(folder) if version else [folder.root]:
            for path in _newest_first(home, pattern):
                found = _version_inside(*file_stamp(path))
                if found is not None and (not version or found in ("", version)):
                    return path
    for path in (path for pattern in _UNNAMED_JARS for path in _newest_first(folder.root, pattern)):
        if (found := _version_inside(*file_stamp(path))) and version in ("", found):
            return path
    return None


def loader_jar(folder: GameFolder, dialect: Dialect) -> Path | None:
    """Forge's or NeoForge's, for the common tags: the one that the start script names, or the latest."""
    # A server that was taken for vanilla may have a loader all the same.
    may_have_one = dialect.flavour == "vanilla" or flavours()[dialect.flavour].loader_jars
    if not may_have_one or (folder.root / ".fabric").is_dir():
        return None
    jars = [
        (jar, flavour)
        for home in _launcher_folders(folder)
        for pattern, flavour in loader_jar_patterns(dialect.version).items()
        for jar in home.glob(pattern)
    ]
    scripts = ""
    for name in ("run.sh", "run.bat") if len(jars) > 1 else ():
        with contextlib.suppress(GymCraftError):
            scripts += read_text(folder.root / name).text

    def fitness(each: tuple[Path, str]) -> tuple[bool, bool, list[int]]:
        name = each[0].parent.name
        return f"/{name}/" in scripts, each[1] == dialect.flavour, [*map(int, re.findall(r"\d+", name))]

    return max(jars, key=fitness)[0] if jars else None


def chinese_names(folder: GameFolder | None, assets: str = "") -> Path | None:
    """The game's zh_cn.json, which only a client has, under the name of its hash."""
    if assets:
        given = Path(assets).expanduser()
        places = [given, given / "assets"]
    else:
        launchers = _launcher_folders(folder) if folder else []
        places = [home / "assets" for home in (*launchers, *_usual_clients())]
    for place in places:
        # The indexes of recent versions are numbered; those with a version for a name are older.
        indexes = list_folder(place / "indexes")
        for index in sorted(indexes, key=lambda path: -int(path.stem) if path.stem.isdecimal() else 0):
            digest = _chinese_hash(*file_stamp(index))
            if digest and (file := place / "objects" / digest[:2] / digest).is_file():
                return file
    return None


def _launcher_folders(folder: GameFolder) -> list[Path]:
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


def list_folder(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError:
        return []


def _newest_first(home: Path, pattern: str) -> list[Path]:
    return sorted(home.glob(pattern), key=lambda path: file_stamp(path)[1], reverse=True)


def file_stamp(path: Path) -> tuple[Path, int, int]:
    """A cache key that changes when the file does."""
    try:
        status = path.stat()
    except OSError:
        return path, 0, 0
    return path, status.st_mtime_ns, status.st_size


@functools.lru_cache(256)
def _version_inside(jar: Path, *_: int) -> str | None:
    """None for what is no game jar, such as an installer or Paper's launcher, and "" if it does not say."""
    with contextlib.suppress(*DATA_ERRORS), contextlib.closing(JarReader(jar)) as files:
        for name in files.names:
            if bundled := _BUNDLED.fullmatch(name):
                return bundled[1]
            if name.startswith("data/minecraft/recipe"):
                if "version.json" not in files.names:
                    return ""
                return str(parse_json(files.read("version.json"))["id"])
    return None


@functools.lru_cache(256)
def _chinese_hash(index: Path, *_: int) -> str:
    with contextlib.suppress(*DATA_ERRORS):
        objects = parse_json(read_text(index, MAX_FILE_BYTES).text.encode())["objects"]
        if re.fullmatch("[0-9a-f]{40}", digest := objects["minecraft/lang/zh_cn.json"]["hash"]):
            return str(digest)
    return ""
