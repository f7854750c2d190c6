"""When the game shows "Job done", and how."""

import contextlib
import shutil
from types import SimpleNamespace

import pytest
from support.assisting import Chatter, assistant_on, calling, obliging, running
from support.chat_server import chat_server, in_turn
from support.services import Answer
from support.stand_ins import stand_in

from gymcraft.assistant.in_game.listener import Listener

UNFINISHED = "[AI] Not everything was done: something failed or was refused."
GIVE, MISSPELT = running("give @s apple"), running("give @s appel")


@contextlib.contextmanager
def playing(box, front=None):
    with contextlib.ExitStack() as stack:
        front = front and stack.enter_context(contextlib.closing(stand_in(front, box)))
        model = stack.enter_context(chat_server(obliging))
        assistant = stack.enter_context(assistant_on(box, model))
        stack.enter_context(Listener(assistant))
        yield SimpleNamespace(
            model=model, set=assistant.file.change, steve=Chatter(box, "Steve"), front=front
        )
        assert not (front and front.faults())


def signals(player):
    """The sounds, toasts and lines above the hotbar, once the requests so far have ended."""
    player.says("@ai tokens", then="token")
    return len(player.shown("sound")), player.shown("toast"), player.shown("actionbar")


@pytest.mark.parametrize(
    ("calls", "ending"),
    [
        ([GIVE], "done"),
        ([MISSPELT, GIVE], "done"),
        ([running("execute if entity @e[type=ghast]"), GIVE], "done"),
        ([calling("send_chat_message", message="hi", to="all")], "done"),
        ([calling("write_datapack_file", path="data/a/function/b.mcfunction", content="say hi")], "done"),
        ([], "nothing"),
        ([calling("get_inventory"), running("seed", "execute if entity @e[type=ghast]")], "nothing"),
        ([calling("send_chat_message", message="I cannot.")], "nothing"),
        ([MISSPELT], "failed"),
        ([running("give @s apple", "effect give @s sped"), running("seed")], "failed"),
        ([GIVE, calling("send_chat_message", message="hi", to="Nobody")], "failed"),
        ([GIVE, calling("write_mod_config", path="none.toml", key="a", value="1")], "failed"),
        ([GIVE, Answer(calls=(("execute_commands", "{]"),))], "failed"),
    ],
)
def test_a_job_is_done_only_if_something_changed_and_nothing_is_left_failed(box, calls, ending):
    with playing(box) as game:
        game.model.script = in_turn(*calls, "All done!")
        game.steve.says("@ai go", then="All done!")
        assert signals(game.steve) == ((1, [], ["Job done"]) if ending == "done" else (0, [], []))
        assert (UNFINISHED in game.steve.shown()) == (ending == "failed")


@pytest.mark.parametrize("answer", ["no", "silence"])
def test_no_later_success_makes_up_for_an_approval_that_was_not_given(box, answer):
    with playing(box) as game:
        game.steve.says("@ai run give @s apple", then="Gave")
        before = signals(game.steve)
        game.set({"safety.approval_seconds": 0.1 if answer == "silence" else 60})
        game.model.script = in_turn(running("give @s apple", "op Alex"), GIVE, "All done!")
        game.steve.says("@ai go", then="Within")
        if answer == "no":
            game.steve.says("@ai no")
        game.steve.sees("Not everything was done")
        assert signals(game.steve) == before


@pytest.mark.parametrize("front", [None, "vanilla-26.1.2", "paper-1.21.1", "forge-1.20.1"])
def test_a_toast_never_reloads_and_it_and_the_sound_have_a_switch_each(box, front):
    with playing(box, front) as game:
        for text, changes in (("a b", {}), ("你好", {"game.sound": False}), ("a b", {"game.toast": False})):
            game.set(changes)
            game.steve.says(f"@ai run give @s apple; say {text}", then="Gave")
            shown = signals(game.steve)
        assert shown == (1, [], ["Job done", "任务完成"])
        assert not (front and game.front.reloads)


def test_the_toast_is_shown_once_the_server_has_loaded_its_pack(box):
    with playing(box) as game:
        game.steve.says("@ai run give @s apple", then="Gave")
        assert signals(game.steve) == (1, [], ["Job done"])
        box.run("reload")
        game.steve.says("@ai run give @s apple", then="Gave")
        game.steve.says("@ai run say 你好", then="Result")
        assert signals(game.steve) == (3, ["Job done", "任务完成"], ["Job done"])


def test_no_pack_is_written_where_one_that_was_never_loaded_could_stop_the_start(box):
    with playing(box, "vanilla-26.3") as game:
        game.steve.says("@ai run give @s apple", then="Gave")
        assert signals(game.steve) == (1, [], ["Job done"])
        assert not list(box.folder.rglob("gymcraft-toast"))


def test_the_ending_is_shown_where_the_pack_cannot_be_written(box):
    shutil.rmtree(box.folder / "world/datapacks", ignore_errors=True)
    (box.folder / "world/datapacks").touch()
    with playing(box) as game:
        game.steve.says("@ai run give @s apple", then="Gave")
        assert signals(game.steve) == (1, [], ["Job done"])
