import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gymcraft.util.errors import BadInputError


def test_blocks_share_out_the_states_without_a_gap(rules):
    first = 0
    for block in rules.blocks:
        count = math.prod(len(values) for _, values in block.properties)
        assert block.first_state == first <= block.default_state < first + count
        assert rules.block_of(first) is rules.block_of(first + count - 1) is block
        assert {len(block.shapes), len(block.light)} <= {1, count}
        first += count
    assert first == rules.state_count == 26684


def test_every_state_reads_back_from_its_text(rules):
    for state in range(rules.state_count):
        assert rules.parse_state(rules.format_state(state)) == state


def test_properties_left_out_are_the_default(rules):
    state = rules.state_of("oak_stairs", {"half": "top"})
    assert rules.properties_of(state) == {
        "facing": "north",
        "half": "top",
        "shape": "straight",
        "waterlogged": "false",
    }
    assert rules.format_state(rules.state_of("grass_block")) == "minecraft:grass_block[snowy=false]"
    assert rules.format_state(1) == "minecraft:stone"


@pytest.mark.parametrize(
    "text",
    [
        "minecraft:oak_stairs[half=top,facing=east]",
        " oak_stairs[ facing = east , half = top , ]\r\n",
        "OAK_STAIRS[Facing=EAST,half=top]",
        """oak_stairs[facing="east",'half'=top]""",
    ],
)
def test_ways_to_write_a_state(rules, text):
    assert rules.parse_state(text) == rules.state_of("oak_stairs", {"facing": "east", "half": "top"})


def test_empty_brackets_mean_the_default(rules):
    assert rules.parse_state("furnace[]") == rules.blocks["furnace"].default_state


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names no block"),
        ("oak_stair[half=top]", "did you mean 'oak_stairs'"),
        ("oak_stairs[fcing=east]", "did you mean 'facing'"),
        ("oak_stairs[facing=up]", "cannot be 'up'; choose from north, south, west, east"),
        ("snow[layers=-1]", "cannot be '-1'"),
        ("stone[facing=east]", "has no properties"),
        ("oak_stairs[facing]", "'facing' where property=value belongs"),
        ("oak_stairs[,half=top]", "where property=value belongs"),
        ("oak_stairs[half=top,half=bottom]", "sets half twice"),
        ("oak_stairs[half=top", "lacks its closing"),
        ("oak_stairs[half=top]x", "goes on after"),
        ("chest{Items:[]}", "NBT"),
        pytest.param("x" * 1001, "at most 1000 characters", id="long"),
    ],
)
def test_a_bad_state_names_its_cause(rules, text, cause):
    with pytest.raises(BadInputError, match=cause):
        rules.parse_state(text)


@given(st.lists(st.sampled_from(["lit", "true", "facing", "east", *"[]=,:'\" \n{"]) | st.text(max_size=2)))
def test_any_text_is_a_state_or_bad_input(rules, pieces):
    with contextlib.suppress(BadInputError):
        assert rules.block_of(rules.parse_state("furnace[" + "".join(pieces))).name == "minecraft:furnace"


@pytest.mark.parametrize("state", [-1, 26684])
def test_a_state_out_of_range_is_refused(rules, state):
    with pytest.raises(BadInputError, match="ids run from 0 to 26683"):
        rules.block_of(state)
