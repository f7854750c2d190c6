import os

import pytest
from support.config_desk import WRITE, ConfigDesk

from gymcraft.assistant.configs import writing
from gymcraft.assistant.undo.files import change_file


@pytest.fixture
def desk(tmp_path):
    return ConfigDesk(tmp_path)


def backups(desk):
    return {path.name: path.read_bytes() for path in (desk.root / "config").glob("*.bak")}


@pytest.mark.parametrize("name", ["a.toml.bak", "A.toml.bak"])
def test_the_owners_backup_outlasts_a_write_and_its_undo(desk, name):
    config = desk.put("config/a.toml", "a = 1\n")
    desk.put(f"config/{name}", "a = 0\n")
    assert "The old file is a.toml.gymcraft-1.bak." in desk.ok(WRITE, path="a.toml", key="a", value=2)
    assert backups(desk) == {name: b"a = 0\n", "a.toml.gymcraft-1.bak": b"a = 1\n"}
    desk.ok("undo")
    assert config.read_bytes() == b"a = 1\n" and backups(desk) == {name: b"a = 0\n"}


def test_the_first_backup_and_the_newest_five_are_kept(desk):
    desk.put("config/a.toml", "a = 0\n")
    others = ["a.toml.1.bak", "a-1.toml.bak", "b.toml.gymcraft-1.bak"]
    for name in others:
        desk.put(f"config/{name}", "")
    for value in range(1, 13):
        result = desk.ok(WRITE, path="a.toml", key="a", value=value)
    assert "a.toml.gymcraft-11.bak" in result
    newest = {f"a.toml.gymcraft-{number}.bak": f"a = {number}\n".encode() for number in range(7, 12)}
    assert backups(desk) == {"a.toml.bak": b"a = 0\n", **newest, **dict.fromkeys(others, b"")}


@pytest.mark.parametrize("name", ["server.properties", "config/db.properties"])
def test_a_numbered_backup_is_read_only_unlisted_and_hides_its_secrets(desk, name):
    desk.put(name, "rcon.password=hunter2\nmotd=a\n").chmod(0o640)
    for value in "bc":
        desk.ok(WRITE, path=name, key="motd", value=value)
    backup = f"{name}.gymcraft-1.bak"
    assert desk.shown(backup) == "rcon.password=<hidden-1>\nmotd=b"
    assert "only for reading" in desk.fails(WRITE, path=backup, key="motd", value="d")
    assert ".bak" not in desk.ok("list_configs")
    assert os.name == "nt" or (desk.root / backup).stat().st_mode & 0o777 == 0o640


def test_a_write_that_is_refused_or_fails_leaves_no_backup(desk, monkeypatch):
    def fail_for_the_config(job, path, data, **options):
        if path.suffix == ".toml":
            raise OSError(28, "No space left on device")
        return change_file(job, path, data, **options)

    desk.put("config/a.toml", "a = 1\n")
    desk.approves = False
    desk.fails(WRITE, path="a.toml", key="a", value=2)
    desk.approves = True
    monkeypatch.setattr(writing, "change_file", fail_for_the_config)
    assert "No space" in desk.fails(WRITE, path="a.toml", key="a", value=2)
    assert not backups(desk)
