"""A player's inventory and state, read key by key because the whole NBT includes the recipe book."""

from typing import Any, NamedTuple

from gymcraft.remote.game import RemoteGame
from gymcraft.remote.world.items import StackInfo, slots_of, stack_of
from gymcraft.remote.world.labels import compounds, nbt_at, short
from gymcraft.rules.words import ids_of

_MODES = ("survival", "creative", "adventure", "spectator")
WORN_SLOTS = {"head": 103, "chest": 102, "legs": 101, "feet": 100, "offhand": -106}  # before 1.21.5
_TICKS_A_SECOND = 20


class PlayerPose(NamedTuple):
    name: str
    eye_height: float


_STANDING = PlayerPose("standing", 1.62)
_LOW_POSES = (PlayerPose("sneaking", 1.27), PlayerPose("swimming, crawling or gliding", 0.4))


class PlayerCondition(NamedTuple):
    mode: str
    is_flying: bool
    health: float
    food: int
    level: int
    effects: list[str]


class PlayerInventory(NamedTuple):
    slots: dict[int, StackInfo]  # 0 to 8 are the hotbar
    worn: dict[str, StackInfo]  # with the off hand
    selected: int


def condition_of(game: RemoteGame, player: str) -> PlayerCondition:
    def read(path: str) -> Any:
        return game.world.data(f"entity {player}", path)

    return PlayerCondition(
        _MODES[read("playerGameType")],
        bool(read("abilities.flying")),
        float(read("Health")),
        int(read("foodLevel")),
        int(read("XpLevel")),
        [_effect(each) for each in compounds(read(game.dialect.effects_key))],
    )


def inventory_of(game: RemoteGame, player: str) -> PlayerInventory:
    holder = f"entity {player}"
    slots = slots_of(game.world.data(holder, "Inventory"))
    if game.dialect.equipment_key:
        equipment = game.world.data(holder, "equipment")
        worn = {place: stack for place in WORN_SLOTS if (stack := stack_of(nbt_at(equipment, place)))}
    else:
        worn = {place: slots.pop(slot) for place, slot in WORN_SLOTS.items() if slot in slots}
    return PlayerInventory(slots, worn, int(game.world.data(holder, "SelectedItemSlot")))


def ender_chest_of(game: RemoteGame, player: str) -> dict[int, StackInfo]:
    return slots_of(game.world.data(f"entity {player}", "EnderItems"))


def pose_of(game: RemoteGame, player: str) -> PlayerPose:
    """NBT has no pose, but every version can measure the distance from the eyes to the feet."""
    pose, eyes = _STANDING, f"execute as {player} at @s anchored eyes positioned ^ ^ ^"
    for lower in _LOW_POSES:
        reply = game.commands.query(f"{eyes} if entity @s[distance=..{lower.eye_height + 0.1:.2f}]")
        if "Test passed" not in reply:
            break
        pose = lower
    return pose


def _effect(data: dict[str, Any]) -> str:
    """Before 1.20.2 the keys have capitals, and the id is a number that counts from 1."""
    data = {key.lower(): value for key, value in data.items()}
    name = data.get("forge:id", data.get("id"))
    if isinstance(name, int):
        name = dict(enumerate(ids_of("mob_effect"), 1)).get(name, f"effect_{name:d}")
    ticks = data.get("duration", 0)
    time = "endless" if ticks < 0 else f"{ticks // _TICKS_A_SECOND} s"
    return f"{short(name)} {data.get('amplifier', 0) % 256 + 1} ({time})"
