"""The records of a world's state (players, entities, clock), and the `World` handle that kernels get.

Snapshots store these records by field name. Unless zero in a new field means the old behaviour, or if the
value of a constant below changes, `storage/migration.py` must convert older snapshots.
"""

from typing import Annotated

from gymcraft.jit.structs import F32, I16, I64, POINTER, U8, U16, Record, record
from gymcraft.world.state.caches import EntityGrid, Palette, RestingEntities
from gymcraft.world.state.terrain_info import TerrainInfo
from gymcraft.world.state.terrain_scratch import TerrainScratch
from gymcraft.world.tables.schema import Bounds, EffectInstance, Tables

MAX_PLAYERS = 64
MAX_ENTITIES = 65_536  # the highest that `Limits.entities` may be
SPARE_ENTITIES = 256  # rows beyond the limit, so that whatever has begun to drop items can finish
MAX_WAYPOINTS = 32
MAX_NODES = 8192
MAX_BOXES = 1024
MAX_EFFECTS = 40
SORTED_COLUMNS = 256
JOURNAL_LENGTH = 16_384
SECTIONS_PER_AXIS = 16

NONE = -1  # no entity, container or slot

# An entity's slots. A player's first hotbar slot is MAIN_HAND, and the other 35 follow from BACKPACK on.
# `Container.hand` says which one is held. For a mob or a task's agent that is always MAIN_HAND.
SLOT_NAMES = ("mainhand", "feet", "legs", "chest", "head", "offhand", "body", "saddle")
MAIN_HAND = 0
OFF_HAND = 5
BACKPACK = 8
AGENT_SLOTS = 35  # all that the protocol can name
PLAYER_SLOTS = 43
GRID = PLAYER_SLOTS  # the 3x3 crafting grid, row by row
SLOTS = GRID + 9

# Values of Player.mode.
SURVIVAL, CREATIVE, ADVENTURE, SPECTATOR = range(4)

# A furnace's slots.
INPUT, FUEL, OUTPUT = range(3)

# Values of LongAction.kind. FETCHING is walking to a dropped item to pick it up.
IDLE, WALKING, FETCHING, DIGGING, ATTACKING, EATING, DRAWING, BLOCKING, SLEEPING = range(9)

# Outcomes of an action.
(
    DONE,
    DIED,
    TOO_FAR,
    NO_PATH,
    BLOCKED,
    STUCK,
    FELL_SHORT,
    TARGET_MOVED,
    TARGET_GONE,
    NO_SPACE,
    NO_BLOCK,
    UNBREAKABLE,
    OUT_OF_REACH,
    NO_ITEM,
    OCCUPIED,
    OBSTRUCTED,
    OUTSIDE_WORLD,
    REFUSED,
    DIFFERENT_ITEM,
    WORLD_FULL,
    WRONG_SOIL,
    TOO_DARK,
    NO_ARROW,
    TOO_YOUNG,
    NOT_READY,
    BED_OCCUPIED,
    BED_OBSTRUCTED,
    NOT_NIGHT,
    NOT_SAFE,
    WOKEN,
    OTHERS_AWAKE,
) = range(31)

# Status effects, by the game's ids.
SPEED, SLOWNESS, STRENGTH, INSTANT_HEALTH, INSTANT_DAMAGE, JUMP_BOOST = 0, 1, 4, 5, 6, 7
REGENERATION, RESISTANCE, FIRE_RESISTANCE, WATER_BREATHING, WEAKNESS, POISON = 9, 10, 11, 12, 17, 18

# Events. The `subject` of CONSUMED is an item, and that of the others an entity type or a block.
HURT, KILLED, PLACED, BROKEN, OPENED, CONSUMED, BRED, SHEARED, SLEPT, SHOT, HARVESTED = range(11)


@record
class Stack(Record):
    item: I16  # 0 if empty, and then so is the rest
    count: I16
    damage: I16
    components: U16  # an index into SideStore.texts


