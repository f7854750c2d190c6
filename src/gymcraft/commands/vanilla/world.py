"""`time`, `weather`, `difficulty`, `gamerule`, `seed` and `forceload`."""

from functools import partial
from itertools import product

from gymcraft.commands import game_rules, unsimulated
from gymcraft.commands.arguments.coordinates import is_loaded
from gymcraft.commands.data.nbt_values import wrap_int
from gymcraft.commands.errors import CommandError
from gymcraft.commands.parser.source import CommandSourceStack
from gymcraft.commands.parser.tree import command
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.jit.structs import as_array
from gymcraft.rules.words import say
from gymcraft.world.blocks.light import DAY_TICKS
from gymcraft.world.command_kernels import random_float
from gymcraft.world.entities.lifecycle import remove_entity
from gymcraft.world.state.level import Level

ChunkColumn = tuple[int, int]

_TIMES_OF_DAY = {"day": 1000, "noon": 6000, "night": 13_000, "midnight": 18_000}
_WEATHER_DURATIONS = {"clear": (12_000, 180_000), "rain": (12_000, 24_000), "thunder": (3600, 15_600)}
DIFFICULTIES = ("peaceful", "easy", "normal", "hard")
_MAX_CHUNKS, _MAX_COORDINATE = 256, 30_000_000


@command(f"time verb=set hour={'|'.join(_TIMES_OF_DAY)}")
@command("time verb=set|add <time:time>")
def set_time(source: CommandSourceStack, verb: str, time: int = 0, hour: str = "") -> int:
    header, time = source.level.header, _TIMES_OF_DAY.get(hour, time)
    header.day_time = header.day_time + time if verb == "add" else time
    source.report("commands.time.set", time if verb == "set" else header.day_time % DAY_TICKS)
    return header.day_time % DAY_TICKS


@command("time query what=daytime|gametime|day")
def query_time(source: CommandSourceStack, what: str) -> int:
    day, daytime = divmod(source.level.header.day_time, DAY_TICKS)
    value = {"day": day, "daytime": daytime, "gametime": source.level.header.tick}[what] % (2**31 - 1)
    source.answer("commands.time.query", value)
    return value


@command(f"weather kind={'|'.join(_WEATHER_DURATIONS)} [<duration:time:1>]")
def weather(source: CommandSourceStack, kind: str, duration: int = -1) -> int:
    header, (least, most) = source.level.header, _WEATHER_DURATIONS[kind]
    header.raining, header.thundering = kind != "clear", kind == "thunder"
    header.weather_ticks = (
        duration if duration > 0 else least + int(random_float(source.level.world) * (most - least))
    )
    source.report(f"commands.weather.set.{kind}")
    return duration


@command(f"difficulty [wanted={'|'.join(DIFFICULTIES)}]")
def difficulty(source: CommandSourceStack, wanted: str = "") -> int:
    """Only peaceful has an effect on the simulation."""
    console, now = source.console, difficulty_of(source.level)
    if not wanted:
        source.answer("commands.difficulty.query", say(f"options.difficulty.{now}"))
        return DIFFICULTIES.index(now)
    if wanted == now:
        raise CommandError("commands.difficulty.failure", wanted)
    spawning = console.rule("doMobSpawning")
    console.notes("rules").update(difficulty=wanted, doMobSpawning=spawning)
    _apply_rule(source, "doMobSpawning")
    if wanted == "peaceful":
        rows, level = source.level.entity_rows(), source.level
        is_monster = as_array(level.tables.entities)["monster"][rows["type"]]
        for entity in console.entities(is_monster & (rows["player"] == 0)):
            remove_entity(level.world, entity)
    unsimulated.check_difficulty(console, wanted)
    source.report("commands.difficulty.success", say(f"options.difficulty.{wanted}"))
    return 0


def difficulty_of(level: Level) -> str:
    return str(level.side.notes.get("rules", {}).get("difficulty", "normal"))


