"""The gRPC client, for `gymcraft serve` and for the GymCraft mod."""

import contextlib
import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import grpc
from google.protobuf.message import DecodeError, Message

from gymcraft.gym.action.action_pb2 import ProtoMcAction
from gymcraft.gym.observation.observation_pb2 import ProtoMcObservation
from gymcraft.gym.rpc.env_service_pb2 import (
    CloseSessionRequest,
    ConnectRequest,
    ConnectResponse,
    ResetRequest,
    ResetResponse,
    StepRequest,
    StepResponse,
)
from gymcraft.gym.rpc.env_service_pb2_grpc import GymEnvServiceStub
from gymcraft.gym.v13.health_log_pb2 import ProtoHealthLog
from gymcraft.protocol.connection import (
    Deadlines,
    grpc_timeout,
    open_channel,
    step_deadline,
    to_server_error,
)
from gymcraft.protocol.env import ProtocolEnv, read_action, read_batch, read_seed
from gymcraft.protocol.info import Info, parse_object
from gymcraft.protocol.spaces import HEALTH_LOG, OBSERVATIONS
from gymcraft.protocol13.batch import BatchRunner
from gymcraft.protocol13.session import Session
from gymcraft.type_info import Action, ActionBatch, Observation
from gymcraft.util.errors import BadInputError, unknown

__all__ = ["GymCraftEnv", "make_action", "make_step_request", "single_action", "unpack_observation"]

_Response = TypeVar("_Response")

_CLOSE_DEADLINE = 2.0
_COMPONENTS = {
    name: (f"/{kind.DESCRIPTOR.full_name}", kind.FromString)
    for name, kind in (OBSERVATIONS | {HEALTH_LOG: ProtoHealthLog}).items()
}


