"""The YAML files of Paper and its relatives."""

import pytest
from support.config_desk import READ, WRITE, ConfigDesk

DEFAULTS, XRAY = "config/paper-world-defaults.yml", "anticheat.anti-xray.enabled"


@pytest.fixture
def desk(tmp_path):
    desk = ConfigDesk(tmp_path)
    desk.put(DEFAULTS, "_version: 31\nanticheat:\n  anti-xray:\n    enabled: false\n    engine-mode: 1\n")
    return desk


@pytest.mark.parametrize(
    "world", ["Earth", "Earth_nether", "worlds/大厅", "Earth/dimensions/minecraft/the_end"]
)
def test_a_worlds_file_is_in_reach_and_is_named_where_it_overrides_the_defaults(desk, world):
    name, text = f"{world}/paper-world.yml", "anticheat:\n  anti-xray:\n    enabled: true\n"
    path = desk.put(name, text)
    assert name in desk.ok("list_configs", query="paper").split("\n")
    assert desk.value(name.upper(), XRAY) == desk.value("paper-world.yml", XRAY) == "true"
    assert name in desk.ok(READ, path=DEFAULTS, key=XRAY)
    assert name in desk.ok(WRITE, path=DEFAULTS, key=XRAY, value=True)
    assert name not in desk.ok(READ, path=DEFAULTS, key="engine-mode")
    desk.ok(WRITE, path=name, key=XRAY, value=False)
    assert (desk.value(name, XRAY), desk.value(f"{name}.bak", XRAY)) == ("false", "true")
    desk.ok("undo")
    assert path.read_bytes().decode() == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "anticheat:\n  anti-xray:\n    enabled: true"),
        ("# Hi\n_version: 31\n", "# Hi\n_version: 31\nanticheat:\n  anti-xray:\n    enabled: true\n"),
        ("anticheat: {}\na: 1\n", "anticheat: \n  anti-xray:\n    enabled: true\na: 1\n"),
        (
            "anticheat:\n    anti-xray:\n        x: 2 # two\na: 1\n",
            "anticheat:\n    anti-xray:\n        x: 2 # two\n        enabled: true\na: 1\n",
        ),
    ],
    ids=range(4),
)
def test_a_world_takes_any_key_of_the_defaults(desk, before, after):
    path = desk.put(name := "Earth/paper-world.yml", before)
    assert desk.ok(READ, path=name, key=XRAY) == f"{name} leaves it to {DEFAULTS}:\n{XRAY} = false"
    assert "true or false" in desk.fails(WRITE, path=name, key=XRAY, value=3)
    assert "unknown key" in desk.fails(WRITE, path=name, key="anticheat.typo", value=3)
    desk.ok(WRITE, path=name, key=XRAY, value=True)
    assert path.read_bytes().decode() == after


@pytest.mark.parametrize("name", ["commands.yml", "permissions.yml", "help.yml", "purpur.yml", "paper.yml"])
def test_the_servers_yaml_hides_its_secrets_and_asks_before_a_change(desk, name):
    path = desk.put(name, text := "size: 1\nsentry-dsn: hunter2\n")
    assert name in desk.ok("list_configs").split("\n") and "hunter2" not in desk.shown(name)
    desk.approves = False
    desk.fails(WRITE, path=name, key="size", value=2)
    assert len(desk.questions) == 1 and path.read_bytes().decode() == text


@pytest.mark.parametrize("name", ["docker-compose.yml", "Earth/other.yml", "scripts/paper-world.yml"])
def test_other_yaml_stays_out_of_reach(desk, name):
    desk.put(name, "a: 1\n")
    desk.fails(READ, path=name)
    assert name not in desk.ok("list_configs")


def test_a_linked_world_is_not_followed(desk):
    outside = desk.put("../outside/paper-world.yml", "a: 1\n")
    try:
        (desk.root / "Earth").symlink_to(outside.parent)
    except OSError:
        pytest.skip("this user may not make links")
    assert "link" in desk.fails(READ, path="Earth/paper-world.yml")
    assert "Earth/paper" not in desk.ok("list_configs")
