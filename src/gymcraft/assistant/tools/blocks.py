"""Tools that look at blocks."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Annotated

from pydantic import Field

from gymcraft.assistant.job import Job
from gymcraft.assistant.tools.queries import check_guest_range, entity_line, facing, locate
from gymcraft.assistant.tools.tool import (
    PageArgument,
    PlayerArgument,
    PositionArgument,
    TextListArgument,
    paginate,
    tool,
)
from gymcraft.formats.block_volume import read_id
from gymcraft.formats.commands.source import OVERWORLD, Location
from gymcraft.remote.blocks.block_map import BlockMap, describe_state
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.errors import TooManyBlocksError, UnreachableError
from gymcraft.remote.folder.saved_world import SavedWorld
from gymcraft.remote.world import blocks, crosshair, players, scans
from gymcraft.remote.world.geometry import LookRay, format_position
from gymcraft.remote.world.probes import Probe
from gymcraft.rules import vanilla
from gymcraft.rules.ids import short
from gymcraft.util.errors import BadInputError, GymCraftError, unknown
from gymcraft.util.geometry import Cell, cell_of

_AS_SAVED = "As the game last saved it"
_VISIBLE_DATA = ("front_text", "back_text", "SpawnData")  # the data that shows on a block's outside


@tool(reads=True)
def scan_blocks(
    job: Job,
    player: PlayerArgument = "",
    radius: Annotated[int, Field(ge=0, le=64, description="Of the cube. 0 shows one block in full.")] = 8,
    find: Annotated[
        TextListArgument,
        Field(max_length=10, description="Only these block ids, #tags or patterns such as *_ore."),
    ] = [],  # noqa: B006
    position: Annotated[
        PositionArgument, Field(description="The centre as [x, y, z]; by default the player.")
    ] = [],  # noqa: B006
    to: Annotated[
        PositionArgument, Field(description="Scan the box from position to this corner instead.")
    ] = [],  # noqa: B006
    dimension: Annotated[str, Field(description="By default the player's.")] = "",
    page: PageArgument = 1,
) -> str:
    """Counts the blocks around a player or position, and gives the nearest of each kind.

    With radius 0: that block's state, biome and contents.
    """
    if any(len(each) not in (0, 3) for each in (position, to)):
        raise BadInputError("scan_blocks: position and to are [x, y, z]")
    wanted = [scans.wanted_block(each) for each in find]
    location = _viewpoint(job, player) if position else locate(job, player)[1]
    centre = cell_of(position or (location.position if location else ()))
    dimension = dimension.strip().lower() or (location.dimension if location else OVERWORLD)
    dimension = read_id(f"the_{dimension}" if dimension in ("nether", "end") else dimension)
    box = scans.box_between(centre, cell_of(to)) if to else BoundingBox(centre, centre).inflated(radius)
    if location:
        offsets = (
            abs(a - b) for corner in box for a, b in zip(corner, cell_of(location.position), strict=True)
        )
        check_guest_range(job, max(offsets) if dimension == location.dimension else math.inf)
    if box.low == box.high:
        return _one_block(job, dimension, centre, page)
    scan, notes = _scan(job, dimension, box, centre, wanted)
    low, high = map(format_position, box)
    head = f"Blocks from {low} to {high} in {dimension}, nearest to {format_position(centre)}"
    lines = [
        f"{each.amount} {short(each.name)} at {', '.join(map(format_position, each.nearest))}"
        for each in scan.finds
    ]
    nothing = f"No {' or '.join(map(short, wanted)) or 'blocks'} found"
    return paginate(job, lines or [nothing, *_spelling_hints(wanted)], page, "\n".join([head, *notes]))


@tool(reads=True)
def get_looking_at(
    job: Job,
    player: PlayerArgument = "",
    reach: Annotated[float, Field(gt=0, le=128, description="How far to look, in blocks.")] = 32,
    page: PageArgument = 1,
) -> str:
    """The block or entity under a player's crosshair, with its state, face, distance and contents."""
    name, location = locate(job, player)
    check_guest_range(job, reach)
    x, y, z = location.position
    eyes = x, y + players.pose_of(job.game, name).eye_height, z
    ray = LookRay.towards(eyes, location.yaw, location.pitch)
    seen = crosshair.raycast_blocks(job.game.probe(location.dimension), ray, reach)
    probe, own = job.game.probe(location.dimension), job.game.world.players().get(name, "")
    entity_hit = crosshair.raycast_entities(
        job.game.world, probe, ray, seen.reach, own, sees_players=not job.asker.is_guest
    )
    hits, read = [hit for hit in (seen.unsure, seen.hit) if hit], partial(blocks.live_block, probe)
    if entity_hit:
        entity, distance = entity_hit
        lines = [f"Entity {entity_line(job, entity, f'{distance:.1f} blocks away')}; UUID {entity.uuid}"]
        lines += [f"Behind it: {_describe_hit(seen.hit)}"] if seen.hit else []
    elif hits:
        lines = [f"Block {_describe_hit(hits[0])}", *_contents(job, hits[0].block, read)]
        for behind in hits[1:]:
            lines.append(f"It is thin, so the look may pass on to {_describe_hit(behind)}")
            lines += _contents(job, behind.block, read)
    else:
        ending = "" if seen.reach >= reach else "; past that the world is not loaded or could not be tested"
        lines = [f"Nothing within {seen.reach:.0f} blocks{ending}"]
    if seen.water and not entity_hit:
        lines.append(f"The look enters water at {format_position(seen.water)}")
    return paginate(job, lines, page, f"{name} faces {facing(location)}")


