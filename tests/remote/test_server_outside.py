import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.game_data import sample

from gymcraft.formats import nbt, snbt
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.formats.snbt import CutError
from gymcraft.remote.data_packs import reload
from gymcraft.remote.dialect import dialect_of
from gymcraft.remote.errors import LostReplyError, UnreachableError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.remote.rcon.connection import Prefixes
from gymcraft.remote.tellraw import tellraws
from gymcraft.util.errors import BadInputError, GymCraftError

SERVERS = ["vanilla-26.1.2", "paper-1.21.1", "paper-1.20.1", "forge-1.20.1"]
ITEMS = ["minecraft:diamond", "minecraft:stick", "minecraft:apple", "minecraft:torch"]


def ready(serve, name):
    front, server = serve(name)
    for item in ITEMS:
        server.commands.change(f"give Steve {item}")
    front.received.clear()
    return front, server


def refusing(front, pattern):
    """Makes the stand-in fail at the commands that match."""
    answer = front.answer
    front.answer = lambda command: (
        "An unexpected error occurred" if re.search(pattern, command) else answer(command)
    )


@pytest.mark.parametrize("name", SERVERS)
def test_vanillas_commands_are_reached_however_they_are_spelt(serve, name):
    _, server = serve(name)
    for before in (
        "",
        "/",
        "minecraft:",
        "execute as Steve run ",
        "minecraft:execute run execute run minecraft:",
    ):
        assert server.commands.change(f"{before}give Steve stick") == "Gave 1 [Stick] to Steve"
    reload(server.commands)


def test_a_plugins_command_is_left_alone_and_loses_its_colours(serve):
    _, server = serve("paper-1.21.1")
    for command in ("heal", "essentials:heal", "execute as Steve run heal"):
        assert server.commands.change(command) == "You have been healed."


@pytest.mark.parametrize(
    ("command", "spelt"),
    [
        ("say run give", "minecraft:say run give"),
        ("execute as run run give run stick", "execute as run run minecraft:give run stick"),
        ('execute if entity @e[name=" run tp "]', 'execute if entity @e[name=" run tp "]'),
        ("execute run return run kill @s", "execute run return run minecraft:kill @s"),
        ("execute modded 1 run kill @s", "execute modded 1 run minecraft:kill @s"),
        ("//fill stone", "//fill stone"),
        ("test it", "test it"),  # a plugin's, before 1.21.5
    ],
)
def test_only_a_commands_name_gets_the_prefix(command, spelt):
    assert Prefixes(True, True).apply(parse_command(command), dialect_of("1.21.1").commands) == spelt


def test_a_read_is_tried_again_and_a_change_never(serve):
    front, server = ready(serve, "vanilla-26.1.2")
    front.mishaps += [lambda _: "", lambda _: None]
    assert server.commands.query("difficulty").startswith("The difficulty is")
    front.mishaps.append(lambda _: None)
    with pytest.raises(LostReplyError, match="may have run"):
        server.commands.change("give Steve bread")
    server.world.players()
    front.mishaps.append(lambda _: "")
    assert server.commands.change("give Steve coal") == ""
    assert server.commands.query("execute as Nobody run seed") == ""
    counts = [
        front.received.count(each)
        for each in ("give Steve bread", "give Steve coal", "execute as Nobody run seed")
    ]
    assert counts == [1, 1, 1]


def test_a_change_is_not_sent_while_the_probes_get_no_answer(serve):
    front, server = serve("paper-1.21.1")
    front.mishaps += [lambda _: "", lambda _: "", lambda _: None]
    with pytest.raises(UnreachableError):
        reload(server.commands)
    assert set(front.received) == {"minecraft:seed"}


def test_another_clients_output_is_not_taken_for_ours(serve):
    front, server = ready(serve, "vanilla-26.1.2")
    front.mishaps += [lambda ours: "Alex has the following entity data: 3.0f" + ours, lambda _: "Seed: [1]"]
    assert server.world.data("entity Steve", "Health") == 20
    front.mishaps += [lambda _: "Seed: [1]", lambda ours: f"Seed: [1]{ours}Seed: [1]"]
    assert list(server.world.players()) == ["Steve"]


