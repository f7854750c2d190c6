"""What a server's version and flavour mean for its commands and files. The facts are in dialects.toml."""

import functools
import tomllib
from dataclasses import dataclass
from importlib import resources
from typing import Any

from gymcraft._errors import unknown


@dataclass(frozen=True)
class Dialect:
    version: str
    flavour: str  # vanilla, paper, fabric, forge or neoforge
    data_version: int
    pack_format: tuple[int, int]
    item_components: bool  # `stick[…]` and `count`, in place of `stick{…}` and `Count`
    singular_folders: bool  # a pack has `function/`, not `functions/`
    plain_ingredients: bool  # "id" and "#tag", not {"item": …}
    inline_predicates: bool
    equipment_key: bool  # armour and the off hand are in `equipment`, not in `Inventory`
    snbt_text: bool  # with `click_event`, not `clickEvent`
    version_command: bool
    format_range: bool  # pack.mcmeta has min_format and max_format
    snake_case_rules: bool
    clocks: bool  # `time query day` is the time of day
    effects_key: str
    predicate_key: str
    generated_structures: str  # the folder in WORLD/generated/NAMESPACE
    player_files: str  # the folder in WORLD


def dialect_of(version: str, flavour: str = "vanilla") -> Dialect:
    if version not in (versions := _versions()):
        raise unknown("Minecraft version", version, versions)
    return Dialect(version=version, flavour=flavour, **versions[version])


@functools.cache
def _versions() -> dict[str, dict[str, Any]]:
    rows = tomllib.loads(resources.files(__package__).joinpath("dialects.toml").read_text(encoding="utf-8"))
    facts: dict[str, Any] = {}
    versions: dict[str, dict[str, Any]] = {}
    for row in rows["version"]:
        names = row.pop("names")
        facts |= row | {"pack_format": tuple(row["pack_format"])}
        versions |= {name: facts | {"data_version": number} for name, number in names.items()}
    return versions
