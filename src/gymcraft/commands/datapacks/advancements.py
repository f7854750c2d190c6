"""Advancements, and each player's progress on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from gymcraft.commands.arguments.items import ItemStack
from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.errors import UnsupportedError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.trampoline import Work
from gymcraft.rules.words import say
from gymcraft.util.geometry import Cell
from gymcraft.world.state.records import Entity

VANILLA_TABS = tuple(
    f"minecraft:{tab}/" for tab in ("story", "nether", "end", "adventure", "husbandry", "recipes")
)
COMBAT_TRIGGERS = ("player_hurt_entity", "player_killed_entity", "entity_hurt_player", "entity_killed_player")
_NOTE = "advancements"


class TriggerEvent(NamedTuple):
    """Something that a player did, or that happened to one."""

    source: CommandSourceStack
    player: Entity
    other: Entity | None = None  # in a fight
    attacker: Entity | None = None
    item: ItemStack | None = None  # eaten, placed, or in the slot that has changed
    cell: Cell = (0, 0, 0)
    inventory: Sequence[ItemStack] = ()


class Criterion(NamedTuple):
    trigger: str
    tests: tuple[Callable[[TriggerEvent], bool], ...] = ()


class Advancement(NamedTuple):
    name: str
    parent: str
    criteria: dict[str, Criterion]
    requirements: list[list[str]]  # one criterion from each list must be met
    reward: str  # a function
    title: str | None = None
    frame: str = "task"
    has_toast: bool = False
    is_announced: bool = False

    def __str__(self) -> str:
        return self.name if self.title is None else f"[{self.title}]"


class AdvancementProgress:
    """The criteria that are met, in the notes by player and advancement."""

    def __init__(
        self, console: ConsoleState, call_function: Callable[[str, CommandSourceStack], Work[None]]
    ) -> None:
        self._console, self._call_function = console, call_function
        self.loaded: dict[str, Advancement] = {}

    def met(self, player: Entity, advancement: Advancement) -> list[str]:
        own = self._console.level.side.notes.get(_NOTE, {}).get(self._console.name_of(player), {})
        return [key for key in own.get(advancement.name, ()) if key in advancement.criteria]

    def is_done(self, player: Entity, advancement: Advancement) -> bool:
        met = self.met(player, advancement)
        return all(any(key in met for key in group) for group in advancement.requirements)

    def matches(self, entity: Entity, wanted: Mapping[str, bool | dict[str, bool]]) -> bool:
        def fits(advancement: Advancement | None, state: bool | dict[str, bool]) -> bool:
            if advancement is None or isinstance(state, bool):
                return advancement is not None and self.is_done(entity, advancement) == state
            met = self.met(entity, advancement)
            return all(key in advancement.criteria and (key in met) == each for key, each in state.items())

        known = self.loaded
        if any(name not in known and name.startswith(VANILLA_TABS) for name in wanted):
            raise UnsupportedError("the game's own advancements")
        return self._console.is_player(entity) and all(fits(known.get(k), v) for k, v in wanted.items())

    def revoke(self, player: Entity, advancement: Advancement, criteria: Iterable[str]) -> bool:
        """Returns whether any was met."""
        met, gone = self.met(player, advancement), set(criteria)
        self._store(player, advancement, [key for key in met if key not in gone])
        return not gone.isdisjoint(met)

    def grant(self, player: Entity, advancement: Advancement, criteria: Iterable[str]) -> Work[bool]:
        """Returns whether any was new."""
        console = self._console
        met, was_done = self.met(player, advancement), self.is_done(player, advancement)
        self._store(player, advancement, met + (new := [key for key in criteria if key not in met]))
        if not was_done and self.is_done(player, advancement):
            name = console.name_of(player)
            if advancement.has_toast:
                console.host.show(name, "toast", advancement.title or "")
            if advancement.is_announced and console.rule("announceAdvancements"):
                console.host.log(line := say(f"chat.type.advancement.{advancement.frame}", name, advancement))
                console.tell_all(line)
            yield self._call_function(advancement.reward, CommandSourceStack.of_entity(console, player))
        return bool(new)

    def _store(self, player: Entity, advancement: Advancement, met: list[str]) -> None:
        own = self._console.notes(_NOTE).setdefault(self._console.name_of(player), {})
        own[advancement.name] = met
        if not met:
            del own[advancement.name]
