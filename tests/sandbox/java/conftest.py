"""Sandboxes that game clients can join, whose ticks pass only when a test asks."""

import contextlib
import itertools

import pytest
from support.game_client import GameClient

from gymcraft.sandbox import Sandbox

USUAL = {"port": 0, "java_port": 0, "seed": 1, "size": 32, "realtime": False}
_numbers = itertools.count(1)


@pytest.fixture
def start(tmp_path):
    """Starts a sandbox for this test alone."""
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(Sandbox(tmp_path, **{**USUAL, **options}))


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    """The tests of a file share it."""
    with Sandbox(tmp_path_factory.mktemp("sandbox"), **USUAL) as sandbox:
        yield sandbox


@pytest.fixture
def join(request):
    """Makes clients, which leave after the test. By default they join `box`, each under a new name."""
    with contextlib.ExitStack() as stack:

        def join(name=None, *, on=None, **options):
            sandbox = on or request.getfixturevalue("box")
            client = GameClient(sandbox.java_port, name or f"Bot{next(_numbers)}", **options)
            stack.enter_context(client)
            stack.callback(_check_acknowledged, sandbox, client)
            return client

        yield join


def _check_acknowledged(sandbox, client):
    if client.sync().is_connected and client.strict.unacknowledged:
        sandbox.step()
        if client.sync().is_connected:
            client.strict.check_acknowledged()
