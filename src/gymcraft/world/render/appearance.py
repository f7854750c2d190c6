"""What blocks, items and entities look like, as the kernels read it. `art` fills these records."""

from typing import Annotated

from gymcraft.jit.structs import F32, I16, U8, U16, Record, record
from gymcraft.world.tables.rows import MAX_ITEMS, MAX_STATES, Bounds, RowRange

TEXELS = 16  # along the side of a texture
LEVELS = 4  # a texture is followed by itself at a half, a quarter and an eighth of the size
LEVEL_STARTS = (0, 256, 320, 336, 340)
CRACK_STAGES = 8
CLOUD_MAP = 64

# A texel is 0xAARRGGBB, where AA is one of these.
HOLE, TINTED, OPAQUE = range(3)

# How a block is drawn. A SIEVE is a cube with holes, and a POOL is a box that fills up under more of itself.
UNSEEN, CUBE, SIEVE, BOXES, CROSS, POOL = range(6)

# Of what stops every ray, and of leaves, whose holes close from afar. Both darken the corners beside them.
DENSE, SOLID = 1, 3

# How a part of a model moves. A HAND swings like a leg, strikes while it works, and holds the item.
FIXED, HEAD, LIMB, OTHER_LIMB, HAND, TUMBLING = range(6)


@record
class Texture(Record):
    texels: Annotated[list[int], LEVEL_STARTS[LEVELS]]


@record
class BlockLook(Record):
    form: U8
    glows: bool
    textures: Annotated[list[U16], 7]  # by direction, then that of a cross
    boxes: RowRange


@record
class ModelPart(Record):
    """A box of a model that faces south and stands on the origin."""

    box: Bounds  # from the pivot
    pivot: Annotated[list[F32], 3]
    tilt: F32  # forwards, in radians
    moves: U8
    textures: Annotated[list[U16], 6]


@record
class ItemLook(Record):
    is_block: bool  # a little cube; else a flat sprite
    textures: Annotated[list[U16], 6]


@record
class Looks(Record):
    look_of: Annotated[list[I16], MAX_STATES]
    solidity: Annotated[list[U8], MAX_STATES]
    blocks: Annotated[list[BlockLook], 12288]
    boxes: Annotated[list[Bounds], 4096]
    items: Annotated[list[ItemLook], MAX_ITEMS]
    models: Annotated[list[RowRange], 256]  # by entity type
    parts: Annotated[list[ModelPart], 1024]
    textures: Annotated[list[Texture], 2048]
    water: int  # a texture
    cracks: Annotated[list[U8], TEXELS * TEXELS]  # the stage from which each texel is cracked
    clouds: Annotated[list[bool], CLOUD_MAP * CLOUD_MAP]
