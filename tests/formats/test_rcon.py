"""RCON's bytes, and the quirks of vanilla's reader and splitter."""

from hypothesis import given
from hypothesis import strategies as st

from gymcraft.formats import rcon
from gymcraft.formats.rcon import Packet

INT32 = st.integers(-(2**31), 2**31 - 1)


def test_a_login_has_the_documented_bytes():
    data = bytes.fromhex("0c000000 07000000 03000000 6869 0000")
    assert rcon.encode(Packet(7, rcon.LOGIN, "hi")) == data
    assert rcon.decode(data) == (7, 3, "hi")


@given(INT32, INT32, st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.data())
def test_only_exactly_one_packet_is_read(number, kind, text, data):
    whole = rcon.encode(Packet(number, kind, text))
    assert rcon.decode(whole) == (number, kind, text)
    assert rcon.decode(whole[: data.draw(st.integers(0, len(whole) - 1))]) is None
    assert rcon.decode(whole + data.draw(st.binary(min_size=1))) is None


def test_text_ends_at_its_first_zero_and_survives_bad_bytes():
    assert rcon.decode(bytes.fromhex("0e000000 01000000 02000000 61ff0062 0000")).text == "a\ufffd"


def test_replies_are_cut_at_4096_units_of_utf16():
    assert rcon.fragments("") == [""]
    assert list(map(len, rcon.fragments("钻" * 4096))) == [4096]
    assert list(map(len, rcon.fragments("钻" * 8193))) == [4096, 4096, 1]
    first, second = (rcon.encode(Packet(1, 0, part)) for part in rcon.fragments("a" * 4095 + "😀b"))
    assert first.endswith(b"a?\0\0") and second[12:] == b"?b\0\0"
