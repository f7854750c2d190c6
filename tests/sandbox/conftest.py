"""Small sandboxes on free ports, whose ticks pass only when a test asks."""

import contextlib

import pytest

from gymcraft.sandbox import Sandbox


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:
        usual = {"port": 0, "seed": 1, "size": 32, "realtime": False}
        yield lambda **options: stack.enter_context(Sandbox(tmp_path, **{**usual, **options}))


@pytest.fixture
def box(start):
    return start()


@pytest.fixture
def stage(box):
    """A bare floor in the sky, with Steve on it."""
    for command in ["kill @e[type=!player]", "fill -6 79 -6 6 79 6 stone", "tp Steve 0.5 80 0.5 0 0"]:
        box.run(command)
    box.run("fill -6 80 -6 6 84 6 air")
    return box


@pytest.fixture
def log(tmp_path):
    def lines():
        """Without their times."""
        text = (tmp_path / "logs" / "latest.log").read_text("utf-8")
        return [line[11:] if line.startswith("[") else line for line in text.split("\n")[:-1]]

    return lines
