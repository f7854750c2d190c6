"""A client's clicks in the world: digging, placing, using and attacking, under the game's checks."""

import math
from typing import TYPE_CHECKING

from gymcraft.commands.data.entity_data import turn
from gymcraft.formats.java.packets import Fields, PacketError, PacketReader
from gymcraft.sandbox import _game_modes as modes
from gymcraft.sandbox._java.connection import DisconnectError
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._placement import BlockHit, neighbour
from gymcraft.util.geometry import Cell, Point
from gymcraft.util.trigonometry import atan2_degrees, sin_cos
from gymcraft.world.entities.combat import attack
from gymcraft.world.player.mouse import is_using_item, release_use_button
from gymcraft.world.player.use_item import use_in_air, use_on_mob
from gymcraft.world.state import records as s
from gymcraft.world.tables import schema as t

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

# From the eyes to the nearest point. The game's server allows one block more than its client aims.
BLOCK_REACH, ENTITY_REACH, CREATIVE_REACH = 5.5, 4.0, 6.0

_START_DIG, _ABORT_DIG, _FINISH_DIG, _DROP_STACK, _DROP_ITEM, _RELEASE_ITEM, _SWAP_HANDS = range(7)
_INTERACT, _ATTACK, _INTERACT_AT = range(3)
_FINISHED_USING = 9  # an entity event
_MAX_CURSOR_OFFSET = 1.0000001  # from the centre of the block, along each axis
_BUCKETS = (t.SCOOP, t.POUR)
_INVALID_TARGETS = (":item", ":experience_orb", "arrow", ":trident")
_BED_MESSAGES = {
    s.BED_OCCUPIED: "block.minecraft.bed.occupied",
    s.BED_OBSTRUCTED: "block.minecraft.bed.obstructed",
    s.NOT_NIGHT: "block.minecraft.bed.no_sleep",
    s.NOT_SAFE: "block.minecraft.bed.not_safe",
}
# In the game these take the click, so a client expects nothing to be placed. Here they do nothing.
_UNSIMULATED = (
    "_button", "anvil", "command_block", ":beacon", ":brewing_stand", ":cartography_table", ":comparator",
    ":crafter", ":daylight_detector", ":dispenser", ":dropper", ":enchanting_table", ":ender_chest",
    ":grindstone", ":hopper", ":jigsaw", ":lever", ":loom", ":note_block", ":repeater", ":smithing_table",
    ":structure_block",
)  # fmt: skip


