import pytest
from support.playground import playground, task_in, void

from gymcraft.tasks.scene import Drop, Fill, Give, meadow
from gymcraft.tasks.task_state import TaskState
from gymcraft.world.pathfinding.navigation import start_walking
from gymcraft.world.state import records
from gymcraft.world.tick import advance


def wall(z, block="stone", height=2):
    return Fill(block, (-9, 0, z), (9, height - 1, z))


TOWER = Fill("stone", (-1, 0, 4), (1, 5, 6))
WAYS = {
    "around a wall": ([wall(3), Fill("air", (7, 0, 3), (7, 1, 3))], (0.5, 0, 6.5)),
    "over a block": ([wall(3, height=1)], (0.5, 0, 6.5)),
    "through an open gate": (
        [wall(3, "oak_fence", 1), Fill("oak_fence_gate[open=true]", (-5, 0, 3))],
        (0.5, 0, 6.5),
    ),
    "over a fence, from a block": ([wall(3, "oak_fence", 1), Fill("stone", (4, 0, 2))], (0.5, 0, 6.5)),
    "through an open door": (
        [
            wall(3),
            *(
                Fill(f"oak_door[open=true,half={half}]", (2, y, 3))
                for y, half in enumerate(["lower", "upper"])
            ),
        ],
        (0.5, 0, 6.5),
    ),
    "up stairs": (
        [TOWER, *(Fill("oak_stairs[facing=west]", (7 - y, y, 5)) for y in range(6))],
        (0.5, 6, 5.5),
    ),
    "up slabs": (
        [Fill("stone_slab", (0, 0, 2)), Fill("stone", (0, 0, 3)), Fill("stone_slab", (0, 1, 4))],
        (0.5, 1.5, 4.5),
    ),
    "up a ladder": ([TOWER, Fill("ladder[facing=north]", (1, 0, 3), (1, 5, 3))], (0.5, 6, 5.5)),
    "down a ladder": (
        [
            Fill("air", (3, -3, 0), (7, -1, 0)),
            Fill("stone", (4, -1, 0), (7, 1, 0)),
            Fill("ladder[facing=east]", (3, -3, 0), (3, -1, 0)),
        ],
        (7.5, -3, 0.5),
    ),
    "across a river": ([Fill("water", (-9, -3, 2), (9, -1, 6))], (0.5, 0, 8.5)),
    "under a wall, diving": (
        [Fill("water", (-9, -3, 2), (9, -1, 6)), wall(4), Fill("stone", (-9, -1, 4), (9, -1, 4))],
        (0.5, 0, 8.5),
    ),
    "up a column of water": ([TOWER, Fill("water", (0, 0, 3), (0, 5, 3))], (0.5, 6, 5.5)),
    "on ice": (
        [Fill("blue_ice", (-9, -1, -9), (9, -1, 9)), wall(3), Fill("air", (7, 0, 3), (7, 1, 3))],
        (0.5, 0, 6.5),
    ),
    "around lava": ([Fill("lava", (-9, -1, 3), (6, -1, 4))], (0.5, 0, 6.5)),
    "along a long maze": (
        [
            part
            for z in range(2, 9, 2)
            for part in (wall(z), Fill("air", (9 if z % 4 else -9, 0, z), (9 if z % 4 else -9, 1, z)))
        ],
        (0.5, 0, 9.5),
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_walk_arrives_unhurt(way):
    placements, (x, y, z) = WAYS[way]
    player = playground(*placements)
    assert player.attempt(f"/move_to {x} {y} {z} 0.1")["description"] == "reached target"
    assert player.distance_to(x, z) <= 0.1
    assert player.me.at_target
    player.wait(10)
    assert (player.me.y, player.me.health, player.me.in_lava) == (y, 20, False)


@pytest.mark.parametrize("stop_distance", [0, 0.5, 0.8, 1])
@pytest.mark.parametrize("danger", ["lava", "fire", "cactus"])
def test_a_walk_towards_danger_stops_short_of_it(danger, stop_distance):
    player = playground(Fill(danger, (3, 0, 0)))
    player.attempt(f"/move_to 3.5 0 0.5 {stop_distance}")
    player.wait(40)
    assert (player.me.health, player.me.x > 2) == (20, True)


def test_a_straight_walk_is_at_full_speed():
    player = playground()
    player.do("/move_to 0.5 0 9.5 0.5")
    assert player.tick <= 8.5 / 0.2159 + 3


def test_a_stop_distance_of_zero_is_met():
    player = playground()
    player.do("/move_to 3.217 0 -4.9 0")
    assert player.distance_to(3.217, -4.9) <= 0.001


@pytest.mark.parametrize(("depth", "arrives"), [(3, True), (4, False)])
def test_it_drops_three_blocks_at_most(depth, arrives):
    player = void(Fill("stone", (0, -1, 0)), Fill("stone", (1, -depth - 1, 0), (5, -depth - 1, 0)), depth=9)
    assert (player.attempt(f"/move_to 5.5 {-depth} 0.5")["status"] == "completed") == arrives
    assert player.me.health == 20


def test_it_dives_from_higher_into_water():
    pool = Fill("stone", (1, -11, 0), (5, -11, 0)), Fill("water", (1, -10, 0))
    player = void(Fill("stone", (0, -1, 0)), *pool, depth=12)
    player.do("/move_to 5.5 -10 0.5")
    assert (player.me.y, player.me.health) == (-10, 20)


@pytest.mark.parametrize(
    ("placements", "target", "reason"),
    [
        ([wall(3)], "0.5 0 6.5", "path_exhausted_outside_tolerance"),
        ([wall(3, "oak_fence", 1)], "0.5 0 6.5", "path_exhausted_outside_tolerance"),
        ([wall(1)], "0.5 0 6.5", "path_not_found"),
        ([wall(3)], "0.5 0 40", "target_too_far"),
        ([], "3e7 2048 -3e7", "target_too_far"),
    ],
)
def test_it_never_digs_and_says_why_it_failed(placements, target, reason):
    player = playground(*placements)
    assert player.attempt(f"/move_to {target}")["details"]["navigation_reason"] == reason
    assert player.me.z < 3
    assert not player.me.at_target


def test_arrival_is_horizontal_but_a_wrong_height_is_told():
    report = playground().attempt("/move_to 4.5 -6 0.5")
    assert (report["status"], report["description"]) == (
        "completed",
        "reached target horizontally, but is 6 blocks above it",
    )


def test_a_walk_cut_short_shows_as_navigating():
    player = playground()
    player.attempt("/move_to 9 0 9", timeout=0.5)
    assert (player.tick, player.me.navigating, player.me.at_target) == (10, True, False)
    player.wait(20)
    assert not player.me.navigating
    assert player.me.x < 3


def walk_with(change):
    """Walks south, and lets `change(blocks, tick)` work on the world after each tick. Returns the outcome."""
    task = task_in(meadow(9, 6))
    play = TaskState(task, task.read_options(None))
    play.start(0)
    level = play.level
    start_walking(level.world, level.body(), 0.5, 64, 9.5, 0.5)
    while level.body().job.kind != records.IDLE:
        advance(level, 1)
        assert level.header.tick < 2000
        change(level.blocks[:, 4:6, 9:], level)
    return level.body().job.outcome


def build(columns, level):
    columns[...] = level.rules.state_of("stone")
    level.header.block_changes += 1


def test_a_path_blocked_in_mid_walk_is_planned_again():
    assert (
        walk_with(lambda blocks, level: level.header.tick == 8 and build(blocks[5:14, :, 5], level))
        == records.DONE
    )


def test_a_path_blocked_for_good_ends_the_walk():
    outcome = walk_with(lambda blocks, level: level.header.tick == 8 and build(blocks[:, :, 3], level))
    assert outcome == records.BLOCKED


def test_an_agent_that_is_held_back_gives_up():
    assert (
        walk_with(lambda blocks, level: setattr(level.body(), "z", min(level.body().z, 2.0))) == records.STUCK
    )


def test_fetching_walks_to_the_item_and_fills_the_lowest_slots():
    player = playground(Drop("stick", 10, (8, 0, 8)), Give("stick", 60, 20), Give("dirt", 1, 0))
    assert player.do("/pick_up_item 2") == {"item_id": "minecraft:stick", "count": 10, "slot_ids": [5, 20]}
    assert 1.2 < player.distance_to(8.5, 8.5) <= 1.5
    assert player.fail("/pick_up_item 2") == player.fail("/pick_up_item 1") == "item entity not found"


def test_fetching_takes_a_whole_stack_or_nothing():
    full = [Give("stick", 64 - (slot == 8), slot) for slot in (0, 5, *range(8, 35))]
    player = playground(Drop("stick", 2, (1, 0, 0)), *full)
    assert player.fail("/pick_up_item 2") == "no space in inventory"
    assert player.lying() == {"stick": 2}


def test_a_thrown_item_is_chased_and_its_delay_waited_out():
    player = playground(Give("apple", 5, 0))
    thrown = player.do("/drop_item 0 2")["entity_id"]
    player.wait(12)
    assert player.drops[0].z > 3
    assert player.do(f"/pick_up_item {thrown}")["count"] == 2
    assert player.tick == 1 + 40


def test_an_item_in_reach_is_taken_at_once():
    player = playground(Give("apple", 5, 0))
    player.do("/drop_item 0 99", "/pick_up_item 2")
    assert player.tick == 2


def test_items_that_lie_together_merge_and_vanish_after_five_minutes():
    player = playground(Drop("apple", 1, (3, 0, 0)), Drop("apple", 2, (3, 0, 0)), Drop("stick", 1, (3, 0, 0)))
    player.wait(999)
    assert sorted(drop.item.count for drop in player.drops) == [1, 3]
    for _ in range(5):
        player.wait(1000)
    assert player.drops
    player.wait(1)
    assert not player.drops


def test_items_float():
    player = playground(Fill("water", (2, -3, -1), (4, -1, 1)), Drop("apple", 1, (3, -3, 0)))
    player.wait(400)
    assert -0.6 < player.drops[0].y < 0