class GymCraftEnv(ProtocolEnv):
    """A session with the environment of the mob `entity_uuid`, on the server at `address`.

    It connects at once, to version 1.2 or 1.3.
    A failed call raises `ServerError`, which is a `grpc.RpcError`.
    """

    def __init__(
        self, entity_uuid: str, address: str = "localhost:50051", *, deadlines: Deadlines | None = None
    ) -> None:
        self.entity_uuid = str(entity_uuid)
        self.address = address
        self.deadlines = deadlines or Deadlines()
        self.session_id = ""
        self.channel = open_channel(address)
        self.stub = GymEnvServiceStub(self.channel)  # type: ignore[no-untyped-call]
        self._raw_methods: dict[str, Callable[..., bytes]] = {
            name: self.channel.unary_unary(f"/gymcraft.gym.rpc.GymEnvService/{name}", _serialize)
            for name in ("Connect", "Reset", "Step")
        }
        self._session_1_3: Session | None = None
        self._closed = False
        try:
            self._connect()
        except BaseException:
            self.close()
            raise

    def reset(  # type: ignore[override]
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        request = ResetRequest(
            session_id=self.session_id, seed=read_seed(seed), options=_wire_options(options)
        )
        response: ResetResponse
        if self._session_1_3:
            response = self._session_1_3.reset(request)
        else:
            response = self._call("Reset", self.stub.Reset, request, self.deadlines.reset)
        return unpack_observation(response.observation), Info(response.info)

    def step(self, action: ActionBatch) -> tuple[Observation, float, bool, bool, Info]:  # type: ignore[override]
        request = make_step_request(self.session_id, action)
        response: StepResponse
        if self._session_1_3:
            response = BatchRunner(self._session_1_3, request).run()
        else:
            deadline = step_deadline(self.deadlines, request.timeout_seconds)
            response = self._call("Step", self.stub.Step, request, deadline)
        observation = unpack_observation(response.observation)
        return observation, response.reward, response.terminated, response.truncated, Info(response.info)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        if self.session_id:
            # A server that is gone holds no session. ValueError: the user has closed the channel.
            with contextlib.suppress(grpc.RpcError, ValueError):
                self.stub.CloseSession(
                    CloseSessionRequest(session_id=self.session_id), timeout=_CLOSE_DEADLINE
                )
        self.channel.close()

    def _connect(self) -> None:
        # Receive raw bytes, since the answer decides which version's messages to use.
        raw = self._call_raw("Connect", ConnectRequest(entity_uuid=self.entity_uuid))
        response = ConnectResponse()
        with contextlib.suppress(DecodeError):
            # Both messages have the session id in field 1, and a rejected session must still be closed.
            self.session_id = CloseSessionRequest.FromString(raw).session_id
            response = ConnectResponse.FromString(raw)
        if not response.action_space_json:
            self._connect_to_1_3(raw)
            return
        self.entity_uuid = response.entity_uuid or self.entity_uuid
        self.remote_metadata = parse_object(response.metadata, "metadata")
        self.action_space_spec = parse_object(response.action_space_json, "action space")
        self.observation_space_spec = parse_object(response.observation_space_json, "observation space")

    def _connect_to_1_3(self, answer: bytes) -> None:
        session = self._session_1_3 = Session(answer, self.address, self._call_raw)
        self.entity_uuid = session.entity_uuid or self.entity_uuid
        self.remote_metadata = session.metadata
        self.action_space_spec = session.action_space
        self.observation_space_spec = session.observation_space

    def _call_raw(self, name: str, request: Message) -> bytes:
        deadline = self.deadlines.connect if name == "Connect" else self.deadlines.reset
        if isinstance(request, StepRequest):
            deadline = step_deadline(self.deadlines, request.timeout_seconds)
        return self._call(name, self._raw_methods[name], request, deadline)

    def _call(
        self, name: str, method: Callable[..., _Response], request: Message, deadline: float
    ) -> _Response:
        if self._closed:
            raise BadInputError("this environment is closed; connect again with a new GymCraftEnv")
        try:
            return method(request, timeout=grpc_timeout(deadline))
        except grpc.RpcError as error:
            raise to_server_error(error, name, self.address, deadline) from None


def single_action(component_id: str, payload: Message, timeout_seconds: float = 0.0) -> ActionBatch:
    """A batch of one action."""
    return {
        "timeout_seconds": timeout_seconds,
        "actions": [{"component_id": component_id, "payload": payload}],
    }


def make_action(action: Action) -> ProtoMcAction:
    """Packs an action into its protobuf message."""
    return _pack(ProtoMcAction(), *read_action(action))


def make_step_request(session_id: str, batch: ActionBatch) -> StepRequest:
    """Packs a batch into a step request."""
    actions, timeout_seconds = read_batch(batch)
    request = StepRequest(session_id=session_id, timeout_seconds=timeout_seconds)
    for component_id, payload in actions:
        _pack(request.actions.add(), component_id, payload)
    return request


def unpack_observation(raw_observation: ProtoMcObservation) -> Observation:
    """The header under `header`, and each component's message under its id."""
    observation: dict[str, Message] = {"header": raw_observation.header}
    components = raw_observation.components
    for name in components:
        if name not in _COMPONENTS:
            raise unknown("observation component", name, _COMPONENTS)
        (type_name, decode), packed = _COMPONENTS[name], components[name]
        if not packed.type_url.endswith(type_name):
            raise BadInputError(f"the observation {name} holds {packed.type_url!r:.120}, not {type_name[1:]}")
        try:
            observation[name] = decode(packed.value)
        except DecodeError:
            raise BadInputError(f"the observation {name} is damaged and cannot be decoded") from None
    return cast(Observation, observation)


def _pack(action: ProtoMcAction, component_id: str, payload: Message) -> ProtoMcAction:
    action.component_id = component_id
    packed = action.payload
    packed.type_url = f"type.googleapis.com/{payload.DESCRIPTOR.full_name}"
    packed.value = payload.SerializeToString()
    return action


def _serialize(request: Message) -> bytes:
    return request.SerializeToString()


def _wire_options(options: Mapping[str, Any] | None) -> str:
    if options is None:
        return ""
    if not isinstance(options, Mapping):
        raise BadInputError(f"options must be a dict, not {type(options).__name__}")
    try:
        return json.dumps(dict(options), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInputError(f"options must hold only JSON values: {error}") from None
