"""Trains Stable-Baselines3's PPO on the native batch, and compares it with a random policy on unseen worlds.

pip install ".[sb3]"
python examples/ppo.py gymcraft/ChopTree-v0 --minutes 10

For the benchmark gymcraft/Survival-v0, see ppo_survival.py.
"""

import argparse
import time

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from gymcraft.arrays.sb3 import GymCraftVecEnv

ENV = {"actions": "discrete", "ticks_per_step": 4, "dense_reward": True}
WORLDS = 256
SETTINGS = {
    "n_steps": 64,
    "batch_size": 1024,
    "n_epochs": 3,
    "learning_rate": 7e-4,
    "gamma": 0.98,
    "gae_lambda": 0.9,
    "ent_coef": 0.01,
}
UNSEEN = 2**31  # training begins at low seeds, and the series that follows them stays below this one


class Features(BaseFeaturesExtractor):
    """Blocks are numbers of the vocabulary, not sizes, so they become two planes: what is solid, and logs."""

    def __init__(self, space, blocks):
        super().__init__(space, features_dim=128)
        planes = [[name not in ("air", "water", "plants"), name == "#logs"] for name in blocks]
        self.register_buffer("planes", torch.tensor(planes, dtype=torch.float32))
        inputs = 2 * int(np.prod(space["blocks"].shape))
        self.near = torch.nn.Linear(inputs, 128)
        self.rest = torch.nn.Linear(space["self"].shape[0] + space["goal"].shape[0] + len(blocks) + 3, 128)

    def forward(self, seen):
        near = torch.nn.functional.embedding(seen["blocks"].int(), self.planes).flatten(1)
        entities = seen["entities"]
        is_log = entities[:, :, 1:2] == 2  # in ChopTree, the first item after other and air
        dropped_log = (entities[:, :, 2:5] * (is_log & (is_log.cumsum(1) == 1))).sum(1) * 8
        rest = torch.cat([seen["self"], seen["goal"], seen["aim"].flatten(1), dropped_log], 1)
        return torch.relu(self.near(near) * 0.25 + self.rest(rest))


class Progress(BaseCallback):
    """Notes the share of episodes won in each stretch of training, and stops when the time is up."""

    def __init__(self, seconds):
        super().__init__()
        self.seconds, self.started, self.wins, self.curve = seconds, time.monotonic(), [], []

    def _on_step(self):
        self.wins += [info["is_success"] for info in self.locals["infos"] if info]
        elapsed = time.monotonic() - self.started
        if len(self.wins) >= WORLDS and elapsed > (len(self.curve) + 1) * self.seconds / 50:
            self.curve.append((elapsed, self.num_timesteps, np.mean(self.wins)))
            won = f"{sum(self.wins):,} of {len(self.wins):,}"
            print(f"{elapsed:5.0f} s {self.num_timesteps:11,} steps, won {won}", flush=True)
            self.wins = []
        return elapsed < self.seconds


def train(env_id, minutes, seed=0):
    """The model, and its curve as seconds, steps and the share of episodes won."""
    env = GymCraftVecEnv(env_id, WORLDS, **ENV)
    blocks = env.get_attr("vocabulary")[0].blocks
    policy = {"features_extractor_class": Features, "features_extractor_kwargs": {"blocks": blocks}}
    model = PPO("MultiInputPolicy", env, policy_kwargs={**policy, "net_arch": [64]}, seed=seed, **SETTINGS)
    progress = Progress(60 * minutes)
    model.learn(10**12, progress)
    env.close()
    return model, progress.curve


def evaluate(env_id, choose, episodes=500):
    """The share that is won of one episode on each unseen seed."""
    envs = gymnasium.make_vec(env_id, episodes, **ENV)
    seen, _ = envs.reset(seed=UNSEEN)
    playing, won = np.ones(episodes, bool), np.zeros(episodes, bool)
    envs.action_space.seed(0)
    while playing.any():
        seen, _, terminated, truncated, infos = envs.step(choose(seen, envs.action_space))
        won |= playing & infos["success"]
        playing &= ~(terminated | truncated)
    envs.close()
    return won.mean()


def compare(env_id, model):
    """The shares won by the model, which samples its actions as in training, and by a random policy."""
    trained = evaluate(env_id, lambda seen, space: model.predict(seen)[0])
    return trained, evaluate(env_id, lambda seen, space: space.sample())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("env_id", nargs="?", default="gymcraft/ChopTree-v0")
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    if "Survival" in arguments.env_id:
        parser.error("Survival has a score and cannot be won; use examples/ppo_survival.py")
    model, _ = train(arguments.env_id, arguments.minutes)
    print(
        "On unseen seeds PPO wins {:.1%}, and a random policy {:.1%}.".format(
            *compare(arguments.env_id, model)
        )
    )
