"""execute_commands, command_help and send_chat_message, judged by the world and by what was sent."""

import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.desk import Desk
from support.game_data import sample
from support.packs import write_pack
from support.stand_ins import stand_in

from gymcraft.assistant.commands.batch import BatchResult, CommandReport
from gymcraft.assistant.commands.batch_report import report
from gymcraft.assistant.job import Asker
from gymcraft.assistant.undo.history import History
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect


def run(desk, *commands):
    return desk.ok("execute_commands", commands=list(commands))


def refused(desk, *commands):
    return desk.fails("execute_commands", commands=list(commands))


def holds(desk, test):
    return desk.box.run(f"execute if {test}").ok


def count(desk, item, player="Steve"):
    return desk.box.run(f"clear {player} {item} 0").result or 0


@pytest.fixture
def fronted(box, tmp_path):
    """Makes a desk on a stand-in, by its name."""
    desks = []

    def make(name):
        front = stand_in(name, box)
        desks.append(
            Desk(connect(GameFolder(box.folder), version=name.partition("-")[2]), tmp_path / "desk", box)
        )
        desks[-1].stand_in = front
        return desks[-1]

    yield make
    for each in desks:
        each.game.close()
        each.stand_in.close()


def acts_as_the_player(desk):
    desk.box.join("Alex")
    desk.box.run("tp Steve 5.5 75 5.5 90 0")
    text = run(
        desk,
        " /give  @s diamond 64 ",
        "give @p emerald",
        "setblock ^ ^ ^2 gold_block",
        "tp ~ ~5 ~",
        "setblock ~ ~-1 ~ glass",
        "gamemode creative",
        "execute if entity @s[gamemode=creative] run give @s apple",
    )
    assert text.startswith("7 of 7 succeeded.\n1: Gave 64 [Diamond] to Steve\n")
    assert [count(desk, each) for each in ("diamond", "emerald", "apple")] == [64, 1, 1]
    assert holds(desk, "block 3 75 5 gold_block") and holds(desk, "block 5 79 5 glass")
    assert desk.audited[0] == ("give @s diamond 64", "Gave 64 [Diamond] to Steve") and len(desk.audited) == 7
    desk.box.run("give Alex diamond")
    desk.approves = True
    run(desk, "clear")
    desk.approves = False
    assert "is carrying" in desk.questions.pop().reason
    assert (count(desk, "diamond"), count(desk, "diamond", "Alex")) == (0, 1) and not desk.questions


def tells_each_failure(desk):
    text = run(
        desk,
        "setblock ~ ~9 ~ air",
        "give @s diamnod",
        "give @s stick 9999",
        "execute as @e[type=cow,tag=none] run say moo",
        "clear",
        'tellraw @s "hello"',
        "execute if block ~ ~9 ~ stone",
        "execute if entity @s[tag=none]",
        "fly",
    )
    lines = text.splitlines()
    assert lines[0] == "3 of 9 succeeded."
    assert lines[1] == "1 failed (`setblock ~ ~9 ~ air`): Could not set the block"
    assert "Unknown item 'minecraft:diamnod'" in lines[2] and "Can't give more than 6400" in lines[3]
    assert lines[4].startswith("4 failed") and "gives no reason" in lines[4]
    assert lines[5] == "5 failed (`clear`): No items were found on player Steve"
    assert lines[6:8] == ["6: done", "7-8: Test failed"]
    assert lines[8] == "9 failed (`fly`): this server has no command fly"


def test_commands_run_as_the_player(any_desk):
    acts_as_the_player(any_desk)


def test_each_command_has_its_own_outcome_and_is_sent_once(any_desk):
    any_desk.expect_invalid("diamnod|fly")
    any_desk.set(safety={"allowed_commands": ["fly"]})
    tells_each_failure(any_desk)
    if any_desk.stand_in:
        assert sum("setblock ~ ~9 ~ air" in each for each in any_desk.stand_in.received) == 1


