"""`gymcraft-demo parkour`: trains the Q-learner, and logs in the lines of GymCraft 1.2.1."""

from typing import Annotated

from typer import Option

from gymcraft.cli.demos.common import DemoMaxStepsFlag, DemoSeedFlag, EntityUuid, open_env
from gymcraft.cli.options.common import Address


def parkour(
    entity_uuid: EntityUuid = None,
    address: Address = None,
    block: Annotated[str, Option(metavar="ID", help="The block to climb on.")] = "minecraft:stone",
    block_count: Annotated[int, Option(min=1, metavar="N", help="Allow 4 for each block of height.")] = 32,
    target_height: Annotated[int, Option(min=1, metavar="N", help="How many blocks to climb.")] = 8,
    episodes: Annotated[int, Option(min=1, metavar="N", help="Episodes of training.")] = 200,
    max_steps: DemoMaxStepsFlag = 256,
    alpha: Annotated[float, Option(metavar="X", help="The learning rate, 0 to 1.")] = 0.2,
    gamma: Annotated[float, Option(metavar="X", help="The discount, 0 to 1.")] = 0.95,
    epsilon: Annotated[float, Option(metavar="X", help="The share of random actions, 0 to 1.")] = 0.2,
    seed: DemoSeedFlag = 0,
    log_interval: Annotated[int, Option(min=1, metavar="N", help="Episodes between log lines.")] = 10,
) -> None:
    """Learn to climb on placed blocks, by tabular Q-learning."""
    from gymcraft.agents import QLearner

    learner = QLearner(alpha=alpha, gamma=gamma, epsilon=epsilon, seed=seed)
    options = {
        "disable_vanilla_ai": True,
        "block": block.strip().lower(),
        "block_count": block_count,
        "target_height": target_height,
        "max_steps": max_steps,
    }
    with open_env("parkour_mob", entity_uuid, address) as env:
        wins = 0
        for number in range(1, episodes + 1):
            episode = learner.train(env, options)
            wins += episode.success
            if number % log_interval == 0:
                rate = wins / number
                print(f"episode={number} reward={episode.reward:+.3f} success_rate={rate:.3f}", flush=True)
        print(f"training complete: episodes={episodes} success_rate={wins / episodes:.3f}", flush=True)
        success, reward, steps, height = learner.evaluate(env, options)
        outcome = f"success={str(success).lower()} reward={reward:+.3f} steps={steps} height={height:.2f}"
        print(f"greedy policy: {outcome}", flush=True)
