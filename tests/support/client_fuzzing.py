"""Sends a sandbox packets that have the right layout but any values, and some that are broken."""

import math
import uuid
from collections import Counter
from contextlib import suppress

from gymcraft.formats.java.packets import encode_value, encode_varint
from support.packet_fuzzing import mutated
from support.raw_client import LAYOUTS, RawClient

NAME = "Fuzzer"
_PACKETS = [key.rpartition(".")[2] for key in LAYOUTS if key.startswith("play.toServer.")]
_OFTEN = [
    "block_dig",
    "block_place",
    "use_item",
    "use_entity",
    "window_click",
    "set_creative_slot",
    "position",
]
_LIMITS = {"hand": 2, "sequence": 1000, "direction": 6, "status": 7, "mouse": 3, "mode": 7}
_BITS = {"i8": 8, "i16": 16, "i32": 32, "varint": 32, "i64": 64, "varlong": 64}
_FLOATS = [0.0, 0.5, 1.0, -1.0, 90.0, 1e9, -3e38, math.inf, math.nan]
_TEXTS = [
    "",
    "a",
    "minecraft:stone",
    "../../x",
    "help",
    "me 你好",
    "msg @a hi",
    "§4",
    "\0",
    "😀" * 200,
    "x" * 40_000,
]
_BLOCKS = [
    "chest",
    "furnace",
    "crafting_table",
    "stonecutter",
    "oak_sign",
    "red_bed",
    "structure_block",
    "dirt",
]
_ITEMS = ["bread 9", "bow", "arrow 9", "oak_log 64", "water_bucket", "oak_sign 9", "ender_pearl 9", "shield"]


def _value(rng, kind, near):
    if isinstance(kind, dict):
        return {name: _value(rng, each, near) for name, each in kind.items()}
    if isinstance(kind, list):
        return [_value(rng, kind[0], near) for _ in range(rng.randrange(3))]
    if kind.startswith("?"):
        return rng.choice([None, _value(rng, kind[1:], near)])
    if bits := _BITS.get(kind):
        usual = rng.choice([0, 0, 1, 1, 2, rng.randrange(8), rng.randrange(50)])
        return usual if rng.random() < 0.9 else rng.choice([-1, 2 ** (bits - 1) - 1, -(2 ** (bits - 1))])
    match kind:
        case "u8" | "u16":
            return rng.choice([0, 0, 1, 2, rng.randrange(256)])
        case "bool":
            return rng.random() < 0.5
        case "f32" | "f64":
            return rng.choice(_FLOATS) if rng.random() < 0.05 else rng.uniform(-1, 1)
        case "position" if rng.random() < 0.9:
            return [math.floor(at) + rng.randint(-2, 2) for at in near]
        case "position":
            return [rng.choice([0, -1, 2047, -2048, 2**25 - 1]) for _ in near]
        case "string":
            return rng.choice(_TEXTS)
        case "uuid":
            return uuid.UUID(int=rng.getrandbits(128))
        case "rest":
            numbers = (
                rng.choice([0, 0, 0, 1, 1, 2, rng.randrange(60), rng.randrange(1400)]) for _ in range(9)
            )
            return b"".join(map(encode_varint, list(numbers)[: rng.choice([1, 1, 2, 2, 4, 6, 9])]))
    return rng.randbytes(int(kind.removeprefix("bytes") or 3))


def _packet(rng, client):
    name = rng.choice(_OFTEN if rng.random() < 0.6 else _PACKETS)
    packet_id, layout = LAYOUTS[f"play.toServer.{name}"]
    fields = _value(rng, layout, client.position)
    if rng.random() < 0.97:  # or most packets would end in a kick, and reach nothing
        fields |= {key: fields[key] % limit for key, limit in _LIMITS.items() if key in fields}
    if "x" in fields:
        fields |= {axis: at + fields[axis] for axis, at in zip("xyz", client.position, strict=True)}
    data = encode_varint(packet_id) + encode_value(layout, fields)
    return name, mutated(rng, data) if rng.random() < 0.02 else data


def _set_up(box, rng):
    box.run(f"gamemode {rng.choice(['survival', 'creative', 'creative', 'adventure', 'spectator'])} {NAME}")
    box.run(f"{rng.choice(['op', 'deop'])} {NAME}")
    box.run(f"give {NAME} {rng.choice(_ITEMS)}")
    offset = f"~{rng.choice([-2, -1, 1, 2])} ~{rng.randint(0, 1)} ~{rng.randint(-2, 2)}"
    box.run(f"execute at {NAME} run setblock {offset} {rng.choice(_BLOCKS)}")


def fuzz_play(box, rng, count):
    """Counts the packets that were accepted by their names, and the kicks. Joins again after each kick."""
    outcomes = Counter()
    while outcomes.total() < count:
        with RawClient(box.java_port) as client:
            assert client.join(NAME), client.reason
            _set_up(box, rng)
            is_connected = True
            while is_connected and outcomes.total() < count:
                name, data = _packet(rng, client)
                with suppress(OSError):
                    client.socket.sendall(client.stream.pack(data))
                is_connected = client.sync()
                outcomes[name if is_connected else "kicked"] += 1
                if rng.random() < 0.2:
                    box.step()
    return outcomes


def fuzz_login(box, rng, count):
    """Each connection sends a broken beginning and then no more, and the server must hang up."""
    for _ in range(count):
        with RawClient(box.java_port) as client, suppress(ConnectionError):
            fields = {
                "protocolVersion": 767,
                "serverHost": "a",
                "serverPort": 1,
                "nextState": rng.randint(1, 3),
            }
            packets = [client.encode("set_protocol", **fields), b"\0\4Alex" + bytes(16), b"\3"]
            client.socket.sendall(mutated(rng, b"".join(map(client.stream.pack, packets))))
            with suppress(OSError):  # it has hung up already
                client.socket.shutdown(1)
            while client.socket.recv(1 << 16):
                pass


def errors_in_log(box):
    lines = (box.folder / "logs" / "latest.log").read_text("utf-8").split("\n[")
    return [line for line in lines if "/ERROR]" in line]
