"""Loads policy.toml, whose comments explain each key."""

import tomllib
from collections.abc import Iterable, Sequence
from importlib import resources

from pydantic import BaseModel


class PolicyLimits(BaseModel):
    radius: int
    mixed_radius: int
    mobs: int
    explosives: int
    explosion_power: int
    monster_radius: int
    lightning_radius: int


class Policy(BaseModel):
    ordinary: set[str]
    queries: list[str]
    speech: set[str]
    before_macros: list[str]
    kind_effects: set[str]
    strongest: dict[str, int]
    litter: set[str]
    props: set[str]
    valuable: set[str]
    mobs_tags: set[str]
    builders: set[str]
    number_paths: set[str]
    explosives: set[str]
    griefers: set[str]
    hazards: set[str]
    plain_rules: set[str]
    limits: PolicyLimits
    harmful: dict[str, list[str]]
    harmful_forms: dict[str, list[str]]
    targets: dict[str, int]
    game_rules: dict[str, tuple[str] | tuple[int, int]]
    protecting_rules: dict[str, str]
    subcommands: dict[str, set[str]]
    carried: dict[str, str]


POLICY = Policy(**tomllib.loads(resources.files(__package__).joinpath("policy.toml").read_text("utf-8")))
HARMFUL = {name: reason for reason, names in POLICY.harmful.items() for name in names}
VANILLA = POLICY.ordinary | HARMFUL.keys()


def matching_prefix(words: Sequence[str], entries: Iterable[str]) -> str | None:
    """The first entry that is a prefix of `words`, comparing whole words."""
    return next((each for each in entries if (own := each.split()) and list(words[: len(own)]) == own), None)


def bare_command_name(name: str) -> str:
    """A command's name without namespace, slash or capitals, as the most lenient server reads it."""
    return name.rpartition(":")[2].lstrip("/").lower()
