"""The four calls of GymEnvService. Observations are sent as already encoded bytes."""

import functools
import json
from collections.abc import Callable
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message

from gymcraft.env_server.batch import MAX_ACTIONS, ActionRequest
from gymcraft.env_server.environment import EncodedObservation
from gymcraft.env_server.sessions import SessionRefusedError, Sessions, unknown_session
from gymcraft.gym.action.action_pb2 import ProtoMcAction
from gymcraft.gym.rpc import env_service_pb2 as rpc
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import OBSERVATIONS
from gymcraft.protocol.wire import FloatPacker, bytes_field, varint_field
from gymcraft.util.errors import BadInputError

SERVICE = rpc.DESCRIPTOR.services_by_name["GymEnvService"].full_name
_PAYLOADS = {spec.message.DESCRIPTOR.full_name: spec.message.FromString for spec in ACTIONS.values()}
_REWARD = FloatPacker(rpc.StepResponse, "reward")


class EnvService:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions

    def methods(self) -> dict[str, Any]:
        return {
            "Connect": _method(self._connect, rpc.ConnectRequest),
            "Reset": _method(self._reset, rpc.ResetRequest),
            "Step": _method(self._step, rpc.StepRequest),
            "CloseSession": _method(self._close, rpc.CloseSessionRequest),
        }

    def _connect(self, request: rpc.ConnectRequest, context: grpc.ServicerContext) -> bytes:
        session, lease = self._sessions.open(request.entity_uuid, context.peer())
        environment = lease.world.environment
        with lease.world.lock:
            return rpc.ConnectResponse(
                session_id=session,
                entity_uuid=lease.uuid,
                metadata=json.dumps(environment.metadata(lease.agent)),
                action_space_json=json.dumps(environment.action_space()),
                observation_space_json=json.dumps(environment.observation_space()),
            ).SerializeToString()

    def _reset(self, request: rpc.ResetRequest, context: grpc.ServicerContext) -> bytes:
        lease = self._sessions.find(request.session_id, context.peer())
        try:
            options = json.loads(request.options.strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise SessionRefusedError(
                grpc.StatusCode.UNKNOWN, f"options are not valid JSON: {error}"
            ) from None
        with lease.world.lock:
            if lease.session != request.session_id:
                raise unknown_session()
            seed = request.seed if request.HasField("seed") else None
            view, info = lease.world.reset(
                lease.agent,
                seed,
                options,
                lambda: context.is_active() and lease.session == request.session_id,
            )
        return _observation(view) + bytes_field(2, info)

    def _step(self, request: rpc.StepRequest, context: grpc.ServicerContext) -> bytes:
        session = request.session_id
        lease, count = self._sessions.find(session, context.peer()), len(request.actions)
        # A batch that is too long is refused by its length alone, and may hold millions.
        requests = list(map(_unpack, request.actions)) if count <= MAX_ACTIONS else [("", None)] * count
        with lease.world.lock:
            if lease.session != session:
                raise unknown_session()
            view, reward, terminated, truncated, info = lease.world.step(
                lease.agent,
                requests,
                request.timeout_seconds,
                lambda: lease.session == session and context.is_active(),
            )
        endings = (varint_field(3, 1) if terminated else b"") + (varint_field(4, 1) if truncated else b"")
        return b"".join([_observation(view), _REWARD.pack(reward), endings, bytes_field(5, info)])

    def _close(self, request: rpc.CloseSessionRequest, context: grpc.ServicerContext) -> bytes:
        return rpc.CloseSessionResponse(closed=self._sessions.close(request.session_id)).SerializeToString()


def _method(call: Callable[[Any, grpc.ServicerContext], bytes], request: type[Message]) -> Any:
    def answer(request: Message, context: grpc.ServicerContext) -> bytes:
        try:
            return call(request, context)
        except SessionRefusedError as error:
            context.abort(error.code, str(error))
        except BadInputError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))

    return grpc.unary_unary_rpc_method_handler(answer, request.FromString)


def _unpack(action: ProtoMcAction) -> ActionRequest:
    """A payload that cannot be decoded stays packed, and so fails as the wrong type."""
    if not action.HasField("payload"):
        return action.component_id, None
    packed = action.payload
    decode = _PAYLOADS.get(packed.type_url.rpartition("/")[2])
    try:
        return action.component_id, decode(packed.value) if decode else packed
    except DecodeError:
        return action.component_id, packed


@functools.lru_cache(maxsize=4096)
def _entry_head(name: str, length: int) -> bytes:
    """The bytes of an entry in the map of components that precede the component's own bytes."""
    url = f"type.googleapis.com/{OBSERVATIONS[name].DESCRIPTOR.full_name}"
    packed = bytes_field(1, url.encode()) + bytes_field(2, bytes(length))
    entry = bytes_field(2, bytes_field(1, name.encode()) + bytes_field(2, packed))
    return entry[: len(entry) - length]


def _observation(view: EncodedObservation) -> bytes:
    """Field 1 of either response."""
    parts = [bytes_field(1, view.header)]
    for name, data in view.components:
        parts += _entry_head(name, len(data)), data
    return bytes_field(1, b"".join(parts))
