"""An environment in the caller's own process."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from gymcraft.env_server.batch import ActionRequest
from gymcraft.env_server.clock import TICKS_PER_SECOND
from gymcraft.env_server.environment import EncodedObservation, Environment, StepResult
from gymcraft.gym.observation.observation_pb2 import ProtoObservationHeader
from gymcraft.protocol.env import ProtocolEnv, read_batch, read_seed
from gymcraft.protocol.info import Info
from gymcraft.protocol.spaces import OBSERVATIONS
from gymcraft.type_info import ActionBatch, Observation
from gymcraft.util.errors import unknown
from gymcraft.world.state.level import Level

_DECODERS = {name: message.FromString for name, message in OBSERVATIONS.items()}
_VIEWS = ("eyes", "overview")


class LocalEnv(ProtocolEnv):
    render_mode = "rgb_array"

    def __init__(self, environment: Environment, agent: int = 0) -> None:
        """Any other agents of the world stand still."""
        self._environment, self._agent = environment, agent
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": TICKS_PER_SECOND}
        self.entity_uuid = environment.uuids[agent]
        self.remote_metadata = environment.metadata(agent)
        self.action_space_spec = environment.action_space()
        self.observation_space_spec = environment.observation_space()

    def reset(  # type: ignore[override]
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        self._environment.reset(read_seed(seed), options)
        view, info = self._environment.first_observation(self._agent)
        return _decode(view), Info(info, "utf-8")

    def step(self, action: ActionBatch) -> tuple[Observation, float, bool, bool, Info]:  # type: ignore[override]
        return decode_step(self._step(*read_batch(action)))

    def snapshot(self) -> bytes:
        return self._environment.snapshot()

    def restore(self, data: bytes) -> tuple[Observation, Info]:
        """Returns to the moment of a `snapshot`, and gives its observation and info as `reset` does."""
        self._environment.restore(data)
        view, info = self._environment.first_observation(self._agent)
        return _decode(view), Info(info, "utf-8")

    def state_hash(self) -> str:
        return self._environment.state_hash()

    @property
    def environment(self) -> Environment:
        return self._environment

    @property
    def level(self) -> Level:
        return self._environment.level

    def render(
        self, view: str = "eyes", *, width: int = 480, height: int = 270, hud: bool = True
    ) -> NDArray[np.uint8]:
        """A new array of height x width x 3. `view` is "eyes", with or without the `hud`, or "overview"."""
        from gymcraft.world.render import Canvas  # compiles the renderer on first use

        if view not in _VIEWS:
            raise unknown("view", str(view), _VIEWS)
        canvas = Canvas(self.level, width, height, player=self._agent)
        return canvas.first_person(hud) if view == "eyes" else canvas.overview()

    def close(self) -> None:
        """An in-process environment holds no resources but memory."""

    def _step(self, requests: Sequence[ActionRequest], timeout: float) -> StepResult:
        environment = self._environment
        environment.begin_step(self._agent, requests, timeout, _always)
        try:
            while not (results := environment.advance()):
                pass
        except BaseException:  # such as Ctrl-C
            environment.running.clear()
            raise
        return results[self._agent]


def _always() -> bool:
    return True


def decode_step(result: StepResult) -> tuple[Observation, float, bool, bool, Info]:
    view, reward, terminated, truncated, info = result
    return _decode(view), reward, terminated, truncated, Info(info, "utf-8")


def _decode(view: EncodedObservation) -> Observation:
    observation: dict[str, Any] = {"header": ProtoObservationHeader.FromString(view.header)}
    for name, data in view.components:
        observation[name] = _DECODERS[name](data)
    return cast(Observation, observation)
