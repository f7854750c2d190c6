"""Chunks, their light and block entities, and changes to them, as a client holds them."""

import itertools
import json
import math
import zipfile

import numpy as np
import pytest
from support.client_level import ClientLevel
from support.game_data import game_file

from gymcraft.rules import vanilla
from gymcraft.sandbox import _server
from gymcraft.sandbox._java import block_entities
from gymcraft.world.state.level import Level
from gymcraft.world.state.terrain_info import BIOME_ROW, BIOMES
from gymcraft.world.tables.blocks import MODDED_NOTE

RULES = vanilla()
BARRIER, STONE = RULES.state_of("barrier"), RULES.state_of("stone")


@pytest.fixture
def seen(box, stage, join):
    box.run("gamerule randomTickSpeed 0")
    return settle(box, ClientLevel(join()))


@pytest.fixture
def start_with(start, monkeypatch):
    def start_with(level, spawn):
        level.header.spawn[:], level.side.notes["rules"] = spawn, {"seed": 1}
        monkeypatch.setattr(_server, "_generate_level", lambda *_: level)
        return start()

    return start_with


def settle(box, seen):
    """Steps until no more of the world comes."""
    seen.update()
    for _ in range(100):
        box.step(2)
        if not names_of(seen.update()) & {"map_chunk", "update_light"}:
            return seen
    pytest.fail("chunks keep coming")


def names_of(packets):
    return {packet.name for packet in packets}


def change(box, seen, *commands):
    """Returns the names of the next tick's packets."""
    for command in commands:
        assert box.run(command).ok, command
    box.step()
    return names_of(seen.update())


def assert_same_blocks(box, seen):
    level = box._server.level
    assert np.array_equal(seen.box("states", level.corner, level.size), level.blocks)


def test_chunks_have_the_blocks_with_their_counts_and_heights(box, seen):
    assert (seen.min_y, seen.height) == (-16, 112)
    assert_same_blocks(box, seen)
    for chunk in seen.chunks.values():
        assert chunk.counts == [np.count_nonzero(each) for each in np.split(chunk.states, 7, axis=1)]
        tops = 112 - (chunk.states[:, ::-1] != 0).argmax(1)
        assert np.array_equal(chunk.heightmaps["WORLD_SURFACE"], tops)


def test_rain_falls_through_a_torch_but_not_through_water(box, stage, join):
    box.run("setblock 1 80 2 torch")
    box.run("setblock 2 80 1 glow_lichen[down=true,waterlogged=true]")
    (seen := ClientLevel(join())).update()
    box.run("setblock 2 80 1 air")  # before it flows
    heights = seen.chunks[0, 0].heightmaps
    assert (heights["WORLD_SURFACE"][1, 2] - 16, heights["MOTION_BLOCKING"][1, 2] - 16) == (81, 80)
    assert heights["MOTION_BLOCKING"][2, 1] - 16 == 81


def test_an_oblong_world_anywhere_is_walled_in_and_hides_modded_blocks(start_with, join):
    level = Level((-1003, -54, 505), (37, 21, 9))
    level.side.notes[MODDED_NOTE] = ["create:shaft"]
    level.set_rules(level.rules, level.tables)
    level.blocks[:, 0] = STONE
    level.blocks[11:27, 10:13, :7] = np.arange(1, 337).reshape(16, 3, 7)  # too many for a palette
    level.blocks[1, 1, 2] = level.rules.state_of("create:shaft")
    level.header.land.biomes[4 * BIOME_ROW + 1] = BIOMES.index("desert")
    box = start_with(level, (-985, -53, 510))
    seen = settle(box, ClientLevel(client := join(on=box)))
    assert (seen.min_y, seen.height) == (-64, 48)
    expected = np.pad(level.blocks, ((3, 3), (0, 0), (3, 3)), constant_values=BARRIER)
    expected[4, 1, 5] = STONE
    assert np.array_equal(seen.box("states", (-1006, -54, 502), (43, 21, 15)), expected)
    biomes = np.array(seen.biome_names)[seen.chunks[-62, 31].biomes]
    assert {(x, z) for x, _, z in np.argwhere(biomes == "minecraft:desert")} == {(1, 3)}
    change(box, seen, "setblock -1003 -34 513 gold_block", "setblock -1002 -34 513 iron_block")
    assert seen.at("states", (-1003, -34, 513)) == RULES.state_of("gold_block")
    border = join(on=box).last("initialize_world_border")
    assert (border["x"], border["z"], border["newDiameter"]) == (-984.5, 509.5, 37)
    assert client.is_connected


