"""The world's random number generator: SplitMix64, whose whole state is one field of the header."""

import numpy as np

from gymcraft.jit.decorators import kernel
from gymcraft.world.state.records import World

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


@kernel
def next_float(w: World) -> float:
    """A uniform number in [0, 1)."""
    bits = np.uint64(w.header.random) + _STEP
    w.header.random = bits  # type: ignore[assignment]
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@kernel
def jitter(w: World, amplitude: float) -> float:
    return (2 * next_float(w) - 1) * amplitude


@kernel
def next_int(w: World, low: int, high: int) -> int:
    """A uniform integer from `low` to `high`, inclusive."""
    return low + int(next_float(w) * (high - low + 1))
