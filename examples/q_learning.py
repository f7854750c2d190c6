"""Tabular Q-learning finds out how to climb on placed blocks. Try: python examples/q_learning.py"""

import gymcraft
from gymcraft.agents import QLearner


def show(name, episode):
    outcome = "reached the top" if episode.success else f"ended at height {episode.height:.1f}"
    print(f"{name}: {outcome} after {episode.steps} steps, with a reward of {episode.reward:.1f}")


learner = QLearner(alpha=0.2, gamma=0.95, epsilon=0.2, seed=0)

# For a server or the mod: gymcraft.GymCraftEnv(entity_uuid, "localhost:50051")
with gymcraft.make("parkour_mob") as env:
    show("Untrained", learner.evaluate(env))
    for number in range(1, 101):
        episode = learner.train(env)
        if number <= 5 or number % 20 == 0:
            show(f"Episode {number}", episode)
    show("Trained", learner.evaluate(env))
