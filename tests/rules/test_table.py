"""The stored table, and the command that makes it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from gymcraft.rules import _table, vanilla
from gymcraft.util.errors import GymCraftError


def test_the_table_is_small_and_reads_back_byte_for_byte(rules):
    stored = _table.VANILLA.read_bytes()
    assert len(stored) < 2_000_000
    assert _table.encode(rules) == stored
    assert vanilla() is rules


def test_records_hold_no_lists(rules):
    """They are shared, so they must be immutable all the way down; only then do they hash."""
    records = [*rules.blocks, *rules.items, *rules.entities, *rules.recipes]
    assert len({(type(record), record) for record in records}) == len(records)


def test_chances_of_a_roll_add_up_to_one_at_most(rules):
    for record in (*rules.blocks, *rules.entities):
        for drop in record.drops:
            assert 0 < sum(outcome.chance for outcome in drop.outcomes) < 1 + 1e-9
            assert all(outcome.item and outcome.amount > 0 for outcome in drop.outcomes)


def test_another_format_is_refused():
    with pytest.raises(GymCraftError, match="has format 2, not 1"):
        _table.decode(b'{"format": 2}')


@pytest.mark.parametrize(
    ("version", "cause"), [(None, "has no minecraft-data/data"), ("3.0.0", "3.0.0, not 3.119.0")]
)
def test_the_generator_refuses_a_wrong_source(tmp_path, version, cause):
    if version:
        (tmp_path / "minecraft-data" / "data").mkdir(parents=True)
        (tmp_path / "package.json").write_text(json.dumps({"version": version}), encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "scripts.make_rules",
        "--source",
        tmp_path,
        "--table",
        tmp_path / "table",
    ]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")
    assert done.returncode == 1
    assert cause in done.stderr
    assert not (tmp_path / "table").exists()
