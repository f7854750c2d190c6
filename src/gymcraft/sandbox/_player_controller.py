"""Applies keyboard and mouse input to a player each tick, and builds what the player sees."""

import threading
import time
from collections import deque
from typing import Literal

import numpy as np

from gymcraft.commands import Console
from gymcraft.commands.arguments import items
from gymcraft.sandbox._game_modes import keeping_item_in_creative
from gymcraft.sandbox._loop import TICK_SECONDS
from gymcraft.sandbox._statistics import Statistics
from gymcraft.util.geometry import Point
from gymcraft.util.types import Array
from gymcraft.world.command_kernels import break_block
from gymcraft.world.entities.item_entities import throw_item
from gymcraft.world.inventory.player_slots import HOTBAR, cycle_hotbar, select_slot, selected_slot
from gymcraft.world.player.held_items import empty_furnaces
from gymcraft.world.player.mouse import (
    USE_TICKS,
    CrosshairTarget,
    crosshair_target,
    is_using_item,
    left_click,
    release_use_button,
    right_click,
)
from gymcraft.world.player.sleeping import BED_MESSAGES
from gymcraft.world.render.render_snapshot import HudLine, RenderSnapshot
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level
from gymcraft.world.tables.schema import AIR, BED

MovementKey = Literal[
    "forward", "back", "left", "right", "jump", "sneak", "sprint", "hit", "use", "drop", "row"
]
_DIG_PAUSE = 5  # ticks between two blocks of one held button, as in the game
_LINE_TICKS = 200
_MAX_LINES, _MAX_LINE_LENGTH = 16, 1000
_TEXT_KINDS = ("chat", "title", "subtitle", "actionbar", "toast", "death")
_BUILDING_MODES = ("survival", "creative")
_TELEPORT_DISTANCE = 5.0  # blocks in a tick, beyond which it was a teleport
_POSITION_FIELDS = ("x", "y", "z", "eye_height")


