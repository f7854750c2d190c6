"""What a task is: a scene, a goal, what the agent may do and see there, and the keys of its `info`."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import cloudpickle

from gymcraft.protocol.actions import ACTIONS
from gymcraft.protocol.spaces import OBSERVATIONS
from gymcraft.tasks.goal import Goal, Op
from gymcraft.tasks.options import COMMON_OPTIONS, MAX_AGENTS, Option
from gymcraft.tasks.scene import Scene
from gymcraft.util.errors import BadInputError, unknown
from gymcraft.util.geometry import Cell

if TYPE_CHECKING:  # these load Numba
    from gymcraft.tasks.kernels.goals import GoalRows
    from gymcraft.world.state.level import Level
    from gymcraft.world.state.records import Entity
Options = Mapping[str, Any]


class EpisodeView(Protocol):
    """What a task's `facts` and `progress` functions may read: the episode as one agent has it."""

    options: dict[str, Any]
    scene: Scene
    level: "Level"
    agent: int  # counted from 0
    goal: "GoalRows"
    ops: set[Op]
    steps: int

    @property
    def body(self) -> "Entity": ...

    @property
    def failure_reason(self) -> str: ...
    def told(self) -> dict[str, Any]: ...
    def milestones(self) -> dict[str, bool]: ...
    def holding(self) -> list[str]: ...


def agent_name(number: int) -> str:
    return f"agent_{number}"


def position(cell: Cell) -> dict[str, int]:
    return dict(zip("xyz", cell, strict=True))


def default_facts(episode: EpisodeView) -> dict[str, Any]:
    told, rows, blocks = episode.told(), episode.goal, episode.level.rules.blocks
    if Op.TO_TARGET in episode.ops:
        told["position"] = position(tuple(rows.target))  # type: ignore[arg-type]
    if rows.plan_count:
        cells = [cell for cell in rows.plan[: rows.plan_count] if cell.block]
        told["blueprint"] = [{**position((c.x, c.y, c.z)), "block": blocks[c.block].name} for c in cells]
    facts: dict[str, Any] = {"goal": told} if told else {}
    if episode.scene.has_land:
        facts["bounds"] = _bounds(episode.scene)
    if "max_ticks" in episode.options:
        facts["max_ticks"] = episode.options["max_ticks"]
    return facts


def _bounds(scene: Scene) -> dict[str, dict[str, int]]:
    """The world's lowest and highest cell."""
    x, y, z = scene.origin
    corners = {"min": scene.low, "max": scene.high}
    return {name: position((x + dx, y + dy, z + dz)) for name, (dx, dy, dz) in corners.items()}


def default_progress(episode: EpisodeView) -> dict[str, Any]:
    """Milestones, plus values that the protobuf schema has no field for. Empty for a task with no goal."""
    if not episode.ops:
        return {}
    level = episode.level
    progress = {
        **milestone_progress(episode),
        "food": 20 - episode.body.hunger,
        "time_of_day": level.header.day_time % 24000,
    }
    if "max_ticks" in episode.options:
        progress["ticks_left"] = max(0, episode.options["max_ticks"] - level.header.tick)
    return progress


def milestone_progress(episode: EpisodeView) -> dict[str, Any]:
    milestones = episode.milestones()
    return {
        "stage": next((name for name in reversed(milestones) if milestones[name]), "start"),
        "milestones": milestones,
        "steps": episode.steps,
        "success": episode.goal.success,
        "failure_reason": episode.failure_reason,
    }


class Sight(NamedTuple):
    """The limits of the block scan. The defaults match the mod."""

    radius: int = 8
    max_cells: int = 256
    max_blocks: int = 128
    fluids: bool = False


FAR_SIGHT = Sight(15, 4096, 256, fluids=True)

_MAX_SIGHT = Sight(15, 4096, 4096)
VOCABULARY_LISTS = ("blocks", "items", "entities", "recipes", "usable")

_TIERS = ("raw", "assisted", "skills")
_ACTIONS = tuple(action.name for action in ACTIONS.values())
_OBSERVATIONS = tuple(name.removeprefix("gymcraft:") for name in OBSERVATIONS)


def _no_goal_info(options: Options) -> dict[str, Any]:
    return {}


