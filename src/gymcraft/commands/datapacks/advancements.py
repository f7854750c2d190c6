"""Advancements, and how far each player has come with them."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from gymcraft.commands.arguments import text_components
from gymcraft.commands.datapacks.criteria import Criterion, read_criterion
from gymcraft.commands.datapacks.json_fields import flag, id_of, member, need, typed
from gymcraft.commands.errors import UnsupportedError
from gymcraft.commands.parser.execution import Work
from gymcraft.rules import Rules
from gymcraft.rules.words import say
from gymcraft.world.state.records import Entity

if TYPE_CHECKING:
    from gymcraft.commands.console import Console

GAME_TABS = tuple(
    f"minecraft:{tab}/" for tab in ("story", "nether", "end", "adventure", "husbandry", "recipes")
)
_NOTE = "advancements"


class Advancement(NamedTuple):
    name: str
    parent: str
    criteria: dict[str, Criterion]
    requirements: list[list[str]]  # one of each list
    reward: str  # a function
    title: str | None = None
    frame: str = "task"
    has_toast: bool = False
    is_announced: bool = False

    def __str__(self) -> str:
        return self.name if self.title is None else f"[{self.title}]"


def read_advancement(
    rules: Rules, name: str, data: Any, warn: Callable[[UnsupportedError], None]
) -> Advancement:
    """A criterion that we cannot judge is left to commands."""
    criteria = {}
    for key, each in typed(need(data, "criteria"), dict).items():
        try:
            criteria[key] = read_criterion(rules, each)
        except UnsupportedError as error:
            criteria[key] = Criterion("impossible")
            warn(error)
    if not criteria:
        raise ValueError("Advancement criteria cannot be empty")
    groups = typed(data.get("requirements", [[key] for key in criteria]), list)
    requirements = [[typed(key, str) for key in typed(group, list)] for group in groups]
    if {key for group in requirements for key in group} != criteria.keys():
        raise ValueError("Advancement completion requirements did not exactly match specified criteria")
    rewards = typed(data.get("rewards", {}), dict)
    for kind in filter(rewards.get, ("experience", "loot", "recipes")):
        warn(UnsupportedError(f"{kind} as a reward"))
    parent = id_of(data["parent"]) if "parent" in data else ""
    reward = id_of(rewards["function"]) if "function" in rewards else ""
    display = _display(rules, data["display"]) if "display" in data else ()
    return Advancement(name, parent, criteria, requirements, reward, *display)


def _display(rules: Rules, data: Any) -> tuple[str, str, bool, bool]:
    member(rules.items, need(need(data, "icon"), "id"))
    for key in ("title", "description"):
        text_components.check(need(data, key))
    if (frame := data.get("frame", "task")) not in ("task", "goal", "challenge"):
        raise ValueError(f"Unknown element name:{frame!s:.80}")
    has_toast, is_announced = (flag(data.get(key, True)) for key in ("show_toast", "announce_to_chat"))
    return text_components.plain(data["title"]), frame, has_toast, is_announced


class AdvancementProgress:
    """The criteria that are met, in the notes by player and advancement."""

    def __init__(self, console: "Console") -> None:
        self._console = console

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

        known = self._console.packs.content.advancements
        if any(name not in known and name.startswith(GAME_TABS) for name in wanted):
            raise UnsupportedError("the game's own advancements")
        return self._console.is_player(entity) and all(fits(known.get(k), v) for k, v in wanted.items())

    def revoke(self, player: Entity, advancement: Advancement, criteria: Iterable[str]) -> bool:
        """Returns whether any was met."""
        met, gone = self.met(player, advancement), set(criteria)
        self._keep(player, advancement, [key for key in met if key not in gone])
        return not gone.isdisjoint(met)

    def grant(self, player: Entity, advancement: Advancement, criteria: Iterable[str]) -> Work[bool]:
        """Returns whether any was new."""
        console, met, was_done = (
            self._console,
            self.met(player, advancement),
            self.is_done(player, advancement),
        )
        self._keep(player, advancement, met + (new := [key for key in criteria if key not in met]))
        if not was_done and self.is_done(player, advancement):
            name = console.name_of(player)
            if advancement.has_toast:
                console.host.show(name, "toast", advancement.title or "")
            if advancement.is_announced and console.rule("announceAdvancements"):
                console.host.log(line := say(f"chat.type.advancement.{advancement.frame}", name, advancement))
                console.tell_all(line)
            yield console.packs.call(advancement.reward, console.source_of(player))
        return bool(new)

    def _keep(self, player: Entity, advancement: Advancement, met: list[str]) -> None:
        own = self._console.notes(_NOTE).setdefault(self._console.name_of(player), {})
        own[advancement.name] = met
        if not met:
            del own[advancement.name]
