"""Installs release 2.0.0 from the git history, so that a benchmark can measure it in the same run.

The release runs on this interpreter with the same libraries, so only GymCraft's own code differs.
"""

import compileall
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

VERSION, COMMIT = "2.0.0", "c523967"
REPOSITORY = Path(__file__).resolve().parents[1]


def install(commit=COMMIT):
    """Unpacks the package of a commit into a cache folder, once. Returns the folder to import it from."""
    installed = user_cache_path("gymcraft-benchmarks", appauthor=False, ensure_exists=True) / commit
    if not installed.exists():
        command = ["git", "archive", "--format=zip", commit, "src"]
        archive = subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE)
        if archive.returncode:
            sys.exit(f"This benchmark needs a clone whose history has the commit {commit}.")
        with tempfile.TemporaryDirectory(dir=installed.parent) as unpacked:
            zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(unpacked)
            Path(unpacked, "src").rename(installed)
        compileall.compile_dir(installed, quiet=1)  # as an installer does
    return installed


def environment(commit=COMMIT):
    """The environment variables of a process in which `import gymcraft` gives that commit's package."""
    return os.environ | {"PYTHONPATH": str(install(commit))}
