"""Every tool, by name. A new file of tools is named here."""

from gymcraft.assistant.tools import acting, configs, data_packs, recipes, seeing, undoing, web
from gymcraft.assistant.tools.tool import Tool

TOOLS = {
    each.name: each
    for file in (seeing, acting, recipes, configs, data_packs, web, undoing)
    for each in vars(file).values()
    if isinstance(each, Tool)
}
