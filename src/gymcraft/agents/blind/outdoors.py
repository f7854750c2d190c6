"""Blind scripts for the short tasks on generated land."""

import math
from collections.abc import Iterator
from itertools import product

from gymcraft.agents.blind.script import GROUND, Briefing, block, columns, pause
from gymcraft.agents.text.tiers import ASSISTED, RAW, SKILLS

_SWEEP_SPACING = 2.7  # between stops, each of which covers 1.5 blocks around it


def chop_tree(briefing: Briefing) -> Iterator[str]:
    logs = briefing.options.get("count", 3)
    if briefing.tier == SKILLS:
        while True:
            yield f"/mine #logs {logs}"
    if briefing.tier == ASSISTED:  # a guess costs a step, and digs whatever has been seen there
        yield from (f"/dig {x} {GROUND + 1} {z} {min(logs, 16)}" for x, z in columns(3, 8))
        return
    for x, z in columns(4, 8):
        trunk = (f"/break_block {x} {GROUND + y} {z}" for y in (1, 0, 2))
        yield block(f"/move_to {x + 0.5} {GROUND} {z + 0.5} 2.5", *trunk, "/timeout 15")
    yield from (f"/pick_up_item {drop}" for drop in range(60, 2, -1))


def navigate(briefing: Briefing) -> Iterator[str]:
    """Stops all over the ring in which the target lies."""
    for radius in (24, 26.5, 21.5, 29):
        stops = round(2 * math.pi * radius / _SWEEP_SPACING)
        for angle in (2 * math.pi * stop / stops for stop in range(stops)):
            x, z = 0.5 + radius * math.cos(angle), 0.5 + radius * math.sin(angle)
            yield block(f"/move_to {x:.1f} {GROUND} {z:.1f} 0.3", "/timeout 20")


def fight(briefing: Briefing) -> Iterator[str]:
    """The mobs have the first ids after the agent's."""
    while True:
        for mob in range(2, 2 + briefing.options.get("count", 2)):
            if briefing.tier == RAW:  # it stands and strikes, since a chase loses
                yield block(f"/attack_once {mob}", pause(4))
                yield pause(1)
            else:
                yield f"/fight {mob}"


def build(briefing: Briefing) -> Iterator[str]:
    """Lays a floor on the site, which earns part of the reward. The blueprint cannot be guessed."""
    yield f"/move_to 1.5 {GROUND} 0.5 0.3"
    yield from (f"/set_block {x} {GROUND} {z} cobblestone" for x, z in product(range(2, 6), range(-2, 3)))


def open_chest(briefing: Briefing) -> Iterator[str]:
    """Guesses cells. No command searches for a chest and leaves it standing."""
    for x, z in columns(12, 20):
        if briefing.tier == RAW:
            yield block(f"/move_to {x + 0.5} {GROUND} {z + 0.5} 3", f"/open_menu block {x} {GROUND} {z}")
        else:
            yield block(f"/walk {x} {GROUND} {z} ticks=100", f"/open {x} {GROUND} {z}")


def survive_night(briefing: Briefing) -> Iterator[str]:
    """Digs three blocks down, and closes the hole."""
    if briefing.tier == SKILLS:
        yield "/shelter"
    elif briefing.tier == ASSISTED:
        yield from (f"/dig 0 {GROUND - depth} 0" for depth in (1, 2, 3))
        yield from ("/wait 10", "/collect dirt", f"/place dirt at 0 {GROUND - 1} 0")
    else:
        yield from (block(f"/break_block 0 {GROUND - depth} 0", pause(10)) for depth in (1, 2, 3))
        yield from (f"/pick_up_item {drop}" for drop in range(2, 60))
        yield from (f"/set_block 0 {GROUND - 1} 0 {material}" for material in ("dirt", "sand", "cobblestone"))
    while True:
        yield pause(1000) if briefing.tier == RAW else "/wait 13000"
