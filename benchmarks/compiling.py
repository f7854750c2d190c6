"""Times three first uses, with an empty cache, beside release 2.0.0. Exits with 1 if a target is missed.

uv run python benchmarks/compiling.py

Each time runs from the start of a new process to its first result, so it includes the imports.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import release
from websockets.sync.client import connect

TARGET = 2 / 3  # of the release's time
PATIENCE = 1200  # seconds

VECTOR_ENV = """
import gymnasium, gymcraft
env = gymnasium.make_vec("gymcraft/ObtainDiamond-v0", 16)
env.reset(seed=0)
env.step(env.action_space.sample())
"""
SANDBOX = """
from gymcraft.sandbox import Sandbox
with Sandbox("world", port=0, seed=1) as box:
    box.run("setblock 0 100 0 stone")
"""


def vector_env(**options):
    subprocess.run([sys.executable, "-c", VECTOR_ENV], check=True, **options)


def sandbox(**options):
    subprocess.run([sys.executable, "-c", SANDBOX], check=True, **options)


def page(**options):
    """`gymcraft assist` on a new sandbox, until the first frame of its world view."""
    command = [sys.executable, "-m", "gymcraft", "assist", "--json", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        try:
            url = urlsplit(json.loads(process.stdout.readline())["url"])
            with connect(f"ws://{url.netloc}/view?{url.query}", proxy=None, ping_interval=None) as view:
                view.send(json.dumps({"want": [640, 360]}))
                while isinstance(view.recv(PATIENCE), str):
                    pass
        finally:
            process.kill()


USES = {"Vector env": vector_env, "Sandbox": sandbox, "Page": page}


def seconds(variables, *uses):
    """The time of each use, in turn. They share a cache that starts empty."""
    times = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        for use in uses:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                own = {
                    "GYMCRAFT_CACHE": cache,
                    "GYMCRAFT_HOME": str(Path(folder, "home")),
                    "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
                }
                started = time.perf_counter()
                use(env={**variables, **own}, cwd=folder)
                times.append(time.perf_counter() - started)
    return times


def main():
    print(f"{'Seconds':12}{release.VERSION:>8}{'Now':>8}{'Ratio':>8}{'Cached':>8}", flush=True)
    missed = False
    for name, use in USES.items():
        (before,), (now, cached) = seconds(release.environment(), use), seconds(os.environ, use, use)
        holds = now / before <= TARGET
        missed |= not holds
        verdict = f"target <= {TARGET:.2f} {'ok' if holds else 'MISSED'}"
        print(f"{name:12}{before:8.1f}{now:8.1f}{now / before:8.2f}{cached:8.1f}   {verdict}", flush=True)
    in_turn = zip(USES, seconds(os.environ, *USES.values()), strict=True)
    print("One after the other, in one cache:", ", ".join(f"{name} {each:.1f}" for name, each in in_turn))
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
