"""Finds entities in the running game that a player would not want to lose, such as pets and villagers."""

from collections import Counter

from gymcraft.assistant.job import Job
from gymcraft.remote.folder.player_files import player_files
from gymcraft.remote.interfaces import CommandRunner
from gymcraft.remote.world.entities import entities_of

_SHORTCUT_MARGIN = 70  # bytes, for the rest of its command
_IS_ALIVE = "data entity @s HurtTime"
_TRANSIENT = """
player item experience_orb arrow spectral_arrow snowball egg firework_rocket area_effect_cloud falling_block
tnt lightning_bolt fishing_bobber evoker_fangs eye_of_ender
"""


# An entity gets the first kind with a test that it passes. NBT keys differ by version, so all are tried.
_KINDS = {
    "villager": ["entity @s[type=villager]", "entity @s[type=zombie_villager,nbt={Offers:{}}]"],
    "trident": ["entity @s[type=trident]"],
    "projectile": ["data entity @s HasBeenShot"],  # it has an Owner, but is no pet
    "pet": [
        "data entity @s Owner",
        "data entity @s {Tame:1b}",
        "data entity @s Trusted[0]",
        "data entity @s {Trusting:1b}",
        "data entity @s {FromBucket:1b}",
        "entity @s[type=allay]",
    ],
    "golem": [
        "data entity @s {PlayerCreated:1b}",
        "entity @s[type=snow_golem]",
        "data entity @s weather_state",
    ],
    "armor_stand": ["entity @s[type=armor_stand]"],
    "item_frame": ["entity @s[type=item_frame]", "entity @s[type=glow_item_frame]"],
    "painting": ["entity @s[type=painting]"],
    "named": ["data entity @s CustomName"],
    "leashed": ["data entity @s Leash", "data entity @s leash"],
    "saddled": ["data entity @s {Saddle:1b}", "data entity @s SaddleItem", "data entity @s equipment.saddle"],
    # What a mob has picked up or was given always drops, and the game notes that as a chance of 2.
    "carrier": [
        "data entity @s {HandDropChances:[2f]}",
        "data entity @s {ArmorDropChances:[2f]}",
        "data entity @s drop_chances",
    ],
}
_FARM_ANIMALS = """
bee camel chicken cow donkey goat horse llama mooshroom mule pig rabbit sheep sniffer strider turtle
"""
_NOT_OF_MOBS = ("trident", "projectile", "item_frame", "painting")
_PETS = {"Wolf": "tamed_wolf", "Cat": "tamed_cat"}
_VEHICLES = {"Boat": "boat", "Raft": "boat", "Minecart": "minecart"}


def find_belongings(job: Job, clauses: str, *, items: bool = False) -> list[str]:
    """Describes the entities that these `execute` clauses select, as in "2 villagers".

    Players and wild mobs do not count, and dropped items only with `items`. Raises `GymCraftError` if the
    game cannot be asked.
    """
    commands = job.game.commands
    counts = Counter(_kinds_of(commands, clauses))
    if items:
        counts["item"] = len(entities_of(commands, f"{clauses} if entity @s[type=item]"))
    return [
        job.phrase(f"one_{kind}" if count == 1 else f"many_{kind}", count=count)
        for kind, count in counts.items()
        if count and kind != "projectile"
    ]


def find_farm_animals(job: Job, clauses: str) -> list[str]:
    """Counts all farm animals, since bred ones cannot be told from wild ones."""
    if count := len(entities_of(job.game.commands, f"{clauses} unless {_is_none_of(_FARM_ANIMALS)}")):
        return [job.phrase("one_farm_animal" if count == 1 else "many_farm_animal", count=count)]
    return []


def has_other_players(job: Job, player: str) -> bool | None:
    """Whether anybody else is online or has a file in the world. None if the files cannot be seen."""
    online, folder = job.game.world.players(), job.game.folder
    if online.keys() - {player}:
        return True
    if not folder:
        return None
    known = {path.stem for path in player_files(folder, job.game.dialect)}
    return len(known | set(online.values())) > 1


def _kinds_of(commands: CommandRunner, clauses: str) -> list[str]:
    def passing(tests: str) -> list[str]:
        return [each.uuid for each in entities_of(commands, f"{clauses} {tests}") if each.uuid in names]

    names = {
        each.uuid: each.shown for each in entities_of(commands, f"{clauses} if {_is_none_of(_TRANSIENT)}")
    }
    is_wild = _test_of_wild_mobs()
    if names and len(f"{clauses} {is_wild}".encode()) <= commands.max_length - _SHORTCUT_MARGIN:
        for uuid in passing(is_wild):
            names.pop(uuid, "")
    kinds = []
    for kind, tests in _KINDS.items():
        for test in tests:
            for uuid in passing(f"if {test}") if names else []:
                if (name := names.pop(uuid, None)) is not None:
                    kinds.append(_PETS.get(name, kind) if kind == "pet" else kind)
    # Whatever else lasts and is not alive was put there: vehicles, displays and mods' machines.
    for uuid in dict.fromkeys(passing(f"unless {_IS_ALIVE}") if names else []):
        kinds.append(next((_VEHICLES[word] for word in names[uuid].split() if word in _VEHICLES), "placed"))
    return kinds


def _test_of_wild_mobs() -> str:
    tests = (test for kind, tests in _KINDS.items() if kind not in _NOT_OF_MOBS for test in tests)
    return " ".join([f"if {_IS_ALIVE}", *(f"unless {test}" for test in tests)])


def _is_none_of(types: str) -> str:
    return "entity @s[{}]".format(",".join(f"type=!{each}" for each in types.split()))
