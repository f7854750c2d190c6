import re

import pytest
from support.stand_ins import RCON_SERVERS

from gymcraft.assistant.doctor import diagnose
from gymcraft.assistant.settings import Settings
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect


def troubles(server, player="", **sections):
    findings = diagnose(server, Settings.model_validate(sections), player)
    assert all(each.cure for each in findings if each.status != "ok")
    return {each.topic: each.status for each in findings if each.status != "ok"}


def set_properties(root, **values):
    with (root / "server.properties").open("a") as file:
        file.writelines(f"{key.replace('_', '-')}={value}\n" for key, value in values.items())


@pytest.fixture
def sound(desk):
    set_properties(desk.box.folder, online_mode="true", broadcast_rcon_to_ops="false")
    return desk.game


@pytest.mark.parametrize("any_desk", RCON_SERVERS, indirect=True)
def test_it_changes_nothing(any_desk):
    def files():
        paths = (path for path in any_desk.box.folder.rglob("*") if path.is_file() and path.suffix != ".log")
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths}

    before = files()
    findings = diagnose(any_desk.game, Settings(), "steve")
    assert files() == before and "[Rcon" not in any_desk.game.folder.log.read_text("utf-8")
    assert [each.topic for each in findings if each.status == "ok"] == [
        "rcon",
        "version",
        "player",
        "log",
        "ops",
        "regions",
    ]
    assert any_desk.box.password not in str(findings)
    for command in any_desk.stand_in.received if any_desk.stand_in else ():
        assert re.match(r"(execute run )?(minecraft:)?(seed|list|data get) ?", command)


def test_rcon_comes_first_with_how_to_turn_it_on(sound):
    set_properties(sound.folder.root, enable_rcon="false")
    first = diagnose(sound, Settings())[0]
    assert first.status == "fail" and "enable-rcon=true" in first.cure and "rcon.password" in first.cure
    assert troubles(sound) == {"rcon": "fail"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, {}),
        ({"rcon.password": "a wrong password"}, {"password": "fail"}),
        ({"rcon.password": ""}, {"password": "fail"}),
        ({"online_mode": "false", "server_ip": ""}, {"online-mode": "warn", "exposure": "warn"}),
        ({"broadcast_rcon_to_ops": "true", "level_name": "gone"}, {"broadcast": "warn", "regions": "warn"}),
    ],
)
def test_each_property_is_judged(sound, values, expected):
    set_properties(sound.folder.root, **values)
    assert troubles(sound) == expected


def test_a_short_password_and_an_unknown_version(sound, box):
    set_properties(box.folder, **{"rcon.password": "123"})
    server = connect(sound.folder, password=box.password, version="27.1")
    assert troubles(server) == {"password": "warn", "version": "warn"}
    server.close()


def test_players_operators_and_the_log(sound):
    assert troubles(sound, "Alex") == {"player": "warn", "ops": "warn"}
    (sound.folder.root / "ops.json").write_text("[{")
    sound.folder.log.write_text("[16:34:47] [Async Chat Thread - #1/INFO]: Steve >> 1\n")
    assert troubles(sound) == {"ops": "fail", "log": "warn"}
    assert troubles(sound, game={"chat_pattern": r"(?P<name>\w+) >> (?P<text>.*)"}) == {"ops": "fail"}
    for text in ("12:00 Done\n", ""):
        sound.folder.log.write_text(text, "utf-8")
        assert troubles(sound)["log"] == "fail"


def test_rcon_alone(rented_desk):
    assert troubles(rented_desk.game) == {"folder": "warn"}
    assert "1.21.1, vanilla" in diagnose(rented_desk.game, Settings())[1].text


def test_single_player(box, tmp_path):
    (tmp_path / "game/saves/Home").mkdir(parents=True)
    (tmp_path / "game/saves/Home/level.dat").write_bytes((box.folder / "world/level.dat").read_bytes())
    first, version, world = diagnose(connect(GameFolder(tmp_path / "game")), Settings())
    assert "Open to LAN" in first.cure and "1.21.1" in version.text and "Home" in world.text
