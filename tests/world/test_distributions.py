"""What is left to chance is distributed as in release 2.0.0, whatever the order of the random draws."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from support.distributions import lifetime, rounded, spawning, strolling

SAMPLE = json.loads((Path(__file__).parents[1] / "samples" / "distributions-2.0.json").read_text("utf-8"))
SIGNIFICANCE = 0.001  # for each figure, the chance that a harmless change of the draws fails the test


def kolmogorov_smirnov(a, b):
    """The two-sample statistic, and the value that it must stay below."""
    values = np.concatenate([a, b])
    shares_a, shares_b = (np.searchsorted(np.sort(each), values, "right") / len(each) for each in (a, b))
    critical = math.sqrt(-math.log(SIGNIFICANCE / 2) / 2 * (1 / len(a) + 1 / len(b)))
    return np.abs(shares_a - shares_b).max(), critical


@pytest.mark.parametrize(("measure", "worlds"), [(strolling, 256), (spawning, 512), (lifetime, 160)])
def test_the_figures_of_other_seeds_are_distributed_as_in_the_release(measure, worlds):
    differences = []
    for name, values in measure(range(worlds)).items():
        distance, critical = kolmogorov_smirnov(rounded(values), SAMPLE[name])
        if distance >= critical:
            means = f"the mean went from {np.mean(SAMPLE[name]):.2f} to {values.mean():.2f}"
            differences.append(f"{name}: {means}, and the distance {distance:.3f} is over {critical:.3f}")
    assert not differences, "\n".join(differences)
