import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.world_files import structure_file

from gymcraft import BadInputError
from gymcraft.formats import snbt, structure
from gymcraft.formats.block_volume import BlockState, BlockVolume
from gymcraft.formats.save import Save
from gymcraft.rules import vanilla
from gymcraft.world.blocks.rotation import Transform
from gymcraft.world.state.level import Level
from gymcraft.world.state.limits import BATCH_LIMITS
from gymcraft.world.storage.block_entities import block_entities_of
from gymcraft.world.storage.paste import paste
from gymcraft.world.storage.region_export import region_files
from gymcraft.world.tables.schema import CUBE, SOLID

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def level():
    return Level((-8, 0, -8), (16, 8, 16))


@pytest.fixture
def row(tmp_path):
    """Makes a cut of blocks from west to east. The first one has the NBT."""

    def make(*blocks, nbt=None):
        cells = {(x, 0, 0): block for x, block in enumerate(blocks) if block}
        entities = nbt and {(0, 0, 0): snbt.parse(nbt)}
        return structure.read(structure_file(tmp_path / "row.nbt", (len(blocks), 1, 1), cells, entities))

    return make


def block(level, *cell):
    return level.rules.format_state(level.state_at(cell)).removeprefix("minecraft:")


def test_gaps_keep_what_was_there_and_the_edge_cuts_off(level, row):
    level.blocks[...] = level.rules.state_of("dirt")
    assert paste(level, row("stone", "air", None, "sand"), (-9, 1, 0)) == 2
    assert [block(level, x, 1, 0) for x in (-8, -7, -6, -5)] == ["air", "dirt", "sand", "dirt"]
    assert paste(level, row("stone"), (0, 8, 0)) == 0


def test_other_versions_names_and_properties_are_understood(level, row):
    paste(level, row("grass", "iron_chain[axis=x]", "oak_log[axis=w,mossy=true]"), (0, 0, 0))
    found = [block(level, x, 0, 0) for x in range(3)]
    assert found == ["short_grass", "chain[axis=x,waterlogged=false]", "oak_log[axis=y]"]


def test_unknown_blocks_are_solid_warn_once_and_are_written_back(level, row, tmp_path):
    cut = row("create:cogwheel[axis=x]", "pale_oak_log", "create:cogwheel[axis=y]")
    with pytest.warns(UserWarning, match=r"create:cogwheel, minecraft:pale_oak_log\)$") as caught:
        paste(level, cut, (0, 0, 0))
        paste(level, cut, (0, 1, 0))
    assert len(caught) == 1
    assert level.tables.flags[level.state_at((0, 0, 0))] & (SOLID | CUBE) == SOLID | CUBE
    assert "create:cogwheel" not in vanilla().blocks
    level.set_rules(vanilla(), level.tables)  # as when data packs are loaded again
    for name, data in region_files(level):
        (tmp_path / name).write_bytes(data)
    found = [str(Save(tmp_path).chunk(0, 0).block_at((x, 1, 0))) for x in range(3)]
    assert found == ["create:cogwheel", "minecraft:pale_oak_log", "create:cogwheel"]


def test_too_many_unknown_blocks_change_nothing(level):
    cut = BlockVolume([BlockState(f"a:b{at}") for at in range(1024)], np.arange(1024).reshape(16, 4, 16))
    with pytest.raises(BadInputError, match="988 more kinds"):
        paste(level, cut, level.corner)
    assert not level.blocks.any() and not level.side.notes


@pytest.mark.parametrize(
    "sword",
    [
        'Count:1b,tag:{Damage:9,display:{Name:"a"}}',
        'count:1,components:{"minecraft:damage":9,"minecraft:custom_name":"a"}',
    ],
)
def test_containers_keep_their_items(level, row, sword):
    items = f'{{Slot:3b,id:"minecraft:iron_sword",{sword}}},{{Slot:4b,id:"a:gem"}},{{Slot:99b,id:"stick"}}'
    with pytest.warns(UserWarning, match=r"items are left out \(a:gem\)"):
        paste(level, row("chest", nbt=f"{{Items:[{items}]}}"), (2, 3, 4))
    components = {"minecraft:damage": 9, "minecraft:custom_name": "a"}
    expected = [{"Slot": 3, "id": "minecraft:iron_sword", "count": 1, "components": components}]
    assert block_entities_of(level)[2, 3, 4]["Items"] == expected
    paste(level, row("chest"), (2, 3, 4))
    assert block_entities_of(level)[2, 3, 4]["Items"] == []


