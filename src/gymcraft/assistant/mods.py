"""The mods and plugins in a game's folder, with the names and versions that their jars give."""

import contextlib
import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.jars import file_stamp, list_folder
from gymcraft.rules.catalog.files import DATA_ERRORS, MAX_JAR_BYTES, JarReader, parse_json
from gymcraft.util.text import decode_text

MAX_CHARACTERS = 64  # of an id, a name or a version

_MAX_METADATA_BYTES = 1 << 20
_NESTED = re.compile(r"META-INF/(?:jars|jarjar)/[^/]+\.jar")
_TOML_TEXT_OR_COMMENT = re.compile(
    r'''"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|("(?:[^"\\\n]|\\.)*"|'[^'\n]*')|#.*'''
)
_TOML_MOD = re.compile(r"(?ms)^[ \t]*+(?:\[\[ *mods *\]\]|mods *+= *+\[)(.*?)(?=^[ \t]*+\[|\Z)")
_TOML_KEY = re.compile(r"""\b(modId|displayName|version)"?\s*=\s*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)')""")
_YAML_KEY = re.compile(r"""(?m)^(name|version) *:[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^#\n]*))""")
_JAR_VERSION = re.compile(r"(?m)^Implementation-Version: *(.+)")

_Declared = tuple[object, object, object]  # the id, name and version, as a jar gives them


class Mod(NamedTuple):
    id: str
    name: str
    version: str  # empty if the jar does not say
    file: Path

    @property
    def is_plugin(self) -> bool:
        return self.file.parent.name == "plugins"


def installed_mods(folder: GameFolder) -> list[Mod]:
    """Mods and then plugins, each by id. A jar that is damaged or names no mod gives one with an empty id.

    A jar is read again only when it has changed. The texts come from strangers, so they are cut to one line.
    """
    mods = [mod for path in mod_jars(folder) for mod in mods_in(path)]
    return sorted(mods, key=lambda mod: (mod.is_plugin, not mod.id, mod.id.lower(), mod.file.name))


def mod_jars(folder: GameFolder) -> list[Path]:
    paths = (path for place in ("mods", "plugins") for path in list_folder(folder.root / place))
    return [path for path in paths if path.name.lower().endswith(".jar") and path.is_file()]


def mods_in(jar: Path) -> tuple[Mod, ...]:
    return _mods_in(*file_stamp(jar))


def packages_in(jar: Path) -> frozenset[str]:
    """The Java packages that a jar has classes in."""
    return _packages_in(*file_stamp(jar))


@functools.lru_cache(1 << 14)
def _packages_in(path: Path, *_: int) -> frozenset[str]:
    with contextlib.suppress(*DATA_ERRORS), contextlib.closing(JarReader(path)) as jar:
        folders = {name.rpartition("/")[0] for name in jar.names if name.endswith(".class")}
        return frozenset(each.replace("/", ".") for each in folders)
    return frozenset()


@functools.lru_cache(1 << 14)
def _mods_in(path: Path, *_: int) -> tuple[Mod, ...]:
    declared: list[_Declared] = []
    with contextlib.suppress(*DATA_ERRORS), contextlib.closing(JarReader(path)) as jar:
        declared = _declared_in(jar, is_plugin=path.parent.name == "plugins") or _nested_in(jar)
    texts = ([_one_line(part) for part in each] for each in declared)
    mods = tuple(Mod(mod_id, name or mod_id, version, path) for mod_id, name, version in texts if mod_id)
    return mods or (Mod("", _one_line(path.stem), "", path),)


def _declared_in(jar: JarReader, *, is_plugin: bool = False) -> list[_Declared]:
    """A jar for several loaders has a file for each, and the first that can be read is used."""
    for name, parse in (_PLUGIN_FILES if is_plugin else _MOD_FILES).items():
        with contextlib.suppress(*DATA_ERRORS):
            if name in jar.names and (declared := parse(_text_of(jar, name))):
                return [(mod_id, title, _version(jar, version)) for mod_id, title, version in declared]
    return []


def _nested_in(jar: JarReader) -> list[_Declared]:
    """Some jars, such as Kotlin for Forge, only wrap the jar of their mod."""
    declared = []
    for name in filter(_NESTED.fullmatch, jar.names):
        with (
            contextlib.suppress(*DATA_ERRORS),
            contextlib.closing(JarReader(jar.read(name, MAX_JAR_BYTES), jar)) as inner,
        ):
            declared += _declared_in(inner)
    return declared


def _version(jar: JarReader, declared: object) -> object:
    """Forge takes the version from the jar's manifest where the mod asks for that."""
    if declared == "${file.jarVersion}" and "META-INF/MANIFEST.MF" in jar.names:
        found = _JAR_VERSION.search(_text_of(jar, "META-INF/MANIFEST.MF"))
        return found and found[1]
    return declared


def _text_of(jar: JarReader, name: str) -> str:
    return decode_text(jar.read(name, _MAX_METADATA_BYTES)).text


def _one_line(value: object) -> str:
    """Empty for a placeholder that the mod's build did not fill in."""
    if not isinstance(value, str | int | float) or str(value).startswith("${"):
        return ""
    text = re.sub("§.", "", str(value)[: MAX_CHARACTERS * 8])
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())[:MAX_CHARACTERS]


def _forge(text: str) -> list[_Declared]:
    """The loaders take files that are not quite TOML, so three keys are picked out of each [[mods]]."""
    declared: list[_Declared] = []
    for table in _TOML_MOD.findall(_TOML_TEXT_OR_COMMENT.sub(lambda found: found[1] or "", text)):
        for inline in re.split(r"\}\s*,\s*\{", table):
            keys = {key: double or single for key, double, single in _TOML_KEY.findall(inline)}
            declared.append((keys.get("modId"), keys.get("displayName"), keys.get("version")))
    return declared


def _fabric(text: str) -> list[_Declared]:
    mod = parse_json(text.encode())
    return [(mod["id"], mod.get("name"), mod.get("version"))]


def _quilt(text: str) -> list[_Declared]:
    mod = parse_json(text.encode())["quilt_loader"]
    return [(mod["id"], mod.get("metadata", {}).get("name"), mod.get("version"))]


def _plugin(text: str) -> list[_Declared]:
    """Read as text, since a YAML parser would turn version 1.10 into 1.1."""
    keys = {key: "".join(values) for key, *values in _YAML_KEY.findall(text)}
    return [(keys["name"].lower(), keys["name"], keys.get("version"))]


_MOD_FILES: dict[str, Callable[[str], list[_Declared]]] = {
    "META-INF/neoforge.mods.toml": _forge,
    "META-INF/mods.toml": _forge,
    "fabric.mod.json": _fabric,
    "quilt.mod.json": _quilt,
}
_PLUGIN_FILES: dict[str, Callable[[str], list[_Declared]]] = {
    "paper-plugin.yml": _plugin,
    "plugin.yml": _plugin,
}
