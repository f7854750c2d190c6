import gzip
import json
import os

import pytest
from support.command_trees import tree_of
from support.game_data import sample

from gymcraft.formats import nbt
from gymcraft.remote.detection import parse_version_reply
from gymcraft.remote.dialect import dialect_of
from gymcraft.remote.folder.game_folder import GameFolder, Operator
from gymcraft.remote.game import connect
from gymcraft.util.errors import BadInputError, GymCraftError


def level(name, number, *brands):
    facts = {"Version": {"Name": name}, "DataVersion": number, "ServerBrands": list(brands)}
    return gzip.compress(nbt.dumps({"Data": facts}))


def laid_out(root, files):
    """Each file is newer than the one before."""
    for age, (name, data) in enumerate(files.items()):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        os.utime(root / name, (1e9 + age, 1e9 + age))
    return root


def found(root):
    dialect = connect(GameFolder(root)).dialect
    return dialect.version, dialect.flavour


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize(
    "name", ["vanilla-26.1.2", "vanilla-1.21.1", "paper-26.1.2", "paper-1.20.1", "forge-1.20.1"]
)
def test_a_server_is_known_by_its_folder_or_by_rcon_alone(serve, name, alone):
    front, server = serve(name, alone)
    assert f"{server.dialect.flavour}-{server.dialect.version}" == name
    assert front.logins == alone


@pytest.mark.parametrize(
    ("name", "more", "version"),
    [("forge-1.20.1", "random tick", "1.20.4"), ("forge-1.20.1", "random tick transfer", "1.20.6"),
     ("paper-1.21.1", "rotate", "1.21.3")],
)  # fmt: skip
def test_versions_in_between_are_told_by_what_they_add(serve, name, more, version):
    front, server = serve(name, alone=True)
    answer = front.answer
    front.answer = lambda command: "/usage" if command.split()[-1] in more.split() else answer(command)
    assert server.dialect.version == version


def test_fabric_is_known_by_its_packs_and_a_mods_command_does_not_mislead(serve):
    front, server = serve("vanilla-1.20.1", alone=True)
    replies = {
        "help tick": "/tick rate",
        "datapack list enabled": "[vanilla (built-in)], [fabric (Fabric mod)]",
    }
    answer = front.answer
    front.answer = lambda command: replies.get(command) or answer(command)
    assert (server.dialect.version, server.dialect.flavour) == ("1.20.1", "fabric")


@pytest.mark.parametrize(
    "name", ["fabric-1.20.1", "forge-1.20.1", "paper-1.20.4", "paper-1.21.10", "vanilla-1.21.3"]
)
def test_real_logs_tell_their_server_and_win_over_an_older_save(tmp_path, name):
    log = sample(f"logs/{name}.log").read_bytes()
    files = {
        "server.properties": "",
        "logs/latest.log": log,
        "world/level.dat": level("1.20.2", 3578, "forge"),
    }
    assert found(laid_out(tmp_path, files)) == tuple(name.split("-"))[::-1]


def test_level_dat_tells_after_a_rotation_and_chat_does_not(tmp_path):
    files = {
        "server.properties": "level-name=世界",
        "logs/latest.log": "[00:00:01] [Server thread/INFO]: <A> Starting minecraft server version 26.2\n",
        "世界/level.dat": b"\x1f damaged",
        "世界/level.dat_old": level("1.21.4", 4189, "vanilla", "Purpur"),
    }
    assert found(laid_out(tmp_path, files)) == ("1.21.4", "paper")


def test_a_snapshot_takes_the_nearest_row(tmp_path):
    log = "[15:25:22] [Server thread/INFO]: Starting minecraft server version 26.1 Snapshot 1\n"
    server = laid_out(tmp_path, {"server.properties": "", "logs/latest.log": log})
    assert connect(GameFolder(server)).dialect.clocks
    laid_out(server, {"world/level.dat": level("24w21a", 3946)})
    assert connect(GameFolder(server)).dialect.pack_format == (48, 0)
    assert dialect_of("27.1").pack_format == dialect_of("next", data_version=9999).pack_format == (121, 0)
    assert dialect_of("1.20").pack_format == (15, 0)
    for bad in (("1.19.4",), ("1.12.2", "forge", 1343), ("latest",), ("1.21.1", "bedrock")):
        with pytest.raises(BadInputError):
            dialect_of(*bad)


