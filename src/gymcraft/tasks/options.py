"""A task's reset options, and the checks of their values."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gymcraft.rules import vanilla
from gymcraft.util.errors import BadInputError

PLAYER_SIM = "gymcraft:player_sim"
MAX_AGENTS = 8
_SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can encode one, but protobuf cannot


@dataclass(frozen=True)
class Option:
    """Its values have the type of its default. Numbers are whole, from `least` to `most`."""

    name: str
    default: bool | int | str | tuple[str, ...]
    help: str
    most: int = 2**31 - 1
    clean: Callable[[str], str] = str
    """Validates a string value, and returns its canonical spelling."""
    least: int = 1

    def read(self, value: Any) -> Any:
        if isinstance(self.default, tuple):
            if (
                isinstance(value, list | tuple)
                and len(value) <= self.most
                and all(isinstance(v, str) for v in value)
            ):
                if broken := next(filter(_SURROGATE.search, value), None):
                    raise self._error("texts with no half of a Unicode character", broken)
                return tuple(value)
            raise self._error(f"a list of at most {self.most} texts", value)
        if isinstance(self.default, bool):
            if isinstance(value, bool):
                return value
            raise self._error("true or false", value)
        if isinstance(self.default, int):
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            if is_number and self.least <= value <= self.most and value == math.floor(value):
                return int(value)
            raise self._error(f"a whole number from {self.least} to {self.most}", value)
        if not isinstance(value, str):
            raise self._error("a text", value)
        try:
            return self.clean(value)
        except BadInputError as error:
            raise BadInputError(f"option {self.name}: {error}") from None

    def _error(self, expected: str, value: Any) -> BadInputError:
        return BadInputError(f"option {self.name} must be {expected}, not {value!r:.80}")


def placeable_block(name: str) -> str:
    block = vanilla().blocks[name]
    if not block.item:
        raise BadInputError(f"no item places {block.name}")
    return block.name


def item_or_tag(name: str) -> str:
    rules, name = vanilla(), name.strip().lower()
    if name.startswith("#"):
        rules.item_tag(name)
        return name if ":" in name else f"#minecraft:{name[1:]}"
    if not rules.items[name].id:
        raise BadInputError("air is no item")
    return rules.items[name].name


def mob(name: str) -> str:
    kind = vanilla().entities[name]
    if not kind.living or kind.name == "minecraft:player":
        raise BadInputError(f"{kind.name} is not a mob")
    return kind.name


def _agent_type(name: str) -> str:
    if name.strip().lower() in (PLAYER_SIM, "player_sim", "player", "minecraft:player"):
        return PLAYER_SIM
    return mob(name)


def max_steps(default: int) -> Option:
    return Option("max_steps", default, "Steps until the episode is truncated.")


def max_ticks(default: int) -> Option:
    """A budget of game ticks, which holds for the protocol and the arrays alike."""
    return Option("max_ticks", default, "Ticks until the episode is truncated.")


def agents(default: int = 2, least: int = 2, most: int = MAX_AGENTS) -> Option:
    if not 1 <= least <= default <= most <= MAX_AGENTS:
        raise BadInputError(f"agents needs 1 <= least <= default <= most <= {MAX_AGENTS}")
    return Option("agents", default, "How many agents share the world.", most=most, least=least)


def size(least: int = 32) -> Option:
    return Option("size", 64, "How many blocks wide the world is.", most=256, least=least)


COMMON_OPTIONS = (
    agents(1, least=1),
    Option("allow_multiple_actions", True, "Whether a step may hold more than one action."),
    Option("disable_vanilla_ai", False, "Keeps a mob's own AI from acting between the agent's actions."),
    Option("entity_type", PLAYER_SIM, "The agent's body: the player's, or a mob's.", clean=_agent_type),
    Option("commands", (), "Minecraft commands that the agent runs after the scene is built.", most=10_000),
)
