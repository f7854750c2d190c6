"""Finds the config that a path means, and reads it: its text, its values, and views without secrets."""

import difflib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gymcraft.assistant.configs.backups import is_backup, original_name
from gymcraft.assistant.configs.entries import ConfigEntry, effective_entries, format_key, line_at
from gymcraft.assistant.configs.formats import FORMATS, LOOSE_YAML, PLAIN, format_of, parse_config
from gymcraft.assistant.configs.keys import find_key
from gymcraft.assistant.job import RefusedError
from gymcraft.assistant.safety.paths import files_in, read_limited, resolve_inside, split_relative_path
from gymcraft.assistant.safety.secret_detection import names_secrets
from gymcraft.assistant.safety.secrets import Secrets
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.text import decode_text

# By name, since the folder may also hold the host's files, such as docker-compose.yml.
_SERVER_YAML = (
    "bukkit spigot paper commands help permissions wepif purpur pufferfish airplane tuinity leaf leaves gale "
    "divinemc kaiiju sakura magma catserver"
)
_ROOT_CONFIGS = ("server.properties", *(f"{name}.yml" for name in _SERVER_YAML.split()))
# A world's folder, one in a folder of worlds, and since 26.1 a dimension's.
_WORLD_CONFIGS = ("*/paper-world.yml", "*/*/paper-world.yml", "*/dimensions/*/*/paper-world.yml")
_ACCESS_LISTS = {"ops", "whitelist", "white-list", "banned-players", "banned-ips", "usercache"}
MAX_BYTES = 1 << 20


class ConfigPath(NamedTuple):
    name: str  # as the model sees it, such as config/a.toml
    path: Path


def all_configs(folder: GameFolder) -> list[ConfigPath]:
    paths = [folder.root / name for name in _ROOT_CONFIGS]
    places = [ConfigPath(path.name, path) for path in paths if path.is_file() and not path.is_symlink()]
    places += world_configs(folder)
    for name, path in _folders(folder).items():
        places += [ConfigPath(f"{name}/{each.relative_to(path).as_posix()}", each) for each in files_in(path)]
    return [
        each for each in dict.fromkeys(places) if not _refusal_reason(each.name) and not is_backup(each.name)
    ]


def world_configs(folder: GameFolder) -> list[ConfigPath]:
    paths = sorted(path for pattern in _WORLD_CONFIGS for path in folder.root.glob(pattern))
    return [
        ConfigPath(path.relative_to(folder.root).as_posix(), path)
        for path in paths
        if path.is_file() and path.resolve() == path
    ]


def is_world_config(name: str) -> bool:
    path = PurePosixPath("/", original_name(name).lower())
    return any(path.match(f"/{pattern}") for pattern in _WORLD_CONFIGS)


def find_config(folder: GameFolder, path: str, *, may_be_new: bool = False) -> ConfigPath:
    """A new file's path must begin with its folder, so that a mistyped name creates no file."""
    parts = split_relative_path(path)
    wanted = "/".join(parts)
    if PurePosixPath(wanted).suffix and (reason := _refusal_reason(wanted)):
        raise RefusedError(f"{wanted} {reason}")
    if (place := _in_a_folder(folder, parts)) and (place.path.is_file() or may_be_new):
        return _allowed(place)
    for name, base in _folders(folder).items():
        if base.resolve() != base:  # a linked folder must not keep the others from being searched
            continue
        if (place := _in_a_folder(folder, [*name.split("/"), *parts])) and place.path.is_file():
            return _allowed(place)
    places = {each.name: each for each in all_configs(folder)}
    ending = f"/{wanted.lower()}"
    fits = [name for name in places if ending in _endings(f"/{name.lower()}", len(ending))]
    if len(fits) == 1:
        return places[fits[0]]
    if fits:
        raise BadInputError(f"{wanted!r} fits {len(fits)} files; choose one of {', '.join(fits[:6])}")
    short = {"/".join(name.lower().split("/")[-len(parts) :]): name for name in reversed(places)}
    near = [name for name in places if wanted.lower() in name.lower()][:3]
    near = near or [short[each] for each in difflib.get_close_matches(wanted.lower(), short, n=3)]
    hint = f"did you mean {' or '.join(near)}?" if near else "see list_configs."
    new = " A new file's path begins with its folder, such as config/." if may_be_new else ""
    raise BadInputError(f"there is no config {wanted!r}; {hint}{new}")


def _folders(folder: GameFolder) -> dict[str, Path]:
    folders = {"config": folder.root / "config"}
    with suppress(GymCraftError):  # a client may have no save
        folders[f"{folder.world.name}/serverconfig"] = folder.world.resolve() / "serverconfig"
    return folders | {name: folder.root / name for name in ("defaultconfigs", "plugins")}


def _in_a_folder(folder: GameFolder, parts: list[str]) -> ConfigPath | None:
    if original_name(wanted := "/".join(parts)).lower() in _ROOT_CONFIGS or is_world_config(wanted):
        path = resolve_inside(folder.root, parts)
        return ConfigPath("/".join(path.parts[-len(parts) :]), path) if path.is_file() else None
    lower = [part.lower() for part in parts]
    for name, base in _folders(folder).items():
        for prefix in (name.lower().split("/"), [base.name], ["saves", *name.lower().split("/")]):
            if lower[: len(prefix)] == prefix and (rest := parts[len(prefix) :]):
                path = resolve_inside(base.parent, [base.name, *rest])
                return ConfigPath("/".join([name, *path.parts[-len(rest) :]]), path)
    return None


