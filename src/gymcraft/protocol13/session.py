"""The calls of a session with a 1.3 server, one request at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import grpc
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from gymcraft.gym.action.action_pb2 import ProtoMcAction
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.observation.observation_pb2 import ProtoMcObservation
from gymcraft.gym.rpc.env_service_pb2 import ResetRequest, ResetResponse, StepRequest
from gymcraft.gym.v13 import env_service_pb2 as v13
from gymcraft.protocol.connection import ServerError, UnsupportedServerError
from gymcraft.protocol13 import spaces
from gymcraft.protocol13.action_state import BatchResult, read_batch_result
from gymcraft.protocol13.actions import ActionConverter
from gymcraft.protocol13.observations import convert_observation, read_component
from gymcraft.protocol13.structs import from_struct, options_struct
from gymcraft.type_info import OBS_MENU, OBS_SELF
from gymcraft.util.errors import BadInputError

_LIMIT, _ALLOW_MULTIPLE = "max_actions_per_step", "allow_multiple_actions"
_DEFAULT_LIMIT = 9


class ServerStep(NamedTuple):
    observation: ProtoMcObservation
    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]
    result: BatchResult


class Session:
    """`answer` is the server's answer to Connect. `call` makes a named call, and returns its answer."""

    def __init__(self, answer: bytes, address: str, call: Callable[[str, Message], bytes]) -> None:
        self._address, self._call = address, call
        try:
            connected = v13.ConnectResponse.FromString(answer)
        except DecodeError:
            raise self._unsupported("its answer to Connect cannot be decoded") from None
        if not connected.metadata.fields:
            raise self._unsupported("its metadata is not a Struct in field 3")
        action_ids = [each.component_id for each in connected.action_space.components]
        if not (connected.session_id and any(action_ids)):
            raise self._unsupported("its answer to Connect lacks a session id or an action space")
        self._id = connected.session_id
        self.entity_uuid = connected.entity_uuid
        self.action_space = spaces.action_space(connected.action_space)
        self.observation_space = spaces.observation_space(connected.observation_space)
        self.converter = ActionConverter(connected.action_space)
        self.max_actions = 0  # in one step; 0 for no limit
        self.metadata = self._read_settings(from_struct(connected.metadata), _DEFAULT_LIMIT)
        # From the latest observation.
        self.tick = 0
        self.me: ProtoSelfState | None = None
        self.menu: ProtoMenuObservation | None = None

    def offers(self, component_id: str) -> bool:
        return component_id in self.action_space["spaces"] or component_id in self.observation_space["spaces"]

    def reset(self, request: ResetRequest) -> ResetResponse:
        options = json.loads(request.options or "{}")
        options[_LIMIT] = _requested_limit(options)
        options.pop(_ALLOW_MULTIPLE, None)
        seed = request.seed if request.HasField("seed") else None
        converted = v13.ResetRequest(session_id=self._id, seed=seed, options=options_struct(options))
        with self._decoding("Reset"):
            response = v13.ResetResponse.FromString(self._send("Reset", converted))
            info = self._read_settings(self._read_info(response), options[_LIMIT])
            self._observe(response.observation)
        return ResetResponse(observation=response.observation, info=json.dumps(info))

    def step(self, actions: Sequence[ProtoMcAction], timeout_seconds: float) -> ServerStep:
        converted = map(self.converter.convert, actions)
        request = StepRequest(session_id=self._id, actions=converted, timeout_seconds=timeout_seconds)
        with self._decoding("Step"):
            response = v13.StepResponse.FromString(self._send("Step", request))
            info = self._read_info(response)
            result = read_batch_result(response.observation.header, info, len(actions))
            self._observe(response.observation)
        if actions and self.me and not result.failure:
            self.converter.note_completed(actions[-1], self.me)
        return ServerStep(
            response.observation, response.reward, response.terminated, response.truncated, info, result
        )

    def _send(self, name: str, request: Message) -> bytes:
        self.menu = None  # it stays unknown if the call fails
        return self._call(name, request)

    def _observe(self, observation: ProtoMcObservation) -> None:
        convert_observation(observation)
        self.tick = observation.header.game_tick
        self.me = read_component(observation, OBS_SELF, ProtoSelfState)
        self.menu = read_component(observation, OBS_MENU, ProtoMenuObservation)

    def _read_info(self, response: v13.ResetResponse | v13.StepResponse) -> dict[str, Any]:
        if not response.HasField("info") and len(UnknownFieldSet(response)):
            raise self._unsupported("its info is not in the expected field")
        if not response.observation.HasField("header"):
            raise DecodeError
        return from_struct(response.info)

    def _read_settings(self, reported: dict[str, Any], expected_limit: int) -> dict[str, Any]:
        """Takes the action limit from metadata or a reset's info, and adds its 1.2 form to them."""
        limit = reported.get(_LIMIT)
        if not isinstance(limit, int):
            limit = expected_limit
        self.max_actions = max(limit, 0)
        return reported | {_LIMIT: limit, _ALLOW_MULTIPLE: limit != 1}

    @contextmanager
    def _decoding(self, call: str) -> Iterator[None]:
        try:
            yield
        except DecodeError:
            message = f"the server at {self._address} sent a malformed answer to {call}"
            raise ServerError(message, grpc.StatusCode.INTERNAL, message) from None

    def _unsupported(self, reason: str) -> UnsupportedServerError:
        message = (
            f"the server at {self._address} speaks neither GymCraft 1.2 nor the known form of GymCraft 1.3: "
            f"{reason}; use version 1.2 of the mod, or `gymcraft serve`"
        )
        return UnsupportedServerError(message, grpc.StatusCode.FAILED_PRECONDITION, message)


def _requested_limit(options: dict[str, Any]) -> int:
    """A batch of 1.2 has no limit, so the default is none rather than the server's 9."""
    allow_multiple, limit = options.get(_ALLOW_MULTIPLE, True), options.get(_LIMIT, 0)
    if not isinstance(allow_multiple, bool):
        raise BadInputError(f"the option {_ALLOW_MULTIPLE} must be true or false, not {allow_multiple!r:.80}")
    if type(limit) is not int:
        raise BadInputError(f"the option {_LIMIT} must be a whole number, not {limit!r:.80}")
    return limit if allow_multiple else 1
