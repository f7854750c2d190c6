"""The handler of each action. Arguments, bounds and help are in `gymcraft.protocol.actions`."""

from collections.abc import Callable
from typing import Any

from gymcraft.env_server.actions import blocks, chat, fighting, items, menus, moving, using
from gymcraft.env_server.actions.outcome import ActionResult, PendingResult
from gymcraft.env_server.context import EnvContext

ActionHandler = Callable[[EnvContext, Any], ActionResult | PendingResult]

_ALL: tuple[ActionHandler, ...] = (
    moving.noop,
    moving.jump,
    moving.step_move,
    moving.look_at,
    moving.move_to,
    blocks.break_block,
    blocks.set_block,
    blocks.update_interesting_blocks,
    items.pick_up_item,
    items.drop_item,
    menus.open_menu,
    menus.close_menu,
    menus.move_menu_item,
    menus.click_menu_button,
    fighting.attack_once,
    fighting.set_attack_target,
    using.use_item,
    chat.send_chat,
)
HANDLERS = {f"gymcraft:{handler.__name__}": handler for handler in _ALL}
