import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gymcraft import BadInputError
from gymcraft.formats import snbt

SCALARS = [
    st.text(),
    st.integers(-(2**31), 2**31 - 1),
    st.integers(-128, 127).map(snbt.Byte),
    st.integers(-(2**63), 2**63 - 1).map(snbt.Long),
    st.floats(allow_nan=False),
    st.floats(allow_nan=False, width=32).map(snbt.Float),
]
LEAVES = st.one_of(*SCALARS, *(st.lists(scalar, max_size=3) for scalar in SCALARS))
VALUES = st.recursive(LEAVES, lambda inner: st.dictionaries(st.text(), inner, max_size=3), max_leaves=8)


@given(VALUES)
def test_what_is_written_reads_back_with_its_types(value):
    text = snbt.dump(value)
    assert snbt.parse(text) == value
    assert snbt.dump(snbt.parse(text)) == text


@given(st.text("{}[]:,;\"'\\ 1.-ebBIfa", max_size=20))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(BadInputError):
        value = snbt.parse(text)
        assert snbt.parse(snbt.dump(value)) == value


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("{ b : true , a : [I; 1, 2,], }", "{a:[I;1,2],b:1b}"),
        ("[1.5, 2d, .5e1]", "[1.5d,2.0d,5.0d]"),
        ("[128b, 2147483648, 007, 1e3]", '["128b","2147483648","007","1e3"]'),
        ("{'a b':'say \"hi\"',c:3S}", """{"a b":'say "hi"',c:3s}"""),
    ],
)
def test_the_games_spellings(text, written):
    assert snbt.dump(snbt.parse(text)) == written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{a 1}", "':'"),
        ("[1,2b]", "one type"),
        ("[B;1]", "one type"),
        ("{}x", "the end"),
        ("[" * 999, "128 levels"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(BadInputError, match=message):
        snbt.parse(text)
