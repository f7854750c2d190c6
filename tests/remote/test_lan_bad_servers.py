"""A server that stalls, hangs up or sends nonsense gives a named error, and holds nothing up."""

import json
import socket
import threading
import zlib
from contextlib import closing, contextmanager, suppress

import pytest

from gymcraft.remote.errors import LostReplyError, NotOpenToLanError, UnreachableError
from gymcraft.remote.game import connect
from gymcraft.remote.lan import client, packet_socket

STALL, HANG_UP = b"", None


@pytest.fixture(autouse=True)
def _short_deadlines(monkeypatch):
    monkeypatch.setattr(packet_socket, "STATUS_SECONDS", 1)
    monkeypatch.setattr(client, "LOGIN_SECONDS", 1)
    monkeypatch.setattr(client, "REPLY_SECONDS", 1)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def counted(data):
    return varint(len(data)) + data


def status_of(protocol=763, name="1.20.1"):
    return counted(b"\0" + counted(json.dumps({"version": {"protocol": protocol, "name": name}}).encode()))


COMPRESS = counted(b"\x03\x00")
JOINED = counted(b"\x02" + bytes(16)) + counted(b"\x3c" + bytes(34))  # login success, and a position


@contextmanager
def game_that_sends(*answers):
    """One answer for each connection in turn. The connection then stays open and silent."""
    links = []

    def serve():
        with suppress(OSError):
            for answer in answers:
                links.append(link := listener.accept()[0])
                link.recv(1000)
                link.shutdown(socket.SHUT_RDWR) if answer is None else link.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        with closing(connect(lan=f"127.0.0.1:{listener.getsockname()[1]}")) as game:
            yield game
    for link in links:
        link.close()


@pytest.mark.parametrize(
    ("answers", "told"),
    [
        ([STALL], "did not answer"),
        ([HANG_UP], "hung up|reset"),
        ([b"HTTP/1.1 400 Bad Request\r\n\r\n" * 9], "did not answer|does not speak"),
        ([counted(b"\0" + counted(b"[" * 99_999))], "not JSON"),
        ([counted(b"\0" + counted(b"{}"))], "names no version"),
        ([status_of(47, "1.8.9")], "1.8.9.*1.20.1 to 26.3"),
        ([status_of(9999, "30.1")], "upgrade GymCraft"),
        ([status_of(), STALL], "login did not finish"),
        ([status_of(), HANG_UP], "hung up|reset"),
        ([status_of(), b"\xff\xff\xff\x7f"], "over the limit of 2 MiB"),
        ([status_of(), counted(b"\x01\x00\x01x\x01y")], "key is not valid"),
        ([status_of(), counted(b"\x01\x00\x7f")], "cut short"),
        (
            [status_of(), COMPRESS + counted(varint(9 << 20) + zlib.compress(bytes(9 << 20)))],
            "limit of 8 MiB",
        ),
        ([status_of(), COMPRESS + counted(varint(300) + zlib.compress(bytes(9 << 20)))], "not of the size"),
        ([status_of(), COMPRESS + counted(varint(300) + b"nonsense")], "damaged"),
        ([status_of(), JOINED], "no reply came"),
        ([status_of(), JOINED + counted(b"\x64" + counted(b"{"))], "bad data|connection ended"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_is_named_and_says_that_nothing_ran(answers, told):
    with game_that_sends(*answers) as game, pytest.raises(UnreachableError, match=told) as caught:
        game.commands.change("time set day")
    assert not isinstance(caught.value, LostReplyError) and "may have run" not in str(caught.value)


def test_a_closed_port_means_that_no_world_is_open():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    with pytest.raises(NotOpenToLanError, match=f"at 127.0.0.1:{port}; in the game, press Esc"):
        connect(lan=f"127.0.0.1:{port}").commands.query("seed")
