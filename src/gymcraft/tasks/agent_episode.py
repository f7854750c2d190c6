"""One agent's part in a running task: its steps, and its progress towards the goal."""

import math
from typing import Any

from gymcraft.jit.structs import lazy_zeros
from gymcraft.tasks.goal import Op
from gymcraft.tasks.kernels.goals import GoalRows, evaluate_goal
from gymcraft.tasks.scene import Scene
from gymcraft.tasks.task import Task
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import Entity

GoalLines = list[tuple[int, str]]  # the op and the name of each


class AgentEpisode:
    """It implements `EpisodeView`. `TaskState` starts it."""

    def __init__(
        self, task: Task, options: dict[str, Any], scene: Scene, level: Level, agent: int, ops: set[Op]
    ) -> None:
        self.task, self.options, self.scene, self.level, self.agent, self.ops = (
            task,
            options,
            scene,
            level,
            agent,
            ops,
        )
        self.goal: GoalRows = lazy_zeros(GoalRows)
        self.goal_lines: GoalLines = []
        self.facts: dict[str, Any] = {}
        self.steps = 0
        self.reward = 0.0  # since its last step ended
        self.has_ended = False  # as of the last evaluation

    @property
    def body(self) -> Entity:
        return self.level.body(self.agent)

    @property
    def is_terminated(self) -> bool:
        return self.goal.success or self.goal.failure != 0 or self.body.health <= 0

    @property
    def failure_reason(self) -> str:
        return self.goal_lines[self.goal.failure - 1][1] if self.goal.failure else ""

    def evaluate(self) -> None:
        self.reward += evaluate_goal(self.level.world, self.goal, True)
        self.has_ended = self.is_terminated or self._is_cut_off()

    def end_step(self) -> tuple[float, bool, bool]:
        """The step's reward, and whether the episode is terminated or truncated. Evaluate the goal first."""
        self.steps += 1
        reward, self.reward = self.reward, 0.0
        terminated = self.has_ended and self.is_terminated
        self.has_ended = terminated or self._is_cut_off()
        return reward, terminated, self.has_ended and not terminated

    def _is_cut_off(self) -> bool:
        is_out_of_steps = self.steps >= self.options.get("max_steps", math.inf)
        is_out_of_ticks = self.level.header.tick >= self.options.get("max_ticks", math.inf)
        return bool(self.goal.cut_off or is_out_of_steps or is_out_of_ticks)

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
        """The lines of the goal that were true at the last evaluation."""
        return [name for place, (_, name) in enumerate(self.goal_lines) if self.goal.holding >> place & 1]
