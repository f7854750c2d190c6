"""The entities around a point. Their data names no type, so each type is guessed and then tested."""

import contextlib
import re
import uuid
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from gymcraft.remote.blocks.cells import BoundingBox
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.interfaces import CommandRunner, WorldReader
from gymcraft.remote.world.items import slots_of, stack_of
from gymcraft.remote.world.labels import component_text, nbt_at, quoted, short
from gymcraft.remote.world.probes import OutOfProbesError, Probe
from gymcraft.rules import vanilla
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.geometry import Point

MOST_LISTED = 200
PLAYER, UNKNOWN = "minecraft:player", "unknown type"
MAY_BE_PLAYER = (PLAYER, UNKNOWN)

# Vanilla glues the messages together, so a name is all that lies between two values.
_NUMBER = r"-?\d{1,10}(?:\.\d+(?:E-\d+|E\d)?d)?"
_VALUE = re.compile(rf" has the following entity data: \[(?:I; )?({_NUMBER}(?:, {_NUMBER})*)\]\n?")
_VERSION_DEPENDENT = re.compile("boat|potion|wind_charge|ominous")  # added or renamed since 1.20.1


class ListedEntity(NamedTuple):
    uuid: str
    shown: str  # the display name
    kind: str = UNKNOWN


class EntityInfo(NamedTuple):
    uuid: str
    kind: str
    position: Point
    is_baby: bool
    notes: list[str]
    outward_notes: list[str]  # without what it holds


class EntitySearch:
    """A sphere. `kind` is an id or a #tag that narrows it."""

    def __init__(self, probe: Probe, centre: Point, radius: float, kind: str = "") -> None:
        self._probe, self._kind = probe, kind
        self._place = "positioned {:.4f} {:.4f} {:.4f}".format(*centre)
        self._options = f"distance=..{radius:.2f},sort=nearest,limit={MOST_LISTED}"

    def positions(self) -> list[Point]:
        rows = (numbers for _, numbers in _parse_lists(self._read("Pos", self._kind)) if len(numbers) == 3)
        return [(x, y, z) for x, y, z in rows]

    def entities(self, most: int = MOST_LISTED) -> list[ListedEntity]:
        """The nearest first."""
        listed = _parse_entities(self._read("UUID", self._kind))[:most]
        if self._kind and not self._kind.startswith("#"):
            return [each._replace(kind=self._kind) for each in listed]
        kinds: dict[str, str] = {}
        tried: set[str] = set()
        unmatched: set[str] = set()  # display names that no guess matched
        with contextlib.suppress(OutOfProbesError):
            for each in (each for each in listed if each.uuid not in kinds and each.shown not in unmatched):
                for guess in (guess for guess in self._guesses(each) if guess not in tried):
                    tried.add(guess)
                    matches = _parse_entities(self._read("UUID", guess, may_be_unknown=True))
                    kinds |= {other.uuid: guess for other in matches}
                    if each.uuid in kinds:
                        break
                else:
                    unmatched.add(each.shown)
        return [each._replace(kind=kinds.get(each.uuid, UNKNOWN)) for each in listed]

    def _guesses(self, entity: ListedEntity) -> Iterator[str]:
        """Cheapest first: its name, its loot table, and then every type that the server cannot rule out."""
        yield from (each.name for each in vanilla().entities if each.title == entity.shown)
        yield from (PLAYER, "minecraft:item")
        # To replace 0 slots changes nothing, but the reply names a mob's loot table.
        reply = self._probe.ask(f"run loot replace entity {entity.uuid} weapon.mainhand 0 kill {entity.uuid}")
        if table := re.search(r"loot table ([a-z0-9_.-]+):entities/([a-z0-9_.-]+)[a-z0-9_./-]*\s*$", reply):
            yield ":".join(table.groups())
        is_named = self._probe.holds(f"if data entity {entity.uuid} CustomName")
        if not is_named and re.fullmatch(r"[A-Za-z ]{1,40}", entity.shown):  # "Oak Boat with Chest"
            words = re.sub(r"(\w+) with (\w+)$", r"\2 \1", entity.shown).lower().split()
            yield "minecraft:" + "_".join(words)
            if {"boat", "raft"} & set(words):  # one type for all woods, before 1.21.2
                yield "minecraft:chest_boat" if "chest" in words else "minecraft:boat"
        if name := self._probe.which("entity @s[type={}]", _non_living_types(), f"as {entity.uuid} "):
            yield name

    def _read(self, path: str, kind: str, may_be_unknown: bool = False) -> str:
        options = f"{self._options},type={kind}" if kind else self._options
        reply = self._probe.ask(f"{self._place} as @e[{options}] run data get entity @s {path}")
        if not may_be_unknown:
            _check_accepted(reply)
        return reply


