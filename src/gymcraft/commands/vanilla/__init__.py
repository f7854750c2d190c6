"""The commands, and the types of their arguments. Importing a module registers what is in it."""

# ruff: noqa: F401
from gymcraft.commands.arguments import basic, block_states, coordinates, nbt_paths, selectors, slots
from gymcraft.commands.data import accessors
from gymcraft.commands.vanilla import (
    access,
    advancement,
    blocks,
    chat,
    conditions,
    data,
    datapack,
    entities,
    execute,
    function,
    items,
    loot,
    place,
    scoreboard,
    server,
    spawn_points,
    spread_players,
    team,
    world,
)
