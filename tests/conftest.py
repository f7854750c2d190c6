"""Settings for all tests."""

import pytest
from hypothesis import HealthCheck, settings

# Seeded and without deadlines, so that a slow machine or a first compile never fails a test.
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config):
    """The whole suite runs on up to four cores, unless `-n` is given. Named tests run in this process."""
    is_whole = config.args_source == pytest.Config.ArgsSource.TESTPATHS and not hasattr(config, "workerinput")
    if is_whole and getattr(config.option, "numprocesses", 0) is None:
        options = config.option
        options.numprocesses, options.maxprocesses, options.dist = "logical", 4, "loadfile"
    return (yield)


def pytest_make_parametrize_id(val):
    """A test's name goes into an environment variable, and Windows limits their length."""
    if isinstance(val, str | bytes) and len(val) > 200:
        return f"{val[:60]!a}...{len(val)}"
    return None


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own settings, history and keyring."""
    folder = tmp_path_factory.mktemp("user") / "home"
    monkeypatch.setenv("GYMCRAFT_HOME", str(folder))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")  # or on Windows a child's pipes have the local code page
    monkeypatch.delenv("RCON_PASSWORD", raising=False)
    return folder
