"""A scripted GymCraft server on a free loopback port, for testing the client alone."""

import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

from gymcraft.gym.observation.components.self_pb2 import ProtoSelfState
from gymcraft.gym.observation.observation_pb2 import ProtoMcObservation
from gymcraft.gym.rpc import env_service_pb2 as wire
from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import action_space, observation_space

UUID = "7c9e6679-7425-40de-944b-e07fc1f90ae7"


class FakeMod:
    """Records each request. `answers[call]` gives a response, its bytes, or a (status, details) error."""

    def __init__(self):
        self.requests = []
        self.observation = ProtoMcObservation(header={"game_tick": 7, "last_action_status": "COMPLETED"})
        self.observation.components["gymcraft:self"].Pack(ProtoSelfState(x=1.5, health=20))
        state = {"status": "completed", "description": "action batch completed (1/1)"}
        self.answers = {
            "Connect": wire.ConnectResponse(
                session_id="s1",
                entity_uuid=UUID,
                metadata='{"env_type_id": "gymcraft:simple_mob"}',
                action_space_json=json.dumps(action_space(ACTIONS)),
                observation_space_json=json.dumps(observation_space(["gymcraft:self"])),
            ),
            "Reset": wire.ResetResponse(observation=self.observation, info='{"steps": 0}'),
            "Step": wire.StepResponse(
                observation=self.observation, reward=0.5, info=json.dumps({"action_state": state})
            ),
            "CloseSession": wire.CloseSessionResponse(closed=True),
        }
        self.delays = {}
        self._stopping = threading.Event()
        self._server = grpc.server(ThreadPoolExecutor(4))
        handlers = {call: self._handler(call) for call in self.answers}
        service = grpc.method_handlers_generic_handler("gymcraft.gym.rpc.GymEnvService", handlers)
        self._server.add_generic_rpc_handlers([service])
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"
        self._server.start()

    def stop(self):
        self._server.stop(0).wait()
        self._stopping.set()

    def _handler(self, call):
        def answer(request, context):
            self.requests.append(request)
            self._stopping.wait(self.delays.get(call, 0))
            response = self.answers[call]
            if isinstance(response, tuple):
                context.abort(*response)
            return response if isinstance(response, bytes) else response.SerializeToString()

        return grpc.unary_unary_rpc_method_handler(answer, getattr(wire, f"{call}Request").FromString)


@contextlib.contextmanager
def fake_mod():
    mod = FakeMod()
    try:
        yield mod
    finally:
        mod.stop()
