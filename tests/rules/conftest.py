import pytest

from gymcraft.rules import vanilla


@pytest.fixture(scope="session")
def rules():
    return vanilla()
