"""Keys of `info` that several tasks share."""

from typing import TYPE_CHECKING, Any

from gymcraft.tasks.scene import Cell

if TYPE_CHECKING:
    from gymcraft.tasks.play import Play


def position(cell: Cell) -> dict[str, int]:
    return dict(zip("xyz", cell, strict=True))


def milestone_progress(play: "Play") -> dict[str, Any]:
    milestones = play.milestones()
    return {
        "stage": next((name for name in reversed(milestones) if milestones[name]), "start"),
        "milestones": milestones,
        "steps": play.steps,
        "success": play.goal.success,
        "failure_reason": play.failure_reason,
    }
