"""The row types and flags of the kernels' lookup tables. Sizes leave room for data packs and mods."""

from typing import Annotated

from gymcraft.jit.structs import F32, I16, U8, U16, Record, record

MAX_STATES = 32768
MAX_BLOCKS = 2048
MAX_ITEMS = 2048

PLAIN_FRICTION = 0.6

AIR = 0
BORDER = MAX_STATES - 1  # the invisible wall around the world

# Block state flags, the bits of Tables.flags.
SOLID = 1  # has a collision shape
CUBE = 2  # and that shape is the whole cell
WATER = 4  # also when waterlogged
LAVA = 8
CLIMBABLE = 16
REPLACEABLE = 32
DANGEROUS = 64  # paths keep out of it, and off it
COBWEB = 128
EMPTY = 256  # air or a bare fluid: nothing to dig
BOUNCY = 512
FALLS = 1024
NEEDS_FLOOR = 2048
FIRE = 4096
PRICKLY = 8192  # hurts on contact
SHADE = 16384  # blocks sky light
SPECIAL = 32768  # affects movement differently from both air and stone
HAZARDS = WATER | LAVA | FIRE | PRICKLY

# Kinds of container.
STORAGE, FURNACE, BLAST_FURNACE, SMOKER = range(4)
CHEST_SLOTS = 27

# What right-clicking a block opens. A chest stays shut under a block.
NO_MENU, WORKSTATION, BOX, CHEST = range(4)

# What right-clicking with an item does.
NO_USE, EAT, THROW, SCOOP, POUR, IGNITE, PLACE, HOLD, TILL, FERTILIZE, EQUIP, BOW, SHIELD = range(13)

# Blocks with a behaviour of their own, the values of BlockRow.kind.
PLAIN, CROP, SAPLING, FARMLAND, LEAVES, LOG, GRASS_BLOCK, BED = range(8)
# What plants grow on, as bits of BlockRow.soil and BlockRow.needs_soil.
CROP_SOIL, TREE_SOIL = 1, 2
CROWN_LAYERS = 7

# Kinds of mob AI, the values of EntityRow.mind.
PASSIVE, HOSTILE, ZOMBIE, SKELETON, CREEPER, SPIDER, VILLAGER, GOLEM, WARDEN, PLAYER = range(10)

# Directions and their steps. Opposites differ in the lowest bit.
DOWN, UP, NORTH, SOUTH, WEST, EAST = range(6)
STEP_X = (0, 0, 0, 0, -1, 1)
STEP_Y = (-1, 1, 0, 0, 0, 0)
STEP_Z = (0, 0, -1, 1, 0, 0)
NO_DIRECTION = 6

# Families of blocks that connect to their neighbours, as bits of BlockRow.family and BlockRow.joins.
WOODEN_FENCE, BRICK_FENCE, PANE, WALL, GATE, FULL_BLOCK = 1, 2, 4, 8, 16, 32


@record
class Bounds(Record):
    low: Annotated[list[float], 3]
    high: Annotated[list[float], 3]


@record
class RowRange(Record):
    """Rows `start` to `stop` of another table."""

    start: int
    stop: int


@record
class StateRow(Record):
    block: I16
    shape: I16
    loot: Annotated[list[I16], 3]  # rows of Tables.loot: in general, with shears, with a pickaxe
    fluid_ninths: U8  # how high its fluid stands
    other_half: U8  # the direction of the rest of a door, bed or tall plant
    light: U8
    partner: I16  # the state of that other half, if this is the first; or 0
    toggled: I16  # the same block opened or shut, lit or gone out; or 0
    persistent: I16  # of leaves that can decay, the state that a player places; or 0
    age: U8  # a crop's age, a sapling's stage, farmland's moisture, or the distance from leaves to a log
    ticks_randomly: bool


@record
class BlockRow(Record):
    hardness: float
    blast_resistance: float
    friction: float
    speed_factor: float
    jump_factor: float
    fall_factor: float  # multiplies fall damage
    cushion: float  # the fraction of a fall's height that does not count
    first_state: int
    item: I16
    leaves: I16  # the item left in the hand that placed it
    melts: bool
    opaque: bool  # and a full cube
    opens: bool  # by hand
    container: U8
    slots: U8  # 0 if it holds no items
    keeps_items: bool  # when it is broken: a shulker box
    menu: U8
    family: U8
    joins: U8
    side_values: U8  # a fence's side is true or false; a wall's is none, low or tall
    side_strides: Annotated[list[I16], 6]  # the difference in state id between a side's values
    kind: U8
    max_age: U8
    age_stride: U8  # the difference in state id between two ages
    soil: U8  # what grows on it
    needs_soil: U8
    keeps_farmland: bool  # the farmland under it does not turn to dirt
    tree: U8  # a sapling's row of Tables.trees; 0 if it never grows
    tilled: I16  # the state that a hoe makes of it, or 0


