"""The creative inventory, where the client decides what each slot holds."""

from collections import deque
from typing import TYPE_CHECKING

from gymcraft.commands.arguments import items
from gymcraft.commands.arguments.items import ItemStack
from gymcraft.commands.data.nbt_values import is_deeper_than
from gymcraft.formats import snbt
from gymcraft.formats.java.packets import Fields, PacketReader, encode_varint
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._java.item_stacks import MAX_READ_BYTES, encode_item, encode_stack, read_stack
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
        # The stacks that may be on the client's cursor, each after the bytes that the client has of it.
        self._removed: deque[tuple[bytes, ItemStack]] = deque(maxlen=_REMEMBERED_STACKS)
        self._drops_end_at = 0

    def on_set_creative_slot(self, fields: Fields) -> None:
        number, menus = fields["slot"], self.player.menus
        slot = menus.inventory_slots[number] if 0 < number < len(menus.inventory_slots) else None
        may_set = self.player.mode == s.CREATIVE and self.body.health > 0
        stack = self._read(fields["rest"]) if may_set else None
        if slot and stack is not None:
            if slot.stack.components:
                self._removed.appendleft((self._encode_one(slot.stack), items.load(self.level, slot.stack)))
            self.level.inventory_of(self.body).slots[slot.index] = items.to_record(self.level, stack)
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
            is_stable = snbt.dump(snbt.parse(text)) == text
        except (GymCraftError, RecursionError):
            return None
        is_too_large = stack.count > stack.item.stack_size or is_deeper_than(stack.components, _MAX_DEPTH)
        if reader.rest() or is_too_large or not is_stable:
            return None
        return self._with_unsent_components(stack) if stack else stack

    def _with_unsent_components(self, stack: ItemStack) -> ItemStack:
        """A client moves a stack by sending it back, without the components that were left out for it."""
        sent = encode_varint(1) + encode_item(self.level.rules, stack)
        for looks, removed in self._removed:
            if looks == sent:
                return removed.with_count(stack.count)
        for slot in self.player.menus.inventory_slots:
            if slot.stack.components and self._encode_one(slot.stack) == sent:
                return items.load(self.level, slot.stack).with_count(stack.count)
        return stack

    def _encode_one(self, stack: s.Stack) -> bytes:
        return encode_stack(self.level, s.Stack(stack.item, 1, stack.damage, stack.components))

    def _drop(self, stack: ItemStack) -> None:
        now = self.level.header.tick
        if self._drops_end_at - now < _MAX_DROP_TICKS:
            self._drops_end_at = max(now, self._drops_end_at) + _DROP_TICKS
            throw_item(self.level.world, self.body, items.to_record(self.level, stack), stack.count)
