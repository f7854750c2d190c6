"""Keys of `info` that several tasks share."""

from typing import TYPE_CHECKING, Any

from gymcraft.tasks.goal import Op
from gymcraft.util.geometry import Cell

if TYPE_CHECKING:
    from gymcraft.tasks.task_state import TaskState


def position(cell: Cell) -> dict[str, int]:
    return dict(zip("xyz", cell, strict=True))


def goal_facts(play: "TaskState") -> dict[str, Any]:
    told, rows, blocks = dict(play.task.told(play.options)), play.goal, play.level.rules.blocks
    if Op.TO_TARGET in play.ops:
        told["position"] = position(tuple(rows.target))  # type: ignore[arg-type]
    if rows.plan_count:
        cells = [cell for cell in rows.plan[: rows.plan_count] if cell.block]
        told["blueprint"] = [{**position((c.x, c.y, c.z)), "block": blocks[c.block].name} for c in cells]
    return {"goal": told} if told else {}


def usual_progress(play: "TaskState") -> dict[str, Any]:
    """With what the wire schema has no field for. A task without a goal reports nothing."""
    if not play.ops:
        return {}
    level = play.level
    return {
        **milestone_progress(play),
        "food": 20 - level.agent.hunger,
        "time_of_day": level.header.day_time % 24000,
    }


def milestone_progress(play: "TaskState") -> dict[str, Any]:
    milestones = play.milestones()
    return {
        "stage": next((name for name in reversed(milestones) if milestones[name]), "start"),
        "milestones": milestones,
        "steps": play.steps,
        "success": play.goal.success,
        "failure_reason": play.failure_reason,
    }
