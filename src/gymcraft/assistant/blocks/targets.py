"""Finds the boxes of the world that a block command affects."""

import math
import re
import sys
from collections.abc import Mapping
from typing import Any, NamedTuple

from gymcraft.assistant.blocks import splitting
from gymcraft.assistant.blocks.command_sources import PlayerSource, Surroundings, sources_of
from gymcraft.assistant.job import Job
from gymcraft.assistant.safety.pack_files import PackFiles
from gymcraft.formats import structure
from gymcraft.formats.commands.coordinates import Coordinates
from gymcraft.formats.commands.syntax import Command, parse_command
from gymcraft.remote import sandbox_facts
from gymcraft.remote.blocks.cells import BoundingBox, chunk_of, offset
from gymcraft.remote.blocks.probing import loaded_chunks, world_height
from gymcraft.remote.interfaces import CommandRequest
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.geometry import Cell, cell_of

MAX_CHUNKS = 1089
STEP_MARGIN = 2  # how far players may walk between the check and a command that runs at each of them

_DEFAULT_LIMIT = 32_768  # blocks, of fill and clone
_WORLD_EDGE = 30_000_000
_PLACING_CLAUSES = ("align", "anchored", "as", "at", "facing", "in", "positioned", "rotated")

# In x and z. A structure starts somewhere in the chunk of the position, which these allow for.
_STRUCTURES = {
    r"buried_treasure|desert_pyramid|igloo|jungle_pyramid|nether_fossil|swamp_hut|ruined_portal\w*": 48,
    r"shipwreck\w*|monument": 48,
    r"village_\w+|pillager_outpost|ocean_ruin_\w+|bastion_remnant|trail_ruins": 96,
}
_LARGEST_STRUCTURE = 144  # the game allows pieces 128 blocks from the start
_LARGEST_TEMPLATE = 48  # of the game's own
_TREE = re.compile(
    r"minecraft:(?:\w+_)?(?:oak|spruce|birch|pine|acacia|cherry|jungle_tree|azalea_tree|red_mushroom)(?:_\w+)?"
)


class BlockTarget(NamedTuple):
    """What one execution of a command changes. For `clone`, `source` is the box that it copies."""

    command: Command
    dimension: str
    box: BoundingBox
    source_dimension: str = ""
    source: BoundingBox | None = None
    is_predictable: bool = True  # else anything in the box may become anything

    @property
    def arguments(self) -> Mapping[str, Any]:
        return self.command.arguments or {}

    @property
    def is_move(self) -> bool:
        return self.arguments.get("how") == "move"


class CommandTargets(NamedTuple):
    request: CommandRequest  # as it is to be sent
    targets: list[BlockTarget]  # none if the server is sure to refuse it
    can_shift: bool = False  # its positions are resolved again when it runs
    parts: tuple[CommandRequest, ...] = ()  # sent in its place, if it is past the game's limit


def find_targets(job: Job, request: CommandRequest, world: Surroundings) -> CommandTargets:
    """The targets of a block command. Raises `BadInputError`, with the reason, if they are unknowable."""
    command = request.command
    if _has_syntax_error(job, command):
        return CommandTargets(request, [])
    if command.arguments is None:
        raise BadInputError(job.phrase("form_unknown"))
    sources, can_shift = sources_of(request, world), _can_shift(command)
    if can_shift and len({each.location for each in sources}) == 1:
        pinned, source = _pin(request, sources[0])
        if not math.isnan(sum(source.position)) and not job.game.commands.excess_bytes(pinned):
            request, sources, can_shift = pinned, [source], False
    found = {target[1:]: target for target in (_target(job, command, source) for source in sources)}
    targets = [each for each in found.values() if _is_in_world(each.box)]
    limit, parts = _block_limit(job, targets), list[str]()
    if len(targets) == 1 and targets[0].box.volume > limit and not can_shift and not job.asker.is_guest:
        parts = _split(targets[0], sources, limit)
    if not parts:
        targets = [each for each in targets if each.box.volume <= limit]
    if can_shift:
        targets = [_widened(job, each) for each in targets]
    if sum(_chunk_count(each.box) for each in targets) > MAX_CHUNKS:
        raise BadInputError(job.phrase("too_many_chunks", count=MAX_CHUNKS))
    requests = tuple(request._replace(command=parse_command(each)) for each in parts)
    return CommandTargets(request, targets, can_shift, requests)


