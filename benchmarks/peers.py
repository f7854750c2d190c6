"""Other people's environments, as calls to time. Each plays random actions."""

import itertools
import random
import time


def crafter_calls():
    import crafter

    playing, resetting, rng = crafter.Env(seed=0), crafter.Env(seed=1), random.Random(0)
    playing.reset()

    def step():
        """Returns the time that went into a reset, which is not held against its steps."""
        if playing.step(rng.randrange(playing.action_space.n))[2]:
            started = time.perf_counter()
            playing.reset()
            return time.perf_counter() - started
        return None

    return step, resetting.reset


def _craftax():
    from craftax.craftax_env import make_craftax_env_from_name

    env = make_craftax_env_from_name("Craftax-Classic-Symbolic-v1", auto_reset=False)
    return env, env.default_params


def craftax_batch(worlds, steps):
    """A call that steps all worlds in one compiled `lax.scan` with no resets, and the steps that it makes."""
    import jax

    env, params = _craftax()

    def step_all(carried, key):
        keys = jax.random.split(key, worlds + 1)
        actions = jax.random.randint(keys[0], (worlds,), 0, env.num_actions)
        seen, state, reward, *_ = jax.vmap(env.step, (0, 0, 0, None))(keys[1:], carried[1], actions, params)
        return (seen, state), reward

    scan = jax.jit(lambda carried, key: jax.lax.scan(step_all, carried, jax.random.split(key, steps)))
    carried = jax.jit(jax.vmap(env.reset, (0, None)))(jax.random.split(jax.random.key(0), worlds), params)
    keys = map(jax.random.key, itertools.count(1))

    def call():
        nonlocal carried
        carried, _ = jax.block_until_ready(scan(carried, next(keys)))

    return call, worlds * steps


def craftax_single():
    """One jitted step from Python, with no resets. Its keys and actions are made beforehand."""
    import jax

    env, params = _craftax()
    step, rng = jax.jit(lambda key, state, action: env.step(key, state, action, params)), random.Random(0)
    _, state = env.reset(jax.random.key(0), params)
    inputs = itertools.cycle([(jax.random.key(at), rng.randrange(env.num_actions)) for at in range(509)])

    def call():
        nonlocal state
        key, action = next(inputs)
        seen, state, *_ = step(key, state, action)
        seen.block_until_ready()

    return call
