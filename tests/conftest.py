"""Settings for all tests."""

import pytest
from hypothesis import HealthCheck, settings

# Seeded and without deadlines, so that a slow machine or a first compile never fails a test.
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own settings, history and keyring."""
    folder = tmp_path_factory.mktemp("user") / "home"
    monkeypatch.setenv("GYMCRAFT_HOME", str(folder))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.delenv("RCON_PASSWORD", raising=False)
    return folder
