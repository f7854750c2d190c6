"""Figures of the game that vary by seed, one for each world. It runs on release 2.0.0 too.

Run as a module, it prints a sample: the sorted values of each figure on `SAMPLE_SEEDS`. That of release 2.0.0
is in `samples/distributions-2.0.json`. To measure it again, unpack the commit c523967, and run in `tests/`:

    PYTHONPATH=RELEASE/src python -m support.distributions
"""

import json

import numpy as np

from gymcraft.arrays import ArrayVectorEnv
from gymcraft.tasks import SURVIVAL, Fill, Scatter, Spawn, Task, goal, landscape, max_steps, meadow

SAMPLE_SEEDS = range(1_000_000, 1_001_000)
STROLLERS = {"cow": (4, 0, 4), "pig": (-4, 0, 4), "chicken": (4, 0, -4), "villager": (-4, 0, -4)}
MONSTERS = ("zombie", "skeleton", "creeper", "spider")
WALLS = Fill("bedrock", (-1, -1, -1), (1, 2, 1)), Fill("air", (0, 0, 0), (0, 1, 0))  # around the agent
NOON, MIDNIGHT = 6000, 18_000
MAX_LIFETIME = 6000  # ticks, by which three quarters of the agents have died
_SIGHT = 16  # of the observation `entities`, in blocks


def _task(scene, line):
    return Task(
        name="distributions",
        version=1,
        summary="Watch the mobs.",
        prompt="Wait.",
        own_options=(max_steps(1000),),
        scene=lambda options: scene,
        goal=lambda options: (line,),
    )


def _wait(task, seeds, ticks_per_step, steps, **options):
    """The observations and the rewards of each step of an agent who does nothing."""
    envs = ArrayVectorEnv(task, len(seeds), ticks_per_step=ticks_per_step, **options)
    envs.reset(seed=list(seeds))
    results = [envs.step(np.zeros(envs.action_space.shape, int)) for _ in range(steps)]
    envs.close()
    assert not any(terminated.any() or truncated.any() for _, _, terminated, truncated, _ in results)
    return [result[0] for result in results], np.array([result[1] for result in results])


def strolling(seeds):
    """Four mobs on a meadow with boulders, seen every 10 ticks for a minute."""
    mobs = [Spawn(name, cell) for name, cell in STROLLERS.items()]
    scene = meadow(10, 6, Scatter("stone", 30, (-10, 0, -3), (10, 0, 3)), *WALLS, *mobs)
    observations, _ = _wait(_task(scene, goal.AGENT_DEAD), seeds, 10, 120, entities=list(STROLLERS))
    seen = np.array([each["entities"] for each in observations])
    tracks = []
    for kind in range(2, 2 + len(STROLLERS)):  # after `other` and `nothing`
        is_kind = seen[..., 0] == kind
        assert (is_kind.sum(axis=2) == 1).all()
        tracks.append(seen[is_kind].reshape(*seen.shape[:2], -1)[..., 2:4] * _SIGHT)
    strides = np.linalg.norm(np.diff(tracks, axis=1), axis=3)
    return {
        "blocks walked": strides.sum(axis=1).mean(axis=0),
        "percent of the time spent walking": 100 * (strides > 0.1).mean(axis=(0, 1)),
        "blocks from the middle": np.linalg.norm(tracks, axis=3).mean(axis=(0, 1)),
    }


def _monsters(seeds, time_of_day, steps):
    """The mean number in each step of 400 ticks, on generated terrain."""
    scene = landscape(64, *WALLS, village=False, animals=False, game_rules=SURVIVAL, time_of_day=time_of_day)
    first, *others = map(goal.mobs, MONSTERS)
    return _wait(_task(scene, goal.reward(sum(others, first))), seeds, 400, steps)[1] / 400


def spawning(seeds):
    """A night's first monsters show the rate of spawning, and its later ones the cap and despawning."""
    night, day = _monsters(seeds, MIDNIGHT, 6), _monsters(seeds, NOON, 3)
    return {
        "monsters in the first 400 ticks of a night": night[0],
        "monsters in ticks 2,000 to 2,400 of a night": night[-1],
        "monsters in the first 1,200 ticks of a day": day.mean(axis=0),
    }


def lifetime(seeds):
    """The first episode of `survive_night`, with random actions that last 4 ticks."""
    envs = ArrayVectorEnv("survive_night", len(seeds), ticks_per_step=4, max_ticks=MAX_LIFETIME)
    envs.reset(seed=list(seeds))
    rng, ticks, wounds = np.random.default_rng(seeds[0]), np.zeros(len(seeds)), np.zeros(len(seeds))
    at, health = envs.self_names.index("health"), np.ones(len(seeds))
    while not ticks.all():
        actions = rng.integers(envs.single_action_space.nvec, size=envs.action_space.shape)
        observations, _, terminated, truncated, infos = envs.step(actions)
        is_alive, before, health = ticks == 0, health, observations["self"][:, at]
        wounds += is_alive & (health < before)
        ticks = np.where(is_alive & (terminated | truncated), infos["ticks"], ticks)
    envs.close()
    return {"ticks that a random agent lives": ticks, "times that a random agent is hurt": wounds}


def rounded(values):
    return np.round(values.astype(float), 2).tolist()


if __name__ == "__main__":
    sample = {}
    for measure in (strolling, spawning, lifetime):
        for name, values in measure(SAMPLE_SEEDS).items():
            sample[name] = sorted(rounded(values))
    print(json.dumps(sample, separators=(",", ":")).replace("],", "],\n"))
