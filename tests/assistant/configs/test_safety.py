import os

import pytest
from support.config_desk import READ, WRITE, ConfigDesk

from gymcraft.assistant.job import Asker


@pytest.fixture
def desk(tmp_path):
    return ConfigDesk(tmp_path)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("Mod.toml", "config/Mod.toml"),
        (".\\CONFIG\\mod.TOML", "config/Mod.toml"),
        ("mod", "config/Mod.toml"),
        ("deep.json", "config/猪/deep.json"),
        ("defaultconfigs/s.toml", "defaultconfigs/s.toml"),
        ("s.toml", "Earth/serverconfig/s.toml"),
        ("serverconfig/s.toml", "Earth/serverconfig/s.toml"),
        ("essentials/config.yml", "plugins/Essentials/config.yml"),
        ("Server.properties", "server.properties"),
    ],
)
def test_paths_are_forgiving(desk, path, name):
    for each in (
        "config/Mod.toml",
        "config/猪/deep.json",
        "defaultconfigs/s.toml",
        "Earth/serverconfig/s.toml",
    ):
        desk.put(each, "{}" if each.endswith("json") else "")
    desk.put("plugins/Essentials/config.yml", "")
    assert desk.ok(READ, path=path).startswith(f"{name}:") and name in desk.ok("list_configs").split("\n")


def test_a_miss_names_the_nearest_and_makes_no_file(desk):
    for name in ("config/backpack.toml", "plugins/A/config.yml", "plugins/B/config.yml"):
        desk.put(name, "")
    assert "config/backpack.toml?" in desk.fails(WRITE, path="bakpack.toml", content="a = 1")
    assert "plugins/A/config.yml, plugins/B/config.yml" in desk.fails(READ, path="config.yml")
    assert desk.ok("list_configs", query="PACK") == "1 config(s):\nconfig/backpack.toml"
    assert "create" in desk.ok(WRITE, path="config/new/a.toml", content="a = 1")


@pytest.mark.parametrize(
    "path",
    [
        "../outside.txt", "config/../../outside.txt", "config\\..\\ops.json", "ABSOLUTE", "C:outside.txt",
        "C:\\outside.txt", "\\\\?\\outside.txt", "config/a.toml:x.txt", "config/a.toml::$DATA",
        "config/NUL.txt",
        "config/com1 .toml", "config/a.toml.",
        "config/.. /ops.json", "config/a\0.toml", "config/a\n.toml", "",
        "config/" + "a" * 300 + ".txt", "ops.json", "OPS.JSON", "whitelist.json", "config/whitelist.json",
        "plugins/a.jar", "plugins/A/data.db", "plugins/Skript/a.sk", "plugins/Denizen/scripts/a.yml",
        "config/bot-token.txt", "eula.txt", "Earth/stats/a.json", "config/a.toml.bak.bak",
    ],
    ids=lambda path: ascii(path)[:30],
)  # fmt: skip
def test_other_files_are_out_of_reach(desk, tmp_path, path):
    names = "../outside.txt ops.json whitelist.json config/whitelist.json plugins/a.jar plugins/A/data.db"
    names += " plugins/Skript/a.sk plugins/Denizen/scripts/a.yml config/bot-token.txt Earth/stats/a.json"
    for name in [*names.split(), "eula.txt", "config/a.toml"]:
        desk.put(name, "")
    path = path.replace("ABSOLUTE", str(tmp_path / "outside.txt"))
    desk.fails(READ, path=path)
    desk.fails(WRITE, path=path, content="{}")
    assert not desk.questions and desk.ok("list_configs").split("\n")[1:] == [
        "server.properties",
        "config/a.toml",
    ]


def test_links_are_not_followed(desk, tmp_path):
    outside, config = desk.put("../outside/x.toml", "a = 1\n"), desk.put("config/a.toml", "a = 1\n").parent
    try:
        (config / "file.toml").symlink_to(outside)
    except OSError:
        pytest.skip("this user may not make links")
    (config / "a.toml.bak").symlink_to(outside)
    (config / "folder").symlink_to(outside.parent)
    (desk.root / "plugins").symlink_to(outside.parent)
    for path in ("file.toml", "config/folder/x.toml", "plugins/x.toml", "a.toml.bak"):
        assert "link" in desk.fails(READ, path=path)
    for path in ("config/file.toml", "config/folder/new.toml", "plugins/new.toml", "a.toml"):
        assert "link" in desk.fails(WRITE, path=path, content="a = 2")
    desk._approve = lambda question: (config / "late").symlink_to(outside.parent)
    desk.fails(WRITE, path="config/late/new.toml", content="a = 2")
    assert "x.toml" not in desk.ok("list_configs") and list(outside.parent.iterdir()) == [outside]
    assert outside.read_bytes() == b"a = 1\n"


