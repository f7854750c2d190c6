"""One task being played: its world, and how far the goal has come."""

import copy
import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

from gymcraft.jit.structs import Record, as_array
from gymcraft.rules import vanilla
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.build_scene import build
from gymcraft.tasks.kernels.goal_rows import GoalRows, check_order, goal_rows
from gymcraft.tasks.kernels.judge_goal import judge
from gymcraft.tasks.kernels.scene_rows import absolute, scene_rows, size_of
from gymcraft.tasks.options import PLAYER_SIM
from gymcraft.tasks.task import Task
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.level import Level, SideStore
from gymcraft.world.storage import snapshot
from gymcraft.world.tables.build import vanilla_tables


class TaskState:
    """Serves any number of episodes with the same options. Call `start` or `restored` for the first."""

    def __init__(self, task: Task, options: dict[str, Any], level: Level | None = None) -> None:
        self.task, self.options = task, options
        self.scene, goal, rules = task.scene(options), task.goal(options), vanilla()
        self.body = rules.entities[options["entity_type"].replace(PLAYER_SIM, "player")].id
        agent_ai = options["entity_type"] != PLAYER_SIM and not options["disable_vanilla_ai"]
        size = size_of(self.scene)
        self.first = self._read_source()
        self.first_side = copy.deepcopy(self.first.side) if self.first else SideStore()
        self.rules = rules = self.first.rules if self.first else rules
        self.scene_rows = scene_rows(self.scene, self.body, agent_ai, rules, self.first_side)
        if self.first:
            self.scene_rows.is_copied = True
            self.scene_rows.first = ctypes.addressof(self.first.world)  # type: ignore[assignment]
        self.fresh_goal = goal_rows(goal, self.scene.origin, rules)
        self.verdicts = [(int(verdict.op), verdict.name) for verdict in goal]
        self.ops = {term.op for verdict in goal for term in verdict.measure.terms}
        self.level = level or Level(absolute(self.scene.origin, self.scene.low), size)
        self.goal = GoalRows()
        self.steps = 0
        self.facts: dict[str, Any] = {}
        self.terrain_rows: Record | None = None
        self._draws = self._seeded_parts()

    def _read_source(self) -> Level | None:
        if not self.scene.source:
            return None
        from gymcraft.tasks.kernels.file_worlds import first_level

        return first_level(self.scene, self.scene.source)

    def _seeded_parts(self) -> list[Callable[[], object]]:
        """The kernels that follow `build` at a reset. An arena needs none, and so never compiles them."""
        if Op.TO_TARGET in self.ops and not self.scene.has_land:
            raise BadInputError("to_target needs a landscape; in other scenes use distance")
        if not self.scene.has_land and Op.BUILT not in self.ops:
            return []
        from gymcraft.tasks.kernels.seeded_placement import aim, settle
        from gymcraft.world.worldgen import generate, terrain_rows

        world, parts = self.level.world, []
        if self.scene.terrain:
            rows = self.terrain_rows = terrain_rows(vanilla(), **self.scene.terrain._asdict())
            parts.append(partial(generate, world, rows))
        if self.scene.has_land:
            parts.append(partial(settle, world, self.scene_rows))
        return [*parts, partial(aim, world, self.scene_rows, self.goal)]

    def start(self, seed: int) -> None:
        build(self.level.world, self.scene_rows, seed)
        self.level.side = SideStore(texts=list(self.first_side.texts), notes=dict(self.first_side.notes))
        if self.level.rules is not self.rules:
            self.level.follow(self.rules, vanilla_tables())
        ctypes.pointer(self.goal)[0] = self.fresh_goal
        for draw in self._draws:
            draw()
        judge(self.level.world, self.goal, False)
        self.steps = 0
        self.facts = self.task.facts(self)

    def end_step(self) -> tuple[float, bool, bool]:
        """The step's reward, and whether the episode is terminated or truncated."""
        self.steps += 1
        reward = judge(self.level.world, self.goal, True)
        terminated = self.goal.success or self.goal.failure != 0 or self.level.agent.health <= 0
        out_of_steps = self.steps >= self.options.get("max_steps", self.steps + 1)
        return reward, terminated, not terminated and (self.goal.cut_off or out_of_steps)

    def told(self) -> dict[str, Any]:
        return dict(self.task.told(self.options))

    def milestones(self) -> dict[str, bool]:
        reached = self.goal.reached
        return {
            name: bool(reached >> place & 1)
            for place, (op, name) in enumerate(self.verdicts)
            if op in (Op.MILESTONE, Op.SUCCESS)
        }

    def holding(self) -> list[str]:
        """The lines of the goal that were true at the end of the last step."""
        return [name for place, (_, name) in enumerate(self.verdicts) if self.goal.holding >> place & 1]

    @property
    def failure_reason(self) -> str:
        return self.verdicts[self.goal.failure - 1][1] if self.goal.failure else ""

    def snapshot(self, notes: dict[str, Any]) -> bytes:
        goal, head = as_array(self.goal), ["reached", "holding", "success", "failure", "cut_off", "target"]
        play = {"options": self.options, "steps": self.steps, "facts": self.facts, "verdicts": self.verdicts}
        notes = {"task": self.task.name, "task_version": self.task.version, **play, **notes}
        lists = {"terms": goal["rows"][0, : self.goal.count], "plan": goal["plan"][0, : self.goal.plan_count]}
        return snapshot.save(self.level, notes, {"goal": goal[head], **lists})

    @classmethod
    def restored(cls, task: Task, data: bytes) -> tuple["TaskState", dict[str, Any]]:
        """The play of a snapshot, with the goal as it was then, and the snapshot's notes."""
        level, notes, arrays = snapshot.load(data)
        if notes["task"] != task.name:
            raise BadInputError(f"this is a snapshot of {notes['task']}, not of {task.name}")
        play = cls(task, task.read_options(notes["options"]), level)
        play.steps, play.facts = int(notes["steps"]), dict(notes["facts"])
        play.verdicts = [(op, name) for op, name in notes["verdicts"]]
        snapshot.copy_fields(arrays["goal"], as_array(play.goal))
        snapshot.copy_fields(arrays["terms"], as_array(play.goal.rows))
        play.goal.count = len(arrays["terms"])
        if "plan" in arrays:
            snapshot.copy_fields(arrays["plan"], as_array(play.goal.plan))
            play.goal.plan_count = len(arrays["plan"])
        check_order(play.goal)
        return play, notes
