import gc
import json
import socket
import subprocess
import sys
import threading
import time

import grpc
import pytest
from support.playground import Player, batch

import gymcraft
from gymcraft.client import make_step_request
from gymcraft.env_server import sessions
from gymcraft.env_server.server import EnvServer
from gymcraft.gym.action.action_pb2 import ProtoMcAction
from gymcraft.gym.rpc import env_service_pb2 as rpc
from gymcraft.gym.rpc.env_service_pb2_grpc import GymEnvServiceStub

Code = grpc.StatusCode


@pytest.fixture
def server():
    with EnvServer(["simple_mob", "iron_mining"], copies=2) as running:
        yield running


def own_connection(server):
    return grpc.insecure_channel(server.address, [("grpc.use_local_subchannel_pool", 1)])


@pytest.fixture
def stub(server):
    with own_connection(server) as channel:
        yield GymEnvServiceStub(channel)


def code_of(call, request):
    with pytest.raises(grpc.RpcError) as caught:
        call(request)
    return caught.value.code()


def eventually(attempt):
    """Retries what depends on the system noticing that a connection has ended."""
    for _ in range(200):
        try:
            return attempt()
        except (grpc.RpcError, AssertionError):
            time.sleep(0.05)
    return attempt()


def test_connect_describes_the_environment(server, stub):
    assert [env.task for env in server.envs] == ["simple_mob"] * 2 + ["iron_mining"] * 2
    uuid = server.envs[3].uuid
    answer = stub.Connect(rpc.ConnectRequest(entity_uuid=uuid.upper()))
    metadata = json.loads(answer.metadata)
    assert metadata == {
        "env_id": metadata["env_id"],
        "env_type_id": "gymcraft:iron_mining",
        "entity_uuid": uuid,
        "entity_type": "gymcraft:player_sim",
        "disable_vanilla_ai": False,
        "allow_multiple_actions": True,
    }
    assert list(json.loads(answer.action_space_json)["spaces"])[:2] == ["gymcraft:noop", "gymcraft:move_to"]
    assert len(json.loads(answer.observation_space_json)["spaces"]) == 6


def test_status_codes(server, stub):
    uuid = server.envs[2].uuid
    assert code_of(stub.Connect, rpc.ConnectRequest(entity_uuid="steve")) == Code.INVALID_ARGUMENT
    assert code_of(stub.Connect, rpc.ConnectRequest(entity_uuid=uuid[:-4] + "0000")) == Code.NOT_FOUND
    assert code_of(stub.Step, rpc.StepRequest()) == code_of(stub.Reset, rpc.ResetRequest()) == Code.NOT_FOUND
    session = stub.Connect(rpc.ConnectRequest(entity_uuid=uuid)).session_id
    assert code_of(stub.Connect, rpc.ConnectRequest(entity_uuid=uuid)) == Code.ALREADY_EXISTS
    for options, code in [
        ('{"max_steps": 0}', Code.INVALID_ARGUMENT),
        ('{"shuffle": "yes"}', Code.INVALID_ARGUMENT),
        ('{"commands": ["say \\ud800"]}', Code.INVALID_ARGUMENT),
        ("[1]", Code.INVALID_ARGUMENT),
        ("{", Code.UNKNOWN),
        ("[" * 100_000, Code.UNKNOWN),
    ]:
        assert code_of(stub.Reset, rpc.ResetRequest(session_id=session, options=options)) == code
    stub.Reset(rpc.ResetRequest(session_id=session, options='{"never_heard_of": 1}'))
    assert stub.CloseSession(rpc.CloseSessionRequest(session_id=session)).closed
    assert not stub.CloseSession(rpc.CloseSessionRequest(session_id=session)).closed
    assert code_of(stub.Step, rpc.StepRequest(session_id=session)) == Code.NOT_FOUND
    stub.Connect(rpc.ConnectRequest(entity_uuid=uuid))


@pytest.mark.parametrize(
    ("payload", "reason"),
    [
        (None, "action payload is missing"),
        ({"type_url": "type.googleapis.com/gymcraft.gym.action.ProtoNoop"}, "unexpected payload type"),
        (
            {"type_url": "type.googleapis.com/gymcraft.gym.action.ProtoMoveTo", "value": b"\xff"},
            "unexpected payload type",
        ),
    ],
)
def test_a_bad_payload_fails_in_band(server, stub, payload, reason):
    session = stub.Connect(rpc.ConnectRequest(entity_uuid=server.envs[0].uuid)).session_id
    action = ProtoMcAction(component_id="gymcraft:move_to", payload=payload)
    answer = stub.Step(rpc.StepRequest(session_id=session, actions=[action]))
    assert answer.observation.header.last_action_description == f"action batch stopped at index 0: {reason}"


def test_the_wire_gives_what_the_process_gives(server):
    steps = [
        ["/send_chat 你好", "/update_interesting_blocks add chest", "/open_menu block 2 64 2"],
        ["/move_menu_item 1 35 0 1", "/break_block -3 64 0"],
        ["/move_to 7.5 65 7.5", "/drop_item 0", "/break_block 0 0 0"],
    ]
    with gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as remote:
        local = gymcraft.make("simple_mob")
        assert remote.remote_metadata == local.remote_metadata
        assert remote.reset(seed=5) == local.reset(seed=5)
        for lines in steps:
            assert remote.step(batch(*lines)) == local.step(batch(*lines))


def test_copies_are_separate_worlds(server):
    first, second = (Player(gymcraft.GymCraftEnv(env.uuid, server.address)) for env in server.envs[:2])
    first.do("/send_chat hello", "/move_to 0 64 -8")
    second.do("/noop")
    assert (second.tick, second.place, len(second.obs["gymcraft:chat"].messages)) == (1, (0.5, 64, 0.5), 0)