def _viewpoint(job: Job, player: str) -> Location | None:
    """Given a position, the owner needs no player, nor even a running server."""
    try:
        return locate(job, player)[1]
    except GymCraftError:
        if player or job.asker.is_guest:
            raise
        return None


def _scan(
    job: Job, dimension: str, box: BoundingBox, centre: Cell, wanted: list[str]
) -> tuple[scans.ScanResult, list[str]]:
    """Also returns notes on what is missing. Only unloaded chunks are read from the last save."""
    cells, probe, notes = CellSet.of_boxes(box), job.game.probe(dimension), []
    try:
        found, is_live = job.game.world.blocks(dimension, cells, "glance"), True
    except TooManyBlocksError as error:
        return _scan_nearest(probe, box, centre, wanted, str(error))
    except UnreachableError:  # a server that is stopped has saved
        if not job.game.folder:
            raise
        found, is_live, notes = BlockMap(), False, [_AS_SAVED]
    if (rest := cells - found.cells) and (job.game.folder or centre in rest):
        world = _saved_world(job, dimension, centre)
        found.paste(world.blocks(rest), rest)
        notes += _gap_notes(world)
    elif rest:
        notes.append(f"Left out: {len(rest)} cells that are not loaded, or outside the world")
    return scans.scan_map(found, box, centre, wanted, probe if is_live else None), notes


def _scan_nearest(
    probe: Probe, box: BoundingBox, centre: Cell, wanted: list[str], problem: str
) -> tuple[scans.ScanResult, list[str]]:
    if not probe.is_loaded(centre):
        raise GymCraftError(f"the blocks were not read: {problem}; ask for a smaller radius")
    scan = scans.scan_live(probe, box, centre, wanted)
    if scan.cells == box.volume:
        return scan, []
    advice = "ask for a smaller radius" if probe.folder else "a full scan needs the server's folder"
    return scan, [f"Only the nearest {scan.cells} cells were tested: {problem}; {advice}"]


def _spelling_hints(wanted: list[str]) -> list[str]:
    """A save can be searched for any id, so a misspelt one would look like a block that is absent."""
    known = [short(each.name) for each in vanilla().blocks]
    odd = (name for name in map(short, wanted) if name not in known and not {*name} & {*":#*"})
    return [f"Unless it is new: {unknown('block', name, known)}" for name in odd]


def _one_block(job: Job, dimension: str, cell: Cell, page: int) -> str:
    probe = job.game.probe(dimension)
    try:
        is_live = job.game.can_run_commands and probe.is_loaded(cell)
    except UnreachableError:
        if not job.game.folder:
            raise
        is_live = False
    if is_live:
        block, notes = blocks.live_block(probe, cell), []
        block = block._replace(biome=blocks.live_biome(probe, cell) or block.biome)
        lines = _contents(job, block, partial(blocks.live_block, probe))
    else:
        world = _saved_world(job, dimension, cell)
        block, notes = blocks.saved_block(world, cell), [_AS_SAVED]
        lines = _contents(job, block, partial(blocks.saved_block, world))
    biome = block.biome or "unknown"
    head = f"{describe_state(block.state)} at {format_position(cell)} in {dimension}, biome {biome}"
    return paginate(job, lines, page, "\n".join([head, *notes]))


def _saved_world(job: Job, dimension: str, unloaded: Cell) -> SavedWorld:
    purpose = f"{format_position(unloaded)} is not loaded in {dimension}, so reading it"
    return SavedWorld(job.game.require_folder(purpose), dimension, job.game.dialect_if_known)


def _contents(job: Job, block: blocks.BlockInfo, read: Callable[[Cell], blocks.BlockInfo]) -> list[str]:
    if job.asker.is_guest:
        lines = blocks.contents({key: block.data[key] for key in _VISIBLE_DATA if key in block.data})
        return lines or (["Only operators are shown what a block holds"] if block.data else [])
    lines = blocks.contents(block.data)
    if cell := blocks.other_half(block):
        lines += [f"Its other half at {format_position(cell)}:", *blocks.contents(read(cell).data)]
    return lines


def _gap_notes(world: SavedWorld) -> list[str]:
    gaps = ", ".join(f"{count} chunk(s) {why}" for why, count in Counter(world.gaps.values()).items())
    return [f"Left out: {gaps}"] if gaps else []


def _describe_hit(hit: crosshair.BlockHit) -> str:
    face = f"{hit.entry.face} face" if hit.entry.face else "from inside"
    state, position = describe_state(hit.block.state), format_position(hit.block.cell)
    return f"{state} at {position}, {face}, {hit.entry.distance:.1f} blocks away"
