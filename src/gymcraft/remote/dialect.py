"""What a server's version and flavour mean for its commands and files. The facts are in dialects.toml."""

import functools
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from typing import Any, NamedTuple

from gymcraft.util.errors import BadInputError, unknown

_RELEASE = re.compile(r"(1|2[6-9]|[3-9][0-9])\.([0-9]{1,3})(?:\.([0-9]{1,3}))?\b")
_OLDEST = 3463  # the data version of 1.20; 1.20.1 only fixed bugs


@dataclass(frozen=True)
class Dialect:
    version: str
    flavour: str  # vanilla, paper, fabric, forge or neoforge
    data_version: int
    pack_format: tuple[int, int]
    item_components: bool  # `stick[…]` and `count`, in place of `stick{…}` and `Count`
    singular_folders: bool  # a pack has `function/`, not `functions/`
    inline_predicates: bool
    equipment_key: bool  # armour and the off hand are in `equipment`, not in `Inventory`
    snbt_text: bool  # with `click_event`, not `clickEvent`
    version_command: bool
    format_range: bool  # pack.mcmeta has min_format and max_format
    snake_case_rules: bool
    clocks: bool  # `time query day` is the time of day
    short_entity_tests: bool  # an advancement takes an entity's predicate with no condition around it
    entity_type_key: str  # in an entity's predicate
    effects_key: str
    predicate_key: str
    generated_structures: str  # the folder in WORLD/generated/NAMESPACE
    player_files: str  # the folder in WORLD
    reloads_registries: bool  # one bad recipe, loot table or the like fails a reload and the next start
    reloadable_kinds: frozenset[str]  # the folders in data/NAMESPACE that `reload` reads, in the singular
    commands: frozenset[str]  # the names of vanilla's own
    structures: frozenset[str]  # their ids, likewise

    @property
    def plugins_after_run(self) -> bool:
        """Whether `execute … run` finds the commands of plugins and mods."""
        since = flavours()[self.flavour].plugins_after_run_since
        return not since or self.data_version >= _versions()[since]["data_version"]


class Flavour(NamedTuple):
    brands: list[str]
    log: str
    note: str
    probe: str = ""
    probe_reply: str = ""
    loads_mods: bool = True
    loader_jars: Sequence[str] = ()
    plugins_after_run_since: str = ""
    tick_commands: Sequence[str] = ()


def dialect_of(version: str, flavour: str = "vanilla", data_version: int = 0) -> Dialect:
    """A snapshot or a later release gets the nearest version's facts: by data version, else by name."""
    versions = _versions()
    if flavour not in flavours():
        raise unknown("server flavour", flavour, flavours())
    facts = versions.get(version) or dict(versions[_nearest(version, data_version)])
    if data_version and version not in versions:
        facts["data_version"] = data_version
    return Dialect(version=version, flavour=flavour, **facts)


def is_known(version: str) -> bool:
    return version in _versions()


@functools.cache
def flavours() -> dict[str, Flavour]:
    return {name: Flavour(**facts) for name, facts in _table()["flavour"].items()}


def renamed_rules() -> dict[str, str]:
    """The new names of game rules, by their old ones."""
    return dict(_table()["renamed_rules"])


def renamed_folders() -> list[str]:
    return list(_table()["renamed_folders"])


def game_jar_patterns(version: str) -> list[str]:
    return [each.format(v=version) for each in _table()["game_jars"]]


def loader_jar_patterns(version: str) -> dict[str, str]:
    """The flavour for each glob pattern."""
    parts = [*version.split("."), "0"][:3]
    short = ".".join(parts[1:] if parts[0] == "1" else parts)
    return {
        f"libraries/{folder.format(v=version, n=short)}/*-universal.jar": name
        for name, flavour in flavours().items()
        for folder in flavour.loader_jars
    }


def version_probes() -> list[tuple[str, str]]:
    """Oldest first: each row's last version, and the command that distinguishes it from earlier rows."""
    rows = _table()["version"]
    return [
        (list(row["names"])[-1], row.get("probe", "")) for row in rows if "probe" in row or row is rows[0]
    ]


def _nearest(version: str, data_version: int) -> str:
    versions = _versions()
    if data_version >= _OLDEST:
        return min(versions, key=lambda name: abs(versions[name]["data_version"] - data_version))
    if not data_version and not _RELEASE.match(version):
        raise unknown("Minecraft version", version, versions)
    if data_version or _numbers(version) < (1, 20, 0):
        raise BadInputError(f"Minecraft {version:.40} is too old; GymCraft needs 1.20.1 or later")
    return max(
        (name for name in versions if _numbers(name) <= _numbers(version)), key=_numbers, default="1.20.1"
    )


def _numbers(version: str) -> tuple[int, ...]:
    found = _RELEASE.match(version)
    return tuple(map(int, found.groups("0"))) if found else ()


@functools.cache
def _table() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("dialects.toml").read_text(encoding="utf-8"))


@functools.cache
def _versions() -> dict[str, dict[str, Any]]:
    facts: dict[str, Any] = dict.fromkeys(("commands", "structures", "reloadable_kinds"), frozenset())
    versions: dict[str, dict[str, Any]] = {}
    for row in _table()["version"]:
        facts |= {key: row[key] for key in row.keys() - {"names", "probe"} if not key.startswith("new_")}
        facts["pack_format"] = tuple(row["pack_format"])
        facts["commands"] |= set(row.get("new_commands", "").split())
        facts["structures"] |= {f"minecraft:{name}" for name in row.get("new_structures", "").split()}
        facts["reloadable_kinds"] |= set(row.get("new_reloadable_kinds", "").split())
        versions |= {name: facts | {"data_version": number} for name, number in row["names"].items()}
    return versions
