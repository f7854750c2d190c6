"""What every environment behind the GymCraft protocol offers, over gRPC or in-process."""

import contextlib
import math
import operator
from abc import ABC, abstractmethod
from array import array
from collections.abc import Mapping
from typing import Any, Self

import gymnasium
from google.protobuf.message import Message

from gymcraft.protocol.info import Info
from gymcraft.type_info import Action, ActionBatch, Observation
from gymcraft.util.errors import BadInputError, GymCraftError

_NO_SNAPSHOTS = "only an in-process world has snapshots; create one with gymcraft.make(task)"


class ProtocolEnv(gymnasium.Env[Observation, ActionBatch], ABC):
    """One agent in one task. Leaving a `with` block closes it."""

    entity_uuid: str
    remote_metadata: dict[str, Any]
    action_space_spec: dict[str, Any]
    observation_space_spec: dict[str, Any]

    # Gymnasium's info is a dict; the protocol's is a JSON string.
    @abstractmethod
    def reset(  # type: ignore[override]
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Starts an episode, and returns its first observation and info."""

    @abstractmethod
    def step(self, action: ActionBatch) -> tuple[Observation, float, bool, bool, Info]:  # type: ignore[override]
        """Runs a batch of actions, and returns observation, reward, terminated, truncated and info."""

    @abstractmethod
    def close(self) -> None:
        """Releases the environment. Never raises, and may be called again."""

    def snapshot(self) -> bytes:
        """The whole state of the episode, for `restore`."""
        raise GymCraftError(_NO_SNAPSHOTS)

    def restore(self, data: bytes) -> object:
        """Returns to the moment of a `snapshot`."""
        raise GymCraftError(_NO_SNAPSHOTS)

    def state_hash(self) -> str:
        """A digest of the whole world. It is empty over gRPC, since a server shows no state."""
        return ""

    def __enter__(self) -> Self:
        return self


def read_action(action: Action) -> tuple[str, Message]:
    """The component id and payload of a user's action."""
    try:
        component_id, payload = action["component_id"], action["payload"]
    except (KeyError, TypeError, IndexError):
        raise BadInputError("an action must be a dict with the keys 'component_id' and 'payload'") from None
    if not isinstance(component_id, str):
        raise BadInputError(
            f"component_id must be a string such as 'gymcraft:noop', not {_kind(component_id)}"
        )
    if not isinstance(payload, Message):
        raise BadInputError(f"payload must be a protobuf message such as ProtoNoop(), not {_kind(payload)}")
    return component_id, payload


def read_batch(batch: ActionBatch) -> tuple[list[tuple[str, Message]], float]:
    """The (component id, payload) pairs and the timeout of a user's batch.

    Only the shape is checked: a wrong id or value is for the server to report in-band.
    """
    try:
        actions, timeout = iter(batch["actions"]), batch.get("timeout_seconds")
    except (KeyError, TypeError, IndexError, AttributeError):
        raise BadInputError(
            "a batch must be a dict with a list under 'actions'; single_action() makes one"
        ) from None
    try:
        # Rounded as on the wire, so that a timeout is the same number of ticks in-process.
        seconds = array("f", [0.0 if timeout is None else timeout])[0]
    except (TypeError, OverflowError):
        seconds = math.nan
    if math.isnan(seconds):
        raise BadInputError(f"timeout_seconds must be a number, not {timeout!r:.80}")
    return [read_action(action) for action in actions], seconds


def read_seed(seed: int | None) -> int | None:
    if seed is None:
        return None
    with contextlib.suppress(TypeError):
        if -(2**31) <= (number := operator.index(seed)) < 2**31:
            return number
    raise BadInputError(f"seed must be a whole number from {-(2**31)} to {2**31 - 1}, not {seed!r:.80}")


def _kind(value: object) -> str:
    return f"the class {value.__name__}" if isinstance(value, type) else type(value).__name__
