"""Tasks that start in a save, or beside a structure."""

import copy
import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from support.game_data import sample
from support.hands import assert_same, yard
from support.playground import Player, block_at, task_in
from support.world_files import chunk, store, structure_file

import gymcraft
from gymcraft.agents import Planner
from gymcraft.arrays import ArrayVectorEnv
from gymcraft.formats import snbt
from gymcraft.rules import vanilla
from gymcraft.runs import Setup, play
from gymcraft.tasks import Fill, Give, Surround, check_task, from_save, from_structure, goal
from gymcraft.tasks.task_state import TaskState

pytestmark = pytest.mark.filterwarnings("ignore:unknown blocks")

EXAMPLE = Path(__file__).parents[2] / "examples" / "own_build.py"
START, COG, CHEST, LOG = (-1000, 64, 520), (-1000, 64, 522), (-998, 64, 520), (-1002, 64, 518)
BOX = (-1008, 60, 512), (-993, 75, 527)
LOOT = '{id:"minecraft:chest",x:-998,y:64,z:520,Items:[{Slot:2b,id:"minecraft:diamond",Count:5b}]}'


@pytest.fixture
def save(tmp_path):
    blocks = {COG: "create:cogwheel", CHEST: "chest", LOG: "oak_log"}
    store(
        tmp_path / "存档" / "region", -63, 32, chunk(-63, 32, blocks, [snbt.parse(LOOT)], "minecraft:swamp")
    )
    return tmp_path / "存档"


def player_in(scene):
    return Player(gymcraft.make(dataclasses.replace(task_in(scene), name="own")))


def chest_holds(player):
    player.do("/open_menu block {} {} {}".format(*CHEST))
    return list(player.slots().values())


def test_the_agent_starts_in_the_save_and_each_reset_brings_it_back(save):
    with pytest.warns(UserWarning, match="create:cogwheel") as caught:
        player = player_in(from_save(save, *BOX, start=START))
        for _ in range(2):
            assert player.place == (-999.5, 64, 520.5)
            assert player.obs["gymcraft:world"].biome == "minecraft:swamp"
            assert player.blocks()[COG] == "create:cogwheel"
            assert chest_holds(player) == [("diamond", 5)]
            player.do(*("/break_block {} {} {}".format(*cell) for cell in (COG, CHEST)))
            assert COG not in player.blocks() and player.lying() == {"diamond": 5, "chest": 1}
            player = Player(player.env)
    assert len(caught) == 1


def test_a_snapshot_keeps_the_ids_of_unknown_blocks(save):
    player = player_in(from_save(save, *BOX, start=START))
    data = player.env.snapshot()
    store(save / "region", -63, 32, chunk(-63, 32, {COG: "another:mod"}))
    other = player_in(from_save(save, *BOX, start=START))
    assert other.blocks()[COG] == "another:mod"
    other.obs, _ = other.env.restore(data)
    assert other.blocks()[COG] == "create:cogwheel"
    assert other.env.snapshot() == data
    assert Player(other.env).blocks()[COG] == "another:mod"


def test_the_example_is_won_and_the_save_is_never_written_to(save):
    def contents():
        files = [save, *save.rglob("*")]
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in files}

    before, options = contents(), {"save": str(save), **dict(zip("xyz", START, strict=True))}
    with pytest.warns(UserWarning, match="barriers stand there"):
        assert check_task(EXAMPLE, options, [0]) == []
    assert play(gymcraft.make(EXAMPLE), Planner(), Setup("own_build", options=options)).success
    assert contents() == before


def test_placements_come_on_top(save):
    placements = Fill("furnace", (2, 0, 0)), Give("coal", 1, 1, (2, 0, 0)), Surround("cow", 2, 2, 4)
    player = player_in(from_save(save, *BOX, *placements, start=START))
    assert chest_holds(player) == [("coal", 1)]
    assert [round(cow.y) for cow in player.mobs("cow")] == [64, 64]


def test_arrays_see_an_unknown_block_as_other_and_draw_it_like_stone(save):
    hands = yard(scene=from_save(save, *BOX, start=START), pixels=True)
    stone = yard(scene=from_save(save, *BOX, Fill("stone", (0, 0, 2)), start=START), pixels=True)
    bare = yard(scene=from_save(save, *BOX, Fill("air", (0, 0, 2)), start=START), pixels=True)
    assert len(hands.cells("other")) == len(hands.cells("chest")) == 1
    assert np.array_equal(hands.obs["pixels"], stone.obs["pixels"])
    assert not np.array_equal(hands.obs["pixels"], bare.obs["pixels"])
    hands.press("forward", ticks=30)
    assert len(hands.cells("other")) == 1 and hands["cell_ahead"] == pytest.approx(0.4, abs=0.01)


