import contextlib
import gzip
import io
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbt import nbt as theirs

from gymcraft import BadInputError
from gymcraft.formats import nbt, snbt


def whole(bits):
    return st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


SCALARS = [
    st.text(),
    whole(8).map(snbt.Byte),
    whole(16).map(snbt.Short),
    whole(32),
    whole(64).map(snbt.Long),
    st.floats(allow_nan=False),
    st.integers(-9999, 9999).map(lambda hundredths: snbt.Float(hundredths / 100)),
    st.lists(whole(8).map(snbt.Byte), max_size=3).map(snbt.ByteArray),
    st.lists(whole(32), max_size=3).map(snbt.IntArray),
    st.lists(whole(64).map(snbt.Long), max_size=3).map(snbt.LongArray),
]
LEAVES = st.one_of(*SCALARS, *(st.lists(scalar, max_size=3) for scalar in SCALARS))


def compounds(values):
    return st.dictionaries(st.text(max_size=4), values, max_size=3)


COMPOUNDS = compounds(
    st.recursive(
        LEAVES, lambda inner: compounds(inner) | st.lists(compounds(inner), max_size=2), max_leaves=6
    )
)
EVERY_TYPE = '{a:-1b,b:2s,c:3,d:4L,e:0.1f,f:0.1d,g:[B;1b],h:"石",i:[{j:[]}],k:[I;5],l:[L;6L]}'


@given(COMPOUNDS, st.sampled_from([bytes, gzip.compress, zlib.compress]))
def test_what_is_written_reads_back_with_its_types(compound, pack):
    assert snbt.dump(nbt.loads(pack(nbt.dumps(compound)))) == snbt.dump(compound)


@given(st.binary(max_size=8), st.integers(0, 120), st.booleans())
def test_damaged_bytes_are_read_or_refused(noise, at, cut):
    data = nbt.dumps(snbt.parse(EVERY_TYPE))
    with contextlib.suppress(BadInputError):
        nbt.dumps(nbt.loads(data[:at] + noise + (b"" if cut else data[at + len(noise) :])))


def test_another_library_agrees_on_every_type():
    file, written = theirs.NBTFile(buffer=io.BytesIO(nbt.dumps(snbt.parse(EVERY_TYPE)))), io.BytesIO()
    assert [tag.id for tag in file.tags] == [1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12]
    assert [file[key].value for key in "abcdfhkl"] == [-1, 2, 3, 4, 0.1, "石", [5], [6]]
    file.write_file(buffer=written)
    assert snbt.dump(nbt.loads(written.getvalue())) == EVERY_TYPE


def test_strings_are_in_the_utf_8_of_java():
    data = b"\x0a\0\0\x08\0\x01s\0\x08\xc0\x80\xed\xa0\xbd\xed\xb8\x80\0"
    assert nbt.dumps({"s": "\0😀"}) == data
    assert nbt.loads(data) == {"s": "\0😀"}


def test_half_a_surrogate_pair_becomes_text_that_can_be_printed():
    assert nbt.loads(b"\x0a\0\0\x08\0\x01s\0\x03\xed\xa0\xbd\0") == {"s": "\ufffd"}


LIST = b"\x0a\0\0\x09\0\0"
BAD_FILES = {
    "empty": b"",
    "not NBT": b"{a:1}",
    "cut short": LIST + b"\x03" + struct.pack(">i", 5),
    "levels deep": LIST + b"\x09\0\0\0\x01" * 100_000,
    "2,000,000 values": LIST + b"\x0a" + struct.pack(">i", 2**31 - 1),
    "hold at most": b"\x0a\0\0" + (b"\x09\0\0\x01" + struct.pack(">i", 700_000) + bytes(700_000)) * 3,
    "unknown type 0": LIST + b"\0" + struct.pack(">i", 1_000_000),
    "32 MiB": zlib.compress(bytes(33 << 20), 1),
    "damaged": b"\x1f\x8bnonsense and more",
}


@pytest.mark.parametrize("reason", BAD_FILES)
def test_a_bad_file_is_refused(reason):
    with pytest.raises(BadInputError, match=reason):
        nbt.loads(BAD_FILES[reason])


@pytest.mark.parametrize(
    ("value", "reason"),
    [([1, "a"], "one type"), (2**31, "does not fit"), (None, "no type"), ("石" * 30_000, "65,535")],
    ids=range(4),
)
def test_what_nbt_cannot_hold_is_refused(value, reason):
    with pytest.raises(BadInputError, match=reason):
        nbt.dumps({"a": value})
