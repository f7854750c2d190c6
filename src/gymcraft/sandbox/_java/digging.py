"""A client's digging. The client says when it starts and finishes, and the server checks the time."""

import math
from typing import TYPE_CHECKING, NamedTuple

from gymcraft.commands.arguments import items
from gymcraft.formats.java.server_packets import packet
from gymcraft.rules.words import ids_of
from gymcraft.sandbox._game_modes import destroy_block, may_build
from gymcraft.sandbox._java.chunk_encoding import client_state
from gymcraft.sandbox._java.handler import Handler
from gymcraft.util.geometry import Cell
from gymcraft.world.state import records as s
from gymcraft.world.tables.schema import EMPTY

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_LEAST_PROGRESS = 0.7  # at which a client's finish counts
_STAGES, _NO_CRACKS = 10, -1
_CRACKS_DISTANCE, _PARTICLES_DISTANCE = 32, 64
_BLOCK_BROKEN = 2001  # a world event
_HASTE = ids_of("mob_effect").index("minecraft:haste")
_WEAPONS = ("_sword", ":trident", ":mace", ":debug_stick")  # break nothing in creative mode
_HEAD = s.SLOT_NAMES.index("head")


class _Dig(NamedTuple):
    cell: Cell
    block: int
    start: int  # a tick


class Digging(Handler):
    """`begin` and `finish` return False if the client's guess at the block has to be corrected."""

    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._current: _Dig | None = None
        self._delayed: _Dig | None = None  # finished too early, so it breaks when its time is up
        self._cracks: tuple[Cell, int] | None = None  # as the others see them

    def start(self) -> None:
        self._current = self._delayed = None

    def begin(self, cell: Cell) -> bool:
        self._current = None
        if not self._may_dig(cell):
            return False
        dig = _Dig(cell, self.level.block_at(cell).id, self.level.header.tick)
        if self.player.mode == s.CREATIVE or self._progress(dig) >= 1:
            return self._destroy(cell)
        self._current = dig
        return True

    def abort(self) -> None:
        self._current = None

    def finish(self, cell: Cell) -> bool:
        dig, self._current = self._current, None
        if not dig or dig.cell != cell or not self._may_go_on(dig):
            return False
        if self._progress(dig) >= _LEAST_PROGRESS:
            return self._destroy(cell)
        if self._delayed:
            return False
        self._delayed = dig
        return True

    def tick(self) -> None:
        """Call before the world's tick."""
        if dig := self._delayed:
            if not self._may_go_on(dig):
                self._delayed = None
                self.player.send(self.server.chunks.block_packets(dig.cell))
            elif self._progress(dig) >= 1 and self._destroy(dig.cell):
                self._delayed = None

    def send_changes(self) -> None:
        if self._current and not self._may_go_on(self._current):
            self._current = None
        dig = self._delayed or self._current
        cracks = (dig.cell, int(min(self._progress(dig) * _STAGES, _STAGES - 1))) if dig else None
        if cracks and cracks != self._cracks:
            self._show_cracks(*cracks)
        elif self._cracks and not cracks:
            self._show_cracks(self._cracks[0], _NO_CRACKS)
        self._cracks = cracks

    def _show_cracks(self, cell: Cell, stage: int) -> None:
        data = packet("block_break_animation", entityId=self.body.id, location=cell, destroyStage=stage)
        self._send_to_others(data, cell, _CRACKS_DISTANCE)

    def _may_dig(self, cell: Cell) -> bool:
        level, state = self.level, self.level.state_at(cell)
        if self.body.health <= 0 or not may_build(level, self.body) or level.tables.flags[state] & EMPTY:
            return False
        if self.player.mode == s.CREATIVE:
            return not level.rules.items[level.held_by(self.body).item].name.endswith(_WEAPONS)
        return level.rules.block_of(state).hardness >= 0

    def _may_go_on(self, dig: _Dig) -> bool:
        return self.level.block_at(dig.cell).id == dig.block and self._may_dig(dig.cell)

    def _progress(self, dig: _Dig) -> float:
        """As in the game, the speed of this moment counts for all the ticks since the start.

        Clients reckon with haste and enchantments, so they count here, though nowhere else in the world.
        """
        level, body, held = self.level, self.body, self.level.held_by(self.body)
        if (hardness := level.tables.blocks[dig.block].hardness) <= 0:
            return math.inf
        tool = level.tables.tools[level.tables.items[held.item].tool]
        speed = tool.speed[dig.block]
        if speed > 1 and (efficiency := self._enchantment_level(held, "minecraft:efficiency")):
            speed += efficiency**2 + 1
        speed *= (1 + 0.2 * body.effect_levels[_HASTE]) * (1 + level.header.settings.dig_boost)
        helmet = level.inventory_of(body).slots[_HEAD]
        if body.water_depth > body.eye_height and not self._enchantment_level(
            helmet, "minecraft:aqua_affinity"
        ):
            speed /= 5
        if not body.on_ground:
            speed /= 5
        ticks = level.header.tick - dig.start + 1
        return ticks * speed / (hardness * (30 if tool.harvests[dig.block] else 100))

    def _enchantment_level(self, stack: s.Stack, name: str) -> int:
        if name.removeprefix("minecraft:") not in self.level.side.texts[stack.components]:
            return 0
        normalized = items.from_nbt(self.level.rules, items.load(self.level, stack).to_nbt())
        return int(normalized.components.get("minecraft:enchantments", {}).get("levels", {}).get(name, 0))

    def _destroy(self, cell: Cell) -> bool:
        state = client_state(self.level.state_at(cell))
        if not destroy_block(self.level, self.body, cell):
            return False
        data = packet("world_event", effectId=_BLOCK_BROKEN, location=cell, data=state, **{"global": False})
        self._send_to_others(data, cell, _PARTICLES_DISTANCE)
        return True

    def _send_to_others(self, data: bytes, cell: Cell, distance: float) -> None:
        for other in self.server.players.values():
            body = other.body
            if other is not self.player and math.dist(cell, (body.x, body.y, body.z)) < distance:
                other.send(data)
