"""Settings for all tests."""

import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# NumPy would otherwise start a busy thread for each core, in every process that a test starts.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Seeded and without deadlines, so that a slow machine or a first compile never fails a test.
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """The whole suite runs in up to four processes, unless `-n` is given. Named tests run in this one."""
    is_whole = config.args_source == pytest.Config.ArgsSource.TESTPATHS and not hasattr(config, "workerinput")
    if is_whole and getattr(config.option, "numprocesses", 0) is None:
        options = config.option
        # Two for each core, since many tests wait for a server, a browser or the disk.
        options.numprocesses, options.dist = min(4, 2 * (os.cpu_count() or 1)), "loadfile"
        options.loadscopereorder = False  # or the files with few tests come last, and some of them are long
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What the imports create stays to the end, so the garbage collector need not go over it."""
    gc.set_threshold(50_000)  # as in the command line's programs
    result = yield
    gc.freeze()
    return result


def pytest_make_parametrize_id(val):
    """A test's name goes into an environment variable, and Windows limits their length."""
    if isinstance(val, str | bytes) and len(val) > 200:
        return f"{val[:60]!a}...{len(val)}"
    return None


@pytest.fixture(scope="session")
def _users(tmp_path_factory):
    """Holds the homes. `mktemp` lists all that it has made before, so it is too slow for every test."""
    return tmp_path_factory.mktemp("users")


@pytest.fixture(autouse=True)
def home(_users, monkeypatch):
    """Keeps every test away from the user's own settings, history and keyring."""
    folder = Path(tempfile.mkdtemp(dir=_users), "home")
    monkeypatch.setenv("GYMCRAFT_HOME", str(folder))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")  # or on Windows a child's pipes have the local code page
    monkeypatch.delenv("RCON_PASSWORD", raising=False)
    return folder
