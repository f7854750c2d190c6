"""What skills act through: the latest observation, what is remembered, and the actions on offer."""

import math
from collections.abc import Generator
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from gymcraft._actions import ACTIONS
from gymcraft._errors import GymCraftError
from gymcraft._info import Info
from gymcraft.agents.book import Book, vanilla_book
from gymcraft.agents.game import Game, Turn, action_results
from gymcraft.agents.inventory import Inventory
from gymcraft.agents.memory import BlockMemory, Cell, Point, cell_of
from gymcraft.gym.observation.common.item_entity_view_pb2 import ProtoItemEntityView
from gymcraft.type_info import OBS_NEARBY_ITEMS, OBS_SELF, Action, ActionBatch, Observation

_T = TypeVar("_T")
Skill = Generator[ActionBatch, tuple[Observation, Info], _T]
"""Yields a batch, and is sent the observation and info that it led to."""

_TIMEOUT_SECONDS = 60.0
_EYE_HEIGHT = 1.62


class SkillError(GymCraftError):
    """A skill could not do its job. The message says why."""


class NotOfferedError(SkillError):
    """The environment lacks an action or observation, so trying again is of no use."""


class Failure(NamedTuple):
    """The action at which a batch stopped."""

    component_id: str
    description: str


def action(component_id: str, /, **fields: Any) -> Action:
    return {"component_id": component_id, "payload": ACTIONS[component_id].message(**fields)}


def xyz(place: Cell | Point) -> dict[str, Any]:
    return dict(zip("xyz", place, strict=True))


def short(name: str) -> str:
    return name.removeprefix("minecraft:")


class Body:
    """One agent's senses, memory and knowledge of the rules, for one episode."""

    def __init__(self, game: Game, book: Book | None = None) -> None:
        self.book = book or vanilla_book()
        self.offered = frozenset(game.actions)
        self.memory = BlockMemory()
        self.viewpoints: set[Cell] = set()  # where it has looked around from
        self.abandoned_items: set[int] = set()
        self._one_at_a_time = not game.info.get("allow_multiple_actions", True)
        self._see(game.observation)
        self._notice_arena()

    @property
    def feet(self) -> Point:
        if (me := self.observation.get(OBS_SELF)) is None:
            raise NotOfferedError("this environment does not show the agent where it is")
        return me.x, me.y, me.z

    @property
    def cell(self) -> Cell:
        return cell_of(self.feet)

    @cached_property
    def inventory(self) -> Inventory:
        """Empty unless a menu is open."""
        return Inventory(self.observation)

    def dropped_items(self) -> list[ProtoItemEntityView]:
        """The stacks in sight that it has not given up on, nearest first."""
        seen = self.observation.get(OBS_NEARBY_ITEMS)
        stacks = [each for each in (seen.items if seen else ()) if each.entity_id not in self.abandoned_items]
        return sorted(stacks, key=lambda each: (each.distance, each.entity_id))

    def attempt(self, *actions: Action) -> Skill[Failure | None]:
        """Runs `actions` in order, in one step where that is allowed, up to the first that fails."""
        for each in actions:
            if each["component_id"] not in self.offered:
                raise NotOfferedError(f"this environment has no action {each['component_id']}")
        for batch in [[each] for each in actions] if self._one_at_a_time else [list(actions)]:
            observation, info = yield {"actions": batch, "timeout_seconds": _TIMEOUT_SECONDS}
            self._see(observation)
            header = observation["header"]
            if header.last_action_status != "COMPLETED":
                last = (action_results(info) or [{}])[-1]
                return Failure(
                    last.get("component_id", ""), last.get("description", header.last_action_description)
                )
        return None

    def do(self, *actions: Action) -> Skill[None]:
        if failure := (yield from self.attempt(*actions)):
            raise SkillError(failure.description)

    def _notice_arena(self) -> None:
        """To start on an unbreakable floor is to be in an arena, and leaving one loses the episode."""
        here, blocks = self.cell, self.memory.blocks
        floor = [cell for cell in blocks if cell[1] == here[1] - 1]
        if nearest := min(floor, key=lambda cell: math.dist(cell, here), default=None):
            block = self.book.rules.blocks.get(blocks[nearest])
            if block and block.hardness < 0:
                self.memory.keep_to_arena(nearest)

    def _see(self, observation: Observation) -> None:
        self.observation = observation
        vars(self).pop("inventory", None)
        self.memory.observe(observation)
        self.viewpoints.add(self.cell)


def eye_above(feet: Point) -> Point:
    return feet[0], feet[1] + _EYE_HEIGHT, feet[2]


def perform(game: Game, skill: Skill[_T], doing: str = "", why: str = "") -> Generator[Turn, None, _T]:
    """Plays `skill` in `game`, one turn for each of its batches."""
    try:
        batch = next(skill)
        while True:
            game.step(batch)
            yield Turn(doing, why)
            batch = skill.send((game.observation, game.info))
    except StopIteration as stop:
        result: _T = stop.value
        return result