@record
class Container(Record):
    """An entity's inventory, or the contents of a block entity such as a chest or furnace."""

    used: bool
    in_block: bool
    kind: U8  # STORAGE, or a kind of furnace
    burn_ticks: I16  # left in the fuel
    cook_ticks: I16
    cooking: I16  # the item that `cook_ticks` counts for
    size: U8  # without the crafting grid
    data: U16  # a block's other NBT, as an index into SideStore.texts
    hand: U8  # the slot that is held
    portable: bool  # a shulker box
    packed: bool  # a shulker box that was just placed: `data` still has the components of its item
    x: int
    y: int
    z: int
    slots: Annotated[list[Stack], SLOTS]


@record
class Waypoint(Record):
    x: int
    z: int
    y: F32
    move: U8  # the move that leads here from the previous waypoint
    jump: bool
    afloat: bool  # held by water or a ladder, not by a floor


@record
class NavigationPath(Record):
    length: I16
    next: I16
    complete: bool  # the path leads all the way to the target
    goes_on: bool  # more must be planned after the last waypoint
    replans: I16
    legs: I16  # paths planned for this walk
    waited: I16  # ticks since the last progress
    has_looked_around: bool  # whether `ends_beside_danger` is up to date
    ends_beside_danger: bool
    nearest: float  # the least distance to the next waypoint so far
    planned_at: I64
    checked_changes: I64  # Header.block_changes when the path was last checked
    waypoints: Annotated[list[Waypoint], MAX_WAYPOINTS]


@record
class LongAction(Record):
    """An action that takes many ticks."""

    kind: U8
    outcome: U8
    target: int  # an entity's id, the block being dug, or the item being used
    target_moved: bool
    duration: I16  # of drawing a bow, blocking or sleeping; 0 lasts while the button is held
    victim: int  # the id of the entity that a bow aims at, or 0
    x: float
    y: float
    z: float
    reach: float
    haste: float  # added to the walking speed factor of 1
    progress: float  # of digging; or how far a fetched item has moved since the last plan
    strokes: int  # of digging; or ticks spent using an item or a bed, or since a fight last made progress
    since_blow: int  # ticks since its last melee attack
    slot: U8  # of the item being used
    taken: Stack  # the stack that was picked up
    taken_to: I64  # the slots that it went into, as a bit mask


@record
class MovementInput(Record):
    """Movement input. It counts for one tick."""

    forward: float
    left: float
    jump: bool
    sneak: bool
    sprint: bool
    push_x: float  # with `push_z`, the acceleration that following a path gives in place of keys
    push_z: float


@record
class MobBrain(Record):
    target: int  # an entity's id, or 0
    attacker: int  # who last hurt it
    provoked: bool  # it was hurt and has not reacted yet
    wild: bool  # spawned naturally, so it may despawn
    sheared: bool
    charged: bool  # a creeper that lightning struck
    cooldown: U8  # ticks until its next attack
    timer: U8  # a creeper's fuse, a warden's anger or an animal's panic
    is_baby: bool
    in_love: bool


@record
class Breeding(Record):
    """An animal's timers. The deadlines are values of `Header.tick`, so nothing counts down."""

    ready_at: I64  # when a baby grows up, or a parent may breed again
    love_ends_at: I64
    fed_by: int  # a player's entity id
    courting_ticks: int


@record
class Footprint(Record):
    """The columns that an entity last stood in. Their blocks are read again only after a change."""

    changes: int  # Header.block_changes at that time, plus one
    x: int
    z: int
    y: I16
    size_x: U8
    size_z: U8


