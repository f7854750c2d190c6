"""Where undo expects a command to act, and what it makes of chunks that the game wrote."""

import re
import shutil

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.game_data import sample
from support.world_files import stored_chunks

from gymcraft._errors import BadInputError
from gymcraft.assistant.undo.reach import block_command, reaches_of
from gymcraft.assistant.undo.watching import Watch
from gymcraft.formats import nbt, region, structure
from gymcraft.formats.commands.source import Location
from gymcraft.formats.cuts import AIR, VOID, BlockState, Cut
from gymcraft.formats.save import Save

HERE = Location("minecraft:overworld", (80.5, 70.0, -16.5), 0.0, 0.0)
_STEPS = st.sampled_from(["0.37", "-2.21", "3.13", "-0.59"])
_PLACES = st.one_of(
    st.builds("~{} ~{} ~{}".format, _STEPS, _STEPS, _STEPS),
    st.builds("^{} ^{} ^{}".format, _STEPS, _STEPS, _STEPS),
)
_CLAUSES = st.one_of(
    st.builds("{} {}".format, st.sampled_from(["positioned", "facing"]), _PLACES | st.just("-5 71 4")),
    st.builds("rotated {} {}".format, st.sampled_from(["~77", "-141"]), st.sampled_from(["~-13", "38"])),
    st.builds(
        "{} {}".format,
        st.sampled_from(["as", "at", "positioned as", "rotated as"]),
        st.sampled_from(["@s", "@p", "Alex"]),
    ),
    st.sampled_from(["align xz", "align y", "anchored eyes", "anchored feet", "in overworld", "run execute"]),
)


def aims(desk, command, stand=HERE):
    reaches = reaches_of(desk.job(), block_command(command), "Steve", stand)
    return [(each.dimension.removeprefix("minecraft:"), *each.aim, each.margin) for each in reaches]


def test_a_command_acts_where_it_is_expected(desk):
    desk.box.join("Alex")
    desk.box.run("tp Alex 4.3 75 -3.6 63 20")
    desk.box.run("tp Steve -1.7 72 2.4 -31 -12")
    stand, judged = desk.game.world.location("Steve"), []

    @settings(max_examples=150, suppress_health_check=list(HealthCheck))
    @given(st.lists(_CLAUSES, min_size=1, max_size=5), _PLACES)
    def check(clauses, place):
        command = f"execute {' '.join(clauses)} run setblock {place} glass destroy"
        [reply] = desk.box.run(f"execute as Steve {stand.clauses} run {command}").messages or [""]
        try:
            [(_, x, z, *_)] = aims(desk, command, stand)
        except BadInputError:
            assert "anchored eyes" in clauses  # whose height depends on the pose
        else:
            judged.append(re.fullmatch(rf"Changed the block at {x}, \d+, {z}", reply))
            assert judged[-1] or not reply, reply

    check()
    assert sum(map(bool, judged)) > 100


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("/minecraft:fill 5 0 ~ -3 9 ~2 air", [("overworld", -3, -17, 5, -15, 3)]),
        ("place feature oak", [("overworld", 80, -17, 80, -17, 96)]),
        ("place jigsaw a:pool a:target 7 ^ ^ ^10", [("overworld", 80, -7, 80, -7, 96)]),
        ("execute in the_nether run setblock ~ ~ ~ air", [("the_nether", 10, -3, 10, -3, 3)]),
        ("execute in mod:moon run setblock 1 2 3 air", [("mod:moon", 1, 3, 1, 3, 3)]),
        (
            "clone from the_end 4 0 9 1 0 7 20 0 30 strict masked move",
            [("overworld", 20, 30, 23, 32, 3), ("the_end", 1, 7, 4, 9, 3)],
        ),
    ],
)
def test_forms_that_the_sandbox_lacks(rented_desk, command, expected):
    assert aims(rented_desk, command) == expected


def test_the_spawn_and_a_mods_scale_are_not_guessed(rented_desk):
    for command, stand in (
        ("setblock ~ 1 2 air", None),
        ("execute in mod:moon run setblock ~ ~ ~ air", HERE),
    ):
        with pytest.raises(BadInputError, match="give absolute coordinates"):
            aims(rented_desk, command, stand)


def test_a_structure_file_for_26_3_has_both_spellings():
    cut = Cut([BlockState("minecraft:oak_log", (("axis", "x"),))], np.zeros((1, 1, 1), int))
    assert set(nbt.loads(structure.dumps(cut, 5023))["palette"][0]) == {
        "Name",
        "Properties",
        "id",
        "properties",
    }
    assert set(nbt.loads(structure.dumps(cut, 4903))["palette"][0]) == {"Name", "Properties"}


@pytest.mark.parametrize(("version", "place"), [("1.21.1", (0, 0)), ("26.2", (-2, -9))])
def test_a_chunk_of_the_real_game_goes_into_a_template_whole(desk, monkeypatch, version, place):
    """The test empties the chunk in the file, and looks at what undo asks the server to place."""
    real, regions = sample(f"region/{version}"), desk.box.folder / "world/region"
    shutil.copytree(real, regions, dirs_exist_ok=True, copy_function=shutil.copyfile)
    chunks = [region.read_chunk(real, *each) for each in stored_chunks(real, *place)]
    chunk = max(
        (each for each in chunks if each["Status"] == "minecraft:full"),
        key=lambda each: len(each["block_entities"]),
    )
    x, z, placed = 16 * chunk["xPos"], 16 * chunk["zPos"], []

    def write(chunk):
        for name, data in region.pack([chunk]):
            (regions / name).write_bytes(data)

    def change(command):
        name, *corner = command.split("gymcraft:")[1].split()
        placed.append((corner, (regions.parent / f"generated/gymcraft/structures/{name}.nbt").read_bytes()))
        write(chunk)
        return "Loaded template"

    for name, fake in (("save", lambda: None), ("query", lambda _: "Test passed"), ("change", change)):
        monkeypatch.setattr(desk.game, name, fake)
    with Watch(desk.job()) as watch:
        watch.before(f"fill {x} -64 {z} {x + 15} 319 {z + 15} air", "", None)
        write(chunk | {"sections": [], "block_entities": []})
        watch.after(changed=True)
    assert "did not stay" not in desk.ok("undo")
    [(corner, data)] = placed
    cut, low = structure.loads(data), tuple(map(int, corner))
    original = Save(real).cut(low, tuple(np.add(low, cut.size) - 1))
    names = [np.array([*map(str, each.palette), str(AIR)])[each.cells] for each in (cut, original)]
    assert (names[0] == names[1]).all() and (cut.cells != VOID).sum() > 10_000
    assert len(cut.block_entities) == len(chunk["block_entities"])
    assert all(
        each.items() <= original.block_entities[cell].items() for cell, each in cut.block_entities.items()
    )
    assert nbt.loads(data)["DataVersion"] == chunk["DataVersion"]
