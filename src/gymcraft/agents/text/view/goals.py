"""The task's goal, as short as it can be written."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from gymcraft.agents.body import Body
from gymcraft.rules.ids import short
from gymcraft.util.geometry import Cell


def goal_lines(body: Body, goal: Any) -> Iterator[str]:
    """Prompts point to the `task_state` line, as at the tier raw."""
    if not isinstance(goal, Mapping):
        return
    facts = [
        f"{key} {_text(value)}" for key, value in goal.items() if key not in ("blueprint", "achievements")
    ]
    if blueprint := goal.get("blueprint"):
        facts.append("blueprint, of which these cells are still to be filled:")
    if facts:
        yield f"task_state: goal: {', '.join(facts)}"
    missing = defaultdict(list)
    for entry in blueprint or ():
        if body.memory.blocks.get(cell := (entry["x"], entry["y"], entry["z"])) != entry["block"]:
            missing[entry["block"]].append(cell)
    for block, cells in missing.items():
        yield f"- {short(block)}: {', '.join(_rows(cells))}"


def _text(value: Any) -> str:
    if isinstance(value, Mapping) and value.keys() == {"x", "y", "z"}:
        return f"{value['x']} {value['y']} {value['z']}"
    return short(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _rows(cells: list[Cell]) -> Iterator[str]:
    """Joins cells into straight rows, lowest first, such as `2 64 -2 to 2 64 2`."""
    left = set(cells)
    for x, y, z in sorted(cells, key=lambda cell: (cell[1], cell)):
        if (x, y, z) in left:
            row = max((_row(left, (x, y, z), *step) for step in ((1, 0, 0), (0, 0, 1), (0, 1, 0))), key=len)
            left.difference_update(row)
            yield " to ".join("{} {} {}".format(*end) for end in dict.fromkeys((row[0], row[-1])))


def _row(cells: set[Cell], start: Cell, dx: int, dy: int, dz: int) -> list[Cell]:
    row = [start]
    while (cell := (row[-1][0] + dx, row[-1][1] + dy, row[-1][2] + dz)) in cells:
        row.append(cell)
    return row
