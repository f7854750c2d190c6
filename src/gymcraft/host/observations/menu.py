"""The open menu."""

import functools

from gymcraft.gym.observation.common.item_stack_view_pb2 import ProtoItemStackView
from gymcraft.gym.observation.common.slot_pb2 import ProtoSlotView
from gymcraft.gym.observation.components.menu_pb2 import ProtoMenuObservation
from gymcraft.host.stage import SeenMenu, Stage
from gymcraft.host.wire import field
from gymcraft.world.menu_layouts import Label
from gymcraft.world.nbt import components_text


@functools.lru_cache(maxsize=1024)
def stack_view(name: str, count: int, damage: int, components: str) -> ProtoItemStackView:
    return ProtoItemStackView(item_id=name, count=count, nbt=components_text(damage, components))


@functools.lru_cache(maxsize=4096)
def _slot(slot_id: int, label: Label, stack: tuple[str, int, int, str] | None) -> bytes:
    view = ProtoSlotView(slot_id=slot_id, category=label.category, x=label.x, y=label.y)
    if stack:
        view.item.CopyFrom(stack_view(*stack))
    return field(ProtoMenuObservation.SLOTS_FIELD_NUMBER, view.SerializeToString())


def menu(stage: Stage) -> bytes:
    shown, seen = stage.menus.open, stage.seen_menu
    if shown is None:
        return b""
    contents = shown.contents()
    if (shown.session, contents) != (seen.session, seen.contents):
        items, texts = stage.level.rules.items, stage.level.side.texts
        head = ProtoMenuObservation(
            open=True, session_id=shown.session, menu_type=shown.layout.type, title=shown.layout.title
        )
        slots = [
            _slot(slot_id, label, (items[item].name, count, damage, texts[components]) if item else None)
            for slot_id, (label, (item, count, damage, components)) in enumerate(
                zip(shown.labels, contents, strict=True)
            )
        ]
        stage.seen_menu = SeenMenu(shown.session, contents, head.SerializeToString() + b"".join(slots))
    return stage.seen_menu.wire
