"""A picture's buffers, its camera, and the working space for drawing it."""

from typing import Annotated, NamedTuple

from gymcraft.jit.structs import F32, I16, I64, POINTER, U8, Record, record

VIEW_DISTANCE = 48.0
EYE_ZOOM = 0.7  # the tangent of half of the game's 70 degrees from top to bottom

WEDGES_A_SIDE = 24
SLOPES = 64
LANES = 64

_Reals = Annotated[list[float], LANES]
_Wholes = Annotated[list[int], LANES]


class Vector(NamedTuple):
    x: float
    y: float
    z: float


class Ray(NamedTuple):
    """`start + t * way` is `t` blocks deep in the picture. Places count from the world's lowest corner."""

    start: Vector
    way: Vector
    inverse: Vector  # of each part of `way`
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
class Heights(Record):
    """Of a column, above its bottom. There is only air from `floor` to `ceiling`, and from `top` up."""

    known: bool
    floor: I16
    ceiling: I16
    top: I16
    roof: I16  # the sun reaches down to here
    ground: I16  # the top of the first thick layer


@record
class Wedge(Record):
    """A thin slice of the compass. For each slope, the bits are the rings in which a ray may meet a block."""

    rings: Annotated[list[I64], SLOPES + 1]


@record
class Axis(Record):
    x: float
    y: float
    z: float


@record
class Passage(Record):
    """What a ray has passed through."""

    tint: int
    water_at: float
    water_way: float


@record
class Strip(Record):
    """The rays of some pixels side by side. Each stage fills a few lists, in a loop of its own.

    The stages that only do sums become vector instructions, and the others do not wait for those sums.
    """

    first_pixel: int
    count: int
    way_y: float
    inverse_y: float
    way_x: _Reals
    way_z: _Reals
    inverse_x: _Reals
    inverse_z: _Reals
    # Skipping air.
    wedge: _Wholes
    slope: _Wholes
    per_ring: _Reals  # the depth that a ring takes
    lag: _Reals  # the share of the first ring that lies behind the eye
    ring_face: _Wholes  # by which it enters a ring
    rings: Annotated[list[I64], LANES]  # that are still to come
    # Marching. In the end `t`, `face` and `cell` are those of the hit, and `cell` is NONE without one.
    t: _Reals
    stop: _Reals  # of this run of rings
    end: _Reals  # of the world
    face: _Wholes
    cell: _Wholes
    next_x: _Reals
    next_y: _Reals
    next_z: _Reals
    passages: Annotated[list[Passage], LANES]
    # Shading, by the cell in front of the hit.
    front: _Wholes
    column: _Wholes
    height: _Reals
    steps: Annotated[list[_Wholes], 2]  # to its two neighbours nearest to the hit
    nearness: Annotated[list[_Reals], 2]
    corners: _Wholes  # as bits: those two are cubes, and the one between them
    place: _Wholes  # in the texture
    roof: _Wholes
    ground: _Wholes
    glows: _Wholes
    shortening: _Reals  # that makes its way one block long
    colour: _Wholes


@record
class Frame(Record):
    """What all rays of one drawing share. Only the eye and its wedges outlive that."""

    eye: Axis
    forward: Axis
    right: Axis  # these two are as long as a pixel is wide
    down: Axis
    pixel: float  # its width at a depth of one block
    sun: Axis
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
    strip: Strip
    wedges: Annotated[list[Wedge], 4 * WEDGES_A_SIDE]


@record
class Picture(Record):
    """Belongs to one world. A `Canvas` owns what it points to."""

    width: int
    height: int
    rgb: Annotated[list[U8], POINTER]
    depth: Annotated[list[F32], POINTER]
    columns: Annotated[list[Heights], POINTER]
    frame: Annotated[Frame, POINTER]
    camera: Camera
    stale: bool  # set it after a reset, a restore, or a write to the blocks that was not counted
    surveyed: bool  # the columns hold for the two numbers below
    block_changes: I64
    seed: I64
