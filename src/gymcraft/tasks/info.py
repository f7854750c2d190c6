"""The `info` keys that several tasks share, and the view of an episode that they are computed from."""

from typing import TYPE_CHECKING, Any, Protocol

from gymcraft.tasks.goal import Op
from gymcraft.tasks.scene import Scene
from gymcraft.util.geometry import Cell

if TYPE_CHECKING:  # these load Numba
    from gymcraft.tasks.kernels.goal_rows import GoalRows
    from gymcraft.world.state.level import Level


class EpisodeView(Protocol):
    """What a task's `facts` and `progress` functions may read. `TaskState` implements it."""

    options: dict[str, Any]
    scene: Scene
    level: "Level"
    goal: "GoalRows"
    ops: set[Op]
    steps: int

    @property
    def failure_reason(self) -> str: ...
    def told(self) -> dict[str, Any]: ...
    def milestones(self) -> dict[str, bool]: ...
    def holding(self) -> list[str]: ...


def position(cell: Cell) -> dict[str, int]:
    return dict(zip("xyz", cell, strict=True))


def default_facts(episode: EpisodeView) -> dict[str, Any]:
    told, rows, blocks = episode.told(), episode.goal, episode.level.rules.blocks
    if Op.TO_TARGET in episode.ops:
        told["position"] = position(tuple(rows.target))  # type: ignore[arg-type]
    if rows.plan_count:
        cells = [cell for cell in rows.plan[: rows.plan_count] if cell.block]
        told["blueprint"] = [{**position((c.x, c.y, c.z)), "block": blocks[c.block].name} for c in cells]
    return {"goal": told} if told else {}


def default_progress(episode: EpisodeView) -> dict[str, Any]:
    """Milestones, plus values that the protobuf schema has no field for. Empty for a task with no goal."""
    if not episode.ops:
        return {}
    level = episode.level
    return {
        **milestone_progress(episode),
        "food": 20 - level.agent.hunger,
        "time_of_day": level.header.day_time % 24000,
    }


def milestone_progress(episode: EpisodeView) -> dict[str, Any]:
    milestones = episode.milestones()
    return {
        "stage": next((name for name in reversed(milestones) if milestones[name]), "start"),
        "milestones": milestones,
        "steps": episode.steps,
        "success": episode.goal.success,
        "failure_reason": episode.failure_reason,
    }
