import json
import math
import pickle
import socket
import subprocess
import sys
import uuid

import grpc
import gymnasium
import numpy as np
import pytest
from google.protobuf.any_pb2 import Any
from google.protobuf.struct_pb2 import Struct
from support.fake_mod import UUID, fake_mod

import gymcraft
from gymcraft import BadInputError, Deadlines, GymCraftEnv, GymCraftError, single_action
from gymcraft.gym.action.components.move_to_pb2 import ProtoMoveTo
from gymcraft.gym.action.components.noop_pb2 import ProtoNoop
from gymcraft.gym.observation.observation_pb2 import ProtoMcObservation
from gymcraft.gym.rpc import env_service_pb2 as wire

NOOP = single_action("gymcraft:noop", ProtoNoop())


@pytest.fixture
def mod():
    with fake_mod() as mod:
        yield mod


@pytest.fixture
def env(mod):
    with GymCraftEnv(UUID, mod.address) as env:
        yield env


def failure(kind, code, call):
    """The error of `call`, which must be one line and still what a 1.2.1 program catches."""
    with pytest.raises(kind) as caught:
        call()
    error = caught.value
    assert isinstance(error, grpc.RpcError) and isinstance(error, GymCraftError)
    assert error.code() is code and str(error).isprintable()
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.code(), copy.details()) == (
        type(error),
        str(error),
        code,
        error.details(),
    )
    return error


def test_an_episode(mod):
    with GymCraftEnv(uuid.UUID(UUID), f" {mod.address}\n") as env:
        assert isinstance(env, gymnasium.Env)
        assert (env.entity_uuid, env.session_id) == (UUID, "s1")
        assert env.remote_metadata == {"env_type_id": "gymcraft:simple_mob"}
        observation, info = env.reset(seed=np.int64(0), options={"max_steps": 3})
        assert (observation["header"].game_tick, observation["gymcraft:self"].x, info["steps"]) == (7, 1.5, 0)
        _, *outcome, info = env.step(single_action("gymcraft:move_to", ProtoMoveTo(x=4), 2.5))
        assert outcome == [0.5, False, False] and info["action_state"]["status"] == "completed"
    _, reset, step, close = mod.requests
    assert reset.HasField("seed") and json.loads(reset.options) == {"max_steps": 3}
    assert (
        step.timeout_seconds == 2.5 and step.actions[0].payload.Unpack(sent := ProtoMoveTo()) and sent.x == 4
    )
    assert close == wire.CloseSessionRequest(session_id="s1")


def test_info_is_a_json_string_that_is_also_read_by_key(env):
    _, info = env.reset()
    assert json.loads(info) == dict(info) == dict(info.items()) == {"steps": 0}
    assert (info, info[0], info[-2:], "ste" in info) == ('{"steps": 0}', "{", "0}", True)
    assert (info.get("steps"), info.get("other", 5), list(info.values())) == (0, 5, [0])
    assert pickle.loads(pickle.dumps(info))["steps"] == 0
    with pytest.raises(KeyError):
        info["other"]


@pytest.mark.parametrize(
    "address",
    [
        "",
        "127.0.0.1",
        "1",
        ":1",
        "127.0.0.1:0",
        "127.0.0.1:65536",
        "127.0.0.1:x",
        "http://127.0.0.1:1",
        "127.0.0.1：1",
        1,
        None,
    ],
)
def test_a_malformed_address_is_refused_before_any_connection(address, monkeypatch):
    monkeypatch.delattr(grpc, "insecure_channel")
    with pytest.raises(BadInputError, match=r"malformed address .* HOST:PORT"):
        GymCraftEnv(UUID, address)


def test_a_loopback_address_does_not_go_through_a_proxy(mod, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("grpc_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "no_grpc_proxy"):
            monkeypatch.delenv(name, raising=False)
        with GymCraftEnv(UUID, mod.address, deadlines=Deadlines(connect=3)) as env:
            assert env.session_id == "s1"


def test_a_port_where_nothing_listens():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        error = failure(
            gymcraft.ServerUnavailableError, grpc.StatusCode.UNAVAILABLE, lambda: GymCraftEnv(UUID, address)
        )
    assert f"cannot reach a GymCraft server at {address}" in str(error)


def test_a_port_that_accepts_and_says_nothing():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        error = failure(
            gymcraft.ServerTimeoutError,
            grpc.StatusCode.DEADLINE_EXCEEDED,
            lambda: GymCraftEnv(UUID, address, deadlines=Deadlines(connect=0.2)),
        )
    assert "did not answer Connect within 0.2 s" in str(error)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env: env.reset(), "Reset within 0.1 s"),
        (lambda env: env.step(NOOP), "Step within 0.15 s"),
        (lambda env: env.step({**NOOP, "timeout_seconds": 0.1}), "Step within 0.25 s"),
    ],
)
def test_a_server_that_falls_silent(mod, env, call, message):
    mod.delays = {"Reset": 600, "Step": 600}
    env.deadlines = Deadlines(reset=0.1, step=0.05, untimed_step=0.15)
    assert message in str(
        failure(gymcraft.ServerTimeoutError, grpc.StatusCode.DEADLINE_EXCEEDED, lambda: call(env))
    )


@pytest.mark.parametrize(
    ("timeout", "untimed"), [(30, 0.01), (1e30, 0.01), (0, math.inf), (math.inf, math.inf)]
)
def test_a_step_may_take_as_long_as_its_timeout(mod, env, timeout, untimed):
    mod.delays = {"Step": 0.1}
    env.deadlines = Deadlines(step=0.01, untimed_step=untimed)
    assert env.step({**NOOP, "timeout_seconds": timeout})[1] == 0.5


