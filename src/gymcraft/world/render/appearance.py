"""The records of block, item and entity models and textures. The `textures` package fills them."""

from typing import Annotated

from gymcraft.jit.structs import F32, U8, U16, Record, record
from gymcraft.world.tables.schema import MAX_ITEMS, MAX_STATES, Bounds, RowRange

TEXELS = 16  # along the side of a texture
LEVELS = 4  # mipmap levels: full size, a half, a quarter and an eighth
LEVEL_STARTS = (0, 256, 320, 336, 340)
CRACK_STAGES = 8
CLOUD_MAP = 64

# A texel is 0xAARRGGBB, where AA is one of these.
HOLE, TINTED, OPAQUE = range(3)

# Values of `BlockModel.form`. SIEVE is a cube with holes. POOL is lava, a full cube under more lava.
UNSEEN, CUBE, SIEVE, BOXES, CROSS, POOL = range(6)

# `Assets.contents` has all that a ray needs to know of a state in one number, so that one gather reads it.
SOLIDITY, WATER_HEIGHT, GLOWS = 0b11, 0b111100, 0b1000000  # masks
NINTH = 0b100  # of a cell: the unit of WATER_HEIGHT
MODEL_SHIFT = 8  # the bits from here up are its row of `Assets.blocks`

# Values of SOLIDITY. DENSE is leaves, opaque from afar. It and SOLID cause ambient occlusion.
EMPTY, PARTIAL, DENSE, SOLID = range(4)

# How a model part is animated. A HAND swings like a leg, holds the item, and strikes during an action.
FIXED, HEAD, LIMB, OTHER_LIMB, HAND, TUMBLING = range(6)


@record
class Texture(Record):
    texels: Annotated[list[int], LEVEL_STARTS[LEVELS]]


@record
class BlockModel(Record):
    form: U8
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
class ItemModel(Record):
    is_block: bool  # a little cube; else a flat sprite
    textures: Annotated[list[U16], 6]


@record
class Assets(Record):
    contents: Annotated[list[int], MAX_STATES]
    blocks: Annotated[list[BlockModel], 12288]
    boxes: Annotated[list[Bounds], 4096]
    items: Annotated[list[ItemModel], MAX_ITEMS]
    models: Annotated[list[RowRange], 256]  # by entity type
    parts: Annotated[list[ModelPart], 1024]
    textures: Annotated[list[Texture], 2048]
    water: int  # a texture
    cracks: Annotated[list[U8], TEXELS * TEXELS]  # the stage from which each texel is cracked
    clouds: Annotated[list[bool], CLOUD_MAP * CLOUD_MAP]
