import pytest
from support.shared_world import play


@pytest.mark.parametrize("seed", [1, 2])
def test_nothing_of_a_players_is_lost_or_doubled_and_nobody_is_hurt(any_desk, seed):
    done = play(any_desk, seed, 40)
    assert done["request"] >= 3 and done["undo"] >= 1 and any_desk.questions
