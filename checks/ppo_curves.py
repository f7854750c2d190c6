"""Trains the PPO example on two tasks, and draws the manual's learning curves. Needs PyTorch.

uv run --extra sb3 --with matplotlib python checks/ppo_curves.py
"""

import runpy
import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

PROJECT = Path(__file__).parent.parent
MINUTES = 5
CLEAR_LEAD = 0.3


def main():
    ppo, leads = runpy.run_path(str(PROJECT / "examples/ppo.py")), []
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    for name, plot in zip(("ChopTree", "Navigate"), figure.subplots(1, 2, sharey=True), strict=True):
        model, curve = ppo["train"](f"gymcraft/{name}-v0", MINUTES)
        trained, random = ppo["compare"](f"gymcraft/{name}-v0", model)
        print(f"{name}: PPO {trained:.1%}, random {random:.1%}, {model.num_timesteps:,} steps", flush=True)
        leads.append(trained - random)
        seconds, _, won = zip(*curve, strict=True)
        plot.plot([each / 60 for each in seconds], won, color="#3c8527", label="PPO, while training")
        plot.plot(MINUTES, trained, "o", color="#1d4d13", label="PPO, unseen seeds", clip_on=False)
        plot.axhline(random, color="gray", linestyle="--", label="Random, unseen seeds")
        plot.set(title=name, xlabel="Minutes on two cores", xlim=(0, MINUTES + 0.1), ylim=(-0.03, 1.03))
        plot.yaxis.set_major_formatter(PercentFormatter(1))
        plot.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("Episodes won")
    figure.axes[0].legend(frameon=False)
    figure.savefig(PROJECT / "docs/pictures/ppo.png", dpi=100)
    return int(min(leads) < CLEAR_LEAD)


if __name__ == "__main__":
    sys.exit(main())
