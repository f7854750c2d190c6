"""A client's inventory and open menu. The client foresees each click, and is sent only what it got wrong."""

import contextlib
from typing import TYPE_CHECKING, Any

from gymcraft.commands.arguments import text_components
from gymcraft.commands.data.block_data import block_data
from gymcraft.formats.java.packets import MAX_ELEMENTS, Fields, PacketError, PacketReader, encode_varint
from gymcraft.formats.java.server_packets import packet
from gymcraft.sandbox._java.handler import Handler
from gymcraft.sandbox._java.item_stacks import (
    EMPTY_STACK,
    MAX_READ_BYTES,
    UnreadableStackError,
    encode_item,
    encode_stack,
    read_stack,
)
from gymcraft.sandbox._java.recipes import stonecutter_recipes_packet
from gymcraft.sandbox._java.text import component
from gymcraft.util.geometry import Cell
from gymcraft.world.command_kernels import put_block
from gymcraft.world.inventory.container_menu import ClickType, ContainerMenu
from gymcraft.world.inventory.menu_layouts import CHESTS, STONECUTTER, NoMenuError, chest_cells
from gymcraft.world.inventory.menu_slots import CRAFTING, INVENTORY, Slot
from gymcraft.world.inventory.player_slots import HOTBAR, select_slot, selected_slot, storage_indexes
from gymcraft.world.state import records as s

if TYPE_CHECKING:
    from gymcraft.sandbox._java.player import ServerPlayer

_MENU_IDS = {
    "minecraft:generic_9x3": 2, "minecraft:generic_9x6": 5, "minecraft:blast_furnace": 10, CRAFTING: 12,
    "minecraft:furnace": 14, "minecraft:shulker_box": 20, "minecraft:smoker": 22, STONECUTTER: 24,
}  # fmt: skip
_TITLE_KEYS = {"Large Chest": "chestDouble", "Shulker Box": "shulkerBox"}  # where they differ from the title
_LAST_GRID_SLOTS = {INVENTORY: 4, CRAFTING: 9}
_STATE_IDS, _WINDOW_IDS = 32768, 100
_CURSOR_WINDOW, _CURSOR_SLOT = 255, -1
_LID = 1  # the action of a block event

# A slot of the player's own, by its index in their container, or any other, by window and number.
_SlotKey = int | tuple[int, int]