def _apply_rule(source: CommandSourceStack, name: str) -> None:
    if field := game_rules.SETTINGS.get(name):
        is_overruled = name == "doMobSpawning" and difficulty_of(source.level) == "peaceful"
        setattr(source.level.header.settings, field, False if is_overruled else source.console.rule(name))


def gamerule(name: str, source: CommandSourceStack, value: int | None = None) -> int:
    if value is None:
        source.answer("commands.gamerule.query", name, str(source.console.rule(name)).lower())
    else:
        source.console.notes("rules")[name] = value
        _apply_rule(source, name)
        if value != game_rules.DEFAULTS[name]:
            unsimulated.check_rule(source.console, name)
        source.report("commands.gamerule.set", name, str(value).lower())
    return int(source.console.rule(name))


for _name, _default in game_rules.DEFAULTS.items():
    _kind = "bool" if isinstance(_default, bool) else "int:0:32" if _name == "spawnChunkRadius" else "int"
    command(f"gamerule {_name} [<value:{_kind}>]")(partial(gamerule, _name))


@command("seed")
def seed(source: CommandSourceStack) -> int:
    value = int(source.level.side.notes.get("rules", {}).get("seed", source.level.header.land.seed))
    source.answer("commands.seed.success", f"[{value}]")
    return wrap_int(value)


def _chunk(column: ChunkColumn) -> str:
    return f"[{column[0] >> 4}, {column[1] >> 4}]"


@command("forceload verb=add|remove <from:column> [<to:column>]")
def forceload(
    source: CommandSourceStack, verb: str, from_: ChunkColumn, to: ChunkColumn | None = None
) -> int:
    """All of the world is always loaded, so forced chunks are only recorded."""
    (west, east), (north, south) = map(sorted, zip(from_, to or from_, strict=True))
    if not all(-_MAX_COORDINATE <= each < _MAX_COORDINATE for each in (west, east, north, south)):
        raise CommandError("argument.pos.outofworld")
    spans = range(west & ~15, east + 1, 16), range(north & ~15, south + 1, 16)
    if (count := len(spans[0]) * len(spans[1])) > _MAX_CHUNKS:
        raise CommandError("commands.forceload.toobig", _MAX_CHUNKS, count)
    if verb == "add" and not all(is_loaded(source.level, (x, 0, z)) for x, z in (from_, to or from_)):
        source.console.warn_unsupported("loading chunks beyond the edge of the world")
    marked = source.console.notes("forced")
    key = "commands.forceload.added" if verb == "add" else "commands.forceload.removed"
    chunks = [_chunk((x, z)) for x, z in product(*spans)]
    if not (changed := [each for each in chunks if (each in marked) != (verb == "add")]):
        raise CommandError(f"{key}.failure")
    for each in changed:
        if verb == "remove":
            del marked[each]
        else:
            marked[each] = True
    if len(changed) == 1:
        source.report(f"{key}.single", changed[0], OVERWORLD)
    else:
        source.report(f"{key}.multiple", len(changed), OVERWORLD, chunks[0], chunks[-1])
    return len(changed)


@command("forceload remove all")
def unload_all(source: CommandSourceStack) -> int:
    source.console.notes("forced").clear()
    source.report("commands.forceload.removed.all", OVERWORLD)
    return 0


@command("forceload query [<pos:column>]")
def query_forced(source: CommandSourceStack, pos: ChunkColumn | None = None) -> int:
    marked = list(source.level.side.notes.get("forced", ()))
    if pos and _chunk(pos) not in marked:
        raise CommandError("commands.forceload.query.failure", _chunk(pos), OVERWORLD)
    if not marked:
        raise CommandError("commands.forceload.added.none", OVERWORLD)
    if pos:
        source.answer("commands.forceload.query.success", _chunk(pos), OVERWORLD)
    elif len(marked) == 1:
        source.answer("commands.forceload.list.single", OVERWORLD, marked[0])
    else:
        source.answer("commands.forceload.list.multiple", len(marked), OVERWORLD, ", ".join(marked))
    return 1 if pos else len(marked)