@pytest.mark.parametrize(
    "times", ["BurnTime:50s,CookTime:7s", "lit_time_remaining:50s,cooking_time_spent:7s"]
)
def test_a_furnace_goes_on_where_it_was(level, row, times):
    paste(
        level, row("furnace[lit=true]", nbt=f'{{{times},Items:[{{Slot:0b,id:"sand",count:2}}]}}'), (0, 0, 0)
    )
    furnace = block_entities_of(level)[0, 0, 0]
    assert (furnace["BurnTime"], furnace["CookTime"], furnace["Items"][0]["count"]) == (50, 7, 2)


def test_every_chest_of_a_file_keeps_its_items(level):
    full = {cell: {"Items": [{"id": "stick"}]} for cell in np.ndindex(16, 4, 16)}
    paste(
        level, BlockVolume([BlockState("minecraft:barrel")], np.zeros((16, 4, 16), int), full), level.corner
    )
    assert sum(bool(entity["Items"]) for entity in block_entities_of(level).values()) == 1024


@pytest.mark.parametrize(
    ("turn", "before", "after"),
    [
        (
            Transform(1),
            "oak_stairs[facing=east,shape=inner_left]",
            "oak_stairs[facing=south,shape=inner_left]",
        ),
        (
            Transform(0, "x"),
            "oak_stairs[facing=east,shape=inner_left]",
            "oak_stairs[facing=west,shape=inner_right]",
        ),
        (Transform(1), "rail[shape=north_east]", "rail[shape=south_east]"),
        (Transform(3), "oak_fence[north=true]", "oak_fence[west=true]"),
        (Transform(1), "oak_log[axis=x]", "oak_log[axis=z]"),
        (Transform(0, "z"), "oak_sign[rotation=1]", "oak_sign[rotation=7]"),
    ],
)
def test_states_turn(turn, before, after):
    assert turn.of_state(vanilla(), vanilla().parse_state(before)) == vanilla().parse_state(after)


@given(st.integers(0, vanilla().state_count - 1), st.sampled_from("xz"), st.integers(0, 3))
def test_a_turn_and_a_mirror_can_be_undone(state, flip, quarters):
    rules, mirror = vanilla(), Transform(quarters, flip)
    assert Transform(-quarters % 4).of_state(rules, Transform(quarters).of_state(rules, state)) == state
    assert mirror.of_state(rules, mirror.of_state(rules, state)) == state


@pytest.mark.parametrize(
    ("turn", "step"),
    [(Transform(1), (0, 1)), (Transform(2), (-1, 0)), (Transform(3), (0, -1)), (Transform(1, "x"), (0, -1))],
)
def test_a_cut_turns_about_its_corner(level, row, turn, step):
    paste(level, row("chest", "dirt", "sand", nbt='{Items:[{id:"stick"}]}'), (1, 0, 1), turn)
    assert [block(level, 1 + far * step[0], 0, 1 + far * step[1]) for far in (1, 2)] == ["dirt", "sand"]
    assert block_entities_of(level)[1, 0, 1]["Items"]


def test_pasted_chests_replace_earlier_ones_and_too_many_are_refused():
    cells = np.zeros((16, 2, 16), np.int32)
    chests = {cell: {"Items": [{"Slot": 0, "id": "minecraft:egg"}]} for cell in np.ndindex(cells.shape)}
    volume = BlockVolume([BlockState("minecraft:chest", ())], cells, chests)
    level = Level((0, 0, 0), cells.shape)
    for _ in range(2):
        paste(level, volume, (0, 0, 0))
        assert level.container_rows()["slots"]["count"].sum() == 512
    with pytest.raises(BadInputError, match="at most 256 containers"):
        paste(Level((0, 0, 0), cells.shape, BATCH_LIMITS), volume, (0, 0, 0))