def test_a_linked_folder_does_not_hide_the_other_configs(desk):
    desk.put("defaultconfigs/a.toml", "a = 1\n")
    try:
        (desk.root / "config").symlink_to(desk.root / "defaultconfigs")
    except OSError:
        pytest.skip("this user may not make links")
    assert desk.value("a.toml", "a") == "1"


def test_guests_and_rcon_alone_get_nothing(desk, rented_desk):
    assert "folder" in rented_desk.fails("list_configs")
    desk.asker = Asker("game", "Alex", is_guest=True)
    assert "operators" in desk.fails("list_configs")
    assert "operators" in desk.fails(READ, path="server.properties")
    assert "operators" in desk.fails(WRITE, path="server.properties", key="motd", value="x")


def test_server_properties_keeps_its_keys_to_the_server(desk):
    for key in ("rcon.password", "level-name", "online-mode"):
        assert "by hand" in desk.fails(WRITE, path="server.properties", key=key, value="x")
    shown = desk.shown("server.properties")
    assert "by hand" in desk.fails(WRITE, path="server.properties", content=shown + "\nlevel\\-name ..")
    (desk.root / "server.properties").chmod(0o600)
    desk.ok(WRITE, path="server.properties", content=shown.replace("Hi", "Ho"))
    assert desk.game.folder.properties() == {
        "level-name": "Earth",
        "rcon.password": "hunter2",
        "motd": "Ho",
    }
    assert "hunter2" not in shown + desk.shown("server.properties.bak")
    assert os.name == "nt" or (desk.root / "server.properties.bak").stat().st_mode & 0o777 == 0o600
    assert "only for reading" in desk.fails(WRITE, path="server.properties.bak", content="")


SECRETS = [
    ("toml", "size = 1\n[db]\npassword = 'hunter2' # was: password = hunter2\n"),
    ("toml", 'size = 1\ndb = { user = "a", dbPass = "hunter2" }\nTOKENS = [\n"hunter2",\n]\n'),
    ("toml", 'size = 1\n"password" = """\nhunter2\nhunter2"""\n[credentials]\nlogin = "hunter2"\n'),
    ("toml", 'size = 1\nurl = "jdbc:mysql://root:hunter2@db/x?ssl=true&password=hunter2"\n'),
    ("toml", 'size = 1\nurl = "redis://:p@ss/hunter2@db"\nkey = "hunter2hunter2hunter2"\n'),
    ("json", '{"size": 1, "apiKey": "a\\"hunter2", "to": "https:\\/\\/x.org\\/webhooks\\/12\\/hunter2"}\n'),
    ("json5", "{size: 1, /* old\n botToken: 'hunter2' */ h: 'Bearer hunter2hunter2', 库密码: 'hunter2'}\n"),
    ("yml", "size: 1\nsecret: |\n  hunter2\n  hunter2\n# The password is hunter2\n# 密码：hunter2\n"),
    ("yml", "size: 1\nbase: &p hunter2\ndb:\n  password: *p\n  PASSWD:\n    hunter2\n    hunter2\n"),
    ("yml", "size: 1\ndiscord:\n  webhook-url: https://example.org/hunter2\nai: sk-hunter2hunter2hunter2\n"),
    ("properties", "size=1\ndb.password hunter2\\\n  hunter2\n#token=hunter2\nurl=x\\://a\\:hunter2@b\n"),
    (
        "cfg",
        'size=1\ndb {\n S:password=hunter2 # hunter2\n S:"API Key"=hunter2\n S:tokens <\n  hunter2\n >\n}\n',
    ),
    ("conf", 'size = 1\ncredentials {\n  login = "hunter2"\n}\nsecret = """\nhunter2\n"""\n'),
    ("yml", "size: 1\npassword: &hunter2\ntoken: !hunter2\nsecret: #hunter2\n"),
    ("yaml", "size: 1\n\npassword: #hunter2 hunter2\n\nprefix: -\n"),
    ("snbt", '{\nsize: 1\n# password: hunter2\ntokens: ["hunter2"]\ndb: { password: "hunter2" }\n}\n'),
    ("ini", "size = 1\n[credentials]\nlogin = hunter2\n"),
]