@record
class TreeRow(Record):
    log: I16  # block states
    leaves: I16
    least_height: U8  # of the trunk
    most_height: U8
    layers: U8
    radii: Annotated[list[U8], CROWN_LAYERS]  # of the crown, from the layer above the trunk down


@record
class EffectInstance(Record):
    """A status effect to be given; none at level 0."""

    effect: U8
    level: U8
    ticks: int


@record
class ItemRow(Record):
    stack_size: I16
    durability: I16
    remainder: I16
    tool: U8  # a row of Tables.tools; 0 is the bare hand
    wear_per_block: U8
    worn_in: U8  # the equipment slot that takes it, or 0
    loot_kind: U8  # an index of StateRow.loot
    wear_per_hit: U8
    use: U8
    tempts: U8  # bits of EntityRow.appetite
    makes: Annotated[list[I16], 4]  # the state that it places, by the way one faces; or the entity thrown
    cooked: Annotated[list[I16], 4]  # what each kind of furnace makes of it
    fuel_ticks: I16
    fuel_rank: U8  # automatic refuelling burns the highest rank first, and never rank 0
    nutrition: U8
    eat_ticks: U8
    always_edible: bool
    holds_items: bool  # a shulker box
    is_arrow: bool
    leftover: I16  # of eating or pouring it
    effect: EffectInstance  # of eating it
    saturation: F32
    attack_damage: F32
    armor: F32
    toughness: F32
    knockback_resistance: F32


@record
class ToolRow(Record):
    speed: Annotated[list[F32], MAX_BLOCKS]
    harvests: Annotated[list[bool], MAX_BLOCKS]


@record
class LootOutcomeRow(Record):
    """One outcome of a roll of loot. It happens when the roll lies between `low` and `high`."""

    low: float
    high: float
    item: I16
    count: I16
    new_roll: bool


@record
class RecipeRow(Record):
    ingredients: Annotated[list[I16], 9]  # rows of Tables.ingredients; 0 takes only an empty cell
    filled: U8
    width: U8  # 0 if shapeless
    height: U8
    result: I16
    count: I16


@record
class IngredientRow(Record):
    bits: Annotated[list[U8], MAX_ITEMS // 8]


@record
class EntityRow(Record):
    width: float
    height: float
    eye_height: float
    max_health: float
    speed: float  # acceleration on plain ground
    step_height: float
    follow_range: float
    armor: float
    attack_damage: float
    attack_knockback: float
    knockback_resistance: float
    living: bool
    mind: U8
    appetite: U8  # one bit, set in ItemRow.tempts of the foods that it follows
    monster: bool
    undead: bool
    burns_by_day: bool
    fire_immune: bool
    fall_immune: bool
    breathes_water: bool
    loot: Annotated[list[I16], 8]  # rows of Tables.loot: 1 if it dies burning, + 2 by a player, + 4 sheared


@record
class KnownIds(Record):
    """The ids of the few blocks, items and entity types that kernels refer to by name."""

    lava: int  # block states
    fire: int
    stone: int
    cobblestone: int
    obsidian: int
    iron_block: int
    tnt: int
    crafting_table: int
    dirt: int
    short_grass: int
    carved_pumpkin: int  # blocks
    jack_o_lantern: int
    beetroots: int
    bucket: int  # items
    water_bucket: int
    lava_bucket: int
    milk_bucket: int
    iron_ingot: int
    shears: int
    white_wool: int
    egg: int
    arrow: int  # entity types
    ender_pearl: int
    potion: int
    primed_tnt: int
    lightning_bolt: int
    iron_golem: int
    cow: int
    sheep: int
    chicken: int
    night_monsters: Annotated[list[int], 4]


@record
class Tables(Record):
    flags: Annotated[list[U16], MAX_STATES]
    states: Annotated[list[StateRow], MAX_STATES]
    blocks: Annotated[list[BlockRow], MAX_BLOCKS]
    shapes: Annotated[list[RowRange], 1024]
    boxes: Annotated[list[Bounds], 4096]
    items: Annotated[list[ItemRow], MAX_ITEMS]
    tools: Annotated[list[ToolRow], 40]
    loot: Annotated[list[RowRange], 2048]
    outcomes: Annotated[list[LootOutcomeRow], 4096]
    recipes: Annotated[list[RecipeRow], 2048]
    ingredients: Annotated[list[IngredientRow], 1024]
    entities: Annotated[list[EntityRow], 256]
    trees: Annotated[list[TreeRow], 8]
    ids: KnownIds
    recipe_count: int
    water: int  # the state of a water source
    item_type: int  # the entity type of a dropped item
