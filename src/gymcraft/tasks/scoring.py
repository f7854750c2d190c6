"""Crafter's score: the geometric mean of the achievements' rates."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gymcraft.util.errors import BadInputError
from gymcraft.util.types import Array

_RESAMPLES = 2000


class AchievementScore(NamedTuple):
    score: float
    """From 0 to 100."""
    interval: tuple[float, float]
    """Its 95% bootstrap interval."""
    rates: dict[str, float]
    """The fraction of the episodes that reached each achievement."""


def achievement_score(episodes: Iterable[Mapping[str, bool]]) -> AchievementScore:
    """The score of these episodes, each given as its last `info["milestones"]`.

    It is exp(mean(ln(1 + rate))) - 1 over the achievements, with the rates in percent.
    """
    names, reached = _as_table(list(episodes))
    rates = reached.mean(axis=0)
    score = _geometric_mean(rates)
    low, high = np.quantile(_bootstrap(reached), [0.025, 0.975]).tolist()
    # Resampling often loses a rare achievement, so with few episodes nearly all samples may score lower.
    interval = min(low, score), max(high, score)
    return AchievementScore(score, interval, dict(zip(names, rates.tolist(), strict=True)))


def _as_table(episodes: list[Mapping[str, bool]]) -> tuple[list[str], Array]:
    if not episodes or not all(isinstance(each, Mapping) and each for each in episodes):
        raise BadInputError('a score needs a list with the last info["milestones"] of each episode')
    names = list(episodes[0])
    if any(each.keys() != episodes[0].keys() for each in episodes):
        raise BadInputError("the episodes have different milestones; score one task at a time")
    if not all(isinstance(value, bool | np.bool_) for each in episodes for value in each.values()):
        raise BadInputError("an episode's milestones are true or false; of a vector env, give one world's")
    return names, np.array([[each[name] for name in names] for each in episodes], float)


def _geometric_mean(rates: Array) -> float:
    return round(float(np.expm1(np.log1p(100 * rates).mean())), 9)


def _bootstrap(reached: Array) -> list[float]:
    """Resamples whole episodes. The result is the same on every call, whatever their order."""
    outcomes, counts = np.unique(reached, axis=0, return_counts=True)
    rng, total = np.random.default_rng(0), len(reached)
    samples = (rng.multinomial(total, counts / total) for _ in range(_RESAMPLES))
    return [_geometric_mean(sample @ outcomes / total) for sample in samples]
