"""Plays `simple_mob` or `iron_golem_warden` at {address, uuid} with the 1.2.1 API alone, and reports."""

import json
import math
import sys

from gymcraft import GymCraftEnv
from gymcraft.llm import ActionDslParser, encode_action_batch

question = json.load(sys.stdin)
env = GymCraftEnv(question["uuid"], question["address"])
parser = ActionDslParser(env.action_space_spec)
seen, info = env.reset(seed=0, options={"disable_vanilla_ai": True})
record = {"reward": 0, "ended": False, "actions": []}


def do(*commands, seconds=30):
    global seen
    reply = "\n".join(["```gymcraft-action", f"/timeout {seconds}", *commands, "```"])
    seen, reward, terminated, truncated, info = env.step(encode_action_batch(parser.parse(reply).batch))
    record.update(info=json.loads(info), reward=record["reward"] + reward, ended=terminated or truncated)
    record["actions"] += record["info"]["action_state"]["details"]["actions"]


def mob(kind):
    return next(e for e in seen["gymcraft:nearby_entities"].entities if e.entity_type == f"minecraft:{kind}")


def take(item, slot, count=1):
    menu = seen["gymcraft:menu"]
    source = next(each.slot_id for each in menu.slots if each.item.item_id == f"minecraft:{item}")
    return f"/move_menu_item {menu.session_id} {source} {slot} {count}"


def try_every_action():
    do("/noop", "/jump", "/step_move 0 0 45", "/send_chat 你好", "/update_interesting_blocks add iron_ore")
    do("/open_menu block 2 64 2")
    do(take("iron_pickaxe", 0), take("cobblestone", 8, 9), take("potion", 9), take("snowball", 10))
    do("/use_item 9", "/use_item 10", "/break_block -3 64 0", "/open_menu block 2 64 1")
    do(take("cobblestone", 35))
    do(f"/click_menu_button {seen['gymcraft:menu'].session_id} 0")
    do(take("cobblestone_slab", 11, 2), f"/close_menu {seen['gymcraft:menu'].session_id}", "/drop_item 11")
    do(f"/pick_up_item {record['actions'][-1]['details']['entity_id']}", "/set_block -1 66 1 cobblestone")
    for _ in range(3):
        do("/move_to {0.x} {0.y} {0.z} 1.5".format(mob("pig")))
    do(*(f"/{command} {mob('pig').entity_id}" for command in ("look_at entity", "attack_once")))
    do(f"/set_attack_target entity {mob('pig').entity_id}")


def slay_the_warden():
    iron = [f"/set_block -2 {y} {z} iron_block" for y, z in ((64, -1), (65, -1), (65, 0), (65, -2))]
    do(*iron, "/set_block -2 66 -1 carved_pumpkin")
    while not record["ended"]:
        golem, warden = mob("iron_golem"), mob("warden")
        away = math.atan2(golem.z - warden.z, golem.x - warden.x)
        heals = [f"/use_item 9 entity {golem.entity_id}"] * int((100 - golem.health) // 25)
        walk = f"/move_to {golem.x + 2.2 * math.cos(away)} 64 {golem.z + 2.2 * math.sin(away)} 0.7"
        do(*([*heals, walk] if golem.distance < 3 else [walk, *heals]), *["/noop"] * 8, seconds=0.6)


try_every_action() if env.remote_metadata["env_type_id"] == "gymcraft:simple_mob" else slay_the_warden()
env.close()
json.dump(record, sys.stdout)