@pytest.mark.parametrize(("kind", "text"), SECRETS, ids=range(len(SECRETS)))
def test_a_secret_is_in_no_output_and_survives_both_kinds_of_write(desk, kind, text):
    name = desk.put(f"config/m.{kind}", text).name
    outputs = [desk.ok(READ, path=name), desk.ok(WRITE, path=name, key="size", value=7)]
    outputs.append(desk.ok(WRITE, path=name, content=desk.shown(name).replace("7", "8", 1)))
    assert (desk.root / "config" / name).read_bytes().decode() == text.replace("1", "8", 1)
    outputs += [desk.ok(READ, path=name + ".bak"), *(each.reason + each.detail for each in desk.questions)]
    for word in ("db", "password", "url", "secret", "base", "credentials", "e"):
        outputs += [desk.call(READ, path=name, key=word).text, desk.ok(READ, path=name, search=word)]
    assert "hunter2" not in "\n".join(outputs)
    assert "No line" in desk.ok(READ, path=name, search="hunter")


@pytest.mark.parametrize(("kind", "text"), SECRETS[:10], ids=range(10))
def test_a_broken_file_hides_its_secrets_too(desk, kind, text):
    name = desk.put(f"config/m.{kind}", text + "\n]}@ = : [\n").name
    result = desk.ok(READ, path=name)
    assert "not valid" in result and "hunter2" not in result


def test_ordinary_values_stay_visible(desk):
    text = "max_tokens: 500\nrequire-password: true\ntoken: ''\nbypass: all\ncompass: north\nkey: key.jump\n"
    text += (
        "passive-mobs: pig\nsecret_rooms:\n  block: stone\nsite: https://example.org/a@b\nrock_salt_ore: x"
    )
    desk.put("config/m.yml", text)
    assert desk.shown("m.yml") == text


SECRET_NAMES = """
    DBPASS mysqlpass MySQLPass requirepass masterauth REDIS_AUTH rconpw RCONPW passwort DbPasswort pAsSwOrD
    lobbypass failoverpass allow_pass intercompassword passwordhash dbpass2 smtppwd sentrydsn masterkey
    kennwort motdepasse mot_de_passe Contraseña contrasena senha wachtwoord hasło Lösenord salasana şifre
    ПАРОЛЬ 資料庫密碼 パスワード 비밀번호
"""
ORDINARY_NAMES = """
    bypass BYPASS adminbypass bypassPermission compass recoverycompass passive passengers passthrough
    trespass overpass battlepass author authors authme passport basalt enclave hotkey spawn
"""
LINES = {
    "toml": '"{}" = "{}"', "json": '{{"{}": "{}"}}', "json5": "{{{}: '{}'}}", "yml": "{}: {}",
    "properties": "{}={}", "cfg": "S:{}={}", "ini": "{} = {}", "snbt": '{{ {}: "{}" }}', "conf": "{} {}",
    "txt": "# {} {}", "yaml": "start: java -D{}={} -jar a.jar", "jsonc": '["redis-server --{} {}"]',
}  # fmt: skip


@pytest.mark.parametrize("kind", LINES)
def test_every_kind_of_name_for_a_password_is_hidden_and_words_that_resemble_one_are_not(desk, kind):
    def is_shown(name, value):
        desk.put(f"config/m.{kind}", LINES[kind].format(name, value) + "\n")
        return value in desk.ok(READ, path=f"m.{kind}")

    # In a comment, one capital begins a sentence.
    names = [name for name in SECRET_NAMES.split() if kind != "txt" or not name.istitle()]
    for value in ("hunter2", "918273"):
        assert [name for name in names if is_shown(name, value)] == []
        assert [name for name in ORDINARY_NAMES.split() if not is_shown(name, value)] == []


def test_a_redis_config_keeps_its_passwords_through_a_rewrite(desk):
    text = 'port 1\n# Password settings\nrequirepass "hunter2 hunter2"\n#masterauth hunter2\nauth mojang\n'
    path = desk.put("config/redis.conf", text)
    shown = desk.shown("redis.conf")
    assert "hunter2" not in shown and "# Password settings" in shown and "auth mojang" in shown
    desk.ok(WRITE, path="redis.conf", content=shown.replace("port 1", "port 2"))
    assert path.read_bytes().decode() == text.replace("port 1", "port 2")


def test_an_auth_table_and_a_battle_pass_can_be_read(desk):
    desk.put("plugins/A/BattlePass.yml", text := "auth:\n  timeout: 3000\n  kind: chat\nmap-pin: red")
    assert desk.shown("BattlePass.yml") == text


URL = 'url = "mysql://a:<hidden-2>@db"\n'


