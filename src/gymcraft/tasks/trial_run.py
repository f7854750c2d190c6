"""Plays a task briefly, to find the problems that only show in a running world."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import orjson

from gymcraft.tasks.agent_episode import AgentEpisode
from gymcraft.tasks.task import Task, agent_name
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.tables.schema import LAVA, SOLID
from gymcraft.world.tick import advance

_HARMLESS_FALL = 3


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
    level = task_state.level
    for episode in task_state.agents:
        yield from _check_room(episode)
    for container in level.block_containers():
        block = level.block_at((container.x, container.y, container.z))
        if not level.tables.blocks[block.id].slots:
            yield f"a Give fills {block.name}, which holds no items"


def _name_of(episode: AgentEpisode) -> str:
    return agent_name(episode.agent) if episode.options["agents"] > 1 else "the agent"


def _check_room(episode: AgentEpisode) -> Iterator[str]:
    level, agent = episode.level, episode.body
    half = agent.width / 2
    spans = (
        (agent.x - half, agent.x + half),
        (agent.y, agent.y + agent.height),
        (agent.z - half, agent.z + half),
    )
    for x, y, z in itertools.product(*(range(math.floor(low), math.ceil(high)) for low, high in spans)):
        state = level.state_at((x, y, z))
        if level.tables.flags[state] & (SOLID | LAVA):
            yield f"{_name_of(episode)} starts inside {level.rules.block_of(state).name}"
            break


def _check_standing_still(task_state: TaskState) -> Iterator[str]:
    heights = [episode.body.y for episode in task_state.agents]
    _step(task_state, 1)
    for episode in task_state.agents:
        for name in episode.holding():
            yield f"the goal's line {name!r} is true before {_name_of(episode)} has done anything"
    _step(task_state, 20)
    for episode, top in zip(task_state.agents, heights, strict=True):
        if top - episode.body.y > _HARMLESS_FALL:
            yield f"{_name_of(episode)} starts over a fall of more than {_HARMLESS_FALL} blocks"
        elif episode.body.health <= 0:
            yield f"{_name_of(episode)} dies in the first second"


def _wander(task_state: TaskState) -> list[object]:
    """Walks and jumps in a circle, and returns the step results and the final state."""
    outcomes = []
    for _ in range(100):
        for agent in task_state.level.bodies():
            agent.yaw, agent.keys.forward, agent.keys.jump = (agent.yaw + 5) % 360, 1.0, agent.hit_wall
        outcomes.append(_step(task_state, 1))
    return [outcomes, _fingerprint(task_state)]


def _step(task_state: TaskState, ticks: int) -> list[tuple[float, bool, bool]]:
    for _ in range(ticks):
        advance(task_state.level, 1)
        task_state.count_events()
    for episode in task_state.agents:
        episode.evaluate()
    return [episode.end_step() for episode in task_state.agents]


def _fingerprint(task_state: TaskState) -> tuple[bytes, bytes]:
    infos = [[episode.facts, task_state.task.progress(episode)] for episode in task_state.agents]
    return orjson.dumps(infos), task_state.snapshot({})
