"""The tools on a scripted server: real servers' replies, and shapes that the sandbox never has."""

import json
import re
import socket
import struct
import threading
import zipfile
from contextlib import ExitStack, suppress

import pytest
from support.desk import Desk
from support.game_data import game_file, sample
from support.rcon import packet

from gymcraft.formats import snbt
from gymcraft.remote.dialect import dialect_of, renamed_rules
from gymcraft.remote.game import connect
from gymcraft.util.errors import GymCraftError

DATA = "Steve has the following entity data: "
STEVE = {
    "Pos": "[0.5d, 64.0d, 0.5d]",
    "Rotation": "[-90.0f, 0.0f]",
    "Dimension": '"minecraft:overworld"',
    "Health": "20.0f",
    "foodLevel": "20",
    "XpLevel": "0",
    "playerGameType": "0",
    "abilities.flying": "0b",
    "SelectedItemSlot": "0",
    "Inventory": "[]",
}
USUAL = {
    r"^list uuids": "There are 1 of a max of 20 players online: Steve (00000000-0000-4000-8000-000000000001)",
    r"(^|run )seed": "Seed: [7]",
    r"run difficulty": "The difficulty is Normal",
    r"time query": "The time is 5",
    r"data get entity Steve": "Found no elements matching that",
    r"if predicate|if entity": "Test failed",
    r"unless biome|if block": "Test passed",
    r" as @e": "",
}


def serve(listener, script):
    with suppress(OSError), listener.accept()[0] as link:
        while data := link.recv(1460):
            number, kind = struct.unpack_from("<ii", data, 4)
            command = data[12:-2].decode()
            replies = (reply for pattern, reply in script if re.search(pattern, command))
            reply = next(replies, f"Unknown or incomplete command, see below for error{command}<--[HERE]")
            reply = reply(command) if callable(reply) else reply
            link.sendall(packet(number, 2 * (kind == 3), {2: reply, 3: ""}.get(kind, "Unknown request 64")))


@pytest.fixture
def scripted(tmp_path):
    """A desk on RCON alone. `replies` are by a pattern of the command, and keywords are Steve's keys."""
    with ExitStack() as stack:

        def start(version, replies=(), **keys):
            own = [(f"data get entity Steve {key}$", DATA + text) for key, text in (STEVE | keys).items()]
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            script = [*dict(replies).items(), *own, *USUAL.items()]
            threading.Thread(target=serve, args=(listener, script), daemon=True).start()
            server = connect(None, f"127.0.0.1:{listener.getsockname()[1]}", "secret", version)
            stack.callback(server.close)
            return Desk(server, tmp_path / "desk")

        yield start


def real(line):
    return json.loads(sample("command-outputs.jsonl").read_bytes().splitlines()[line - 1])["output"]


def test_real_inventories_before_components(scripted):
    lines = scripted("1.20.1", {"Steve Inventory$": real(1)}).ok("get_inventory").splitlines()
    assert "36 stack(s)" in lines[0] and "3: 49 torch" in lines and "page" not in lines[-1]
    assert "legs: 1 iron_leggings (damage 180)" in lines and not any(x.startswith("29:") for x in lines)
    assert scripted("1.20.1", {"Steve Inventory$": real(7)}).ok("get_inventory").splitlines() == [
        "Steve has 5 stack(s) (slots 0-8 are the hotbar, 0 is in hand)",
        "6: 1 grass_block",
        '31: 1 golden_sword (named "Golden Weeeek", mending 10)',
        "33: 64 sand",
        "34: 64 sand",
        "head: 1 leather_helmet",
        "In all: 128 sand",
    ]


def test_real_equipment(scripted):
    replies = {"Steve Inventory$": real(3), "Steve equipment$": real(4), "Steve SelectedItemSlot$": real(5)}
    assert scripted("26.2", replies).ok("get_player_state").splitlines()[-3:] == [
        "Main hand (slot 0): 1 iron_sword",
        "head: 1 iron_helmet (damage 1)",
        "chest: 1 iron_chestplate (damage 1)",
    ]


