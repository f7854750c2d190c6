"""An environment in the caller's own process."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from gymcraft._env import ProtocolEnv, read_batch, read_seed
from gymcraft._info import Info
from gymcraft._spaces import OBSERVATIONS
from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader
from gymcraft.host.environment import Environment, View
from gymcraft.tasks import Task, find_task
from gymcraft.type_info import ActionBatch, Observation

_DECODERS = {name: message.FromString for name, message in OBSERVATIONS.items()}


class LocalEnv(ProtocolEnv):
    def __init__(self, task: str | Path | Task) -> None:
        self._environment = Environment(find_task(task))
        self.entity_uuid = self._environment.uuid
        self.remote_metadata = self._environment.metadata()
        self.action_space_spec = self._environment.action_space()
        self.observation_space_spec = self._environment.observation_space()

    def reset(  # type: ignore[override]
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        view, info = self._environment.reset(read_seed(seed), options)
        return _decode(view), Info(info, "utf-8")

    def step(self, action: ActionBatch) -> tuple[Observation, float, bool, bool, Info]:  # type: ignore[override]
        view, reward, terminated, truncated, info = self._environment.step(*read_batch(action))
        return _decode(view), reward, terminated, truncated, Info(info, "utf-8")

    def snapshot(self) -> bytes:
        return self._environment.snapshot()

    def restore(self, data: bytes) -> tuple[Observation, Info]:
        """Returns to the moment of a `snapshot`, and gives its observation and info as `reset` does."""
        view, info = self._environment.restore(data)
        return _decode(view), Info(info, "utf-8")

    def close(self) -> None:
        """There is nothing to give back but memory."""


def _decode(view: View) -> Observation:
    components = {name: _DECODERS[name](data) for name, data in view.components}
    return cast(Observation, {"header": ProtoObservationHeader.FromString(view.header), **components})
