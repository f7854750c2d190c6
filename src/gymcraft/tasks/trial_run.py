"""Plays a task briefly, to find the problems that only show in a running world."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import orjson

from gymcraft.tasks.kernels.goals import count_events
from gymcraft.tasks.task import Task
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.tables.schema import LAVA, SOLID
from gymcraft.world.tick import advance

_HARMLESS_FALL = 3
_CONTAINERS = ("chest", "barrel", "furnace", "smoker")  # id suffixes


def trial_run_problems(task: Task, options: dict[str, Any], seed: int) -> Iterator[str]:
    task_state = TaskState(task, options)
    task_state.start(seed)
    fresh = _fingerprint(task_state)
    yield from _check_start(task_state)
    yield from _check_standing_still(task_state)

    _wander(task_state)
    restored, _ = TaskState.restored(task, task_state.snapshot({}))
    if _wander(restored) != _wander(task_state):
        yield "a restored snapshot goes on differently; keep no state in the task's own functions"
    task_state.start(seed)
    if _fingerprint(task_state) != fresh:
        yield "a second reset gives another start; keep no state or chance in the task's own functions"


def _check_start(task_state: TaskState) -> Iterator[str]:
    level, agent = task_state.level, task_state.level.agent
    half = agent.width / 2
    spans = (
        (agent.x - half, agent.x + half),
        (agent.y, agent.y + agent.height),
        (agent.z - half, agent.z + half),
    )
    for x, y, z in itertools.product(*(range(math.floor(low), math.ceil(high)) for low, high in spans)):
        state = level.state_at((x, y, z))
        if level.tables.flags[state] & (SOLID | LAVA):
            yield f"the agent starts inside {level.rules.block_of(state).name}"
            break
    for container in level.block_containers():
        block = level.block_at((container.x, container.y, container.z)).name
        if not block.endswith(_CONTAINERS):
            yield f"a Give fills {block}, which holds no items"


def _check_standing_still(task_state: TaskState) -> Iterator[str]:
    agent, top = task_state.level.agent, task_state.level.agent.y
    _step(task_state, 1)
    for name in task_state.holding():
        yield f"the goal's line {name!r} is true before the agent has done anything"
    _step(task_state, 20)
    if top - agent.y > _HARMLESS_FALL:
        yield f"the agent starts over a fall of more than {_HARMLESS_FALL} blocks"
    elif agent.health <= 0:
        yield "the agent dies in the first second"


def _wander(task_state: TaskState) -> list[object]:
    """Walks and jumps in a circle, and returns the step results and the final state."""
    agent, outcomes = task_state.level.agent, []
    for _ in range(100):
        agent.yaw, agent.keys.forward, agent.keys.jump = (agent.yaw + 5) % 360, 1.0, agent.hit_wall
        outcomes.append(_step(task_state, 1))
    return [outcomes, _fingerprint(task_state)]


def _step(task_state: TaskState, ticks: int) -> tuple[float, bool, bool]:
    for _ in range(ticks):
        advance(task_state.level.world, 1, False)
        count_events(task_state.level.world, task_state.goal)
    return task_state.end_step()


def _fingerprint(task_state: TaskState) -> tuple[bytes, bytes]:
    return orjson.dumps([task_state.facts, task_state.task.progress(task_state)]), task_state.snapshot({})
