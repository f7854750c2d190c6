"""Build a blueprint on level ground. The materials are in the inventory."""

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import Option, max_steps, size
from gymcraft.tasks.scene import Fill, Give, Scene, landscape
from gymcraft.tasks.task import FAR_SIGHT, Options, Task
from gymcraft.util.errors import unknown

_BLUEPRINTS: dict[str, g.Blueprint] = {
    "wall": (
        Fill("cobblestone", (2, 0, -2), (2, 0, 2)),
        Fill("oak_planks", (2, 1, -2), (2, 2, 2)),
        Fill("glass", (2, 1, -1)),
        Fill("glass", (2, 1, 1)),
    ),
    "arch": (
        Fill("cobblestone", (3, 0, -2), (3, 2, 2)),
        Fill("air", (3, 0, -1), (3, 2, 1)),
        Fill("oak_planks", (3, 3, -2), (3, 3, 2)),
    ),
    "steps": (
        Fill("cobblestone", (2, 0, -1), (4, 0, 1)),
        Fill("oak_planks", (3, 1, -1), (4, 1, 1)),
        Fill("glass", (4, 2, -1), (4, 2, 1)),
    ),
    "tower": (
        Fill("cobblestone", (2, 0, 0), (3, 2, 1)),
        Fill("glass", (2, 3, 0), (3, 3, 1)),
        Fill("oak_planks", (2, 4, 0), (3, 4, 1)),
    ),
    "hut": (
        Fill("cobblestone", (2, 0, -1), (4, 1, 1)),
        Fill("air", (2, 0, 0), (3, 1, 0)),
        Fill("glass", (4, 1, 0)),
        Fill("oak_planks", (2, 2, -1), (4, 2, 1)),
    ),
}
_MATERIALS = (Give("cobblestone", 32, 8), Give("oak_planks", 32, 9), Give("glass", 16, 10))
_TOOLS = (Give("iron_pickaxe", 1, 11), Give("iron_axe", 1, 12))


def _blueprint(name: str) -> str:
    if (key := name.strip().lower()) not in ("any", *_BLUEPRINTS):
        raise unknown("blueprint", key, ("any", *_BLUEPRINTS))
    return key


def _scene(options: Options) -> Scene:
    site = Fill("air", (-1, 0, -4), (6, 6, 4))  # clears flowers and branches
    return landscape(options["size"], site, *_MATERIALS, *_TOOLS, village=False, animals=False, clearing=7)


def _goal(options: Options) -> g.Goal:
    built = g.built(*(plan for name, plan in _BLUEPRINTS.items() if options["blueprint"] in (name, "any")))
    return (
        g.reward(built.best().change() * 10),  # only a new best is rewarded, so rebuilding earns nothing
        g.milestone("begun", 0, built),
        g.milestone("half_built", 0, built >= 0.5),
        g.success("built", 10, built >= 1),
        g.AGENT_DEAD,
    )


TASK = Task(
    name="build",
    version=1,
    summary="Match a blueprint, with partial credit.",
    prompt=(
        "Build the blueprint that the goal on the task_state line lists: each block at its position, with "
        "/set_block. Your inventory has the materials. Stand outside the building and within 4.5 blocks of "
        "the cell that you fill. Cells between its blocks must stay empty, so break what you misplace."
    ),
    own_options=(
        Option("blueprint", "any", f"{', '.join(_BLUEPRINTS)}; or any, for the seed's.", clean=_blueprint),
        size(),
        max_steps(200),
    ),
    scene=_scene,
    goal=_goal,
    sight=FAR_SIGHT,
)
