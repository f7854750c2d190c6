"""The short cuts on flat ground change nothing."""

import ctypes
import math

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gymcraft.jit.decorators import _Entry
from gymcraft.jit.structs import as_array
from gymcraft.world.physics.trigonometry import sin_cos
from gymcraft.world.tables.schema import SPECIAL, Tables

compiled_sin_cos = _Entry(sin_cos.function)


@given(st.floats(-1e5, 1e5))
def test_sines_are_those_of_the_c_library(degrees):
    radians = math.radians(degrees)
    assert compiled_sin_cos(degrees) == pytest.approx((math.sin(radians), math.cos(radians)), abs=1e-11)


@pytest.mark.parametrize(
    "env_id", ["gymcraft/ObtainDiamond-v0", "gymcraft/Fight-v0", "gymcraft/SimpleMob-v0"]
)
def test_bodies_move_as_they_do_where_no_block_is_plain(env_id):
    quick, slow = (gymnasium.make_vec(env_id, 4, ticks_per_step=5, break_speed=30) for _ in range(2))
    tables = Tables.from_buffer_copy(slow._worlds.levels[0].tables)
    as_array(tables.flags)[:] |= SPECIAL
    for level in slow._worlds.levels:
        level.world.tables = ctypes.addressof(tables)
    quick.reset(seed=0), slow.reset(seed=0), quick.action_space.seed(0)
    short_cuts = 0
    for _ in range(400):
        actions = quick.action_space.sample()
        quick.step(actions), slow.step(actions)
        for a, b in zip(quick._worlds.levels, slow._worlds.levels, strict=True):
            ours, theirs = (as_array(level.entities)[: a.header.entity_count] for level in (a, b))
            for field in ("x", "y", "z", "vx", "vy", "vz", "health", "exhaustion", "on_ground"):
                assert np.array_equal(ours[field], theirs[field]), field
            assert not theirs["on_the_flat"].any()
            short_cuts += ours["on_the_flat"].sum()
    assert short_cuts > 400
