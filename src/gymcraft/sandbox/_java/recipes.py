"""The recipes from which the game's client makes a stonecutter's buttons."""

import functools

from gymcraft.commands.arguments.items import ItemStack
from gymcraft.formats.java.packets import Kind, encode_value, encode_varint
from gymcraft.formats.java.server_packets import packet
from gymcraft.rules import Rules
from gymcraft.sandbox._java.item_stacks import encode_item

_STONECUTTING = 19  # the game's id of the serializer; minecraft-data has 20, so its clients cannot read this
_LAYOUT: Kind = {
    "id": "string",
    "type": "varint",
    "group": "string",
    "ingredient": ["rest"],
    "result": "rest",
}


@functools.lru_cache(maxsize=1)
def stonecutter_recipes_packet(rules: Rules) -> bytes:
    def stack(item: int, count: int) -> bytes:
        return encode_varint(count) + encode_item(rules, ItemStack(rules.items[item]))

    recipes = [
        {
            "id": f"gymcraft:stonecutting_{number}",
            "type": _STONECUTTING,
            "group": "",
            "ingredient": [stack(item, 1) for item in recipe.ingredients[0]],
            "result": stack(recipe.result, recipe.amount),
        }
        for number, recipe in enumerate(rules.recipes)
        if recipe.kind == "stonecutting"
    ]
    return packet("declare_recipes", recipes=[encode_value(_LAYOUT, each) for each in recipes])