class Menus(Handler):
    def __init__(self, player: "ServerPlayer") -> None:
        super().__init__(player)
        self._inventory = self.level.inventory_of(self.body)
        self._menu = self._inventory_menu = ContainerMenu(self.level, self.body, None)
        self.inventory_slots = self._menu.slots
        self.cells: list[Cell] = []  # of the block whose menu is open
        self._window = self._last_window = self._state_id = 0
        # What the client has.
        self._known: dict[_SlotKey, bytes] = {}
        self._known_carried, self._known_selected = EMPTY_STACK, -1
        self._known_data: list[int] = []
        self._unconfirmed: set[_SlotKey] = set()  # sent since the client's last click
        self._memory: bytes | None = None  # the menu's, when the client was last up to date

    def start(self) -> None:
        self._known_selected = -1
        self._send_selected_slot()
        self._send_all()

    def send_changes(self) -> None:
        if self.cells and not self._menu.still_valid():
            self.close()
        if (memory := self._menu.memory()) != self._memory:
            self._send_differences()
            self._send_selected_slot()
            self._memory = memory

    def resend(self, index: int) -> None:
        """Call when the client may have guessed wrongly about a slot of its player's container."""
        self._known.pop(index, None)
        self._memory = None

    def open(self, cell: Cell) -> None:
        try:
            menu = ContainerMenu(self.level, self.body, cell)
        except NoMenuError as error:
            self.player.show("actionbar", str(error).capitalize())
            return
        self.close()
        self._menu, self.cells = menu, chest_cells(self.level, cell)
        self._window = self._last_window = self._last_window % _WINDOW_IDS + 1
        if menu.type == STONECUTTER and self.player.connection.has_core_pack:
            self.player.send(stonecutter_recipes_packet(self.level.rules))
        title = self._title(cell)
        self.send("open_window", windowId=self._window, inventoryType=_MENU_IDS[menu.type], windowTitle=title)
        self._send_all()
        self._unconfirmed.clear()
        self._move_lids(self.cells)

    def close(self) -> None:
        if self._window:
            self.send("close_window", windowId=self._window)
        self._return_to_inventory()

    def on_close_window(self, fields: Fields) -> None:
        self._return_to_inventory()
        self._known_carried = EMPTY_STACK

    def on_window_click(self, fields: Fields) -> None:
        if not 0 <= fields["mode"] < len(ClickType):
            raise PacketError(f"there is no click type {fields['mode']}")
        if fields["windowId"] != self._window:
            return
        grid, number = self._grid(), fields["slot"]
        self._menu.clicked(number, fields["mouseButton"], ClickType(fields["mode"]))
        if fields["stateId"] != self._state_id or not self._read_claims(fields["rest"]):
            self._send_all()
            return
        self._unconfirmed.clear()
        last_grid_slot = _LAST_GRID_SLOTS.get(self._menu.type)
        if last_grid_slot and (self._grid() != grid or 0 <= number <= last_grid_slot):
            self._known.pop((self._window, 0), None)  # as in the game, even if it stays empty
        self._send_differences()

    def on_enchant_item(self, fields: Fields) -> None:
        """A button of the menu."""
        if fields["windowId"] == self._window and self.player.mode != s.SPECTATOR:
            self._menu.click_button(fields["enchantment"])
            self.send_changes()

    def on_held_item_slot(self, fields: Fields) -> None:
        if 0 <= (slot := fields["slotId"]) < HOTBAR:
            self._select(slot)
            self._known_selected = slot

    def on_pick_item(self, fields: Fields) -> None:
        """Swaps a slot with the next empty one of the hotbar, or else with the selected one."""
        indexes, slots = storage_indexes(self.level, self.body), self._inventory.slots
        if not 0 <= fields["slot"] < len(indexes):
            return
        order = [(selected_slot(self.level, self.body) + step) % HOTBAR for step in range(HOTBAR)]
        self._select(next((slot for slot in order if not slots[indexes[slot]].item), order[0]))
        picked, hand = indexes[fields["slot"]], self._inventory.hand
        slots[hand], slots[picked] = (s.Stack.from_buffer_copy(slots[at]) for at in (picked, hand))
        self.send_changes()

    def _select(self, slot: int) -> None:
        """Only what the main hand does is interrupted."""
        if slot != selected_slot(self.level, self.body):
            job = self.body.job
            kept = job.kind if job.kind == s.SLEEPING or job.slot == s.OFF_HAND else s.IDLE
            select_slot(self.level, self.body, slot)
            job.kind = kept

    def _return_to_inventory(self) -> None:
        self._menu.close()
        if self._window:  # a client ignores what comes for a window after it has closed it
            stale = self._unconfirmed | {(self._window, number) for number in range(len(self._menu.slots))}
            self._known = {key: data for key, data in self._known.items() if key not in stale}
        cells, self.cells, self._window = self.cells, [], 0
        self._menu, self._memory, self._known_data = self._inventory_menu, None, []
        self._move_lids(cells)

    def _read_claims(self, data: bytes) -> bool:
        """Notes what the client believes after its click. Returns whether all of it could be read."""
        reader, slots, rules = PacketReader(data[:MAX_READ_BYTES]), self._menu.slots, self.level.rules

        def claim() -> bytes:
            stack = read_stack(rules, reader)
            return encode_varint(stack.count) + encode_item(rules, stack) if stack else EMPTY_STACK

        with contextlib.suppress(PacketError, UnreadableStackError):
            for _ in range(min(reader.varint(), MAX_ELEMENTS)):
                number, claimed = reader.read("i16"), claim()
                if 0 <= number < len(slots):
                    self._known[self._key(number, slots[number])] = claimed
            self._known_carried = claim()
            return not reader.rest()
        return False

    def _send_all(self) -> None:
        stacks = self._stacks()
        self._unconfirmed.update(stacks)
        self._known |= stacks
        self._known_carried, self._known_data = encode_stack(self.level, self._menu.carried), []
        contents = {"items": list(stacks.values()), "carriedItem": self._known_carried}
        self.send("window_items", windowId=self._window, stateId=self._next_state_id(), **contents)
        self._send_data()

    def _send_differences(self) -> None:
        if (carried := encode_stack(self.level, self._menu.carried)) != self._known_carried:
            self._known_carried = carried
            self._send_slot(_CURSOR_WINDOW, _CURSOR_SLOT, carried)
        # Slot 0 comes last, since a bot that waits for a crafting result goes on at once.
        for number, (key, data) in reversed(list(enumerate(self._stacks().items()))):
            if self._known.get(key) != data:
                self._known[key] = data
                self._unconfirmed.add(key)
                self._send_slot(self._window, number, data)
        self._send_data()

    def _send_slot(self, window: int, number: int, data: bytes) -> None:
        self.send("set_slot", windowId=window, stateId=self._next_state_id(), slot=number, item=data)

    def _send_data(self) -> None:
        data = self._menu.data
        for number, value in reversed(list(enumerate(data))):  # each total before its progress
            if [value] != self._known_data[number : number + 1]:
                self.send("craft_progress_bar", windowId=self._window, property=number, value=value)
        self._known_data = data

    def _send_selected_slot(self) -> None:
        if (slot := selected_slot(self.level, self.body)) != self._known_selected:
            self._known_selected = slot
            self.send("held_item_slot", slot=slot)

    def _stacks(self) -> dict[_SlotKey, bytes]:
        slots = enumerate(self._menu.slots)
        return {self._key(number, slot): encode_stack(self.level, slot.stack) for number, slot in slots}

    def _key(self, number: int, slot: Slot) -> _SlotKey:
        is_own = slot.container is not None and not slot.container.in_block and slot.index < s.GRID
        return slot.index if is_own else (self._window, number)

    def _grid(self) -> bytes:
        return b"".join(map(bytes, self._inventory.slots[s.GRID : s.SLOTS]))

    def _next_state_id(self) -> int:
        self._state_id = (self._state_id + 1) % _STATE_IDS
        return self._state_id

    def _title(self, cell: Cell) -> Any:
        name = (block_data(self.level, cell) or {}).get("CustomName")
        if isinstance(name, str) and (text := text_components.plain_name(name)):
            return component(text)
        title = self._menu.title
        return {"translate": "container." + _TITLE_KEYS.get(title, title.lower().replace(" ", "_"))}

    def _move_lids(self, cells: list[Cell]) -> None:
        level = self.level
        for cell in cells:
            viewers = sum(cell in player.menus.cells for player in self.server.players.values())
            block = level.block_at(cell)
            if block.name == "minecraft:barrel":
                properties = level.rules.properties_of(level.state_at(cell)) | {"open": str(viewers > 0)}
                put_block(level.world, *cell, level.rules.state_of(block.name, properties))
            elif block.name in CHESTS or block.name.endswith("shulker_box"):
                event = packet("block_action", location=cell, byte1=_LID, byte2=viewers, blockId=block.id)
                for player in self.server.players.values():
                    if player.chunks.has_chunk(cell[0] >> 4, cell[2] >> 4):
                        player.send(event)
