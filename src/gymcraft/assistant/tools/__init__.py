"""Every tool, by name. A new file of tools is named here."""

from gymcraft.assistant.tools import acting, configs, data_packs, recipes, seeing, seeing_blocks, undoing, web
from gymcraft.assistant.tools.tool import Tool

TOOLS = {
    each.name: each
    for file in (seeing, seeing_blocks, acting, recipes, configs, data_packs, web, undoing)
    for each in vars(file).values()
    if isinstance(each, Tool)
}
