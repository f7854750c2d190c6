"""The renderer's records: image buffers, the camera and working space."""

from typing import Annotated, NamedTuple

from gymcraft.jit.structs import F32, I16, I64, POINTER, U8, Record, record
from gymcraft.world.state.records import Area

VIEW_DISTANCE = 48.0
EYE_ZOOM = 0.7  # the tangent of half of the game's 70 degrees from top to bottom

WEDGES_A_SIDE = 24
SLOPES = 64
LANES = 64

_Floats = Annotated[list[float], LANES]
_Ints = Annotated[list[int], LANES]


class Vector(NamedTuple):
    x: float
    y: float
    z: float


class Ray(NamedTuple):
    """`start + t * dir` is the point at depth `t`. Positions are relative to the world's lowest corner."""

    start: Vector
    dir: Vector
    inverse: Vector  # 1 / dir, by component
    spread: float  # the width of its pixel at a depth of one block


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
    """Of a column, above its bottom. There is only air from `floor` to `ceiling`, and from `top` up."""

    known: bool
    floor: I16
    ceiling: I16
    top: I16
    roof: I16  # the sun reaches down to here
    ground: I16  # the top of the first thick layer
    lit_top: I16  # there is no block light from here up. It is valid even if `known` is not.


@record
class Wedge(Record):
    """A narrow sector around the eye. For each slope, a mask of the rings where a ray may hit a block."""

    rings: Annotated[list[I64], SLOPES + 1]


@record
class Vec3(Record):
    x: float
    y: float
    z: float


@record
class RayMedium(Record):
    """The stained glass and water that a ray has passed through."""

    tint: int
    water_at: float  # the depth at which it entered water
    water_length: float  # the distance that it travelled in water


@record
class RayPacket(Record):
    """The rays of adjacent pixels, one per lane. Each stage fills a few arrays in a loop of its own.

    The purely arithmetic stages are vectorised (SIMD), and the others do not stall on their results.
    """

    first_pixel: int
    count: int
    dy: float
    inverse_y: float
    dx: _Floats
    dz: _Floats
    inverse_x: _Floats
    inverse_z: _Floats
    # Empty-space skipping.
    wedge: _Ints
    slope: _Ints
    per_ring: _Floats  # the depth that a ring takes
    lag: _Floats  # the fraction of the first ring that lies behind the eye
    ring_face: _Ints  # by which it enters a ring
    rings: Annotated[list[I64], LANES]  # that are still to come
    # Marching. In the end `t`, `face` and `cell` are those of the hit, and `cell` is NONE without one.
    t: _Floats
    stop: _Floats  # of this run of rings
    end: _Floats  # of the world
    face: _Ints
    cell: _Ints
    next_x: _Floats
    next_y: _Floats
    next_z: _Floats
    media: Annotated[list[RayMedium], LANES]
    # Shading, by the cell in front of the hit.
    front: _Ints
    column: _Ints
    height: _Floats
    steps: Annotated[list[_Ints], 2]  # to its two neighbours nearest to the hit
    nearness: Annotated[list[_Floats], 2]
    corners: _Ints  # bits: whether each of those two, and the diagonal between them, is a cube
    place: _Ints  # the texel's index
    roof: _Ints
    ground: _Ints
    glows: _Ints
    block_light: _Floats  # from 0 to 1
    shortening: _Floats  # 1 / the length of the ray's direction
    colour: _Ints


@record
class Frame(Record):
    """What all rays of one frame share. Only the eye and its wedges are kept between frames."""

    eye: Vec3
    forward: Vec3
    right: Vec3  # these two are as long as a pixel is wide
    down: Vec3
    pixel: float  # its width at a depth of one block
    sun: Vec3
    daylight: float
    overcast: bool
    buried: bool  # the eye is under the ground
    zenith: int
    horizon: int
    depths: int  # the colour below the horizon
    cloud: int
    glow: int  # around the sun
    drift: float  # of the clouds
    dug: I64  # the cell that the agent digs
    crack_stage: int
    has_wedge: Annotated[list[bool], 4 * WEDGES_A_SIDE]
    strip: RayPacket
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
    light_changes: I64


@record
class Picture(Record):
    """Belongs to one world. A `Canvas` owns what it points to."""

    width: int
    height: int
    rgb: Annotated[list[U8], POINTER]
    depth: Annotated[list[F32], POINTER]
    columns: Annotated[list[ColumnHeights], POINTER]
    frame: Annotated[Frame, POINTER]
    light: LightMap
    camera: Camera
    viewer: int  # the index of the entity whose eyes or overview it shows
    stale: bool  # set it after a reset, a restore, or a write to the blocks that was not counted
    surveyed: bool  # `columns` is valid for the two values below
    block_changes: I64
    seed: I64
