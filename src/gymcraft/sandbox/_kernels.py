"""Compiles the sandbox's kernels up front. A later compilation would stall the ticks and time clients out."""

import sys

from gymcraft.jit.decorators import compile_all


def compile_kernels() -> None:
    """All of the world's that have been imported, except the renderer's, which another thread calls."""
    modules = [
        module
        for name, module in list(sys.modules.items())
        if name.startswith("gymcraft.world.") and not name.startswith("gymcraft.world.render.")
    ]
    compile_all(rare=True, also=[value for module in modules for value in vars(module).values()])
