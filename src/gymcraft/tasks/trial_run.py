"""Plays a task briefly, to find what only shows in its world."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import orjson

from gymcraft.tasks.kernels.judge_goal import count_events
from gymcraft.tasks.task import Task
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.tables.rows import LAVA, SOLID
from gymcraft.world.tick import advance

_HARMLESS_FALL = 3
_CONTAINERS = ("chest", "barrel", "furnace", "smoker")  # by the end of their ids


def try_out(task: Task, options: dict[str, Any], seed: int) -> Iterator[str]:
    play = TaskState(task, options)
    play.start(seed)
    fresh = _state(play)
    yield from _look_at_the_start(play)
    yield from _stand_still(play)

    _wander(play)
    restored, _ = TaskState.restored(task, play.snapshot({}))
    if _wander(restored) != _wander(play):
        yield "a restored snapshot goes on differently; keep no state in the task's own functions"
    play.start(seed)
    if _state(play) != fresh:
        yield "a second reset gives another start; keep no state or chance in the task's own functions"


def _look_at_the_start(play: TaskState) -> Iterator[str]:
    level, agent = play.level, play.level.agent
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
    for container in level.containers[: level.header.container_count]:
        block = level.rules.block_of(level.state_at((container.x, container.y, container.z))).name
        if container.in_block and not block.endswith(_CONTAINERS):
            yield f"a Give fills {block}, which holds no items"


def _stand_still(play: TaskState) -> Iterator[str]:
    agent, top = play.level.agent, play.level.agent.y
    _step(play, 1)
    for name in play.holding():
        yield f"the goal's line {name!r} is true before the agent has done anything"
    _step(play, 20)
    if top - agent.y > _HARMLESS_FALL:
        yield f"the agent starts over a fall of more than {_HARMLESS_FALL} blocks"
    elif agent.health <= 0:
        yield "the agent dies in the first second"


def _wander(play: TaskState) -> list[object]:
    """Walks and jumps in a circle, and returns all that came of it."""
    agent, outcomes = play.level.agent, []
    for _ in range(100):
        agent.yaw, agent.keys.forward, agent.keys.jump = (agent.yaw + 5) % 360, 1.0, agent.hit_wall
        outcomes.append(_step(play, 1))
    return [outcomes, _state(play)]


def _step(play: TaskState, ticks: int) -> tuple[float, bool, bool]:
    for _ in range(ticks):
        advance(play.level.world, 1, False)
        count_events(play.level.world, play.goal)
    return play.end_step()


def _state(play: TaskState) -> tuple[bytes, bytes]:
    return orjson.dumps([play.facts, play.task.progress(play)]), play.snapshot({})
