"""GymCraft 1.2.1 as published, in an environment of its own. It is only ever run, never read."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

REQUIREMENT = "gymcraft==1.2.1"
ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "peer" / "programs"
HOME = ROOT / ".peer_cache" / f"python{sys.version_info.major}.{sys.version_info.minor}"

_WHO = "import gymcraft, importlib.metadata as m; print(m.version('gymcraft')); print(gymcraft.__file__)"


def command(name):
    """The path of a program in the peer's environment, which is built on first use.

    Where it cannot be built the test is skipped, or fails if the variable CI is set.
    """
    if problem := _build():
        reason = f"cannot install {REQUIREMENT}: {problem}"
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    return _path(name)


def run(*arguments, stdin=""):
    """The output of a program that must succeed."""
    done = _run(*arguments, stdin=stdin)
    if done.returncode:
        pytest.fail(f"{Path(arguments[0]).name} failed: {_last_line(done)}", pytrace=False)
    return done.stdout


def ask(program, question=None, *, python=None):
    """Gives JSON to a program of tests/peer/programs, run by the peer's Python, and returns its JSON."""
    return json.loads(run(python or command("python"), "-I", PROGRAMS / program, stdin=json.dumps(question)))


def ask_both(program, question=None):
    """Our answer, and the peer's."""
    theirs = ask(program, question)
    return ask(program, question, python=sys.executable), theirs


def _path(name):
    return HOME / "Scripts" / f"{name}.exe" if os.name == "nt" else HOME / "bin" / name


def _run(*arguments, stdin=""):
    # Outside the project and without its search path, since our package has the same name.
    environment = {
        key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "VIRTUAL_ENV")
    }
    HOME.parent.mkdir(exist_ok=True)
    return subprocess.run(
        arguments,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment | {"PYTHONUTF8": "1"},
        cwd=HOME.parent,
        timeout=600,
    )


def _last_line(done):
    """The error alone: a traceback would show the peer's source."""
    return (done.stderr.strip() or f"exit status {done.returncode}").splitlines()[-1]


def _installed():
    if not _path("python").exists():
        return False
    done = _run(_path("python"), "-I", "-X", "utf8", "-c", _WHO)
    if done.returncode:
        return False
    version, file = done.stdout.splitlines()
    assert version == "1.2.1", f"the peer has version {version}; delete {HOME}"
    assert Path(file).resolve().is_relative_to(HOME.resolve()), f"the peer imports {file}"
    return True


@functools.cache
def _build():
    """Why the environment cannot be built, or None once it stands."""
    with FileLock(f"{HOME}.lock"):  # the tests run in several processes
        return _install()


def _install():
    if _installed():
        return None
    uv = [sys.executable, "-m", "uv", "--quiet"]
    for step in (
        [*uv, "venv", "--no-project", "--clear", "--python", sys.executable, HOME],
        [*uv, "pip", "install", "--no-sources", "--python", _path("python"), REQUIREMENT],
    ):
        if (done := _run(*step)).returncode:
            return " ".join(done.stderr.split())[:300]
    return None if _installed() else "it was installed but cannot be imported"