def has_moved(job: Job, checked: CommandTargets) -> bool:
    """Whether the command would now run outside the boxes that were checked."""
    if not checked.can_shift:
        return False
    sources = sources_of(checked.request, Surroundings(job.game))
    return not all(
        any(now.dimension == then.dimension and then.box.contains(now.box) for then in checked.targets)
        for now in (_target(job, checked.request.command, source) for source in sources)
    )


def depends_on_height(command: Command) -> bool:
    return any("heightmap" in each.arguments for each in command.clauses)


def _has_syntax_error(job: Job, command: Command) -> bool:
    """Only the server knows its blocks and structures. It parses a whole command before it runs it."""
    query, arguments = job.game.commands.query, command.arguments
    if arguments is None:
        never = "execute in overworld unless dimension overworld run"
        return "<--[HERE]" in query(f"{never} {' '.join(command.words)}")
    if arguments.get("kind") == "structure" and arguments["id"] not in job.game.dialect.structures:
        # The game checks the id first, and then refuses this position.
        return "There is no structure" in query(f"place structure {arguments['id']} 0 -30000 0")
    blocks = (arguments[name] for name in ("block", "filter") if name in arguments)
    return any("<--[HERE]" in query(f"execute if block 0 0 0 {each}") for each in blocks)


def _can_shift(command: Command) -> bool:
    places = [each for each in (command.arguments or {}).values() if isinstance(each, Coordinates)]
    if places and not any(each.mark for place in places for each in place):
        return any(clause.words[0] == "at" for clause in command.clauses)  # which also sets the dimension
    return depends_on_height(command) or any(
        (each.targets and each.words[0] != "as") or "eyes" in each.words for each in command.clauses
    )


def _pin(request: CommandRequest, source: PlayerSource) -> tuple[CommandRequest, PlayerSource]:
    """The same request, pinned to the position where it would run now."""
    command = request.command
    if any(word.startswith("^") for word in command.words):
        source = source.replace(position=source.anchor)
    source = source.replace(is_at_eyes=False).as_sent()
    text = f"{command.head}execute {source.location.clauses} run {' '.join(command.words)}"
    return request._replace(command=parse_command(text)), source


def _target(job: Job, command: Command, source: PlayerSource) -> BlockTarget:
    arguments = command.arguments or {}

    def cell(name: str, default: Cell | None = None) -> Cell:
        if name not in arguments and default:
            return default
        point = arguments[name].resolve(source) if name in arguments else source.position
        if not math.isfinite(sum(point)):
            raise BadInputError(job.phrase("place_unknown"))
        return cell_of(point)

    start = cell("start")
    dimension = arguments.get("target_dimension", source.dimension)
    source_dimension = arguments.get("source_dimension", source.dimension)
    if not (dimension and source_dimension):
        raise BadInputError(job.phrase("dimension_unknown"))
    if command.name == "place":
        box = _box_of_place(job, dimension, start, arguments)
        return BlockTarget(command, dimension, box, is_predictable=False)
    box = BoundingBox.around(start, cell("end", start))
    if command.name != "clone":
        return BlockTarget(command, dimension, box)
    if arguments.get("how") == "move" and dimension != source_dimension:
        raise BadInputError(job.phrase("move_between_dimensions"))
    corner, (x, y, z) = cell("destination"), box.size
    destination = BoundingBox(corner, offset(corner, (x - 1, y - 1, z - 1)))
    return BlockTarget(command, dimension, destination, source_dimension, box)


def _widened(job: Job, target: BlockTarget) -> BlockTarget:
    if target.source:
        raise BadInputError(job.phrase("place_unknown"))
    return target._replace(box=target.box.inflated(STEP_MARGIN), is_predictable=False)


def _is_in_world(box: BoundingBox) -> bool:
    return all(abs(each) <= _WORLD_EDGE for corner in box for each in corner)


