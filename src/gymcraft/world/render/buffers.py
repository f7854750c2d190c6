"""The renderer's records: image buffers, the camera and working space."""

from typing import Annotated, NamedTuple

from gymcraft.jit.simd import Floats, Ints
from gymcraft.jit.structs import F32, I16, I64, POINTER, U8, Record, record
from gymcraft.world.state.records import Area
from gymcraft.world.tables.schema import MAX_STATES

VIEW_DISTANCE = 48.0
EYE_ZOOM = 0.7  # the tangent of half of the game's 70 degrees from top to bottom

PATCH = 8  # the side of a square of columns that are measured together
WEDGES_A_SIDE = 8  # at most, since each wedge of the four sides has a bit in `Frame.built_wedges`
SLOPES = 96
STRIP = 16  # tiles, which go through each stage of drawing together


class Vector(NamedTuple):
    x: float
    y: float
    z: float


@record
class Camera(Record):
    x: float
    y: float
    z: float
    yaw: float
    pitch: float
    zoom: float
    far: float
    behind: float  # how far it is from the agent; at 0 it is in the agent's head, which is then not drawn
    section: float  # the height above the world's bottom at which the ground was cut open, or 0


@record
class ColumnHeights(Record):
    """What the light in a column depends on, above its bottom."""

    roof: I16  # the sun reaches down to here
    ground: I16  # the top of the first thick layer
    lit_top: I16  # there is no block light from here up. It is valid even if the rest is not.


@record
class Wedge(Record):
    """A narrow sector around the eye. For each slope, a mask of the rings where a ray may hit a block."""

    rings: Annotated[list[I64], SLOPES + 1]


@record
class Vec3(Record):
    x: F32
    y: F32
    z: F32


@record
class RayPacket(Record):
    """The rays of one tile of pixels, and for each the nearest thing that it has hit or passed through."""

    pixel: Ints
    dir: Annotated[list[Floats], 3]
    inverse: Annotated[list[Floats], 3]
    depth: Floats
    block: Ints  # as in `Assets.contents`, or EMPTY for an entity or the sky
    face: Ints
    tint: Ints  # of stained glass, or 0
    water_at: Floats  # the depth at which it entered water
    water_length: Floats  # the distance that it travelled in water


@record
class Frame(Record):
    """What all rays of one frame share. Nothing is kept between frames, so a thread needs only one."""

    packets: Annotated[list[RayPacket], STRIP]
    rings: Annotated[list[I64], STRIP]  # of each packet: see empty_space.py
    eye: Vec3  # relative to the world's lowest corner
    size: Vec3  # of the world
    forward: Vec3
    right: Vec3  # these two are as long as a pixel is wide
    down: Vec3
    pixel: F32  # its width at a depth of one block
    sun: Vec3
    daylight: F32
    overcast: bool
    in_air: bool  # the eye is inside the world, in a cell with nothing to draw
    in_rain: bool
    buried: bool  # the eye is under the ground
    zenith: int
    horizon: int
    depths: int  # the colour below the horizon
    cloud: int
    glow: int  # around the sun
    drift: F32  # of the clouds
    dug: int  # the cell that the agent digs
    crack_stage: int
    # By palette id. It is as long as `Assets.contents` only so that one variable can hold either.
    contents: Annotated[list[int], MAX_STATES]
    built_wedges: int  # a bit for each
    wedges: Annotated[list[Wedge], 4 * WEDGES_A_SIDE]


@record
class LightMap(Record):
    """The block light around the eye: see block_light.py. Cells are indexes into `World.blocks`."""

    levels: Annotated[list[U8], POINTER]  # by cell
    sources: Annotated[list[int], POINTER]
    lit: Annotated[list[int], POINTER]  # the cells whose level is not 0, the brightest first
    source_count: int
    lit_count: int
    box: Area  # relative to the world's lowest corner
    top: int  # no cell from this height up is lit
    light_changes: I64


@record
class Picture(Record):
    """Belongs to one world. A `Canvas` owns what it points to."""

    width: int
    height: int
    rgb: Annotated[list[U8], POINTER]
    depth: Annotated[list[F32], POINTER]
    columns: Annotated[list[ColumnHeights], POINTER]
    air: Annotated[list[int], POINTER]  # by column: see heightmap.py
    is_measured: Annotated[list[bool], POINTER]  # by patch of columns
    frame: Annotated[Frame, POINTER]
    light: LightMap
    camera: Camera
    viewer: int  # the index of the entity whose eyes or overview it shows
    stale: bool  # set it after a reset, a restore, or a write to the blocks that was not counted
    surveyed: bool  # `is_measured` is valid for the two values below
    block_changes: I64
    seed: I64
