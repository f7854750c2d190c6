"""Who gets in, and what becomes of a client that is slow, silent or broken."""

import json
import random
import shutil
import socket
import threading
import time
import uuid
import zlib

import pytest
from support.client_fuzzing import errors_in_log, fuzz_login, fuzz_play
from support.raw_client import RawClient

from gymcraft.formats.java.packets import encode_varint
from gymcraft.sandbox import Sandbox
from gymcraft.sandbox._java import connection, listener
from gymcraft.sandbox._java.entities import EntityTracker
from gymcraft.sandbox._server import SandboxServer


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Sandbox(
        tmp_path_factory.mktemp("server"), port=0, java_port=0, seed=1, size=32, realtime=False
    ) as box:
        yield box
        assert not errors_in_log(box)


def logged(box, text):
    for _ in range(3000):
        if text in (box.folder / "logs" / "latest.log").read_text("utf-8"):
            return True
        time.sleep(0.01)
    return False


def test_the_port_is_closed_unless_it_is_asked_for(tmp_path, server):
    assert server.java_address == f"127.0.0.1:{server.java_port}"
    with Sandbox(tmp_path, port=0, size=32, realtime=False) as box:
        assert box.java_address is None


def test_the_status_names_the_version_and_the_players_and_answers_a_ping(server):
    with RawClient(server.java_port) as client:
        client.shake_hands("status", protocol=47)
        client.send("ping_start")
        status = json.loads(client.wait_for("server_info").string())
        client.send("ping", time=12345)
        assert client.wait_for("ping").read("i64") == 12345
    assert status["version"] == {"name": "1.21.1", "protocol": 767}
    assert "Steve" in [each["name"] for each in status["players"]["sample"]]


@pytest.mark.parametrize("protocol", [47, 766, 768, 775])
def test_another_version_is_told_which_one_to_use(server, protocol):
    with RawClient(server.java_port) as client:
        client.shake_hands(protocol=protocol)
        client.wait_for(None)
    assert "Please use 1.21.1" in client.reason


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Steve", "already taken"),
        ("steve", "differs only in case"),
        ("a b", "1 to 16"),
        ("x" * 17, "1 to 16"),
    ],
)
def test_a_name_that_cannot_be_used_is_refused(server, name, reason):
    with RawClient(server.java_port) as client:
        assert not client.join(name)
    assert reason in client.reason


def test_a_second_login_takes_over_the_player(server):
    with RawClient(server.java_port) as first, RawClient(server.java_port) as second:
        assert first.join("Twice") and server.run("give Twice diamond 3").ok and second.join("Twice")
        first.wait_for(None)
        assert "another location" in first.reason
        assert second.sync() and server.run("clear Twice diamond").result == 3


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (encode_varint(2_000_000), "over the limit of 256 KiB"),
        (b"\xff\xff\xff\xff", "over the limit"),
        (b"\x10" + encode_varint(8_000_000) + zlib.compress(bytes(4)), "over the limit"),
        (b"\x02\x00\x7f", "no packet 127"),
        (b"\x04\x00\x00\x01\x01", "1 bytes too many"),
        (b"\x03\x00\x1a\x00", "cut short"),
    ],
)
def test_a_broken_or_oversized_packet_ends_the_connection_with_its_cause(server, data, reason):
    """Of an oversized packet only the length is sent, so the server cannot have waited for the rest."""
    with RawClient(server.java_port) as client:
        assert client.join("Broken")
        client.socket.sendall(data)
        client.wait_for(None)
    assert reason in client.reason


def test_a_client_that_quits_is_not_kicked(server):
    with RawClient(server.java_port) as client:
        assert client.join("Quitter")
        client.socket.shutdown(socket.SHUT_WR)
        client.wait_for(None)
    assert client.reason is None and logged(server, "Quitter lost connection: Disconnected")


def test_before_the_login_only_small_packets_are_taken(server):
    with RawClient(server.java_port) as client:
        client.shake_hands()
        client.socket.sendall(encode_varint(5000))
        client.wait_for(None)
    assert "over the limit of 4 KiB" in client.reason


def test_a_silent_client_is_dropped_and_holds_nobody_up(server, monkeypatch):
    with RawClient(server.java_port) as other:
        assert other.join("Patient")
        assert other.sync()
        monkeypatch.setattr(connection, "KEEP_ALIVE_SECONDS", 0.05)
        with RawClient(server.java_port) as playing:
            assert playing.join("Silent")
            playing.wait_for(None)
        monkeypatch.setattr(listener, "LOGIN_SECONDS", 0.2)
        with RawClient(server.java_port) as logging_in:
            logging_in.shake_hands()
            assert other.sync()
            logging_in.wait_for(None)
    assert (playing.reason, logging_in.reason) == ("Timed out", "Took too long to log in")
    assert logged(server, "Silent lost connection: Timed out")