@pytest.mark.parametrize("seconds", [0, -1, math.nan, None, "5"])
def test_a_deadline_must_be_positive(seconds):
    with pytest.raises(BadInputError, match="reset deadline"):
        Deadlines(reset=seconds)


def test_a_server_that_dies(mod, env):
    mod.stop()
    error = failure(gymcraft.ServerUnavailableError, grpc.StatusCode.UNAVAILABLE, lambda: env.step(NOOP))
    assert "lost the connection" in str(error)
    env.close()
    env.close()
    with pytest.raises(BadInputError, match="closed"):
        env.reset()


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (grpc.StatusCode.NOT_FOUND, gymcraft.ServerError),
        (grpc.StatusCode.ALREADY_EXISTS, gymcraft.ServerError),
        (grpc.StatusCode.INVALID_ARGUMENT, BadInputError),
    ],
)
def test_a_refusal_keeps_its_status_and_cannot_write_to_the_terminal(mod, code, kind):
    mod.answers["Connect"] = (code, "no\n\x1b[2Jway")
    error = failure(kind, code, lambda: GymCraftEnv(UUID, mod.address))
    assert error.details() == "no\n\x1b[2Jway" and f"{code.name}: no" in str(error)


def test_another_grpc_service(mod):
    mod.answers["Connect"] = (grpc.StatusCode.UNIMPLEMENTED, "Method not found")
    error = failure(
        gymcraft.UnsupportedServerError, grpc.StatusCode.UNIMPLEMENTED, lambda: GymCraftEnv(UUID, mod.address)
    )
    assert "not a GymCraft server" in str(error)


@pytest.mark.parametrize(
    "metadata", [{}, {"env_id": "a"}, {"limit": 1.0}], ids=["none", "valid UTF-8", "not UTF-8"]
)
def test_a_1_3_server_with_no_actions_is_refused_by_name_and_its_session_given_back(mod, metadata):
    struct = Struct()
    struct.update(metadata)
    field_3 = bytes([3 << 3 | 2, struct.ByteSize()]) + struct.SerializeToString()
    field_6 = bytes([6 << 3 | 2, 2, 10, 0])
    mod.answers["Connect"] = wire.ConnectResponse(session_id="s13").SerializeToString() + field_3 + field_6
    error = failure(
        gymcraft.UnsupportedServerError,
        grpc.StatusCode.FAILED_PRECONDITION,
        lambda: GymCraftEnv(UUID, mod.address),
    )
    assert "GymCraft 1.3" in str(error)
    assert mod.requests[-1] == wire.CloseSessionRequest(session_id="s13")


def test_metadata_that_is_not_json(mod):
    mod.answers["Connect"].metadata = "<html>"
    with pytest.raises(GymCraftError, match="metadata is not a JSON object"):
        GymCraftEnv(UUID, mod.address)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda env: env.step(None), "a batch must be a dict"),
        (lambda env: env.step(NOOP["actions"]), "a batch must be a dict"),
        (lambda env: env.step(NOOP["actions"][0]), "a batch must be a dict"),
        (lambda env: env.step({"actions": [ProtoNoop()]}), "an action must be a dict"),
        (lambda env: env.step(single_action(3, ProtoNoop())), "component_id must be a string"),
        (lambda env: env.step(single_action("gymcraft:noop", ProtoNoop)), "not the class ProtoNoop"),
        (lambda env: env.step({**NOOP, "timeout_seconds": "5"}), "timeout_seconds must be a number"),
        (lambda env: env.step({**NOOP, "timeout_seconds": math.nan}), "timeout_seconds must be a number"),
        (lambda env: env.reset(seed=2**31), "seed must be"),
        (lambda env: env.reset(seed=1.5), "seed must be"),
        (lambda env: env.reset(options="{}"), "options must be a dict"),
        (lambda env: env.reset(options={"a": {1}}), "only JSON values"),
    ],
)
def test_a_call_of_the_wrong_shape_never_reaches_the_server(mod, env, call, message):
    with pytest.raises(BadInputError, match=message):
        call(env)
    assert len(mod.requests) == 1


def test_snapshots_need_an_in_process_world(env):
    for call in (env.snapshot, lambda: env.restore(b"")):
        with pytest.raises(GymCraftError, match=r"gymcraft\.make"):
            call()


@pytest.mark.parametrize(
    ("name", "type_name", "value", "message"),
    [
        ("addon:mood", "ProtoMood", b"", "unknown observation component"),
        ("gymcraft:self", "ProtoWorldState", b"", "not gymcraft.gym.observation.ProtoSelfState"),
        ("gymcraft:self", "ProtoSelfState", b"\xff", "damaged"),
    ],
)
def test_an_observation_that_cannot_be_read(name, type_name, value, message):
    packed = Any(type_url=f"type.googleapis.com/gymcraft.gym.observation.{type_name}", value=value)
    with pytest.raises(ValueError, match=message):
        gymcraft.unpack_observation(ProtoMcObservation(components={name: packed}))


def test_importing_the_package_loads_nothing_heavy_and_warns_of_nothing():
    program = "import sys, gymcraft; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-W", "error", "-c", program], capture_output=True, check=True)
    loaded = set(done.stdout.decode().split())
    assert "gymcraft.client" in loaded
    assert not loaded & {"numba", "openai", "fastapi", "uvicorn", "typer", "gymcraft.world"}