def selector_in(box: BoundingBox, kind: str, *options: str) -> str:
    """The selector for the entities that touch a box. `kind` is the letter after @."""
    (x, y, z), (dx, dy, dz) = box.low, (each - 1 for each in box.size)
    volume = f"x={x},y={y},z={z},dx={dx},dy={dy},dz={dz}"
    return f"@{kind}[{','.join([volume, *options])}]"


def entities_of(commands: CommandRunner, clauses: str) -> list[ListedEntity]:
    """The entities that the clauses select. Raises `BadInputError` if the server rejects them."""
    reply = commands.query(f"execute {clauses} run data get entity @s UUID")
    _check_accepted(reply)
    return _parse_entities(reply)


def _check_accepted(reply: str) -> None:
    if reply.rstrip().endswith("<--[HERE]"):
        raise BadInputError(f"the server cannot list those: {reply.partition('...')[0].strip():.100}")


def _parse_entities(reply: str) -> list[ListedEntity]:
    rows = _parse_lists(reply)
    return [ListedEntity(uuid_from_ints(numbers), name) for name, numbers in rows if len(numbers) == 4]


def _parse_lists(reply: str) -> Iterator[tuple[str, list[float]]]:
    """Each entity's display name and list of numbers, from the reply to a forked `data get`."""
    parts = _VALUE.split(reply)
    for name, numbers in zip(parts[::2], parts[1::2], strict=False):
        yield name, [float(each.removesuffix("d")) for each in numbers.split(", ")]


def uuid_from_ints(numbers: Iterable[float | str]) -> str:
    """NBT stores a UUID as four signed ints."""
    return str(uuid.UUID(bytes=b"".join((int(each) % 2**32).to_bytes(4) for each in numbers)))


def inspect_entity(world: WorldReader, entity: ListedEntity) -> EntityInfo | None:
    """Reads the entity's data. Returns None if it has gone since it was listed."""
    holder, read = f"entity {entity.uuid}", world.data
    data: dict[str, Any]
    try:
        if entity.kind == PLAYER:
            data = {key: read(holder, key) for key in ("Pos", "Health")} | {"CustomName": [entity.shown]}
        else:
            data = read(holder, "")
    except (LostReplyError, UnreachableError):
        raise
    except GymCraftError:
        return None
    x, y, z = data["Pos"]
    age = data.get("Age")
    is_baby = "Item" not in data and bool(data.get("IsBaby") or (isinstance(age, int) and age < 0))
    name = component_text(data.get("CustomName")) or (entity.shown if entity.kind == UNKNOWN else "")
    first = [f"named {quoted(name)}"] if name else []
    if is_baby:
        first.append("baby")
    notes, outward = (first + _notes(data, with_contents=each) for each in (True, False))
    return EntityInfo(entity.uuid, entity.kind, (x, y, z), is_baby, notes, outward)


def _notes(data: dict[str, Any], *, with_contents: bool) -> list[str]:
    if stack := stack_of(data.get("Item")):  # a dropped item has a Health too
        return [str(stack if with_contents else stack._replace(notes=()))]
    notes = [f"health {data['Health']:.4g}"] if isinstance(data.get("Health"), float) else []
    if profession := nbt_at(data, "VillagerData", "profession"):
        notes.append(f"profession {short(profession)}")
    if with_contents and (slots := slots_of(data.get("Items"))):
        notes.append(f"holds {len(slots)} stack(s)")
    return notes


def _non_living_types() -> list[str]:
    """The types without a loot table that every version has."""
    names = (each.name for each in vanilla().entities if not each.living)
    return [name for name in names if not _VERSION_DEPENDENT.search(name)]
