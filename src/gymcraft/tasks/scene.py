"""What a task's world starts with, as data. Cells are relative to the first agent's, which is (0, 0, 0)."""

from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from gymcraft.util.geometry import Cell

_BORDER = 30_000_000


def is_cell(value: object) -> bool:
    """Three whole numbers, within the game's world border."""
    if not isinstance(value, tuple | list) or len(value) != 3:
        return False
    return all(isinstance(each, Integral) and abs(int(each)) <= _BORDER for each in value)


class Fill(NamedTuple):
    """One block in a cell, or in the whole box from `start` to `end`."""

    block: str
    start: Cell
    end: Cell | None = None


class Scatter(NamedTuple):
    """Blocks in empty cells of a box, chosen by the seed, and never where an agent starts."""

    block: str
    amount: int
    start: Cell
    end: Cell


class Give(NamedTuple):
    """An item stack in a slot of every agent's inventory, or of one `agent`'s, or of the chest in `cell`."""

    item: str
    amount: int
    slot: int
    cell: Cell | None = None
    components: str = ""  # as SNBT, such as {damage:100}
    agent: int | None = None


class Drop(NamedTuple):
    item: str
    amount: int
    cell: Cell


class Spawn(NamedTuple):
    """A mob, optionally with a permanent status effect."""

    entity: str
    cell: Cell
    effect: str = ""
    level: int = 1


class Surround(NamedTuple):
    """Mobs on dry ground of generated terrain, at places that the seed chooses around the agent."""

    entity: str
    amount: int
    nearest: int
    farthest: int


class Start(NamedTuple):
    """Where an agent starts. Without one, the first is at (0, 0, 0), and others on safe ground nearby."""

    agent: int | None  # with None, the seed chooses one who has no start yet
    cell: Cell
    yaw: int = 0  # 0 faces south (+z), and 90 west


Placement = Fill | Scatter | Give | Drop | Spawn | Surround | Start


class Terrain(NamedTuple):
    village: bool | None  # None leaves it to the seed
    animals: bool
    clearing: int  # the radius of the level ground around the agent


class SceneFile(NamedTuple):
    """The save or the structure file that a scene's blocks come from."""

    path: Path
    corner: Cell  # where its lowest cell goes
    dimension: str | None = None  # of a save


class GameRules(NamedTuple):
    daylight_cycle: bool = False
    weather_cycle: bool = False
    spawning: bool = False  # of monsters, in the dark
    hunger: bool = False
    keep_inventory: bool = False
    mob_griefing: bool = True
    pvp: bool = True  # agents can hurt each other


DEFAULT_RULES = GameRules()
SURVIVAL = GameRules(daylight_cycle=True, weather_cycle=True, spawning=True, hunger=True)


@dataclass(frozen=True)
class Scene:
    """The world is the box from `low` to `high`. Placements are made in order."""

    low: Cell
    high: Cell
    placements: tuple[Placement, ...]
    origin: Cell = (0, 64, 0)  # the agent's cell, in the world's coordinates
    backpack: bool = True
    game_rules: GameRules = DEFAULT_RULES
    time_of_day: int = 0  # sunrise; noon is 6,000 and midnight 18,000
    terrain: Terrain | None = None
    source: SceneFile | None = None

    @property
    def has_land(self) -> bool:
        """Whether there is ground before the first placement."""
        return bool(self.terrain or self.source)


def meadow(
    radius: int,
    height: int,
    *placements: Placement,
    backpack: bool = True,
    game_rules: GameRules = DEFAULT_RULES,
    time_of_day: int = 0,
) -> Scene:
    """A scene on the game's superflat world: grass, two layers of dirt, and bedrock."""
    ground = (
        Fill("bedrock", (-radius, -4, -radius), (radius, -4, radius)),
        Fill("dirt", (-radius, -3, -radius), (radius, -2, radius)),
        Fill("grass_block", (-radius, -1, -radius), (radius, -1, radius)),
    )
    box = (-radius, -4, -radius), (radius, height, radius)
    return Scene(*box, ground + placements, backpack=backpack, game_rules=game_rules, time_of_day=time_of_day)


def landscape(
    size: int,
    *placements: Placement,
    village: bool | None = None,
    animals: bool = True,
    clearing: int = 1,
    game_rules: GameRules = DEFAULT_RULES,
    time_of_day: int = 1000,
) -> Scene:
    """Placements on terrain that the seed generates, `size` blocks wide, with the agent in the middle."""
    from gymcraft.world.worldgen import terrain_box  # loads Numba

    low, high = terrain_box(size)
    terrain = Terrain(village, animals, clearing)
    return Scene(low, high, placements, game_rules=game_rules, time_of_day=time_of_day, terrain=terrain)
