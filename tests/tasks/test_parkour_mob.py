import pytest
from support.playground import Player

import gymcraft


def parkour(**options):
    return Player(gymcraft.make("parkour_mob"), **options)


def test_rewards_and_info_on_the_way_up():
    player = parkour(target_height=2, block="oak_planks", block_count=5)
    player.do("/jump", "/noop", "/noop", "/set_block 0 64 0 oak_planks", *["/noop"] * 6)
    assert (player.reward, player.info["height"], player.info["remaining_blocks"]) == (
        pytest.approx(1.1),
        1,
        4,
    )
    player.do("/jump", "/noop")
    assert (player.reward, player.terminated) == (pytest.approx(0.7532), False)
    player.do("/noop")
    assert player.reward == pytest.approx(0.2481 + 10 + 0.2, abs=1e-4)
    assert (player.terminated, player.truncated, player.info["success"], player.info["steps"]) == (
        True,
        False,
        True,
        3,
    )


def test_coming_down_costs_what_going_up_paid():
    player = parkour()
    player.do("/jump")
    player.do(*["/noop"] * 12)
    assert player.reward == pytest.approx(-0.42)


@pytest.mark.parametrize(
    ("lines", "flag"),
    [(["/step_move 1 0"] * 20, "out_of_bounds"), (["/set_block 1 64 0 stone"], "resource_exhausted")],
)
def test_truncation(lines, flag):
    player = parkour(block_count=1)
    player.do(*lines)
    assert (player.terminated, player.truncated) == (False, True)
    assert [key for key in ("success", "out_of_bounds", "resource_exhausted") if player.info[key]] == [flag]


def test_it_sees_at_most_64_blocks():
    player = parkour()
    assert len(player.blocks()) == 64
    assert list(player.obs) == ["header", "gymcraft:self", "gymcraft:nearby_blocks", "gymcraft:world"]
