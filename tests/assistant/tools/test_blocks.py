"""scan_blocks and get_looking_at."""

import gzip
import itertools
import json
import math
import re
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.desk import Desk
from support.game_data import sample
from support.world_files import chunk, store

from gymcraft.formats import nbt
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.saver import WorldSaver
from gymcraft.remote.game import connect
from gymcraft.remote.world.geometry import LookRay
from gymcraft.remote.world.probes import MAX_COMMANDS
from gymcraft.util.geometry import cell_of

CHEST = "minecraft:chest[facing=west,type=single,waterlogged=false]"


def run(desk, *commands):
    for command in commands:
        outcome = desk.box.run(command)
        assert outcome.ok, (command, outcome.messages)


def stage(desk):
    """Steve on a floor in the air, facing east."""
    desk.box.run("kill @e[type=!player]")
    run(desk, "fill -9 79 -9 9 79 9 stone", "tp Steve 0.5 80 0.5 -90 0")


def listen(desk, monkeypatch):
    """The commands that reach the sandbox's server from now on."""
    sent, query = [], desk.game.commands.query
    monkeypatch.setattr(desk.game.commands, "query", lambda command: sent.append(command) or query(command))
    return sent


def look(desk, **arguments):
    return desk.ok("get_looking_at", **arguments).splitlines()[1:]


def check_looking(desk):
    assert look(desk, reach=20) == ["Nothing within 20 blocks"]
    assert "not loaded" in look(desk, reach=100)[0]
    items = ",".join(f'{{Slot:{slot}b,id:"diamond",count:{slot + 1}}}' for slot in range(5))
    run(desk, f"""setblock 5 81 0 {CHEST}{{Items:[{items}],CustomName:'"Loot"'}}""")
    assert look(desk) == [
        f"Block {CHEST} at 5 81 0, west face, 4.6 blocks away",
        'Named "Loot"',
        "Contents by slot:",
        *(f"{slot}: {slot + 1} diamond" for slot in range(5)),
    ]
    run(desk, "setblock 5 81 0 bedrock", "setblock 2 81 0 oak_slab", "setblock 3 81 0 cave_air")
    assert look(desk) == ["Block minecraft:bedrock at 5 81 0, west face, 4.5 blocks away"]
    run(desk, "setblock 4 81 0 glass", "setblock 1 81 0 water")
    assert look(desk) == [
        "Block minecraft:glass at 4 81 0, west face, 3.5 blocks away",
        "The look enters water at 1 81 0",
    ]
    run(desk, "summon zombie 6.5 80 0.5", "summon chicken 1.5 80 0.5")
    assert look(desk)[0].startswith("Block minecraft:glass")  # one is behind, and one too low
    run(desk, "summon skeleton 3.5 80 0.5")
    assert look(desk)[0].startswith("Entity skeleton at 3.5 80.0 0.5, 2.7 blocks away, health 20; UUID")
    run(desk, "tp Steve -3.5 80 0.5 0 90")
    assert look(desk) == ["Block minecraft:stone at -4 79 0, top face, 1.6 blocks away"]
    run(desk, "setblock -4 80 0 snow")
    assert look(desk) == ["Block minecraft:snow[layers=1] at -4 80 0, top face, 1.5 blocks away"]


def test_the_look_finds_blocks_and_entities_without_a_save(any_desk, monkeypatch):
    stage(any_desk)
    monkeypatch.setattr(any_desk.game.saver, "check_allowed", lambda *_: pytest.fail("it saved"))
    check_looking(any_desk)


def test_the_look_needs_no_folder_and_drops_nothing(rented_desk):
    stage(rented_desk)
    run(rented_desk, "give Steve stick")
    dropped = rented_desk.box.run("execute if entity @e[type=item]").result
    check_looking(rented_desk)
    assert rented_desk.box.run("execute if entity @e[type=item]").result == dropped
    assert "0: 1 stick" in rented_desk.ok("get_inventory")


def test_the_look_names_the_plant_that_the_sandboxs_crosshair_is_on(desk):
    stage(desk)
    run(desk, "fill 0 79 0 3 79 0 dirt", "setblock 1 80 0 short_grass", "setblock 2 80 0 poppy")
    for pitch, block in ((35, "poppy"), (55, "short_grass")):
        run(desk, f"tp Steve 0.5 80 0.5 -90 {pitch}")
        assert look(desk)[0].startswith(f"Block minecraft:{block} at")


