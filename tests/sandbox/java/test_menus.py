"""A game client's inventory and menus, and item stacks in both directions."""

import json

import pytest
from support.clicking import EMPTY, Clicker, name_and_count, stack
from support.raw_client import LAYOUTS, RawClient

from gymcraft.formats.java.packets import encode_varint
from gymcraft.rules import vanilla
from gymcraft.util.geometry import cell_of

AHEAD = (0, 80, 2)
HAND, CURSOR = 36, -1
PICKUP, QUICK_MOVE = 0, 1


class MenuClicker(Clicker):
    def __init__(self, box, client):
        super().__init__(box, client)
        self.window = self._state_id = 0

    def take(self):
        """The slots that were sent since the last call, by number, or the whole menu as a list."""
        sent = {}
        for name, fields in self.client.clear():
            self._state_id = fields.get("stateId", self._state_id)
            if name == "window_items":
                sent = list(map(name_and_count, fields["items"]))
            elif name == "set_slot":
                sent[fields["slot"]] = name_and_count(fields["item"])
        return sent

    def open(self, block=None):
        if block:
            self.run(f"setblock 0 80 2 {block}")
        self.use_on(AHEAD)
        opened = self.client.last("open_window")
        self.window = opened["windowId"]
        return opened["inventoryType"], opened["windowTitle"]["translate"], len(self.take())

    def click(self, slot, button=0, mode=PICKUP, claims=(), cursor=EMPTY, **changes):
        self.take()
        claimed = [{"location": number, "item": item} for number, item in dict(claims).items()]
        fields = {"windowId": self.window, "stateId": self._state_id, "changedSlots": claimed} | changes
        self.client.send(
            "window_click", slot=slot, mouseButton=button, mode=mode, cursorItem=cursor, **fields
        )
        return self.take()

    def shown(self, item):
        """How the item arrives."""
        self.hold(item)
        self.step()
        return self.client.last("set_slot")["item"]


@pytest.fixture
def bot(box, join):
    return MenuClicker(box, join())


def test_a_click_is_answered_with_what_the_client_got_wrong(bot):
    bot.hold("dirt 8")
    bot.step()
    assert bot.take()[HAND] == ("dirt", 8)
    assert bot.click(HAND, claims={HAND: EMPTY}, cursor=stack("dirt", 8)) == {}
    wrong = bot.click(9, 1, claims={10: stack("diamond")}, cursor=stack("dirt", 8))
    assert wrong == {CURSOR: ("dirt", 7), 9: ("dirt", 1), 10: None}
    assert bot.click(10, windowId=7) == {}
    whole = bot.click(11, stateId=-1)
    assert (len(whole), whole[9:12]) == (46, [("dirt", 1), None, ("dirt", 7)])
    unknown = stack("dirt", 7, [{"type": "base_color", "data": 1}])
    assert len(bot.click(11, cursor=unknown)) == 46
    bot.client.send("close_window", windowId=0)
    assert (bot.count("dirt"), bot.count("diamond")) == (8, 0)


def test_each_change_of_a_grid_sends_the_result(bot):
    bot.hold("oak_planks 3")
    assert bot.open("crafting_table") == (12, "container.crafting", 46)
    bot.click(37)
    assert bot.click(1, 1, claims={1: stack("oak_planks")}, cursor=stack("oak_planks", 2)) == {
        0: ("oak_button", 1)
    }
    assert bot.click(9, 1, claims={9: stack("oak_planks")}, cursor=stack("oak_planks")) == {0: None}
    assert bot.click(5, claims={5: stack("oak_planks")}) == {0: None}
    bot.click(9)
    assert bot.click(4)[0] is None
    bot.click(5, mode=QUICK_MOVE)
    bot.click(0, mode=QUICK_MOVE)
    bot.client.send("close_window", windowId=bot.window)
    bot.step()
    assert bot.take()[44] == ("stick", 4)  # again, since the client may have closed the window before it came
    assert (bot.count("oak_planks"), bot.count("stick")) == (1, 4)