def test_a_busy_server_does_not_time_its_clients_out(server, monkeypatch):
    monkeypatch.setattr(connection, "KEEP_ALIVE_SECONDS", 1.0)
    is_free = threading.Event()
    with RawClient(server.java_port) as client:
        assert client.join("Waiting")
        number = client.wait_for("keep_alive").read("i64")
        server._loop.submit(is_free.wait)
        client.send("flying", onGround=True)
        time.sleep(0.2)
        client.send("keep_alive", keepAliveId=number)
        time.sleep(1.2)
        is_free.set()
        assert client.sync()


def test_a_client_that_reads_nothing_is_dropped_and_holds_nobody_up(server, monkeypatch):
    monkeypatch.setattr(connection, "MAX_UNSENT_BYTES", 1 << 20)
    noise = random.Random(1).randbytes(15_000).hex()
    with RawClient(server.java_port) as deaf, RawClient(server.java_port) as other:
        deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        assert deaf.join("Deaf") and other.join("Hearing")
        sent = next(count for count in range(5000) if not server.run(f'tellraw Deaf "{noise}"').ok)
        assert sent > 60 and other.sync()
    assert logged(server, "Deaf lost connection: The client has left 1 MiB unread")


def test_a_flood_in_the_configuration_is_refused(server):
    with RawClient(server.java_port) as client:
        client.shake_hands()
        client.send("login_start", username="Flood", playerUUID=uuid.UUID(int=0))
        client.stream.compression_threshold = client.wait_for("compress").varint()
        client.send("login_acknowledged")
        client.wait_for("success")
        client.state = "configuration"
        for _ in range(65):
            client.send("pong", id=0)
        client.wait_for(None)
    assert "over 64 packets" in client.reason


def test_ticks_pass_between_a_clients_slow_commands(start, monkeypatch):
    box, ticks = start(realtime=True), []

    def save_slowly(server):
        ticks.append(server.level.header.tick)
        time.sleep(0.06)

    assert box.run("op Saver").ok
    monkeypatch.setattr(SandboxServer, "save", save_slowly)
    with RawClient(box.java_port) as client:
        assert client.join("Saver")
        client.socket.sendall(4 * client.stream.pack(client.encode("chat_command", command="save-all")))
        assert client.sync()
    assert len(set(ticks)) == 4


def test_a_script_that_makes_a_clients_player_leave_disconnects_the_client(server):
    with RawClient(server.java_port) as client:
        assert client.join("Scripted")
        server.join("Scripted").leave()
        server.step()
        assert not client.sync()
    assert client.reason == "Disconnected" and not errors_in_log(server)


def test_the_world_goes_on_when_its_entities_cannot_be_sent(start, monkeypatch):
    box = start()
    with RawClient(box.java_port) as client, monkeypatch.context() as patch:
        assert client.join("Alex") and client.sync()
        patch.setattr(EntityTracker, "update", lambda _: 1 / 0)
        box.step()
        assert not client.sync()
    assert client.reason == "Internal server error" and logged(box, "ZeroDivisionError")
    with RawClient(box.java_port) as client:
        assert client.join("Alex") and client.sync()


def test_clients_are_told_of_a_stop_and_none_is_online_after_a_crash(tmp_path):
    options = {"port": 0, "java_port": 0, "size": 32, "realtime": False}
    with Sandbox(tmp_path / "a", **options) as box, RawClient(box.java_port) as client:
        assert client.join("Alex") and box.run("give Alex bread 5").ok and box.run("save-all").ok
        shutil.copytree(box.folder / "world", tmp_path / "crashed" / "world")
        box.close()
        client.wait_for(None)
    assert client.reason == "Server closed"
    for folder in ("a", "crashed"):
        with Sandbox(tmp_path / folder, **options) as box, RawClient(box.java_port) as client:
            assert box.run("list").result == 1
            assert client.join("Alex") and box.run("clear Alex bread").result == 5


def test_no_packet_breaks_the_server(server):
    rng = random.Random(1)
    fuzz_login(server, rng, 100)
    outcomes = fuzz_play(server, rng, 1000)
    assert not errors_in_log(server)
    assert outcomes["kicked"] > 10 and len(outcomes) > 30
