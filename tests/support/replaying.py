"""Replays recorded steps. Run as a program, it does so for a file of them, as another process."""

import dataclasses
import hashlib
import pickle
import sys
from pathlib import Path

import gymcraft
from gymcraft.tasks import Fill, Give, Start
from gymcraft.tasks.registry import TASKS

FURNACE = (0, 2, 0)


def with_a_furnace(name):
    """The task with every action and observation, and iron smelting over the agent's head."""
    task, yard = TASKS[name], TASKS["simple_mob"]
    extra = Fill("furnace", FURNACE), Give("raw_iron", 3, 0, FURNACE), Give("coal", 1, 1, FURNACE)

    def scene(options):
        usual = task.scene(options)
        kept = [each for each in usual.placements if not isinstance(each, Start)]
        return dataclasses.replace(usual, placements=(*kept, *extra))

    return dataclasses.replace(task, scene=scene, actions=yard.actions, observations=yard.observations)


class Witness:
    """Stands in for an environment, and keeps its steps and a hash of what they showed."""

    def __init__(self, env):
        self._env, self._shown, self.batches = env, hashlib.sha256(), []

    def __getattr__(self, name):
        return getattr(self._env, name)

    def step(self, batch):
        observation, *rest = result = self._env.step(batch)
        self._shown.update(b"".join(part.SerializeToString() for part in observation.values()))
        self._shown.update(repr(rest).encode())
        self.batches.append(batch)
        return result

    def hashes(self):
        return self._shown.hexdigest(), hashlib.sha256(self._env.snapshot()).hexdigest()


def replay(env, batches):
    """A hash of all that the steps showed, and one of the last state. An episode that ends is reset."""
    witness = Witness(env)
    for batch in batches:
        if any(witness.step(batch)[2:4]):
            env.reset()
    return witness.hashes()


def play(name, smelting, start, batches):
    """`start` is a seed or a snapshot."""
    env = gymcraft.make(with_a_furnace(name) if smelting else name)
    env.restore(start) if isinstance(start, bytes) else env.reset(seed=start)
    return replay(env, batches)


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_bytes(pickle.dumps({key: play(*job) for key, job in pickle.loads(file.read_bytes()).items()}))
