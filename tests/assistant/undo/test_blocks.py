import itertools
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from support.undoing import (
    CHEST,
    HOPPER,
    SIGN,
    World,
    approving,
    batch,
    furnish,
    items_on_ground,
    question_about,
    set_up,
)

from gymcraft.formats import structure
from gymcraft.formats.block_volume import BlockState, BlockVolume, empty_cells


def undoes_exactly(desk, *commands, ticks=0, approve=False):
    """Gives the answers of both tools."""
    start = World(desk)
    notes = batch(desk, *commands)
    desk.box.step(ticks)
    assert start.changes_to(World(desk))
    answer = desk.ok("undo", job=approving(desk) if approve else None)
    desk.box.step(ticks)
    assert start.changes_to(World(desk)) == {}
    return notes, answer


def test_a_village_ten_blocks_ahead_goes_without_a_trace(any_desk):
    desk, start = any_desk, World(any_desk)
    note = batch(desk, "place structure minecraft:village_plains ^ ^ ^10")
    changes = start.changes_to(World(desk))
    assert len(changes) > 300 and "not undoable: any mobs" in note
    answer = desk.ok("undo")
    assert start.changes_to(World(desk)) == {}
    assert f"Restored {len(changes)} block(s)" in answer and "any mobs and other entities" in answer
    assert not (desk.box.folder / "world/generated").exists()


def test_a_village_goes_after_the_world_has_run_on(desk):
    desk.box.run("gamerule doMobSpawning false")
    undoes_exactly(desk, "execute rotated 135 0 run place structure village_plains ^ ^ ^10", ticks=600)


def test_contents_come_back_and_nothing_spills(any_desk):
    furnish(any_desk.box)
    data = World(any_desk).data
    assert "hi" in str(data[4, 71, 3]) and "stick" in str(data[5, 71, 3]) and "宝箱" in str(data[3, 71, 3])
    commands = "clone 2 70 2 9 75 9 12 70 -20 replace move", "fill ~-3 ~-2 ~-3 ~3 ~-1 ~3 glass"
    assert "undoable" not in "".join(undoes_exactly(any_desk, *commands))
    assert not any_desk.box.run("execute if entity @e[type=item]").ok


@pytest.mark.parametrize(
    ("command", "ticks"),
    [
        ("setblock 3 71 5 air", 5),  # half of a door
        ("setblock 5 70 5 air", 5),  # under a torch
        ("setblock 7 71 7 stone", 0),  # beside a fence
        ("setblock 8 70 8 air", 100),  # under sand, which falls long after the batch
        ("setblock 12 80 12 gravel", 100),
        ("setblock 3 71 3 chest[facing=east]", 0),  # which fails, but empties the chest
    ],
)
def test_what_a_change_does_to_its_neighbours_is_undone(desk, command, ticks):
    desk.box.run("gamerule doMobSpawning false")
    furnish(desk.box)
    undoes_exactly(desk, command, ticks=ticks)


def test_commands_behind_execute_are_followed(desk):
    desk.box.join("Alex")
    desk.box.run("tp Alex -20.5 80 -20.5 45 10")
    desk.box.run("tp Steve 0.5 78 0.5 -120 0")
    notes, _ = undoes_exactly(
        desk,
        "execute at Alex run setblock ^2 ^ ^9 gold_block",
        "execute as @a at @s run setblock ~ ~3 ~ glass",
        "execute positioned 20 80 20 rotated 90 0 anchored eyes run setblock ^ ^ ^12 gold_block",
        "execute positioned ~-12 ~ ~20 align xz facing 0 78 40 run fill ^ ^ ^5 ^1 ^1 ^6 glass",
        "execute facing entity Alex feet positioned ^ ^ ^14 run setblock ~ ~ ~ stone",
        "execute positioned -25 80 -10 at @p rotated as Steve run setblock ^ ^2 ^15 stone",
        "execute positioned as Alex rotated ~90 ~ in overworld run execute run setblock ^ ^4 ^8 stone",
        "execute positioned 25 0 -25 positioned over ocean_floor if loaded ~ ~ ~ run setblock ~ ~ ~ stone",
        "execute as @e[type=player] run setblock -28 85 28 stone",
        "clone from overworld 0 60 0 2 63 2 to minecraft:overworld -12 82 -28",
        approve=True,  # some blocks are at Alex
    )
    assert "undoable" not in notes and notes.count("Changed the block") >= 8


def test_a_turned_template_is_undone(desk):
    cells = empty_cells((9, 2, 5))
    cells[:] = 0
    path = desk.box.folder / "world/generated/mine/structures/slab.nbt"
    path.parent.mkdir(parents=True)
    path.write_bytes(structure.dumps(BlockVolume([BlockState("minecraft:bricks")], cells)))
    undoes_exactly(desk, "place template mine:slab ~ ~-1 ~ clockwise_90", "place template mine:slab")
    assert [each.name for each in path.parents[2].iterdir()] == ["mine"]


def test_more_blocks_than_one_file_holds(desk):
    undoes_exactly(desk, *(f"fill -32 {y} -32 31 {y + 5} 31 glass" for y in (60, 66, 72)), approve=True)


