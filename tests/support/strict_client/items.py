"""Item stacks and their components."""

from support.strict_client.facts import require, require_id, table
from support.strict_client.text import check_text

_POTIONS = 46
_MAX_LEVEL = 255
_MAX_LORE_LINES = 256


def check_stack(stack, registries):
    if stack["itemCount"] == 0:
        return
    require(stack["itemCount"] > 0, "a stack's count is negative")
    require(stack["itemId"] != 0, "a stack of air has a count")
    require_id(stack["itemId"], len(table("items")), "the item")
    for component in stack["components"] + stack["removeComponents"]:
        require(isinstance(component["type"], str), f"the component {component['type']} does not exist")
    for component in stack["components"]:
        _check_component(component["type"], component["data"], registries)


def _check_component(kind, data, registries):
    match kind:
        case "custom_name" | "item_name":
            check_text(data)
        case "lore":
            require(len(data) <= _MAX_LORE_LINES, "the lore has too many lines")
            for line in data:
                check_text(line)
        case "enchantments" | "stored_enchantments":
            for each in data["enchantments"]:
                registries.require_id("enchantment", each["id"])
                require_id(each["level"], _MAX_LEVEL + 1, "the enchantment level")
        case "potion_contents":
            require_id(data["potionId"] or 0, _POTIONS, "the potion")
            for effect in data["customEffects"]:
                require_id(effect["id"], len(table("effects")), "the effect")
        case "trim":
            registries.require_id("trim_material", data["material"].get("materialId", 0))
            registries.require_id("trim_pattern", data["pattern"].get("patternId", 0))
        case "custom_data" | "entity_data" | "block_entity_data":
            require(isinstance(data, dict), f"{kind} is no compound")
        case "container" | "bundle_contents" | "charged_projectiles":
            for stack in data.get("contents", data.get("projectiles")):
                require(stack["itemCount"] or kind == "container", f"{kind} holds an empty stack")
                check_stack(stack, registries)