def test_changes_come_singly_by_section_or_as_whole_chunks(box, seen):
    kinds = {"block_change", "multi_block_change", "map_chunk"}
    for command, kind in [
        ("setblock -3 80 4 oak_stairs[facing=east]", "block_change"),
        ("fill -5 82 -5 5 83 5 glass", "multi_block_change"),
        ("fill -16 0 -16 15 31 15 bricks", "map_chunk"),
    ]:
        assert change(box, seen, command) & kinds == {kind}
        assert_same_blocks(box, seen)
    assert_same_blocks(box, settle(box, seen))


def reference_light(states):
    """Sky and block light by a plain search, for a box with nothing but air and cubes."""
    blocks = {state: RULES.block_of(state) for state in np.unique(states).tolist()}
    opacity = np.vectorize(lambda state: blocks[state].opacity)(states)
    is_open = np.cumsum(opacity[:, ::-1], axis=1)[:, ::-1] == 0
    results = 15 * is_open, np.vectorize(lambda state: blocks[state].light[0])(states)
    for light, level in itertools.product(results, range(15, 1, -1)):
        for cell, axis, step in itertools.product(np.argwhere(light == level).tolist(), range(3), (-1, 1)):
            near = tuple(at + step * (axis == each) for each, at in enumerate(cell))
            if 0 <= near[axis] < states.shape[axis]:
                light[near] = max(light[near], level - max(1, opacity[near]))
    return results


def test_light_equals_a_plain_search_at_first_and_after_changes(start_with, join):
    level, random = Level((-20, 0, -20), (40, 12, 40)), np.random.default_rng(1)
    names = {"air": 0.6, "stone": 0.3, "ice": 0.049, "glass": 0.05, "glowstone": 0.001}
    states = random.choice([RULES.state_of(name) for name in names], level.size, p=list(names.values()))
    level.blocks[:] = STONE
    level.blocks[1:-1, 1:-1, 1:-1] = states[1:-1, 1:-1, 1:-1]
    level.blocks[5, 8:, 20] = 0
    box = start_with(level, (0, 12, 0))
    box.run("gamerule randomTickSpeed 0")
    seen = settle(box, ClientLevel(join(on=box)))
    edits = ["setblock -15 11 0 stone", "fill 14 5 -2 17 11 1 air", "setblock -1 3 15 sea_lantern"]
    for commands in ([], [*edits, "fill -19 1 -19 19 10 0 air replace glowstone"]):
        change(box, seen, *commands)
        box.step(16)  # one for each chunk
        seen.update()
        is_open = level.blocks != STONE  # the walls' outer faces are lit from around the world
        for kind, expected in zip(("sky", "block"), reference_light(level.blocks), strict=True):
            assert len(np.unique(expected)) == 16
            assert np.array_equal(seen.box(kind, level.corner, level.size)[is_open], expected[is_open])
    assert all((chunk.sky[:, -16:] == 15).all() for chunk in seen.chunks.values())


@pytest.mark.parametrize(
    ("roof", "light"),
    [("glass", 15), ("oak_leaves[persistent=true]", 13), ("oak_slab", 0), ("oak_slab[type=double]", 0)],
)
def test_a_roof_lets_in_as_much_light_as_in_the_game(box, seen, roof, light):
    change(box, seen, "fill 2 80 2 4 82 4 stone hollow", f"setblock 3 82 3 {roof}")
    assert settle(box, seen).at("sky", (3, 81, 3)) == light