def test_a_command_with_no_target_keeps_its_reason(any_desk):
    assert "no effects to remove" in refused(any_desk, "effect clear")
    assert "Invalid position" in refused(any_desk, "tp ~ ~ ~99999999")
    any_desk.approves = True
    assert "no such function" in refused(any_desk, "function t:none")


def test_a_message_for_each_entity_is_told_once(any_desk):
    for _ in range(3):
        any_desk.box.run("summon pig 0 80 0 {Tags:[a]}")
    any_desk.approves = True
    assert run(any_desk, "execute as @e[tag=a] run kill @s").startswith("Killed Pig (3 times)\n")


def test_rcon_alone_is_enough(rented_desk):
    rented_desk.set(safety={"allowed_commands": ["fly"]})
    tells_each_failure(rented_desk)
    rented_desk.audited.clear()
    acts_as_the_player(rented_desk)


def test_a_success_is_not_taken_for_the_next_commands(desk):
    run(desk, "setblock ~ ~9 ~ stone")
    assert refused(desk, "setblock ~ ~9 ~ stone") == "failed: Could not set the block"
    assert refused(desk, "give @s nothing", "time sett").startswith("0 of 2 succeeded.")
    assert "does not support" in refused(desk, "execute as @s run xp add @s 1")


def test_a_function_runs_as_the_player(desk):
    write_pack(desk.box.folder / "world", {"function/gift": "give @s bread"})
    desk.box.run("reload")
    assert "Running function t:gift" in run(desk, "function t:gift")
    assert count(desk, "bread") == 1


def test_with_nobody_online_only_what_needs_no_player_runs(desk):
    desk.box.join("Steve").leave()
    assert run(desk, "time set 500", "execute positioned 1 80 1 run setblock ~ ~ ~ stone").startswith(
        "2 of 2"
    )
    assert holds(desk, "block 1 80 1 stone")
    for command in ("give @s stick", "setblock ~ ~ ~ stone", "gamemode creative"):
        assert "needs a player, but no player is online" in refused(desk, "time set 900", command)
    assert desk.box.run("time query daytime").result == 500


def test_sloppy_arguments_are_forgiven_and_bad_ones_run_nothing(desk):
    desk.ok("execute_commands", commands="/give @s bread\n")
    desk.ok("execute_commands", commands='["give @s bread", ""]')
    for mark in "\n\r\0\x1b\x85\u2028\u202e":
        assert "control character" in refused(desk, "give @s bread", f"say a{mark}op Alex")
    refused(desk, "say \ud800")
    assert "no command" in refused(desk, " ", "/")
    assert "at most 100" in refused(desk, *["give @s bread"] * 101)
    assert "write_datapack_file" in refused(desk, "give @s bread", "say " + "长" * 450)
    assert count(desk, "bread") == 2 and not desk.questions


def test_the_longest_command_that_is_accepted_can_be_sent(any_desk):
    size = 33_000 if any_desk.game.is_lan else 1500
    excess = int(re.search(r"(\d+) bytes too long", refused(any_desk, f'tellraw @s "{"x" * size}"'))[1])
    assert excess < (900 if any_desk.game.is_lan else 600)
    assert run(any_desk, f'tellraw @s "{"x" * (size - excess)}"') == "done"


def test_one_question_comes_before_anything_runs(desk):
    desk.box.run("summon cow 9 70 9")
    assert refused(desk, "give @s bread", "/kill  @e[type=cow]", "op Alex") == "the owner said no"
    assert [each.detail for each in desk.questions] == ["give @s bread\nkill @e[type=cow]\nop Alex"]
    assert not count(desk, "bread") and not desk.audited and holds(desk, "entity @e[type=cow]")
    desk.approves = True
    assert "Killed" in run(desk, "kill @e[type=cow]")


def test_undos_note_is_shown_once_for_all_that_share_it(desk):
    text = run(desk, "give @s bread", "give @s apple", "setblock ~ ~9 ~ stone", "seed", "time set day")
    assert text.endswith("\n(1-2,5: not undoable)")


