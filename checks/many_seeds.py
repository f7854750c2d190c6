"""Runs the world's property tests on many seeds, with kernels that check every index into a record.

uv run python checks/many_seeds.py [SEEDS]
"""

import os
import subprocess
import sys
from pathlib import Path

seeds = sys.argv[1] if len(sys.argv) > 1 else "1000"
settings = {**os.environ, "GYMCRAFT_TEST_SEEDS": seeds, "NUMBA_BOUNDSCHECK": "1"}
command = [
    sys.executable,
    "-m",
    "pytest",
    "-q",
    "tests/world",
    "tests/env_server",
    "tests/tasks",
    "tests/arrays",
]
command += ["tests/agents/test_llm_agent.py", "tests/commands"]
sys.exit(subprocess.call(command, env=settings, cwd=Path(__file__).parents[1]))
