"""The creative inventory, where the client decides what each slot holds."""

from collections import deque
from typing import TYPE_CHECKING

from gymcraft.commands.arguments import items
from gymcraft.commands.arguments.items import ItemStack
from gymcraft.commands.data.nbt_values import is_deeper_than
from gymcraft.formats import snbt
from gymcraft.formats.java.packets import Fields, PacketReader
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._java.item_stacks import MAX_READ_BYTES, encode_item, read_stack
from gymcraft.util.errors import GymCraftError
from gymcraft.world.entities.item_entities import throw_item
from gymcraft.world.state import records as s

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_MAX_DEPTH = 32  # of a stack's NBT, which containers and saves nest further
_REMEMBERED_STACKS = 4
_DROP_TICKS, _MAX_DROP_TICKS = 20, 200  # after ten drops in a row, one a second


class CreativeInventory(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._removed: deque[ItemStack] = deque(maxlen=_REMEMBERED_STACKS)  # perhaps on the client's cursor
        self._drops_end_at = 0

    def on_set_creative_slot(self, fields: Fields) -> None:
        number, menus = fields["slot"], self.player.menus
        slot = menus.inventory_slots[number] if 0 < number < len(menus.inventory_slots) else None
        may_set = self.player.mode == s.CREATIVE and self.body.health > 0
        stack = self._read(fields["rest"]) if may_set else None
        if slot and stack is not None:
            removed, record = items.load(self.level, slot.stack), items.to_record(self.level, stack)
            self.level.inventory_of(self.body).slots[slot.index] = record
            if removed.components:
                self._removed.appendleft(removed)
        elif slot:
            menus.resend(slot.index)
        elif number < 0 and stack:
            self._drop(stack)
        menus.send_changes()

    def _read(self, data: bytes) -> ItemStack | None:
        """None for a stack that could not be stored and read back as it is."""
        reader = PacketReader(data[:MAX_READ_BYTES])
        try:
            stack = read_stack(self.level.rules, reader)
            text = snbt.dump(stack.components)
            is_stable = snbt.dump(snbt.parse(text)) == text and not is_deeper_than(
                stack.components, _MAX_DEPTH
            )
        except (GymCraftError, RecursionError):
            return None
        if reader.rest() or not is_stable or stack.count > stack.item.stack_size:
            return None
        return self._with_unsent_components(stack) if stack else stack

    def _with_unsent_components(self, stack: ItemStack) -> ItemStack:
        """A client moves a stack by sending it back, without the components that were left out for it."""
        level, slots = self.level, self.player.menus.inventory_slots
        carried = (items.load(level, slot.stack) for slot in slots if slot.stack.item == stack.item.id)
        sent = encode_item(level.rules, stack)
        known = (each for each in (*self._removed, *carried) if encode_item(level.rules, each) == sent)
        return next(known, stack).with_count(stack.count)

    def _drop(self, stack: ItemStack) -> None:
        now = self.level.header.tick
        if self._drops_end_at - now < _MAX_DROP_TICKS:
            self._drops_end_at = max(now, self._drops_end_at) + _DROP_TICKS
            throw_item(self.level.world, self.body, items.to_record(self.level, stack), stack.count)
