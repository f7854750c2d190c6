import dataclasses
import math
from collections import deque

import pytest
from support.playground import Player, playground, task_in

import gymcraft
from gymcraft.gym.action.components.update_interesting_blocks_pb2 import ProtoUpdateInterestingBlocks
from gymcraft.tasks.scene import Drop, Fill, Give, Spawn, meadow

SIDES = [(0, -1, 0), (0, 1, 0), (0, 0, -1), (0, 0, 1), (-1, 0, 0), (1, 0, 0)]


def flood(solid, eye):
    """The scan as the protocol describes it."""

    def around(cell):
        return [tuple(a + b for a, b in zip(cell, side, strict=True)) for side in SIDES]

    queue, seen, found = deque([eye]), {eye}, []
    while queue and len(seen) < 256 and len(found) < 128:
        for cell in around(queue.popleft()):
            if math.dist(cell, eye) > 8 or cell in seen or cell in found:
                continue
            if solid(*cell):
                found.append(cell)
            else:
                seen.add(cell)
                (queue.appendleft if any(solid(*each) for each in around(cell)) else queue.append)(cell)
    return found[:128]


@pytest.mark.parametrize("origin", [(0, 0, 0), (-29_999_000, -60, 16_384), (127, 2000, -1)])
def test_the_scan_follows_the_protocol_and_its_bytes_decode_anywhere(origin):
    scene = dataclasses.replace(meadow(12, 12, Fill("stone", (2, 0, -3), (3, 2, 1))), origin=origin)
    player = Player(gymcraft.make(task_in(scene)))
    blocks = player.obs["gymcraft:nearby_blocks"].blocks
    cells = [(b.x - origin[0], b.y - origin[1], b.z - origin[2]) for b in blocks]
    assert cells == flood(lambda x, y, z: y < 0 or (2 <= x <= 3 and y <= 2 and -3 <= z <= 1), (0, 1, 0))
    assert [b.distance for b in blocks] == pytest.approx([math.dist(cell, (0, 1, 0)) for cell in cells])
    assert [b.block_id for b in blocks] == [
        "minecraft:grass_block" if y < 0 else "minecraft:stone" for _, y, _ in cells
    ]


def room(*placements):
    return playground(Fill("stone", (-3, 0, -3), (3, 3, 3)), Fill("air", (-1, 0, -1), (1, 1, 1)), *placements)


def test_buried_blocks_fluids_and_plants_are_not_reported():
    player = room(Fill("gold_ore", (3, 0, 0)), Fill("water", (1, 0, 0)), Fill("poppy", (-1, 0, 0)))
    assert set(player.blocks().values()) == {"stone", "grass_block"}
    assert len(player.blocks()) == 9 + 9 + 4 * 6


def test_the_watch_set_changes_atomically_and_is_empty_after_a_reset():
    player = room(Fill("gold_ore", (2, 0, 0)), Fill("iron_ore", (-2, 0, 0)))
    player.do("/update_interesting_blocks add gold_ore minecraft:iron_ore")
    assert player.blocks("interesting_blocks") == {(2, 0, 0): "gold_ore", (-2, 0, 0): "iron_ore"}
    reason = player.fail("/update_interesting_blocks add stone remove iron_oer")
    assert reason == "invalid block id: unknown block 'iron_oer'; did you mean 'iron_ore'?"
    both = ProtoUpdateInterestingBlocks(add_block_ids=["stone"], remove_block_ids=["minecraft:stone"])
    assert "both" in player.send("update_interesting_blocks", both)["description"]
    player.do("/update_interesting_blocks remove iron_ore")
    assert player.blocks("interesting_blocks") == {(2, 0, 0): "gold_ore"}
    assert not player.env.reset()[0]["gymcraft:interesting_blocks"].blocks


def test_entities_and_items_within_sixteen_blocks_are_listed():
    near, far = (16, 0, -16), (17, 0, 0)
    player = playground(
        Spawn("zombie", near), Spawn("pig", far), Drop("egg", 2, near), Drop("egg", 1, far), radius=18
    )
    [zombie], [egg] = player.obs["gymcraft:nearby_entities"].entities, player.drops
    assert (zombie.entity_type, zombie.hostile, zombie.living, zombie.health) == (
        "minecraft:zombie",
        True,
        True,
        20,
    )
    assert (egg.item.item_id, egg.item.count, egg.item.nbt, egg.x) == ("minecraft:egg", 2, "", 16.5)
    assert zombie.distance == egg.distance == pytest.approx(16 * math.sqrt(2))
    assert len({zombie.uuid, egg.uuid, player.me.uuid}) == 3


def test_a_dropped_tool_shows_its_wear():
    player = playground(Give("iron_shovel", 1, 0), Drop("egg", 1, (3, 0, 0)))
    player.do("/break_block 1 -1 0", "/drop_item 0")
    assert [(drop.uuid[-13:], drop.item.nbt) for drop in player.drops] == [
        ("-000000000002", ""),
        ("-000000000003", ""),
        ("-000000000004", '{"minecraft:damage":1}'),
    ]


def test_looking():
    player = playground(Spawn("pig", (3, 0, 0)), Drop("egg", 1, (0, 0, -2)))
    player.do("/look_at entity 2")
    assert (player.me.yaw, player.me.pitch > 0) == (pytest.approx(-90, abs=2), True)
    player.do("/look_at item 3")
    assert (abs(player.me.yaw), player.me.pitch) == (180, pytest.approx(math.degrees(math.atan(1.495 / 2))))
    player.do("/look_at block 0 900 0")
    assert player.me.pitch == -90
    reasons = {player.fail(f"/look_at {target}") for target in ("entity 1", "entity 3", "item 2", "item 4")}
    assert len(reasons) == 4


def test_chat_keeps_the_last_sixteen_messages_until_a_reset():
    player = playground()
    player.do(*(f"/send_chat 你好 {number}" for number in range(20)))
    messages = player.obs["gymcraft:chat"].messages
    assert [(m.game_tick, m.sender, m.content) for m in messages] == [
        (n, "Player Sim", f"你好 {n}") for n in range(4, 20)
    ]
    assert not player.env.reset()[0]["gymcraft:chat"].messages


def test_the_agent_can_be_a_mob():
    player = playground(Fill("stone", (-9, 1, 2), (9, 3, 2)), entity_type="chicken")
    assert (player.me.entity_type, player.me.max_health) == ("minecraft:chicken", 4)
    player.do("/move_to 0.5 0 5.5")  # through a gap one block high