@record
class Entity(Record):
    """The fields that every tick reads come first, so that an idle mob touches only four cache lines."""

    id: int  # 0 if this entry is unused
    type: I16
    player: I16  # its index in Header.players plus one, or 0 if it is no player's body
    living: bool
    on_ground: bool
    hit_wall: bool
    crouching: bool
    touching: U16  # the flags of the cells that it is in
    jump_delay: U8
    hurt_cooldown: U8
    age: int
    breath_used: I16
    fire_ticks: I16
    x: float
    y: float
    z: float
    width: float
    health: float
    vx: float
    vy: float
    vz: float
    height: float
    water_depth: float  # over its feet
    lava_depth: float
    footprint: Footprint
    mind: MobBrain  # of a projectile, `attacker` is who threw it
    effect_levels: Annotated[list[U8], MAX_EFFECTS]  # by the game's effect ids, counted from 1; 0 without
    plain_footprint: bool  # the footprint is flat ground with nothing in the way
    on_the_flat: bool  # on flat ground at the start of this tick: see physics/flat_ground.py
    pickup_delay: I16
    hunger: U8  # how far its food is below 20
    food_timer: U8
    invulnerable: bool
    mindless: bool  # the game's NoAI
    keys: MovementInput
    fall_distance: float
    job: LongAction
    eye_height: float
    yaw: float
    pitch: float
    stack: Stack  # of a dropped item, or of an arrow that can be picked up
    saturation: float
    exhaustion: float
    last_damage: float
    dose: EffectInstance  # of what it is eating; or what a thrown potion gives
    inventory: int  # an index into World.containers, or NONE
    route: NavigationPath
    effect_ticks: Annotated[list[int], MAX_EFFECTS]  # -1 is infinite
    breeding: Breeding
    critical: bool  # an arrow from a fully drawn bow
    padding: Annotated[list[U8], 7]  # to whole cache lines of 64 bytes


@record
class Player(Record):
    """A task's agent or a server's player. Its body is an entity, which need not have a player's shape."""

    used: bool
    mode: U8
    acting: bool  # it waits for the end of an action, so the AI of a mob's body keeps out of it
    dead: bool  # and has dropped its items
    entity: int  # an index into World.entities
    has_spawn: bool  # of its own
    has_client: bool  # a game client moves its body: see physics/client_movement.py
    spawn: Annotated[list[int], 3]


@record
class Event(Record):
    kind: U8
    subject: I16
    actor: int  # the id of who did it, or 0
    victim: int  # an entity's id; or where in `World.blocks` a block was placed
    noticed: bool  # data packs have handled it; it stays in the log for other readers


@record
class Area(Record):
    """A box of cells, by its lowest corner."""

    x: int
    y: int
    z: int
    size_x: int
    size_y: int
    size_z: int


@record
class ScheduledTick(Record):
    """A scheduled block tick: a cell that is due to flow, fall or burn out."""

    x: int
    y: int
    z: int
    wait: int


@record
class WorldRules(Record):
    """The game rules, and the settings of the tick. `level.world_rules` has the defaults."""

    daylight_cycle: bool
    weather_cycle: bool
    spawning: bool  # of monsters, in the dark
    hunger: bool  # players need food, and heal by it
    agent_ai: bool  # an agent that is a mob runs its mob AI between actions
    pickup_on_touch: bool
    spill_shulker_boxes: bool  # like chests, where no Python runs that could pack them
    keep_inventory: bool
    mob_griefing: bool
    tile_drops: bool
    mob_loot: bool
    fall_damage: bool
    fire_damage: bool
    drowning_damage: bool
    natural_regeneration: bool
    fire_tick: bool
    water_source_conversion: bool
    lava_source_conversion: bool
    pvp: bool
    random_tick_speed: int
    sleeping_percentage: int
    dig_boost: float  # added to the digging speed of 1


@record
class Limits(Record):
    """How far a world's tables may grow. Memory is taken only for the rows that have been used."""

    entities: int
    containers: int
    updates: int  # a power of two


