"""Layers of value noise from -1 to 1, for one column or for a whole row. Both give the same values."""

import numpy as np

from gymcraft.jit.decorators import kernel
from gymcraft.world.state.records import World
from gymcraft.world.state.terrain_scratch import LATTICE_SIDE, NOISE_LAYERS, NoiseLattice

DETAIL, BROAD, MIDDLE, WARMTH, WETNESS = range(NOISE_LAYERS)
# A column's step on each layer's lattice. They are all rotated differently, so that no grid shows.
_STEPS = ((0.13, 0.06), (0.024, 0.011), (0.03, -0.055), (0.009, -0.005), (0.014, 0.022))


@kernel
def hash_position(seed: int, x: int, z: int) -> int:
    """24 pseudo-random bits from a seed and a position."""
    bits = seed ^ x * 0x2545F4914F6CDD1D ^ z * 0x5851F42D4C957F2D
    bits = (bits ^ bits >> 31) * 0x369DEA0F31A53F85
    return (bits ^ bits >> 29) * 0x27BB2EE687B0B0FD >> 40 & 0xFFFFFF


@kernel
def _lattice_value(w: World, layer: int, i: int, j: int) -> float:
    """From 0 to 2."""
    return hash_position(w.header.land.seed ^ layer << 56, i, j) * 2.0**-23


@kernel
def _lattice_position(x: float, z: float, along: float, across: float) -> tuple[float, float]:
    return 1000.3 + x * along + z * across, 1000.6 + z * along - x * across


@kernel
def _smoothstep(t: float) -> float:
    return t * t * (3 - 2 * t)


@kernel
def _interpolate(at_00: float, at_01: float, at_10: float, at_11: float, u: float, v: float) -> float:
    near, far = at_00 * (1 - u) + at_10 * u, at_01 * (1 - u) + at_11 * u
    return near + (far - near) * v - 1


@kernel
def noise_at(w: World, layer: int, x: int, z: int) -> float:
    u, v = _lattice_position(x, z, *_STEPS[layer])
    i, j = int(u), int(v)
    return _interpolate(
        _lattice_value(w, layer, i, j),
        _lattice_value(w, layer, i, j + 1),
        _lattice_value(w, layer, i + 1, j),
        _lattice_value(w, layer, i + 1, j + 1),
        _smoothstep(u - i),
        _smoothstep(v - j),
    )


@kernel
def _fill_lattice(w: World, layer: int, lattice: NoiseLattice) -> None:
    area, low_u, low_v, high_u, high_v = w.header.area, np.inf, np.inf, 0.0, 0.0
    for corner in range(4):
        x, z = area.x + corner // 2 * area.size_x, area.z + corner % 2 * area.size_z
        u, v = _lattice_position(x, z, *_STEPS[layer])
        low_u, low_v, high_u, high_v = min(low_u, u), min(low_v, v), max(high_u, u), max(high_v, v)
    lattice.i, lattice.j = int(low_u), int(low_v)
    for i in range(int(high_u) + 2 - lattice.i):
        for j in range(int(high_v) + 2 - lattice.j):
            lattice.values[i * LATTICE_SIDE + j] = _lattice_value(w, layer, lattice.i + i, lattice.j + j)


@kernel
def fill_lattices(w: World) -> None:
    """Hashes the lattice points that cover the world, for `sample_row`."""
    for layer in range(NOISE_LAYERS):
        _fill_lattice(w, layer, w.scratch.terrain.lattices[layer])


@kernel
def sample_row(w: World, x: int) -> None:
    """Fills `ColumnRow.noise` for the columns at one x."""
    row, first_z, count = w.scratch.terrain.row, w.header.area.z, w.header.area.size_z
    for layer in range(NOISE_LAYERS):
        lattice, noise, (along, across) = w.scratch.terrain.lattices[layer], row.noise[layer], _STEPS[layer]
        origin, values = lattice.i * LATTICE_SIDE + lattice.j, lattice.values
        # LLVM vectorises this loop, as long as it looks nothing up and converts only 32-bit integers.
        for column in range(count):
            u, v = _lattice_position(x, float(np.int32(first_z + column)), along, across)
            i, j = np.floor(u), np.floor(v)
            row.points[column] = int(np.int32(i * LATTICE_SIDE + j - origin))
            row.u[column], row.v[column] = _smoothstep(u - i), _smoothstep(v - j)
        for column in range(count):
            at, beyond = row.points[column], row.points[column] + LATTICE_SIDE
            noise[column] = _interpolate(
                values[at], values[at + 1], values[beyond], values[beyond + 1], row.u[column], row.v[column]
            )
