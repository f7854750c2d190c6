"""Runs a user's own file or module, named as `FILE.py`, `FILE.py:NAME` or `MODULE:NAME`."""

import hashlib
import importlib
import re
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import cloudpickle

from gymcraft.util.errors import BadInputError

_FILE = re.compile(r"(.+\.py)(?::(\w+))?", re.IGNORECASE)
_MODULE = re.compile(r"(\w+(?:\.\w+)*):(\w+)")


class CodeReference(NamedTuple):
    place: str
    name: str | None
    is_file: bool

    def load(self) -> ModuleType:
        path = Path(self.place).expanduser()
        if self.is_file and not path.is_file():
            raise BadInputError(f"there is no file {str(path)!r:.200}")
        try:
            return _run_file(path) if self.is_file else _import(self.place)
        except Exception as error:
            lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
            where = f"{path}, line {lines[-1]}" if lines else self.place
            raise BadInputError(f"cannot load {where}: {type(error).__name__}: {error}") from error


def parse_code_reference(text: str) -> CodeReference | None:
    if found := _FILE.fullmatch(text):
        return CodeReference(found[1], found[2], is_file=True)
    return CodeReference(found[1], found[2], is_file=False) if (found := _MODULE.fullmatch(text)) else None


def absolute_reference(text: str) -> str:
    """The same reference with an absolute path, for a process in another working directory."""
    if not ((source := parse_code_reference(text)) and source.is_file):
        return text
    return ":".join(filter(None, (str(Path(source.place).expanduser().resolve()), source.name)))


def _import(name: str) -> ModuleType:
    # Console scripts lack the working directory in sys.path. At the end, it shadows no installed package.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    return importlib.import_module(name)


def _run_file(path: Path) -> ModuleType:
    # Under its own name, a file such as random.py would shadow a real module.
    module = ModuleType("gymcraft_user_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:12])
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)  # no other process can import it
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