def test_on_a_real_server_the_look_goes_by_the_games_outlines(rented_desk):
    stage(rented_desk)
    run(rented_desk, "fill 0 79 0 4 79 0 dirt", "setblock 1 80 0 short_grass", "setblock 3 80 0 poppy")
    run(rented_desk, "setblock 5 81 0 bedrock", "setblock 4 81 0 wall_torch[facing=west]")
    for pitch, block in ((0, "wall_torch[facing=west]"), (-4, "bedrock"), (24, "poppy"), (35, "short_grass")):
        run(rented_desk, f"tp Steve 0.5 80 0.5 -90 {pitch}")
        assert [each.partition(" at ")[0] for each in look(rented_desk)] == [f"Block minecraft:{block}"]
    run(rented_desk, "setblock 4 81 0 lever[face=wall,facing=west]", "tp Steve 0.5 80 0.5 -90 0")
    assert look(rented_desk)[1].startswith("It is thin, so the look may pass on to minecraft:bedrock")


def test_a_double_chest_and_a_sign_show_what_they_hold(desk):
    stage(desk)
    run(
        desk,
        "setblock 3 81 0 chest[facing=west,type=left]",
        'setblock 3 81 -1 chest[facing=west,type=right]{Items:[{Slot:2b,id:"apple",count:4}]}',
        """setblock 0 80 3 oak_sign{front_text:{messages:['"Keep"','{"text":"out\\\\u2028!"}','""','""']}}""",
    )
    assert look(desk)[1:] == ["Empty", "Its other half at 3 81 -1:", "Contents by slot:", "2: 4 apple"]
    assert 'Text on the front: "Keep" "out !"' in desk.ok("scan_blocks", position=[0, 80, 3], radius=0)


def test_a_scan_counts_finds_and_sees_the_assistants_own_change(any_desk):
    stage(any_desk)
    run(any_desk, "setblock 2 80 0 diamond_ore", "setblock -1 80 0 diamond_ore", "setblock 0 82 0 coal_ore")
    assert any_desk.ok("scan_blocks", radius=2).splitlines() == [
        "Blocks from -2 78 -2 to 2 82 2 in minecraft:overworld, nearest to 0 80 0",
        "97 air at 0 80 0",
        "25 stone at 0 79 0",
        "2 diamond_ore at -1 80 0",
        "1 coal_ore at 0 82 0",
    ]
    ores = ["2 diamond_ore at -1 80 0, 2 80 0", "1 coal_ore at 0 82 0"]
    for find in (["*_ore"], ["#diamond_ores", "Coal_Ore"]):
        assert any_desk.ok("scan_blocks", radius=3, find=find).splitlines()[1:] == ores
    assert "No sponge found" in any_desk.ok("scan_blocks", find=["sponge"])
    any_desk.game.commands.change("setblock 1 81 1 sponge")
    assert "1 sponge at 1 81 1" in any_desk.ok("scan_blocks", find=["sponge"])
    run(any_desk, f"setblock 1 81 1 {CHEST}")  # by somebody else, since the save
    text = any_desk.ok("scan_blocks", position=[1.9, 81, 1], radius=0)
    assert re.fullmatch(
        rf"{re.escape(CHEST)} at 1 81 1 in minecraft:overworld, biome minecraft:\w+\nEmpty", text
    )


def test_rcon_alone_scans_what_a_bounded_number_of_commands_can(rented_desk, monkeypatch):
    desk = rented_desk
    stage(desk)
    run(desk, "setblock 1 80 0 gold_block", "setblock 3 82 -2 gold_block", "setblock 0 81 1 oak_log")
    assert desk.ok("scan_blocks", position=[0, 87, 0]).splitlines()[1].startswith("4621 air")
    found = desk.ok("scan_blocks", position=[0, 87, 0], find=["*_block"]).splitlines()[1:]
    assert [each.partition(" at ")[0] for each in found] == ["2 gold_block"]
    lines = desk.ok("scan_blocks", radius=30).splitlines()
    assert "nearest 27 cells" in lines[1] and "without the world's folder" in lines[1]
    assert lines[2:] == [
        "16 air at 0 80 0",
        "9 stone at 0 79 0",
        "1 gold_block at 1 80 0",
        "1 oak_log at 0 81 1",
    ]
    found = desk.ok("scan_blocks", radius=3, find=["gold_block", "#logs"]).splitlines()[1:]
    assert found == ["2 gold_block at 1 80 0, 3 82 -2", "1 oak_log at 0 81 1"]
    sent = listen(desk, monkeypatch)
    text = desk.ok("scan_blocks", radius=30, find=["sponge", "tnt", "bell"])
    assert (
        MAX_COMMANDS <= len(sent) < MAX_COMMANDS + WorldSaver.probe_limits[0] + 30
        and "Only the nearest" in text
    )
    assert "biome minecraft:" in desk.ok("scan_blocks", position=[0, 81, 1], radius=0)
    assert "\n18 air" in desk.ok("scan_blocks", position=[31, 85, 0], radius=1)  # at the loaded edge
    assert "\n18 air" in desk.ok("scan_blocks", position=[0, 319, 0], radius=1)  # at the top
    assert "folder" in desk.fails("scan_blocks", position=[900, 64, 0])
    assert "folder" in desk.fails("scan_blocks", position=[900, 64, 0], radius=0)
    assert "folder" in desk.fails("scan_blocks", radius=30, find=["*_ore"])
    assert "Unknown block type" in desk.fails("scan_blocks", radius=30, find=["unobtainium"])