def _block_limit(job: Job, targets: list[BlockTarget]) -> int:
    """The most blocks that the server lets one such command change."""
    if all(each.command.name == "place" or each.box.volume <= _DEFAULT_LIMIT for each in targets):
        return sys.maxsize
    rule = "max_block_modifications" if job.game.dialect.snake_case_rules else "commandModificationBlockLimit"
    found = re.search(r"set to: (\d+)", job.game.commands.query(f"gamerule {rule}"))
    return int(found[1]) if found else sys.maxsize


def _split(target: BlockTarget, sources: list[PlayerSource], limit: int) -> list[str]:
    """Empty if it is too large, or if its clauses do more than choose a place."""
    command, box = target.command, target.box
    for clause in command.clauses:
        is_uncertain = clause.targets and ("[" in clause.targets.text or not all(s.player for s in sources))
        if is_uncertain or clause.words[0] not in _PLACING_CLAUSES:
            return []
    if box.volume > splitting.MAX_BLOCKS or limit < 1:
        return []
    if target.source:
        parts = splitting.split_clone(
            command, target.source_dimension, target.source, target.dimension, box, limit
        )
    else:
        parts = splitting.split_fill(command, target.dimension, box, limit)
    return parts if len(parts) <= splitting.MAX_PARTS else []


def _chunk_count(box: BoundingBox) -> int:
    (west, north), (east, south) = chunk_of(box.low), chunk_of(box.high)
    return (east - west + 1) * (south - north + 1)


def _box_of_place(job: Job, dimension: str, at: Cell, arguments: Mapping[str, Any]) -> BoundingBox:
    """Raises `BadInputError` if the size cannot be known."""
    kind, name, least = arguments["kind"], arguments["id"], job.settings.undo.structure_radius
    point = BoundingBox(at, at)
    if kind == "template":
        return _template_box(job, at, arguments)
    if kind == "feature":
        if _TREE.fullmatch(name):
            return point.inflated(max(least, 10), down=4, up=40)
        return point.inflated(max(least, 24), up=48)
    probe = job.game.probe(dimension)
    if not loaded_chunks(probe, {chunk_of(at)}):
        return point
    low, high = world_height(probe, at[0], at[2])
    radius = _structure_radius(job, name) if kind == "structure" else _LARGEST_STRUCTURE
    return point.inflated(max(least, radius), down=at[1] - low, up=high - at[1])


def _structure_radius(job: Job, name: str) -> int:
    folder = job.game.folder
    if name in sandbox_facts.STRUCTURES and folder and sandbox_facts.is_sandbox(folder.world):
        return sandbox_facts.STRUCTURE_REACH
    known = (radius for names, radius in _STRUCTURES.items() if re.fullmatch(f"minecraft:(?:{names})", name))
    return next(known, _LARGEST_STRUCTURE)


def _template_box(job: Job, at: Cell, arguments: Mapping[str, Any]) -> BoundingBox:
    sizes = _template_sizes(job, arguments["id"])
    if not sizes and not arguments["id"].startswith("minecraft:"):
        raise BadInputError(job.phrase("template_size_unknown"))
    x, y, z = (max(each) - 1 for each in zip(*sizes or [(_LARGEST_TEMPLATE,) * 3], strict=True))
    if arguments.get("rotation", "none") == arguments.get("mirror", "none") == "none":
        return BoundingBox(at, offset(at, (x, y, z)))
    return BoundingBox(at, at).inflated(max(x, z), down=0, up=y)


def _template_sizes(job: Job, name: str) -> list[Cell]:
    """The sizes of every template file with this name, since the game may use any of them."""
    namespace, _, path = name.partition(":")
    if not (folder := job.game.folder) or ".." in name:
        return []
    try:
        generated = folder.world / "generated" / namespace / job.game.dialect.generated_structures
        saved = generated / f"{path.lstrip('/')}.nbt"
        with PackFiles(folder) as files:
            templates = [structure.loads(data) for data in files.structures(name)]
        if saved.is_file():
            templates.append(structure.read(saved))
    except (GymCraftError, OSError):
        raise BadInputError(job.phrase("template_size_unknown")) from None
    return [each.size for each in templates]
