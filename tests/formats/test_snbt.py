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


def test_what_servers_print_is_read():
    text = r"""{a: [1b, "x", {}], "b c": '\n\x1F\u00e9\\n"', d: [L; 1L], e: 6.0E7d, f: "<...>"}"""
    value = {"a": [1, "x", {}], "b c": '\n\x1fé\\n"', "d": [1], "e": 6e7, "f": "<...>"}
    assert snbt.parse(text, printed=True) == value
    assert snbt.dump(snbt.parse("[[B; 1b], [I;], [2s]]", printed=True)) == "[[B;1b],[I;],[2s]]"
    for broken in ("", "[1", "[1 2]", "{a}", "1 2", '"a', "[" * 999):
        with pytest.raises(BadInputError):
            snbt.parse(broken, printed=True)


@pytest.mark.parametrize(
    "text", ["[1, <...>]", "[1<...>]", "{a: {<...>}}", '[{id: "minecraft:iron...', "[12..."]
)
def test_a_value_that_the_server_cut_is_not_taken_for_a_whole_one(text):
    with pytest.raises(snbt.CutError):
        snbt.parse(text, printed=True)


@pytest.mark.parametrize("text", [r'"a\n"', '[1b, "x"]', "[1, <...>]", "[12..."])
def test_a_command_may_not_have_what_only_servers_print(text):
    with pytest.raises(snbt.SnbtError):
        snbt.parse(text)


def test_numbers_that_are_not_finite_are_numbers_only_in_replies():
    text = "[NaNf, Infinityd, -Infinityf]"
    assert snbt.dump(snbt.parse(text, printed=True), printed=True) == text
    assert snbt.parse(text) == ["NaNf", "Infinityd", "-Infinityf"]


@given(VALUES)
def test_what_is_printed_reads_back_with_its_types(value):
    assert snbt.dump(snbt.parse(snbt.dump(value, printed=True), printed=True)) == snbt.dump(value)


def test_printing_keeps_the_order_and_folds_what_is_long_or_deep():
    text = '{b: [I; 1, 2], "a b": 6.0E7d, a: [B;]}'
    assert snbt.dump(snbt.parse(text), printed=True) == text
    assert snbt.dump(list(range(129)), printed=True).endswith("126, 127, <...>]")
    assert snbt.dump(snbt.parse("[" * 70 + "]" * 70), printed=True) == "[" * 65 + "<...>" + "]" * 65
