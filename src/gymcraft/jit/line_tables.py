"""Debug information that maps machine code to kernels and lines, for benchmarks/profile_kernels.py."""

import os
from typing import Any

from llvmlite import ir

LINE_TABLES = os.environ.get("GYMCRAFT_LINE_TABLES") == "1"

_INT = ir.IntType(32)


class LineTable:
    def __init__(self, function: ir.Function, identity: Any) -> None:
        self._module = module = function.module
        file = module.add_debug_info("DIFile", {"filename": identity.filename, "directory": ""})
        unit = {
            "language": ir.DIToken("DW_LANG_Python"),
            "file": file,
            "emissionKind": ir.DIToken("LineTablesOnly"),
        }
        compile_unit = module.add_debug_info("DICompileUnit", unit, is_distinct=True)
        self._scope = module.add_debug_info(
            "DISubprogram",
            {
                "name": identity.func_name,
                "file": file,
                "line": identity.firstlineno,
                "type": module.add_debug_info("DISubroutineType", {"types": module.add_metadata([])}),
                "unit": compile_unit,
            },
            is_distinct=True,
        )
        function.set_metadata("dbg", self._scope)
        module.add_named_metadata("llvm.dbg.cu", compile_unit)
        module.add_named_metadata("llvm.module.flags", [_INT(2), "Debug Info Version", _INT(3)])

    def location(self, line: int) -> Any:
        return self._module.add_debug_info("DILocation", {"line": line, "scope": self._scope})
