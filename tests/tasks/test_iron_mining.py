import pytest
from support.playground import Player

import gymcraft

MILESTONES = ["log", "crafting_table", "wooden_pickaxe", "cobblestone", "stone_pickaxe", "raw_iron"]


@pytest.fixture
def player():
    return Player(gymcraft.make("iron_mining"))


def offsets(info, key):
    origin, positions = info["origin"], info[key] if key.endswith("s") else [info[key]]
    return {tuple(position[axis] - origin[axis] for axis in "xyz") for position in positions}


def layout(info):
    return [offsets(info, key) for key in ("log_positions", "stone_positions", "iron_ore_position")]


def test_the_arena_is_the_mods(player):
    logs = {(2, 0, -1), (2, 0, 0), (2, 0, 1), (3, 0, 1)}
    assert layout(player.info) == [logs, {(-2, 0, z) for z in range(-2, 3)}, {(0, 0, 3)}]
    assert player.place == (0.5, 64, 0.5)
    assert (player.info["stage"], player.info["max_steps"], player.info["failure_reason"]) == (
        "start",
        128,
        "",
    )
    assert player.info["milestones"] == dict.fromkeys(MILESTONES, False)
    assert (player.blocks()[0, 63, 0], player.blocks()[0, 67, 0]) == ("bedrock", "bedrock")


def test_shuffle_lays_the_same_blocks_out_by_the_seed(player):
    layouts = [layout(player.env.reset(seed=seed, options={"shuffle": True})[1]) for seed in (*range(50), 0)]
    assert layouts[0] == layouts[-1]
    assert len({str(each) for each in layouts}) == 50
    for logs, stone, ore in layouts:
        assert (len(logs), len(stone), len(ore)) == (4, 5, 1)
        assert all(y == 0 and 0 < max(abs(x), abs(z)) <= 3 for x, y, z in logs | stone | ore)


def test_a_milestone_pays_once_at_the_end_of_a_step(player):
    player.do("/break_block 2 64 0")
    assert player.reward == 0
    player.do("/pick_up_item 2")
    assert (player.reward, player.info["stage"], player.info["steps"]) == (0.5, "log", 2)
    player.do("/break_block 2 64 1", "/pick_up_item 3")
    assert player.reward == 0


def test_a_table_placed_in_the_step_of_its_crafting_counts(player):
    player.do("/break_block 2 64 0", "/pick_up_item 2", "/open_menu self")
    moves = player.moves((0, 36, 1), (35, 8, 4), *((8, slot, 1) for slot in range(36, 40)), (35, 0, 1))
    player.do(*moves, "/set_block 0 64 -2 crafting_table")
    assert (player.reward, player.info["stage"]) == (1, "crafting_table")


@pytest.mark.parametrize(
    ("line", "reason"), [("/move_to 0.5 64 -8", "out_of_bounds"), ("/break_block 0 64 3", "iron_lost")]
)
def test_failures_terminate_without_penalty(player, line, reason):
    player.do(line)
    assert (player.reward, player.terminated, player.truncated) == (0, True, False)
    assert (player.info["failure_reason"], player.info["success"]) == (reason, False)


def test_max_steps_truncates():
    player = Player(gymcraft.make("iron_mining"), max_steps=2)
    assert [(player.do("/noop"), player.terminated, player.truncated)[1:] for _ in "ab"] == [
        (False, False),
        (False, True),
    ]