def _endings(name: str, size: int) -> tuple[str, str]:
    return name[-size:], name.rpartition(".")[0][-size:]


def _allowed(place: ConfigPath) -> ConfigPath:
    if reason := _refusal_reason(place.name):
        raise RefusedError(f"{place.name} {reason}")
    return place


def _refusal_reason(name: str) -> str:
    path = PurePosixPath(name)
    stem = path.name.partition(".")[0]
    if not format_of(name):
        return f"is no text config; those end in {' '.join(FORMATS)}"
    if stem.lower() in _ACCESS_LISTS:
        return "says who may join or rule, and is for the owner alone"
    if "scripts" in (part.lower() for part in path.parts):
        return "is a script, and is for the owner alone"
    return "holds secrets by its name, and is for the owner alone" if names_secrets(stem) else ""


class Config:
    def __init__(self, place: ConfigPath) -> None:
        self.name, self.path = place
        self.data = read_limited(self.path, MAX_BYTES)
        self.saved = decode_text(self.data or b"", self.name)
        self.text = self.saved.text
        self.format, self.entries, error = parse_config(self.name, self.text)
        self.problem = f"{self.name} is not valid {self.format.name}: {error}" if error else ""
        self.is_understood = not self.problem and self.format is not PLAIN
        self.secrets = Secrets(self.text, self.entries if self.is_understood else None)

    @property
    def warning(self) -> str:
        """A plugin that reads strict YAML refuses such a file, which may be what the owner is after."""
        if self.format is not LOOSE_YAML:
            return ""
        keys = ", ".join([format_key(each.key) for each in self.entries if each.lacks_quotes][:3])
        cause = f"quotes are missing at {keys:.200}" if keys else "it has tabs or several documents"
        return f"not strict YAML, so a plugin may refuse it: {cause}"

    def need_keys(self) -> None:
        if self.problem:
            raise BadInputError(f"{self.problem}. Read it whole, and mend it by its content")

    def lines_of(self, name: str) -> list[str]:
        """A value with the comment above it, or each value of a table or a list."""
        self.need_keys()
        key = find_key(self.entries, name)
        within = {each.key: each for each in effective_entries(self.entries) if each.key[: len(key)] == key}
        parents = {each[:-1] for each in within}
        lines = [
            f"{format_key(each.key)} = {self._shown_value(each)}"
            for each in within.values()
            if each.is_single or each.key not in parents
        ]
        return [*self._comment_above(within[key]), *lines] if key in within else lines

    def lines_with(self, word: str) -> list[str]:
        """Searches only what is shown, so that no secret can be guessed letter by letter."""
        keys = {self._shown_line(each): format_key(each.key) for each in self._scalars_with(word)}
        lines = enumerate(self.secrets.shown().split("\n"), 1)
        return [
            f"{number}: {line.strip()}" + (f"  (key {keys[number]})" if number in keys else "")
            for number, line in lines
            if word.lower() in line.lower()
        ]

    def encode(self, text: str) -> bytes:
        """Encodes a new text like this file. Unchanged lines at the top and bottom keep their line ends."""
        encoding, bom = self.saved.encoding, self.saved.bom
        raw = (self.data or b"")[len(bom) :].decode(encoding).split("\n")
        old, new = self.text.split("\n"), text.split("\n")
        most = min(len(old), len(new))
        top = next((at for at in range(most - 1) if old[at] != new[at]), most - 1)
        bottom = next((at for at in range(most - top) if old[-1 - at] != new[-1 - at]), most - top)
        has_return = raw[top].endswith("\r") if top < len(raw) - 1 else self.saved.line_end == "\r\n"
        middle = [line + "\r" if has_return else line for line in new[top : len(new) - bottom]]
        whole = "\n".join([*raw[:top], *middle, *raw[len(raw) - bottom :]])
        try:
            return bom + (whole if bottom or not has_return else whole[:-1]).encode(encoding)
        except UnicodeEncodeError:
            raise BadInputError(
                f"{self.name} is saved as {encoding}, which lacks one of these characters; use an escape"
            ) from None

    def _scalars_with(self, word: str) -> list[ConfigEntry]:
        """The scalars whose key has the word. Only 100, since finding their line numbers is slow."""
        fits = (each for each in self.entries if word.lower() in str(each.key[-1:]).lower())
        return [each for each in fits if each.is_single][:100]

    def _shown_value(self, entry: ConfigEntry) -> str:
        return "[]" if entry.value == [] else self.secrets.shown(entry.start, entry.end)

    def _shown_line(self, entry: ConfigEntry) -> int:
        above = self.secrets.shown(0, entry.start)
        return line_at(above, len(above))

    def _comment_above(self, entry: ConfigEntry) -> list[str]:
        lines = [line.strip() for line in self.secrets.shown(0, entry.start).split("\n")[-9:-1]]
        comment: list[str] = []
        while lines and lines[-1].startswith(("#", "//", ";")):
            comment.insert(0, lines.pop())
        return comment
