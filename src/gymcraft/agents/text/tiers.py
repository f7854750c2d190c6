"""The tiers, which say how much is done for an agent that plays through text."""

from collections.abc import Mapping
from typing import Any

from gymcraft.util.errors import BadInputError, unknown

RAW, ASSISTED, SKILLS = TIERS = "raw", "assisted", "skills"


def read_tier(tier: str | None, skills: bool = False) -> str | None:
    """The tier that a user chose, if any. `skills` is short for the last tier."""
    name = None if tier is None else str(tier).strip().lower()
    if name is not None and name not in TIERS:
        raise unknown("tier", name, TIERS)
    if skills and name not in (None, SKILLS):
        raise BadInputError(f"skills is short for the tier skills, so it does not go with the tier {name}")
    return SKILLS if skills else name


def recorded_tier(agent: Mapping[str, Any]) -> str:
    """The tier in an agent's description, as a trace holds it."""
    return read_tier(agent.get("tier")) or (SKILLS if agent.get("skills") else RAW)
