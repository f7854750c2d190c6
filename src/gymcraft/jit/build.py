"""Gets entries their machine code, and compiles only what the cache lacks.

The cache has each kernel's bitcode, so that no kernel goes through Numba twice. Entries that are asked for
together go into one object file, so that LLVM optimises the kernels that they share once. For each entry, the
cache notes the key of the object file that has it.
"""

import functools
import gc
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from gymcraft.jit import cache
from gymcraft.jit.kernel import Kernel
from gymcraft.jit.linker import MachineCode, link, load, wrapper_symbol
from gymcraft.jit.lowering import compile_kernel, compile_wrapper
from gymcraft.util.compile_progress import CompileProgress, show_compile_progress

_LARGE = 1500  # bytecode instructions
_LOWERING_SECONDS, _LINKING_SECONDS = 1e-4, 1e-4  # an instruction; estimates for the progress bar


def machine_code_of(entries: Sequence[Kernel]) -> dict[Kernel, MachineCode]:
    read_object_file = functools.cache(lambda key: key and cache.read("code", [key]))
    files = {each: read_object_file(cache.read(each.name, _key("entry", each))) for each in entries}
    if missing := [each for each in entries if not files[each]]:
        key = " ".join(sorted(each.symbol for each in missing)).encode()
        for each in missing:
            cache.write(each.name, _key("entry", each), key)
        with show_compile_progress() as progress:
            files |= dict.fromkeys(missing, cache.cached("code", [key], lambda: _compile(missing, progress)))
    return {each: load(file) for each, file in files.items()}


def _key(kind: str, kernel: Kernel) -> list[bytes]:
    return [kind.encode(), kernel.symbol.encode()]


def _compile(entries: Sequence[Kernel], progress: CompileProgress) -> bytes:
    kernels = _with_callees(entries)
    bitcode = {each: cache.read(each.name, _key("bitcode", each)) or b"" for each in kernels}
    missing = [each for each in kernels if not bitcode[each]]
    logging.getLogger(__name__).debug("Compiling %d of %d kernels", len(missing), len(kernels))
    linking = sum(each.size for each in kernels) * _LINKING_SECONDS
    progress.begin(sum(each.size for each in missing) * _LOWERING_SECONDS + linking)
    with _automatic_collection_off():
        for each in missing:
            progress.next_step(each.size * _LOWERING_SECONDS)
            bitcode[each] = compile_kernel(each.function, each.symbol, each.signature, each.is_inlined)
            cache.write(each.name, _key("bitcode", each), bitcode[each])
            gc.collect(0)  # all that it allocated was alive until now
    progress.next_step(linking)
    wrappers = [compile_wrapper(each.function, each.symbol, each.signature) for each in entries]
    exported = {wrapper_symbol(each.symbol) for each in entries} | {each.symbol for each in _large(kernels)}
    return link([*bitcode.values(), *wrappers], exported)


def _with_callees(entries: Sequence[Kernel]) -> list[Kernel]:
    kernels: dict[str, Kernel] = {}
    pending = list(entries)
    while pending:
        kernel = pending.pop()
        if kernel.symbol not in kernels:
            kernels[kernel.symbol] = kernel
            pending += kernel.callees
    return list(kernels.values())


def _large(kernels: Iterable[Kernel]) -> list[Kernel]:
    """The kernels that are large with all that only they call. Exporting them keeps them from being inlined.

    LLVM inlines a private function with one caller whatever its size, and optimises the result again at every
    level, which would take a third of its time.
    """
    callers = Counter(callee for each in kernels for callee in each.callees)

    @functools.cache
    def size(kernel: Kernel) -> int:
        inlined = [each for each in kernel.callees if callers[each] == 1 or each.is_inlined]
        return kernel.size + sum(size(each) for each in inlined if not is_large(each))

    def is_large(kernel: Kernel) -> bool:
        return size(kernel) > _LARGE and not kernel.is_inlined

    return list(filter(is_large, callers))


@contextmanager
def _automatic_collection_off() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
