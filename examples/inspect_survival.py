"""A task for Inspect AI, made of GymCraft's solver, scorer and metric. It needs the extra `inspect`.

inspect eval examples/inspect_survival.py --model PROVIDER/MODEL
"""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import mean

from gymcraft.adapters.inspect import episode_reward, play, survival_score
from gymcraft.tasks import TRAIN_SEEDS


@task
def first_minutes(episodes=5, tier="assisted"):
    """What a model achieves in the first 6,000 ticks of survival, with at most 20 replies."""
    return Task(
        dataset=[
            Sample(f"survival, seed {seed}", metadata={"seed": seed}) for seed in TRAIN_SEEDS[:episodes]
        ],
        solver=play("survival", tier, options={"max_ticks": 6000}),
        scorer=episode_reward(),
        metrics=[survival_score(), mean()],
        turn_limit=20,
    )
