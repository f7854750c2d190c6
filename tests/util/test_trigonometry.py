import ast
import math
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gymcraft
from gymcraft.util.trigonometry import atan2_degrees, sin_cos

LENGTHS = st.floats(-1e6, 1e6).filter(lambda value: abs(value) > 1e-9)


@given(LENGTHS, LENGTHS)
def test_atan2_agrees_with_the_systems(y, x):
    assert atan2_degrees(y, x) == pytest.approx(math.degrees(math.atan2(y, x)), abs=1e-10)


@given(st.floats(-1e4, 1e4))
def test_sine_and_cosine_agree_with_the_systems(degrees):
    radians = math.radians(degrees)
    assert sin_cos(degrees) == pytest.approx((math.sin(radians), math.cos(radians)), abs=1e-11)


def test_eighths_of_a_turn_are_exact():
    points = [(0, 0), (0, 2), (2, 2), (2, 0), (2, -2), (0.0, -2), (-0.0, -2), (-2, -2), (-2, 0)]
    assert [atan2_degrees(y, x) for y, x in points] == [0, 0, 45, 90, 135, 180, -180, -135, -90]


def test_the_simulation_calls_no_function_whose_result_depends_on_the_system():
    names = {"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "arctan2", "exp", "log", "pow"}
    package = Path(gymcraft.__file__).parent
    folders = ("world", "tasks", "commands", "arrays", "env_server", "sandbox", "formats/commands")
    files = [
        file for folder in folders for file in (package / folder).rglob("*.py") if "render" not in file.parts
    ]
    calls = [
        f"{file.name}:{node.lineno}"
        for file in files
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Attribute)
        and node.attr in names
        and ast.unparse(node.value) in ("math", "np")
    ]
    assert len(files) > 100 and calls == []