def test_a_killed_client_is_replaced_at_once(server, stub):
    uuid = server.envs[0].uuid
    program = """if True:
        import sys, gymcraft
        env = gymcraft.GymCraftEnv(*sys.argv[1:])
        input(env.session_id + "\\n")"""
    command = [sys.executable, "-c", program, uuid, server.address]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as client:
        old = client.stdout.readline().strip()
        assert code_of(stub.Connect, rpc.ConnectRequest(entity_uuid=uuid)) == Code.ALREADY_EXISTS
        client.kill()
    eventually(lambda: stub.Connect(rpc.ConnectRequest(entity_uuid=uuid)))
    assert code_of(stub.Step, rpc.StepRequest(session_id=old)) == Code.NOT_FOUND


def dropped_session(server):
    with own_connection(server) as channel:
        return (
            GymEnvServiceStub(channel).Connect(rpc.ConnectRequest(entity_uuid=server.envs[0].uuid)).session_id
        )


def test_a_dropped_session_is_revived_by_its_id(server, stub):
    stub.Step(rpc.StepRequest(session_id=dropped_session(server)))
    assert code_of(stub.Connect, rpc.ConnectRequest(entity_uuid=server.envs[0].uuid)) == Code.ALREADY_EXISTS


def test_only_a_dropped_session_expires(server, stub, monkeypatch):
    monkeypatch.setattr(sessions, "LINGER_SECONDS", 0)
    live = stub.Connect(rpc.ConnectRequest(entity_uuid=server.envs[1].uuid)).session_id
    dropped = dropped_session(server)

    def is_free():
        assert not server._sessions.leases[server.envs[0].uuid].session

    eventually(is_free)
    assert code_of(stub.Step, rpc.StepRequest(session_id=dropped)) == Code.NOT_FOUND
    stub.Step(rpc.StepRequest(session_id=live))


def test_in_real_time_the_world_runs_between_steps_and_never_ahead_of_the_clock():
    with EnvServer(["simple_mob"], realtime=True) as server:
        started = time.monotonic()
        player = Player(gymcraft.GymCraftEnv(server.envs[0].uuid, server.address))
        player.do("/jump")
        time.sleep(0.75)
        player.do("/noop")
        assert player.me.on_ground
        player.wait(10)
        assert 27 <= player.tick <= (time.monotonic() - started) * 20


def test_a_step_whose_client_gave_up_is_interrupted():
    with EnvServer(["simple_mob"], realtime=True) as server, own_connection(server) as channel:
        stub = GymEnvServiceStub(channel)
        session = stub.Connect(rpc.ConnectRequest(entity_uuid=server.envs[0].uuid)).session_id
        with pytest.raises(grpc.RpcError):
            stub.Step(
                make_step_request(session, batch("/break_block -3 65 -3", "/send_chat done")), timeout=0.3
            )
        after = gymcraft.unpack_observation(stub.Step(rpc.StepRequest(session_id=session)).observation)
        assert not after["gymcraft:chat"].messages


def test_calls_that_never_send_their_request_hold_up_no_other_connection(server, stub):
    never = threading.Event()
    with own_connection(server) as channel:
        begin = channel.stream_unary("/gymcraft.gym.rpc.GymEnvService/Step")
        stalled = [begin.future(iter(never.wait, True)) for _ in range(100)]
        try:
            time.sleep(0.3)
            assert stub.Connect(rpc.ConnectRequest(entity_uuid=server.envs[0].uuid), timeout=20).session_id
            assert not any(call.done() for call in stalled)
        finally:
            channel.close()
            never.set()


def test_a_live_session_survives_a_list_of_connections_that_misses_it(server, stub, monkeypatch):
    request = rpc.ConnectRequest(entity_uuid=server.envs[0].uuid)
    stub.Connect(request)
    real, misses = sessions.Sessions._connected, [set()]
    monkeypatch.setattr(sessions.Sessions, "_connected", lambda self: misses.pop() if misses else real(self))
    assert code_of(stub.Connect, request) == Code.ALREADY_EXISTS


def test_a_report_of_over_four_megabytes_reaches_the_client(server):
    with gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as env:
        player = Player(env, commands=["item replace entity @s weapon.mainhand with stone"])
        session = player.do("/open_menu self")["session_id"]
        there_and_back = batch(*[f"/move_menu_item {session} {ends} 1" for ends in ("0 30", "30 0")] * 128)
        player.step({"actions": there_and_back["actions"] * 200})
        assert player.state["status"] == "completed"
        assert len(player.info) > 4 << 20


def test_closing_leaves_no_thread_and_frees_the_port():
    before = set(threading.enumerate())
    with (
        EnvServer(["simple_mob"]) as server,
        gymcraft.GymCraftEnv(server.envs[0].uuid, server.address) as env,
    ):
        env.reset()
    assert not [
        thread for thread in set(threading.enumerate()) - before if thread.name.startswith("gymcraft")
    ]
    EnvServer(["simple_mob"], port=int(server.address.rpartition(":")[2])).close()


def test_a_taken_port_is_named():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(gymcraft.GymCraftError, match="cannot listen on 127"),
    ):
        EnvServer(["simple_mob"], port=taken.getsockname()[1])


def test_failed_actions_do_not_use_up_the_connection(server):
    """A call counts against the connection's limit for as long as anything refers to its context."""
    with gymcraft.GymCraftEnv(server.envs[0].uuid, address=server.address) as env:
        player = Player(env)
        gc.disable()
        try:
            for _ in range(40):
                player.fail("/drop_item 9 1")
                player.fail("/break_block 0 70 0")
        finally:
            gc.enable()
