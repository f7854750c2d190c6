"""Build an iron golem, and keep it alive until it has slain a warden."""

from typing import Any

from gymcraft.tasks import goal as g
from gymcraft.tasks.options import max_steps
from gymcraft.tasks.scene import Fill, Give, Spawn, meadow
from gymcraft.tasks.task import EpisodeView, Task, milestone_progress, position

_WARDEN = (-4, 0, -4)
_ARENA = meadow(
    15,
    13,
    Fill("bedrock", (-6, -1, -6), (6, 5, 6)),
    Fill("glass", (-6, 0, -6), (6, 4, 6)),
    Fill("air", (-5, 0, -5), (5, 4, 5)),
    Give("iron_block", 4, slot=0),
    Give("carved_pumpkin", 1, slot=8),
    Give("iron_ingot", 64, slot=9),
    Spawn("warden", _WARDEN, effect="weakness", level=2),
)

_ALIVE, _DEAD = g.mobs("iron_golem"), g.died("iron_golem")
_GOAL = (
    g.milestone("golem_spawned", 2, _ALIVE | _DEAD),
    g.milestone("golem_healed_at_least_once", 1, g.mob_health("iron_golem").change() & ~_ALIVE.change()),
    g.success("warden_slain", 10, g.died("warden")),
    g.AGENT_DEAD,
    g.failure("out_of_bounds", g.away > 6.5),
    g.failure("golem_unspawnable", ~(g.holds("carved_pumpkin") | _ALIVE | _DEAD)),
    g.failure("golem_destroyed", _DEAD & ~_ALIVE),
)


def _facts(episode: EpisodeView) -> dict[str, Any]:
    x, y, z = episode.scene.origin
    return {
        "max_steps": episode.options["max_steps"],
        "origin": position((x, y, z)),
        "warden_spawn": position((x + _WARDEN[0], y + _WARDEN[1], z + _WARDEN[2])),
    }


def _progress(episode: EpisodeView) -> dict[str, Any]:
    progress, reason = milestone_progress(episode), episode.failure_reason
    reached, missed = progress["milestones"], "failed" if reason else "pending"
    return progress | {
        "milestones": {name: "achieved" if reached[name] else missed for name in reached},
        "milestone_failures": {name: reason for name in reached if reason and not reached[name]},
    }


TASK = Task(
    name="iron_golem_warden",
    version=1,
    summary="Build an iron golem, and heal it until it has slain a warden.",
    prompt=(
        "A warden shares your 13x13 arena, and one of its blows kills you. Build an iron golem at once, in "
        "one reply: an iron block on the floor, one on top of it, one on each of two opposite sides of that "
        "upper one, and last the carved pumpkin on top of the middle. The golem fights the warden. Stay "
        "within 3 blocks of it, on the side away from the warden, and whenever it has lost 25 health, heal "
        "it by using an iron ingot from slot 9 on it. You lose if it dies, or the pumpkin is wasted."
    ),
    actions=("noop", "look_at", "move_to", "set_block", "use_item", "open_menu"),
    observations=("self", "nearby_entities", "nearby_blocks", "menu", "world"),
    own_options=(max_steps(256),),
    free_placing=True,
    scene=lambda options: _ARENA,
    goal=lambda options: _GOAL,
    facts=_facts,
    progress=_progress,
    ignores_unknown_options=True,
)