def test_a_command_that_ran_is_reported_though_undo_cannot_note_it(desk, monkeypatch):
    def fail(self, what):
        raise OSError("the disk is full")

    monkeypatch.setattr(History, "record_irreversible", fail)
    assert run(desk, "give @s bread") == "Gave 1 [Bread] to Steve\n(not undoable; the disk is full)"


def test_a_stop_is_heeded_between_commands(desk):
    job = desk.job()
    job = replace(job, audit=lambda *_: job.stop.set())
    text = desk.fails("execute_commands", job=job, commands=["give @s bread"] * 4)
    assert "Not run: 2-4, since the request was stopped" in text and count(desk, "bread") == 1


def test_after_a_lost_reply_nothing_more_is_sent(fronted):
    desk = fronted("vanilla-1.21.1")
    desk.stand_in.mishaps += [lambda reply: None if "Apple" in reply else reply] * 200
    text = refused(desk, "give @s bread", "give @s apple", "give @s stick")
    assert "may have run" in text and "Not run: 3" in text
    assert [count(desk, each) for each in ("bread", "apple", "stick")] == [1, 1, 0]
    assert desk.audited[-1] == ("give @s apple", "no reply; it may have run")


def test_a_lost_flag_does_not_turn_a_success_into_a_failure(fronted):
    desk = fronted("vanilla-1.21.1")
    desk.stand_in.mishaps += [lambda reply: None if "gymcraft:success" in reply else reply] * 200
    assert run(desk, "give @s bread").startswith("Gave 1 [Bread]") and count(desk, "bread") == 1


@pytest.mark.parametrize("name", ["paper-1.20.1", "paper-1.21.1"])
def test_a_plugins_command_runs_once_it_is_allowed(fronted, name):
    desk = fronted(name)
    refused(desk, "heal @s")
    assert desk.questions[0].unknown == ("heal",)
    desk.set(safety={"allowed_commands": ["heal"]})
    assert run(desk, "heal @s").startswith("You have been healed.")


def test_a_hundred_commands_fit_the_result(desk):
    commands = [
        f"setblock {at % 10} 80 {at // 10} {'air' if at in (40, 98) else 'stone'}" for at in range(100)
    ]
    text = run(desk, *commands)
    assert text.startswith("98 of 100 succeeded.\n1-40,42-98,100: such as Changed the block at 0, 80, 0\n")
    assert "41,99 failed: Could not set the block" in text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=False), st.integers(1, 100), st.sampled_from([600, 1500, 5000]))
def test_a_report_fits_and_keeps_the_first_failure(random, size, room):
    def text():
        return random.choice("abcdefghijklmnopqrstuvwxyz") * random.choice([5, 60, 300, 3000])

    done = [
        CommandReport(random.random() < 0.8, text(), random.choice(["", "not undoable"])) for _ in range(size)
    ]
    told = report(["say hello"] * size, BatchResult(done), room)
    assert len(told) <= room
    assert all(each.text[:5] in told for each in [each for each in done if not each.ok][:1])


def test_single_player_gets_commands_to_paste(tmp_path):
    (tmp_path / "game" / "saves").mkdir(parents=True)
    desk = Desk(connect(GameFolder(tmp_path / "game")), tmp_path / "desk")
    assert run(desk, "give @s bread", "/time set day").endswith(":\n/give @s bread\n/time set day")
    assert run(desk, "kill @e").startswith("Warn the player") and not desk.questions and not desk.audited
    assert "Open to LAN" in desk.fails("command_help")
    assert "Open to LAN" in desk.fails("send_chat_message", message="a")