def test_threads_get_their_own_replies(serve):
    _, server = serve("forge-1.20.1")
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda count: server.commands.change(f"give Steve stick {count}"), range(1, 33))
        )
    assert replies == [f"Gave {count} [Stick] to Steve" for count in range(1, 33)]


def test_after_a_restart_the_port_password_and_server_may_all_be_new(serve):
    old, server = ready(serve, "vanilla-26.1.2")
    old.close()
    with pytest.raises(UnreachableError):
        server.commands.change("give Steve stick")
    server.folder.log.unlink()
    old.box.run("say a new day")
    new, _ = serve("paper-1.21.1")
    new.close()
    new.password = "another-password"
    new.start()
    assert server.commands.change("give Steve stick") == "Gave 1 [Stick] to Steve"
    assert (server.dialect.version, server.dialect.flavour) == ("1.21.1", "paper")


def test_with_rcon_off_nothing_connects_until_it_is_on(serve):
    front, server = serve("vanilla-26.1.2")
    path = server.folder.root / "server.properties"
    text = path.read_text()
    path.write_text(text.replace("enable-rcon=true", "enable-rcon=false"))
    with pytest.raises(UnreachableError, match="enable-rcon=true"):
        server.world.players()
    assert (server.can_run_commands, server.dialect.version, front.logins) == (False, "26.1.2", 0)
    path.write_text(re.sub(r"rcon.port=\d+", "rcon.port=many", text))
    with pytest.raises(UnreachableError, match=r"rcon\.port"):
        server.world.players()
    path.write_text(text.replace("enable-rcon=true", "enable-rcon=TRUE"), encoding="utf-16", newline="\r\n")
    assert server.can_run_commands and server.world.players()


def test_single_player_says_what_it_needs(tmp_path):
    (tmp_path / "saves").mkdir()
    with pytest.raises(UnreachableError, match="Open to LAN"):
        connect(GameFolder(tmp_path)).commands.change("seed")


def test_only_safe_names_are_players(serve):
    front, server = ready(serve, "vanilla-26.1.2")
    names = ["Steve", "@a", ".Bedrock_1", "a,b", "<Steve>", "x@Admin", "1-1-1-1-1", "Alex", "ALEX", "(", "钻"]
    listed = ", ".join(f"{name} (00000000-0000-0000-0000-{at:012})" for at, name in enumerate(names))
    front.mishaps.append(lambda _: f"There are 11 of a max of 20 players online: {listed}")
    assert list(server.world.players()) == ["Steve", ".Bedrock_1"]
    front.box.join("Steve").leave()
    assert server.world.players() == {}
    with pytest.raises(GymCraftError, match="No entity was found"):
        server.world.location("Steve")
    for call in (
        lambda: server.world.location("@e"),
        lambda: server.commands.tell("Steve {}", "a"),
        lambda: server.commands.tell("@a", "a", '"'),
    ):
        with pytest.raises(BadInputError):
            call()


def test_all_players_are_found_though_paper_cuts_their_list(serve):
    front, server = serve("paper-1.21.1")
    for number in range(11):
        front.box.join(f"Player{number}")
    shown = front.shown
    front.shown = lambda message: shown(re.sub(r"^(Player\d+) has", r"[VIP] \1 the Steve has", message))
    assert server.commands.query("list uuids").endswith("...")
    assert server.world.players() == dict(
        re.findall(r"(\w+) \((.{36})\)", front.box.run("list uuids").messages[0])
    )


@pytest.mark.parametrize("name", SERVERS)
def test_data_is_whole_and_reading_it_changes_nothing(serve, name):
    front, server = ready(serve, name)
    assert [each["id"] for each in server.world.data("entity Steve", "Inventory")] == ITEMS
    assert server.world.data("entity Steve", "")["Health"] == 20
    assert server.world.data("entity Steve", "Nothing") is None
    assert front.box.run("data get storage gymcraft:read").messages[0].endswith("{}")
    front.box.run('data merge storage a:b {text:"§cred..."}')
    assert server.world.data("storage a:b", "text") == "§cred..."


