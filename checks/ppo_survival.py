"""Trains PPO on Survival-v0 three times, scores it on the test seeds, and draws its curves. Needs PyTorch.

uv run --extra sb3 --with sb3-contrib --with matplotlib python checks/ppo_survival.py
"""

import runpy
import statistics
import sys
import time
from pathlib import Path

from matplotlib.figure import Figure

from gymcraft.tasks import TEST_SEEDS

PROJECT = Path(__file__).parent.parent
COLOURS = ("#3c8527", "#2f6fb0", "#c77d1a")  # one for each training seed


def main():
    ppo, scores = runpy.run_path(str(PROJECT / "examples/ppo_survival.py")), []
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    plot = figure.subplots()
    random = ppo["evaluate"](ppo["random_policy"](), TEST_SEEDS)
    print(ppo["describe"]("A random policy", random), flush=True)
    for seed, colour in enumerate(COLOURS):
        started = time.process_time()
        model, curve = ppo["train"](seed=seed)
        print(f"{model.num_timesteps:,} steps took {time.process_time() - started:.0f} s of CPU time")
        result = ppo["evaluate"](ppo["trained_policy"](model), TEST_SEEDS)
        print(ppo["describe"](f"PPO with seed {seed}", result), flush=True)
        scores.append(result.score)
        steps, values = zip(*curve, strict=True)
        plot.plot([each / 1e6 for each in steps], values, color=colour, label=f"Seed {seed}, while training")
        plot.plot(model.num_timesteps / 1e6, result.score, "o", color=colour)
    print(f"PPO: mean {statistics.mean(scores):.2f}, standard deviation {statistics.stdev(scores):.2f}")
    plot.plot([], [], "o", color="black", label="Whole episodes on the test seeds")
    plot.axhline(random.score, color="gray", linestyle="--", label="Random, on the test seeds")
    plot.set(xlabel="Million steps", ylabel="Score", xlim=(0, None), ylim=(0, None))
    plot.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside right center")
    figure.savefig(PROJECT / "docs/pictures/ppo-survival.png", dpi=100)
    return int(min(scores) <= random.interval[1])


if __name__ == "__main__":
    sys.exit(main())
