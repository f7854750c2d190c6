"""What was released stays: the names of docs/api.md, and the flags, ids, options and tools of the sample.

Lines may be added to both, and never taken away.
"""

import ast
import functools
import importlib
import inspect
import json
import re
from pathlib import Path

import gymnasium
import pytest
import typer

from gymcraft import cli
from gymcraft.assistant.tools import TOOLS
from gymcraft.cli import demos
from gymcraft.tasks.registry import TASKS

TESTS = Path(__file__).parent
PAGE = (TESTS.parent / "docs" / "api.md").read_text("utf-8")
LISTED = {
    module: re.findall(r"([\w.]+)(?:\(((?:[^()]|\([^()]*\))*)(\)))?", lines)
    for module, lines in re.findall(r"^# (gymcraft\S*)\n(.*?)^(?:```)?$", PAGE, re.M | re.S)
}


def assert_fits(function, listed):
    promised = ast.parse(f"def _({listed}): ...").body[0].args
    real = {name: each for name, each in inspect.signature(function).parameters.items() if name != "self"}
    in_order = [each.arg for each in promised.args]
    assert [name for name, each in real.items() if each.kind == each.POSITIONAL_OR_KEYWORD][
        : len(in_order)
    ] == in_order
    assert not promised.vararg or list(real.values())[len(in_order)].kind == inspect.Parameter.VAR_POSITIONAL
    defaults = dict(zip(in_order[::-1], promised.defaults[::-1], strict=False))
    defaults |= {arg.arg: each for arg, each in zip(promised.kwonlyargs, promised.kw_defaults, strict=True)}
    for name, default in defaults.items():
        assert name in real
        if default and (value := ast.literal_eval(default)) is not ...:
            assert real[name].default == value, name
    required = {name for name in [*in_order, *defaults] if not defaults.get(name)}
    is_variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    assert {
        n for n, each in real.items() if each.default is each.empty and each.kind not in is_variadic
    } <= required


@pytest.mark.parametrize("name", LISTED)
def test_a_module_has_its_names_and_offers_no_others(name):
    module = importlib.import_module(name)
    for path, arguments, is_called in LISTED[name]:
        found = functools.reduce(getattr, path.split("."), module)
        if is_called:
            assert_fits(found, arguments)
    assert set(getattr(module, "__all__", ())) <= {path.partition(".")[0] for path, *_ in LISTED[name]}


def offered():
    commands = {
        f"{program} {name}": sorted(flag for each in command.params for flag in each.opts if flag[0] == "-")
        for program, app in (("gymcraft", cli._app), ("gymcraft-demo", demos._app))
        for name, command in typer.main.get_command(app).commands.items()
    }
    return {
        "ids": sorted(name for name in gymnasium.registry if name.startswith("gymcraft/")),
        **commands,
        **{f"task {name}": [option.name for option in task.options] for name, task in TASKS.items()},
        **{f"tool {name}": list(tool.schema["properties"]) for name, tool in TOOLS.items()},
    }


def test_no_flag_id_option_or_argument_of_a_tool_is_gone():
    released, now = json.loads((TESTS / "samples" / "public-2.0.json").read_text("utf-8")), offered()
    assert len(released) > 40 and len(LISTED) == 9
    for name, parts in released.items():
        assert set(parts) <= set(now[name]), name
