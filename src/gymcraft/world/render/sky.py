"""Rendering the sky: its colours by time of day, the sun, moon, stars, clouds and rain."""

import math

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.jit.simd import Ints, IntsLike, any_of, floor, maximum, multiply_high, where
from gymcraft.world.blocks.light import DAY_TICKS
from gymcraft.world.render.appearance import CLOUD_MAP, Assets
from gymcraft.world.render.buffers import Frame, Picture
from gymcraft.world.render.colours import colour_at, mix, mix_one, set_pixel
from gymcraft.world.render.rays import Vectors, clamp, clip
from gymcraft.world.state.records import World

MOONLIGHT = 0.36
_CLOUD_HEIGHT = 5.0  # in the widths of a cloud's square
_CLOUD_WIDTH = 12.0


@kernel
def set_sky(w: World, frame: Frame) -> None:
    header = w.header
    angle = header.day_time % DAY_TICKS * (2 * math.pi / DAY_TICKS)
    across, height = math.cos(angle), math.sin(angle) + 0.26  # it sets at DUSK and rises at DAWN
    length = math.sqrt(across * across + height * height)
    frame.sun.x, frame.sun.y = across / length, height / length
    day = clamp(0.45 + 2.4 * height, 0.0, 1.0)
    gloom = 0.9 if header.thundering else 0.75 if header.raining else 0.0
    dusk = clamp(1 - abs(height - 0.03) / 0.22, 0.0, 1.0) * (1 - gloom)
    grey = mix_one(0x14171F, 0x4E545E if header.thundering else 0x8A929E, day)
    frame.zenith = mix_one(mix_one(0x070B1E, 0x4C8DEB, day), grey, gloom)
    frame.horizon = mix_one(mix_one(mix_one(0x1C2748, 0xC4E0FA, day), 0xF59A5C, 0.8 * dusk), grey, gloom)
    frame.depths = mix_one(mix_one(0x0C1430, 0x6FA3DC, day), grey, gloom)
    cloud = mix_one(mix_one(0x2C3550, 0xFFFFFF, day), 0xFFB9A0, 0.7 * dusk)
    frame.cloud = mix_one(cloud, mix_one(grey, 0, 0.25), gloom)
    frame.glow = mix_one(0xFFF6D8, 0xFF8A3C, dusk)
    frame.daylight = MOONLIGHT + (1 - MOONLIGHT) * day * (1 - 0.45 * gloom)
    frame.overcast = gloom > 0
    frame.drift = header.day_time * 0.001 % CLOUD_MAP


@kernel
def _hash16(a: IntsLike, b: IntsLike) -> Ints:
    """A pseudo-random number below 65,536."""
    value = (a * 0x2C1B3C6D ^ b * 0x297A2D39) & 0xFFFFFFF
    value ^= value >> 13
    return multiply_high(value, 0x1B873593) << 12 & 0xF000 | value * 0x1B873593 >> 20 & 0xFFF


@kernel_inlined
def _with_sun_moon_stars(frame: Frame, unit: Vectors, colour: Ints) -> Ints:
    towards, is_up = unit.x * frame.sun.x + unit.y * frame.sun.y, unit.y > 0
    if any_of(towards > 0.8):
        near = maximum((towards - 0.8) * 5, 0.0)
        colour = mix(colour, frame.glow, 0.55 * near * near * near * clip(1 + 6 * unit.y, 0.0, 1.0))
    if frame.sun.y < 0:
        star = _hash16(Ints(floor(unit.x * 150) + 512 * floor(unit.y * 150)), Ints(floor(unit.z * 150)))
        brightness = (star + 100) * (clamp(-frame.sun.y * 4, 0.0, 1.0) / 300)
        colour = mix(colour, 0xE8ECFF, where(is_up & (star < 200), brightness, 0.0))
    if any_of(abs(towards) > 0.99):  # both are square
        up = unit.y * frame.sun.x - unit.x * frame.sun.y
        crater = _hash16(Ints(floor(up * 60)), Ints(floor(unit.z * 60))) < 16000
        inside = is_up & (maximum(abs(up), abs(unit.z)) < where(towards > 0, 0.07, 0.05))
        colour = where(inside, where(towards > 0, 0xFFFBE0, where(crater, 0xB4BCD0, 0xE4E9F5)), colour)
    return colour


@kernel_inlined
def haze_colour(frame: Frame, unit: Vectors) -> Ints:
    """The sky's plain colour in a direction."""
    low = 1 - abs(unit.y)
    return mix(where(unit.y > 0, frame.zenith, frame.depths), frame.horizon, low * low * low)


@kernel_inlined
def with_sky_objects(assets: Assets, frame: Frame, unit: Vectors, colour: Ints) -> Ints:
    """Adds the sun, moon, stars and clouds to the sky's plain colour."""
    if not frame.overcast:
        colour = _with_sun_moon_stars(frame, unit, colour)
    reach = _CLOUD_HEIGHT / maximum(unit.y, 0.08)
    x = Ints(floor(frame.eye.x * (1 / _CLOUD_WIDTH) + frame.drift + unit.x * reach)) & CLOUD_MAP - 1
    z = Ints(floor(frame.eye.z * (1 / _CLOUD_WIDTH) + unit.z * reach)) & CLOUD_MAP - 1
    cover = where(assets.clouds[x * CLOUD_MAP + z], clip(4 * unit.y - 0.32, 0.0, 0.8), 0.0)
    return mix(colour, frame.cloud, cover)


@kernel
def draw_rain(w: World, picture: Picture) -> None:
    """Streaks over the whole picture, but not over what is within arm's reach."""
    length, colour = max(2, picture.height // 16), mix_one(0, 0xB4C8F0, picture.frame.daylight)
    for drop in range(picture.width // 2):
        x = _hash16(drop, 1)[0] % picture.width
        top = (_hash16(drop, 2)[0] + w.header.tick * (length + drop % 3)) % (picture.height + length) - length
        for y in range(max(top, 0), min(top + length, picture.height)):
            pixel = y * picture.width + x
            if picture.depth[pixel] > 1.5:
                set_pixel(picture, pixel, mix(colour_at(picture, pixel), colour, 0.4)[0])
