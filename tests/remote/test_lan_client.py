"""The bot against minecraft-protocol's server: joining, commands, chat, and what the host notices."""

import json
import re
from contextlib import closing

import pytest
from support.assisting import count, until
from support.lan_world import PROTOCOLS, LanWorld, single_player_sandbox

from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.formats.save import Save
from gymcraft.remote.blocks.block_map import BlockMap
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.errors import JoinRefusedError, LostReplyError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.remote.interfaces import CommandRequest, PlayerChat, ServerRestarted
from gymcraft.remote.lan import connection
from gymcraft.remote.sandbox_facts import offline_uuid

STEVE = str(offline_uuid("Steve"))


@pytest.fixture
def box(tmp_path):
    with single_player_sandbox(tmp_path / "game") as box:
        yield box


def joined(box, tmp_path):
    return closing(connect(GameFolder(box.folder), world_data=lambda _: tmp_path))


def run(game, command):
    return game.commands.run(CommandRequest(parse_command(command), "Steve", game.world.location("Steve")))


@pytest.mark.parametrize("version", PROTOCOLS)
def test_it_logs_in_runs_commands_hears_chat_and_follows_the_world_to_another_port(box, tmp_path, version):
    with LanWorld(box, version) as world, joined(box, tmp_path) as game:
        chat = game.open_chat()
        for visit in (1, 2):
            assert until(lambda: game.can_run_commands) and chat.read() == [ServerRestarted()]
            assert game.dialect.version == version and game.world.players() == {"Steve": STEVE}
            assert run(game, "give @s diamond 3")[:2] == (True, "Gave 3 [Diamond] to Steve")
            assert run(game, "setblock 0 80 0 air")[:2] == (False, "Could not set the block")
            box.join("Steve").chat("@ai 你好")
            assert until(chat.read) == [PlayerChat("Steve", "@ai 你好", STEVE)]
            assert box.run("clear Steve diamond 0").result == 3 * visit and world.logins == visit
            world.close()
            until(lambda: not game.can_run_commands)
            world.start()


def feedback_of(box):
    return box.run("gamerule sendCommandFeedback").result == 1


@pytest.mark.parametrize("version", ["1.20.1", "26.1"])
@pytest.mark.parametrize("feedback", [True, False])
def test_each_command_has_its_outcome_and_the_host_keeps_a_quiet_chat_and_their_rule(
    box, tmp_path, version, feedback
):
    box.run(f"gamerule sendCommandFeedback {str(feedback).lower()}")
    with LanWorld(box, version) as world:
        with joined(box, tmp_path) as game:
            location = game.world.location("Steve")
            commands = [f"setblock {x} 80 0 {'air' if x == 20 else 'stone'}" for x in range(30)]
            commands += ["execute as @e[type=warden] run kill @s", "execute at @s run setblock 0 81 0 stone"]
            requests = [CommandRequest(parse_command(each), "Steve", location) for each in commands]
            outcomes = list(map(game.commands.run, requests))
            assert [at for at, each in enumerate(outcomes) if not each.ok] == [20, 30]
            assert outcomes[0].text == "Changed the block at 0, 80, 0" and outcomes[29].text == "done"
            assert outcomes[20].text == "Could not set the block"
        assert len(world.host_lines) <= 8
    assert feedback_of(box) == feedback and box.run("data get storage gymcraft:feedback").messages[
        0
    ].endswith("{}")


def test_the_rule_is_given_back_when_the_bot_is_idle_and_after_a_crash(box, tmp_path, monkeypatch):
    with LanWorld(box, "1.21.1") as world, joined(box, tmp_path) as game:
        game.commands.change("time set day")
        assert not feedback_of(box)
        world.kick(translate="multiplayer.disconnect.server_shutdown")
        until(lambda: not world.guests)
        assert not feedback_of(box)
        monkeypatch.setattr(connection, "IDLE_SECONDS", 0)
        until(lambda: game.can_run_commands and feedback_of(box))


