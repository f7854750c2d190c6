"""Solves `iron_mining` at {address, uuid} with the 1.2.1 API alone, and prints how it went."""

import json
import sys

from gymcraft import GymCraftEnv
from gymcraft.llm import ActionDslParser, ObservationTextFormatter, encode_action_batch

question = json.load(sys.stdin)
env = GymCraftEnv(question["uuid"], question["address"])
parser = ActionDslParser(env.action_space_spec)
seen, first_info = env.reset(seed=0, options={"disable_vanilla_ai": True})
arena = json.loads(first_info)
origin = arena["origin"]
steps = []


def do(*commands):
    global seen
    reply = "\n".join(["```gymcraft-action", "/timeout 30", *commands, "```"])
    seen, reward, terminated, truncated, info = env.step(encode_action_batch(parser.parse(reply).batch))
    text = ObservationTextFormatter().format(seen)
    steps.append({"reward": reward, "ended": [terminated, truncated], "info": json.loads(info), "text": text})
    if seen["header"].last_action_status != "COMPLETED":
        sys.exit(f"{commands}: {seen['header'].last_action_description}")


def cell(position):
    return "{x} {y} {z}".format(**position)


def slots():
    return seen["gymcraft:menu"].slots


def slot_with(item):
    return next(slot for slot in slots() if slot.item.item_id == f"minecraft:{item}" and slot.slot_id < 35)


def slot_named(category):
    return next(slot for slot in slots() if slot.category == category and not slot.HasField("item"))


def move(source, target, count):
    return f"/move_menu_item {seen['gymcraft:menu'].session_id} {source.slot_id} {target.slot_id} {count}"


def go_to_the_middle():
    return f"/move_to {origin['x'] + 0.5} {origin['y']} {origin['z'] + 0.5} 0.5"


def mine(positions):
    for position in positions:
        do(go_to_the_middle(), f"/break_block {cell(position)}")
        do(*(f"/pick_up_item {drop.entity_id}" for drop in seen["gymcraft:nearby_items"].items))


def craft(**cells_by_item):
    """Moves one of each item to each of its cells of the grid, then takes the result."""
    do(
        *(
            move(slot_with(item), slot_named(f"menu/crafting/input/{name}"), 1)
            for item, names in cells_by_item.items()
            for name in names.split()
        )
    )
    result = next(slot for slot in slots() if slot.category == "menu/crafting/result")
    same = [
        slot for slot in slots() if slot.category == "container" and slot.item.item_id == result.item.item_id
    ]
    do(move(result, same[0] if same else slot_named("container"), result.item.count))


def hold(item):
    hand = slots()[0]
    put_away = [move(hand, slot_named("container"), hand.item.count)] if hand.HasField("item") else []
    do(*put_away, move(slot_with(item), hand, 1))


mine(arena["log_positions"][:3])
do("/open_menu self")
for _ in range(3):
    craft(oak_log="1a")
craft(oak_planks="1a 1b 2a 2b")
craft(oak_planks="1a 2a")
table = cell(origin | {"z": origin["z"] - 2})
do(go_to_the_middle(), f"/set_block {table} minecraft:crafting_table", f"/open_menu block {table}")
craft(oak_planks="1a 1b 1c", stick="2b 3b")
hold("wooden_pickaxe")
mine(arena["stone_positions"][1:4])
craft(cobblestone="1a 1b 1c", stick="2b 3b")
hold("stone_pickaxe")
mine([arena["iron_ore_position"]])
env.close()
json.dump({"metadata": env.remote_metadata, "steps": steps}, sys.stdout)
