"""The data model of the rules: blocks, items, tools, food, recipes, loot and mobs, linked by numeric id."""

from typing import Literal, NamedTuple

# The lowest x, y and z, then the highest, relative to the cell's corner.
ShapeBox = tuple[float, float, float, float, float, float]
EquipmentSlot = Literal["feet", "legs", "chest", "head", "offhand", "body", "saddle"]
RecipeKind = Literal[
    "shaped", "shapeless", "smelting", "blasting", "smoking", "campfire", "stonecutting", "smithing"
]


class LootOutcome(NamedTuple):
    item: int
    amount: int
    chance: float


class LootRoll(NamedTuple):
    """One roll of loot. At most one outcome happens; if the chances sum to under 1, none may."""

    outcomes: tuple[LootOutcome, ...]
    properties: tuple[tuple[str, str], ...] = ()  # only for block states with these values
    shears: bool | None = None  # only with shears, or only without
    burning: bool | None = None  # only for a mob that dies on fire, or only for one that does not
    by_player: bool = False  # only for a mob that a player killed
    pickaxe: bool = False  # only with a pickaxe


class Block(NamedTuple):
    id: int
    name: str  # "minecraft:stone"
    title: str  # "Stone"
    first_state: int
    default_state: int
    properties: tuple[tuple[str, tuple[str, ...]], ...]  # states count through these, the last one fastest
    shapes: tuple[int, ...]  # into Rules.shapes: one for each state, or a single one for all
    hardness: float  # negative if unbreakable
    blast_resistance: float
    needs_tool: bool  # drops nothing, and breaks slowly, without a tool that harvests it
    item: int  # the item that places it, or 0
    friction: float
    speed_factor: float
    jump_factor: float
    light: tuple[int, ...]  # emitted: one for each state, or a single one for all
    opacity: int  # light levels that it takes away, 0 to 15
    drops: tuple[LootRoll, ...]


class ToolRule(NamedTuple):
    """Of a tool's rules that name a block, the first with a speed and the first with `harvests` count."""

    blocks: tuple[int, ...]
    speed: float | None
    harvests: bool | None


class ToolProperties(NamedTuple):
    rules: tuple[ToolRule, ...]
    wear_per_block: int
    wear_per_hit: int


class Food(NamedTuple):
    nutrition: int
    saturation: float
    ticks: int
    always_edible: bool
    leftover: int  # the bowl or bottle, or 0


class Item(NamedTuple):
    id: int  # 0 is air, which means no item
    name: str
    title: str
    stack_size: int
    durability: int  # 0 if it does not wear
    remainder: int  # what crafting leaves of it, such as the bucket, or 0
    tool: ToolProperties | None
    food: Food | None
    slot: EquipmentSlot | None
    fuel_ticks: int
    attack_damage: float  # added to the holder's own
    armor: float
    toughness: float
    knockback_resistance: float


class Recipe(NamedTuple):
    kind: RecipeKind
    ingredients: tuple[tuple[int, ...], ...]  # the items each takes; row by row if shaped, () for a gap
    result: int
    amount: int
    width: int = 0  # of a shaped recipe
    ticks: int = 0  # of cooking


class EntityType(NamedTuple):
    id: int
    name: str
    title: str
    category: str  # a mob's spawn category, such as "monster" or "creature"; "misc" for the rest
    living: bool
    width: float
    height: float
    eye_height: float
    max_health: float
    armor: float
    attack_damage: float
    attack_knockback: float
    knockback_resistance: float
    speed: float
    follow_range: float
    step_height: float
    fire_immune: bool
    drops: tuple[LootRoll, ...]