def test_a_later_version_states_its_own_pack_format(serve):
    front, server = serve("vanilla-26.1.2")
    server.folder.log.unlink()
    laid_out(server.folder.world, {"level.dat": level("27.2", 6000, "vanilla")})
    answer = front.answer
    front.answer = lambda command: answer(command).replace("26.1.2", "27.2").replace("101.1", "150.2")
    assert (server.dialect.version, server.dialect.pack_format) == ("27.2", (150, 2))


def test_a_real_reply_to_version():
    reply = json.loads(sample("command-outputs.jsonl").read_text(encoding="utf-8").split("\n")[9])["output"]
    dialect = parse_version_reply(reply, "vanilla")
    assert (dialect.version, dialect.data_version, dialect.pack_format) == ("1.21.10", 4556, (88, 0))


@pytest.mark.parametrize("version", ["1.20.1", "1.21.1", "26.1.2"])
def test_the_table_has_the_games_commands(version):
    assert dialect_of(version).commands == set(tree_of(version).root["children"])


PRISM = '{"components": [{"uid": "net.minecraft", "version": "1.21.1"}, {"uid": "net.neoforged"}]}'
ISOLATED = '{"id": "pack", "clientVersion": "1.20.1", "libraries": [{"name": "net.minecraftforge:forge:47"}]}'


@pytest.mark.parametrize(
    ("files", "save", "expected"),
    [
        (
            {"saves/a/level.dat": "", "options.txt": "", "server.properties": ""},
            "saves/b",
            ("26.2", "fabric"),
        ),
        ({"mmc-pack.json": PRISM}, "minecraft/saves/b", ("1.21.1", "neoforge")),
        ({"mmc-pack.json": PRISM}, ".minecraft/saves/b", ("1.21.1", "neoforge")),
        (
            {"saves/a/level.dat": "", "versions/pack/pack.json": ISOLATED},
            "versions/pack/saves/b",
            ("1.20.1", "forge"),
        ),
    ],
)
def test_a_clients_folder(tmp_path, files, save, expected):
    folder = GameFolder(laid_out(tmp_path, {**files, f"{save}/level.dat": level("26.2", 4903, "fabric")}))
    assert folder.is_client and folder.world == tmp_path / save and folder.root == folder.world.parents[1]
    assert found(tmp_path) == expected


def test_a_new_instance_says_what_it_lacks(tmp_path):
    folder = GameFolder(laid_out(tmp_path, {"options.txt": ""}))
    with pytest.raises(BadInputError, match="no save"):
        _ = folder.world
    with pytest.raises(GymCraftError, match=r"game\.version"):
        found(tmp_path)
    assert connect(folder, version="1.21.5").dialect.equipment_key


@pytest.mark.parametrize(
    ("file", "given", "cause"),
    [("a.txt", "b", "not a folder"), ("a.txt", "a.txt", "not a folder"), ("a.txt", "", "not Minecraft's"),
     ("world/level.dat", "world", "is a world"), ("eula.txt", "", "start the server once")],
)  # fmt: skip
def test_a_wrong_folder_is_named(tmp_path, file, given, cause):
    with pytest.raises(BadInputError, match=cause):
        GameFolder(laid_out(tmp_path, {file: ""}) / given)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_ordinary_files_read_like_clean_ones(tmp_path, encoding):
    ops = '[\r\n{"name": "Steve", "uuid": "AB", "level": 4}, 2, {"name": "A", "uuid": "", "level": "4"}]'
    files = {"server.properties": "level-name=我的世界\r\nrcon.password=a\\:b\r\n", "ops.json": ops}
    folder = GameFolder(laid_out(tmp_path, {name: text.encode(encoding) for name, text in files.items()}))
    assert (folder.world.name, folder.properties()["rcon.password"]) == ("我的世界", "a:b")
    assert folder.operators() == [Operator("Steve", "ab", 4)]


def test_broken_files_are_named(tmp_path):
    folder = GameFolder(laid_out(tmp_path, {"server.properties": r"rcon.password=\uhunter2"}))
    assert folder.operators() == []
    with pytest.raises(BadInputError, match=r"server\.properties") as caught:
        folder.properties()
    assert "hunt" not in str(caught.value)
    for text in ("[{", "{}", "[" * 100_000):
        laid_out(tmp_path, {"ops.json": text})
        with pytest.raises(BadInputError, match=r"ops\.json"):
            folder.operators()