def test_a_cut_value_comes_by_elements_then_from_the_players_file_or_not_at_all(serve):
    front, server = ready(serve, "paper-1.21.1")
    refusing(front, "set string")
    assert [each["id"] for each in server.world.data("entity Steve", "Inventory")] == ITEMS
    refusing(front, "if data")
    with pytest.raises(CutError, match="incomplete"):
        server.world.data("entity Steve", "Inventory")
    path = server.folder.world / "playerdata" / f"{server.world.players()['Steve']}.dat"
    path.parent.mkdir()
    path.write_bytes(gzip.compress(nbt.dumps({"Inventory": [{"id": each} for each in ITEMS]})))
    assert [each["id"] for each in server.world.data("entity Steve", "Inventory")] == ITEMS


def test_a_folded_array_is_read_again(serve):
    front, server = ready(serve, "vanilla-26.1.2")
    front.box.run(f"data merge storage a:b {{n:[I;{','.join(map(str, range(200)))}]}}")
    assert server.world.data("storage a:b", "n") == list(range(200))


def test_a_character_that_forge_spoils_is_not_passed_on(serve):
    front, server = ready(serve, "forge-1.20.1")
    pages = ["钻" * 900] * 6
    front.box.run(f"data merge storage a:b {snbt.dump({'pages': pages})}")
    assert "\ufffd" in server.commands.query("data get storage a:b pages")
    assert server.world.data("storage a:b", "pages") == pages


def test_real_servers_data_comes_out_right(serve):
    front, server = serve("vanilla-26.1.2", alone=True)
    server.world.players()
    lines = sample("command-outputs.jsonl").read_text(encoding="utf-8").split("\n")

    def read(number):
        front.answer = lambda command: (
            json.loads(lines[number - 1])["output"] if "data get" in command else "?"
        )
        return server.world.data("entity Somebody", "Path")

    slots = {each["Slot"]: each for each in read(1)}
    assert (len(slots), slots[3]["Count"], slots[101]["tag"]["Damage"]) == (36, 49, 180)
    assert (read(2)["Pos"], read(4)["head"]["id"], len(read(7))) == (
        [8.5, 200, 8.5],
        "minecraft:iron_helmet",
        5,
    )
    with pytest.raises(CutError):
        read(6)


@pytest.mark.parametrize("name", SERVERS)
def test_long_text_arrives_as_text(serve, name):
    front, server = serve(name)
    steve = front.box.join("Steve")
    steve.screen()
    text = '"},{"selector":"@a"} \\ run give 钻石😀%s ' * 150
    server.commands.tell("Steve", text, "gray")
    assert "".join(shown for _, shown in steve.screen()) == text


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(st.sampled_from('a "\\\n钻😀。§\0\ud800\u2028'), max_size=12), st.integers(1, 900))
def test_each_tellraw_fits_and_nothing_is_lost(piece, times):
    commands = list(tellraws("@a", piece * times, "white", 1170))
    assert all(len(f"minecraft:{each}".encode()) < 1200 - 14 for each in commands)
    told = "".join(json.loads(each.removeprefix("tellraw @a "))["text"] for each in commands)
    assert told.replace("\n", "") == (piece * times).translate({0: " ", 0xD800: " ", 10: None, 0xA7: "&"})


def test_a_save_that_fails_is_an_error(serve):
    front, server = ready(serve, "forge-1.20.1")
    server.saver.save()
    refusing(front, "save-all")
    with pytest.raises(GymCraftError, match="did not save"):
        server.saver.save()


def test_a_failed_reload_is_an_error(serve):
    front, server = ready(serve, "forge-1.20.1")
    front.mishaps.append(lambda reply: reply + "Reload failed; keeping old data")
    with pytest.raises(GymCraftError, match="old data"):
        reload(server.commands)
