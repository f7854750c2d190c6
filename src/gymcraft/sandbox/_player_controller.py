"""Applies keyboard and mouse input to a player each tick, and builds what the player sees."""

import time
from collections import deque

import numpy as np

from gymcraft.commands import Console
from gymcraft.sandbox._aim import aim_of, outline_of
from gymcraft.sandbox._controls import ButtonClick, Controls, MovementKey, SlotClick
from gymcraft.sandbox._flight import set_flying
from gymcraft.sandbox._game_modes import attack_or_dig, drop_held_item, opens_menu, use_held_item
from gymcraft.sandbox._loop import TICK_SECONDS
from gymcraft.sandbox._menu_screen import menu_screen, name_of
from gymcraft.sandbox._placement import update_neighbours
from gymcraft.sandbox._statistics import Statistics
from gymcraft.util.geometry import Cell
from gymcraft.util.types import Array
from gymcraft.world.inventory.container_menu import ContainerMenu
from gymcraft.world.inventory.menu_layouts import NoMenuError
from gymcraft.world.inventory.player_slots import HOTBAR, select_slot, selected_slot
from gymcraft.world.player.mouse import USE_TICKS, is_using_item, release_use_button
from gymcraft.world.player.sleeping import BED_MESSAGES
from gymcraft.world.render.render_snapshot import HudLine, RenderSnapshot
from gymcraft.world.state import records as s
from gymcraft.world.tables.schema import AIR

_DIG_PAUSE = 5  # ticks between two blocks of one held button, as in the game
_DOUBLE_JUMP_TICKS = 7
_LINE_TICKS = 200
_MAX_LINES, _MAX_LINE_LENGTH = 16, 1000
_TEXT_KINDS = ("chat", "title", "subtitle", "actionbar", "toast")
_TELEPORT_DISTANCE = 5.0  # blocks in a tick, beyond which it was a teleport
_POSITION_FIELDS = ("x", "y", "z", "eye_height")


