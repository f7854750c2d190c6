"""Menus. The client throws on a slot or a property that the open menu lacks."""

from support.strict_client.facts import require, require_id
from support.strict_client.items import check_stack

# By the id of the menu's type: its name, its own slots and its properties.
_MENUS = (
    *((f"generic_9x{rows}", 9 * rows, 0) for rows in range(1, 7)),
    ("generic_3x3", 9, 0), ("crafter_3x3", 10, 10), ("anvil", 3, 1), ("beacon", 1, 3),
    ("blast_furnace", 3, 4), ("brewing_stand", 5, 2), ("crafting", 10, 0), ("enchantment", 2, 10),
    ("furnace", 3, 4), ("grindstone", 3, 0), ("hopper", 5, 0), ("lectern", 1, 1), ("loom", 4, 1),
    ("merchant", 3, 0), ("shulker_box", 27, 0), ("smithing", 4, 0), ("smoker", 3, 4),
    ("cartography_table", 3, 0), ("stonecutter", 2, 1),
)  # fmt: skip
_PLAYER_SLOTS, _HOTBAR = 36, 9
_CURSOR, _INVENTORY = 255, 254  # the windows -1 and -2


class Windows:
    def __init__(self, registries):
        self._registries = registries
        self._menus = {0: ("inventory", 46, 0), _INVENTORY: ("inventory", 41, 0)}

    def on_open_window(self, fields):
        require(0 < fields["windowId"] < 128, f"later packets cannot name the window {fields['windowId']}")
        require_id(fields["inventoryType"], len(_MENUS), "the menu type")
        name, slots, properties = _MENUS[fields["inventoryType"]]
        if name != "lectern":
            slots += _PLAYER_SLOTS
        self._menus[fields["windowId"]] = name, slots, properties

    def on_window_items(self, fields):
        name, slots, _ = self._menu(fields)
        require(len(fields["items"]) == slots, f"{name} has {slots} slots, not {len(fields['items'])}")
        for stack in (*fields["items"], fields["carriedItem"]):
            check_stack(stack, self._registries)

    def on_set_slot(self, fields):
        check_stack(fields["item"], self._registries)
        if fields["windowId"] != _CURSOR:
            name, slots, _ = self._menu(fields)
            require_id(fields["slot"], slots, f"in {name}, the slot")

    def on_craft_progress_bar(self, fields):
        name, _, properties = self._menu(fields)
        require_id(fields["property"], properties, f"in {name}, the property")

    def on_trade_list(self, fields):
        require(self._menu(fields)[0] == "merchant", "the window is no merchant's")
        for trade in fields["trades"]:
            require(trade["outputItem"]["itemCount"], "a trade's result is empty")
            check_stack(trade["outputItem"], self._registries)
            for cost in filter(None, (trade["inputItem1"], trade["inputItem2"])):
                check_stack(cost | {"removeComponents": []}, self._registries)

    def on_declare_recipes(self, fields):
        for recipe in fields["recipes"]:
            require(isinstance(recipe["type"], str), f"the recipe type {recipe['type']} does not exist")
            if result := recipe["data"].get("result"):
                require(result["itemCount"], f"the result of {recipe['name']} is empty")
                check_stack(result, self._registries)

    def on_held_item_slot(self, fields):
        require_id(fields["slot"], _HOTBAR, "the hotbar slot")

    def _menu(self, fields):
        require(fields["windowId"] in self._menus, f"the window {fields['windowId']} was never opened")
        return self._menus[fields["windowId"]]
