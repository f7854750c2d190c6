"""RCON from outside: other people's clients, and each way in which vanilla is strict."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcrcon import MCRcon, MCRconException
from mctools import RCONClient
from support.rcon import Wire, packet

from gymcraft.sandbox import Sandbox
from gymcraft.util.errors import GymCraftError

ONLINE = "There are 1 of a max of 20 players online: Steve"
LONG_QUERY = "execute as @e[type=armor_stand] run data get entity @s Pos"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("rcon"), port=0, seed=1, size=32, realtime=False) as box:
        for _ in range(150):
            assert box.run("summon armor_stand 3 80 3").ok
        yield box


def test_mcrcon_logs_in_and_runs_commands(shared):
    with MCRcon("127.0.0.1", shared.password, shared.port) as client:
        assert client.command("/list") == ONLINE
        assert client.command("give Steve diamond 64") == "Gave 64 [Diamond] to Steve"
        assert client.command("say 你好") == ""
    stranger = MCRcon("127.0.0.1", "wrong", shared.port)
    with pytest.raises(MCRconException, match="Login failed"):
        stranger.connect()
    stranger.disconnect()


def test_mctools_logs_in_and_joins_a_split_reply(shared):
    client = RCONClient("127.0.0.1", shared.port, format_method=RCONClient.RAW)
    try:
        assert not client.login("wrong")
        assert client.login(shared.password)
        assert client.command("setblock 1 80 1 stone") == "Changed the block at 1, 80, 1"
        whole = "".join(shared.run(LONG_QUERY).messages)
        assert len(whole) > 8192
        assert client.command(LONG_QUERY) == whole
    finally:
        client.stop()


def test_nothing_runs_without_a_login_and_a_failed_one_logs_out(shared):
    with Wire(shared.port) as wire:
        assert wire.ask(5, 2, "setblock 2 80 2 stone") == (-1, 2, "")
        assert wire.ask(6, 3, "") == (-1, 2, "")
        assert wire.ask(7, 100, "") == (7, 0, "Unknown request 64")
        assert wire.ask(7, -1, "") == (7, 0, "Unknown request ffffffff")
        assert wire.ask(8, 3, shared.password) == (8, 2, "")
        assert wire.ask(9, 2, "execute if block 2 80 2 air") == (9, 0, "Test passed")
        assert wire.ask(10, 3, "密码") == (-1, 2, "")
        assert wire.ask(11, 2, "list") == (-1, 2, "")


@pytest.mark.parametrize(
    "data",
    [packet(1, 2, "list") * 2, packet(1, 2, "list")[:-1], b"\4\0\0\0\0\0\0\0", packet(1, 2, "x" * 1447)],
    ids=["two packets", "part of one", "under ten bytes", "1447 bytes"],
)
def test_a_read_that_is_not_one_packet_ends_the_connection(shared, data):
    with Wire(shared.port, shared.password) as wire:
        assert wire.send(data) is None


def test_the_longest_command_runs_and_an_errors_messages_are_glued(shared):
    with Wire(shared.port, shared.password) as wire:
        reply = wire.run("x" * 1446)
    assert reply == "Unknown or incomplete command, see below for error" + "x" * 1446 + "<--[HERE]"


def test_a_long_reply_comes_in_pieces_before_the_answer_to_a_marker(shared):
    with Wire(shared.port, shared.password) as wire:
        pieces = [wire.ask(3, 2, LONG_QUERY), wire.ask(4, 100, "")]
        while pieces[-1][0] == 3:
            pieces.append(wire.read())
    assert [len(text) for _, _, text in pieces[:2]] == [4096, 4096]
    assert "".join(text for _, _, text in pieces[:-1]).count("has the following entity data") == 150


def test_clients_at_once_lose_no_command_while_the_clock_runs(start):
    box = start(realtime=True)
    box.run("scoreboard objectives add n dummy")

    def count(_):
        with Wire(box.port, box.password) as wire:
            return [wire.run("scoreboard players add x n 1") for _ in range(25)]

    with ThreadPoolExecutor(8) as pool:
        assert len({reply for replies in pool.map(count, range(8)) for reply in replies}) == 200
    for _ in range(1000):
        if box.run("time query gametime").result >= 3:
            return
        time.sleep(0.02)
    pytest.fail("the clock stands still")


def test_the_65th_connection_is_refused(box):
    wires = [Wire(box.port, box.password) for _ in range(64)]
    with Wire(box.port) as extra:
        assert extra.read() is None
    for wire in wires:
        with wire:
            assert wire.run("list") == ONLINE


def test_stop_is_answered_and_leaves_no_thread_or_socket(start, log):
    before = set(threading.enumerate())
    box = start()
    with Wire(box.port) as idle, Wire(box.port, box.password) as wire:
        assert wire.run("stop") == "Stopping the server"
        box.wait()
        assert idle.read() is None and wire.read() is None
    box.close()
    assert set(threading.enumerate()) == before
    socket.create_server(("127.0.0.1", box.port)).close()
    with pytest.raises(GymCraftError, match="has stopped"):
        box.run("list")
    assert log().count("[RCON Listener #1/INFO]: Thread RCON Client /127.0.0.1 started") == 2
    assert "[RCON Client /127.0.0.1 #3/INFO]: Thread RCON Client /127.0.0.1 shutting down" in log()


def test_a_taken_port_is_named_and_the_folder_is_free_again(start):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(GymCraftError, match="another --port"),
    ):
        start(port=taken.getsockname()[1])
    assert start().address.startswith("127.0.0.1:")
