# /// script
# requires-python = ">=3.11,<3.14"
# dependencies = ["grpcio-tools==1.71.0"]
# ///
"""Generates src/gymcraft/gym from proto/ and proto-1.3/: `uv run scripts/make_stubs.py [--check]`.

Stubs refuse a runtime that is older than their generator, so the generator is pinned to the oldest
protobuf and grpcio that the package supports.
"""

import argparse
import importlib.metadata
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GENERATOR_VERSION = "1.71.0"
NO_SERVICE = '"""Generated from a file that defines no service."""\n'
ROOT = Path(__file__).resolve().parents[1]
SCHEMAS = ("proto", "proto-1.3")
STUBS = ROOT / "src" / "gymcraft" / "gym"


def has_generator() -> bool:
    try:
        return importlib.metadata.version("grpcio-tools") == GENERATOR_VERSION
    except importlib.metadata.PackageNotFoundError:
        return False


def read_stubs(folder: Path) -> dict[Path, str]:
    paths = [*folder.rglob("*.py"), *folder.rglob("*.pyi")]
    return {path.relative_to(folder): path.read_text(encoding="utf-8") for path in paths}


def generate() -> dict[Path, str]:
    includes = [f"-I{schema}" for schema in SCHEMAS]
    files = sorted(
        path.relative_to(ROOT / schema).as_posix()
        for schema in SCHEMAS
        for path in (ROOT / schema).rglob("*.proto")
    )
    with tempfile.TemporaryDirectory() as folder:
        outputs = [f"--{kind}_out={folder}" for kind in ("python", "pyi", "grpc_python")]
        protoc = [sys.executable, "-m", "grpc_tools.protoc", *includes, *outputs, *files]
        subprocess.run(protoc, cwd=ROOT, check=True)
        stubs = read_stubs(Path(folder, "gymcraft", "gym"))
    stubs = {
        path: text for path, text in stubs.items() if "_grpc" not in path.name or "v13" not in path.parts
    }
    # A file with no service gets a gRPC module that only checks grpcio's version. 1.2.1 has such modules too.
    stubs |= {path: NO_SERVICE for path, text in stubs.items() if "_grpc" in path.name and "Stub" not in text}
    # ProtoOpenMenu has a field named `self`, which the generator declares twice in one signature.
    stubs = {
        path: re.sub(r"__init__\(self(?=,.* self: )", "__init__(self_", text) for path, text in stubs.items()
    }
    return stubs | {package / "__init__.py": "" for path in stubs for package in path.parents}


def main() -> int:
    parser = argparse.ArgumentParser(description="Generate the Python stubs of the wire schema.")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if the stubs are stale")
    check = parser.parse_args().check
    if not has_generator():
        return subprocess.call([sys.executable, "-m", "uv", "run", "--quiet", "--script", *sys.argv])
    fresh, present = generate(), read_stubs(STUBS)
    stale = sorted(path for path in fresh.keys() | present.keys() if fresh.get(path) != present.get(path))
    if check and stale:
        names = ", ".join(path.as_posix() for path in stale)
        print(f"stale stubs: {names}; run `uv run scripts/make_stubs.py`", file=sys.stderr)
        return 1
    for path in stale:
        if path in fresh:
            (STUBS / path).parent.mkdir(parents=True, exist_ok=True)
            (STUBS / path).write_text(fresh[path], encoding="utf-8", newline="\n")
        else:
            (STUBS / path).unlink()
    return 0


if __name__ == "__main__":
    sys.exit(main())
