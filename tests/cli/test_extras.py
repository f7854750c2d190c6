"""The name `gymcraft` on PyPI is another package, so advice must not lead there."""

import importlib
import sys

import pytest
from support.terminal import refusal


def hide(monkeypatch, library, ours):
    for name in [library, *(name for name in sys.modules if name.startswith(f"{library}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    for name in [name for name in sys.modules if name.startswith(ours)]:
        monkeypatch.delitem(sys.modules, name)


@pytest.mark.parametrize("flags", ["", "iron_mining", "--server ."])
def test_mcp_says_how_to_get_its_extra(gymcraft, monkeypatch, flags):
    hide(monkeypatch, "mcp", "gymcraft.mcp")
    assert 'pip install ".[mcp]"' in refusal(gymcraft(f"mcp {flags}"))


def test_the_adapter_for_stable_baselines_says_how_to_get_its_extra(monkeypatch):
    hide(monkeypatch, "stable_baselines3", "gymcraft.arrays.sb3")
    with pytest.raises(ModuleNotFoundError, match=r'pip install "\.\[sb3\]"'):
        importlib.import_module("gymcraft.arrays.sb3")