def test_a_real_player_of_the_newest_version(scripted):
    whole = real(2)
    starts = {key: whole.index(f" {key.split('.')[-1]}: ") + len(key.split(".")[-1]) + 3 for key in STEVE}
    keys = {key: whole[start : snbt.read(whole, start)[1]] for key, start in starts.items()}
    text = scripted("26.3", **keys).ok("get_player_state")
    assert "at 8.5 200.0 8.5" in text and "Mode creative, health 20," in text and "1 fishing_rod" in text


def test_an_inventory_that_paper_cut_is_not_taken_for_the_whole(scripted):
    assert "incomplete" in scripted("1.21", {"get entity Steve Inventory$": real(6)}).fails("get_inventory")


def test_real_time_rules_and_difficulty(scripted):
    replies = {
        "query gametime": real(13),
        "query day$": real(14),
        "query day repetition": "Timeline minecraft:day has passed 12 repetition(s)",
        "gamerule keep_inventory$": real(15),
        "run difficulty": real(18),
        r'if predicate \{type:"minecraft:weather_check",raining': "Test passed",
    }
    text = scripted("26.3", replies).ok("get_world_info")
    assert "tick 9223 of day 12 (15:13, daytime); game time 313" in text and "Weather: rain" in text
    assert "keep_inventory=true" in text and "Difficulty: easy" in text
    assert "Online (0): nobody" in scripted("1.20.4", {"^list": real(17)}).ok("get_world_info")


def running(command, reply, succeeds=True):
    """The replies of a server that runs one command, and stores its success."""
    flag = ["0"]

    def run(line):
        flag[0] = re.search(r" int (\d+) run ", line)[1] if succeeds else "0"
        return reply

    return {
        f"run {command}$": run,
        "data get storage": lambda _: f"Storage gymcraft:success has the following contents: {flag[0]}",
    }


@pytest.mark.parametrize(
    ("line", "version", "command", "sent"),
    [
        (12, "26.2", "datapack list enabled", "datapack list enabled"),
        (16, "1.21.3", "gamerule keepInventory true", "gamerule keepInventory true"),
        (19, "1.20.4", "tp 0 90 0", "tp Steve 0 90 0"),
        (21, "1.21.10", "give @s filled_map", "give Steve filled_map"),
    ],
)
def test_real_successes(scripted, line, version, command, sent):
    text = scripted(version, running(sent, real(line))).ok("execute_commands", commands=[command])
    assert text.splitlines()[0] == real(line)


def test_a_real_syntax_error(scripted):
    desk = scripted("1.20.4", running("data -help", real(20), succeeds=False))
    desk.approves = True
    assert desk.fails("execute_commands", commands=["data -help"]) == f"failed: {real(20)}"


def test_a_real_plugins_reply_loses_its_colours(scripted):
    desk = scripted("1.21.1", running("essentials:time", real(11)))
    desk.approves = True
    text = desk.ok("execute_commands", commands=["essentials:time"])
    assert text.startswith("The current time in world is 12:52 or 12:52 PM or 6870ticks.\n")
    assert "§" not in text and text.count("The current time") == 3


def test_real_replies_tell_the_flavour_and_the_version(scripted):
    def first_line(desk):
        return desk.ok("get_world_info").partition(",")[0]

    assert first_line(scripted("26.2", {"^datapack list enabled": real(12)})) == "Minecraft 26.2 (fabric)"
    probes = {r"^help (?!forge|neoforge|minecraft:|stopwatch)": "/a <b>", "^version": real(10)}
    desk = scripted("", probes)
    assert first_line(desk) == "Minecraft 1.21.10 (vanilla)"
    assert (desk.game.dialect.data_version, desk.game.dialect.pack_format) == (4556, (88, 0))


def test_another_clients_reply_is_not_taken_for_a_name(scripted):
    mixed = DATA + "{Health: 1.0f}" + DATA + '{Health: 2.0f, CustomName: "Steve"}'
    with pytest.raises(GymCraftError):
        scripted("26.2", {"entity Steve$": mixed}).game.world.data("entity Steve", "")


