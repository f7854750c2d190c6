"""Time, weather, difficulty and game rules. Each is asked in a dimension, since Paper keeps them by world."""

import re
import time

from gymcraft.formats import nbt
from gymcraft.formats.commands.source import END, NETHER, OVERWORLD
from gymcraft.remote.dialect import renamed_rules
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.world.labels import nbt_at
from gymcraft.remote.world.probes import Probe
from gymcraft.util.errors import BadInputError, GymCraftError

USUAL_RULES = ("keepInventory", "doDaylightCycle", "doWeatherCycle", "doMobSpawning", "mobGriefing")


def time_in(probe: Probe) -> tuple[int, int, int]:
    """The day, the tick of the day, and the world's age in ticks."""
    words = ("day repetition", "day") if probe.commands.dialect.clocks else ("day", "daytime")
    numbers = []
    for word in (*words, "gametime"):
        reply = probe.ask(f"run time query {word}")
        if found := re.search(r"(?:time is|is at|has passed) (\d+)", reply):
            numbers.append(int(found[1]))
        elif probe.dimension != OVERWORLD:  # it has no clock of its own
            return time_in(Probe(probe.commands, OVERWORLD))
        else:
            raise _unexpected_reply("time", reply)
    return numbers[0], numbers[1], numbers[2]


def weather_in(probe: Probe) -> str | None:
    """None where it cannot be found out: before inline predicates, without the folder."""
    dialect = probe.commands.dialect
    if probe.dimension in (NETHER, END):
        return "none in this dimension"
    if not dialect.inline_predicates:
        return _saved_weather(probe.folder, probe.dimension) if probe.folder else None
    test = f'if predicate {{{dialect.predicate_key}:"minecraft:weather_check",%s:true}}'
    if not (reply := probe.ask(test % "raining")).startswith("Test "):
        raise _unexpected_reply("weather", reply)
    raining = reply.startswith("Test passed")
    return _weather(raining, raining and probe.holds(test % "thundering"))


def _saved_weather(folder: GameFolder, dimension: str) -> str:
    """Only a save could bring it up to date, and the weather is not worth stalling the server for."""
    path = folder.world_of(dimension) / "level.dat"
    level, age = nbt.read(path), max(0.0, time.time() - path.stat().st_mtime)
    weather = _weather(bool(nbt_at(level, "Data", "raining")), bool(nbt_at(level, "Data", "thundering")))
    return f"{weather} at the last save, {age:.0f} s ago; this version cannot be asked what it is now"


def _weather(raining: bool, thundering: bool) -> str:
    if not raining:
        return "clear"
    return "thunder" if thundering else "rain"


def difficulty_in(probe: Probe) -> str:
    if not (found := re.search(r"The difficulty is (\w+)", reply := probe.ask("run difficulty"))):
        raise _unexpected_reply("difficulty", reply)
    return found[1].lower()


def seed_of(probe: Probe) -> int:
    if not (found := re.search(r"Seed: \[(-?\d+)\]", reply := probe.ask("run seed"))):
        raise _unexpected_reply("seed", reply)
    return int(found[1])


def game_rule(probe: Probe, name: str) -> tuple[str, str | None]:
    """This server's name for a rule that is given by either name, and its value if it has the rule."""
    if not re.fullmatch(r"[A-Za-z][\w.:-]{0,79}", name, re.ASCII):  # a second word would set the rule
        raise BadInputError(f"{name!r:.80} is not the name of a game rule")
    name = name.removeprefix("minecraft:")
    if probe.commands.dialect.snake_case_rules:
        name = renamed_rules().get(name) or re.sub(r"(?<=[a-z])[A-Z]", r"_\g<0>", name).lower()
    else:
        old = {new: old for old, new in renamed_rules().items()}
        name = old.get(name) or re.sub(r"_([a-z])", lambda found: found[1].upper(), name)
    found = re.search(r"is currently set to:? (\S+)", probe.ask(f"run gamerule {name}"))
    return name, found[1] if found else None


def _unexpected_reply(what: str, reply: str) -> GymCraftError:
    return GymCraftError(f"cannot read the {what} from the server's reply {reply!r:.120}")