class Controls:
    """Keyboard and mouse input. Any thread may write it, and the server thread reads it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._down: frozenset[MovementKey] = frozenset()
        self._pressed: frozenset[MovementKey] = frozenset()
        self._turn = 0.0, 0.0
        self._slot: int | None = None
        self._scroll = 0

    def hold(self, keys: frozenset[MovementKey]) -> None:
        """Sets the keys that are held down."""
        with self._lock:
            self._down, self._pressed = keys, self._pressed | (keys - self._down)

    def turn(self, right: float, down: float) -> None:
        with self._lock:
            self._turn = self._turn[0] + right, self._turn[1] + down

    def choose(self, slot: int | None, scroll: int) -> None:
        with self._lock:
            if slot is not None:
                self._slot, self._scroll = slot, 0
            self._scroll += scroll

    def take_keys(self) -> tuple[frozenset[MovementKey], frozenset[MovementKey]]:
        """The keys held this tick, and those newly pressed. A tap between two ticks is in both."""
        with self._lock:
            pressed, self._pressed = self._pressed, frozenset()
            return self._down | pressed, pressed

    def take_turn(self) -> tuple[float, float]:
        with self._lock:
            turn, self._turn = self._turn, (0.0, 0.0)
            return turn

    def take_slot(self, chosen: int) -> int:
        with self._lock:
            slot = (chosen if self._slot is None else self._slot) + self._scroll
            self._slot, self._scroll = None, 0
            return slot


class PlayerController:
    """Only the server thread may call it. Other threads send input through its `controls`."""

    def __init__(self, console: Console, controls: Controls) -> None:
        self._console, self._level, self._controls = console, console.level, controls
        self._keys: frozenset[MovementKey] = frozenset()
        self._dig_pause = self._use_pause = 0
        self._lines: deque[tuple[int, HudLine]] = deque(maxlen=_MAX_LINES)  # with their ticks
        self._before, self._ticked_at = self._positions(), 0.0

    def tick(self, player: s.Entity) -> None:
        """Call before the world's tick."""
        keys, pressed = self._controls.take_keys()
        self._before = self._positions()
        self._ticked_at = time.monotonic()
        self._apply_mouse(player)
        forward, left = ("forward" in keys) - ("back" in keys), ("left" in keys) - ("right" in keys)
        player.keys = s.MovementInput(forward, left, "jump" in keys, "sneak" in keys, "sprint" in keys)
        released, self._keys = self._keys - keys, keys
        if "hit" in released and player.job.kind == s.DIGGING:
            player.job.kind = s.IDLE
        if "use" in released:
            release_use_button(self._level.world, player)
        if player.job.kind == s.SLEEPING:
            if pressed & {"jump", "sneak"}:
                player.job.kind = s.IDLE
        elif self._console.mode_of(player) != "spectator":
            self._apply_buttons(player, pressed)

    def show(self, kind: str, text: str) -> None:
        if kind in _TEXT_KINDS:
            number = max(time.time_ns() // 1000, self._lines[-1][1].number + 1 if self._lines else 0)
            self._lines.append((self._level.header.tick, HudLine(number, kind, text[:_MAX_LINE_LENGTH])))

    def snapshot(self, player: s.Entity) -> RenderSnapshot:
        self._apply_mouse(player)  # now, since turning only 20 times a second would feel slow
        level, aim = self._level, crosshair_target(self._level, player)
        snapshot = RenderSnapshot(level, player)
        self._interpolate(snapshot)
        hud = snapshot.hud
        hud.lines = [line for tick, line in self._lines if level.header.tick - tick < _LINE_TICKS]
        if hud.held:
            hud.held = items.load(level, level.held_by(player)).title[:_MAX_LINE_LENGTH]
        if aim.mob != s.NONE:
            hud.aimed = self._console.name_of(level.entities[aim.mob])[:_MAX_LINE_LENGTH]
        elif aim.state != AIR:
            hud.aimed = level.rules.blocks[level.tables.states[aim.state].block].title
            snapshot.outline = _bounds(level, aim)
        return snapshot

    def _positions(self) -> dict[str, Array]:
        rows = self._level.entity_rows()
        return {part: rows[part].copy() for part in ("id", *_POSITION_FIELDS)}

    def _apply_mouse(self, player: s.Entity) -> None:
        right, down = self._controls.take_turn()
        if right or down:
            player.yaw = (player.yaw + right + 180) % 360 - 180
            player.pitch = min(90.0, max(-90.0, player.pitch + down))
        chosen = selected_slot(self._level, player)
        if (slot := self._controls.take_slot(chosen) % HOTBAR) != chosen:
            select_slot(self._level, player, slot)

    def _apply_buttons(self, player: s.Entity, pressed: frozenset[MovementKey]) -> None:
        level = self._level
        self._dig_pause = 0 if "hit" in pressed else max(0, self._dig_pause - 1)
        self._use_pause = 0 if "use" in pressed else max(0, self._use_pause - 1)
        if "row" in pressed:
            cycle_hotbar(level, player)
        if "drop" in pressed and level.held_by(player).item:
            throw_item(level.world, player, level.held_by(player), 1)
            player.job.kind = s.IDLE
        if "hit" in self._keys:
            self._hit(player, "hit" in pressed)
        elif "use" in self._keys and not self._use_pause and not is_using_item(player):
            self._use(player)
        empty_furnaces(level.world, player)

    def _hit(self, player: s.Entity, is_click: bool) -> None:
        """A held button goes on digging, but each attack needs a new click."""
        level, aim, mode = self._level, crosshair_target(self._level, player), self._console.mode_of(player)
        if (aim.mob != s.NONE and not is_click) or self._dig_pause or mode not in _BUILDING_MODES:
            aim.state, aim.mob = AIR, aim.mob if is_click else s.NONE
        if aim.state != AIR and mode == "creative":
            break_block(level.world, aim.x, aim.y, aim.z, False)
            self._dig_pause = _DIG_PAUSE
        else:
            left_click(level.world, player, aim)

    def _use(self, player: s.Entity) -> None:
        level, aim = self._level, crosshair_target(self._level, player)
        block = level.tables.blocks[level.tables.states[aim.state].block]
        is_usable = block.opens or block.menu or block.kind == BED
        if self._console.mode_of(player) not in _BUILDING_MODES and not is_usable:
            aim.state = AIR
        with keeping_item_in_creative(level, player):
            outcome = right_click(level.world, player, aim, level.effect_of(level.held_by(player)), True)
        if player.job.kind == s.SLEEPING:
            player.job.duration = 0
            self.show("actionbar", "Sleeping. Jump to leave the bed")
        if outcome in BED_MESSAGES:
            self.show("actionbar", BED_MESSAGES[outcome])
        has_worked = outcome == s.DONE or outcome in BED_MESSAGES
        if has_worked or self._console.attached(Statistics).count_right_click(player):
            self._use_pause = USE_TICKS

    def _interpolate(self, snapshot: RenderSnapshot) -> None:
        """Interpolates each entity between its positions in the last two ticks."""
        lag = 1 - (time.monotonic() - self._ticked_at) / TICK_SECONDS
        before, now = self._before, snapshot.entities
        if lag > 0:
            _, old, new = np.intersect1d(before["id"], now["id"], return_indices=True)
            steps = np.array([before[part][old] - now[part][new] for part in _POSITION_FIELDS])
            has_walked = abs(steps).max(axis=0) < _TELEPORT_DISTANCE
            for part, step in zip(_POSITION_FIELDS, steps * has_walked, strict=True):
                now[part][new] += lag * step


def _bounds(level: Level, aim: CrosshairTarget) -> tuple[Point, Point]:
    shape = level.tables.shapes[level.tables.states[aim.state].shape]
    boxes = level.tables.boxes[shape.start : shape.stop]
    corners = [list(corner) for box in boxes for corner in (box.low, box.high)]
    placed = np.clip(corners or [[0.25, 0, 0.25], [0.75, 0.5, 0.75]], 0, 1)
    placed = np.add(placed, (aim.x, aim.y, aim.z))
    return tuple(placed.min(axis=0)), tuple(placed.max(axis=0))
