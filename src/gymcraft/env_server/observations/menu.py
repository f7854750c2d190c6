"""The open menu."""

import functools

from gymcraft.env_server.context import EnvContext, SeenMenu
from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.protocol.wire import bytes_field
from gymcraft.world.inventory.menu_layouts import SlotLabel
from gymcraft.world.storage.block_entities import components_text


@functools.lru_cache(maxsize=4096)
def _slot(slot_id: int, label: SlotLabel, stack: tuple[str, int, int, str] | None) -> bytes:
    view = ProtoSlotView(slot_id=slot_id, category=label.category, x=label.x, y=label.y)
    if stack:
        view.item.item_id, view.item.count, view.item.nbt = stack[0], stack[1], components_text(*stack[2:])
    return bytes_field(ProtoMenuObservation.SLOTS_FIELD_NUMBER, view.SerializeToString())


def menu(ctx: EnvContext) -> bytes:
    shown, seen = ctx.menus.open, ctx.seen_menu
    if shown is None:
        return b""
    memory = shown.memory()
    if shown.session != seen.session or memory != seen.memory:
        contents = shown.contents()
        items, texts = ctx.level.rules.items, ctx.level.side.texts
        head = ProtoMenuObservation(
            open=True, session_id=shown.session, menu_type=shown.layout.type, title=shown.layout.title
        )
        if shown.has_buttons:
            head.properties.add(name="selected_recipe_index", value=shown.choice)
            for index in range(len(shown.buttons())):
                head.buttons.add(button_id=index, name="select_recipe", enabled=index != shown.choice)
        slots = [
            _slot(slot_id, label, (items[item].name, count, damage, texts[components]) if item else None)
            for slot_id, (label, (item, count, damage, components)) in enumerate(
                zip(shown.labels, contents, strict=True)
            )
        ]
        ctx.seen_menu = SeenMenu(shown.session, memory, contents, head.SerializeToString() + b"".join(slots))
    return ctx.seen_menu.wire
