"""Trains PPO with action masks on the train seeds of Survival-v0, and scores it as the benchmark asks.

pip install ".[sb3]" sb3-contrib
python examples/ppo_survival.py --steps 2000000
"""

import argparse

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from gymcraft.arrays.sb3 import GymCraftVecEnv
from gymcraft.tasks import TEST_SEEDS, TRAIN_SEEDS, achievement_score

ENV_ID = "gymcraft/Survival-v0"
ENV = {"actions": "discrete", "ticks_per_step": 4, "view_radius": 3, "threads": 1}
WORLDS = 128
STEPS = 2_000_000
# An achievement pays once an episode, so a short run learns more from many short ones.
TRAINING_TICKS = 4000
SETTINGS = {
    "n_steps": 64,
    "batch_size": 1024,
    "n_epochs": 3,
    "learning_rate": 7e-4,
    "gamma": 0.98,
    "gae_lambda": 0.9,
    "ent_coef": 0.01,
}
NOT_SOLID = ("air", "water", "plants", "short_grass", "fern")


class Features(BaseFeaturesExtractor):
    """It sees which blocks are solid, logs or stone, and where the nearest entity of each type is."""

    def __init__(self, space, vocabulary):
        super().__init__(space, features_dim=128)
        planes = [
            [name not in NOT_SOLID, name == "#logs", name == "#base_stone_overworld"]
            for name in vocabulary.blocks
        ]
        self.register_buffer("planes", torch.tensor(planes, dtype=torch.float32))
        self.register_buffer("types", torch.arange(2, len(vocabulary.entities)))
        self.near = torch.nn.Linear(3 * int(np.prod(space["blocks"].shape)), 128)
        sizes = (
            space["self"].shape[0],
            space["goal"].shape[0] - 5,
            len(vocabulary.blocks),
            len(vocabulary.items),
        )
        self.rest = torch.nn.Linear(sum(sizes) + 3 * len(self.types), 128)

    def forward(self, seen):
        near = torch.nn.functional.embedding(seen["blocks"].int(), self.planes).flatten(1)
        is_type = seen["entities"][:, None, :, 0] == self.types[:, None]
        is_nearest = is_type & (is_type.cumsum(2) == 1)
        offsets = (is_nearest.float() @ seen["entities"][:, :, 2:5]).flatten(1) * 4
        reached = seen["goal"][:, 5:]  # without the time used, whose scale differs in training
        inventory = seen["inventory"].clamp(max=4) / 4
        rest = torch.cat([seen["self"], reached, seen["aim"].flatten(1), inventory, offsets], 1)
        return torch.relu(self.near(near) * 0.25 + self.rest(rest))


class Progress(BaseCallback):
    """Notes the steps so far and the score, for each batch of finished training episodes."""

    def __init__(self):
        super().__init__()
        self.episodes, self.curve = [], []

    def _on_step(self):
        self.episodes += [info["milestones"] for info in self.locals["infos"] if info]
        if len(self.episodes) >= WORLDS:
            score = achievement_score(self.episodes).score
            self.curve.append((self.num_timesteps, score))
            print(f"{self.num_timesteps:11,} steps, score {score:.2f}", flush=True)
            self.episodes = []
        return True


def train(steps=STEPS, seed=0):
    """The model, and its curve as steps and scores."""
    torch.set_num_threads(1)
    env = GymCraftVecEnv(ENV_ID, WORLDS, seeds=TRAIN_SEEDS, max_ticks=TRAINING_TICKS, **ENV)
    policy = {
        "features_extractor_class": Features,
        "features_extractor_kwargs": {"vocabulary": env.get_attr("vocabulary")[0]},
        "net_arch": [64],
    }
    model = MaskablePPO("MultiInputPolicy", env, policy_kwargs=policy, seed=seed, **SETTINGS)
    progress = Progress()
    model.learn(steps, progress)
    env.close()
    return model, progress.curve


def evaluate(choose, seeds):
    """The score of one whole episode on each seed. `choose` takes the observations and the masks."""
    envs = gymnasium.make_vec(ENV_ID, len(seeds), seeds=seeds, **ENV)
    seen, _ = envs.reset(seed=seeds[0])
    episodes = {}
    while len(episodes) < len(seeds):
        seen, _, terminated, truncated, infos = envs.step(choose(seen, envs.action_masks()))
        for world in np.flatnonzero(terminated | truncated):
            reached = {name: infos["milestones"][name][world] for name in envs.milestone_names}
            episodes.setdefault(world, reached)
    envs.close()
    return achievement_score(episodes.values())


def trained_policy(model):
    """It samples its actions, as in training."""
    return lambda seen, masks: model.predict(seen, action_masks=masks)[0]


def random_policy(seed=0):
    """It chooses uniformly among the actions that the mask allows."""
    rng = np.random.default_rng(seed)
    return lambda seen, masks: (rng.random(masks.shape) * masks).argmax(axis=1)


def describe(name, result):
    low, high = result.interval
    rates = ", ".join(f"{each} {rate:.1%}" for each, rate in result.rates.items() if rate)
    return f"{name} scores {result.score:.2f} ({low:.2f}-{high:.2f}): {rates}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--split", choices=["train", "test"], default="test", help="the seeds to score on")
    arguments = parser.parse_args()
    seeds = TEST_SEEDS if arguments.split == "test" else TRAIN_SEEDS[:100]
    model, _ = train(arguments.steps, arguments.seed)
    print(describe("PPO", evaluate(trained_policy(model), seeds)))
    print(describe("A random policy", evaluate(random_policy(), seeds)))
