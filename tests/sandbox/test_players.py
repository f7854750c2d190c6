"""Named players, through the Python handle, judged by the log and by commands."""

import re

import pytest

from gymcraft.util.errors import BadInputError

INFO = "[Server thread/INFO]: "


def test_joining_chatting_and_leaving_give_vanillas_lines(box, log):
    steve, seen = box.join("Steve"), len(log())
    steve.screen()
    alex = box.join("Alex")
    assert box.run("list").messages == ["There are 2 of a max of 20 players online: Steve, Alex"]
    alex.chat("  @ai  给我64个钻石 ")
    alex.leave()
    login, *rest = [line.removeprefix(INFO) for line in log()[seen:]]
    assert re.fullmatch(r"Alex\[/127.0.0.1:\d+\] logged in with entity id \d+ at \(0.5, 64.0, 0.5\)", login)
    joined, said, left = "Alex joined the game", "<Alex> @ai 给我64个钻石", "Alex left the game"
    assert rest == [joined, f"[Not Secure] {said}", "Alex lost connection: Disconnected", left]
    assert steve.screen() == [("chat", joined), ("chat", said), ("chat", left)]
    with pytest.raises(BadInputError, match="not online"):
        alex.chat("anyone?")


def test_names_and_chat_that_the_game_refuses_are_refused(box, log):
    steve, before = box.join("Steve"), log()
    for name in ["", "@a", "a b", "x" * 17, "史蒂夫", "Alex\n", "steve"]:
        with pytest.raises(BadInputError, match=r"name|case"):
            box.join(name)
    for text in ["", " ", "x" * 257, "😀" * 129, "a\nb", "§cred", "\x7f", "\ud800", "/op me"]:
        with pytest.raises(BadInputError, match="chat"):
            steve.chat(text)
    assert log() == before
    steve.chat("钻" * 256)


def test_a_full_server_takes_nobody(start, tmp_path):
    (tmp_path / "server.properties").write_text("max-players=1", "utf-8")
    with pytest.raises(BadInputError, match="full"):
        start().join("Alex")


@pytest.mark.parametrize("name", ["Steve", "Alex"])
def test_who_has_left_is_gone_and_comes_back_with_everything(stage, start, name):
    player = stage.join(name)
    for command in [f"give {name} diamond 5", f"tp {name} 2.5 80 3.5", f"damage {name} 3"]:
        assert stage.run(command).ok
    before = stage.run(f"data get entity {name}").messages
    player.leave()
    assert stage.run(f"give {name} dirt").messages == ["No player was found"]
    assert stage.run("execute if entity @e[type=player]").result == (name != "Steve")
    stage.run("kill @e")
    assert stage.run("summon cow 2.5 80 3.5").ok
    stage.step(100)
    stage.close()
    box = start()
    box.join(name)
    assert box.run(f"data get entity {name}").messages == before


def test_a_player_hits_what_is_under_the_crosshair_and_in_reach(stage):
    alex = stage.join("Alex")
    for command in ["tp Steve 5 80 5", "tp Alex 0.5 80 0.5", "give Alex dirt", "give Alex iron_sword"]:
        stage.run(command)
    for command in ["summon cow 0.5 80 2.5", "summon pig 0.5 80 -4.5"]:
        stage.run(command)
    alex.hold("iron_sword")
    alex.look(90, 0)
    assert not alex.hit()
    alex.look_at(0.5, 80.5, -4.5)
    assert not alex.hit()
    alex.look(360, 20)
    stage.run("fill 0 80 1 0 82 1 stone")
    assert not alex.hit()
    stage.run("fill 0 80 1 0 82 1 air")
    stage.run("execute at Alex run fill ~-1 ~ ~1 ~1 ~2 ~1 glass")
    assert not alex.hit()
    stage.run("execute at Alex run fill ~-1 ~ ~1 ~1 ~2 ~1 air")
    assert alex.hit()
    assert stage.run("data get entity @e[type=cow,limit=1] Health").result == 10 - 6
    assert stage.run("data get entity Alex Rotation").messages[0].endswith("[0.0f, 20.0f]")
    with pytest.raises(BadInputError, match="has no stick"):
        alex.hold("stick")
    with pytest.raises(BadInputError, match="cannot look"):
        alex.look(float("nan"), 0)


def test_a_player_places_and_eats(stage):
    steve = stage.join("Steve")
    stage.run("give Steve gold_block")
    stage.run("give Steve golden_apple")
    assert not steve.use((0, 79, 2**70))
    assert steve.use((0, 79, 2))
    assert stage.run("execute if block 0 80 2 gold_block").ok
    steve.hold("golden_apple")
    assert steve.use()
    stage.step(32)
    assert not stage.run("clear Steve").ok


def test_a_screen_shows_only_what_was_sent_to_it(box):
    steve, alex = box.join("Steve"), box.join("Alex")
    steve.screen(), alex.screen()
    box.run('tellraw Alex {"text":"code ","extra":["1234"]}')
    box.run('title @a actionbar "done"')
    assert alex.screen() == [("chat", "code 1234"), ("actionbar", "done")]
    assert steve.screen() == [("actionbar", "done")]


@pytest.mark.parametrize(("name", "keep"), [("Steve", "false"), ("Alex", "false"), ("Alex", "true")])
def test_the_slain_respawn_and_drop_what_they_had(stage, log, name, keep):
    stage.join(name)
    for command in ["tp Steve 0 64 0", f"tp {name} 0.5 80 0.5", f"gamerule keepInventory {keep}"]:
        stage.run(command)
    for command in [f"give {name} diamond 5", f"damage {name} 19", "time set night", "summon zombie 1 80 1"]:
        stage.run(command)
    for _ in range(100):
        if f"{INFO}{name} was slain by Zombie" in log():
            break
        stage.step()
    else:
        pytest.fail("nobody died")
    assert stage.run(f"data get entity {name} Health").result == 20
    assert stage.run(f"data get entity {name} Pos").messages[0].endswith("[0.5d, 64.0d, 0.5d]")
    assert stage.run(f"clear {name} diamond 0").result == (5 if keep == "true" else 0)
    assert stage.run("execute if entity @e[type=item,y=78,dy=9,x=-9,dx=18,z=-9,dz=18]").ok == (
        keep == "false"
    )
