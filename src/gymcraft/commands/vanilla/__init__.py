"""The commands, and the types of their arguments. Importing a module registers what is in it."""

# ruff: noqa: F401
from gymcraft.commands import (
    arguments,
    block_states,
    coordinates,
    holders,
    nbt_paths,
    selector_options,
    slots,
)
from gymcraft.commands.vanilla import (
    advancement,
    blocks,
    chat,
    conditions,
    data,
    datapack,
    effects,
    entities,
    execute,
    function,
    items,
    lacking,
    locate,
    loot,
    place,
    predicate,
    scoreboard,
    server,
    world,
)