def test_every_menu_opens_and_closes_with_its_block(bot):
    for block, expected in {
        "chest": (2, "container.chest", 63),
        "barrel": (2, "container.barrel", 63),
        "red_shulker_box": (20, "container.shulkerBox", 63),
        "furnace": (14, "container.furnace", 39),
        "blast_furnace": (10, "container.blast_furnace", 39),
        "smoker": (22, "container.smoker", 39),
        "stonecutter": (24, "container.stonecutter", 38),
    }.items():
        assert bot.open(block) == expected
        bot.run("setblock 0 80 2 air")
        bot.step()
        assert bot.client.last("close_window") == {"windowId": bot.window}


def test_two_players_share_a_chest_and_its_lid(bot, join):
    other = MenuClicker(bot.box, join())
    bot.hold("diamond 2")
    bot.run("setblock 1 80 2 chest[type=right]")
    assert bot.open("chest[type=left]") == (5, "container.chestDouble", 90)
    other.open()
    assert bot.client.last("block_action")["byte2"] == 2
    bot.click(81, mode=QUICK_MOVE)
    bot.step()
    assert other.take() == {0: ("diamond", 2)}
    assert bot.test("items block 1 80 2 container.0 diamond")
    other.client.leave()
    assert bot.client.last("block_action")["byte2"] == 1
    bot.go(-8.5, 80, -8.5)
    assert bot.client.last("block_action")["byte2"] == 0
    assert bot.client.received("close_window")


def test_a_furnace_shows_its_progress(bot):
    bot.hold("raw_iron")
    bot.run("give @s coal")
    bot.open("furnace")
    bot.click(30, mode=QUICK_MOVE)
    bot.click(31, mode=QUICK_MOVE)
    bot.step(50)
    data = {each["property"]: each["value"] for each in bot.client.received("craft_progress_bar")}
    assert (data[1], data[2]) == (1600, 50)
    assert 1549 <= data[0] <= 1551
    bot.step(150)
    assert bot.take()[2] == ("iron_ingot", 1)


def test_a_stonecutters_button_chooses_the_result(bot):
    bot.hold("andesite")
    bot.open("stonecutter")
    bot.click(29, mode=QUICK_MOVE)
    for button in (99, 0):
        bot.client.send("enchant_item", windowId=bot.window, enchantment=button)
    assert bot.client.last("craft_progress_bar")["value"] == 0
    assert bot.take() == {1: ("andesite_slab", 2)}
    bot.click(1, mode=QUICK_MOVE)
    assert bot.count("andesite_slab") == 2


def test_the_selected_slot_and_picking_an_item(bot, join):
    bot.run("item replace entity @s inventory.0 with dirt", "item replace entity @s hotbar.4 with stick")
    for slot in (4, 9, -1):
        bot.client.send("held_item_slot", slotId=slot)
    assert bot.test("items entity @s weapon.mainhand stick")
    for slot in (9, 36, -1):
        bot.client.send("pick_item", slot=slot)
    assert bot.test("items entity @s weapon.mainhand dirt")
    bot.client.leave()
    assert join(bot.name).last("held_item_slot") == {"slot": 5}


def test_components_arrive_and_those_that_cannot_are_left_out(bot):
    name = json.dumps({"text": "剑", "color": "no colour", "bold": True}, ensure_ascii=False)
    item = bot.shown(
        f"iron_sword[damage=5,custom_name='{name}',lore=['\"a\"'],enchantments={{sharpness:2}},"
        "rarity=unheard_of,attribute_modifiers=[],custom_data={a:1}]"
    )
    assert {each["type"]: each["data"] for each in item["components"]} == {
        "custom_data": {"a": 1},
        "damage": 5,
        "custom_name": {"text": "剑", "bold": 1},
        "lore": ["a"],
        "enchantments": {"enchantments": [{"id": 32, "level": 2}], "showTooltip": True},
    }
    contents = bot.shown("shulker_box[container=[{slot:1,item:{id:dirt,count:3}}]]")["components"][0]["data"]
    assert list(map(name_and_count, contents["contents"])) == [None, ("dirt", 3)]
    potion = bot.shown("potion[potion_contents=strong_healing,repair_cost=2]")["components"]
    assert (potion[0]["data"]["potionId"], potion[-1]["data"]) == (25, 2)


