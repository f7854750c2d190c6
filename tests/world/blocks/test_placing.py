import pytest
from support.playground import Player, playground

import gymcraft
from gymcraft.tasks.scene import Drop, Fill, Give, Spawn


def test_placing_swaps_the_lowest_matching_stack_into_the_hand():
    player = playground(Give("stick", 1, 0), Give("stone", 2, 9), Give("stone", 5, 12))
    assert player.do("/set_block 0 2 1 stone") == {"pos": "0, 2, 1", "remaining_count": 1}
    player.do("/open_menu self")
    assert player.slots() == {0: ("stone", 1), 9: ("stick", 1), 12: ("stone", 5)}
    assert player.blocks()[0, 2, 1] == "stone"


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("0 -1 9 stoen", "invalid block: unknown block 'stoen'; did you mean 'stone'?"),
        ("1 0 0 stone[lit=true]", "invalid block: minecraft:stone has no properties, but 'lit' was given"),
        ("1 0 0 stone{a:", "invalid block: expected a value at position 3 of the NBT, after '{a:'"),
        ("0 -1 9 dirt", "no matching block item in inventory"),
        ("1 0 0 air", "no matching block item in inventory"),
        ("0 -1 9 stone", "target position is occupied"),
        ("0 1 0 stone", "target position is obstructed by an entity"),
        ("0 0 8 stone", "target position is obstructed by an entity"),
        ("0 0 5 stone", "target out of reach"),
        ("30000000 0 0 stone", "target out of reach"),
    ],
)
def test_failures_come_in_order_and_spend_nothing(target, reason):
    player = playground(Give("stone", 2, 0), Spawn("pig", (0, 0, 8)))
    assert player.fail(f"/set_block {target}") == reason
    player.do("/open_menu self")
    assert player.slots() == {0: ("stone", 2)}


def test_only_the_real_shape_is_obstructed():
    player = playground(Give("torch", 1, 0), Give("ladder", 1, 8))
    player.do("/set_block 0 0 0 torch", "/set_block 0 1 0 ladder[facing=north]")


def test_plants_and_water_are_replaced():
    player = playground(Give("stone", 2, 0), Fill("short_grass", (1, 0, 0)), Fill("water", (2, 0, 0)))
    player.do("/set_block 1 0 0 stone", "/set_block 2 0 0 stone")


def test_a_buried_item_squeezes_out():
    player = playground(Give("stone", 1, 0), Drop("apple", 1, (2, 0, 0)))
    player.do("/set_block 2 0 0 stone")
    player.wait(40)
    [apple] = player.drops
    assert apple.y in (0, 1)
    assert apple.y == 1 or max(abs(apple.x - 2.5), abs(apple.z - 0.5)) > 0.62


@pytest.mark.parametrize(
    ("block", "fair"),
    [
        ("chest{Items:[{id:diamond}]}", False),
        ("oak_slab[type=double]", False),
        ("wheat[age=7]", False),
        ("oak_slab[waterlogged=true]", False),
        ("oak_slab[type=top]", True),
        ("wall_torch[facing=east]", True),
    ],
)
def test_our_own_tasks_refuse_blocks_that_would_conjure_items(block, fair):
    reason = Player(gymcraft.make("chop_tree")).fail(f"/set_block 1 64 0 {block}")
    assert reason.startswith("no matching block item" if fair else "invalid block: this task takes no")


def test_a_bed_needs_room_for_both_halves_and_comes_back_whole():
    player = playground(Give("red_bed", 1, 0), Fill("stone", (3, 0, 0)))
    assert player.fail("/set_block 2 0 0 red_bed[facing=east]") == "target position is occupied"
    player.do("/set_block 2 0 0 red_bed[facing=south]", "/break_block 2 0 0")
    assert player.lying() == {"red_bed": 1}


def test_a_held_stack_is_never_swapped_into_an_armour_slot():
    player = playground(Give("dirt", 64, 0), Give("carved_pumpkin", 1, 4))
    assert player.fail("/set_block 2 0 0 carved_pumpkin") == "no matching block item in inventory"


def test_a_chest_takes_its_nbt():
    player = playground(Give("chest", 1, 0))
    sword = '{Slot:2b,id:"iron_sword",count:1,components:{damage:7,custom_name:\'"剑"\'}}'
    player.do(f"/set_block 1 0 0 chest[facing=west]{{Items:[{sword}]}}", "/open_menu block 1 0 0")
    assert player.slots() == {37: ("iron_sword", 1)}
    assert player.menu.slots[37].item.nbt == '{"minecraft:custom_name":\'"剑"\',"minecraft:damage":7}'
