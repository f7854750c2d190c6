"""The bot on the sandbox's port for game clients, which is a dedicated server with a low world."""

import socket
from contextlib import closing

import pytest
from support.assisting import until
from support.lan_world import write_operators
from support.undoing import set_up

from gymcraft.assistant.doctor import diagnose
from gymcraft.assistant.settings import Settings
from gymcraft.formats.commands.source import OVERWORLD
from gymcraft.formats.commands.syntax import parse_command
from gymcraft.remote.blocks import structure_blocks
from gymcraft.remote.blocks.cells import BoundingBox, CellSet
from gymcraft.remote.errors import JoinRefusedError, UnreachableError
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.remote.interfaces import CommandRequest, PlayerChat
from gymcraft.remote.lan import connection
from gymcraft.remote.sandbox_facts import offline_uuid
from gymcraft.sandbox import Sandbox


@pytest.fixture(scope="module")
def box(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sandbox")
    write_operators(folder, "Steve", "GymCraft")
    with Sandbox(folder, port=0, java_port=0, seed=1, size=32, realtime=False) as box:
        yield box


@pytest.fixture
def game(box):
    with closing(connect(GameFolder(box.folder), lan=box.java_address)) as game:
        yield game
    until(lambda: not is_online(box))


def is_online(box):
    return box.run("execute if entity GymCraft").ok


def has_feedback(box):
    return box.run("gamerule sendCommandFeedback").result == 1


def run(game, command):
    return game.commands.run(CommandRequest(parse_command(command), "Steve", game.world.location("Steve")))


def test_a_command_block_is_borrowed_below_the_worlds_top(box, game):
    set_up(box, "fill -15 84 -15 15 84 15 glass", "fill -8 0 -8 8 55 8 dirt")  # where it may not stand
    command = 'data modify storage a:b text set value "§6gold"'
    assert run(game, command).ok and game.world.data("storage a:b", "text") == "§6gold"
    assert run(game, command).text.startswith("Nothing changed")
    assert not box.run("fill -8 -8 -8 8 87 8 air replace command_block").ok


def test_blocks_at_the_worlds_top_are_read_and_copied(box, game):
    set_up(box, "fill 8 72 8 14 86 14 air", "setblock 10 87 10 gold_block")
    cells = CellSet.of_boxes(BoundingBox((10, 86, 10), (11, 87, 11)))
    assert game.saver.read(game.folder, OVERWORLD, cells, "change")[10, 87, 10].name == "minecraft:gold_block"
    (copy,) = structure_blocks.copy_cells(game.commands, game.commands.cleanup, OVERWORLD, cells)
    set_up(box, f"place template {copy.name} 12 80 12", "execute if block 12 81 12 gold_block")
    assert not (box.folder / "world/generated").exists()


def test_it_hears_chat_and_takes_nobody_for_the_host(box, game):
    chat = game.open_chat()
    chat.read()
    box.join("Steve").chat("@ai 你好")
    assert until(chat.read) == [PlayerChat("Steve", "@ai 你好", str(offline_uuid("Steve")))]
    assert game.world.host() == ""


@pytest.mark.parametrize("then", ["closes", "is idle"])
def test_after_a_lost_connection_it_joins_once_to_restore_the_rule(box, game, monkeypatch, then):
    game.commands.change("time set day")
    assert not has_feedback(box)
    with game.commands.lock:
        game.commands.visit().client.close()
        monkeypatch.setattr(connection, "IDLE_SECONDS", 3600 if then == "closes" else 0)
        until(lambda: not is_online(box))
    if then == "closes":
        game.close()
        assert has_feedback(box)
    until(lambda: has_feedback(box) and not is_online(box))


@pytest.mark.parametrize(("whitelist", "advice"), [("off", "op GymCraft"), ("on", "whitelist add GymCraft")])
def test_a_refusal_has_advice_for_a_dedicated_server(box, game, whitelist, advice):
    set_up(box, "deop GymCraft")
    box.run(f"whitelist {whitelist}")
    try:
        with pytest.raises(JoinRefusedError, match=f"`{advice}` in the server's console"):
            game.commands.change("time set day")
    finally:
        box.run("whitelist off")
        box.run("op GymCraft")


def test_the_doctor_says_nothing_of_rcon_or_single_player(box, game):
    findings = {each.topic: each for each in diagnose(game, Settings())}
    assert findings.keys() == {"lan", "version", "player", "online-mode", "log", "ops"}
    assert findings["lan"].status == "ok" and findings["ops"].text.endswith(": Steve.")


def test_a_server_that_does_not_listen_gets_no_advice_for_single_player(box):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        game = connect(GameFolder(box.folder), lan=f"127.0.0.1:{unused.getsockname()[1]}")
        with closing(game), pytest.raises(UnreachableError, match="--java-port"):
            game.commands.change("time set day")
