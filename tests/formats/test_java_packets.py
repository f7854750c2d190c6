"""Packets of the game's own protocol: real recordings, and any bytes at all."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.node_peer import recorded_packets
from support.packet_fuzzing import fuzz

from gymcraft.formats.java.packets import PacketCodec, PacketError
from gymcraft.formats.java.stream import PacketStream
from gymcraft.remote.lan.messages import read_message
from gymcraft.remote.lan.player_list import added_players


def test_the_packets_of_a_real_server_decode():
    codec, decoded = PacketCodec(763), set()
    files = sorted(recorded_packets().glob("*/*.raw"))
    assert len(files) > 200
    for path in files:
        name, fields = codec.decode("play", path.read_bytes())
        if name:
            expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
            assert name == path.parent.name
            for field, value in fields.items():
                if field == "content":
                    assert value == json.loads(expected[field])
                elif field == "keepAliveId":
                    assert value == expected[field][0] << 32 | expected[field][1] % 2**32
                elif isinstance(expected.get(field), int | float | str) and field != "data":
                    assert str(value) == expected[field] or value == pytest.approx(expected[field])
            decoded.add(name)
    assert decoded >= {"entity_status", "keep_alive", "login", "player_chat", "position", "system_chat"}


def test_the_players_of_a_real_server_are_read():
    names = []
    for path in sorted(recorded_packets().glob("player_info/*.raw")):
        _, fields = PacketCodec(763).decode("play", path.read_bytes())
        entries = json.loads(path.with_suffix(".json").read_text("utf-8"))["data"]
        expected = {each["uuid"]: each["player"]["name"] for each in entries if each.get("player")}
        assert added_players(763, fields["action"], fields["data"]) == expected
        names += expected.values()
    assert names


def test_real_messages_are_told_apart():
    paths = sorted(recorded_packets().glob("system_chat/*.raw"))
    messages = [
        read_message(PacketCodec(763).decode("play", each.read_bytes())[1]["content"]) for each in paths
    ]
    assert messages[1].text == "[Server: Set the time to 13000]"
    assert messages[2][::2] == ("Could not set the block", True)
    assert [each.is_broadcast for each in messages] == [True, True, False, False, True]


@pytest.mark.parametrize(
    ("component", "text"),
    [
        ({"translate": "commands.time.set", "with": [{"": 5}]}, "Set the time to 5"),
        (["a", {"translate": "entity.minecraft.tnt"}, {"text": "§cb"}], "aPrimed TNTb"),
        ({"translate": "item.create.brass_ingot"}, "Brass Ingot"),
        ({"translate": "create.cloned", "with": [3, "x"]}, "create.cloned (3, x)"),
        ({"translate": "a.b", "fallback": "%2$s, %1$s", "with": [True, 1.5]}, "1.5, true"),
    ],
)
def test_a_component_reads_in_english(component, text):
    assert read_message(component).text == text


def test_a_message_that_multiplies_itself_is_refused():
    component = "x" * 100
    for _ in range(20):
        component = {"translate": "%1$s" * 50, "with": [component]}
    with pytest.raises(PacketError, match="over the limit"):
        read_message(component)


@given(st.lists(st.binary(min_size=1, max_size=600)), st.sampled_from([-1, 0, 256]), st.integers(1, 700))
def test_packets_survive_any_division_of_the_stream(bodies, threshold, step):
    packets, streams, received = [b"\1" + each for each in bodies], (PacketStream(), PacketStream()), []
    for stream in streams:
        stream.compression_threshold = threshold
        stream.start_encryption(bytes(range(16)))
    data = b"".join(map(streams[0].pack, packets))
    for at in range(0, len(data), step):
        streams[1].feed(data[at : at + step])
        received += iter(lambda: streams[1].next_packet(lambda _: True), None)
    assert received == packets


def test_broken_packets_raise_only_the_named_error():
    outcomes = fuzz(random.Random(0), 3000)
    assert outcomes["decoded"] > 300 and outcomes["refused"] > 300
