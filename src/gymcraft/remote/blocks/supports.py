"""What a torch, a door, a plant and the like depend on."""

from gymcraft.formats.block_volume import BlockState
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import DOWN, EAST, NORTH, SOUTH, UP, WEST, CellSet, opposite
from gymcraft.remote.blocks.kinds import is_fragile, vanilla_block
from gymcraft.util.geometry import Cell

_FACINGS = {"east": EAST, "west": WEST, "south": SOUTH, "north": NORTH, "up": UP, "down": DOWN}
_HANGING = ("hanging_sign", "cave_vines", "weeping_vines", "hanging_roots", "hanging_moss", "spore_blossom")
_ON_A_FACE = ("wall_", "ladder", "tripwire_hook", "amethyst")
_ON_ANY_SIDE = ("minecraft:vine", "lichen", "sculk_vein", "scaffolding", "bell", "resin_clump")


def supports_of(state: BlockState) -> list[Cell]:
    """The steps from a fragile block to its support and its other half."""
    name, properties = state.name, dict(state.properties)
    facing = _FACINGS.get(properties.get("facing", ""), DOWN)
    if not vanilla_block(name) or name.endswith(_ON_ANY_SIDE):
        return list(_FACINGS.values())
    if "part" in properties:  # a bed
        return [facing if properties["part"] == "foot" else opposite(facing)]
    if properties.get("half") == "lower":
        return [DOWN, UP]
    if name == "minecraft:cocoa":
        return [facing]
    if properties.get("face") == "wall" or any(each in name for each in _ON_A_FACE):
        return [opposite(facing)]
    is_hanging = properties.get("face") == "ceiling" or properties.get("hanging") == "true"
    return [UP if is_hanging or any(each in name for each in _HANGING) else DOWN]


def depending_on(blocks: BlockMap, cells: CellSet) -> CellSet:
    """The fragile blocks that one of these cells supports."""
    found = CellSet()
    for state, part in blocks.by_state(blocks.where(is_fragile, cells.moved(*_FACINGS.values()))):
        found |= part & cells.moved(*map(opposite, supports_of(state)))
    return found


def supporting(blocks: BlockMap, cells: CellSet) -> CellSet:
    """The cells that support the fragile blocks among these."""
    found = CellSet()
    for state, part in blocks.by_state(blocks.where(is_fragile, cells)):
        found |= part.moved(*supports_of(state))
    return found
