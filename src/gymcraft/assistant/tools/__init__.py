"""Every tool, by name. Add a new module of tools here."""

from gymcraft.assistant.tools import (
    blocks,
    commands,
    configs,
    data_packs,
    diagnosis,
    notes,
    players_and_world,
    recipes,
    terrain,
    undo,
    web,
)
from gymcraft.assistant.tools.tool import Tool

TOOLS = {
    each.name: each
    for file in (
        players_and_world,
        blocks,
        terrain,
        commands,
        recipes,
        configs,
        data_packs,
        diagnosis,
        web,
        notes,
        undo,
    )
    for each in vars(file).values()
    if isinstance(each, Tool)
}
