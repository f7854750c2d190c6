"""What commands accept although it has no effect here.

A function that relies on it gets a warning. So does whoever types a rule, an effect or an item component.
"""

import re
from collections.abc import Iterable

from gymcraft.commands.console_state import ConsoleState
from gymcraft.commands.errors import CommandError
from gymcraft.commands.game_rules import SETTINGS
from gymcraft.formats import snbt
from gymcraft.rules.ids import full_name
from gymcraft.util.types import Compound
from gymcraft.world.state.records import Entity

# Each list holds what works here, or only changes how things look in the game.
_RULES = """
announceAdvancements commandModificationBlockLimit logAdminCommands maxCommandChainLength maxCommandForkCount
showDeathMessages doImmediateRespawn commandBlockOutput reducedDebugInfo sendCommandFeedback spawnChunkRadius
"""
_EFFECTS = """
speed slowness strength weakness resistance regeneration poison instant_health instant_damage jump_boost
fire_resistance water_breathing blindness darkness glowing nausea night_vision
"""
_OBJECTS = "item tnt lightning_bolt marker block_display item_display text_display"

# Each list holds what the game acts on, or keeps up to date, and the simulation does not.
_ENTITY_KEYS = """
AbsorptionAmount AngerTime AngryAt ArmorDropChances Attributes Brain CanPickUpLoot DeathLootTable DeathTime
Duration EnderItems ExplosionPower ExplosionRadius FallFlying Fuse HandDropChances HurtByTimestamp InLove
IsBaby Marker NoGravity Offers Owner Passengers PortalCooldown RootVehicle Score Size SleepTimer SleepingX
Team Thrower TicksFrozen VillagerData XpLevel XpP XpTotal attack
attributes fuse ignited inGround interaction leash recipeBook
"""
_ENTITY_KEY_SET = frozenset(_ENTITY_KEYS.split())
_ITEM_COMPONENTS = """
attribute_modifiers block_entity_data block_state can_break can_place_on enchantments entity_data
fire_resistant food max_damage max_stack_size tool unbreakable
"""
_DEFAULT_COMPONENTS = "attribute_modifiers fire_resistant food jukebox_playable rarity tool"
_MACHINES = re.compile(r"minecraft:(\w*command_block|\w*spawner|\w*piston|hopper|dispenser|dropper|observer)")
_LOOKS_UP = re.compile(r'"(selector|score|nbt)\\*"')

_MISSING_SLOTS = (
    "some slots: the ender chest, a task agent's slots 28 to 35, and those of frames, displays and mounts"
)
_CAUSES = {
    "argument.pos.unloaded": "blocks beyond the edge of the world",
    "commands.item.source.no_such_slot": _MISSING_SLOTS,
    "commands.item.target.no_changed.known_item": _MISSING_SLOTS,
}


def check_failure(console: ConsoleState, error: CommandError) -> None:
    """A function hides its failures, including those that the real game would not have."""
    if cause := _CAUSES.get(error.key):
        console.warn_unsupported(cause)


def check_slots(console: ConsoleState, slots: Iterable[int]) -> None:
    if any(200 <= each < 227 for each in slots):
        console.warn_unsupported(_MISSING_SLOTS)


def check_rule(console: ConsoleState, name: str) -> None:
    if name not in SETTINGS and name not in _RULES.split():
        console.report_no_effect(f"the effect of the game rule {name}")


def check_difficulty(console: ConsoleState, name: str) -> None:
    if name in ("easy", "hard"):
        console.report_no_effect(f"the difficulty {name}, which plays as normal")


def check_effect(console: ConsoleState, name: str) -> None:
    if name.removeprefix("minecraft:") not in _EFFECTS.split():
        console.report_no_effect(f"the effect {name}, which is given but does nothing")


def check_block(console: ConsoleState, name: str) -> None:
    if _MACHINES.fullmatch(name):
        console.warn_unsupported(f"the behaviour of {name}, which is placed but does nothing")


def check_entity(console: ConsoleState, entity: Entity) -> None:
    name = console.level.rules.entities[entity.type].name
    if entity.id and not entity.living and name.removeprefix("minecraft:") not in _OBJECTS.split():
        console.warn_unsupported(f"the behaviour of a summoned {name}")
    if entity.mindless:
        console.warn_unsupported("holding a mob with NoAI in mid-air")


def check_entity_keys(console: ConsoleState, keys: Iterable[str]) -> None:
    for key in (each for each in keys if each in _ENTITY_KEY_SET):
        console.warn_unsupported(f"the entity data {key}")


def check_stored_text(console: ConsoleState, data: Compound) -> None:
    """The game fills in the text of a sign or a display when it is written."""
    texts = [data[key] for key in ("text", "front_text", "back_text") if key in data]
    if any(_LOOKS_UP.search(snbt.dump(each)) for each in texts):
        console.warn_unsupported("selectors, scores and NBT in the text of signs and displays")


def check_components(console: ConsoleState, names: Iterable[str]) -> None:
    for name in names:
        if name.removeprefix("minecraft:") in _ITEM_COMPONENTS.split():
            console.report_no_effect(f"the effect of the item component {name}")


def check_items_in(console: ConsoleState, data: object) -> None:
    """Checks the components of each item in an entity's NBT."""
    if isinstance(data, dict) and isinstance(data.get("components"), dict):
        check_components(console, map(full_name, data["components"]))
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            check_items_in(console, each)


def check_component_test(console: ConsoleState, name: str) -> None:
    if name.removeprefix("minecraft:") in _DEFAULT_COMPONENTS.split():
        console.warn_unsupported(f"testing the {name} that an item has by default")
