"""Unchanged mineflayer uses a chest, fights, eats, respawns and meets another bot."""

import math

import pytest
from support.mineflayer import Bot
from support.sandbox_queries import data, holds, inventory, run, stacks

from gymcraft.formats.java import server_packets
from gymcraft.formats.java.stream import PacketStream
from gymcraft.sandbox import Sandbox


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    with Sandbox(tmp_path_factory.mktemp("sandbox"), port=0, java_port=0, seed=1, size=32) as sandbox:
        run(sandbox, "gamerule doMobSpawning false", "gamerule naturalRegeneration false")
        run(sandbox, "kill @e[type=!player]", "time set midnight", "fill -9 79 -9 9 86 9 glass hollow")
        yield sandbox


@pytest.fixture
def bot(box, request):
    """In the middle of a glass room, under a name of this test's own."""
    box.run("kill @e[type=!player]")
    with Bot(box.java_port, request.node.name[-16:]) as bot:
        yield enter_room(box, bot)


def enter_room(box, bot, x=0.5):
    run(box, f"tp {bot.name} {x} 80 0.5")
    bot.wait_until("bot.entity.position.y == 80 && bot.entity.onGround")
    return bot


def test_a_bot_uses_a_chest(box, bot):
    run(box, "setblock 6 80 6 chest", "item replace block 6 80 6 container.3 with bread 10")
    run(box, f"give {bot.name} cobblestone 40")
    bot.wait_until("bot.inventory.items().length")
    assert bot.do("useChest", take={"bread": 3}, put={"cobblestone": 25}) == [["bread", 10]]
    bot.sync()
    assert sorted(stacks(data(box, (6, 80, 6))["Items"]).values()) == [("bread", 7), ("cobblestone", 25)]
    assert sorted(inventory(box, bot.name).values()) == [("bread", 3), ("cobblestone", 15)]


def test_a_bot_kills_a_zombie_with_a_sword(box, bot):
    run(box, f"give {bot.name} iron_sword", "scoreboard objectives add kills totalKillCount")
    run(box, "summon zombie -5 80 -5")
    bot.do("fight", mob="zombie")
    assert not holds(box, "entity @e[type=zombie]")
    assert holds(box, f"score {bot.name} kills matches 1")
    assert data(box, bot.name)["SelectedItem"]["components"]["minecraft:damage"] >= 3  # even critical hits


def test_a_hungry_bot_eats(box, bot):
    run(box, f"give {bot.name} cooked_beef 2", f"damage {bot.name} 15", "gamerule naturalRegeneration true")
    box.step(400)  # healing makes hungry
    run(box, "gamerule naturalRegeneration false")
    hungry = data(box, bot.name)["foodLevel"]
    assert hungry < 18
    bot.wait_until(f"bot.food == {hungry}")
    bot.do("eat", item="cooked_beef")
    assert data(box, bot.name)["foodLevel"] == min(20, hungry + 8)
    assert inventory(box, bot.name) == {0: ("cooked_beef", 1)}


def test_a_bot_reads_potions_and_enchanted_items(box, bot):
    run(box, f"give {bot.name} potion[potion_contents={{potion:'healing'}}]")
    run(box, f"give {bot.name} bow[enchantments={{levels:{{power:2}}}},damage=5]", f"give {bot.name} stick")
    bot.wait_until("bot.inventory.items().length == 3")
    assert bot.evaluate("bot.inventory.items().map((item) => item.name)") == ["potion", "bow", "stick"]
    assert bot.evaluate("bot.inventory.items()[1].durabilityUsed") == 5


def test_a_bot_dies_and_respawns(box, bot):
    run(box, f"give {bot.name} diamond", f"spawnpoint {bot.name} -6 80 6")
    run(box, "summon zombie 0.5 80 2.5 {Tags:[killer]}", f"damage {bot.name} 19")
    bot.wait_for("respawn")
    run(box, "kill @e[tag=killer]")
    bot.wait_until("bot.health == 20 && bot.inventory.items().length == 0 && bot.entity.onGround")
    assert data(box, bot.name)["Pos"] == [-5.5, 80, 6.5]
    assert holds(box, "entity @e[type=item,nbt={Item:{id:'minecraft:diamond'}}]")
    bot.do("walk", x=-3, z=6)
    player = data(box, bot.sync().name)
    assert (player["Health"], math.floor(player["Pos"][0])) == (20, -3)


def test_two_bots_see_each_other(box, bot):
    with Bot(box.java_port, "Other") as other:
        enter_room(box, other, x=3.5)
        run(box, "give Other iron_axe")
        for walker, watcher, z in ((bot, other, -4), (other, bot, 4)):
            walker.do("walk", x=2, z=z)
            walker.wait_until("!bot.entity.velocity.x && !bot.entity.velocity.z")
            x, y, z = map(float, data(box, walker.sync().name)["Pos"])
            seen = f"bot.players.{walker.name}.entity"
            watcher.wait_until(f"{seen}?.position.distanceTo(new Vec3({x}, {y}, {z})) < 0.01")
            assert watcher.evaluate(f"[{seen}.type, {seen}.username]") == ["player", walker.name]
        bot.wait_until("bot.players.Other.entity.heldItem?.name == 'iron_axe'")
        bot.evaluate("void bot.on('whisper', (...heard) => (bot.heard = heard.slice(0, 2)))")
        other.evaluate(f"bot.whisper('{bot.name}', 'hello')")
        bot.wait_until("bot.heard")
        assert bot.evaluate("bot.heard") == ["Other", "hello"]
    bot.wait_until("!bot.players.Other && !bot.nearestEntity((each) => each.username == 'Other')")


def test_the_warning_of_a_partial_packet_would_fail_these_tests(box):
    bot, stream = Bot(box.java_port, "Misled"), PacketStream()
    stream.compression_threshold = server_packets.COMPRESSION_THRESHOLD
    data = server_packets.encode("play", "held_item_slot", {"slot": 0})
    connection = box._server.java.players[bot.name].connection
    box._loop.call(lambda: connection.send(stream.pack(data + b"\0")))
    with pytest.raises(pytest.fail.Exception, match="1 bytes too many"):
        bot.sync()
    with pytest.raises(AssertionError, match="partial packet"):
        bot.leave()
