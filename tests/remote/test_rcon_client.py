import socket
import struct
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from gymcraft.remote.addresses import parse_address
from gymcraft.remote.errors import LostReplyError, UnreachableError, WrongPasswordError
from gymcraft.remote.rcon import client as module
from gymcraft.remote.rcon.client import RconClient
from gymcraft.util.errors import BadInputError


@pytest.fixture
def connect(serve):
    clients = []

    def connect(name="vanilla-1.21.1", password=None, **options):
        front, _ = serve(name)
        clients.append(RconClient("127.0.0.1", front.port, password or front.password, **options))
        return front, clients[-1]

    yield connect
    for each in clients:
        each.close()


@contextmanager
def listening(talk, host="127.0.0.1"):
    """A server for one connection, which `talk` gets."""

    def serve():
        with suppress(OSError), listener.accept()[0] as link:
            talk(link)

    with socket.create_server(
        (host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET
    ) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


def answer(link, kind, body=b""):
    data = struct.pack("<i", len(body) + 10) + link.recv(1460)[4:8] + struct.pack("<i", kind) + body + b"\0\0"
    for at in range(len(data)):
        link.sendall(data[at : at + 1])


@pytest.mark.parametrize("name", ["vanilla-1.21.1", "paper-1.21.1", "forge-1.20.1", "forge-1.21.1"])
def test_replies_of_any_length_come_whole_on_one_connection(connect, name):
    front, rcon = connect(name)
    for text in ("", "a", "a" * 4095, "a" * 4096, "a" * 8192, "a" * 50_000, "Unknown request 64"):
        front.mishaps.append(lambda _, text=text: text)
        assert rcon.send("seed") == text
    assert (front.logins, len(front.received)) == (1, 7)


def test_a_packet_may_have_three_bytes_for_each_character(connect):
    front, rcon = connect()
    front.mishaps.append(lambda _: "钻" * 9000)
    assert rcon.send("seed") == "钻" * 9000


@pytest.mark.parametrize("reply", ["", "late"])
def test_a_slow_command_is_waited_for_even_if_it_says_nothing(connect, reply):
    front, rcon = connect("forge-1.21.1")
    front.mishaps.append(lambda _: time.sleep(0.5) or reply)
    assert rcon.send("seed") == reply


def test_a_server_that_pauses_before_it_reads_finds_one_packet():
    def talk(link):
        for kind, body in ((2, b""), (0, b"Seed: [1]"), (0, b"")):
            answer(link, kind, body)
        time.sleep(0.6)
        waiting = link.recv(1460, socket.MSG_PEEK)
        answer(link, 0, b"alone" if waiting.endswith(b"list\0\0") else b"glued")
        answer(link, 0)

    with listening(talk) as port:
        rcon = RconClient("127.0.0.1", port, "secret", timeout=10)
        assert (rcon.send("seed"), rcon.send("list")) == ("Seed: [1]", "alone")
        rcon.close()


def test_the_longest_command_is_sent_and_a_longer_one_is_not(connect):
    front, rcon = connect()
    longest = "say " + "钻" * 480 + "ab"
    rcon.send(longest)
    for command, cause in ((longest + "c", "1446 bytes"), ("say a\0b", "NUL")):
        with pytest.raises(BadInputError, match=cause):
            rcon.send(command)
    assert front.received == [longest]


def test_a_restart_is_noticed_before_sending(connect):
    front, rcon = connect()
    rcon.send("seed")
    front.close()
    with pytest.raises(UnreachableError, match="enable-rcon"):
        rcon.send("say 1")
    front.start(front.port)
    rcon.send("say 2")
    front.close()
    front.start(front.port)
    rcon.send("say 3")
    assert front.received == ["seed", "say 2", "say 3"]


def test_a_connection_that_died_without_a_word_gets_no_command(monkeypatch):
    heard = []

    def talk(link):
        for kind in (2, 0, 0):
            answer(link, kind)
        heard.append(link.recv(1460))

    with listening(talk) as port:
        rcon = RconClient("127.0.0.1", port, "secret", timeout=0.5)
        rcon.send("seed")
        monkeypatch.setattr(module, "IDLE_SECONDS", 0)
        with pytest.raises(UnreachableError):
            rcon.send("give Steve diamond")
    assert len(heard) == 1 and b"give" not in heard[0]


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda _: None, "hung up"),
        (lambda _: time.sleep(0.6) or "old", "0.4 s"),
        (lambda _: "a" * 9**6, "over"),
    ],
)
def test_a_lost_reply_is_not_sent_again_or_given_to_the_next_command(connect, monkeypatch, mishap, cause):
    monkeypatch.setattr(module, "MAX_REPLY_BYTES", 10_000)
    front, rcon = connect(timeout=0.4)
    front.mishaps.append(mishap)
    with pytest.raises(LostReplyError, match=cause):
        rcon.send("say 1")
    with front.lock:
        assert front.received == ["say 1"]
    assert rcon.send("seed") == "Seed: [1]"


@pytest.mark.parametrize("password", ["hunter2", "hunter2\0", "hunter2" * 300])
def test_a_bad_password_is_named_but_not_shown(connect, password):
    front, rcon = connect(password=password)
    with pytest.raises((WrongPasswordError, BadInputError), match="password") as caught:
        rcon.send("seed")
    assert "hunter2" not in str(caught.value) and not front.received


@pytest.mark.parametrize(
    "reply", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\xff" * 20, b"\x0a" + bytes(13), None]
)
def test_a_port_that_is_not_rcon_is_named(reply):
    def talk(link):
        link.recv(1460)
        link.recv(1) if reply is None else link.sendall(reply)

    with listening(talk) as port, pytest.raises(UnreachableError, match="does not answer as RCON"):
        RconClient("127.0.0.1", port, "secret", timeout=0.3).send("seed")


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_packets_may_come_a_byte_at_a_time(host):
    try:
        socket.create_server((host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError:
        pytest.skip("this machine has no IPv6")

    def talk(link):
        for kind, body in ((2, b""), (0, "钻石".encode()), (0, b"Unknown request 64")):
            answer(link, kind, body)

    with listening(talk, host) as port:
        rcon = RconClient(host, port, "secret")
        assert rcon.send("seed") == "钻石"
        rcon.close()


def test_addresses():
    assert parse_address(" mc.example.org ", 25575) == ("mc.example.org", 25575)
    assert parse_address("127.0.0.1:1", 25575) == ("127.0.0.1", 1)
    assert parse_address("[::1]:65535", 25575) == ("::1", 65535)
    assert parse_address("::1", 25575) == parse_address("[::1]", 25575) == ("::1", 25575)
    for bad in ("", ":1", "a:", "a:0", "a:65536", "a:x", "a b:1", "[::1", "tcp://a:1", "hunter2@a:1"):
        with pytest.raises(BadInputError, match="HOST:PORT") as caught:
            parse_address(bad, 25575)
        assert "hunter2" not in str(caught.value)