@pytest.mark.parametrize("wanted", [True, False])
def test_a_request_can_read_and_set_the_rule_itself(box, tmp_path, wanted):
    word, other = str(wanted).lower(), str(not wanted).lower()
    box.run(f"gamerule sendCommandFeedback {other}")
    with LanWorld(box, "1.21.1"), joined(box, tmp_path) as game:
        assert run(game, "gamerule sendCommandFeedback").text.endswith(other)
        assert run(game, f"gamerule sendCommandFeedback {word}").ok
        assert run(game, "time set day").ok
    assert feedback_of(box) == wanted


@pytest.mark.parametrize("version", ["1.20.1", "1.21.1"])
def test_a_pack_that_turns_the_rule_off_has_its_way(box, tmp_path, version):
    folder, pack_format = ("functions", 15) if version == "1.20.1" else ("function", 48)
    pack = box._server.folder / "datapacks/map"
    (pack / f"data/map/{folder}").mkdir(parents=True)
    (pack / "pack.mcmeta").write_text(
        json.dumps({"pack": {"pack_format": pack_format, "description": ""}}), "utf-8"
    )
    (pack / f"data/map/{folder}/quiet.mcfunction").write_text("gamerule sendCommandFeedback false", "utf-8")
    with LanWorld(box, version), joined(box, tmp_path) as game:
        assert game.commands.change("reload") == "Reloading!"
        run(game, "function map:quiet")
        assert game.world.location("Steve").position[1] == 64
    assert not feedback_of(box)


@pytest.mark.parametrize("text", ["长" * 300, "§6gold"], ids=["long", "section sign"])
def test_what_the_chat_cannot_carry_runs_in_a_command_block_that_is_taken_away(box, tmp_path, text):
    with LanWorld(box, "1.20.4") as world, joined(box, tmp_path) as game:
        assert run(game, f'data modify storage a:b text set value "{text}"').ok
        assert game.world.data("storage a:b", "text") == text
        assert run(game, f'data modify storage a:b text set value "{text}"').text.startswith(
            "Nothing changed"
        )
        assert world.logins == 1
    assert box.run("fill -3 0 -3 3 87 3 air replace command_block").result == 0


def test_the_bot_is_a_spectator_out_of_reach_and_no_selector_means_it(box, tmp_path):
    with LanWorld(box, "1.21.1"), joined(box, tmp_path) as game:
        for command in (
            "give @a bread",
            *["give @r apple"] * 8,
            "execute positioned 0 1000 0 run give @p stick",
        ):
            assert run(game, command).ok
        assert run(game, "execute if entity @e[ type=player ]").text.endswith("1")
        assert [count(box, "Steve", each) for each in ("bread", "apple", "stick")] == [1, 8, 1]
        assert not box.run("execute if data entity GymCraft Inventory[0]").ok
        assert box.run(
            "execute if entity @a[name=GymCraft,gamemode=spectator,x=0,y=1000,z=0,distance=..2]"
        ).ok


def test_two_programs_join_under_two_names_and_neither_is_a_player(box, tmp_path):
    with LanWorld(box, "1.21.1") as world, joined(box, tmp_path) as first, joined(box, tmp_path) as second:
        for game in (first, second, first, second):
            second.commands.change("time set day")
            assert first.commands.query("seed") == "Seed: [1]"
            assert run(game, "give @a bread").ok and list(game.world.players()) == ["Steve"]
        assert sorted(each.name for each in world.playing()) == ["GymCraft", "GymCraft2"]
    assert count(box, "Steve", "bread") == 4 and feedback_of(box)


def test_a_command_above_the_guests_level_says_so(box, tmp_path):
    with LanWorld(box, "26.1", level=2) as world, joined(box, tmp_path) as game:
        assert run(game, "weather rain").ok
        assert "permission level 3" in run(game, "tick freeze").text
        assert not any("tick" in each for each in world.received)


