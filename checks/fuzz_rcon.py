"""Sends broken RCON packets to the reader, and to a sandbox that it starts on a free local port.

Fails on a crash, a hang, an answer that vanilla would not give, or a command that runs without a login.
"""

import argparse
import random
import socket
import struct
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from gymcraft.formats import rcon
from gymcraft.sandbox import Sandbox

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.rcon import Wire, packet

TEXTS = ["", "list", "seed", "/time query day", "say 你好😀", "say a\nb", "say " + "x" * 1442, "[" * 1400]
EDGES = [0, 1, 2, 3, 6, 9, 10, 100, 1456, 1457, -1, 2**31 - 1, -(2**31)]


def mangled(rng: random.Random) -> bytes:
    data = bytearray(packet(rng.choice(EDGES), rng.choice([2, 2, 2, 3, *EDGES[::4]]), rng.choice(TEXTS)))
    for _ in range(rng.randrange(4)):
        at = rng.randrange(len(data) + 1)
        inserted = rng.choice([b"", rng.randbytes(rng.randrange(9)), struct.pack("<i", rng.choice(EDGES))])
        data[at : at + rng.choice([0, 1, 4, 2000])] = inserted
    if rng.random() < 0.6 and len(data) >= 4:
        data[:4] = struct.pack("<i", len(data) - 4)
    return bytes(data) or b"\0"


def is_one_packet(data: bytes) -> bool:
    return len(data) >= 10 and struct.unpack_from("<i", data)[0] == len(data) - 4


def converse(box: Sandbox, rng: random.Random) -> str:
    data, logged_in = mangled(rng), rng.random() < 0.5
    with Wire(box.port, box.password if logged_in else None) as wire:
        answer = wire.send(data)
        if rng.random() < 0.2:  # hangs up with a reset
            wire.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    if not is_one_packet(data[:1460]):
        assert answer is None, (data, answer)
        return "hung up on"
    if len(data) > 1460:  # the rest ends the connection, and may take the answer with it
        return "too long"
    number, kind = struct.unpack_from("<ii", data, 4) if len(data) >= 12 else (answer[0], 0)
    if kind == 3 or (kind == 2 and not logged_in):
        assert answer == (-1, 2, ""), (data, answer)
        return "refused"
    assert answer[:2] == (number, 0) and not answer[2].startswith("Error executing"), (data, answer)
    assert answer[2].startswith("Unknown request") == (kind != 2), (data, answer)
    return "run" if kind == 2 else "unknown"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--packets", type=int, default=500_000, help="for the reader alone")
    parser.add_argument("--connections", type=int, default=10_000)
    arguments = parser.parse_args()
    rng, began = random.Random(arguments.seed), time.monotonic()
    for _ in range(arguments.packets):
        data = mangled(rng)
        assert (rcon.decode(data) is not None) == is_one_packet(data), data
    crashes: list[object] = []
    threading.excepthook = crashes.append
    with tempfile.TemporaryDirectory() as folder, Sandbox(folder, port=0, seed=0, size=64) as box:
        ends = Counter(converse(box, rng) for _ in range(arguments.connections))
        assert box.run("list").ok
    assert not crashes and threading.active_count() == 1, (crashes, threading.enumerate())
    print(f"{arguments.packets:,} packets read; connections: {dict(ends)}; {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
