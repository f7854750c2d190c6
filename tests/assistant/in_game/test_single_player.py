"""The assistant in a world that is open to LAN, as its host and a guest see it."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from support.assisting import Chatter, assistant_on, count, obliging, until
from support.chat_server import chat_server
from support.lan_world import LanWorld, single_player_sandbox

from gymcraft.assistant.in_game import progress
from gymcraft.assistant.in_game.listener import Listener
from gymcraft.assistant.job import Asker
from gymcraft.web.chat_session import ChatSession


@contextmanager
def playing(folder, **settings):
    with (
        single_player_sandbox(folder) as box,
        LanWorld(box, "1.21.1") as world,
        chat_server(obliging) as model,
        assistant_on(box, model, **settings) as assistant,
    ):
        steve = Chatter(box, "Steve", confirms=False)
        with Listener(assistant) as listener:
            steve.sees("Ask me anything")
            yield SimpleNamespace(**locals())


@pytest.fixture
def game(tmp_path):
    with playing(tmp_path / "game") as game:
        yield game


def test_the_host_needs_no_confirmation_and_a_guest_is_refused(game, caplog):
    alex = Chatter(game.box, "Alex")
    alex.says("@ai run give @s diamond", then="Only the host")
    game.steve.says("@ai run give @s diamond 2", then="Gave 2")
    assert [count(game.box, each, "diamond") for each in ("Steve", "Alex")] == [2, 0]
    assert len(game.world.host_lines) <= 4


def test_a_guest_is_served_only_if_their_name_is_proven_or_all_are_welcome(game):
    game.assistant.file.change({"safety.guests": ["Alex"]})
    alex = Chatter(game.box, "Alex")
    alex.says("@ai hello there", then="Only the host")
    game.assistant.file.change({"safety.guests": ["*"]})
    alex.says("@ai hello there", then="Echo: hello there")


def test_progress_shows_in_the_action_bar_and_adds_no_lines_to_the_chat(game, monkeypatch):
    monkeypatch.setattr(progress, "_REFRESH_SECONDS", 0.02)
    may_answer = threading.Event()
    game.model.script = lambda _: may_answer.wait(30) and "Fine."
    game.steve.says("@ai how are you")
    until(lambda: len(game.steve.shown("actionbar")) > 10)
    may_answer.set()
    game.steve.sees("Fine.")
    assert game.steve.shown("actionbar")[0].startswith("[AI] Thinking") and len(game.world.host_lines) <= 2


def test_speech_is_answered_and_approved_in_the_chat(game):
    game.box.run("summon villager 1 64 1")
    session = ChatSession(game.assistant, "", has_world=False, listener=game.listener)
    session.hear("run kill @e[type=villager]")
    game.steve.sees("> run kill")
    code = game.steve.sees("@ai yes").partition("@ai yes ")[2][:6]
    game.steve.says(f"@ai yes {code}", then="Killed")
    assert not game.box.run("execute if entity @e[type=villager,nbt=!{Health:0f}]").ok


def test_it_follows_the_world_when_that_is_opened_again_and_warns_once(tmp_path, caplog):
    with playing(tmp_path / "game") as game:
        game.world.close()
        until(lambda: "press Esc" in caplog.text)
        game.world.start()
        game.steve.sees("Ask me anything")
        game.steve.says("@ai run give @s bread", then="Gave 1")
    assert caplog.text.count("anybody on the same network") == 1


def test_each_save_has_its_own_undo_history(game):
    def call(tool, **arguments):
        job = game.assistant.job(Asker("terminal"), tool, lambda *_: "no")
        return game.assistant.call(job, tool, arguments).text

    game.box.join("Alex")
    call("execute_commands", commands=["setblock ~ ~9 ~ gold_block"])  # as the host, by default
    other = game.box.folder / "saves/Other/level.dat"
    other.parent.mkdir()
    other.write_bytes((game.box._server.folder / "level.dat").read_bytes())
    assert "nothing to undo" in call("undo")
    other.unlink()
    assert "Restored 1" in call("undo")


def test_the_history_that_a_client_had_for_all_its_saves_is_kept(tmp_path):
    with (
        single_player_sandbox(tmp_path / "game") as box,
        assistant_on(box, SimpleNamespace(service="", url="")) as assistant,
    ):
        (box.folder / "config").mkdir()
        (config := box.folder / "config/a.toml").write_text("a = 1\n", "utf-8")
        world_data, assistant.game.world_data = assistant.game.world_data, lambda: None
        job = assistant.job(Asker("terminal"), "set", lambda *_: "yes")
        assert assistant.call(job, "write_mod_config", {"path": "a.toml", "key": "a", "value": "2"}).ok
        assistant.game.world_data = world_data
        assert assistant.call(assistant.job(Asker("terminal"), "undo", lambda *_: "yes"), "undo", {}).ok
        assert config.read_text("utf-8") == "a = 1\n"
