"""One environment of the protocol: its resets, steps and observations, independent of the transport."""

import functools
import random
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from gymcraft.env_server.batch import ActionRequest, ActionRunner
from gymcraft.env_server.clock import Clock
from gymcraft.env_server.context import EnvContext
from gymcraft.env_server.observations import WRITERS
from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader
from gymcraft.jit.decorators import compile_all
from gymcraft.protocol import spaces
from gymcraft.protocol.wire import varint_field
from gymcraft.tasks import Task
from gymcraft.tasks.task_state import TaskState
from gymcraft.util.errors import BadInputError
from gymcraft.world.state.level import Level
from gymcraft.world.storage import snapshot
from gymcraft.world.storage.snapshot import state_hash

_NAMESPACE = uuid.UUID("6f1d5c0e-3b7a-4c8e-9a41-2d6b8e0f7c35")


class EncodedObservation(NamedTuple):
    """An observation as wire bytes: its header, and each component's message."""

    header: bytes
    components: list[tuple[str, bytes]]


class Environment:
    """Not thread-safe. Its UUIDs depend only on the task and `copy`."""

    def __init__(self, task: Task, copy: int = 0, clock: Clock | None = None) -> None:
        compile_all(rare="use_item" in task.actions)
        self.task, self._clock = task, clock or Clock()
        self.uuid = str(uuid.uuid5(_NAMESPACE, f"agent/{task.name}/{copy}"))
        self._env_id = str(uuid.uuid5(_NAMESPACE, f"env/{task.name}/{copy}"))
        self._writers = [(f"gymcraft:{name}", WRITERS[f"gymcraft:{name}"]) for name in task.observations]
        self._ctx = EnvContext(TaskState(task, task.read_options(None)), self.uuid)
        self._next_seed = random.SystemRandom().getrandbits(31)
        self.reset(None, None)

    @property
    def level(self) -> Level:
        """A different object after a restore, or after a reset with other options."""
        return self._ctx.level

    def metadata(self) -> dict[str, Any]:
        return {
            "env_type_id": f"gymcraft:{self.task.name}",
            "entity_type": self._ctx.agent_type,
            **self._settings(),
        }

    def action_space(self) -> dict[str, Any]:
        return spaces.action_space(self._ctx.action_ids)

    def observation_space(self) -> dict[str, Any]:
        space = spaces.observation_space(name for name, _ in self._writers)
        for component in space["spaces"].values():
            if "blocks" in component["spaces"]:
                component["spaces"]["blocks"]["max_length"] = self.task.sight.max_blocks
        return space

    def reset(self, seed: int | None, options: Mapping[str, Any] | None) -> tuple[EncodedObservation, bytes]:
        """Without a seed, the episode continues the sequence of seeds that the last seed began."""
        chosen, task_state = self.task.read_options(options), self._ctx.task_state
        if chosen != task_state.options:
            task_state = TaskState(self.task, chosen)
            self._ctx = EnvContext(task_state, self.uuid)
        seed = self._next_seed if seed is None else seed
        self._next_seed = (seed * 1103515245 + 12345) % 2**31
        task_state.start(seed)
        self._ctx.sync_with_level()
        if chosen["commands"]:
            from gymcraft.env_server.reset_commands import run_commands  # most resets do not need it

            try:
                run_commands(task_state, chosen["commands"], seed)
            except BadInputError:
                self._begin("FAILED", "reset")  # later steps must not report on the previous world
                raise
        return self._begin("COMPLETED", "reset")

    def step(
        self, requests: Sequence[ActionRequest], timeout: float, is_active: Callable[[], bool] = lambda: True
    ) -> tuple[EncodedObservation, float, bool, bool, bytes]:
        self.catch_up()
        ctx = self._ctx
        state = ActionRunner(ctx, self._clock, timeout, is_active).run(requests)
        ctx.menus.close_if_invalid()
        reward, terminated, truncated = ctx.task_state.end_step()
        self._last_action = state["status"].upper(), state["description"]
        rest = orjson.dumps({**self.task.progress(ctx.task_state), "action_state": state})
        info = self._info_start + rest[1:]
        return self._observe(), reward, terminated, truncated, info

    def catch_up(self) -> None:
        self._clock.catch_up(self._ctx.task_state)

    def snapshot(self) -> bytes:
        notes = {"next_seed": self._next_seed, "last_action": self._last_action}
        return self._ctx.task_state.snapshot(notes)

    def state_hash(self) -> str:
        state = self._ctx.task_state
        return state_hash(state.level, [state.steps, state.goal.reached, state.goal.failure])

    def restore(self, data: bytes) -> tuple[EncodedObservation, bytes]:
        with snapshot.reading():
            task_state, notes = TaskState.restored(self.task, data)
            (status, description), seed = notes["last_action"], int(notes["next_seed"])
            self._ctx, self._next_seed = EnvContext(task_state, self.uuid), seed
        return self._begin(status, description)

    def _settings(self) -> dict[str, Any]:
        options = self._ctx.task_state.options
        switches = {name: options[name] for name in ("disable_vanilla_ai", "allow_multiple_actions")}
        return {"env_id": self._env_id, "entity_uuid": self.uuid, **switches}

    def _begin(self, status: str, description: str) -> tuple[EncodedObservation, bytes]:
        task_state = self._ctx.task_state
        self._clock.restart()
        self._last_action = status, description
        # The facts are the longer part of each step's info, so they are encoded only once.
        self._info_start = orjson.dumps(task_state.facts)[:-1] + (b"," if task_state.facts else b"")
        observation = self._observe()
        rest = orjson.dumps({**self.task.progress(task_state), **self._settings()})
        return observation, self._info_start + rest[1:]

    def _observe(self) -> EncodedObservation:
        ctx = self._ctx
        tick = varint_field(ProtoObservationHeader.GAME_TICK_FIELD_NUMBER, ctx.level.header.tick)
        components = [(name, write(ctx)) for name, write in self._writers]
        return EncodedObservation(tick + _header(self.uuid, *self._last_action), components)


@functools.lru_cache(maxsize=1024)
def _header(agent_id: str, status: str, description: str) -> bytes:
    return ProtoObservationHeader(
        schema_version=1, agent_id=agent_id, last_action_status=status, last_action_description=description
    ).SerializeToString()
