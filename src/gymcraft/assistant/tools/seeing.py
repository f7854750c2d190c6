"""Tools that look at players and the world."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from gymcraft._errors import BadInputError, GymCraftError
from gymcraft.assistant.job import Job, RefusedError
from gymcraft.assistant.tools.tool import Page, paged, tool
from gymcraft.formats.cuts import Cell, read_id
from gymcraft.minecraft import blocks, entities, players, scans, sight, sky
from gymcraft.minecraft.geometry import Ray, bearing, cell_of, compass, spelt
from gymcraft.minecraft.items import Stack, totals
from gymcraft.minecraft.probes import Probe
from gymcraft.minecraft.rcon import UnreachableError
from gymcraft.minecraft.server import Stand

GUEST_REACH = 32

Player = Annotated[str, Field(description="By default the one who asks.")]
Place = list[Annotated[float, Field(ge=-30_000_000, le=30_000_000)]]

_MOST_DESCRIBED = 30  # entities


@tool(reads=True)
def get_player_state(job: Job, player: Player = "") -> str:
    """A player's position, facing, game mode, health, food, level, effects, and what they hold and wear."""
    name, stand = _find(job, player)
    state, carried = players.condition_of(job.server, name), players.inventory_of(job.server, name)
    pose = "flying" if state.is_flying else players.pose_of(job.server, name).name
    return "\n".join([
        f"{name} is at {spelt(stand.position)} (block {spelt(cell_of(stand.position))}) in {stand.dimension}",
        f"Facing {_facing(stand)}, {pose}",
        f"Mode {state.mode}, health {state.health:.4g}, food {state.food}/20, level {state.level}",
        f"Effects: {', '.join(state.effects) or 'none'}",
        f"Main hand (slot {carried.selected}): {carried.slots.get(carried.selected, 'empty')}",
        *(f"{place}: {stack}" for place, stack in carried.worn.items()),
    ])  # fmt: skip


@tool(reads=True)
def get_inventory(
    job: Job,
    player: Player = "",
    item: Annotated[str, Field(description="Only items whose id contains this.")] = "",
    ender_chest: Annotated[bool, Field(description="Show the ender chest instead.")] = False,
    page: Page = 1,
) -> str:
    """What a player carries and wears, by slot, with names, damage and enchantments."""
    name = _online(job, player)
    stacks: dict[int | str, Stack] = {}
    if ender_chest:
        stacks.update(players.ender_chest_of(job.server, name).items())
        where = "in the ender chest"
    else:
        carried = players.inventory_of(job.server, name)
        stacks.update([*carried.slots.items(), *carried.worn.items()])
        where = f"(slots 0-8 are the hotbar, {carried.selected} is in hand)"
    part = item.strip().lower().removeprefix("minecraft:").replace(" ", "_")
    stacks = {slot: stack for slot, stack in stacks.items() if part in stack.item}
    head = f"{name} has {len(stacks)} stack(s) {f'of *{part:.60}* ' * bool(part)}{where}"
    sums = totals(stacks.values())
    lines = [f"{slot}: {stack}" for slot, stack in stacks.items()]
    return paged(job, lines + [f"In all: {', '.join(sums)}"] * bool(sums), page, head)


@tool(reads=True)
def get_nearby_entities(
    job: Job,
    player: Player = "",
    radius: Annotated[float, Field(gt=0, le=128, description="In blocks.")] = 16,
    type: Annotated[str, Field(description="Only this entity id or #tag.")] = "",
    page: Page = 1,
) -> str:
    """Mobs, players, dropped items and other entities around a player: counts by type, then the nearest."""
    name, stand = _find(job, player)
    _keep_near(job, radius)
    kind = type.strip().lower()
    kind = kind and "#" * kind.startswith("#") + read_id(kind.removeprefix("#"))
    if job.asker.is_guest and kind == entities.PLAYER:
        raise RefusedError("only operators may look at another player")
    probe, own = Probe(job.server, stand.dimension), job.server.players().get(name)
    everyone = entities.Area(probe, stand.position, radius, kind).entities()
    hidden = entities.MAY_BE_PLAYER if job.asker.is_guest else ()
    listed = [each for each in everyone if each.uuid != own and each.kind not in hidden]
    counts = Counter(_kind(each.kind) for each in listed).most_common()
    amount = f"{'At least ' * (len(everyone) >= entities.MOST_LISTED)}{len(listed)}"
    lines = [", ".join(f"{count} {kind}" for kind, count in counts)] * bool(counts)
    for entity in filter(None, (entities.look_over(probe, each) for each in listed[:_MOST_DESCRIBED])):
        distance = math.dist(stand.position, entity.position)
        lines.append(_entity(entity, f"{distance:.1f} {bearing(stand.position, entity.position)}"))
    if len(listed) > _MOST_DESCRIBED:
        lines.append(f"Those are the nearest {_MOST_DESCRIBED}; give type to see others")
    return paged(job, lines, page, f"{amount} entities within {radius:g} blocks of {name}")


