"""The recipes of docs/rl.md do what their text says."""

import re
from pathlib import Path

import gymnasium
import numpy as np

from gymcraft.tasks import TRAIN_SEEDS

PAGE = Path(__file__).parents[2] / "docs/rl.md"


def run_recipe(heading):
    code = re.search(rf"### {heading}\n.*?```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)[1]
    names = {"gymnasium": gymnasium, "np": np, "TRAIN_SEEDS": TRAIN_SEEDS}
    exec(code, names)
    return names


def test_masked_sampling_keeps_to_the_mask_and_follows_the_logits():
    names = run_recipe("Sampling with the mask")
    assert names["full_actions"] in names["envs"].action_space
    assert (names["full_actions"][:, 8] <= 1).all() and not names["full_actions"][:, 9].any()
    logits, masks = np.log(np.tile([1, 100, 3], (4000, 1))), np.tile([1, 0, 1], (4000, 1))
    shares = np.bincount(names["sample_masked"](logits, masks)) / 4000
    assert shares[1] == 0 and abs(shares[2] - 0.75) < 0.03


def test_normalised_observations_are_small():
    names = run_recipe("Normalising")
    empty_slots = names["envs"].env.obs_rms.mean.max()
    assert empty_slots > 20 and np.abs(names["normalised"]).mean() < 1


def test_stacked_frames_never_reach_into_the_last_episode():
    frames = run_recipe("Stacking frames")["frames"]  # two steps into the second episode
    assert frames.shape == (8, 4, 64, 64, 3)
    assert (frames[:, 0] == frames[:, 1]).all() and (frames[:, 1] != frames[:, 3]).any()
