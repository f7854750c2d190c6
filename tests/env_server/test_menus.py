import pytest
from support.playground import playground

from gymcraft.gym.action.components.move_menu_item_pb2 import Move, ProtoMoveMenuItem
from gymcraft.tasks.scene import Fill, Give

CHEST = Fill("chest", (1, 0, 0))
STALE = "menu state changed; refresh observation"
AGENT_SLOTS = ["mainhand", "feet", "legs", "chest", "head", "offhand", "body", "saddle"] + ["container"] * 27


def layout(player):
    assert [slot.slot_id for slot in player.menu.slots] == list(range(len(player.menu.slots)))
    categories = [slot.category for slot in player.menu.slots]
    assert categories[:35] == AGENT_SLOTS
    return player.menu.menu_type, player.menu.title, [name.split("/")[-1] for name in categories[35:]]


def test_layouts_and_sessions():
    player = playground(CHEST, Fill("crafting_table", (2, 0, 0)))
    assert not player.menu.open
    assert player.attempt("/open_menu self")["description"] == "menu opened: self session_id=1"
    assert layout(player) == (
        "gymcraft:agent_inventory",
        "Agent Inventory",
        ["result", "1a", "1b", "2a", "2b"],
    )
    assert player.do("/open_menu block 2 0 0")["session_id"] == 2
    assert layout(player) == (
        "minecraft:crafting",
        "Crafting",
        ["result"] + [r + c for r in "123" for c in "abc"],
    )
    assert [(slot.x, slot.y) for slot in player.menu.slots[34:38]] == [(0, 0), (124, 35), (30, 17), (48, 17)]
    player.do("/open_menu block 1 0 0")
    assert layout(player) == ("minecraft:generic_9x3", "Chest", ["menu"] * 27)
    assert player.fail("/close_menu 2") == "session id mismatch"
    assert player.attempt("/close_menu 3")["description"] == "menu closed: session_id=3"
    assert player.fail("/close_menu 3") == "no open menu session"


@pytest.mark.parametrize("x", [1, 2])
def test_a_double_chest_is_the_same_from_either_half(x):
    halves = (
        Fill("chest[facing=north,type=left]", (1, 0, 0)),
        Fill("chest[facing=north,type=right]", (2, 0, 0)),
    )
    player = playground(*halves, Give("apple", 1, 0, (1, 0, 0)), Give("stick", 1, 0, (2, 0, 0)))
    player.do(f"/open_menu block {x} 0 0")
    assert layout(player) == ("minecraft:generic_9x6", "Large Chest", ["menu"] * 54)
    assert player.slots() == {35: ("stick", 1), 62: ("apple", 1)}
    player.do(f"/break_block {3 - x} 0 0")
    assert not player.menu.open


@pytest.mark.parametrize(
    "target", ["block 0 -1 0", "block 8 0 0", "block 1 0 0", "block 0 900 0", "entity 99"]
)
def test_a_failed_opening_keeps_the_open_menu(target):
    player = playground(CHEST, Fill("stone", (1, 1, 0)), Fill("chest", (8, 0, 0)))
    player.do("/open_menu self")
    assert player.fail(f"/open_menu {target}").startswith("open menu failed: ")
    assert player.menu.session_id == 1


def test_a_menu_stays_open_within_range_and_returns_its_grid():
    player = playground(Fill("crafting_table", (-3, 0, 0)), Give("stick", 3, 9))
    player.do("/open_menu block -3 0 0")
    player.do(*player.moves((9, 36, 2), (9, 44, 1)), "/move_to 5.5 0 0.5 0.1")
    assert player.menu.open
    player.do("/move_to 7.5 0 0.5 0.1")
    assert not player.menu.open
    player.do("/open_menu self")
    assert player.slots() == {0: ("stick", 2), 8: ("stick", 1)}


def test_a_menu_whose_block_broke_in_the_same_batch_is_no_longer_valid():
    player = playground(CHEST, Give("stick", 1, 9))
    player.do("/open_menu block 1 0 0")
    assert player.fail("/break_block 1 0 0", *player.moves((9, 35, 1))) == "menu session is no longer valid"


@pytest.mark.parametrize(
    "lines",
    [["/break_block 1 0 0", "/set_block 1 0 0 chest"], ["/move_to -8.5 0 0.5 0.2", "/move_to 0.5 0 0.5"]],
)
def test_a_menu_that_lapsed_in_mid_batch_stays_closed(lines):
    player = playground(CHEST, Give("chest", 1, 8))
    player.do("/open_menu block 1 0 0")
    player.do(*lines)
    assert not player.menu.open


def test_the_stale_check():
    player = playground(Give("stick", 9, 8), Give("apple", 1, 20))
    report = player.attempt("/open_menu self", "/move_menu_item 1 8 9 1")
    assert (report["description"], report["details"]) == (STALE, {"stale_menu_state": True})
    assert player.fail(*player.moves((8, 9, 1)), "/noop", *player.moves((9, 10, 1))) == STALE
    assert player.fail(*player.moves((8, 11, 1), (8, 40, 1))) == STALE  # and the first did not run
    player.do(*player.moves((8, 12, 2), (12, 13, 1)), "/noop", *player.moves((20, 21, 1)))
    assert player.slots() == {
        8: ("stick", 6),
        9: ("stick", 1),
        12: ("stick", 1),
        13: ("stick", 1),
        21: ("apple", 1),
    }


@pytest.mark.parametrize(
    ("source", "target", "count", "reason"),
    [
        (8, 8, 1, "source and target slots are the same"),
        (8, 20, 0, "count must be positive"),
        (20, 21, 1, "source slot is empty"),
        (35, 21, 1, "source slot is empty"),
        (8, 4, 1, "target slot does not accept the item"),
        (10, 3, 1, "target slot does not accept the item"),
        (8, 35, 1, "target slot does not accept the item"),
        (8, 10, 1, "target slot holds a different item"),
        (8, 9, 1, "target slot is full"),
    ],
)
def test_moves_stop_at_the_first_failure(source, target, count, reason):
    player = playground(Give("egg", 10, 8), Give("egg", 16, 9), Give("iron_helmet", 1, 10))
    player.do("/open_menu self")
    moves = [(8, 30, 1), (source, target, count), (8, 31, 1)]
    payload = ProtoMoveMenuItem(
        session_id=1, moves=[Move(source_slot_id=s, target_slot_id=t, count=c) for s, t, c in moves]
    )
    report = player.send("move_menu_item", payload)
    assert (report["description"], report["details"]["failed_move_index"]) == (reason, 1)
    assert [result["status"] for result in report["details"]["results"]] == ["COMPLETED", "FAILED"]
    assert player.slots() == {8: ("egg", 9), 9: ("egg", 16), 10: ("iron_helmet", 1), 30: ("egg", 1)}


def test_counts_are_clamped_and_armour_is_worn():
    player = playground(Give("egg", 10, 8), Give("egg", 12, 9), Give("iron_helmet", 1, 10))
    player.do("/open_menu self")
    report = player.attempt(*player.moves((10, 4, 5), (8, 9, 64)))
    assert report["description"] == "moved 4x minecraft:egg from slot 8 to slot 9"
    assert player.slots() == {4: ("iron_helmet", 1), 8: ("egg", 6), 9: ("egg", 16)}


def test_dropping_fails_for_an_empty_or_missing_slot():
    player = playground()
    assert player.fail("/drop_item 35") == "slot id out of range"
    assert player.fail("/drop_item 34") == "source slot is empty"
