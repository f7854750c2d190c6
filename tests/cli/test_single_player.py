"""`--game`, `--lan` and `--server INSTANCE`, with a process that looks like the game."""

import gzip
import json
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from support.assisting import Chatter, count, until
from support.lan_world import LanWorld, single_player_sandbox, write_operators

from gymcraft.remote.lan.discovery import LanLog, find_running_game
from gymcraft.sandbox import Sandbox
from gymcraft.util.errors import BadInputError

TOKEN = "eyJhbGciOiJIUzI1NiJ9.secret-token"
GIVE = '{"commands": ["give @s diamond 2"]}'


@pytest.fixture
def processes(monkeypatch):
    """Stands for the machine's processes, so that no test finds a real game."""
    listed = []
    monkeypatch.setattr(psutil, "process_iter", lambda _: list(listed))
    return listed


def java(*arguments, cwd="/", name="javaw.exe"):
    line = ["java", "-Xmx4G", *map(str, arguments), "--accessToken", TOKEN]
    return SimpleNamespace(info={"name": name}, cmdline=lambda: line, cwd=lambda: str(cwd))


@pytest.fixture
def box(tmp_path):
    with single_player_sandbox(tmp_path / "我的 game") as box:
        yield box


def test_the_running_game_is_found_and_its_token_goes_nowhere(gymcraft, processes, box, home):
    processes += [java("-jar", "server.jar"), java("net.minecraft.client.main.Main", "--gameDir", box.folder)]
    with LanWorld(box, "1.21.1"):
        given, doctor = gymcraft("tool --game execute_commands", GIVE), gymcraft("doctor --game --json")
    assert given[0] == 0 and count(box, "Steve", "diamond") == 2
    findings = {each["topic"]: each["status"] for each in json.loads(doctor[1])["findings"]}
    assert [findings[each] for each in ("game", "lan", "host", "version", "exposure")] == ["ok"] * 4 + [
        "warn"
    ]
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert TOKEN not in str([given, doctor]) and TOKEN.encode() not in stored


def test_it_says_the_clicks_and_waits(gymcraft, processes, box):
    with LanWorld(box, "1.21.1") as world:
        world.close()
        processes.append(java("org.prismlauncher.EntryPoint", cwd=box.folder))
        assert "Open to LAN" in gymcraft("doctor --game")[1].replace("\n", " ")
        assert "Nothing ran" in gymcraft("tool execute_commands", GIVE, "--server", str(box.folder))[1]
        (opening := threading.Timer(1, world.start)).start()
        code, _, notices = gymcraft("tool --game execute_commands", GIVE)
        opening.join()
    assert code == 0 and count(box, "Steve", "diamond") == 2
    assert all("press Esc" in each for each in notices) and len(notices) <= 1


def test_an_address_alone_runs_commands_and_undoes_them_on_another_port(gymcraft, box):
    with LanWorld(box, "1.20.1") as world:
        assert (
            gymcraft(
                f"tool --lan {world.address} execute_commands", '{"commands": ["setblock 1 70 1 stone"]}'
            )[0]
            == 0
        )
        world.close()
        world.start()
        assert "Restored 1" in gymcraft(f"tool --lan {world.address} undo")[1]
    assert box.run("execute if block 1 70 1 air").ok


def test_an_address_alone_does_the_same_on_the_sandboxs_game_port(gymcraft, tmp_path):
    folder, options = (
        tmp_path / "server",
        {"port": 0, "java_port": 0, "seed": 1, "size": 32, "realtime": False},
    )
    write_operators(folder, "GymCraft")
    with Sandbox(folder, **options) as box:
        commands = '{"commands": ["setblock 1 80 1 stone"]}'
        assert gymcraft(f"tool --lan {box.java_address} execute_commands", commands)[0] == 0
    with Sandbox(folder, **options) as box:
        assert "Restored 1" in gymcraft(f"tool --lan {box.java_address} undo")[1]
        assert box.run("execute if block 1 80 1 air").ok


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("tool --game --server . undo", "either --game or --server"),
        ("tool --lan a:1 --rcon b:2 undo", "no RCON"),
        ("tool --lan a:0 undo", "HOST:PORT"),
        ("mcp --game", "no Minecraft is running"),
    ],
)
def test_mistakes_are_named(gymcraft, processes, line, told):
    code, _, errors = gymcraft(line)
    assert code == 2 and told in errors[0]


def test_of_two_games_the_one_that_is_open_to_lan_is_meant(processes, tmp_path):
    for name in "ab":
        (tmp_path / name / "logs").mkdir(parents=True)
        processes.append(java(f"--gameDir={name}", cwd=tmp_path))
    with pytest.raises(BadInputError, match="several games"):
        find_running_game()
    (tmp_path / "b/logs/latest.log").write_bytes(
        b"[10:00:00] [Render thread/INFO]: Started serving on 4000\r\n"
    )
    assert find_running_game() == Path(tmp_path, "b").resolve()


@pytest.mark.parametrize(
    ("line", "port"),
    [
        ("[10:00:00] [Render thread/INFO]: Published LAN server on port 4001", 4001),
        ("[01十月2026 10:00:00.123] [Render thread/INFO] [a.IntegratedServer/]: Started serving on 41", 41),
        ("[10:00:00] [Server thread/INFO]: Stopping server", 0),
        ("[10:00:00] [Server thread/INFO]: <Alex> Started serving on 22", 4000),
        ("[10:00:00] [Render thread/INFO]: [CHAT] ]: Started serving on 22", 4000),
    ],
    ids=["26.2", "forge", "closed", "chat", "the client's chat"],
)  # fmt: skip
def test_the_log_is_followed(tmp_path, line, port):
    path = tmp_path / "latest.log"
    path.write_bytes(
        b"[09:00:00] [main/INFO]: Setting user: Steve\n[09:00:00] [main/INFO]: Started serving on 4000\n"
    )
    log = LanLog(path)
    assert log.port() == 4000
    with path.open("ab") as file:
        file.write(f"{line}\r\n".encode("gbk"))
    assert log.port() == port
    path.write_bytes(b"[11:00:00] [main/INFO]: Setting user: Steve\n" * 99)
    assert log.port() == 0


def test_the_port_outlasts_the_new_log_that_begins_at_midnight(tmp_path):
    path = tmp_path / "latest.log"
    path.write_bytes(b"[23:00:00] [main/INFO]: Started serving on 4000\n")
    log = LanLog(path)
    assert log.port() == 4000
    (tmp_path / "2026-12-29-1.log.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.write_bytes(b"[00:00:01] [Server thread/INFO]: <Steve> hello\n")
    assert log.port() == LanLog(path).port() == 4000


def test_the_owners_check_passes_and_leaves_the_world_as_it_was(box):
    command = [sys.executable, Path(__file__).parents[2] / "checks/my_world.py", "--server", box.folder]
    steve = Chatter(box, "Steve")
    with (
        LanWorld(box, "1.20.1") as world,
        subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as check,
    ):
        world.expect_invalid("no_such_item")
        until(lambda: check.poll() is not None or any("say anything" in each for each in steve.shown()), 120)
        steve.says("hello")
        report = check.communicate()[0]
    assert check.returncode == 0 and report.count("\nok") == 7 and "Steve" not in report, report
    assert box.run("fill -9 70 -9 9 87 9 air replace glass").result == 0