@tool(reads=True)
def get_world_info(
    job: Job,
    player: Annotated[str, Field(description="Whose dimension and biome; by default the asker's.")] = "",
    rules: Annotated[list[str], Field(max_length=20, description="Game rules, in place of the usual.")] = [],  # noqa: B006
) -> str:
    """The version, time, weather, biome, difficulty, main game rules, seed and who is online."""
    _need_rcon(job)
    server, online = job.server, list(job.server.players())
    is_meant = player or job.asker.player.lower() in map(str.lower, online) or len(online) == 1
    stand = _find(job, player or (online[0] if len(online) == 1 else ""))[1] if is_meant else None
    probe = Probe(server, stand.dimension if stand else sky.OVERWORLD)
    day, tick, age = sky.time_in(probe)
    hour, minute = divmod((tick + 6000) % 24_000 * 60 // 1000, 60)
    part = "night" if 13_000 <= tick % 24_000 < 23_000 else "daytime"
    values = [sky.game_rule(probe, each.strip()) for each in rules or sky.USUAL_RULES]
    biome = stand and f", biome {blocks.live_biome(probe, cell_of(stand.position)) or 'unknown'}"
    return "\n".join([
        f"Minecraft {server.dialect.version} ({server.dialect.flavour}), {probe.dimension}{biome or ''}",
        f"Time: tick {tick} of day {day} ({hour:02}:{minute:02}, {part}); game time {age}",
        "Weather: " + (sky.weather_in(probe) or "unknown; on this version it needs the server's folder"),
        f"Difficulty: {sky.difficulty_in(probe)}",
        "Game rules: " + ", ".join(f"{rule}={value or '(no such rule)'}" for rule, value in values),
        *([] if job.asker.is_guest else [f"Seed: {sky.seed_of(probe)}"]),
        f"Online ({len(online)}): {', '.join(online) or 'nobody'}",
    ])  # fmt: skip


@tool(reads=True)
def scan_blocks(
    job: Job,
    player: Player = "",
    radius: Annotated[int, Field(ge=0, le=64, description="Of the cube. 0 shows one block in full.")] = 8,
    find: Annotated[
        list[str], Field(max_length=10, description="Only these block ids, #tags or patterns such as *_ore.")
    ] = [],  # noqa: B006
    position: Annotated[Place, Field(description="The centre as [x, y, z]; by default the player.")] = [],  # noqa: B006
    to: Annotated[Place, Field(description="Scan the box from position to this corner instead.")] = [],  # noqa: B006
    dimension: Annotated[str, Field(description="By default the player's.")] = "",
    page: Page = 1,
) -> str:
    """Counts the blocks around a player or position, and gives the nearest of each kind.

    With radius 0: that block's state, biome and contents.
    """
    if any(len(each) not in (0, 3) for each in (position, to)):
        raise BadInputError("scan_blocks: position and to are [x, y, z]")
    wanted = [scans.wanted_block(each) for each in find]
    stand = _viewpoint(job, player) if position else _find(job, player)[1]
    centre = cell_of(position or (stand.position if stand else ()))
    dimension = read_id(dimension.strip().lower() or (stand.dimension if stand else sky.OVERWORLD))
    box = scans.Box.between(centre, cell_of(to)) if to else scans.Box.around(centre, radius)
    if stand:
        offsets = (abs(a - b) for corner in box for a, b in zip(corner, cell_of(stand.position), strict=True))
        _keep_near(job, max(offsets) if dimension == stand.dimension else math.inf)
    if box.low == box.high:
        return _one_block(job, dimension, centre, page)
    if job.server.folder:
        world = blocks.SavedWorld(job.server, dimension)
        scan, notes = scans.scan_save(world, box, centre, wanted), _save_notes(world)
    else:
        scan = scans.scan_live(_loaded_probe(job, dimension, centre), box, centre, wanted)
        is_whole = scan.cells == math.prod(high - low + 1 for low, high in zip(*box, strict=True))
        notes = [] if is_whole else [
            f"Only the nearest {scan.cells} cells were tested. A full scan needs the server's folder "
            f"(--server DIR); RCON alone can find given blocks within {scans.SEARCHED_RADIUS}"
        ]  # fmt: skip
    head = f"Blocks from {spelt(box.low)} to {spelt(box.high)} in {dimension}, nearest to {spelt(centre)}"
    lines = [
        f"{each.amount} {_kind(each.name)} at {', '.join(map(spelt, each.nearest))}" for each in scan.finds
    ]
    nothing = f"No {' or '.join(map(_kind, wanted)) or 'blocks'} found"
    return paged(job, lines or [nothing], page, "\n".join([head, *notes]))


@tool(reads=True)
def get_looking_at(
    job: Job,
    player: Player = "",
    reach: Annotated[float, Field(gt=0, le=128, description="How far to look, in blocks.")] = 32,
    page: Page = 1,
) -> str:
    """The block or entity under a player's crosshair, with its state, face, distance and contents."""
    name, stand = _find(job, player)
    _keep_near(job, reach)
    x, y, z = stand.position
    ray = Ray.towards((x, y + players.pose_of(job.server, name).eye_height, z), stand.yaw, stand.pitch)
    seen = sight.follow(Probe(job.server, stand.dimension), ray, reach)
    probe, own = Probe(job.server, stand.dimension), job.server.players().get(name, "")
    met = sight.first_entity(probe, ray, seen.reach, own, sees_players=not job.asker.is_guest)
    hits = [hit for hit in (seen.thin, seen.solid) if hit]
    if met:
        lines = [f"Entity {_entity(met[0], f'{met[1]:.1f} blocks away')}; UUID {met[0].uuid}"]
        lines += [f"Behind it: {_hit(seen.solid)}"] if seen.solid else []
    elif hits:
        lines = [f"Block {_hit(hits[0])}", *_contents(hits[0].block, lambda c: blocks.live_block(probe, c))]
        for behind in hits[1:]:
            lines.append(f"It is thin, so the look may pass on to {_hit(behind)}")
            lines += _contents(behind.block, lambda cell: blocks.live_block(probe, cell))
    else:
        ending = "" if seen.reach >= reach else "; past that the world is not loaded or could not be tested"
        lines = [f"Nothing within {seen.reach:.0f} blocks{ending}"]
    lines += [f"The look enters water at {spelt(seen.water)}"] if seen.water and not met else []
    return paged(job, lines, page, f"{name} faces {_facing(stand)}")


def _need_rcon(job: Job) -> None:
    if job.server.has_rcon:
        return
    is_client = job.server.folder and job.server.folder.is_client
    cure = "a dedicated server; single player has no RCON" if is_client else "RCON; run gymcraft doctor"
    raise GymCraftError(f"live data needs {cure}. scan_blocks with a position can still read the save")


def _online(job: Job, player: str) -> str:
    _need_rcon(job)
    return job.player(player)


def _find(job: Job, player: str) -> tuple[str, Stand]:
    name = _online(job, player)
    return name, job.server.stand(name)


def _viewpoint(job: Job, player: str) -> Stand | None:
    """With a position the owner needs no player, nor even a running server."""
    try:
        return _find(job, player)[1]
    except GymCraftError:
        if player or job.asker.is_guest:
            raise
        return None


def _keep_near(job: Job, distance: float) -> None:
    if job.asker.is_guest and distance > GUEST_REACH:
        raise RefusedError(f"only operators may look further than {GUEST_REACH} blocks from where they stand")


def _loaded_probe(job: Job, dimension: str, cell: Cell) -> Probe:
    if not (probe := Probe(job.server, dimension)).is_loaded(cell):
        job.server.need_folder(f"{spelt(cell)} is not loaded in {dimension}, so reading it")
    return probe


def _one_block(job: Job, dimension: str, cell: Cell, page: int) -> str:
    probe = Probe(job.server, dimension)
    try:
        is_live = job.server.has_rcon and probe.is_loaded(cell)
    except UnreachableError:
        if not job.server.folder:
            raise
        is_live = False
    if is_live:
        block, notes = blocks.live_block(probe, cell), []
        block = block._replace(biome=blocks.live_biome(probe, cell) or block.biome)
        lines = _contents(block, lambda other: blocks.live_block(probe, other))
    else:
        job.server.need_folder(f"{spelt(cell)} is not loaded in {dimension}, so reading it")
        world = blocks.SavedWorld(job.server, dimension)
        block, notes = world.block(cell), _save_notes(world)
        lines = _contents(block, world.block)
    head = f"{block.state} at {spelt(cell)} in {dimension}, biome {block.biome or 'unknown'}"
    return paged(job, lines, page, "\n".join([head, *notes]))


def _contents(block: blocks.Block, read: Callable[[Cell], blocks.Block]) -> list[str]:
    lines = blocks.contents(block.data)
    if cell := blocks.other_half(block):
        lines += [f"Its other half at {spelt(cell)}:", *blocks.contents(read(cell).data)]
    return lines


def _save_notes(world: blocks.SavedWorld) -> list[str]:
    gaps = ", ".join(f"{count} chunk(s) {why}" for why, count in Counter(world.gaps.values()).items())
    return ["As the game last saved it"] * (not world.is_fresh) + [f"Left out: {gaps}"] * bool(gaps)


def _facing(stand: Stand) -> str:
    tilt = " and down" if stand.pitch > 30 else " and up" if stand.pitch < -30 else ""
    return (
        f"{compass(stand.yaw)}{tilt} (yaw {round(stand.yaw + 180) % 360 - 180}, pitch {round(stand.pitch)})"
    )


def _kind(name: str) -> str:
    return name.replace("minecraft:", "")


def _entity(entity: entities.Entity, distance: str) -> str:
    return ", ".join([f"{_kind(entity.kind)} at {spelt(entity.position)}", distance, *entity.notes])


def _hit(hit: sight.Hit) -> str:
    face = f"{hit.touch.face} face" if hit.touch.face else "from inside"
    return f"{hit.block.state} at {spelt(hit.block.cell)}, {face}, {hit.touch.distance:.1f} blocks away"