def test_drift_leaves_no_ruins(desk):
    desk.box.run("fill 0 78 0 9 78 9 stone")
    start = World(desk)
    burning = '{Items:[{Slot:0b,id:"minecraft:raw_iron",count:2},{Slot:1b,id:"minecraft:coal",count:1}]}'
    was = ["dirt", "oak_leaves[distance=1]", "wheat[age=1]", "oak_leaves", "copper_block", "lever"]
    now = [
        "grass_block",
        "oak_leaves[distance=4]",
        "wheat[age=7]",
        "air",
        "exposed_copper",
        "lever[powered=true]",
    ]
    batch(desk, f"setblock 8 79 8 furnace{burning}", "setblock 5 78 5 air")
    desk.box.step(250)
    assert "iron_ingot" in str(World(desk).data[8, 79, 8])
    desk.box.run("setblock 5 78 5 water[level=3]")
    batch(desk, *(f"setblock {x} 79 0 {block}" for x, block in enumerate(was)))
    for x, block in enumerate(now):
        assert desk.box.run(f"setblock {x} 79 0 {block}").ok
    assert "Left" not in desk.ok("undo") + desk.ok("undo")
    assert start.changes_to(World(desk)) == {}


def test_a_block_that_would_soak_up_water_comes_back_dry(any_desk):
    set_up(any_desk.box, "fill 19 84 19 21 85 21 glass", "setblock 20 85 20 oak_stairs")
    undoes_exactly(any_desk, "setblock 20 85 20 water")


@pytest.mark.parametrize(
    "commands",
    [
        ["setblock 22 82 22 lava"],  # over the pool, which turns to stone
        ["fill 21 80 21 23 80 23 lava", "setblock 22 82 22 water"],
        ["setblock 20 81 22 water"],  # on the rim
    ],
)
def test_what_water_and_lava_do_later_is_undone(desk, commands):
    desk.box.run("gamerule doMobSpawning false")
    for command in (
        "fill 12 79 12 31 81 31 glass",
        "fill 13 81 13 30 87 30 air",
        "fill 21 80 21 23 80 23 water",
    ):
        desk.box.run(command)
    undoes_exactly(desk, *commands, ticks=300)


def test_with_rcon_alone_everything_comes_back(rented_desk):
    furnish(rented_desk.box)
    notes, answer = undoes_exactly(rented_desk, "fill 2 70 2 9 75 9 air")
    assert "undoable" not in notes + answer and not items_on_ground(rented_desk.box)


def test_with_rcon_alone_a_large_fill_comes_back(rented_desk):
    """It is too varied to be read by commands, so it asks, and structure blocks copy it."""
    desk, command = rented_desk, "fill -30 44 8 -9 64 31 glass"
    set_up(desk.box, f"fill -20 50 20 -17 50 23 {CHEST}")
    start = World(desk)
    assert "may destroy containers" in question_about(desk, command)
    batch(desk, command)
    built = World(desk)
    assert "not verified" in desk.ok("undo") and start.changes_to(World(desk)) == {}
    desk.ok("undo", action="redo", job=approving(desk))
    assert built.changes_to(World(desk)) == {}


def test_with_rcon_alone_a_read_that_runs_out_of_time_asks(rented_desk, monkeypatch):
    clock = SimpleNamespace(monotonic=itertools.count(step=0.1).__next__)
    monkeypatch.setattr("gymcraft.remote.world.probes.time", clock)
    assert "may destroy containers" in question_about(rented_desk, "fill -30 44 8 -9 64 31 glass")


_BLOCKS = st.sampled_from(
    ["air", "stone", "oak_fence", "oak_stairs[facing=west]", "water", "torch", "red_bed", CHEST, SIGN, HOPPER]
)
_CELLS = st.one_of(
    st.builds("{} {} {}".format, st.integers(-2, 10), st.integers(69, 73), st.integers(-2, 10)),
    st.builds("~{} ~{} ~{}".format, st.integers(-3, 9), st.integers(-2, 8), st.integers(-3, 9)),
    st.builds("^{} ^{} ^{}".format, st.integers(-6, 6), st.integers(-2, 8), st.integers(-6, 6)),
)
_CLAUSES = st.sampled_from(["", "", "execute rotated 33 5 run ", "execute at @s positioned ~-7 ~1 ~5 run "])
_FILLS = st.sampled_from(["", " hollow", " keep", " outline", " replace stone"])
_CLONES = st.sampled_from(["", " masked force", " replace move", " filtered stone move"])
_COMMANDS = st.one_of(
    st.builds("{}setblock {} {}".format, _CLAUSES, _CELLS, _BLOCKS),
    st.builds(
        "{}fill {} {} {}{}".format,
        _CLAUSES,
        _CELLS,
        _CELLS,
        st.sampled_from(["air", "glass_pane", "stone"]),
        _FILLS,
    ),
    st.builds("{}clone 2 70 2 {} {}{}".format, _CLAUSES, _CELLS, _CELLS, _CLONES),
    st.builds("place structure {} {}".format, st.sampled_from(["igloo", "ruined_portal"]), _CELLS),
)


def test_a_structures_chest_that_touches_none_of_its_other_blocks_is_taken_back(desk):
    furnish(desk.box)
    start = World(desk)
    batch(
        desk,
        "fill 8 73 3 3 72 8 air replace stone",
        "execute rotated 33 5 run clone 2 70 2 ^0 ^0 ^-6 1 71 -2",
        "place structure ruined_portal 10 71 2",
    )
    assert World(desk)[8, 68, 4].startswith("chest")
    desk.ok("undo", job=approving(desk))
    assert start.changes_to(World(desk)) == {}


def test_any_requests_are_undone_one_by_one(desk):
    furnish(desk.box)
    start = World(desk)

    @settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(
        st.lists(
            st.lists(st.lists(_COMMANDS, min_size=1, max_size=3), min_size=1, max_size=2),
            min_size=1,
            max_size=2,
        )
    )
    def check(requests):
        worlds = [start]
        for request in requests:
            job = desk.job()
            for commands in request:
                batch(desk, *commands, job=job)
            if worlds[-1].changes_to(world := World(desk)):
                worlds.append(world)
        for world in reversed(worlds[:-1]):
            desk.ok("undo", job=approving(desk))
            assert world.changes_to(World(desk)) == {}

    check()
