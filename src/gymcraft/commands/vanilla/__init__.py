"""The commands, and the types of their arguments. Importing a module registers what is in it."""

from gymcraft.commands import (
    arguments,
    block_states,
    coordinates,
    holders,
    nbt_paths,
    selector_options,
    slots,
)
from gymcraft.commands.vanilla import chat, conditions, execute, lacking, scoreboard

__all__ = [
    "arguments",
    "block_states",
    "chat",
    "conditions",
    "coordinates",
    "execute",
    "holders",
    "lacking",
    "nbt_paths",
    "scoreboard",
    "selector_options",
    "slots",
]
