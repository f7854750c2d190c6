"""The state of a running task: its world, and each agent's episode in it."""

import copy
import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

from gymcraft.jit.structs import Record, as_array
from gymcraft.rules import vanilla
from gymcraft.tasks.agent_episode import AgentEpisode
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.goals import (
    check_postfix_order,
    copy_goal,
    count_events,
    evaluate_goal,
    goal_rows,
    rows_to_store,
    use_own_rows,
)
from gymcraft.tasks.kernels.scenes import build_scene, entities_needed, scene_rows, size_of, to_world_cell
from gymcraft.tasks.options import PLAYER_SIM
from gymcraft.tasks.scene import Give, Start
from gymcraft.tasks.task import Task
from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Array
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import TASK_LIMITS
from gymcraft.world.state.records import Limits
from gymcraft.world.state.side_store import PlayerState, SideStore
from gymcraft.world.storage import snapshot
from gymcraft.world.tables.build import vanilla_tables

MAX_SCENE_ENTITIES = 8192
MAX_TASK_ENTITIES = TASK_LIMITS.entities + MAX_SCENE_ENTITIES
_GOAL_FIELDS = ["reached", "holding", "success", "failure", "cut_off", "target"]


class TaskState:
    """Reusable for any number of episodes with the same options. Begin with `start` or `restored`."""

    def __init__(
        self, task: Task, options: dict[str, Any], level: Level | None = None, limits: Limits = TASK_LIMITS
    ) -> None:
        self.task, self.options = task, options
        self.scene, goal, rules = task.scene(options), task.goal(options), vanilla()
        self.body_type = rules.entities[options["entity_type"].replace(PLAYER_SIM, "player")].id
        agent_ai = options["entity_type"] != PLAYER_SIM and not options["disable_vanilla_ai"]
        size = size_of(self.scene)
        self.template = self._read_template()
        self.template_side = copy.deepcopy(self.template.side) if self.template else SideStore()
        self.rules = rules = self.template.rules if self.template else rules
        self.scene_rows = scene_rows(
            self.scene, options["agents"], self.body_type, agent_ai, rules, self.template_side
        )
        if self.template:
            self.scene_rows.is_copied = True
            self.scene_rows.first = ctypes.addressof(self.template.world)  # type: ignore[assignment]
        self.fresh_goal = goal_rows(goal, self.scene.origin, rules)
        self.goal_lines = [(int(line.op), line.name) for line in goal]
        self.ops = {term.op for line in goal for term in line.measure.terms}
        self.limits = self._limits_for_scene(limits)
        self.level = level or Level(to_world_cell(self.scene.origin, self.scene.low), size, self.limits)
        self.agents = [
            AgentEpisode(task, options, self.scene, self.level, agent, self.ops)
            for agent in range(options["agents"])
        ]
        self.terrain_rows: Record | None = None
        self._reset_kernels = self._make_reset_kernels()

    def _read_template(self) -> Level | None:
        if not self.scene.source:
            return None
        from gymcraft.tasks.kernels.file_worlds import template_level

        return template_level(self.scene, self.scene.source)

    def _limits_for_scene(self, limits: Limits) -> Limits:
        """What the scene starts with does not count against the limits."""
        if (needed := entities_needed(self.scene)) > MAX_SCENE_ENTITIES:
            raise BadInputError(f"a scene has at most {MAX_SCENE_ENTITIES:,} mobs and drops, not {needed:,}")
        copied = self.template.header.container_count if self.template else 0
        stocked = len({each.cell for each in self.scene.placements if isinstance(each, Give) and each.cell})
        return Limits(limits.entities + needed, limits.containers + copied + stocked, limits.updates)

    def _make_reset_kernels(self) -> list[Callable[[], object]]:
        """The kernels that finish a reset. An arena needs none, so it never compiles them."""
        if Op.TO_TARGET in self.ops and not self.scene.has_land:
            raise BadInputError("to_target needs a landscape; in other scenes use distance")
        moves_agents = len(self.agents) > 1 or any(isinstance(each, Start) for each in self.scene.placements)
        if not (self.scene.has_land or moves_agents or Op.BUILT in self.ops):
            return []
        from gymcraft.tasks.kernels.seeded_placement import (
            choose_goal_targets,
            place_agents,
            place_on_terrain,
        )
        from gymcraft.world.worldgen import generate_terrain, terrain_rows

        world, parts = self.level.world, []
        if self.scene.terrain:
            rows = self.terrain_rows = terrain_rows(vanilla(), **self.scene.terrain._asdict())
            parts.append(partial(generate_terrain, world, rows))
        if self.scene.has_land:
            parts.append(partial(place_on_terrain, world, self.scene_rows))
        if moves_agents:
            parts.append(partial(place_agents, world, self.scene_rows))
        return [*parts, partial(choose_goal_targets, world, self.scene_rows, self.agents[0].goal)]

    def start(self, seed: int) -> None:
        build_scene(self.level.world, self.scene_rows, seed)
        side, first = self.template_side, self.agents[0].goal
        players = [PlayerState() for _ in self.agents]
        self.level.side = SideStore(texts=list(side.texts), players=players, notes=dict(side.notes))
        if self.level.rules is not self.rules:
            self.level.set_rules(self.rules, vanilla_tables())
        copy_goal(first, self.fresh_goal, 0)
        for kernel in self._reset_kernels:
            kernel()
        for episode in self.agents[1:]:
            copy_goal(episode.goal, first, episode.agent)
        self.set_baselines()
        for episode in self.agents:
            episode.goal_lines, episode.steps, episode.reward, episode.has_ended = (
                self.goal_lines,
                0,
                0.0,
                False,
            )
            episode.facts = self.task.facts(episode)

    def limit_to_budget(self, ticks: int) -> int:
        """How many of these ticks the option `max_ticks` still allows, if the task has it."""
        if "max_ticks" not in self.options:
            return ticks
        return min(ticks, max(0, int(self.options["max_ticks"]) - self.level.header.tick))

    def set_baselines(self) -> None:
        """What has changed so far earns no reward."""
        self.count_events()
        for episode in self.agents:
            evaluate_goal(self.level.world, episode.goal, False)

    def count_events(self) -> None:
        """Call it after each `advance`."""
        if self.level.header.event_count:
            for episode in self.agents:
                count_events(self.level.world, episode.goal)
            self.level.header.event_count = 0

    def snapshot(self, notes: dict[str, Any]) -> bytes:
        task = {"task": self.task.name, "task_version": self.task.version, "options": self.options}
        agents = [
            {"steps": each.steps, "facts": each.facts, "reward": each.reward, "has_ended": each.has_ended}
            for each in self.agents
        ]
        arrays: dict[str, Array] = {}
        for episode in self.agents:
            goal, rows = episode.goal, as_array(episode.goal)
            parts = rows[_GOAL_FIELDS], rows_to_store(goal), rows["plan"][0, : goal.plan_count]
            arrays |= dict(zip(_array_names(episode.agent), parts, strict=True))
        return snapshot.save(
            self.level, {**task, "agents": agents, "verdicts": self.agents[0].goal_lines, **notes}, arrays
        )

    @classmethod
    def restored(cls, task: Task, data: bytes) -> tuple["TaskState", dict[str, Any]]:
        """Loads a snapshot with its stored goals, and returns the state and the snapshot's notes."""
        level, notes, arrays = snapshot.load(data)
        if notes["task"] != task.name:
            raise BadInputError(f"this is a snapshot of {notes['task']}, not of {task.name}")
        state = cls(task, task.read_options(notes["options"]), level)
        if (
            not len(level.bodies()) == level.header.player_count == len(state.agents)
            or level.header.limits.entities > MAX_TASK_ENTITIES
        ):
            raise ValueError("its world does not fit its task")
        saved: list[Any] = (
            notes["agents"] if notes["version"] > 1 else [notes | {"reward": 0.0, "has_ended": False}]
        )
        for episode, each in zip(state.agents, saved, strict=True):
            episode.steps, episode.facts, episode.reward = (
                int(each["steps"]),
                dict(each["facts"]),
                float(each["reward"]),
            )
            episode.has_ended = bool(each["has_ended"])
            episode.goal_lines = [(op, name) for op, name in notes["verdicts"]]
            _read_goal(episode, arrays)
        return state, notes


def _array_names(agent: int) -> list[str]:
    return [f"{name}_{agent}" if agent else name for name in ("goal", "terms", "plan")]


def _read_goal(episode: AgentEpisode, arrays: dict[str, Array]) -> None:
    goal, (head, terms, plan) = episode.goal, _array_names(episode.agent)
    snapshot.copy_fields(arrays[head], as_array(goal))
    snapshot.copy_fields(arrays[terms], as_array(goal.own_rows))
    use_own_rows(goal, len(arrays[terms]))
    goal.agent, goal.plan_count = episode.agent, len(arrays.get(plan, ()))
    if plan in arrays:
        snapshot.copy_fields(arrays[plan], as_array(goal.plan))
    check_postfix_order(goal)
