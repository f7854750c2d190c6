"""Tools that look at players and the world."""

import math
from collections import Counter
from typing import Annotated

from pydantic import Field

from gymcraft.assistant.job import Job, RefusedError
from gymcraft.assistant.tools.queries import (
    check_guest_range,
    entity_line,
    facing,
    locate,
    online_player,
    require_live_game,
)
from gymcraft.assistant.tools.tool import (
    NameArgument,
    PageArgument,
    PlayerArgument,
    TextListArgument,
    paginate,
    tool,
)
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.remote.world import blocks, entities, players, time_and_weather
from gymcraft.remote.world.geometry import bearing, format_position
from gymcraft.remote.world.items import StackInfo, totals
from gymcraft.remote.world.tick_rate import tick_rate
from gymcraft.rules.ids import read_id_or_tag, short
from gymcraft.util.geometry import cell_of

_MAX_DESCRIBED = 30  # entities

_NO_WEATHER = "unknown; on this version it needs the server's folder"


@tool(reads=True)
def get_player_state(job: Job, player: PlayerArgument = "") -> str:
    """A player's position, facing, game mode, health, food, level, effects, and what they hold and wear."""
    name, location = locate(job, player)
    state, carried = players.condition_of(job.game, name), players.inventory_of(job.game, name)
    pose = "flying" if state.is_flying else players.pose_of(job.game, name).name
    position = location.position
    return "\n".join([
        f"{name} is at {format_position(position)} "
        f"(block {format_position(cell_of(position))}) in {location.dimension}",
        f"Facing {facing(location)}, {pose}",
        f"Mode {state.mode}, health {state.health:.4g}, food {state.food}/20, level {state.level}",
        f"Effects: {', '.join(state.effects) or 'none'}",
        f"Main hand (slot {carried.selected}): {carried.slots.get(carried.selected, 'empty')}",
        *(f"{place}: {stack}" for place, stack in carried.worn.items()),
    ])  # fmt: skip


@tool(reads=True)
def get_inventory(
    job: Job,
    player: PlayerArgument = "",
    item: Annotated[str, Field(description="Only items whose id contains this.")] = "",
    ender_chest: Annotated[bool, Field(description="Show the ender chest instead.")] = False,
    page: PageArgument = 1,
) -> str:
    """What a player carries and wears, by slot, with names, damage and enchantments."""
    name = online_player(job, player)
    stacks: dict[int | str, StackInfo] = {}
    if ender_chest:
        stacks.update(players.ender_chest_of(job.game, name).items())
        where = "in the ender chest"
    else:
        carried = players.inventory_of(job.game, name)
        stacks.update([*carried.slots.items(), *carried.worn.items()])
        where = f"(slots 0-8 are the hotbar, {carried.selected} is in hand)"
    part = item.strip().lower().removeprefix("minecraft:").replace(" ", "_")
    stacks = {slot: stack for slot, stack in stacks.items() if part in stack.item}
    matching = f"of *{part:.60}* " if part else ""
    head = f"{name} has {len(stacks)} stack(s) {matching}{where}"
    sums = totals(stacks.values())
    lines = [f"{slot}: {stack}" for slot, stack in stacks.items()]
    if sums:
        lines.append(f"In all: {', '.join(sums)}")
    return paginate(job, lines, page, head)


@tool(reads=True)
def get_nearby_entities(
    job: Job,
    player: PlayerArgument = "",
    radius: Annotated[float, Field(gt=0, le=128, description="In blocks.")] = 16,
    type: Annotated[str, Field(description="Only this entity id or #tag.")] = "",
    page: PageArgument = 1,
) -> str:
    """Mobs, players, dropped items and other entities around a player: counts by type, then the nearest."""
    name, location = locate(job, player)
    check_guest_range(job, radius)
    kind = type.strip() and read_id_or_tag(type)
    if job.asker.is_guest and kind == entities.PLAYER:
        raise RefusedError("only operators may look at another player")
    probe, own = job.game.probe(location.dimension), job.game.world.players().get(name)
    everyone = entities.EntitySearch(probe, location.position, radius, kind).entities()
    hidden = entities.MAY_BE_PLAYER if job.asker.is_guest else ()
    listed = [each for each in everyone if each.uuid != own and each.kind not in hidden]
    described = {each.uuid: entities.inspect_entity(job.game.world, each) for each in listed[:_MAX_DESCRIBED]}
    listed = [each for each in listed if described.get(each.uuid, True)]  # not gone, nor faked by a name
    counts = Counter(short(each.kind) for each in listed).most_common()
    amount = f"At least {len(listed)}" if len(everyone) >= entities.MOST_LISTED else str(len(listed))
    lines = [", ".join(f"{count} {kind}" for kind, count in counts)] if counts else []
    for entity in filter(None, described.values()):
        distance = math.dist(location.position, entity.position)
        lines.append(
            entity_line(job, entity, f"{distance:.1f} {bearing(location.position, entity.position)}")
        )
    if listed and listed[-1].uuid not in described:
        lines.append("Those are the nearest; give type to see others")
    return paginate(job, lines, page, f"{amount} entities within {radius:g} blocks of {name}")


@tool(reads=True)
def get_world_info(
    job: Job,
    player: Annotated[
        NameArgument, Field(description="Whose dimension and biome; by default the asker's.")
    ] = "",
    rules: Annotated[
        TextListArgument, Field(max_length=20, description="Game rules, in place of the usual.")
    ] = [],  # noqa: B006
) -> str:
    """The version, time, weather, biome, difficulty, main game rules, seed, TPS and who is online."""
    require_live_game(job)
    game, online = job.game, list(job.game.world.players())
    is_meant = player or job.asker.player.lower() in map(str.lower, online) or len(online) == 1
    location = locate(job, player or (online[0] if len(online) == 1 else ""))[1] if is_meant else None
    probe = game.probe(location.dimension if location else OVERWORLD)
    day, tick, age = time_and_weather.time_in(probe)
    hour, minute = divmod((tick + 6000) % 24_000 * 60 // 1000, 60)
    part = "night" if 13_000 <= tick % 24_000 < 23_000 else "daytime"
    values = [
        time_and_weather.game_rule(probe, each.strip()) for each in rules or time_and_weather.USUAL_RULES
    ]
    biome = location and f", biome {blocks.live_biome(probe, cell_of(location.position)) or 'unknown'}"
    return "\n".join([
        f"Minecraft {game.dialect.version} ({game.dialect.flavour}), {probe.dimension}{biome or ''}",
        f"Time: tick {tick} of day {day} ({hour:02}:{minute:02}, {part}); game time {age}",
        "Weather: " + (time_and_weather.weather_in(probe) or _NO_WEATHER),
        f"Difficulty: {time_and_weather.difficulty_in(probe)}",
        "Game rules: " + ", ".join(f"{rule}={value or '(no such rule)'}" for rule, value in values),
        *([] if job.asker.is_guest else [f"Seed: {time_and_weather.seed_of(probe)}"]),
        f"Tick rate: {tick_rate(game.commands, may_use_tick=not game.is_lan) or 'this server cannot tell'}",
        f"Online ({len(online)}): {', '.join(online) or 'nobody'}",
    ])  # fmt: skip
