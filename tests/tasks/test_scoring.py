import math

import numpy as np
import pytest

import gymcraft
from gymcraft.tasks import achievement_score


def test_the_score_is_the_geometric_mean_of_the_rates_in_percent():
    episodes = [{"always": True, "some": number < 3, "never": False} for number in range(10)]
    found = achievement_score(episodes)
    assert found.score == pytest.approx((101 * 31 * 1) ** (1 / 3) - 1)
    assert found.rates == {"always": 1, "some": 0.3, "never": 0}
    assert found.interval[0] < found.score < found.interval[1]
    assert achievement_score(reversed(episodes)) == found
    assert achievement_score([{"a": True, "b": True}])[:2] == (100, (100, 100))
    assert achievement_score([{"a": False}]).score == 0


def test_the_interval_usually_holds_the_true_score():
    rates, rng = np.array([0.9, 0.6, 0.3, 0.15]), np.random.default_rng(1)
    true = math.prod(1 + 100 * rates) ** (1 / 4) - 1
    samples = (
        [dict(zip("abcd", row, strict=True)) for row in rng.random((100, 4)) < rates] for _ in range(30)
    )
    intervals = [achievement_score(episodes).interval for episodes in samples]
    assert sum(low <= true <= high for low, high in intervals) >= 26
    assert max(high - low for low, high in intervals) < true / 2


@pytest.mark.parametrize(
    ("episodes", "message"),
    [
        ([], "needs a list"),
        ({"a": True}, "needs a list"),
        ([{"a": True}, {"b": True}], "different milestones"),
        ([{"a": np.ones(4, bool)}], "one world's"),
    ],
)
def test_wrong_episodes_are_refused(episodes, message):
    with pytest.raises(gymcraft.BadInputError, match=message):
        achievement_score(episodes)
