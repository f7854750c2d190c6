"""Settings for all tests."""

from hypothesis import HealthCheck, settings

# Seeded and without deadlines, so that a slow machine or a first compile never fails a test.
settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")
