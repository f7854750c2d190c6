"""The tasks, and what it takes to write one: see docs/own-tasks.md. Importing this loads no Numba."""

from gymcraft.tasks import goal
from gymcraft.tasks.checking import check_task
from gymcraft.tasks.from_files import from_save, from_structure
from gymcraft.tasks.options import Option, agents, max_steps, max_ticks
from gymcraft.tasks.registry import register
from gymcraft.tasks.scene import (
    SURVIVAL,
    Drop,
    Fill,
    GameRules,
    Give,
    Scatter,
    Scene,
    Spawn,
    Start,
    Surround,
    landscape,
    meadow,
)
from gymcraft.tasks.scoring import AchievementScore, achievement_score
from gymcraft.tasks.splits import TEST_SEEDS, TRAIN_SEEDS
from gymcraft.tasks.task import FAR_SIGHT, Sight, Task

__all__ = [
    "FAR_SIGHT",
    "SURVIVAL",
    "TEST_SEEDS",
    "TRAIN_SEEDS",
    "AchievementScore",
    "Drop",
    "Fill",
    "GameRules",
    "Give",
    "Option",
    "Scatter",
    "Scene",
    "Sight",
    "Spawn",
    "Start",
    "Surround",
    "Task",
    "achievement_score",
    "agents",
    "check_task",
    "from_save",
    "from_structure",
    "goal",
    "landscape",
    "max_steps",
    "max_ticks",
    "meadow",
    "register",
]
