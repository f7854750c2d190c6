"""The agent as skills see it: the latest observation, its memory, and the available actions."""

import math
from collections import Counter
from collections.abc import Generator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from gymcraft.agents.block_memory import BlockMemory
from gymcraft.agents.game import Game, Turn, action_results
from gymcraft.agents.inventory import Inventory
from gymcraft.agents.planning.recipe_index import RecipeIndex, vanilla_recipe_index
from gymcraft.gym.observation.common.entity_view_pb2 import ProtoEntityView
from gymcraft.gym.observation.common.item_entity_view_pb2 import ProtoItemEntityView
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.info import Info
from gymcraft.rules.ids import full_name
from gymcraft.type_info import (
    ACTION_BREAK_BLOCK,
    ACTION_NOOP,
    ACTION_SET_BLOCK,
    ACTION_UPDATE_INTERESTING_BLOCKS,
    OBS_NEARBY_ENTITIES,
    OBS_NEARBY_ITEMS,
    OBS_SELF,
    Action,
    ActionBatch,
    Observation,
)
from gymcraft.util.errors import GymCraftError
from gymcraft.util.geometry import Cell, Point, cell_of

_T = TypeVar("_T")
Skill = Generator[ActionBatch, tuple[Observation, Info], _T]
"""Yields a batch, and is sent the observation and info that it led to."""

_TIMEOUT_SECONDS = 60.0
_EYE_HEIGHT = 1.62
_NIGHT = range(13_000, 23_000)  # times of day
_IN_PLAIN_VIEW = 12  # blocks. A mob this near is always listed
_CORNERS = ((0.0, 0.0), (0.3, 0.3), (0.3, -0.3), (-0.3, 0.3), (-0.3, -0.3))


class SkillError(GymCraftError):
    """A skill could not do its job. The message says why."""


class NotOfferedError(SkillError):
    """The environment lacks an action or observation, so retrying cannot help."""


class DeadlineError(GymCraftError):
    """The body's deadline has passed. It is no `SkillError`, so that no skill takes it for an obstacle."""


class ActionFailure(NamedTuple):
    """The action at which a batch stopped."""

    component_id: str
    description: str
    action: Action

    @property
    def found_air(self) -> bool:
        return self.description.startswith("no block at")

    @property
    def timed_out(self) -> bool:
        return "timeout" in self.description


def action(component_id: str, /, **fields: Any) -> Action:
    return {"component_id": component_id, "payload": ACTIONS[component_id].message(**fields)}


def noops(ticks: int) -> list[Action]:
    return [action(ACTION_NOOP)] * ticks


def xyz(place: Cell | Point) -> dict[str, Any]:
    return dict(zip("xyz", place, strict=True))


def coordinates(cell: Cell) -> str:
    return " ".join(map(str, cell))


def target_of(aimed: Action) -> Cell:
    payload: Any = aimed["payload"]
    return cell_of((payload.x, payload.y, payload.z))