class PlayerController:
    """Only the server thread may call it. Other threads send input through its `controls`."""

    def __init__(self, console: Console, controls: Controls) -> None:
        self._console, self._level, self._controls = console, console.level, controls
        self._keys: frozenset[MovementKey] = frozenset()
        self._dig_pause = self._use_pause = self._double_jump_ticks = 0
        self._lines: deque[tuple[int, HudLine]] = deque(maxlen=_MAX_LINES)  # with their ticks
        self._before, self._ticked_at = self._positions(), 0.0
        self._menu: ContainerMenu | None = None
        self._menu_number = 0
        self._dug: tuple[Cell, int] | None = None  # the cell and the state that the last tick was digging
        self._death_message, self._wants_respawn = "", False

    @property
    def delays_respawn(self) -> bool:
        """Whether a page shows the death screen, and its button has not been pressed."""
        return bool(self._death_message and self._controls.open_pages and not self._wants_respawn)

    def show_death_screen(self, message: str) -> None:
        self._death_message, self._wants_respawn = message[:_MAX_LINE_LENGTH], False

    def close_screens(self) -> None:
        """Call when the player has respawned, and before they leave."""
        self._death_message = ""
        self._close_menu()

    def tick(self, player: s.Entity) -> None:
        """Call before the world's tick."""
        keys, pressed = self._controls.take_keys()
        self._before = self._positions()
        self._ticked_at = time.monotonic()
        dug, self._dug = self._dug, None
        if dug and self._level.state_at(dug[0]) != dug[1]:
            update_neighbours(self._level, dug[0])
        self.apply_pending_input(player)
        if self._menu or player.health <= 0:
            keys = pressed = frozenset()
        self._apply_movement(player, keys, pressed)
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

    def apply_pending_input(self, player: s.Entity) -> bool:
        """All that would feel slow if it waited for a tick. Returns whether a screen was used."""
        self._apply_mouse(player)
        actions = self._controls.take_actions()
        if player.health <= 0:
            self._wants_respawn |= "respawn" in actions
            return bool(actions)
        if self._menu and not self._menu.still_valid():
            self._close_menu()
        for action in actions:
            match action:
                case "inventory" if not self._menu:
                    self._open_menu(player, None)
                case "close":
                    self._close_menu()
                case SlotClick(self._menu_number, slot, button, click_type) if self._menu:
                    self._menu.clicked(slot, button, click_type)
                case ButtonClick(self._menu_number, button) if self._menu:
                    self._menu.click_button(button)
        return bool(actions)

    def show(self, kind: str, text: str) -> None:
        if kind in _TEXT_KINDS:
            number = max(time.time_ns() // 1000, self._lines[-1][1].number + 1 if self._lines else 0)
            self._lines.append((self._level.header.tick, HudLine(number, kind, text[:_MAX_LINE_LENGTH])))

    def snapshot(self, player: s.Entity) -> RenderSnapshot:
        level, aim = self._level, aim_of(self._level, player)
        snapshot = RenderSnapshot(level, player)
        self._interpolate(snapshot)
        hud = snapshot.hud
        hud.lines = [line for tick, line in self._lines if level.header.tick - tick < _LINE_TICKS]
        hud.held = name_of(level, level.held_by(player))
        if player.health <= 0:
            hud.death = self._death_message
        elif self._menu:
            hud.menu = menu_screen(level, self._menu, self._menu_number)
        elif aim.mob != s.NONE:
            hud.aimed = self._console.name_of(level.entities[aim.mob])[:_MAX_LINE_LENGTH]
        elif aim.state != AIR:
            hud.aimed = level.rules.blocks[level.tables.states[aim.state].block].title
            snapshot.outline = outline_of(level, (aim.x, aim.y, aim.z))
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

    def _apply_movement(
        self, player: s.Entity, keys: frozenset[MovementKey], pressed: frozenset[MovementKey]
    ) -> None:
        forward, left = ("forward" in keys) - ("back" in keys), ("left" in keys) - ("right" in keys)
        sneaks = "sneak" in keys or ("stay_crouched" in keys and player.crouching)
        player.keys = s.MovementInput(forward, left, "jump" in keys, sneaks, "sprint" in keys)
        if "jump" not in pressed:
            self._double_jump_ticks = max(0, self._double_jump_ticks - 1)
        elif self._double_jump_ticks:
            set_flying(self._console, player, not self._console.is_flying(player))
            self._double_jump_ticks = 0
        else:
            self._double_jump_ticks = _DOUBLE_JUMP_TICKS

    def _apply_buttons(self, player: s.Entity, pressed: frozenset[MovementKey]) -> None:
        self._dig_pause = 0 if "hit" in pressed else max(0, self._dig_pause - 1)
        self._use_pause = 0 if "use" in pressed else max(0, self._use_pause - 1)
        if "drop" in pressed:
            drop_held_item(self._level, player)
        if "hit" in self._keys:
            self._hit(player, "hit" in pressed)
        elif "use" in self._keys and not self._use_pause and not is_using_item(player):
            self._use(player)

    def _hit(self, player: s.Entity, is_click: bool) -> None:
        """A held button goes on digging, but each attack needs a new click."""
        aim = aim_of(self._level, player)
        if not is_click or (
            aim.mob != s.NONE and self._console.spares(player, self._level.entities[aim.mob])
        ):
            aim.mob = s.NONE
        if self._dig_pause:
            aim.state = AIR
        if attack_or_dig(self._level, player, aim):
            self._dig_pause = _DIG_PAUSE
        elif aim.state != AIR:
            self._dug = (aim.x, aim.y, aim.z), aim.state

    def _use(self, player: s.Entity) -> None:
        aim = aim_of(self._level, player)
        if opens_menu(self._level, player, aim.state):
            self._open_menu(player, (aim.x, aim.y, aim.z))
            self._use_pause = USE_TICKS
            return
        outcome = use_held_item(self._level, player, aim)
        if player.job.kind == s.SLEEPING:
            self.show("actionbar", "Sleeping. Jump to leave the bed")
        if outcome in BED_MESSAGES:
            self.show("actionbar", BED_MESSAGES[outcome])
        has_worked = outcome == s.DONE or outcome in BED_MESSAGES
        if has_worked or self._console.attached(Statistics).count_right_click(player):
            self._use_pause = USE_TICKS

    def _open_menu(self, player: s.Entity, cell: Cell | None) -> None:
        try:
            self._menu = ContainerMenu(self._level, player, cell)
        except NoMenuError as error:
            self.show("actionbar", str(error).capitalize())
        self._menu_number += 1

    def _close_menu(self) -> None:
        if self._menu:
            self._menu.close()
        self._menu = None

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
