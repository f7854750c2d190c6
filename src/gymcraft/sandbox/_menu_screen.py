"""What the page shows of an open menu."""

from gymcraft.commands.arguments import items
from gymcraft.world.inventory.container_menu import ContainerMenu
from gymcraft.world.render.render_snapshot import HudMenu, MenuItem, MenuSlot, hud_slot
from gymcraft.world.state import records as s
from gymcraft.world.state.level import Level

_MAX_NAME_LENGTH = 200


def menu_screen(level: Level, menu: ContainerMenu, number: int) -> HudMenu:
    results = [s.Stack(recipe.result, recipe.amount) for recipe in menu.buttons()]
    return HudMenu(
        number,
        menu.type.removeprefix("minecraft:"),
        menu.title,
        [MenuSlot(slot.x, slot.y, _menu_item(level, slot.stack)) for slot in menu.slots],
        _menu_item(level, menu.carried),
        menu.data,
        [_menu_item(level, stack) for stack in results],
    )


def name_of(level: Level, stack: s.Stack) -> str:
    if stack.components:
        return items.load(level, stack).title[:_MAX_NAME_LENGTH]
    return level.rules.items[stack.item].title if stack.item else ""


def _menu_item(level: Level, stack: s.Stack) -> MenuItem:
    return MenuItem(*hud_slot(level, stack), name_of(level, stack))