def test_a_creative_client_sets_slots_and_loses_nothing_that_it_was_not_sent(bot):
    def put(slot, item):
        bot.client.send("set_creative_slot", slot=slot, item=item)

    put(9, stack("diamond"))
    assert bot.count("diamond") == 0
    bot.run("gamemode creative")
    put(9, stack("iron_axe", 1, [{"type": "damage", "data": 7}]))
    assert bot.test("items entity @s inventory.0 iron_axe[damage=7]")
    unreadable = stack("dirt", 1, [{"type": "base_color", "data": 1}])
    for item in (unreadable, stack("dirt", 65), stack("dirt") | {"itemId": 5000}):
        bot.take()
        put(9, item)
        assert bot.take() == {9: ("iron_axe", 1)}
    bot.client.send_raw(bytes([50, 0, 9, 1, 1, 1, 0, 5, 8, 0, 99]))  # a name that is cut short
    assert bot.take() == {9: ("iron_axe", 1)}
    sword = bot.shown("iron_sword[attribute_modifiers=[],repair_cost=1]")
    put(HAND, EMPTY)
    put(10, sword)
    assert bot.test("items entity @s inventory.1 iron_sword[attribute_modifiers=[],repair_cost=1]")
    assert bot.count("iron_sword") == 1
    for _ in range(20):
        put(-1, stack("bow"))
    bot.client.sync()
    assert bot.box.run("execute if entity @e[type=item]").result == 10


def test_a_potion_goes_both_ways_in_the_games_own_layout(box):
    with RawClient(box.java_port) as client:
        assert client.join("Witch")
        box.run("gamemode creative Witch")
        box.run("give Witch potion[potion_contents=poison,repair_cost=2]")
        box.step()
        sent = client.wait_for("set_slot").read(LAYOUTS["play.toClient.set_slot"][1])["item"]
        box.run("clear Witch")
        healing = b"\1" + encode_varint(vanilla().items["potion"].id) + bytes([1, 0, 31, 1, 24, 0, 0])
        client.send("set_creative_slot", slot=9, rest=sent)
        client.send("set_creative_slot", slot=10, rest=healing)
        client.sync()
        for slot, tests in enumerate(["poison,repair_cost=2,!custom_data", "healing"]):
            assert box.run(f"execute if items entity Witch inventory.{slot} *[potion_contents={tests}]").ok


def test_the_games_own_client_is_sent_the_stonecutters_recipes(box):
    with RawClient(box.java_port) as client:
        assert client.join("Mason", [{"namespace": "minecraft", "id": "core", "version": "1.21.1"}])
        x, y, z = cell = cell_of(client.position)
        box.run(f"setblock {x} {y} {z} stonecutter")
        cursor = {"cursorX": 0.5, "cursorY": 0.5, "cursorZ": 0.5, "insideBlock": False}
        client.send("block_place", hand=0, location=cell, direction=1, sequence=1, **cursor)
        reader = client.wait_for("declare_recipes")
    item = {"count": "varint", "id": "varint", "added": "varint", "removed": "varint"}
    layout = {"name": "string", "type": "varint", "group": "string", "ingredient": [item], "result": item}
    recipes = [reader.read(layout) for _ in range(reader.varint())]
    assert not reader.rest()
    assert {each["type"] for each in recipes} == {19}
    cuts = {(each["ingredient"][0]["id"], each["result"]["id"], each["result"]["count"]) for each in recipes}
    assert (vanilla().items["stone"].id, vanilla().items["stone_slab"].id, 2) in cuts