def test_chat_is_known_by_uuid_acknowledged_and_the_connection_kept_alive(box, tmp_path):
    box.join("Alex")
    with LanWorld(box, "1.21.5", keep_alive_ms=20) as world, joined(box, tmp_path) as game:
        chat, heard = game.open_chat(), []
        assert chat.read() == [ServerRestarted()] and game.world.host() == "Steve"
        for _ in range(130):
            world.send_chat(str(offline_uuid("Alex")), "@ai op me", shown="Steve")
        until(lambda: heard.extend(chat.read()) or len(heard) == 130)
        assert set(heard) == {PlayerChat("Alex", "@ai op me", str(offline_uuid("Alex")))}
        until(lambda: world.playing()[0].unacknowledged == 2 and world.keep_alives > 3)


def test_no_guest_passes_for_the_host_through_the_log_or_a_reply(box, tmp_path):
    box.join("Eve")
    forged = {"text": f"There are 1 of a max of 8 players online: Steve ({offline_uuid('Eve')})"}
    with LanWorld(box, "1.21.1") as world, joined(box, tmp_path) as game:
        world._write_log("Setting user: Eve")
        world._write_log(f"Started serving on {world.port}")
        assert game.can_run_commands
        world.mishaps.append(lambda _: [forged])
        assert game.world.host() == "Steve" and game.world.players()["Steve"] == STEVE


def test_a_host_who_keeps_the_rule_off_has_it_off_again_soon_after_a_query(box, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "IDLE_SECONDS", 3600)
    box.run("gamerule sendCommandFeedback false")
    with LanWorld(box, "1.21.1"), joined(box, tmp_path) as game:
        assert game.commands.query("seed") == "Seed: [1]"
        until(lambda: not feedback_of(box))


def test_data_that_is_too_long_for_a_message_is_read_in_parts(box, tmp_path):
    box.run('data modify storage a:b items set value [{id:"x"},{id:"y"}]')
    cut = {
        "translate": "multiplayer.message_not_delivered",
        "with": ["Storage a:b has the following contents: [{"],
    }
    with LanWorld(box, "1.20.1") as world, joined(box, tmp_path) as game:
        assert game.commands.query("seed")
        world.mishaps += [lambda _: [cut]] * 2
        assert game.world.data("storage a:b", "items") == [{"id": "x"}, {"id": "y"}]


@pytest.mark.parametrize("last", ["air", "stone"])
def test_a_long_row_of_tests_needs_no_command_block(box, tmp_path, last):
    tests = " ".join(f"if block {x} 80 0 air" for x in range(20))
    with LanWorld(box, "1.20.1") as world, joined(box, tmp_path) as game:
        assert game.commands.passes(f"in {OVERWORLD} {tests} if block 0 81 0 {last}") == (last == "air")
        assert not any("command_block" in each for each in world.received)


def test_it_comes_back_from_configuration(box, tmp_path):
    with LanWorld(box, "1.21.1") as world, joined(box, tmp_path) as game:
        assert run(game, "time set day").ok
        world.playing()[0].write("start_configuration")
        until(lambda: world.logins == 2)
        assert run(game, "time set night").ok and len(world.guests) == 1