def test_a_vector_env_restarts_in_the_save_and_can_be_copied(save):
    lines = (goal.cutoff("late", goal.ticks >= 12),)
    task = dataclasses.replace(task_in(from_save(save, *BOX, start=START)), goal=lambda _: lines)
    envs = ArrayVectorEnv(task, num_envs=3)
    first = copy.deepcopy(envs.reset(seed=0)[0])
    forward = np.zeros(envs.action_space.shape, int)
    forward[:, 0] = 1
    for _ in range(12):
        observation, _, _, truncated, _ = envs.step(forward)
    assert truncated.all() and not np.array_equal(observation["blocks"], first["blocks"])
    for each in (copy.deepcopy(envs), envs):
        assert_same(each.step(forward)[0], first)


@pytest.mark.parametrize("count", [10, 252, 300])  # the palette holds them, overflows in the reset, or cannot
def test_the_worlds_of_a_batch_get_every_block_of_a_structure(tmp_path, count):
    names = [block.name for block in vanilla().blocks if block.name.endswith(("_slab", "_stairs", "_wall"))]
    states = [f"{name}[waterlogged={is_wet}]" for name in names for is_wet in ("true", "false")]
    states += [f"note_block[note={note}]" for note in range(25)]
    blocks = {(at % 20, 0, at // 20): state for at, state in enumerate(states[:count])}
    file = structure_file(tmp_path / "samples.nbt", (20, 1, 15), blocks)
    task = task_in(from_structure(file, Fill("gold_block", (-2, 0, -2), (-3, 1, -3))))
    single, envs = TaskState(task, task.read_options({})), ArrayVectorEnv(task, num_envs=2)
    single.start(0)
    assert len(np.unique(single.level.blocks)) == count + 5  # with air, three of the ground, and the gold
    for _ in range(2):
        envs.reset(seed=0)
        for level in envs._worlds.levels:
            assert np.array_equal(level.blocks, single.level.blocks)
            assert level.world.is_paletted == (count == 10)


def test_a_structure_stands_on_grass(tmp_path):
    file = structure_file(tmp_path / "hut.nbt", (2, 2, 1), {(0, 0, 0): "air", (1, 1, 0): "gold_block"})
    scene = from_structure(str(file), at=(1, -1, 1), margin=3)
    player = player_in(scene)
    found = [block_at(player, *cell) for cell in ((1, 63, 1), (2, 63, 1), (2, 64, 1), (5, 60, -3))]
    assert found == ["air", "grass_block[snowy=false]", "gold_block", "bedrock"]
    assert check_task(task_in(scene), seeds=[0]) == []


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda save: from_save(save, *BOX, start=(0, 64, 0)), "outside the box"),
        (lambda save: from_save(save, (0, 0, 0), (9, 9, 9), start=(1, 1, 1)), "no finished chunk"),
        (lambda save: from_save(save, (0, 0, 0), (256, 9, 9), start=(1, 1, 1)), "at most 256 wide"),
        (lambda save: from_save(save, *BOX, start=(-1000.5, 64, 520)), "three whole numbers"),
        (lambda save: from_save(save / "gone", *BOX, start=START), "gone is not a folder"),
        (lambda save: from_save(save, *BOX, start=START, dimension="the_end"), "no region files"),
        (lambda save: from_save(save, *BOX, start=COG), "starts inside create:cogwheel"),
        (lambda save: from_structure(save / "gone.nbt"), "cannot read the structure"),
    ],
)
def test_mistakes_are_named(save, make, reason):
    task = dataclasses.replace(task_in(None), scene=lambda _: make(save))
    assert reason in check_task(task, seeds=[0])[0]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("version", ["1.21.1", "26.2"])
def test_a_task_starts_in_a_real_save(version):
    folder = sample(f"region/{version}")
    known = json.loads((folder / "answers.json").read_text("utf-8"))["blocks"][:8]
    x, y, z = known[0]["pos"]
    player = player_in(from_save(folder, (x - 20, -64, z - 20), (x + 20, 99, z + 20), start=(x, y + 1, z)))
    assert player.obs["gymcraft:world"].biome == known[0]["biome"]
    for block in known:
        assert "minecraft:" + block_at(player, *block["pos"]) == block["state"]