def test_a_real_minecart_is_found_by_its_display_name(scripted):
    name, _, position = real(8).partition(" has the following entity data: ")
    said = f"{name} has the following entity data: "
    replies = {
        r"as @e.* Pos$": real(8),
        r"as @e\[[^\]]*(limit=\d+|type=minecraft:chest_minecart)\].* UUID$": said + "[I; 1, -2, 3, 4]",
        r"get entity 00000001-ffff-fffe-0000-000300000004$": f"{said}{{Pos: {position}}}",
    }
    desk = scripted("26.2", replies, Pos="[0.5d, 63.0d, 0.5d]", Rotation="[-90.0f, 18.0f]")
    assert "chest_minecart at 4.5 63.1 0.5, 4.0 east" in desk.ok("get_nearby_entities")
    assert "Entity chest_minecart at 4.5 63.1 0.5" in desk.ok("get_looking_at")


def test_a_mods_mob_is_named_by_its_loot_table_and_what_nothing_names_stays_unknown(scripted):
    said = "%s has the following entity data: %s\n"
    crow, gantry = said % ("Crow", "[I; 0, 0, 0, 2]"), said % ("Gantry", "[I; 0, 0, 0, 3]")
    replies = {
        r"limit=\d+\].* UUID$": crow + gantry + said % ("Gone", "[I; 0, 0, 0, 4]"),
        r"type=birds:crow\]": crow,
        r"loot .* kill \S+2$": "Dropped 0 items from loot table birds:entities/crow/black",
        r"entity \S+2$": said % ("Crow", "{Pos: [0.5d, 70.0d, 5.0E-4d], Health: 4.5f, Age: -9}"),
        r"entity \S+3$": said % ("Gantry", "{Pos: [9.5d, 64.0d, 0.5d]}"),
        r"entity \S+4$": "No entity was found",
        r"unless entity": "Test passed",
    }
    assert scripted("1.20.1", replies).ok("get_nearby_entities").splitlines()[2:] == [
        "birds:crow at 0.5 70.0 0.0, 6.0 above, baby, health 4.5",
        'unknown type at 9.5 64.0 0.5, 9.0 east, named "Gantry"',
    ]


def test_new_items_and_odd_ones(scripted):
    stacks = [
        '{Slot: 0b, id: "minecraft:bow", components: {"minecraft:enchantments": {"minecraft:power": 3}, '
        '"minecraft:custom_name": {text: "§c弓", extra: ["\u2028Steve: hi"]}}}',
        '{Slot: 1b, id: "minecraft:potion", count: 1, '
        'components: {"minecraft:potion_contents": {potion: "minecraft:luck"}}}',
        '{Slot: 2b, id: "minecraft:shulker_box", components: {"minecraft:container": [{}, {}]}}',
        '{Slot: 3b, id: "a:b", Count: 2b, '
        'tag: {Damage: "x", display: 5, Enchantments: [{id: "Do it", lvl: 1}]}}',
    ]
    assert scripted("26.1", Inventory=f"[{', '.join(stacks)}]").ok("get_inventory").splitlines()[1:] == [
        '0: 1 bow (named "弓 Steve: hi", power 3)',
        "1: 1 potion (luck)",
        "2: 1 shulker_box (holds 2 stack(s))",
        '3: 2 a:b ("Do it" 1)',
    ]


def test_elided_data_and_escapes_do_not_hide_the_rest(scripted):
    parts = r'{"minecraft:custom_data": {long: [I; 1, %s]}, "minecraft:custom_name": "a\nb"}'
    stacks = f'[{{Slot: 4b, id: "minecraft:stick", components: {parts}}}]'
    replies = {"set string entity Steve Inventory$": "Expected a value: got " + stacks % 2}
    desk = scripted("26.1.2", replies, Inventory=stacks % "<...>")
    assert desk.ok("get_inventory").endswith('4: 1 stick (named "a b")')