def test_a_stopped_servers_save_is_still_read(desk):
    run(desk, "setblock 1 81 1 sponge")
    desk.box.close()
    for radius in (0, 2):
        text = desk.ok("scan_blocks", position=[1, 81, 1], radius=radius)
        assert "sponge at 1 81 1" in text and "last saved" in text
    assert "RCON" in desk.fails("get_looking_at")


def client(tmp_path):
    """A desk on a client's instance folder, and the world in it."""
    world = tmp_path / "instance/saves/Mine"
    world.mkdir(parents=True)
    level = {"Data": {"DataVersion": 3465, "Version": {"Name": "1.20.1"}}}
    (world / "level.dat").write_bytes(gzip.compress(nbt.dumps(level)))
    return Desk(connect(GameFolder(tmp_path / "instance")), tmp_path / "desk"), world


def test_a_save_is_read_around_its_gaps_and_in_any_dimension(tmp_path):
    desk, world = client(tmp_path)
    box = {"x": 1, "y": 64, "z": 1, "Items": [{"Slot": 4, "id": "create:cog", "Count": 9}]}
    store(world / "region", 0, 0, chunk(0, 0, {(1, 64, 1): "create:crate[open=true]"}, [box]))
    store(world / "region", 1, 0, chunk(1, 0, status="minecraft:features"))
    store(world / "region", 2, 0, b"not deflated")
    store(world / "DIM-1/region", 0, 0, chunk(0, 0, {(2, 65, 2): "ancient_debris"}))
    assert desk.ok("scan_blocks", position=[0, 63, 0], to=[63, 64, 15]).splitlines()[1:] == [
        "As the game last saved it",
        "Left out: 1 chunk(s) not fully generated, 1 chunk(s) unreadable, 1 chunk(s) not generated",
        "256 dirt at 0 63 0",
        "255 air at 0 64 0",
        "1 create:crate at 1 64 1",
    ]
    crate = desk.ok("scan_blocks", position=[1, 64, 1], radius=0)
    assert crate.startswith("create:crate[open=true] at 1 64 1") and crate.endswith("4: 9 create:cog")
    assert "unreadable" in desk.fails("scan_blocks", position=[40, 64, 1], radius=0)
    assert "1 ancient_debris at 2 65 2" in desk.ok("scan_blocks", position=[8, 64, 8], dimension="the_nether")
    assert "no region files" in desk.fails("scan_blocks", position=[8, 64, 8], dimension="the_end")


@pytest.mark.parametrize("version", ["1.21.1", "26.2"])
def test_real_regions_give_the_right_answers(version, tmp_path):
    desk, world = client(tmp_path)
    shutil.copytree(sample(f"region/{version}"), world / "region", copy_function=shutil.copyfile)
    answers = json.loads(sample(f"region/{version}/answers.json").read_text(encoding="utf-8"))
    for block in answers["blocks"]:
        line = desk.ok("scan_blocks", position=block["pos"], radius=0).splitlines()[0]
        assert line.startswith(f"{block['state']} at") and line.endswith(f"biome {block['biome']}")
    for each in answers["chunks"]:
        x, z = (16 * at for at in each["chunk"])
        box = {"position": [x, -64, z], "to": [x + 15, 319, z + 15]}
        text = desk.ok("scan_blocks", **box)
        text += desk.ok("scan_blocks", **box, page=2) if "page=2" in text else ""
        counts = {
            f"minecraft:{name}": int(n) for n, name in re.findall(r"^(\d+) (\w+) at", text, re.MULTILINE)
        }
        assert counts == each["block_counts"]
    gaps = {
        "not fully generated": answers["unfinished_chunk"]["chunk"],
        "not generated": answers["absent_chunk"],
    }
    for why, (x, z) in gaps.items():
        assert desk.fails("scan_blocks", position=[16 * x, 60, 16 * z], radius=0).endswith(f"is {why}")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.tuples(*[st.floats(-50, 50)] * 3), st.floats(-180, 180), st.floats(-90, 90))
def test_a_ray_passes_neighbouring_cells_and_misses_none(start, yaw, pitch):
    ray = LookRay.towards(start, yaw, pitch)
    path = list(ray.cells(20))
    assert path[0][0] == cell_of(start) and len(path) >= 20
    for (cell, entry), (after, leaving) in itertools.pairwise(path):
        assert math.dist(cell, after) == 1
        middle = ray.at((entry.distance + leaving.distance) / 2)
        assert all(-1e-6 <= at - corner <= 1 + 1e-6 for at, corner in zip(middle, cell, strict=True))
