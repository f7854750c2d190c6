"""A copy of what a player sees in one tick, so that another thread can render it while the world runs."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from gymcraft.util.geometry import Point
from gymcraft.world.entities.hazards import MAX_AIR
from gymcraft.world.entities.health import FEET, HEAD
from gymcraft.world.inventory.player_slots import HOTBAR, selected_slot, storage_indexes
from gymcraft.world.render.buffers import Camera
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level


class HudSlot(NamedTuple):
    item: int
    amount: int
    wear: float  # from 0 to 1


class HudLine(NamedTuple):
    number: int  # increases, so that each web page can tell which lines it has shown
    kind: str  # chat, title, subtitle, actionbar or toast
    text: str


class MenuItem(NamedTuple):
    item: int
    amount: int
    wear: float
    name: str


class MenuSlot(NamedTuple):
    x: int  # in the game's window
    y: int
    content: MenuItem


@dataclass
class HudMenu:
    number: int  # a click names it, so that a late one does not land in the next menu
    type: str
    title: str
    slots: list[MenuSlot]
    carried: MenuItem
    data: list[int]
    buttons: list[MenuItem]


@dataclass
class Hud:
    slots: list[HudSlot]
    chosen: int
    held: str
    health: int  # of 20, like the food
    food: int
    armor: int
    air: int | None  # None while the player can breathe and has caught their breath
    mortal: bool
    doing: str  # dig, eat or nothing
    aimed: str = ""
    lines: list[HudLine] = field(default_factory=list)
    menu: HudMenu | None = None
    death: str = ""  # the message on the death screen


class RenderSnapshot:
    """Make it on the thread that runs the world. `gaze` is a yaw and a pitch in place of the player's own.

    The blocks are not copied. One that changes during rendering spoils a few pixels of one frame.
    """

    def __init__(self, level: Level, player: s.Entity, gaze: tuple[float, float] | None = None) -> None:
        self.level, self.world = level, s.World.from_buffer_copy(level.world)
        self.entities, self.viewer = level.entity_rows().copy(), level.player_of(player).entity
        self.world.entities = self.entities.ctypes.data  # type: ignore[assignment]
        self.gaze = gaze or (player.yaw, player.pitch)
        self.camera: Camera | None = None  # in place of the player's eyes
        self.outline: tuple[Point, Point] | None = None  # the corners of the block that is aimed at
        self.hud = _hud_of(level, player)

        is_bolt = (self.entities["type"] == level.tables.ids.lightning_bolt) & (self.entities["id"] != 0)
        self.bolts = self.entities[is_bolt]
        self.entities["id"][is_bolt] = 0

    @property
    def eyes(self) -> Point:
        player = self.entities[self.viewer]
        return player["x"], player["y"] + player["eye_height"], player["z"]


def hud_slot(level: Level, stack: s.Stack) -> HudSlot:
    durability = level.tables.items[stack.item].durability
    return HudSlot(stack.item, stack.count, stack.damage / durability if durability else 0)


def _hud_of(level: Level, player: s.Entity) -> Hud:
    inventory = level.containers[player.inventory].slots
    stacks = [inventory[index] for index in storage_indexes(level, player)[:HOTBAR]]
    held, items = level.held_by(player).item, level.tables.items
    return Hud(
        [hud_slot(level, stack) for stack in stacks],
        selected_slot(level, player),
        level.rules.items[held].title if held else "",
        math.ceil(20 * max(player.health, 0) / level.tables.entities[player.type].max_health),
        20 - player.hunger,
        round(sum(items[stack.item].armor for stack in inventory[FEET : HEAD + 1])),
        2 * math.ceil(10 * max(MAX_AIR - player.breath_used, 0) / MAX_AIR) if player.breath_used else None,
        not player.invulnerable,
        {s.DIGGING: "dig", s.ATTACKING: "dig", s.EATING: "eat"}.get(player.job.kind, ""),
    )
