"""How far `place` can reach from its position."""

import re
from collections.abc import Mapping
from typing import Any

from gymcraft.assistant.job import Job
from gymcraft.assistant.safety.pack_files import PackFiles
from gymcraft.formats import structure
from gymcraft.remote import sandbox_facts
from gymcraft.remote.blocks.cells import BoundingBox, chunk_of, offset
from gymcraft.remote.blocks.probing import loaded_chunks, world_height
from gymcraft.util.errors import BadInputError, GymCraftError
from gymcraft.util.geometry import Cell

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


def box_of_place(job: Job, dimension: str, at: Cell, arguments: Mapping[str, Any]) -> BoundingBox:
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
        raise BadInputError(job.words("template_size_unknown"))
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
        raise BadInputError(job.words("template_size_unknown")) from None
    return [each.size for each in templates]