def test_signs_show_their_text_and_chests_hide_their_items(box, seen, join):
    sign, chest = (2, 80, -3), (3, 80, -3)
    text = """{front_text:{messages:['"你好"','{"text":"b"}','{broken']}}"""
    change(box, seen, f"setblock 2 80 -3 oak_sign{text}", "setblock 3 80 -3 chest{Items:[{id:'stone'}]}")
    later = settle(box, ClientLevel(join()))
    assert later.block_entities[chest] == (1, None)

    def lines(level, side):
        number, data = level.block_entities[sign]
        assert number == 7
        return [json.loads(line) for line in data[side]["messages"]]

    assert lines(seen, "front_text") == lines(later, "front_text") == ["你好", {"text": "b"}, "", ""]
    change(box, seen, """data merge block 2 80 -3 {back_text:{messages:['"1"','"2"','"3"','"4"']}}""")
    assert lines(seen, "back_text") == lines(settle(box, ClientLevel(join())), "back_text") == list("1234")


def test_block_entity_types_have_the_games_numbers():
    with zipfile.ZipFile(game_file("vanilla-1.21.1.zip")) as archive:
        types = json.loads(archive.read("reports/registries.json"))["minecraft:block_entity_type"]["entries"]
    numbers = {name.removeprefix("minecraft:"): each["protocol_id"] for name, each in types.items()}
    assert {name: number for number, name in enumerate(block_entities.TYPES)} == numbers
    assert set(block_entities.type_numbers().tolist()) == {-1, *numbers.values()}


def test_chunks_come_nearest_first_and_only_as_fast_as_they_are_acknowledged(box, stage, join):
    client = join(confirm_chunks=False)
    box.step(3)
    assert client.received("chunk_batch_finished") == [{"batchSize": 9}]
    client.send("chunk_batch_received", chunksPerTick=2.0)
    client.sync()
    box.step(3)
    assert client.received("chunk_batch_finished")[1:] == [{"batchSize": 2}] * 3
    center = tuple(client.last("update_view_position").values())
    distances = [math.dist(center, (each["x"], each["z"])) for each in client.received("map_chunk")]
    assert distances == sorted(distances)
    for rate in (math.nan, -1.0, math.inf):
        client.send("chunk_batch_received", chunksPerTick=rate)
        client.sync()
        box.step()
    assert client.sync().is_connected


def test_the_view_follows_the_player_and_the_clients_distance(start_with, join):
    box = start_with(Level((0, 0, 0), (256, 8, 16)), (8, 1, 8))
    seen = settle(box, ClientLevel(client := join(on=box, view_distance=32)))

    def row():
        return sorted(x for x, z in settle(box, seen).chunks if z == 0)

    assert row() == list(range(-2, 12))  # the server's 10, and one more
    settings = {"locale": "en_us", "chatFlags": 0, "chatColors": True, "skinParts": 0, "mainHand": 1}
    client.send("settings", viewDistance=-5, enableTextFiltering=False, enableServerListing=True, **settings)
    assert row() == list(range(-2, 4))
    box.run(f"tp {client.name} 168 1 8")
    assert row() == list(range(7, 14))
    body = box._server.java.players[client.name].body
    body.x, body.y = -5000, 900  # where a spectator can fly, but `tp` does not go
    assert row() == list(range(-315, -310))
    assert all((chunk.states == BARRIER).all() for chunk in seen.chunks.values())


def test_a_large_fill_is_spread_over_ticks(start_with, join):
    box = start_with(Level((-48, 0, -48), (96, 12, 96)), (0, 12, 0))
    seen = settle(box, ClientLevel(join(on=box, view_distance=6)))
    box.run("gamerule commandModificationBlockLimit 200000")
    assert box.run("fill -48 0 -48 47 11 47 stone").ok
    box.step()
    assert 0 < sum(packet.name == "map_chunk" for packet in seen.update()) < 36
    assert_same_blocks(box, settle(box, seen))
    assert not seen.box("sky", (-48, 0, -48), (96, 12, 96)).any()
