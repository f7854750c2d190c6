"""Turns one kernel's bytecode into typed SSA form, with as little of Numba's pipeline as kernels need.

Kernels have no closures, generators, `with` blocks or reference counts. The passes that serve those, and the
analysis of lifetimes that Numba repeats after each, would take a quarter of the compile time.
"""

import copy
import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from numba.core import bytecode, errors, interpreter, ir_utils, ssa, transforms, typeinfer
from numba.core.registry import cpu_target
from numba.core.rewrites.static_getitem import RewriteConstGetitems


class TypedFunction(NamedTuple):
    ir: Any
    variable_types: dict[str, Any]
    call_types: dict[Any, Any]


def infer_types(function: Callable[..., Any], signature: Any) -> TypedFunction:
    ir = _translate(function)
    context = typing_context()
    inferer = typeinfer.TypeInferer(context, ir, warnings=None)
    inferer.constraints = _Constraints()
    with context.callstack.register(cpu_target.target_context.target, inferer, ir.func_id, signature.args):
        for index, (name, kind) in enumerate(zip(ir.arg_names, signature.args, strict=True)):
            inferer.seed_argument(name, index, kind)
        inferer.seed_return(signature.return_type)
        inferer.build_constraint()
        inferer.propagate()
        variable_types, _, call_types = inferer.unify()
    return TypedFunction(ir, variable_types, call_types)


def _translate(function: Callable[..., Any]) -> Any:
    identity = bytecode.FunctionIdentity.from_function(function)
    ir = _Interpreter(identity).interpret(bytecode.ByteCode(identity))
    ir.generator_info = None
    ir.blocks = transforms.canonicalize_cfg(ir.blocks)
    rewrite = RewriteConstGetitems()  # a tuple of mixed types can only be indexed by a constant
    for label, block in ir.blocks.items():
        if rewrite.match(ir, block, None, None):
            ir.blocks[label] = rewrite.apply()
    ir = ssa.reconstruct_ssa(ir)
    ir._definitions = ir_utils.build_definitions(ir.blocks)
    return ir


class _Interpreter(interpreter.Interpreter):  # type: ignore[misc]
    def post_process(self, peepholes: Any, ir: Any) -> Any:
        """Of Numba's rewrites of bytecode patterns, kernels need only that of `*arguments`."""
        return interpreter.peep_hole_list_to_tuple(ir)


class _Constraints(typeinfer.ConstraintNetwork):  # type: ignore[misc]
    """Numba's own would swap the process's warning filters for every constraint."""

    def propagate(self, inferer: Any) -> list[Exception]:
        failures = []  # a later round may resolve them
        for constraint in self.constraints:
            try:
                constraint(inferer)
            except errors.TypingError as error:
                failures.append(errors.TypingError(str(error), loc=constraint.loc, highlighting=False))
        return failures


@functools.cache
def typing_context() -> Any:
    """Numba's typing context, with memoised lookups. Each would try dozens of templates, mostly NumPy's."""
    cpu_target.target_context.refresh()
    original = cpu_target.typing_context
    context = copy.copy(original)

    @functools.cache
    def resolve_call(function: Any, arguments: Any, keywords: Any) -> Any:
        return original.resolve_function_type(function, arguments, dict(keywords))

    context.resolve_function_type = lambda function, arguments, keywords: resolve_call(
        function, tuple(arguments), tuple(dict(keywords).items())
    )
    for lookup in ("resolve_getattr", "resolve_setattr", "resolve_setitem"):
        setattr(context, lookup, functools.cache(getattr(original, lookup)))
    return context