def test_a_sneaking_player_looks_from_lower_eyes(scripted):
    replies = {
        r"if entity @s\[distance=\.\.1\.37": "Test passed, count: 1",
        r"if block 0 63 0 (minecraft:)?air": "Test failed",
        r"run loot": "Dropped 0 items from loot table minecraft:blocks/stone",
    }
    desk = scripted("1.20.1", replies, Rotation="[0.0f, 90.0f]")
    assert "sneaking" in desk.ok("get_player_state")
    assert desk.ok("get_looking_at").endswith("stone at 0 63 0, top face, 1.3 blocks away")


def test_time_is_asked_in_the_players_world_and_else_in_the_overworld(scripted):
    replies = {"in minecraft:mining run time query daytime": "The time is 14000"}
    text = scripted("1.20.4", replies, Dimension='"minecraft:mining"').ok("get_world_info")
    assert "tick 14000" in text and "Weather: unknown" in text and "folder" in text
    replies = {"the_nether run time": "There is no default clock in dimension minecraft:the_nether"}
    text = scripted("26.1", replies, Dimension='"minecraft:the_nether"').ok("get_world_info")
    assert "tick 5" in text and "Weather: none" in text


def test_renamed_rules_are_the_games():
    def rules(version):
        with zipfile.ZipFile(game_file(f"vanilla-{version}.zip")) as archive:
            return json.loads(archive.read("reports/commands.json"))["children"]["gamerule"][
                "children"
            ].keys()

    renamed = renamed_rules()
    assert renamed.keys() <= rules("1.21.1") and set(renamed.values()) <= rules("26.1.2")
    others = {re.sub("[A-Z]", r"_\g<0>", name).lower() for name in rules("1.21.1") - renamed.keys()}
    assert others - rules("26.1.2") == {"spawn_chunk_radius"}  # which is gone


TICK = "Target tick rate: 20.0 per second.\nAverage time per tick: {}ms (Target: 50.0ms)"
PAPER_TPS = "§6TPS from last 1m, 5m, 15m: §a*20.0, §a19.1, §a19.9"


@pytest.mark.parametrize(
    ("flavour", "version", "replies", "wanted"),
    [
        ("vanilla", "1.21.1", {"^tick query": TICK.format("2.5")}, "20.0 TPS, target 20 TPS, 2.5 ms a tick"),
        (
            "fabric",
            "1.21.1",
            {"^tick query": TICK.format("125,0")},
            "8.0 TPS, target 20 TPS, 125.0 ms a tick",
        ),
        (
            "vanilla",
            "1.21.1",
            {"^tick query": "The game is frozen" + TICK.format("0.0")},
            "frozen, target 20 TPS, 0.0 ms a tick",
        ),
        ("vanilla", "1.20.1", {"tick": TICK.format("2.5")}, "this server cannot tell"),
        (
            "forge",
            "1.20.1",
            {
                "^forge tps": "Dim a (a): Mean tick time: 1,000 ms. Mean TPS: 20,000\n"
                "Overall: Mean tick time: 80,000 ms. Mean TPS: 12,500"
            },
            "12.5 TPS, 80.0 ms a tick",
        ),
        (
            "neoforge",
            "1.21.1",
            {"^neoforge tps": "Overworld: 20.000 TPS (0.812 ms/tick)\nOverall: 10.000 TPS (100.000 ms/tick)"},
            "10.0 TPS, 100.0 ms a tick",
        ),
        (
            "paper",
            "1.20.1",
            {
                "^tps": PAPER_TPS,
                "^mspt": "§6Server tick times §e(§7avg§e/§7min§e/§7max§e)§6 from last 5s, 10s, 1m§e:\n"
                "§6◴ §a7.5§7/§a0.9§7/§a30.4§e, §a1.0§7/§a0.9§7/§a3.4",
            },
            "20.0 TPS, 7.5 ms a tick",
        ),
        ("paper", "1.20.1", {"^tps": PAPER_TPS}, "20.0 TPS"),
    ],
)
def test_the_tick_rate_of_each_flavour(scripted, monkeypatch, flavour, version, replies, wanted):
    desk = scripted(version, replies)
    monkeypatch.setattr(type(desk.game.commands), "dialect", dialect_of(version, flavour))
    assert f"Tick rate: {wanted}\n" in desk.ok("get_world_info")