@pytest.mark.parametrize(
    "content",
    [
        'motd = "<hidden-1>"\npassword = "<hidden-1>"\n' + URL,
        'motd = "x"\n# <hidden-1>\npassword = "<hidden-1>"\n' + URL,
        'motd = "x"\ntoken = "<hidden-1>"\n' + URL,
        'password = "<hidden-1>"\nurl = "mysql a <hidden-2> db"\n',
        'password = "<hidden-1>"\nmotd = "mysql://a:<hidden-2>@db"\n',
        'motd = """\npassword = "<hidden-1>"\n"""\n' + URL,
        "[<hidden-1>]\n[<hidden-1>]\n",
        "a = {<hidden-2> = 1, <hidden-2> = 1}\n",
        'password = "<hidden-9>"\n' + URL,
        'password = "***"\n' + URL,
        URL,
    ],
    ids=range(11),
)
def test_a_secret_can_be_neither_moved_nor_lost(desk, content):
    path = desk.put(
        "config/m.toml", text := 'motd = "x"\npassword = "hunter2"\nurl = "mysql://a:hunter2@db"\n'
    )
    assert "hunter2" not in desk.fails(WRITE, path="m.toml", content=content)
    assert "hunter2" not in desk.fails(WRITE, path="m.toml", key="motd", value="<hidden-1>")
    assert path.read_bytes().decode() == text and not desk.questions


def test_yaml_cannot_be_made_to_tell_a_secret(desk):
    desk.put("config/m.yml", "password: hunter2\n")
    assert "hunter2" not in desk.fails(WRITE, path="m.yml", content="a: *<hidden-1>\n")
    result = desk.fails(WRITE, path="m.yml", content="password: &p <hidden-1>\nmotd: *p\n")
    assert "hunter2" not in result


def test_a_secret_is_kept_in_any_quotes_and_can_be_replaced(desk):
    path = desk.put("config/m.yml", "password: 'a\\b'\npin-code-password: 1234\nurl: x://a:hunter2@old\n")
    assert "1234" not in desk.shown("m.yml")
    desk.ok(WRITE, path="m.yml", content="a: 1\n" + desk.shown("m.yml").replace("'", '"'))
    desk.ok(WRITE, path="m.yml", key="url", value="x://<hidden-3>@new")
    assert b"password: 'a\\b'\n" in path.read_bytes() and b"x://a:hunter2@new" in path.read_bytes()
    desk.ok(WRITE, path="m.yml", key="password", value="swordfish")
    assert "+password: '<hidden-new>'" in desk.questions[-1].detail and b"swordfish" in path.read_bytes()


def test_a_secrets_name_cannot_keep_commands_from_the_owners_eyes(desk):
    desk.put("config/m.yml", "password: hunter2\n")
    desk.ok(WRITE, path="m.yml", content="password: <hidden-1>\ntoken-command: op Alex\n")
    assert "+token-command: op Alex" in desk.questions[0].detail and "hunter2" not in desk.questions[0].detail


def test_undo_takes_back_the_file_and_its_bak(desk):
    path = desk.put("config/m.toml", "a = 1\r\n")
    desk.ok(WRITE, path="m.toml", key="a", value=2)
    desk.ok("undo")
    assert path.read_bytes() == b"a = 1\r\n" and list(path.parent.iterdir()) == [path]


def test_a_right_guess_at_a_secret_is_answered_like_a_wrong_one(desk):
    desk.put("config/m.toml", 'password = "hunter2"\n')
    desk.approves, shown = False, desk.shown("server.properties")

    def answers(guess):
        return [
            desk.fails(WRITE, path="m.toml", key="password", value=guess),
            desk.fails(WRITE, path="server.properties", key="rcon.password", value=guess),
            desk.fails(WRITE, path="server.properties", content=shown.replace("<hidden-1>", guess)),
            desk.fails(WRITE, path="server.properties", content=f"{shown}\nrcon.password={guess}"),
        ]

    assert answers("hunter2") == answers("hunter3")


def test_a_plugin_with_very_many_files_hides_no_other_config(desk, monkeypatch):
    monkeypatch.setattr("gymcraft.assistant.safety.paths.MAX_FILES", 5)
    for name in [*(f"A/tiles/{number}.png" for number in range(9)), "B/config.yml"]:
        desk.put(f"plugins/{name}", "")
    assert "plugins/B/config.yml" in desk.ok("list_configs")


def test_a_packs_secret_cannot_be_moved_to_where_a_command_reads_it(desk):
    path = "data/t/function/a.mcfunction"
    desk.ok("write_datapack_file", path=path, content="# token=hunter2hunter2\nsay a")
    assert "hunter2" not in desk.ok("list_datapack", path=path)
    moved = 'data modify storage a:b c set value "token=<hidden-1>"'
    assert "must stay" in desk.fails("write_datapack_file", path=path, content=moved)
    desk.ok("write_datapack_file", path=path, content="say b\n# token=<hidden-1>")
