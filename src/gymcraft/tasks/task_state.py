"""The state of a running task: its world, and the progress towards its goal."""

import copy
import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

from gymcraft.jit.structs import Record, as_array
from gymcraft.rules import vanilla
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.goals import GoalRows, check_postfix_order, evaluate_goal, goal_rows
from gymcraft.tasks.kernels.scenes import build_scene, scene_rows, size_of, to_world_cell
from gymcraft.tasks.options import PLAYER_SIM
from gymcraft.tasks.task import Task
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.level import Level, SideStore
from gymcraft.world.storage import snapshot
from gymcraft.world.tables.build import vanilla_tables


class TaskState:
    """Reusable for any number of episodes with the same options. Begin with `start` or `restored`."""

    def __init__(self, task: Task, options: dict[str, Any], level: Level | None = None) -> None:
        self.task, self.options = task, options
        self.scene, goal, rules = task.scene(options), task.goal(options), vanilla()
        self.body = rules.entities[options["entity_type"].replace(PLAYER_SIM, "player")].id
        agent_ai = options["entity_type"] != PLAYER_SIM and not options["disable_vanilla_ai"]
        size = size_of(self.scene)
        self.template = self._read_template()
        self.template_side = copy.deepcopy(self.template.side) if self.template else SideStore()
        self.rules = rules = self.template.rules if self.template else rules
        self.scene_rows = scene_rows(self.scene, self.body, agent_ai, rules, self.template_side)
        if self.template:
            self.scene_rows.is_copied = True
            self.scene_rows.first = ctypes.addressof(self.template.world)  # type: ignore[assignment]
        self.fresh_goal = goal_rows(goal, self.scene.origin, rules)
        self.goal_lines = [(int(line.op), line.name) for line in goal]
        self.ops = {term.op for line in goal for term in line.measure.terms}
        self.level = level or Level(to_world_cell(self.scene.origin, self.scene.low), size)
        self.goal = GoalRows()
        self.steps = 0
        self.facts: dict[str, Any] = {}
        self.terrain_rows: Record | None = None
        self._reset_kernels = self._make_reset_kernels()

    def _read_template(self) -> Level | None:
        if not self.scene.source:
            return None
        from gymcraft.tasks.kernels.file_worlds import template_level

        return template_level(self.scene, self.scene.source)

    def _make_reset_kernels(self) -> list[Callable[[], object]]:
        """The kernels that finish a reset. An arena needs none, so it never compiles them."""
        if Op.TO_TARGET in self.ops and not self.scene.has_land:
            raise BadInputError("to_target needs a landscape; in other scenes use distance")
        if not self.scene.has_land and Op.BUILT not in self.ops:
            return []
        from gymcraft.tasks.kernels.seeded_placement import choose_goal_targets, place_on_terrain
        from gymcraft.world.worldgen import generate_terrain, terrain_rows

        world, parts = self.level.world, []
        if self.scene.terrain:
            rows = self.terrain_rows = terrain_rows(vanilla(), **self.scene.terrain._asdict())
            parts.append(partial(generate_terrain, world, rows))
        if self.scene.has_land:
            parts.append(partial(place_on_terrain, world, self.scene_rows))
        return [*parts, partial(choose_goal_targets, world, self.scene_rows, self.goal)]

    def start(self, seed: int) -> None:
        build_scene(self.level.world, self.scene_rows, seed)
        side = self.template_side
        self.level.side = SideStore(texts=list(side.texts), notes=dict(side.notes))
        if self.level.rules is not self.rules:
            self.level.set_rules(self.rules, vanilla_tables())
        ctypes.pointer(self.goal)[0] = self.fresh_goal
        for kernel in self._reset_kernels:
            kernel()
        evaluate_goal(self.level.world, self.goal, False)
        self.steps = 0
        self.facts = self.task.facts(self)

    def end_step(self) -> tuple[float, bool, bool]:
        """The step's reward, and whether the episode is terminated or truncated."""
        self.steps += 1
        reward = evaluate_goal(self.level.world, self.goal, True)
        terminated = self.goal.success or self.goal.failure != 0 or self.level.agent.health <= 0
        out_of_steps = self.steps >= self.options.get("max_steps", self.steps + 1)
        return reward, terminated, not terminated and (self.goal.cut_off or out_of_steps)

    def told(self) -> dict[str, Any]:
        return dict(self.task.told(self.options))

    def milestones(self) -> dict[str, bool]:
        reached = self.goal.reached
        return {
            name: bool(reached >> place & 1)
            for place, (op, name) in enumerate(self.goal_lines)
            if op in (Op.MILESTONE, Op.SUCCESS)
        }

    def holding(self) -> list[str]:
        """The lines of the goal that were true at the end of the last step."""
        return [name for place, (_, name) in enumerate(self.goal_lines) if self.goal.holding >> place & 1]

    @property
    def failure_reason(self) -> str:
        return self.goal_lines[self.goal.failure - 1][1] if self.goal.failure else ""

    def snapshot(self, notes: dict[str, Any]) -> bytes:
        goal, head = as_array(self.goal), ["reached", "holding", "success", "failure", "cut_off", "target"]
        task = {"task": self.task.name, "task_version": self.task.version, "options": self.options}
        notes = {**task, "steps": self.steps, "facts": self.facts, "verdicts": self.goal_lines, **notes}
        lists = {"terms": goal["rows"][0, : self.goal.count], "plan": goal["plan"][0, : self.goal.plan_count]}
        return snapshot.save(self.level, notes, {"goal": goal[head], **lists})

    @classmethod
    def restored(cls, task: Task, data: bytes) -> tuple["TaskState", dict[str, Any]]:
        """Loads a snapshot with its stored goal, and returns the state and the snapshot's notes."""
        level, notes, arrays = snapshot.load(data)
        if notes["task"] != task.name:
            raise BadInputError(f"this is a snapshot of {notes['task']}, not of {task.name}")
        state = cls(task, task.read_options(notes["options"]), level)
        state.steps, state.facts = int(notes["steps"]), dict(notes["facts"])
        state.goal_lines = [(op, name) for op, name in notes["verdicts"]]
        snapshot.copy_fields(arrays["goal"], as_array(state.goal))
        snapshot.copy_fields(arrays["terms"], as_array(state.goal.rows))
        state.goal.count = len(arrays["terms"])
        if "plan" in arrays:
            snapshot.copy_fields(arrays["plan"], as_array(state.goal.plan))
            state.goal.plan_count = len(arrays["plan"])
        check_postfix_order(state.goal)
        return state, notes
