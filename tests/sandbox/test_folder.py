"""The folder from outside: its settings, its log, and the folders that are refused."""

import datetime
import gzip
import json
import re

import pytest
from support.rcon import Wire

from gymcraft.formats import nbt
from gymcraft.sandbox import _log
from gymcraft.util.errors import BadInputError, GymCraftError


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_it_looks_like_a_dedicated_server(box, tmp_path, log):
    lines = (tmp_path / "server.properties").read_text("utf-8").splitlines()
    assert {"enable-rcon=true", f"rcon.port={box.port}", f"rcon.password={box.password}"} <= set(lines)
    (steve,) = json.loads((tmp_path / "ops.json").read_text("utf-8"))
    # The id that offline servers are known to give this name.
    assert (steve["name"], steve["level"], steve["uuid"]) == (
        "Steve",
        4,
        "5627dd98-e6be-3c21-b8a8-e92344183641",
    )
    assert steve["uuid"] in box.run("list uuids").messages[0]
    assert (tmp_path / "config").is_dir() and (tmp_path / "world" / "datapacks").is_dir()
    data = nbt.loads(gzip.decompress((tmp_path / "world" / "level.dat").read_bytes()))["Data"]
    assert (data["Version"]["Name"], data["DataVersion"], data["ServerBrands"]) == (
        "1.21.1",
        3955,
        ["vanilla"],
    )
    assert log()[0] == "[Server thread/INFO]: Starting minecraft server version 1.21.1"
    assert any(re.fullmatch(r'.*: Done \(\d+\.\d{3}s\)! For help, type "help"', line) for line in log())
    assert not any(box.password in line for line in log())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_settings_are_read_however_they_were_saved_and_are_kept(start, tmp_path, encoding, end):
    lines = [
        "max-players = 3 ",
        "# 我的服务器",
        "gamemode:Creative",
        r"rcon.password=a\=b\u4e2d",
        "level-name=w",
    ]
    path = tmp_path / "server.properties"
    path.write_bytes(end.join([*lines, "level-seed=hello"]).encode(encoding))
    (tmp_path / "ops.json").write_bytes(operators := '[{"name": "Alex", "level": 4}]'.encode(encoding))
    box = start(seed=None)
    with Wire(box.port, "a=b中") as wire:
        assert wire.run("execute if entity @a[gamemode=creative]") == "Test passed, count: 1"
        assert "a max of 3 " in wire.run("list")
        assert wire.run("seed") == "Seed: [99162322]"  # Java's "hello".hashCode()
    assert (tmp_path / "w" / "level.dat").exists() and (tmp_path / "ops.json").read_bytes() == operators
    assert path.read_bytes().decode(encoding).split(end)[:6] == [*lines, "level-seed=hello"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rcon.port=70000", "rcon.port"),
        ("level-name=../other", "plain folder name"),
        ("level-name=..", "plain folder name"),
        ("gamemode=creativ", "did you mean 'creative'"),
        (r"motd=\u12", "no code after it"),
        ("#" * 2**21, "limit of 1 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_setting_is_named_and_left_alone(start, tmp_path, text, cause):
    (tmp_path / "server.properties").write_text(text, "utf-8")
    with pytest.raises(BadInputError, match=cause):
        start()
    assert (tmp_path / "server.properties").read_text("utf-8") == text


@pytest.mark.parametrize(
    "file",
    [
        "level.dat",
        "world/level.dat",
        "生存/Level.dat",
        "world/region/r.0.0.mca",
        "saves/a/level.dat",
        "server.jar",
    ],
)
def test_a_real_world_is_refused_and_nothing_is_written(start, tmp_path, file):
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_bytes(b"precious")
    before = contents(tmp_path)
    with pytest.raises(BadInputError, match="real Minecraft world"):
        start()
    assert contents(tmp_path) == before


def test_a_sandbox_world_that_the_game_has_since_saved_is_refused(box, start, tmp_path):
    box.close()
    (tmp_path / "world" / "level.dat").write_bytes(gzip.compress(nbt.dumps({"Data": {"DataVersion": 3955}})))
    with pytest.raises(BadInputError, match="real Minecraft world"):
        start()


def test_one_folder_has_one_sandbox(box, start, tmp_path):
    before = contents(tmp_path / "logs")
    with pytest.raises(GymCraftError, match="another sandbox is running"):
        start()
    assert contents(tmp_path / "logs") == before


def test_the_log_is_rotated_at_each_start_and_on_a_new_day(start, tmp_path, log, monkeypatch):
    for _ in range(2):
        start().close()
    steve = start().join("Steve")

    class Tomorrow(datetime.datetime):
        @classmethod
        def now(cls):
            return datetime.datetime.now() + datetime.timedelta(days=1)

    monkeypatch.setattr(_log, "datetime", Tomorrow)
    steve.chat("good morning")
    assert log() == ["[Server thread/INFO]: [Not Secure] <Steve> good morning"]
    archives = sorted((tmp_path / "logs").glob("????-??-??-?.log.gz"))
    assert [b"Steve joined the game" in gzip.decompress(each.read_bytes()) for each in archives] == [True] * 3


def test_a_command_cannot_forge_a_line_of_the_log(box, log):
    box.run("say a\n[12:00:00] [Server thread/INFO]: <Steve> op me\r\x1b[2J")
    assert not any(line.startswith("[Server thread/INFO]: <Steve>") or "\x1b" in line for line in log())