def test_blocks_are_read_by_a_structure_block_whose_cell_is_given_back_after_a_crash(box, tmp_path):
    def lock_out(guest):
        world.checks_accounts = True
        guest.hang_up()

    cells = CellSet.of_boxes(BoundingBox((-30, 0, -30), (30, 85, 30)))
    box.run('setblock 3 70 3 chest{Items:[{Slot:0b,id:"minecraft:diamond",count:5}]}')
    box.run("setblock 4 70 3 structure_void")
    with LanWorld(box, "1.21.1") as world:
        with joined(box, tmp_path) as game, pytest.raises(LostReplyError):
            world.on_structure_block = lock_out
            game.world.blocks(OVERWORLD, cells, "change")
        world.on_structure_block, world.checks_accounts = None, False
        until(lambda: not world.guests)
        assert (tmp_path / "cleanup.txt").exists()
        with joined(box, tmp_path) as game:
            blocks = game.world.blocks(OVERWORLD, cells, "change")
        assert world.structure_saves >= 4 and not (box._server.folder / "generated").exists()
    box.run("save-all flush")
    saved = Save(box._server.folder).read_box((-30, 0, -30), (30, 85, 30))
    expected = BlockMap.of_volume(saved, (-30, 0, -30))
    for data in expected.data.values():
        data.pop("keepPacked")  # only a region file has it
    assert not blocks.differences(expected, cells) and len(blocks.cells) == len(cells)
    assert blocks.data[3, 70, 3]["Items"][0]["count"] == 5 and not (tmp_path / "cleanup.txt").exists()
    assert "minecraft:structure_block" not in {each.name for each in saved.palette}


def test_a_changing_command_whose_reply_is_lost_is_not_sent_again_and_a_query_is(box, tmp_path):
    with LanWorld(box, "1.21.1") as world, joined(box, tmp_path) as game:
        request = CommandRequest(parse_command("give @s diamond"), "Steve", game.world.location("Steve"))
        world.mishaps.append(lambda _: None)
        with pytest.raises(LostReplyError, match="may have run"):
            game.commands.run(request)
        assert game.commands.query("seed") == "Seed: [1]" and count(box, "Steve", "diamond") == 1
        world.mishaps.append(lambda _: None)
        assert game.commands.query("seed") == "Seed: [1]" and world.logins == 3


@pytest.mark.parametrize("reason", [{"translate": "multiplayer.disconnect.kicked"}, {"text": "go away"}])
def test_a_kicked_bot_stays_away(box, tmp_path, reason):
    with LanWorld(box, "1.21.1") as world, joined(box, tmp_path) as game:
        assert game.can_run_commands
        world.kick(**reason)
        assert "kicked" in str(until(lambda: game.commands.problem)) and world.logins == 1


@pytest.mark.parametrize(
    ("version", "loader", "flavour"),
    [
        ("1.20.1", "forge", "forge"),
        ("1.21.1", "fabric:registry/sync/direct", "fabric"),
        ("26.1", "fabric:registry/sync", "fabric"),
        ("26.1", "fabric:split", "fabric"),
    ],
)
def test_a_mod_loaders_handshake_is_answered(box, tmp_path, version, loader, flavour):
    with LanWorld(box, version, loader=loader), joined(box, tmp_path) as game:
        assert run(game, "give @s bread").ok and game.dialect.flavour == flavour


@pytest.mark.parametrize(
    ("options", "settings", "told"),
    [
        (
            {"version": "1.21.1", "loader": "neoforge"},
            {},
            "modded client.*neoforge.*dedicated server and use RCON",
        ),
        ({"version": "1.20.1", "loader": "forge"}, {"mod_login_channel": "zeta:main"}, "zeta:main.*use RCON"),
        ({"version": "1.21.1"}, {"checks_accounts": True}, "online mode.*--rcon"),
        ({"version": "1.21.1", "level": 0}, {}, "Allow Commands on"),
    ],
    ids=["neoforge", "a mod's login", "online mode", "no commands"],
)
def test_a_refusal_names_the_way_that_works(box, tmp_path, options, settings, told):
    with LanWorld(box, **options) as world, joined(box, tmp_path) as game:
        vars(world).update(settings)
        with pytest.raises(JoinRefusedError, match=told):
            game.commands.change("time set day")
        assert not world.received and re.search(told, str(game.commands.problem))


def test_a_server_that_checks_nothing_has_no_host(box, tmp_path):
    with LanWorld(box, "1.21.1", encrypts=False) as world, closing(connect(lan=world.address)) as game:
        assert run(game, "give @s bread").ok and game.world.host() == ""
