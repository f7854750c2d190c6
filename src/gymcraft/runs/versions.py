"""Which release and rules recorded an episode, and what follows from that for a replay."""

import functools
from importlib import metadata

from gymcraft.rules.version import RULES_VERSION
from gymcraft.runs.records import Setup
from gymcraft.util.errors import BadInputError


@functools.cache
def current_release() -> str:
    return metadata.version("gymcraft")


def has_older_rules(setup: Setup) -> bool:
    return setup.rules_version is not None and setup.rules_version < RULES_VERSION


def refuse_newer_rules(setup: Setup) -> None:
    if setup.rules_version is not None and setup.rules_version > RULES_VERSION:
        raise BadInputError(f"{rules_difference(setup)}; upgrade GymCraft to replay it")


def rules_difference(setup: Setup) -> str:
    return (
        f"GymCraft {setup.release:.40} recorded the trace under rules version {setup.rules_version}, "
        f"and this release has version {RULES_VERSION}"
    )
