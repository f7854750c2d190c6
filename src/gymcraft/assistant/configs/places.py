"""Which files are configs, and which of them a path means."""

import difflib
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gymcraft.assistant.configs.backups import is_backup, original_name
from gymcraft.assistant.configs.formats import FORMATS, format_of
from gymcraft.assistant.job import RefusedError
from gymcraft.assistant.safety.paths import files_in, resolve_inside, split_relative_path
from gymcraft.assistant.safety.secret_detection import names_secrets
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.util.errors import BadInputError, GymCraftError

_ROOT_CONFIGS = ("server.properties", "bukkit.yml", "spigot.yml")
_ACCESS_LISTS = {"ops", "whitelist", "white-list", "banned-players", "banned-ips", "usercache"}


class ConfigPath(NamedTuple):
    name: str  # as the model sees it, such as config/a.toml
    path: Path


def all_configs(folder: GameFolder) -> list[ConfigPath]:
    paths = [folder.root / name for name in _ROOT_CONFIGS]
    places = [ConfigPath(path.name, path) for path in paths if path.is_file() and not path.is_symlink()]
    for name, path in _folders(folder).items():
        places += [ConfigPath(f"{name}/{each.relative_to(path).as_posix()}", each) for each in files_in(path)]
    return [each for each in places if not _refusal_reason(each.name) and not is_backup(each.name)]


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
    if len(parts) == 1 and original_name(parts[0]).lower() in _ROOT_CONFIGS:
        path = resolve_inside(folder.root, parts)
        return ConfigPath(path.name, path) if path.is_file() else None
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
