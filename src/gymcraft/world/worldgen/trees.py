"""Tree blueprints: a crown on trunks of several heights. On level ground a player fits under every crown."""

from gymcraft.world.worldgen.blueprints import Blueprint, LegendEntry

_ROUND = """
    .***.  ****.  .....  .....
    *****  *****  .**..  ..*..
    **|**  **|**  .*|*.  .***.
    *****  *****  .***.  ..*..
    ****.  .***.  .....  .....
"""
_POINTED = """
    .***.  .....  ..*..  .....  .....  .....
    *****  ..*..  .***.  ..*..  ..*..  .....
    **|**  .*|*.  **|**  .*|*.  .***.  ..*..
    *****  ..*..  .***.  ..*..  ..*..  .....
    .***.  .....  ..*..  .....  .....  .....
"""
_FLAT = """
    .......  ..***..  .......
    .......  .*****.  ...*...
    .......  *******  ..***..
    ...|...  ***|***  .*****.
    .......  *******  ..***..
    .......  .*****.  ...*...
    .......  ..***..  .......
"""

WOODS = ("oak", "birch", "spruce", "acacia")


def _tree(wood: str, crown: str, bare_logs: int) -> Blueprint:
    rows = crown.strip().splitlines()
    side = "." * (len(rows) // 2)
    lines = []
    for index, row in enumerate(rows):
        root, log = ("d", "|") if index == len(side) else (".", ".")
        lines.append(f"{side}{root}{side} " + f"{side}{log}{side} " * bare_logs + row)
    leaves = LegendEntry(f"{wood}_leaves[distance=1]", yields=True)
    return Blueprint("\n".join(lines), {"d": "dirt", "|": f"{wood}_log", "*": leaves})


OAKS = (_tree("oak", _ROUND, 2), _tree("oak", _ROUND, 3), _tree("oak", _ROUND, 3))
BIRCHES = (_tree("birch", _ROUND, 3), _tree("birch", _ROUND, 4))
SPRUCES = (_tree("spruce", _POINTED, 2), _tree("spruce", _POINTED, 3))
ACACIAS = (_tree("acacia", _FLAT, 3), _tree("acacia", _FLAT, 4))
CACTI = (Blueprint("c c", {"c": "cactus"}, 0), Blueprint("c c c", {"c": "cactus"}, 0))
