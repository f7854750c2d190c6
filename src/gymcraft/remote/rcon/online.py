"""Who is online, by names that are safe in a command."""

import re
from collections import Counter

from gymcraft.remote.rcon.whole_data import Ask
from gymcraft.remote.world.entities import uuid_from_ints
from gymcraft.util.errors import GymCraftError

NAME = re.compile(r"\.?[A-Za-z0-9_]{1,16}")  # Floodgate puts a dot before a Bedrock player's

_ENTRY = r"(\S+) \(([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\)"
_LIST = re.compile(rf"There are (\d+) of a max of \d+ players online: ?((?:{_ENTRY}(?:, )?)*)")
_EVERYBODY = "execute as @a run data get entity @s UUID"
_UUID = re.compile(r"(.*?) has the following entity data: \[I; ?(-?\d+), ?(-?\d+), ?(-?\d+), ?(-?\d+)\]")


def online(ask: Ask) -> dict[str, str]:
    """A command takes a name in any letter case, so two that differ only in that are both left out."""
    reply = ask("list uuids", lambda reply: _is_complete(reply) or reply.endswith("..."))
    if not (found := _LIST.search(reply)):
        raise GymCraftError(f"the server did not list its players: {reply!r:.100}")
    entries = re.findall(_ENTRY, found[2])
    if not _is_complete(reply):
        entries += _unlisted_players(ask, {each for _, each in entries})
    counts = Counter(name.lower() for name, _ in entries)
    return {name: each for name, each in entries if NAME.fullmatch(name) and counts[name.lower()] == 1}


def display_names(ask: Ask) -> dict[str, str]:
    """By UUID. A UUID that comes twice is left out, since a name has imitated the reply."""
    entries = _uuids(ask, _EVERYBODY)
    counts = Counter(each for _, each in entries)
    return {each: shown for shown, each in entries if counts[each] == 1}


def _is_complete(reply: str) -> bool:
    found = _LIST.search(reply)
    return bool(found and len(re.findall(_ENTRY, found[2])) == int(found[1]))


def _unlisted_players(ask: Ask, listed: set[str]) -> list[tuple[str, str]]:
    """Finds the players that Paper omits after five. Display names have titles, so each word is tested."""
    entries = []
    for shown, wanted in _uuids(ask, _EVERYBODY):
        for name in [] if wanted in listed else reversed(NAME.findall(shown)):
            if [each for _, each in _uuids(ask, f"data get entity {name[:16]} UUID")] == [wanted]:
                entries.append((name[:16], wanted))
                break
    return entries


def _uuids(ask: Ask, command: str) -> list[tuple[str, str]]:
    rows = _UUID.findall(ask(command, bool))
    return [(re.sub("§.", "", shown), uuid_from_ints(parts)) for shown, *parts in rows]
