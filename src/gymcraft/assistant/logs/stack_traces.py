"""Java's stack traces: the chain of causes, and the mods whose code is in it."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from gymcraft.assistant.mods import Mod, packages_in

_EXCEPTION = re.compile(
    r"""(?:Exception in thread "[^"]*" |The exception was: )?"""
    r"((?:[a-z][\w$]*\.)+[\w$]*(?:Exception|Error|Throwable)[\w$]*(?::.*)?|[a-z]{1,4}(?:\$\w+)?: .*)"
)
# Paper's watchdog writes no "at", and the JVM's own report has a letter in its place.
_FRAME = re.compile(
    r"(?:\s*at |\t\t|[Jj] +(?:\d+%? +)?(?:c[12] +)?)(?P<source>[^()]*/)?(?P<method>[\w$]+(?:\.[\w$<>-]+)+)"
    r"(?P<line>\([^)]*\))(?: ~?\[(?P<jar>[^\]]*?\.jar))?"
)
_MODULE = re.compile(r"(?:^|/)([\w.-]+)@[^/]*/$")
_MIXIN_METHOD = re.compile(r"\.[a-zA-Z]+\$[a-z]{3}[0-9a-f]{3}\$([a-z][a-z0-9_-]+)\$")
_BLAMED = re.compile(
    r"(?:from mod |provided by '|ModID: )([a-z][\w-]+)|(?:pass event \w+ to|enabling|Task #\d+ for) (\S+) v"
)
_PLATFORM = re.compile(
    r"(?:javax?|jdk|sun|com\.sun|kotlinx?|scala|net\.minecraft|com\.mojang|net\.minecraftforge|net\.neoforged|cpw\.mods"
    r"|net\.fabricmc|org\.quiltmc|org\.spongepowered|com\.llamalad7|org\.bukkit|org\.spigotmc|io\.papermc|co\.aikar"
    r"|com\.destroystokyo|ca\.spottedleaf|io\.netty|com\.google|it\.unimi|org\.apache|org\.slf4j|org\.lwjgl"
    r"|org\.objectweb|org\.yaml|com\.electronwill|net\.kyori|org\.prismlauncher|org\.multimc|com\.modrinth"
    r"|io\.github\.zekerzhayard|oolloo)\."
)


@dataclass
class Cause:
    message: list[str]
    frames: list[re.Match[str]] = field(default_factory=list)


def is_frame(line: str) -> bool:
    return bool(_FRAME.match(line)) or line.lstrip().startswith("at ") or line.endswith(" more")


def short_frame(line: str) -> str:
    """Without the jar and the list of mixins, which may take thousands of characters."""
    found = _FRAME.match(line)
    return f"at {found['method']}{found['line']}" if found else line


def causes_in(lines: Iterable[str]) -> list[Cause]:
    """The first stack trace, from the outermost exception to the root cause."""
    causes: list[Cause] = []
    is_suppressed = False
    for line in lines:
        text = line.strip()
        if line.startswith("Caused by: ") or (text.startswith("Caused by: ") and not is_suppressed):
            causes.append(Cause([text.removeprefix("Caused by: ")]))
            is_suppressed = False
        elif not causes:
            if found := _EXCEPTION.fullmatch(text):
                causes.append(Cause([found[1]]))
        elif text.startswith("Suppressed: "):
            is_suppressed = True
        elif frame := _FRAME.match(line):
            if not is_suppressed:
                causes[-1].frames.append(frame)
        elif text and not causes[-1].frames and not is_frame(line):
            causes[-1].message.append(text)
    return causes


def frames_in(lines: Iterable[str]) -> list[re.Match[str]]:
    return [frame for line in lines if (frame := _FRAME.match(line))]


class ModFinder:
    """Names the mod that a frame belongs to. One that is not installed is named as the frame has it."""

    def __init__(self, mods: Sequence[Mod]) -> None:
        self._mods = [mod for mod in mods if mod.id]
        self._by_id = {_plain(mod.id): mod for mod in self._mods}
        self._by_jar = {mod.file.name: mod for mod in reversed(self._mods)}

    def named_in(self, messages: Iterable[str], frames: Iterable[re.Match[str]]) -> list[str]:
        """Those that the messages blame, and then those of the frames, each once."""
        blamed = (found[1] or found[2] for message in messages for found in _BLAMED.finditer(message))
        return list(dict.fromkeys([*map(self._title, blamed), *self._owners(frames)]))

    def _owners(self, frames: Iterable[re.Match[str]]) -> Iterator[str]:
        for frame in frames:
            package = ".".join(frame["method"].split(".")[:-2])
            if mixin := _MIXIN_METHOD.search(frame["method"]):
                yield self._title(mixin[1])
            elif package and not _PLATFORM.match(frame["method"]):
                yield self._owner(package, frame["source"] or "", frame["jar"] or "")

    def _owner(self, package: str, source: str, jar: str) -> str:
        jar = unquote(jar) or (source.rstrip("/") if source.rstrip("/").endswith(".jar") else "")
        if mod := self._by_jar.get(jar):
            return self._title(mod.id)
        if jar:  # which tells the version that failed, though another may be installed now
            return jar
        if module := _MODULE.search(source):
            return self._title(module[1])
        by_name = (self._by_id.get(_plain(part)) for part in package.split(".")[1:4])
        mod = self._by_package.get(package) or next(filter(None, by_name), None)
        return self._title(mod.id) if mod else ".".join(package.split(".")[:4])

    @functools.cached_property
    def _by_package(self) -> dict[str, Mod]:
        """Fabric's frames name no jar. A package that several jars have tells nothing."""
        owners: dict[str, list[Mod]] = {}
        for mod in self._by_jar.values():
            for package in packages_in(mod.file):
                owners.setdefault(package, []).append(mod)
        return {package: mods[0] for package, mods in owners.items() if len(mods) == 1}

    def _title(self, mod_id: str) -> str:
        mod = self._by_id.get(_plain(mod_id))
        return f"{mod.name} ({mod.id})" if mod else mod_id


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
