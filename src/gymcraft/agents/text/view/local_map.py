"""A map of the ground around the agent, from the blocks that it has seen."""

from gymcraft.agents.block_kinds import is_fence
from gymcraft.agents.body import Body
from gymcraft.agents.planning.heuristics import LAVA
from gymcraft.util.geometry import Cell, above

LEGEND = (
    "@ you, . level floor, ^ one step up, v up to 3 blocks down, o a deeper drop, # wall, T tree trunk, "
    "~ water, ! lava, ? not seen. Unseen edges are left out."
)

_RADIUS = 3
_SAFE_FALL, _DEEPEST, _HIGHEST = 3, 15, 6


def map_lines(body: Body) -> list[str]:
    (x, y, z), bounds = body.standing_cell, body.bounds
    across = range(-_RADIUS, _RADIUS + 1)

    def symbol(cell: Cell) -> str:
        if bounds and not all(bounds[0][axis] <= cell[axis] <= bounds[1][axis] for axis in (0, 2)):
            return "#"
        return "@" if cell == (x, y, z) else _symbol(body, cell)

    rows = ["".join(symbol((x + dx, y, z + dz)) for dx in across) for dz in across]
    return ["map:", *map(" ".join, _without_unseen_edges(rows))]


def _without_unseen_edges(rows: list[str]) -> list[str]:
    """The columns stay aligned, since every row loses as many signs on its left."""
    seen = [index for index, row in enumerate(rows) if row.strip("?")]
    margin = min(len(row) - len(row.lstrip("?")) for row in rows)
    return [row[margin:].rstrip("?") or "?" for row in rows[seen[0] : seen[-1] + 1]]


def _symbol(body: Body, cell: Cell) -> str:
    """What the agent would meet in this column, coming at its own height."""
    blocks, fluids = body.memory.blocks, body.memory.fluids
    feet, head = blocks.get(cell, ""), blocks.get(above(cell), "")
    if feet.endswith("_log") or head.endswith("_log"):
        return "T"
    if head or feet:
        return "#" if head or is_fence(feet) or above(cell, 2) in blocks else "^"
    for depth in range(-1, _DEEPEST + 1):
        if fluid := fluids.get(above(cell, -depth)):
            return "!" if fluid == LAVA else "~"
        if above(cell, -depth) in blocks:
            return "." if depth == 1 else "v" if depth <= 1 + _SAFE_FALL else "o"
    tops = (blocks.get(above(cell, height), "") for height in range(2, _HIGHEST))
    return "#" if any(top and not top.endswith(("_leaves", "_log")) for top in tops) else "?"
