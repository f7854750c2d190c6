import io
import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support.playground import Player, batch, block_at, level_of
from support.team import Member

import gymcraft
from gymcraft.env_server.environment import Environment
from gymcraft.tasks.registry import find_task

SAMPLE = Path(__file__).parents[1] / "samples" / "iron-mining-v1.snapshot"
BEFORE = [
    ["/update_interesting_blocks add iron_ore", "/break_block 2 64 0", "/pick_up_item 2", "/open_menu self"],
    ["/move_menu_item 1 0 36 1", "/break_block 2 64 1"],  # leaves a log in the grid, and one in mid-air
]
AFTER = [["/move_menu_item 1 35 8 4"], ["/pick_up_item 3", "/break_block 3 64 1"], ["/move_to -3 64 3"]]


def midway():
    player = Player(gymcraft.make("iron_mining"), seed=7, max_steps=5)
    for lines in BEFORE:
        player.do(*lines)
    return player


def rest_of(env):
    return [env.step(batch(*lines)) for lines in AFTER] + [env.reset(), env.step(batch(*BEFORE[0]))]


def test_a_restored_world_goes_on_identically():
    player, other = midway(), gymcraft.make("iron_mining")
    data = player.env.snapshot()
    observation, info = other.restore(data)
    assert (observation, info["steps"], info["stage"]) == (player.obs, 2, "log")
    assert other.snapshot() == data
    expected = rest_of(player.env)
    assert expected[2][3]  # truncated by the snapshot's own max_steps
    assert rest_of(other) == expected
    player.env.restore(data)
    assert rest_of(player.env) == expected


def test_the_sample_of_format_1_opens_whole():
    player = Player(gymcraft.make("iron_mining"))
    player.obs, info = player.env.restore(SAMPLE.read_bytes())
    assert (info["steps"], info["stage"], info["max_steps"]) == (2, "log", 5)
    assert player.slots() == {35: ("oak_planks", 4), 36: ("oak_log", 1)}
    assert player.lying() == {"oak_log": 1}
    assert player.blocks("interesting_blocks") == {(0, 64, 3): "iron_ore"}
    for lines in AFTER:
        player.do(*lines)
    assert player.slots() == {0: ("oak_log", 1), 8: ("oak_planks", 4)}
    assert player.truncated


def test_the_living_sample_of_format_1_opens_whole():
    """Saved with iron in the furnace, water just poured, swiftness drunk and the pig hit."""
    player = Player(gymcraft.make("simple_mob"))
    player.obs, _ = player.env.restore(SAMPLE.with_name("yard-v1.snapshot").read_bytes())
    assert (player.slots()[35], level_of(player).entities[2].health) == (("raw_iron", 2), 9)
    player.wait(400)
    assert (player.slots()[37], block_at(player, -8, 64, -1)) == (("iron_ingot", 2), "water[level=0]")
    assert block_at(player, -11, 64, -1) == "water[level=3]"
    player.do("/move_to 5 64 -1 0.1", "/look_at block 11 65 -1", *["/step_move 1 0"] * 12)
    assert player.me.vx / 0.546 == pytest.approx(0.2159 * 1.2, abs=0.002)


def test_the_sample_of_format_2_opens_whole():
    """Saved after the first agent had mined a stone, and the second had spoken and begun to craft."""
    world = Environment(find_task("co_craft"))
    world.restore(SAMPLE.with_name("co-craft-v2.snapshot").read_bytes())
    first, second = Member(world, 0), Member(world, 1)
    assert first.lying() == {"cobblestone": 1} and first.obs["gymcraft:chat"].messages[0].sender == "agent_1"
    assert second.slots() == {8: ("stick", 1), 36: ("stick", 1)} and not first.menu.open
    assert (first.info["steps"], second.info["steps"]) == (4, 4)


def rewritten(data, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for entry in old.namelist():
            array = np.load(io.BytesIO(old.read(entry)))
            with new.open(entry, "w") as target:
                np.save(target, change(array) if entry == f"{name}.npy" else array)
    return file.getvalue()


def with_meta(data, **changes):
    return rewritten(
        data, "meta", lambda a: np.frombuffer(json.dumps(json.loads(a.tobytes()) | changes).encode(), "u1")
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.decode("latin-1"), "not str"),
        (lambda data: b"", "not a GymCraft snapshot"),
        (lambda data: data[:-40], "damaged"),
        (lambda data: with_meta(data, version=3), "newer GymCraft"),
        (lambda data: with_meta(data, task="parkour_mob"), "snapshot of parkour_mob, not of iron_mining"),
        (lambda data: with_meta(data, verdicts=None), "damaged"),
        (lambda data: rewritten(data, "blocks", lambda a: a + 40000), "out of range"),
        (lambda data: rewritten(data, "terms", lambda a: a[::-1]), "damaged"),
    ],
)
def test_a_bad_snapshot_is_refused_and_changes_nothing(damage, message):
    env = midway().env
    data = env.snapshot()
    with pytest.raises(gymcraft.BadInputError, match=message):
        env.restore(damage(data))
    assert env.snapshot() == data


def test_a_flipped_bit_is_noticed_or_harmless():
    env, rng = midway().env, random.Random(1)
    data = env.snapshot()
    for _ in range(300):
        damaged = bytearray(data)
        damaged[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        try:
            env.restore(bytes(damaged))
        except gymcraft.BadInputError:
            continue
        assert env.snapshot() == data
