"""The simulated world: Minecraft 1.21.1 as C structs and Numba kernels. Private to the package.

In kernels `w` is the `World` and `e` an `Entity`. A cell is a block position; a state is a block state id.
"""
