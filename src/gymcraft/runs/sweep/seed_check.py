"""Finds out whether a task's seed changes the world that an episode starts in."""

from typing import Any

from gymcraft.tasks import Task

_SEEDS = 16  # a task with only two layouts is mistaken for one with one in 32,768 cases


def has_one_world(task: Task, options: dict[str, Any]) -> bool:
    from gymcraft.env_server.environment import Environment  # loads Numba

    environment = Environment(task, options=options)

    def start(seed: int) -> tuple[Any, ...]:
        """Unlike the state hash, it leaves out the random generator."""
        environment.reset(seed, options)
        level = environment.level
        entities = [(e.type, e.x, e.y, e.z) for e in level.entities[: level.header.entity_count]]
        _, info = environment.first_observation(0)
        return level.blocks.tobytes(), level.container_rows().tobytes(), entities, info

    first = start(0)
    return all(start(seed) == first for seed in range(1, _SEEDS))
