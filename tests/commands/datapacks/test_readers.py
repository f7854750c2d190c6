"""The sandbox, the judge, the recipe index and the pack tools see the same files in a pack."""

import zipfile

import pytest
from support.console import Table
from support.modpacks import Modpack, game, mix, no_client, recipes, zipped  # noqa: F401
from support.packs import faults, write_pack

from gymcraft.assistant.safety.needs_approval import question_about_commands
from gymcraft.assistant.safety.pack_files import PackFiles, UnreadableError
from gymcraft.formats.commands.syntax import parse_command

FILES = {"function/f": "say hello", "recipe/r": mix("minecraft:torch", {"item": "minecraft:egg"})}
FUNCTION = "data/t/function/f.mcfunction"


@pytest.fixture
def desk(tmp_path):
    desk = Modpack(tmp_path)
    desk.game_jar(game("1.21.1"))
    desk.choose_packs()
    desk.world = desk.root / "world"
    return desk


def move_and_link(path, target):
    path.rename(target)
    try:
        path.symlink_to(target, target.is_dir())
    except OSError:
        pytest.skip("this user may not make links")


def reason_to_ask(desk, command):
    question = question_about_commands(desk.job(), [parse_command(command)])
    return question.reason if question else ""


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("p", "outside"),
        ("p", "world/datapacks/renamed"),
        ("p.zip", "outside.zip"),
        ("p/pack.mcmeta", "outside"),
        ("p/data/t/function", "outside"),
        (f"p/{FUNCTION}", "outside"),
        (f"p/{FUNCTION}", "world/datapacks/p/inside.txt"),
        ("p/.git/hook", "outside"),
    ],
)
def test_all_refuse_a_pack_with_a_link_and_name_the_link(desk, link, target):
    name = link.partition("/")[0]
    write_pack(desk.world, FILES, name)
    if ".git" in link:
        desk.put(f"world/datapacks/{link}", b"")
    assert f"file/{name} " in Table(desk.world)("datapack list enabled")
    assert not reason_to_ask(desk, "function t:f")
    assert "egg" in desk.recipe("torch") and "Note" not in desk.recipe("torch")
    assert "say hello" in desk.ok("list_datapack", pack=name, path=FUNCTION)

    move_and_link(desk.world / "datapacks" / link, desk.root / target)

    table = Table(desk.world)
    assert f"file/{name} " not in table("datapack list enabled")
    assert any(f"{link} is a link" in line for line in faults(table))
    assert f"{link} in the data packs is a link" in reason_to_ask(desk, "function t:f")
    assert f"{link} (a link" in desk.recipe("torch")
    assert ("egg" in desk.recipe("torch")) == target.endswith("renamed")  # which is a pack of its own
    assert f"{link} is a link" in desk.ok("list_datapack")
    assert "is a link" in desk.fails("list_datapack", pack=name, path=FUNCTION)
    desk.approves = True
    assert "is a link" in desk.fails("write_datapack_file", pack=name, path=FUNCTION, content="say new")


def test_the_judge_asks_about_a_link_whose_target_it_cannot_see(desk):
    write_pack(desk.world, FILES)
    move_and_link(write_pack(desk.world, {}, "other.zip"), desk.root / "gone.zip")
    (desk.root / "gone.zip").unlink()
    assert "other.zip in the data packs is a link" in reason_to_ask(desk, "function t:f")


def test_a_mod_and_the_kubejs_folder_may_be_links(desk):
    move_and_link(desk.mod("m", recipes(a=mix("torch", "egg"))), desk.root / "shared-mod")
    desk.put("kubejs/data/k/recipe/b.json", mix("torch", "apple"))
    move_and_link(desk.root / "kubejs", desk.root / "shared-scripts")
    assert "egg" in desk.recipe("torch") and "apple" in desk.recipe("torch")


def test_the_judge_sees_a_zips_file_with_backslashes_as_the_sandbox_does(desk):
    write_pack(desk.world, FILES, "a")
    with zipfile.ZipFile(write_pack(desk.world, {}, "b.zip"), "a") as archive:
        archive.writestr(FUNCTION.replace("/", "\\"), "op Alex")
    assert "`op Alex`" in reason_to_ask(desk, "function t:f")


def test_the_judge_asks_about_a_function_that_a_zip_has_twice(desk):
    pack = write_pack(desk.world, {"function/f": "op Alex", "function/g": "say hello"}, "p.zip")
    with zipfile.ZipFile(pack, "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr(FUNCTION, "say hello")
    desk.put("world/datapacks/download.zip", b"no zip")
    assert "cannot be read" in reason_to_ask(desk, "function t:f")
    assert not reason_to_ask(desk, "function t:g")


def test_every_copy_of_a_structure_is_given(desk):
    write_pack(desk.world, {"structure/huts/a.nbt": b"\0one", "minecraft:structure/b.nbt": b"b"}, "a")
    write_pack(desk.world, {"structures/huts/a.nbt": b"\0two", "structure/big.nbt": bytes(2 << 20)}, "b.zip")
    desk.put("world/datapacks/a/overlay/data/t/structure/huts/a.nbt", b"three")
    with PackFiles(desk.game.folder) as files:
        assert sorted(files.structures("t:huts/a")) == [b"\0one", b"\0two", b"three"]
        assert files.structures("b") == [b"b"]
        assert files.structures("t:absent") == []
        with pytest.raises(UnreadableError, match="large_file"):
            files.structures("t:big")
    with PackFiles(None) as files, pytest.raises(UnreadableError, match="without_folder"):
        files.structures("t:huts/a")