class Actions(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._inventory = self.level.inventory_of(self.body)
        self._sequence = -1  # the highest that has not been acknowledged

    def send_changes(self) -> None:
        """The blocks have been sent by now, so the client may drop its guesses. The slots must follow."""
        if self._sequence >= 0:
            self.send("acknowledge_player_digging", sequenceId=self._sequence)
            self._sequence = -1
        body_id = self.body.id
        if any(event.kind == s.CONSUMED and event.actor == body_id for event in self.server.events):
            self.send("entity_status", entityId=body_id, entityStatus=_FINISHED_USING)

    def on_block_dig(self, fields: Fields) -> None:
        action, level, body = fields["status"], self.level, self.body
        if action in (_START_DIG, _ABORT_DIG, _FINISH_DIG):
            self._acknowledge(fields)
            self._dig(action, fields["location"])
        elif not _DROP_STACK <= action <= _SWAP_HANDS:
            raise PacketError(f"there is no player action {action}")
        elif not self._may_act():
            return
        elif action == _RELEASE_ITEM:
            release_use_button(level.world, body)
        elif action == _SWAP_HANDS:
            slots, hand = self._inventory.slots, self._inventory.hand
            slots[hand], slots[s.OFF_HAND] = (
                s.Stack.from_buffer_copy(slots[at]) for at in (s.OFF_HAND, hand)
            )
            if is_using_item(body):
                body.job.kind = s.IDLE
        else:
            modes.drop_held_item(level, body, level.held_by(body).count if action == _DROP_STACK else 1)
            self.player.menus.resend(self._inventory.hand)

    def on_block_place(self, fields: Fields) -> None:
        self._acknowledge(fields)
        slot, cell, side = self._slot_of(fields["hand"]), fields["location"], fields["direction"]
        if not 0 <= side < t.NO_DIRECTION:
            raise PacketError(f"there is no direction {side}")
        cursor = [fields[f"cursor{axis}"] for axis in "XYZ"]
        if not (self._reaches_block(cell) and all(abs(at - 0.5) < _MAX_CURSOR_OFFSET for at in cursor)):
            return
        x, y, z = (low + at for low, at in zip(cell, cursor, strict=True))
        cells, item = (cell, neighbour(cell, side)), self._inventory.slots[slot].item
        before = [self.level.state_at(each) for each in cells]
        if self._may_act() and not self.player.movement.awaits_teleport:
            self._use_on(slot, BlockHit(cell, side, (x, y, z)))
        for each in cells:
            self.player.send(self.server.chunks.block_packets(each))
        changed = [
            each for each, state in zip(cells, before, strict=True) if self.level.state_at(each) != state
        ]
        if changed and self.player.signs.is_sign(changed[-1]):
            self.player.signs.open_editor(changed[-1], is_new=True)
        elif not changed and self.level.tables.items[item].use == t.PLACE and not self.player.menus.cells:
            self.player.menus.resend(slot)  # the client may have counted the item as placed

    def on_use_item(self, fields: Fields) -> None:
        self._acknowledge(fields)
        level, body, slot = self.level, self.body, self._slot_of(fields["hand"])
        stack = self._inventory.slots[slot]
        use = level.tables.items[stack.item].use
        if not (stack.item and self._may_act()) or (is_using_item(body) and use in (t.EAT, t.BOW, t.SHIELD)):
            return
        look, angles = (body.yaw, body.pitch), (fields["rotation"]["x"], fields["rotation"]["y"])
        if any(angles) and all(map(math.isfinite, angles)):  # older versions of mineflayer always send zeros
            turn(body, *angles)
        outcome = s.REFUSED
        if use not in _BUCKETS or modes.may_build(level, body):
            with modes.keeping_item_in_creative(level, body, slot):
                outcome = use_in_air(level.world, body, slot, level.effect_of(stack))
        body.yaw, body.pitch = look
        if is_using_item(body):
            body.job.duration = 0  # until the release
        if outcome != s.DONE:
            self.server.game.statistics.count_right_click(body)
            self.player.menus.resend(slot)

    def on_use_entity(self, fields: Fields) -> None:
        action, reader = fields["mouse"], PacketReader(fields["rest"])
        if action not in (_INTERACT, _ATTACK, _INTERACT_AT):
            raise PacketError(f"there is no action {action} on an entity")
        level, body, target = self.level, self.body, self.console.find(fields["target"])
        if action == _INTERACT_AT or not (target and self._reaches_entity(target)):
            return  # a client follows `_INTERACT_AT` with `_INTERACT`
        is_self = target.id == body.id
        if action == _ATTACK and (
            is_self or level.rules.entities[target.type].name.endswith(_INVALID_TARGETS)
        ):
            raise DisconnectError("multiplayer.disconnect.invalid_entity_attacked")
        if is_self or not (self._may_act() and target.living and target.health > 0):
            return
        if action == _ATTACK and self.console.spares(body, target):
            return
        slot = self._inventory.hand if action == _ATTACK else self._slot_of(reader.varint())
        with (
            modes.keeping_item_in_creative(level, body, slot),
            modes.reaching_from(body, self._point_before(target)) as actor,
        ):
            if action == _ATTACK:
                attack(level.world, actor, target)
            elif use_on_mob(level.world, actor, self._inventory.slots[slot], target) != s.DONE:
                self.player.menus.resend(slot)

    def _dig(self, action: int, cell: Cell) -> None:
        digging = self.player.digging
        if action == _ABORT_DIG:
            digging.abort()
        elif not (self._reaches_block(cell) and (digging.finish if action else digging.begin)(cell)):
            self.player.send(self.server.chunks.block_packets(cell))

    def _use_on(self, slot: int, hit: BlockHit) -> None:
        level, body = self.level, self.body
        if slot != s.OFF_HAND and not modes.is_secondary_use(level, body) and self._use_block(hit):
            return
        if level.tables.items[self._inventory.slots[slot].item].use not in _BUCKETS:  # `use_item` follows
            modes.use_item_on(level, body, slot, hit)

    def _use_block(self, hit: BlockHit) -> bool:
        """Returns whether the block has taken the click."""
        level, body, player = self.level, self.body, self.level.player_of(self.body)
        spawn = player.has_spawn, player.spawn[:]
        if modes.opens_menu(level, body, level.state_at(hit.cell)):
            self.player.menus.open(hit.cell)
        elif self.player.signs.is_sign(hit.cell):
            self.player.signs.open_editor(hit.cell, is_new=False)
        elif (outcome := modes.use_block(level, body, hit)) is None:
            return level.block_at(hit.cell).name.endswith(_UNSIMULATED)
        elif outcome in _BED_MESSAGES:
            self.send("system_chat", content={"translate": _BED_MESSAGES[outcome]}, isActionBar=True)
        if spawn != (player.has_spawn, player.spawn[:]):
            self.send("system_chat", content={"translate": "block.minecraft.set_spawn"}, isActionBar=False)
        return True

    def _acknowledge(self, fields: Fields) -> None:
        if fields["sequence"] < 0:
            raise PacketError("a sequence number cannot be negative")
        self._sequence = max(self._sequence, fields["sequence"])

    def _may_act(self) -> bool:
        return self.body.health > 0 and self.player.mode != s.SPECTATOR

    def _slot_of(self, hand: int) -> int:
        if hand not in (0, 1):
            raise PacketError(f"there is no hand {hand}")
        return s.OFF_HAND if hand else self._inventory.hand

    def _reaches_block(self, cell: Cell) -> bool:
        return self._reaches(cell, (cell[0] + 1, cell[1] + 1, cell[2] + 1), BLOCK_REACH)

    def _reaches_entity(self, entity: s.Entity) -> bool:
        x, y, z, half = entity.x, entity.y, entity.z, entity.width / 2
        return self._reaches((x - half, y, z - half), (x + half, y + entity.height, z + half), ENTITY_REACH)

    def _reaches(self, low: Point, high: Point, reach: float) -> bool:
        eyes = self.body.x, self.body.y + self.body.eye_height, self.body.z
        gaps = (max(start - at, 0, at - stop) for start, stop, at in zip(low, high, eyes, strict=True))
        return math.hypot(*gaps) < (CREATIVE_REACH if self.player.mode == s.CREATIVE else reach)

    def _point_before(self, entity: s.Entity) -> Point:
        """Just before its eyes, on the player's side, so that knockback keeps its direction."""
        sin, cos = sin_cos(atan2_degrees(self.body.z - entity.z, self.body.x - entity.x))
        return entity.x + 0.01 * cos, entity.y + entity.eye_height, entity.z + 0.01 * sin
