"""What the world does to blocks by itself, which is nobody's work and must not keep undo from them."""

import re
from collections import Counter
from typing import Any, NamedTuple

from gymcraft.formats.cuts import BlockState

# What growth, weather, neighbours, redstone and passing villagers change.
_DRIFTING_PROPERTIES = """
age attached berries bottom distance down east enabled hatch honey_level in_wall leaves level lit
moisture north occupied open power powered sculk_sensor_phase shape snowy south stage thickness tilt
triggered up waterlogged west
"""
_DRIFTING_KEYS = """
Bees BurnTime CookTime CookTimeTotal CookingTimes Delay FlowerPos LastExecution LastOutput Levels
LootTableSeed OutputSignal RecipesUsed SpawnData SpawnPotentials SuccessCount TransferCooldown bees
cooking_time_spent cooking_total_time flower_pos keepPacked last_vibration_frequency listener
lit_time_remaining lit_total_time ticks_since_song_started
"""
_PROPERTIES, _KEYS = frozenset(_DRIFTING_PROPERTIES.split()), frozenset(_DRIFTING_KEYS.split())
_SOILS = ("dirt", "grass_block", "mycelium", "farmland")
_TILLED = "minecraft:farmland"
_GAPS = ("air", "cave_air", "void_air", "water", "bubble_column", "fire", "snow")
_AGEING = re.compile(
    r"^(?:exposed_|weathered_|oxidized_|dead_|attached_)|(?:_powder|_plant|(?<=copper)_block)$"
)
_FALLING = re.compile(r"minecraft:(?:(?:red_)?sand|gravel|\w+_concrete_powder|(?:\w+_)?anvil|dragon_egg)")
_STANDING = re.compile(
    r"""minecraft:(?:\w+_)?(?:
    sugar_cane|cactus|bamboo|kelp|plant|scaffolding|door|torch|rail|carpet|plate|wire|repeater|comparator|sign
    |banner|snow|sapling|grass|fern|bush|mushroom|wheat|carrots|potatoes|beetroots|stem|crop|wart|\w*flower
    |dandelion|poppy|orchid|allium|bluet|tulip|daisy|valley|rose|lilac|peony)""",
    re.VERBOSE,
)
_FURNACES = ("minecraft:furnace", "minecraft:blast_furnace", "minecraft:smoker")
_OUTPUT = 2  # a furnace's slot


class Block(NamedTuple):
    state: BlockState
    data: dict[str, Any] | None  # of its block entity


def has_drifted(was: Block, now: Block) -> bool:
    """Whether the one can have become the other with no player's help."""
    if is_gap(now.state) and (is_gap(was.state) or _decays(was.state)):
        return True
    if now.state.name == _TILLED != was.state.name:
        return False
    return (
        _kin(was.state) == _kin(now.state)
        and _has_like_shape(was.state, now.state)
        and _holds_alike(was, now)
    )


def is_gap(state: BlockState) -> bool:
    """Air, or what creeps into it."""
    if state.name == "minecraft:lava":
        return dict(state.properties).get("level", "0") != "0"
    return state.name.removeprefix("minecraft:") in _GAPS


def falls(state: BlockState) -> bool:
    return bool(_FALLING.fullmatch(state.name))


def needs_floor(state: BlockState) -> bool:
    """It breaks, perhaps some ticks after the block under it has gone."""
    return bool(_STANDING.fullmatch(state.name))


def _decays(state: BlockState) -> bool:
    return state.name.endswith("_leaves") and ("persistent", "true") not in state.properties


def _kin(state: BlockState) -> str:
    name = state.name.removeprefix("minecraft:")
    return "dirt" if name in _SOILS else "water" if name == "ice" else _AGEING.sub("", name)


def _has_like_shape(was: BlockState, now: BlockState) -> bool:
    theirs = dict(now.properties)
    return all(key in _PROPERTIES or theirs.get(key, value) == value for key, value in was.properties)


def _holds_alike(was: Block, now: Block) -> bool:
    old, new = ({k: v for k, v in (each.data or {}).items() if k not in _KEYS} for each in (was, now))
    if "LootTable" in old and not new.get("Items"):  # it has been looted, and holds nothing of anybody's
        return True
    if was.state.name in _FURNACES and old.get("Items"):  # players can put nothing into the output
        had, has = _supplies(old.pop("Items")), _supplies(new.pop("Items", []))
        return has <= had and old == new
    return old == new


def _supplies(items: list[dict[str, Any]]) -> Counter[str]:
    """A furnace's input and fuel."""
    supplies: Counter[str] = Counter()
    for item in items:
        if item.get("Slot") != _OUTPUT:
            supplies[item.get("id", "")] += int(item.get("count", item.get("Count", 1)))
    return supplies