@record
class TickingSections(Record):
    """The sections of a world that get random ticks: see blocks/ticking_sections.py."""

    last: int  # the section that had the last one
    credit: int  # towards the next one, in 4,096ths
    bits: Annotated[list[I64], SECTIONS_PER_AXIS**3 // 64]


@record
class Header(Record):
    """The clock, the random state, the players, and how much of each table is in use."""

    area: Area
    settings: WorldRules
    tick: I64
    day_time: I64  # 0 is sunrise, and a day has 24,000 ticks
    raining: bool
    thundering: bool
    shulker_boxes_changed: bool  # see storage/shulker_boxes.py
    weather_ticks: int  # until it changes
    random: I64
    block_changes: I64
    last_entity_id: int
    entity_count: int  # the rows in use end here, but have gaps
    live_entities: int  # without the gaps
    first_gap: int  # no row before this one is free
    container_count: int
    event_count: int
    update_count: int
    ticking_count: int  # of the bits that are set in `ticking`
    postponed: Area  # holds the cells whose scheduled ticks found no room
    turn_offset: U16  # from the seed, so that no player is favoured at a given tick
    player_count: int  # with gaps
    players: Annotated[list[Player], MAX_PLAYERS]
    limits: Limits
    spawn: Annotated[list[int], 3]
    land: TerrainInfo
    light_changes: I64  # how often a tick or an action has changed the light that a block gives
    ticking: TickingSections


@record
class Journal(Record):
    """The latest boxes in which blocks have changed, as a ring."""

    count: I64  # ever written
    boxes: Annotated[list[Area], JOURNAL_LENGTH]


@record
class PathNode(Record):
    key: int  # its index in Scratch.node_index
    place: Waypoint
    cost: float
    parent: int
    closed: bool


@record
class HeapEntry(Record):
    priority: F32
    node: int


@record
class Scratch(Record):
    """Working space, since kernels allocate nothing. Nothing in it outlives a call."""

    is_sorted: bool  # see state/entity_index.py
    box_count: int
    boxes: Annotated[list[Bounds], MAX_BOXES]
    mover: Bounds
    node_count: int
    index_mask: int
    nodes: Annotated[list[PathNode], MAX_NODES]
    node_index: Annotated[list[I16], 4 * MAX_NODES]
    queue_length: int
    queue: Annotated[list[HeapEntry], 2 * MAX_NODES]
    matched: Annotated[list[bool], 512]  # for shapeless recipes, by subset of the ingredients
    place: Waypoint
    surroundings: Annotated[list[I64], 9]  # see pathfinding/moves.py
    stack: Stack
    result: Stack
    allotted: Annotated[list[U8], SLOTS]  # how many of each slot a recipe takes
    unopened: Container  # a stand-in for a block's container that does not exist yet
    nearest: Annotated[list[HeapEntry], 16]
    filled_count: int
    filled: Annotated[list[Stack], SLOTS]
    blasted: Annotated[list[bool], 32 * 32 * 32]  # the cells that an explosion destroys
    terrain: TerrainScratch
    light_queue: Annotated[list[I16], 16**3]  # see blocks/light.py
    light_distances: Annotated[list[U8], 16**3]
    widest: float  # of the sorted entities
    column_starts: Annotated[list[int], SORTED_COLUMNS + 2]
    by_column: Annotated[list[int], MAX_ENTITIES + SPARE_ENTITIES]


@record
class World(Record):
    """All that a kernel needs, behind one pointer. A batch of worlds is a list of these."""

    blocks: Annotated[list[U16], POINTER]  # in the order x, z, y, so that a column is contiguous
    entities: Annotated[list[Entity], POINTER]
    containers: Annotated[list[Container], POINTER]
    events: Annotated[list[Event], POINTER]
    tables: Annotated[Tables, POINTER]
    scratch: Annotated[Scratch, POINTER]
    palette_ids: Annotated[list[U8], POINTER]  # in place of `blocks`: see blocks/palette.py
    has_palette_ids: bool  # they have memory of their own, as in a batch
    is_paletted: bool  # they are what counts now, and not `blocks`
    resting: RestingEntities
    grid: EntityGrid
    palette: Palette
    header: Header
    updates: Annotated[list[ScheduledTick], POINTER]
    update_buckets: Annotated[list[int], POINTER]  # with the next, a hash table: see blocks/tick_queue.py
    update_links: Annotated[list[int], POINTER]
    has_journal: bool
    journal: Annotated[Journal, POINTER]