class Body:
    """One agent's observations, memory and knowledge of the rules, for one episode."""

    def __init__(self, game: Game, recipes: RecipeIndex | None = None) -> None:
        self.recipes = recipes or vanilla_recipe_index()
        self.rules = self.recipes.rules
        self.offered = frozenset(game.actions)
        self.stays_alive = True  # whether skills defend, eat and swim ashore by themselves
        self.digs_paths = True  # whether skills tunnel and bridge where walking fails
        self.deadline = math.inf  # the tick from which every action raises `DeadlineError`
        self.memory = BlockMemory()
        self.watched: set[str] = set()  # the block types in the scan for interesting blocks
        self.last_seen: dict[int, tuple[str, Cell]] = {}  # the type and place of peaceful mobs, by entity id
        self.has_met_monsters = False
        self.viewpoints: set[Cell] = set()  # where it has looked around from
        self.abandoned_items: set[int] = set()
        self.routes: dict[int | None, list[Cell]] = {}  # the remaining search waypoints, by height
        self.ignored_mobs: dict[int, int] = {}  # until which tick
        self.times_walled_out: Counter[int] = Counter()  # by entity id
        self._max_actions: int = game.info.get("max_actions_per_step", 0)  # 0 or less for no limit
        if not game.info.get("allow_multiple_actions", True):
            self._max_actions = 1
        self._observe(game.observation, game.info)
        self.home, self.last_health = self.cell, self.me.health
        self._detect_arena()

    @property
    def me(self) -> ProtoSelfState:
        if (me := self.observation.get(OBS_SELF)) is None:
            raise NotOfferedError("this environment does not show the agent where it is")
        return me

    @property
    def feet(self) -> Point:
        me = self.me
        return me.x, me.y, me.z

    @property
    def tick(self) -> int:
        return self.observation["header"].game_tick

    @property
    def food(self) -> int:
        """From 0 to 20. Where there is no hunger, it is full."""
        return int(self._info.get("food", 20))

    @property
    def time_of_day(self) -> int:
        return int(self._info.get("time_of_day", 0))

    @property
    def is_night(self) -> bool:
        return self.time_of_day in _NIGHT

    @property
    def bounds(self) -> tuple[Cell, Cell] | None:
        """The world's lowest and highest cell, if the task states them."""
        if not (bounds := self._info.get("bounds")):
            return None
        low, high = bounds["min"], bounds["max"]
        return (low["x"], low["y"], low["z"]), (high["x"], high["y"], high["z"])

    def mobs(self) -> list[ProtoEntityView]:
        """The living things around, also those behind walls, nearest first."""
        return self._mobs

    @cached_property
    def _mobs(self) -> list[ProtoEntityView]:
        seen = self.observation.get(OBS_NEARBY_ENTITIES)
        alive = [each for each in (seen.entities if seen else ()) if each.health > 0]
        return sorted(alive, key=lambda each: (each.distance, each.entity_id))

    @property
    def cell(self) -> Cell:
        return cell_of(self.feet)

    @property
    def standing_cell(self) -> Cell:
        """The cell that supports the agent. At an edge or in a jump, this differs from `cell`."""
        x, y, z = self.feet
        cells = (cell_of((x + dx, y + dy, z + dz)) for dy in (0.2, -0.8) for dx, dz in _CORNERS)
        return next(filter(self.memory.can_stand, cells), self.cell)

    @cached_property
    def inventory(self) -> Inventory:
        """Empty unless a menu is open."""
        return Inventory(self.observation)

    def dropped_items(self, within: float = math.inf) -> list[ProtoItemEntityView]:
        """The stacks in sight that it has not given up on, nearest first."""
        seen = self.observation.get(OBS_NEARBY_ITEMS)
        stacks = [each for each in (seen.items if seen else ()) if each.distance <= within]
        stacks = [each for each in stacks if each.entity_id not in self.abandoned_items]
        return sorted(stacks, key=lambda each: (each.distance, each.entity_id))

    def attempt(self, *actions: Action, seconds: float = _TIMEOUT_SECONDS) -> Skill[ActionFailure | None]:
        """Runs `actions` in order, in one step where that is allowed, up to the first that fails."""
        for each in actions:
            if each["component_id"] not in self.offered:
                raise NotOfferedError(f"this environment has no action {each['component_id']}")
        if self.tick >= self.deadline:
            raise DeadlineError("it has taken too long")
        batches = [list(actions)]
        if (size := self._max_actions) > 0:
            batches = [list(actions[start : start + size]) for start in range(0, len(actions), size)]
        for batch in batches:
            observation, info = yield {"actions": batch, "timeout_seconds": seconds}
            if failure := self.record_step(batch, observation, info):
                return failure
        return None

    def record_step(
        self, batch: Sequence[Action], observation: Observation, info: Info
    ) -> ActionFailure | None:
        """Updates the observation and the memory after a step, and returns its failure, if any."""
        header, done, failure = observation["header"], len(batch), None
        if batch and header.last_action_status != "COMPLETED":
            results = action_results(info)
            done = min(done - 1, sum(each.get("status") == "completed" for each in results))
            why = results[done]["description"] if results[done:] else header.last_action_description
            failure = ActionFailure(batch[done]["component_id"], why, batch[done])
            done += failure.found_air  # the cell is as empty as if it had been dug
        self._note_changes(batch[:done])
        self._observe(observation, info)
        return failure

    def do(self, *actions: Action) -> Skill[None]:
        if failure := (yield from self.attempt(*actions)):
            raise SkillError(failure.description)

    def _note_changes(self, done: Sequence[Action]) -> None:
        for each in done:
            payload: Any = each["payload"]
            if each["component_id"] == ACTION_BREAK_BLOCK:
                self.memory.note_broken(target_of(each))
            elif each["component_id"] == ACTION_SET_BLOCK:
                block = self.rules.blocks.get(payload.block)
                self.memory.put(target_of(each), block.name if block else payload.block.partition("[")[0])
                self.memory.placed.add(target_of(each))
            elif each["component_id"] == ACTION_UPDATE_INTERESTING_BLOCKS:
                self.watched.update(map(full_name, payload.add_block_ids))
                self.watched.difference_update(map(full_name, payload.remove_block_ids))

    def _detect_arena(self) -> None:
        """Detects an arena by its unbreakable floor. Leaving an arena loses the episode."""
        here, blocks = self.cell, self.memory.blocks
        floor = [cell for cell in blocks if cell[1] == here[1] - 1]
        if nearest := min(floor, key=lambda cell: math.dist(cell, here), default=None):
            block = self.rules.blocks.get(blocks[nearest])
            if block and block.hardness < 0:
                self.memory.keep_to_arena(nearest)

    def _observe(self, observation: Observation, info: Info) -> None:
        self.observation, self._info = observation, info
        vars(self).pop("_mobs", None)
        vars(self).pop("inventory", None)
        self.viewpoints.add(cell := self.cell)
        self.memory.observe(observation, cell)
        self.memory.visit(cell)
        self._note_mobs(cell)

    def _note_mobs(self, here: Cell) -> None:
        before = self.last_seen.items()
        self.last_seen = {key: seen for key, seen in before if math.dist(seen[1], here) > _IN_PLAIN_VIEW}
        for mob in self.mobs():
            if mob.hostile:
                self.has_met_monsters = True
            else:
                self.last_seen[mob.entity_id] = mob.entity_type, position_of(mob)


def position_of(mob: ProtoEntityView) -> Cell:
    return cell_of((mob.x, mob.y + 0.2, mob.z))  # it may stand on farmland or a path


def eye_above(feet: Point) -> Point:
    return feet[0], feet[1] + _EYE_HEIGHT, feet[2]


def perform(game: Game, skill: Skill[_T], doing: str = "", why: str = "") -> Generator[Turn, None, _T]:
    """Plays `skill` in `game`, one turn for each of its batches."""
    try:
        batch = next(skill)
        while True:
            game.upcoming = turn = Turn(doing, why)
            game.step(batch)
            yield turn
            batch = skill.send((game.observation, game.info))
    except StopIteration as stop:
        result: _T = stop.value
        return result
