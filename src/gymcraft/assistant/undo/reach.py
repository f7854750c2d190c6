"""Which columns of the world a command can change."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from gymcraft._errors import BadInputError
from gymcraft.assistant.job import Job
from gymcraft.assistant.undo.history import Area
from gymcraft.assistant.undo.spots import Spot, spots_of
from gymcraft.formats.commands.source import Location
from gymcraft.formats.commands.syntax import Command
from gymcraft.formats.save import MAX_CHUNKS
from gymcraft.rules.ids import full

MARGIN = 3  # for neighbours that break or change shape, and for a player who takes a step meanwhile

# Where the position is among the words after `place`.
_PLACED_AT = {"feature": 2, "structure": 2, "template": 2, "jigsaw": 4}


class Chain(NamedTuple):
    clauses: list[list[str]]
    command: list[str]


class Reach(NamedTuple):
    dimension: str
    aim: Area  # the columns that the command names
    margin: int

    @property
    def area(self) -> Area:
        west, north, east, south = self.aim
        return west - self.margin, north - self.margin, east + self.margin, south + self.margin


def block_command(command: Command) -> Chain | None:
    clauses, words = [each.words for each in command.clauses], command.words
    name = words[0].removeprefix("minecraft:") if words else ""
    return Chain(clauses, [name, *words[1:]]) if name in ("setblock", "fill", "clone", "place") else None


def reaches_of(job: Job, chain: Chain, player: str, stand: Location | None) -> list[Reach]:
    """Raises `BadInputError`, with the reason, where they cannot be known."""
    radius = job.settings.undo.structure_radius
    spots = spots_of(job.game, chain.clauses, player, stand)
    reaches = [each for spot in spots for each in _reaches(spot, chain.command, radius)]
    if not all(each.dimension for each in reaches):
        raise BadInputError("its dimension cannot be known beforehand; name it with `execute in`")
    if sum(len(xs) * len(zs) for xs, zs in (_spans(each.area) for each in set(reaches))) > MAX_CHUNKS:
        raise BadInputError(f"it reaches over {MAX_CHUNKS} chunks")
    return reaches


def leftovers(chain: Chain) -> list[str]:
    """What else it does, which stays, as names of phrases."""
    name, *words = chain.command
    firsts = {clause[0] for clause in chain.clauses}
    found = {
        "stay_entities": name == "place" or "summon" in firsts,
        "stay_drops": name in ("setblock", "fill") and words[-1:] == ["destroy"],
        "stay_result": "store" in firsts,
        "stay_function": any(each[1:2] == ["function"] for each in chain.clauses),
    }
    return [what for what, happens in found.items() if happens]


def chunks_of(area: Area) -> set[tuple[int, int]]:
    return set(product(*_spans(area)))


def covers(outer: Area, inner: Area) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and inner[2] <= outer[2] and inner[3] <= outer[3]


def _spans(area: Area) -> tuple[range, range]:
    west, north, east, south = area
    return range(west >> 4, (east >> 4) + 1), range(north >> 4, (south >> 4) + 1)


def _reaches(spot: Spot, command: list[str], radius: int) -> Iterator[Reach]:
    match command:
        case ["setblock", *words]:
            yield Reach(spot.dimension, _between(spot, words[:3], words[:3]), MARGIN)
        case ["fill", *words]:
            yield Reach(spot.dimension, _between(spot, words[:3], words[3:6]), MARGIN)
        case ["clone", *words]:
            yield from _cloned(spot, words)
        case ["place", *words] if words and words[0] in _PLACED_AT:
            at = words[_PLACED_AT[words[0]] :][:3] or ["~"] * 3
            yield Reach(spot.dimension, _between(spot, at, at), radius)
        case _:
            raise BadInputError("this form of place is unknown")


def _cloned(spot: Spot, words: list[str]) -> Iterator[Reach]:
    source, words = _dimension(spot, "from", words)
    west, north, east, south = taken = _between(spot, words[:3], words[3:6])
    target, words = _dimension(spot, "to", words[6:])
    x, z = _column(spot, words[:3])
    yield Reach(target, (x, z, x + east - west, z + south - north), MARGIN)
    if words[-1] == "move":
        yield Reach(source, taken, MARGIN)


def _dimension(spot: Spot, keyword: str, words: list[str]) -> tuple[str, list[str]]:
    return (full(words[1]), words[2:]) if words[1:] and words[0] == keyword else (spot.dimension, words)


def _between(spot: Spot, first: list[str], second: list[str]) -> Area:
    (west, east), (north, south) = map(sorted, zip(_column(spot, first), _column(spot, second), strict=True))
    return west, north, east, south


def _column(spot: Spot, words: list[str]) -> tuple[int, int]:
    x, _, z = spot.point(words)
    if math.isnan(x + z):
        raise BadInputError("its place cannot be known beforehand; give absolute coordinates")
    return math.floor(x), math.floor(z)
