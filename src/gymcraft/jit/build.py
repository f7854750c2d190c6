"""Gets entries their machine code, and compiles only what the cache lacks.

The cache has each kernel's bitcode, so that no kernel goes through Numba twice. Entries that are asked for
together go into one object file, so that LLVM optimises the kernels that they share once. For each entry, the
cache notes the key of the object file that has it.
"""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from gymcraft.jit import cache
from gymcraft.jit.inlining import plan_inlining
from gymcraft.jit.kernel import Kernel
from gymcraft.jit.linker import MachineCode, link, load, wrapper_symbol
from gymcraft.jit.lowering import compile_kernel, compile_wrapper
from gymcraft.util.compile_progress import CompileProgress, show_compile_progress

_SECONDS_PER_INSTRUCTION = 2e-4  # of bytecode, in Numba and again in LLVM: an estimate for the progress bar


def machine_code_of(entries: Sequence[Kernel]) -> dict[Kernel, MachineCode]:
    keys = {each: cache.read(each.name, _key(each, "object file")) for each in entries}
    found = {key: cache.read("code", [key]) for key in set(keys.values()) if key}
    files = {each: file for each, key in keys.items() if key and (file := found[key])}
    if missing := [each for each in entries if each not in files]:
        key = " ".join(sorted(each.symbol for each in missing)).encode()
        for each in missing:
            cache.write(each.name, _key(each, "object file"), key)
        with show_compile_progress() as progress:
            files |= dict.fromkeys(missing, cache.cached("code", [key], lambda: _compile(missing, progress)))
    return {each: load(file) for each, file in files.items()}


def _key(kernel: Kernel, kind: str) -> list[bytes]:
    return [kernel.symbol.encode(), kind.encode()]


def _compile(entries: Sequence[Kernel], progress: CompileProgress) -> bytes:
    kernels = _with_callees(entries)
    inlined, separate = plan_inlining(kernels, entries)
    keys = {each: _key(each, "inlined bitcode" if each in inlined else "bitcode") for each in kernels}
    bitcode = {each: cache.read(each.name, keys[each]) or b"" for each in kernels}
    missing = [each for each in kernels if not bitcode[each]]
    logging.getLogger(__name__).debug("Compiling %d of %d kernels", len(missing), len(kernels))

    linking = sum(each.size for each in kernels) * _SECONDS_PER_INSTRUCTION
    progress.begin(sum(each.size for each in missing) * _SECONDS_PER_INSTRUCTION + linking)
    with _automatic_collection_off():
        for each in missing:
            progress.next_step(each.size * _SECONDS_PER_INSTRUCTION)
            bitcode[each] = compile_kernel(each.function, each.symbol, each.signature, each in inlined)
            cache.write(each.name, keys[each], bitcode[each])
            gc.collect(0)  # all that it allocated was alive until now

    progress.next_step(linking)
    wrappers = [compile_wrapper(each.function, each.symbol, each.signature) for each in entries]
    # An exported function has to exist anyway, so LLVM inlines it only if it is small.
    exported = {wrapper_symbol(each.symbol) for each in entries} | {each.symbol for each in separate}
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


@contextmanager
def _automatic_collection_off() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
