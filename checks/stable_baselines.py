"""Stable-Baselines3's own checker on every id, and our VecEnv against its DummyVecEnv. Needs PyTorch.

uv run --extra sb3 --with sb3-contrib pytest checks/stable_baselines.py
"""

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import gymcraft
from gymcraft.arrays.sb3 import GymCraftVecEnv

IDS = [name for name in gymnasium.registry if name.startswith("gymcraft/")]


# It takes any array of three axes for a picture, and would rather have no array of two.
@pytest.mark.filterwarnings(
    "error",
    "ignore:It seems that your observation space (blocks|blueprint) is an image",
    "ignore:The minimal resolution for an image",
    "ignore:Your observation entities has an unconventional shape",
    "ignore:.*The environment gymcraft/Build-v0 is out of date",  # from Gymnasium, since there is a v1
)
@pytest.mark.parametrize("options", [{}, {"actions": "discrete", "pixels": True}], ids=["full", "pixels"])
@pytest.mark.parametrize("env_id", IDS)
def test_its_checker_passes(env_id, options):
    check_env(gymnasium.make(env_id, **options))


@pytest.mark.parametrize("actions", ["full", "discrete"])
def test_the_adapter_equals_dummy_vec_env(actions):
    options, env_id = {"actions": actions, "max_steps": 40, "dense_reward": True}, "gymcraft/Fight-v0"
    ours = GymCraftVecEnv(env_id, 5, **options)
    theirs = DummyVecEnv([lambda: Monitor(gymnasium.make(env_id, **options))] * 5)
    ours.seed(7), theirs.seed(7), ours.action_space.seed(0)
    np.testing.assert_equal(ours.reset(), dict(theirs.reset()))
    endings = 0
    for _ in range(200):
        chosen = np.array([ours.action_space.sample() for _ in range(5)])
        (seen, *outcome, infos), (their_seen, *their_outcome, their_infos) = (
            each.step(chosen) for each in (ours, theirs)
        )
        np.testing.assert_equal((seen, outcome), (dict(their_seen), their_outcome))
        np.testing.assert_equal(get_action_masks(ours), get_action_masks(theirs))
        for index in np.flatnonzero(outcome[1]):
            info, their_info, endings = infos[index], their_infos[index], endings + 1
            for key in ("terminal_observation", "TimeLimit.truncated"):
                np.testing.assert_equal(info[key], their_info[key])
            assert info["episode"]["l"] == their_info["episode"]["l"]
            assert info["episode"]["r"] == pytest.approx(their_info["episode"]["r"], abs=1e-5)
    assert endings >= 25


@pytest.mark.parametrize("actions", ["full", "discrete"])
def test_maskable_ppo_keeps_to_the_mask(actions):
    env = GymCraftVecEnv("gymcraft/IronMining-v0", 4, actions=actions, max_steps=50)
    model = MaskablePPO("MultiInputPolicy", env, n_steps=32, batch_size=64, n_epochs=1, seed=0).learn(256)
    seen, masks = env.reset(), env.action_masks()
    starts = np.cumsum([0, *env.action_space.nvec[:-1]]) if actions == "full" else 0
    assert not masks.all()
    for _ in range(30):
        places = (model.predict(seen, action_masks=masks)[0] + starts).reshape(4, -1)
        assert np.take_along_axis(masks, places, 1).all()


@pytest.mark.filterwarnings("error")
def test_default_policies_wrappers_and_evaluation_take_it():
    env = GymCraftVecEnv("gymcraft/ChopTree-v0", 4, pixels=True, max_steps=20, render_mode="rgb_array")
    model = PPO("MultiInputPolicy", VecNormalize(env, norm_obs_keys=["self"]), n_steps=16, seed=0).learn(128)
    _, lengths = evaluate_policy(model, model.get_env(), 4, return_episode_rewards=True)
    assert lengths == [20] * 4
    assert env.render().shape == (2 * 270, 2 * 480, 3)


def test_a_foreign_id_is_refused():
    with pytest.raises(gymcraft.BadInputError, match="not an id of GymCraft's"):
        GymCraftVecEnv("Pendulum-v1")
