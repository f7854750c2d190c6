"""The records that the kernels of a batch work on."""

from typing import Annotated

from gymcraft.jit.structs import F32, I16, I64, POINTER, U8, Record, record
from gymcraft.tasks.kernels.goals import GoalRows
from gymcraft.tasks.kernels.scenes import SceneRows
from gymcraft.world.player.mouse import CrosshairTarget
from gymcraft.world.state.records import SLOTS, Entity, Stack, World
from gymcraft.world.tables.schema import MAX_ITEMS, MAX_STATES, EffectInstance, RowRange
from gymcraft.world.worldgen import TerrainRows

DEFAULT_VIEW_RADIUS = 4
VIEW_LAYERS = 7  # of blocks, with the feet in the middle one
SEEN_ENTITIES, SIGHT = 8, 16.0
GOAL_FIELDS = 5  # before the milestones: the target's right, ahead, up and distance, and the time used
MAX_VARIANTS = 4096
MAX_ACTIONS = 784  # of the discrete set; the masks of the full one are shorter

# The parts of a full action, and the degrees that a turn or a tilt can have.
FORWARD, SIDEWAYS, JUMP, SNEAK, SPRINT, TURN, TILT, HAND, ITEM, RECIPE, PARTS = range(11)
DEGREES = (0.0, -5.0, 5.0, -15.0, 15.0, -45.0, 45.0)
NOTHING, ATTACK, USE, DROP = range(4)  # only several agents can drop items
ATTACK_ACTION = 11  # its index in the discrete set


@record
class ActionRow(Record):
    parts: Annotated[list[I64], PARTS]


@record
class RecipeEntry(Record):
    smelts: bool
    variants: RowRange  # of VocabularyTables.variants


@record
class VocabularyTables(Record):
    """A vocabulary and an action set, as lookup tables."""

    item_count: int
    recipe_count: int
    blocks: Annotated[list[U8], MAX_STATES]  # by state
    items: Annotated[list[U8], MAX_ITEMS]
    entities: Annotated[list[U8], 256]
    recipes: Annotated[list[RecipeEntry], 256]
    variants: Annotated[list[I16], MAX_VARIANTS]  # rows of the crafting recipes, or items to smelt
    effects: Annotated[list[EffectInstance], 1 << 16]  # of the scene's potions, by Stack.components
    discrete: bool
    choice_count: int  # how many numbers an action has
    limits: Annotated[list[I64], PARTS]
    mask_size: int
    actions: Annotated[list[ActionRow], MAX_ACTIONS]  # what each of the discrete set does


@record
class SelfRow(Record):
    """The observation `self`. All values are from -1 to 1. Right and ahead are the axes of the block view."""

    health: F32
    food: F32
    breath: F32
    on_ground: F32
    in_water: F32
    burning: F32
    yaw_sin: F32
    yaw_cos: F32
    yaw_in_view: F32
    pitch: F32
    cell_right: F32
    cell_ahead: F32
    cell_up: F32
    speed_right: F32
    speed_ahead: F32
    speed_up: F32
    x: F32
    y: F32
    z: F32
    day_sin: F32
    day_cos: F32
    aim_distance: F32
    aim_on_mob: F32
    dug: F32
    wear: F32


@record
class EntityObservation(Record):
    kind: F32
    item: F32
    right: F32
    ahead: F32
    up: F32
    health: F32


@record
class EpisodeCounters(Record):
    """An episode's state besides its world and its goal."""

    seed: I64
    steps: int
    use_wait: int  # ticks until a held use button repeats
    has_ended: bool  # for this agent; others may play on
    is_active: bool  # neither its own episode nor its world's has ended


@record
class Holdings(Record):
    """What followed from the inventory at the last observation."""

    action_mask: Annotated[list[U8], MAX_ACTIONS]
    item_counts: Annotated[list[I16], 256]  # that of air is the number of empty slots
    needs: Annotated[list[U8], 256]  # by recipe: see action_masks.py


@record
class ObservationCache(Record):
    """Where and when `WorldBatch.column_cache` was read. The columns are valid for this y and the next."""

    x: int
    y: int
    z: int
    block_changes: I64


@record
class StationSearch(Record):
    """Where and when crafting tables and furnaces were last looked for."""

    is_done: bool
    has_table: bool
    has_furnace: bool
    x: int
    y: int
    z: int
    block_changes: I64


@record
class ObservationRow(Record):
    """The inputs of the last observation, kept so that unchanged parts need not be worked out again."""

    valid: bool
    x: int
    y: int
    z: int
    facing: int
    cache: ObservationCache
    reached: I64
    aim: CrosshairTarget
    health: float
    needs_station: bool  # for a recipe whose ingredients it has
    new_slots: bool  # since the last observation
    stations: StationSearch
    slots: Annotated[list[Stack], SLOTS]


@record
class EpisodeRow(Record):
    """One agent's episode. Those of a world follow each other."""

    world: Annotated[World, POINTER]
    body: Annotated[Entity, POINTER]
    goal: Annotated[GoalRows, POINTER]
    progress: EpisodeCounters
    seen: ObservationRow
    holdings: Holdings


@record
class WorldBatch(Record):
    """The lists hold one or more entries for each agent, but `due` and `next_seeds` one for each world."""

    episodes: Annotated[list[EpisodeRow], POINTER]
    scene: Annotated[SceneRows, POINTER]
    terrain: Annotated[TerrainRows, POINTER]
    fresh_goal: Annotated[GoalRows, POINTER]
    vocab: Annotated[VocabularyTables, POINTER]
    count: int  # of agents, in all worlds
    agents: int  # in each world
    ticks_per_step: int
    max_ticks: int
    max_steps: int
    view_radius: int
    column_cache: Annotated[list[I64], POINTER]  # for each agent, by x and then z
    goal_is_sparse: bool  # it reads only the inventory, events and health, and has no per-step reward
    has_target: bool
    has_blueprint: bool
    milestone_count: int
    milestone_places: Annotated[list[U8], 64]
    stepping: bool  # or else the call only restarts the worlds that are due

    actions: Annotated[list[I64], POINTER]
    due: Annotated[list[bool], POINTER]
    next_seeds: Annotated[list[I64], POINTER]

    # Every call writes all of these, but for `milestones`, so they may be other arrays each time.
    blocks: Annotated[list[U8], POINTER]
    blueprint: Annotated[list[U8], POINTER]
    aim: Annotated[list[I64], POINTER]
    self: Annotated[list[SelfRow], POINTER]
    inventory: Annotated[list[I16], POINTER]
    held: Annotated[list[I64], POINTER]
    entities: Annotated[list[EntityObservation], POINTER]
    goal: Annotated[list[F32], POINTER]

    reward: Annotated[list[float], POINTER]
    terminated: Annotated[list[bool], POINTER]
    truncated: Annotated[list[bool], POINTER]
    action_mask: Annotated[list[U8], POINTER]
    milestones: Annotated[list[bool], POINTER]  # by milestone, and then by agent
    active: Annotated[list[bool], POINTER]
    success: Annotated[list[bool], POINTER]
    failure: Annotated[list[I64], POINTER]
    ticks: Annotated[list[I64], POINTER]
    seed: Annotated[list[I64], POINTER]
