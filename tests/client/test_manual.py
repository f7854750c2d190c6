"""The first example of each page runs as printed."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("page", "printed"),
    [("python-api.md", "action batch completed (1/1)"), ("llm-toolkit.md", "block_id=minecraft:oak_log")],
)
def test_the_example_runs(page, printed, capsys):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    exec(re.search(r"^(`{3,})python\n(.*?)^\1$", text, re.M | re.S)[2], {})
    assert printed in capsys.readouterr().out
