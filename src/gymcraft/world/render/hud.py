"""The HUD: crosshair, held item, hotbar, hearts and food bar."""

import functools
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from gymcraft.jit.structs import as_array
from gymcraft.world.render.appearance import HOLE, TEXELS
from gymcraft.world.render.textures import vanilla_assets
from gymcraft.world.state.level import Level
from gymcraft.world.state.records import ATTACKING, BACKPACK, DIGGING, MAIN_HAND, Entity
from gymcraft.world.tables.schema import EAST, SOUTH, UP

_SLOT, _SLOTS = 20, 9
_WIDTH, _HEIGHT = _SLOT * _SLOTS + 2, 32  # of the hotbar with the two rows above it
_HEART = ".xx.xx. xxxxxxx xxxxxxx .xxxxx. ..xxx.. ...x..."
_FOOD = "...xxx. ..xxxxx ..xxxxx ..xxxx. .x..... xx....."
_DIGITS = (0x7B6F, 0x2C97, 0x73E7, 0x73CF, 0x5BC9, 0x79CF, 0x79EF, 0x7249, 0x7BEF, 0x7BCF)  # 3 by 5 bits


def with_hud(pixels: NDArray[np.uint8], level: Level, agent: Entity) -> NDArray[np.uint8]:
    image, inventory = Image.fromarray(pixels), level.inventory_of(agent)
    width, height = image.size
    slots = inventory.slots
    _draw_hand(image, slots[MAIN_HAND].item, agent.job.kind in (DIGGING, ATTACKING), level.header.tick)

    # The agent has a hand and a backpack, so the bar shows the hand, then the first things in that.
    carried = [stack for stack in slots[BACKPACK : inventory.size] if stack.item]
    health = math.ceil(20 * max(agent.health, 0) / level.tables.entities[agent.type].max_health)
    shown = [slots[MAIN_HAND], *carried][:_SLOTS]
    bar = _bar(tuple((stack.item, stack.count) for stack in shown), health, 20 - agent.hunger)
    scale = min(width / _WIDTH, max(1, height // 240), height / _HEIGHT / 3)
    bar = bar.resize((max(1, int(_WIDTH * scale)), max(1, int(_HEIGHT * scale))), Image.Resampling.BOX)
    image.paste(bar, ((width - bar.width) // 2, height - bar.height), bar)

    draw, arm, x, y = ImageDraw.Draw(image), max(1, height // 64), width // 2, height // 2
    draw.line((x - arm, y, x + arm, y), "white", 1 + height // 540)
    draw.line((x, y - arm, x, y + arm), "white", 1 + height // 540)
    return np.array(image)


def _draw_hand(image: Image.Image, item: int, working: bool, tick: int) -> None:
    size = max(4, min(image.size) * 2 // 5)
    swing = round(abs(math.sin(tick * 0.55)) * 3) if working else 0
    hand = _hand(item, size, swing)
    corner = image.width * 4 // 5 - size // 2 - swing * size // 10, image.height - size * 9 // 10
    image.paste(hand, corner, hand)


@functools.lru_cache(maxsize=64)
def _hand(item: int, size: int, swing: int) -> Image.Image:
    if item == 0:
        hand = Image.new("RGBA", (size, size))
        for colour, corners in (
            ("#dca880", (3, 4, 5, 3, 10, 12, 6, 12)),
            ("#b8865f", (3, 4, 6, 12, 4.6, 12, 2.6, 5.4)),
        ):
            ImageDraw.Draw(hand).polygon([value * size / 10 for value in corners], colour)
        return hand
    if vanilla_assets().items[item].is_block:
        return icon_of(item, size).rotate(5 * swing)
    hand = Image.new("RGBA", (size, size))
    hand.paste(icon_of(item, size * 3 // 4), (size // 8, size // 8))
    return hand.rotate(25 + 18 * swing)


def _texture(number: int, light: float = 1.0) -> Image.Image:
    texels = as_array(vanilla_assets().textures[number].texels)[: TEXELS * TEXELS].reshape(TEXELS, TEXELS)
    colours = [(texels >> shift & 255) * light for shift in (16, 8, 0)]
    return Image.fromarray(np.dstack([*colours, 255 * (texels >> 24 != HOLE)]).astype(np.uint8))


@functools.lru_cache(maxsize=256)
def icon_of(item: int, size: int) -> Image.Image:
    model = vanilla_assets().items[item]
    if not model.is_block:
        return _texture(model.textures[SOUTH]).resize((size, size), Image.Resampling.NEAREST)
    icon, half = Image.new("RGBA", (size, size)), 0.45
    for face, light, corner, across, down in (
        (UP, 1.0, (0.5, 0), (half, 0.23), (-half, 0.23)),
        (SOUTH, 0.8, (0.5 - half, 0.23), (half, 0.23), (0, 0.54)),
        (EAST, 0.6, (0.5, 0.46), (half, -0.23), (0, 0.54)),
    ):
        back = np.linalg.inv(np.array([across, down]).T * size / TEXELS)
        matrix = np.column_stack([back, -back @ np.multiply(corner, size)]).ravel().tolist()
        icon.alpha_composite(
            _texture(model.textures[face], light).transform(icon.size, Image.Transform.AFFINE, matrix)
        )
    return icon


@functools.lru_cache(maxsize=16)
def _bar(stacks: tuple[tuple[int, int], ...], health: int, food: int) -> Image.Image:
    bar, top = Image.new("RGBA", (_WIDTH, _HEIGHT)), _HEIGHT - _SLOT - 2
    draw = ImageDraw.Draw(bar)
    for slot in reversed(range(_SLOTS)):
        box = slot * _SLOT, top, (slot + 1) * _SLOT + 1, _HEIGHT - 1
        draw.rectangle(box, (16, 16, 20, 150), "#8a8a90" if slot else "white", 2 - bool(slot))
    for slot, (item, count) in enumerate(stacks):
        if item:
            bar.alpha_composite(icon_of(item, 16), (slot * _SLOT + 3, top + 3))
        for place, digit in enumerate(reversed(str(count) if count > 1 else "")):
            dots = [(14 - bit) for bit in range(15) if _DIGITS[int(digit)] >> bit & 1]
            _draw_dots(
                draw, [(dot % 3, dot // 3) for dot in dots], slot * _SLOT + 16 - 4 * place, top + 14, "white"
            )
    for place in range(10):
        for drawing, x, points, colour in (
            (_HEART, 1 + 8 * place, health, "#e8302c"),
            (_FOOD, _WIDTH - 9 - 8 * place, food, "#d08838"),
        ):
            shape = [
                (u, v) for v, row in enumerate(drawing.split()) for u, mark in enumerate(row) if mark == "x"
            ]
            _draw_dots(draw, shape, x, 2, "#4a4448")
            draw.point([(x + u, 2 + v) for u, v in shape if 2 * place + (u > 3) < points], colour)
    return bar


def _draw_dots(draw: ImageDraw.ImageDraw, dots: list[tuple[int, int]], x: int, y: int, colour: str) -> None:
    draw.point([(x + u + 1, y + v + 1) for u, v in dots], "#18181c")
    draw.point([(x + u, y + v) for u, v in dots], colour)