def test_a_guest_gets_only_the_listed_commands(desk):
    desk.box.join("Alex")
    desk.asker, desk.approves = Asker("game", "Alex", is_guest=True), True
    assert "no commands" in refused(desk, "time query daytime")
    desk.set(safety={"guest_commands": ["", "/give @s bread", "tp", "op", "execute", "tellraw @s", "kill"]})
    assert "to Alex" in run(desk, "give @s bread 2")
    for command in (
        "give @s bread_crumbs",
        "give @s bread[food={nutrition:99,saturation:9}]",
        "give Steve bread",
        "time set day",
        "tp @p 0 80 0",
        "tp Steve 0 80 0",
        "kill Steve",
        "op Alex",
        "execute run fly",
        "execute as Steve run kill",
        r'tellraw @s {"selector":"\u0040a"}',
        'tellraw @s {"text":"a","clickEvent":{"action":"run_command","value":"/op Alex"}}',
    ):
        assert refused(desk, "give @s bread", command).startswith("nothing ran"), command
    assert "5 commands" in refused(desk, *["give @s bread"] * 6)
    assert count(desk, "bread", "Alex") == 2 and not desk.questions


def test_help_is_vanillas_a_line_each(any_desk):
    assert any_desk.ok("command_help", command="/give") == "/give <targets> <item> [<count>]"
    lines = any_desk.ok("command_help").splitlines()
    assert len(lines) > 10 and all(each.count("/") == 1 for each in lines[:-1]) and "page=2" in lines[-1]
    assert "for the list" in any_desk.fails("command_help", command="nonsense")
    assert "control character" in any_desk.fails("command_help", command="give\nop Alex")


def test_real_help_is_split_into_its_commands(desk, monkeypatch):
    output = json.loads(sample("command-outputs.jsonl").read_text("utf-8").splitlines()[8])["output"]
    desk.set(chat={"max_result_characters": 9000})
    monkeypatch.setattr(desk.game.commands, "query", lambda _: output)
    lines = desk.ok("command_help").splitlines()
    assert len(lines) == 73 and "".join(lines) == output


def test_help_keeps_a_name_that_has_a_slash(desk, monkeypatch):
    monkeypatch.setattr(desk.game.commands, "query", lambda _: "/seed//set <a>/tp -> teleport//s -> /set")
    assert desk.ok("command_help").splitlines() == ["/seed", "//set <a>", "/tp -> teleport", "//s -> /set"]


def test_messages_are_plain_text_for_whom_they_are_meant(any_desk):
    steve, alex = any_desk.box.join("Steve"), any_desk.box.join("Alex")
    any_desk.game.world.players()  # a bot's joining shows in the chat
    steve.screen(), alex.screen()
    odd = '你好 "},{"selector":"@a"} \\ run op Alex'
    any_desk.ok("send_chat_message", message=odd)
    any_desk.ok("send_chat_message", message="two", to="alex")
    any_desk.ok("send_chat_message", message="three", to="all")
    assert "not online" in any_desk.fails("send_chat_message", message="no", to="@e")
    assert "shorter" in any_desk.fails("send_chat_message", message="a" * 2001)
    assert "empty" in any_desk.fails("send_chat_message", message=" ")
    any_desk.asker = Asker("game", "Alex", is_guest=True)
    for target in ("all", "@a", "Steve"):
        assert "only to themselves" in any_desk.fails("send_chat_message", message="no", to=target)
    any_desk.ok("send_chat_message", message="four")
    assert [text for _, text in steve.screen()] == [odd, "three"]
    assert [text for _, text in alex.screen()] == ["two", "three", "four"]


def test_a_huge_argument_is_refused_before_it_is_read(desk):
    assert "at most 150,000 characters" in desk.fails("scan_blocks", position="x " * 100_000)
    assert "100 of 100 succeeded" in desk.ok("execute_commands", commands=["say " + "长" * 250] * 100)


def test_a_server_that_is_stopping_neither_fails_what_ran_nor_swallows_a_message(desk, monkeypatch):
    run = desk.box.run

    def stopping(command):
        if command.startswith(("data get storage", "tellraw")):
            raise RuntimeError("stopped")
        return run(command)

    desk.ok("execute_commands", commands=["seed"])
    monkeypatch.setattr(desk.box, "run", stopping)
    assert "Gave 1" in desk.ok("execute_commands", commands=["give @s apple"])
    assert "may not have been shown" in desk.fails("send_chat_message", message="hello")