@dataclass(frozen=True, kw_only=True)
class Task:
    name: str
    version: int
    """Raised when a change makes scores incomparable."""
    summary: str
    prompt: str
    """What an LLM is told to do."""
    scene: Callable[[Options], Scene]
    goal: Callable[[Options], Goal]
    told: Callable[[Options], dict[str, Any]] = _no_goal_info
    """What `info["goal"]` says. A target or a blueprint that the seed has chosen is added to it."""
    actions: tuple[str, ...] = _ACTIONS
    observations: tuple[str, ...] = _OBSERVATIONS
    own_options: tuple[Option, ...] = ()
    facts: Callable[[EpisodeView], dict[str, Any]] = default_facts
    """The keys of `info` that are fixed at reset."""
    progress: Callable[[EpisodeView], dict[str, Any]] = default_progress
    """The keys of `info` that change with each step."""
    sight: Sight = field(default_factory=Sight)
    max_ticks: int = 6000
    """Where the array interface truncates an episode. Its steps are too short for `max_steps`.

    For a budget that holds over the protocol too, declare the option `max_ticks(...)`, which replaces this.
    """
    tier: str = "raw"
    """How much is done for a model unless its user chooses: raw, assisted or skills."""
    pickup_reach: float = 1.5
    free_placing: bool = False
    """Whether `set_block` takes any state and NBT, as the mod's does: ripe wheat, or a full chest."""
    ignores_unknown_options: bool = False
    """Whether `reset` ignores a name that is no option, as the mod's tasks do."""
    vocabulary: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Lists for the array interface, in place of those that it derives from the scene and the goal."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", self.name):
            raise BadInputError(f"a task's name has up to 64 of a-z, 0-9 and _, unlike {self.name!r:.80}")
        for field_name in ("scene", "goal", "told"):
            if not callable(getattr(self, field_name)):
                raise BadInputError(
                    f"{field_name} must be a function; write {field_name}=lambda options: ..."
                )
        for kind, names, known in (
            ("action", self.actions, _ACTIONS),
            ("observation", self.observations, _OBSERVATIONS),
            ("tier", (self.tier,), _TIERS),
            ("list of a vocabulary", tuple(self.vocabulary), VOCABULARY_LISTS),
        ):
            if wrong := [name for name in names if name not in known]:
                raise unknown(kind, wrong[0], known)
        for option in (each for each in self.own_options if each.name == "agents"):
            if type(option.default) is not int or not 1 <= option.least <= option.most <= MAX_AGENTS:
                raise BadInputError("the option agents is the number of agents; declare it with agents(...)")
        for option in (each for each in self.own_options if each.name == "max_ticks"):
            if type(option.default) is not int or not 1 <= option.least <= option.default:
                raise BadInputError("the option max_ticks is the tick budget; declare it with max_ticks(...)")
            object.__setattr__(self, "max_ticks", option.default)
        if not all(1 <= value <= most for value, most in zip(self.sight[:3], _MAX_SIGHT, strict=False)):
            raise BadInputError(f"a sight's numbers run from 1 to {_MAX_SIGHT[:3]}, unlike {self.sight[:3]}")

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (cloudpickle.dumps(vars(self)),)  # pickle cannot serialise lambdas

    def __deepcopy__(self, memo: object) -> "Task":
        return self

    @property
    def options(self) -> tuple[Option, ...]:
        own = {option.name for option in self.own_options}
        return (*self.own_options, *(option for option in COMMON_OPTIONS if option.name not in own))

    def has_score(self, options: Options | None = None) -> bool:
        """Whether it has milestones and cannot be won, so that `achievement_score` measures its players."""
        kinds = {line.op for line in self.goal(self.read_options(options))}
        return Op.MILESTONE in kinds and Op.SUCCESS not in kinds

    def read_options(self, given: Options | None) -> dict[str, Any]:
        """The value of every option."""
        if given is None:
            given = {}
        if not isinstance(given, Mapping):
            raise BadInputError(f"options must be an object of names and values, not {given!r:.80}")
        known = [option.name for option in self.options]
        if not self.ignores_unknown_options and (wrong := [name for name in given if name not in known]):
            raise unknown(f"{self.name} option", str(wrong[0]), known)
        return {o.name: o.read(given[o.name]) if o.name in given else o.default for o in self.options}


def _unpickled(fields: bytes) -> Task:
    return Task(**cloudpickle.loads(fields))
