"""Smelting in furnaces, blast furnaces and smokers."""

from gymcraft.jit.decorators import kernel
from gymcraft.world.blocks.get_block import cell_index
from gymcraft.world.blocks.palette import put_state, state_in
from gymcraft.world.inventory.stacks import shrink_stack, temp_stack, transfer_items
from gymcraft.world.state.journal import note_blocks
from gymcraft.world.state.records import FUEL, INPUT, OUTPUT, Container, World
from gymcraft.world.tables.schema import FURNACE

COOK_TICKS = 200  # in a furnace; the other two cook, and burn their fuel, twice as fast


@kernel
def tick_furnace(w: World, furnace: Container) -> None:
    raw, fuel, output = furnace.slots[INPUT], furnace.slots[FUEL], furnace.slots[OUTPUT]
    speed = 1 if furnace.kind == FURNACE else 2
    if raw.item != furnace.cooking:
        furnace.cooking, furnace.cook_ticks = raw.item, 0
    result = w.tables.items[raw.item].cooked[furnace.kind]
    fits = output.item == 0 or (output.item == result and output.count < w.tables.items[result].stack_size)
    can_cook = result != 0 and fits

    furnace.burn_ticks = max(0, furnace.burn_ticks - 1)
    if furnace.burn_ticks == 0 and can_cook and w.tables.items[fuel.item].fuel_ticks > 0:
        burnt = w.tables.items[fuel.item]
        furnace.burn_ticks = burnt.fuel_ticks // speed
        shrink_stack(fuel, 1)
        if fuel.item == 0 and burnt.remainder != 0:
            transfer_items(temp_stack(w, burnt.remainder, 1), fuel, 1)
    if furnace.burn_ticks == 0:
        furnace.cook_ticks = max(0, furnace.cook_ticks - 2)
    else:
        furnace.cook_ticks = furnace.cook_ticks + 1 if can_cook else 0
    if furnace.cook_ticks >= COOK_TICKS // speed:
        furnace.cook_ticks = 0
        shrink_stack(raw, 1)
        transfer_items(temp_stack(w, result, 1), output, 1)

    cell = cell_index(w, furnace.x, furnace.y, furnace.z)
    row = w.tables.states[state_in(w, cell)]
    if (row.light > 0) != (furnace.burn_ticks > 0):
        put_state(w, cell, row.toggled)
        w.header.light_changes += 1
        note_blocks(w, furnace.x, furnace.y, furnace.z, 1, 1, 1)
