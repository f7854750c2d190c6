"""Runs the tests in a new environment that has the lowest declared version of each dependency.

uv run python checks/lowest_versions.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]

with tempfile.TemporaryDirectory() as folder:
    python = Path(folder) / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    subprocess.run([*UV, "venv", "--python", sys.executable, folder], check=True)
    install = [
        "pip",
        "install",
        "--python",
        python,
        "--resolution",
        "lowest-direct",
        "-e",
        ".",
        "--group",
        "dev",
    ]
    subprocess.run([*UV, *install], check=True, cwd=PROJECT)
    sys.exit(subprocess.call([python, "-m", "pytest", "-q"], cwd=PROJECT))
