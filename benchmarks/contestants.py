"""Environments to time, each in a process of its own, so that it has its own GymCraft, threads and memory.

A workload returns a call to time, and how many steps one call makes. Each plays random actions.
"""

import contextlib
import itertools
import json
import subprocess
import sys
import time

import gymnasium
import numpy as np
import peers
import psutil

ENV = "gymcraft/ObtainDiamond-v0"
ACTIONS = 5003  # after which a world's actions repeat


def _random_actions(space, count):
    """Drawn beforehand, since that takes longer than a step."""
    space.seed(0)
    return np.array([space.sample() for _ in range(count)])


def _stepping(envs):
    """Each world goes through its own part of one list of actions, so that they take next to no memory."""
    drawn = _random_actions(envs.single_action_space, envs.num_envs + ACTIONS)
    actions, result = itertools.cycle([drawn[at : at + envs.num_envs] for at in range(ACTIONS)]), None
    envs.reset(seed=0)

    def step():
        nonlocal result  # a training loop still holds the last result during a step
        result = envs.step(next(actions))

    return step, envs.num_envs


def batch(worlds, env_id=ENV, **options):
    return _stepping(gymnasium.make_vec(f"gymcraft:{env_id}", worlds, **options))


def teams(task, worlds, agents):
    from gymcraft.arrays import ArrayVectorEnv

    return _stepping(ArrayVectorEnv(task, worlds * agents, agents=agents))


def single(**options):
    env = gymnasium.make(f"gymcraft:{ENV}", **options)
    actions = itertools.cycle(list(_random_actions(env.action_space, ACTIONS)))
    env.reset(seed=0)

    def step():
        _, _, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()

    return step, 1


def resets():
    env, seeds = gymnasium.make(f"gymcraft:{ENV}"), itertools.count()

    def reset():
        env.reset(seed=next(seeds))

    return reset, 1


def craftax_batch(worlds, steps):
    return peers.craftax_batch(worlds, steps)


def craftax_single():
    return peers.craftax_single(), 1


def crafter():
    return peers.crafter_calls()[0], 1


class Contestant:
    """Starts a workload in a new process, with the variables of `environment`. It waits for its turns."""

    def __init__(self, workload, *arguments, environment=None, **options):
        command = [sys.executable, __file__, json.dumps([workload.__name__, arguments, options])]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self._process = subprocess.Popen(command, env=environment, **pipes)
        self._steps_per_call = self._answer()
        self.steps, self.seconds = 0, 0.0

    def _answer(self):
        line = self._process.stdout.readline()
        if not line:
            sys.exit(f"The process for {self._process.args[-1]} has failed.")
        return float(line)

    def take_turn(self, calls):
        """Returns the steps a second of this turn."""
        print(calls, file=self._process.stdin, flush=True)
        steps, seconds = calls * self._steps_per_call, self._answer()
        self.steps, self.seconds = self.steps + steps, self.seconds + seconds
        return steps / seconds

    @property
    def rate(self):
        """Steps a second, over all turns."""
        return self.steps / self.seconds

    def finish(self):
        """Ends the process, and notes how much memory it had."""
        self._process.stdin.close()
        self.megabytes = self._answer()
        self._process.wait()


def _take_turns(name, arguments, options):
    """A call may return seconds that do not count, which is how a peer's resets are left out."""
    with contextlib.redirect_stdout(sys.stderr):
        call, steps_per_call = globals()[name](*arguments, **options)
        call()  # it may compile
    print(steps_per_call, flush=True)
    for line in sys.stdin:
        started = time.perf_counter()
        excused = sum(call() or 0 for _ in range(int(line)))
        print(time.perf_counter() - started - excused, flush=True)
    print(psutil.Process().memory_info().rss / 1e6, flush=True)


if __name__ == "__main__":
    _take_turns(*json.loads(sys.argv[1]))
