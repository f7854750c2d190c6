"""Opening and closing menus, and moving items in them."""

from collections.abc import Iterable
from typing import Any

from gymcraft.env_server.actions.outcome import ActionError, ActionResult, format_cell
from gymcraft.env_server.context import EnvContext
from gymcraft.gym.action.components.click_menu_button_pb2 import ProtoClickMenuButton
from gymcraft.gym.action.components.close_menu_pb2 import ProtoCloseMenu
from gymcraft.gym.action.components.move_menu_item_pb2 import Move, ProtoMoveMenuItem
from gymcraft.gym.action.components.open_menu_pb2 import ProtoOpenMenu
from gymcraft.util.geometry import Cell
from gymcraft.world.entities.lifecycle import can_reach, find_entity
from gymcraft.world.inventory.menu_layouts import NoMenuError
from gymcraft.world.inventory.menus import Menu
from gymcraft.world.state import records as s

_MOVE_FAILURES = {
    s.NO_ITEM: "source slot is empty",
    s.REFUSED: "target slot does not accept the item",
    s.DIFFERENT_ITEM: "target slot holds a different item",
    s.NO_SPACE: "target slot is full",
    s.WORLD_FULL: "the world has no room for more dropped items",
}


def open_menu(ctx: EnvContext, payload: ProtoOpenMenu) -> ActionResult:
    try:
        cell = _menu_cell(ctx, payload)
        menu = ctx.menus.show(cell)
    except NoMenuError as error:
        raise ActionError(f"open menu failed: {error}") from None
    return ActionResult(
        f"menu opened: {f'block {format_cell(cell)}' if cell else 'self'} session_id={menu.session}",
        {"session_id": menu.session, "menu_type": menu.layout.type, "title": menu.layout.title},
    )


def _menu_cell(ctx: EnvContext, payload: ProtoOpenMenu) -> Cell | None:
    if payload.HasField("entity"):
        index = find_entity(ctx.world, payload.entity.entity_id)
        if index != ctx.player.entity:
            raise NoMenuError("entity not found" if index == s.NONE else "that entity has no menu")
    if not payload.HasField("block"):
        return None
    cell = payload.block.x, payload.block.y, payload.block.z
    if not can_reach(ctx.agent, *cell):
        raise NoMenuError("target is too far")
    return cell


def close_menu(ctx: EnvContext, payload: ProtoCloseMenu) -> ActionResult:
    _menu_of_session(ctx, payload.session_id)
    ctx.menus.close()
    return ActionResult(f"menu closed: session_id={payload.session_id}", {"session_id": payload.session_id})


def _menu_of_session(ctx: EnvContext, session_id: int) -> Menu:
    menu = ctx.menus.open
    if menu is None:
        raise ActionError("no open menu session")
    if menu.session != session_id:
        raise ActionError("session id mismatch", open_session_id=menu.session)
    return menu


def _unchanged_menu(ctx: EnvContext, session_id: int, slots: Iterable[int]) -> Menu:
    """The open menu. Fails if one of `slots` has changed since the last observation."""
    menu = _menu_of_session(ctx, session_id)
    if not menu.is_valid():
        ctx.menus.close()
        raise ActionError("menu session is no longer valid")
    (seen_session, _, seen, _), now = ctx.seen_menu, menu.contents()
    if seen_session != session_id or any(slot >= len(now) or now[slot] != seen[slot] for slot in slots):
        raise ActionError("menu state changed; refresh observation", stale_menu_state=True)
    return menu


def click_menu_button(ctx: EnvContext, payload: ProtoClickMenuButton) -> ActionResult:
    has_buttons = _menu_of_session(ctx, payload.session_id).has_buttons
    input_slots = [ctx.inventory.size] if has_buttons else []
    menu = _unchanged_menu(ctx, payload.session_id, input_slots)
    if payload.button_id >= len(menu.buttons()):
        raise ActionError(f"button {payload.button_id} is not declared by this menu")
    if payload.button_id == menu.choice:
        raise ActionError("button is disabled")
    menu.saved["choice"] = payload.button_id
    return ActionResult("menu button clicked", {"button_id": payload.button_id})


def move_menu_item(ctx: EnvContext, payload: ProtoMoveMenuItem) -> ActionResult:
    named = (slot for move in payload.moves for slot in (move.source_slot_id, move.target_slot_id))
    menu = _unchanged_menu(ctx, payload.session_id, named)
    results: list[dict[str, Any]] = []
    for index, move in enumerate(payload.moves):
        completed, description, counts = _repeat_move(ctx, menu, move)
        results.append(
            {"index": index, "status": "COMPLETED" if completed else "FAILED", "description": description}
        )
        if not completed:
            break
    details = {
        "requested_moves": len(payload.moves),
        "completed_moves": len(results) - (not completed),
        "failed_move_index": -1 if completed else len(results) - 1,
        "results": results,
        **counts,
    }
    if not completed:
        raise ActionError(description, **details)
    return ActionResult(description, details)


def _repeat_move(ctx: EnvContext, menu: Menu, move: Move) -> tuple[bool, str, dict[str, Any]]:
    """Repeats one move as often as requested. It counts as a success if the first repeat succeeds."""
    source, target, repeats = move.source_slot_id, move.target_slot_id, move.repeat or 1
    item = taken = moved = done = 0
    stopped = "source and target slots are the same" if source == target else ""
    stopped = stopped or ("" if move.count > 0 else "count must be positive")
    while done < repeats and not stopped:
        once = menu.move(source, target, move.count)
        stopped = _MOVE_FAILURES.get(once.outcome, "")
        if not stopped:
            item, taken, moved, done = once.item, taken + once.taken, moved + once.moved, done + 1
    counts = {
        "requested_count": move.count,
        "taken_count": taken,
        "moved_count": moved,
        "relocated_count": taken - moved,
        "requested_repeats": repeats,
        "completed_repeats": done,
        "stopped_reason": stopped,
    }
    if done == 0:
        return False, stopped, counts
    name = ctx.level.rules.items[item].name
    return True, f"moved {moved}x {name} from slot {source} to slot {target}", counts
