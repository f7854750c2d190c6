"""Rendering the sky: its colours by time of day, the sun, moon, stars, clouds and rain."""

import math

from gymcraft.jit.decorators import kernel, kernel_inlined
from gymcraft.world.blocks.light import DAY_TICKS
from gymcraft.world.render.appearance import CLOUD_MAP, Assets
from gymcraft.world.render.buffers import Frame, Picture, Vector
from gymcraft.world.render.colours import clamp, colour_at, hash16, mix, set_pixel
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
    grey = mix(0x14171F, 0x4E545E if header.thundering else 0x8A929E, day)
    frame.zenith = mix(mix(0x070B1E, 0x4C8DEB, day), grey, gloom)
    frame.horizon = mix(mix(mix(0x1C2748, 0xC4E0FA, day), 0xF59A5C, 0.8 * dusk), grey, gloom)
    frame.depths = mix(mix(0x0C1430, 0x6FA3DC, day), grey, gloom)
    frame.cloud = mix(mix(mix(0x2C3550, 0xFFFFFF, day), 0xFFB9A0, 0.7 * dusk), mix(grey, 0, 0.25), gloom)
    frame.glow = mix(0xFFF6D8, 0xFF8A3C, dusk)
    frame.daylight = MOONLIGHT + (1 - MOONLIGHT) * day * (1 - 0.45 * gloom)
    frame.overcast = gloom > 0
    frame.drift = header.day_time * 0.001


@kernel_inlined
def _with_sun_moon_stars(frame: Frame, unit: Vector, colour: int) -> int:
    towards = unit.x * frame.sun.x + unit.y * frame.sun.y
    if towards > 0.8:
        near = (towards - 0.8) * 5
        colour = mix(colour, frame.glow, 0.55 * near * near * near * clamp(1 + 6 * unit.y, 0.0, 1.0))
    if unit.y <= 0:
        return colour
    if abs(towards) > 0.99:  # both are square
        up = unit.y * frame.sun.x - unit.x * frame.sun.y
        if max(abs(up), abs(unit.z)) < (0.07 if towards > 0 else 0.05):
            crater = hash16(math.floor(up * 60), math.floor(unit.z * 60)) < 16000
            return 0xFFFBE0 if towards > 0 else 0xB4BCD0 if crater else 0xE4E9F5
    if frame.sun.y < 0:
        star = hash16(math.floor(unit.x * 150) + 512 * math.floor(unit.y * 150), math.floor(unit.z * 150))
        if star < 200:
            return mix(colour, 0xE8ECFF, clamp(-frame.sun.y * 4, 0.0, 1.0) * (star + 100) / 300)
    return colour


@kernel_inlined
def with_sky_objects(assets: Assets, frame: Frame, unit: Vector, colour: int) -> int:
    """Adds the sun, moon, stars and clouds to the sky's plain colour."""
    if not frame.overcast:
        colour = _with_sun_moon_stars(frame, unit, colour)
    if unit.y > 0.08:
        reach = _CLOUD_HEIGHT / unit.y
        x = math.floor(frame.eye.x * (1 / _CLOUD_WIDTH) + frame.drift + unit.x * reach) & CLOUD_MAP - 1
        z = math.floor(frame.eye.z * (1 / _CLOUD_WIDTH) + unit.z * reach) & CLOUD_MAP - 1
        colour = mix(
            colour, frame.cloud, assets.clouds[x * CLOUD_MAP + z] * clamp(4 * unit.y - 0.32, 0.0, 0.8)
        )
    return colour


@kernel
def draw_rain(w: World, picture: Picture) -> None:
    """Streaks over the whole picture, but not over what is within arm's reach."""
    length, colour = max(2, picture.height // 16), mix(0, 0xB4C8F0, picture.frame.daylight)
    for drop in range(picture.width // 2):
        x = hash16(drop, 1) % picture.width
        top = (hash16(drop, 2) + w.header.tick * (length + drop % 3)) % (picture.height + length) - length
        for y in range(max(top, 0), min(top + length, picture.height)):
            pixel = y * picture.width + x
            if picture.depth[pixel] > 1.5:
                set_pixel(picture, pixel, mix(colour_at(picture, pixel), colour, 0.4))
