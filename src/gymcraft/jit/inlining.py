"""Decides how kernels with one call site are inlined, which saves a third of LLVM's time.

By itself, LLVM optimises such a kernel, inlines it whatever its size, and optimises the result again, at
every level of the call tree. So they are inlined before anything is optimised, and the tree is cut where a
function would grow large. A call is cheap beside that much work.
"""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gymcraft.jit.kernel import Kernel

_LARGE = 1500  # bytecode instructions


class InliningPlan(NamedTuple):
    inlined: set[Kernel]
    separate: set[Kernel]  # LLVM decides about the rest


def plan_inlining(kernels: Sequence[Kernel], entries: Sequence[Kernel]) -> InliningPlan:
    calls = Counter(callee for each in kernels for callee in each.callees)
    called_once = {each for each, count in calls.items() if count == 1}.difference(entries)

    @functools.cache
    def size(kernel: Kernel) -> int:
        return kernel.size + sum(size(each) for each in kernel.callees if is_inlined(each))

    def is_inlined(kernel: Kernel) -> bool:
        return kernel.is_inlined or (kernel in called_once and size(kernel) <= _LARGE)

    inlined = set(filter(is_inlined, kernels))
    return InliningPlan(inlined, called_once - inlined)
