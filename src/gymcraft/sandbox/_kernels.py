"""Compiles the sandbox's kernels up front. A later compilation would stall the ticks and time clients out."""

import sys

from gymcraft.jit.decorators import compile_all


def compile_kernels() -> None:
    """All of the world's that have been imported, except the renderer's, which another thread calls."""
    compile_all(rare=True)
    for name, module in list(sys.modules.items()):
        if name.startswith("gymcraft.world.") and not name.startswith("gymcraft.world.render."):
            for value in list(vars(module).values()):
                if hasattr(type(value), "compiled"):
                    value.compiled  # noqa: B018
