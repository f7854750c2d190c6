import json
import shutil
import zipfile

import pytest
from support.desk import Desk
from support.game_data import sample

from gymcraft.assistant.job import Asker
from gymcraft.assistant.packs.layout import example_for, folder_for, mcmeta_for
from gymcraft.assistant.packs.loading import problems_in
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.folder.log import LogTail
from gymcraft.remote.game import connect

WRITE = "write_datapack_file"
HELLO = "data/a/function/hello.mcfunction"


def client(tmp_path, version="1.21.1"):
    """A client's instance with one save."""
    save = tmp_path / "instance" / "saves" / "新的世界"
    (save / "datapacks").mkdir(parents=True)
    (save / "level.dat").touch()
    desk = Desk(connect(GameFolder(tmp_path / "instance"), version=version), tmp_path / "desk")
    desk.packs = save / "datapacks"
    return desk


@pytest.fixture
def solo(tmp_path):
    return client(tmp_path)


def files_of(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_example_brings_lightning_for_a_stick_each_time_and_never_for_a_hand(desk):
    assert "no error" in desk.ok(WRITE, files=example_for(desk.game.dialect))
    assert not desk.questions and [command for command, _ in desk.audited].count("reload") == 1
    box, alex = desk.box, desk.box.join("Alex")

    def strikes():
        box.run("kill @e[type=!player]")
        box.step(25)
        box.run("tp Alex 20.5 64 20.5")
        box.run("fill 18 63 18 22 63 24 stone")
        box.run("fill 18 64 18 22 67 24 air")
        box.run("summon zombie 20.5 64 22.5")
        alex.look_at(20.5, 65, 22.5)
        assert alex.hit()
        return box.run("execute if entity @e[type=lightning_bolt]").ok

    assert not strikes()
    box.run("give Alex stick")
    alex.hold("stick")
    assert strikes() and strikes()


def test_a_pack_is_written_for_the_version_and_loaded_on_every_server(any_desk):
    dialect = any_desk.game.dialect
    any_desk.approves = dialect.flavour != "vanilla"
    result = any_desk.ok(WRITE, path="data\\a\\functions\\hello.mcfunction", content="\ufeffsay 你好\r\n")
    pack = any_desk.game.folder.world / "datapacks" / "gymcraft"
    path = f"data/a/{folder_for(dialect, 'function')}/hello.mcfunction"
    assert (pack / path).read_bytes() == "say 你好\n".encode()
    assert (pack / "pack.mcmeta").read_text(encoding="utf-8") == mcmeta_for(dialect)
    assert path in result and ("renamed" in result) == dialect.singular_folders
    assert any_desk.box.run("function a:hello").ok


def test_load_errors_come_back_on_every_server(any_desk):
    any_desk.approves = True
    result = any_desk.fails(WRITE, path=HELLO, content="say fine\ngive @s no_such_item")
    assert "Failed to load function a:hello" in result and "line 2" in result
    assert "no error" in any_desk.ok(WRITE, path=HELLO, content="say fine")


def test_errors_of_other_packs_are_left_out_and_a_disabled_pack_is_enabled(desk):
    other = desk.game.folder.world / "datapacks" / "other"
    (other / "data/b/function").mkdir(parents=True)
    (other / "pack.mcmeta").write_text('{"pack": {"pack_format": 48, "description": ""}}', encoding="utf-8")
    (other / "data/b/function/x.mcfunction").write_text("nonsense", encoding="utf-8")
    desk.approves = True
    assert "b:x" not in desk.ok(WRITE, path=HELLO, content="say 1")
    for name in ("gymcraft", "other"):
        assert desk.box.run(f'datapack disable "file/{name}"').ok
    desk.ok(WRITE, path=HELLO, content="say 2")
    assert desk.box.run("function a:hello").ok
    assert "The pack is off" in desk.ok(
        WRITE, pack="other", path="data/b/function/x.mcfunction", content="say"
    )
    desk.ok(WRITE, path=HELLO, delete=True)
    assert not desk.box.run("function a:hello").ok
    tag = {"values": ["a:gone"]}
    assert "minecraft:load" in desk.fails(WRITE, path="data/minecraft/tags/functions/load.json", content=tag)


@pytest.mark.parametrize(
    "head",
    [
        "[15:57:29] [Worker-Main-5/ERROR]: ",
        "[05Jan2025 20:47:30.987] [Worker-Main-2/ERROR] [net.minecraft.game.ServerFunctionLibrary/]: ",
    ],
)
def test_an_error_of_many_lines_becomes_one_without_the_stack(tmp_path, head):
    cause = "java.lang.IllegalArgumentException: Whilst parsing command on line 2: Unknown item at position 8"
    lines = [
        f"{head}Failed to load function a:b",
        f"java.util.concurrent.CompletionException: {cause}",
        "\tat java.base/java.util.concurrent.CompletableFuture.encodeThrowable(Unknown Source) ~[?:?]",
        f"Caused by: {cause}",
        "\tat TRANSFORMER/minecraft@1.21.1/net.minecraft.Functions.lambda$reload$3(Functions.java:92)",
        "\t... 6 more",
        "[15:57:30] [Server thread/INFO]: <Alex> Failed to load function a:c",
    ]
    (log := tmp_path / "latest.log").touch()
    tail = LogTail(log)
    log.write_bytes("\r\n".join([*lines, ""]).encode())
    told = "Failed to load function a:b Whilst parsing command on line 2: Unknown item at position 8"
    assert problems_in(tail.read()) == [("ERROR", told)]


@pytest.mark.parametrize(
    ("version", "folder", "formats", "entity", "items"),
    [
        ("1.20.1", "advancements", {"pack_format": 15}, "type", list),
        ("1.20.6", "advancements", {"pack_format": 41}, "type", str),
        ("1.21.1", "advancement", {"pack_format": 48}, "type", str),
        ("26.1.2", "advancement", {"min_format": [101, 1], "max_format": 101}, "type", str),
        ("26.2", "advancement", {"min_format": [107, 1], "max_format": 107}, "entity_type", str),
        ("26.3", "advancement", {"min_format": [121, 0], "max_format": 121}, "entity_type", str),
    ],
)  # fmt: skip
def test_the_example_has_each_versions_shape(tmp_path, version, folder, formats, entity, items):
    desk = client(tmp_path, version)
    desk.approves = version == "26.3"
    assert f"data/wand/{folder}/hit.json" in desk.ok("list_datapack")
    result = desk.ok(WRITE, files=example_for(desk.game.dialect))
    assert "/reload" in result and "新的世界" in result and "renamed" not in result
    facts = json.loads((desk.packs / "gymcraft/pack.mcmeta").read_bytes())["pack"]
    assert {key: value for key, value in facts.items() if key != "description"} == formats
    advancement = json.loads((desk.packs / f"gymcraft/data/wand/{folder}/hit.json").read_bytes())
    tests = advancement["criteria"]["hit"]["conditions"]
    if version == "26.3":
        assert {test["type"] for test in tests.values()} == {"minecraft:entity_properties"}
        tests = {name: test["predicate"] for name, test in tests.items()}
    assert tests["entity"] == {entity: "minecraft:zombie"}
    assert type(tests["player"]["equipment"]["mainhand"]["items"]) is items


def test_a_models_mcmeta_gives_only_the_description(solo):
    mcmeta = {"pack": {"pack_format": 4, "description": "魔杖"}, "overlays": {"entries": []}}
    solo.ok(WRITE, pack="My Wand", path="My Wand/pack.mcmeta", content=mcmeta)
    solo.ok(WRITE, pack="my wand", path=HELLO, content="say 1")
    written = json.loads((solo.packs / "My Wand/pack.mcmeta").read_bytes())
    assert list(written) == ["pack"] and written["pack"]["pack_format"] == 48
    assert written["pack"]["description"].startswith("魔杖\n") and not solo.questions


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"path": "../../x.json"}, "leaves its folder"),
        ({"path": "data/a/function/../../../../x.mcfunction"}, "leaves its folder"),
        ({"pack": ".."}, "leaves its folder"),
        ({"pack": "a/b"}, "no slash"),
        ({"pack": 'a" b'}, "plain file name"),
        ({"pack": "x.zip"}, "zip"),
        ({"path": "data/a/function/nul.mcfunction"}, "plain file name"),
        ({"path": "data/A/function/x.mcfunction"}, "a-z"),
        ({"path": "data/a/function/闪电.mcfunction"}, "a-z"),
        ({"path": "hello.mcfunction"}, "data/NAMESPACE"),
        ({"path": "data/a/function/x.json"}, "end in .mcfunction"),
        ({"path": "data/a/recipe/x.sh"}, "end in .json"),
        ({"path": "data/a/structures/x.nbt"}, "binary"),
        ({"path": "data/a/recipe/x.json", "content": '{\n"a": 1,}'}, "line 2"),
        ({"path": "data/a/recipe/x.json", "content": "[NaN]"}, "finite"),
        ({"path": "data/a/recipe/x.json", "content": "[" * 100_000}, "nested"),
        ({"content": "#" * 300_000}, "256 KiB"),
        ({"content": "say \ud800"}, "content"),
        ({"content": None}, "takes path and content"),
        ({"delete": True}, "takes path and content"),
        ({"files": {HELLO.replace("function/", "functions/"): "say 2"}}, "twice"),
        ({"files": {f"data/a/function/{n}.mcfunction": "" for n in range(50)}}, "at most 50"),
    ],
    ids=lambda each: ascii(each)[:50],
)
def test_bad_input_writes_nothing(solo, arguments, cause):
    solo.approves = True
    assert cause in solo.fails(WRITE, **{"path": HELLO, "content": "say 1", **arguments})
    assert not list(solo.packs.iterdir())


def test_a_harmful_file_waits_and_a_no_writes_none_of_the_files(solo):
    files = {HELLO: "say hi", "data/a/function/bad.mcfunction": "op Alex"}
    solo.fails(WRITE, files=files)
    assert "+op Alex" in solo.questions[0].detail and not list(solo.packs.iterdir())
    solo.approves = True
    solo.ok(WRITE, files=files)
    assert len(solo.questions) == 2 and len(files_of(solo.packs)) == 3


@pytest.mark.parametrize("order", [1, -1])
def test_files_that_do_harm_only_together_wait_too(solo, order):
    files = [("data/a/function/die.mcfunction", "kill @s"), (HELLO, "execute as @e run function a:die")]
    solo.fails(WRITE, files=dict(files[::order]))
    assert solo.questions and not files_of(solo.packs)


def test_anothers_pack_is_changed_only_with_approval(solo):
    (solo.packs / "theirs/data/a/functions").mkdir(parents=True)
    (old := solo.packs / "theirs/data/a/functions/old.mcfunction").write_bytes(b"say old\n")
    solo.fails(WRITE, pack="theirs", path="pack.mcmeta", content=mcmeta_for(solo.game.dialect))
    solo.fails(WRITE, pack="theirs", path="data/a/function/old.mcfunction", delete=True)
    assert "-say old" in solo.questions[1].detail and len(files_of(solo.packs)) == 1
    solo.approves = True
    solo.ok(WRITE, pack="theirs", path="data/a/functions/old.mcfunction", delete=True)
    assert not old.exists()


def test_links_are_not_followed(solo, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "x.json").write_bytes(b"{}")
    solo.ok(WRITE, path=HELLO, content="say 1")
    try:
        (solo.packs / "linked").symlink_to(outside)
        (solo.packs / "gymcraft/data/a/recipe").symlink_to(outside)
    except OSError:
        pytest.skip("this user may not make links")
    assert "link" in solo.fails(WRITE, pack="linked", path=HELLO, content="say 1")
    assert "link" in solo.fails(WRITE, path="data/a/recipe/x.json", content="[]")
    solo.fails("list_datapack", path="data/a/recipe/x.json")
    listing = solo.fails("list_datapack")
    assert "gymcraft/data/a/recipe is a link" in listing
    assert "x.json" not in listing and files_of(outside) == {"x.json"}


def test_a_token_in_a_pack_is_hidden_and_survives(solo):
    solo.ok(WRITE, path=HELLO, content="# https://example.org/?token=hunter2\nsay 1")
    shown = solo.ok("list_datapack", path=HELLO).partition("\n")[2]
    assert "hunter2" not in shown
    solo.fails(WRITE, path=HELLO, content="say <hidden-1>")
    solo.ok(WRITE, path=HELLO, content=shown.replace("say 1", "say 2"))
    assert (solo.packs / "gymcraft" / HELLO).read_bytes().endswith(b"token=hunter2\nsay 2\n")


def test_zips_are_listed_and_read_within_limits(solo):
    with zipfile.ZipFile(solo.packs / "Z.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("pack.mcmeta", '{"pack": {"pack_format": 9, "description": [{"text": "Zed"}]}}')
        archive.writestr(HELLO, "say 你好".encode("gbk"))
        archive.writestr("data/a/recipe/big.json", " " * 5_000_000)
    (solo.packs / "broken.zip").write_bytes(b"no")
    listing = solo.ok("list_datapack")
    assert "Z.zip: format 9, 3 file(s), Zed" in listing and "broken or encrypted" in listing
    assert "say 你好" in solo.ok("list_datapack", pack="z", path=HELLO)
    assert "limit" in solo.fails("list_datapack", pack="Z.zip", path="data/a/recipe/big.json")
    assert "hello" in solo.fails("list_datapack", pack="Z.zip", path="data/a/function/helo.mcfunction")
    assert "zip" in solo.fails(WRITE, pack="Z", path=HELLO, content="say 1")


def test_the_sample_packs(solo):
    shutil.copytree(sample("datapacks"), solo.packs, dirs_exist_ok=True)
    listing = solo.ok("list_datapack")
    assert "Dragon Elytra: format 6, 5 file(s), Ender dragons drop elytra" in listing
    assert "bundle: format 15, 3 file(s), dataPack.bundle.description" in listing
    assert "minecart_improvements: format 101.1 to 101, 1 file(s)" in listing
    files = solo.ok("list_datapack", pack="dragon elytra")
    assert (files.count("/advancements/"), files.count("/loot_tables/")) == (3, 1)
    assert "rabbit_hide" in solo.ok("list_datapack", pack="bundle", path="data/minecraft/recipe/bundle.json")


def test_rcon_alone_and_guests(rented_desk, solo):
    assert "folder" in rented_desk.fails(WRITE, path=HELLO, content="say 1")
    assert "folder" in rented_desk.fails("list_datapack")
    assert "advancement revoke" in rented_desk.ok("list_datapack", example=True)
    solo.asker = Asker("game", "Alex", is_guest=True)
    assert "operators" in solo.fails("list_datapack") and "operators" in solo.fails(
        WRITE, path=HELLO, content=""
    )


def test_a_server_that_is_down_keeps_the_file_and_says_so(desk):
    desk.box.close()
    assert "Wrote" in desk.fails(WRITE, path=HELLO, content="say 1")
    assert HELLO in desk.ok("list_datapack")


def test_undo_takes_a_call_back_and_reloads(desk):
    desk.ok(WRITE, files={HELLO: "say 1", "data/a/function/more.mcfunction": "say 2"})
    desk.ok("undo")
    assert not files_of(desk.game.folder.world / "datapacks") and not desk.box.run("function a:hello").ok


def test_a_reload_that_fails_as_a_whole_gives_the_logs_reason(desk, monkeypatch):
    def reload(command):
        if command != "reload":
            return change(command)
        with desk.game.folder.log.open("ab") as log:
            log.write(b"[12:00:00] [Server thread/WARN]: Failed to execute reload\n")
            log.write(b"java.lang.IllegalStateException: Missing tag\n")
        return "Reload failed; keeping old data"

    change = desk.game.commands.change
    monkeypatch.setattr(desk.game.commands, "change", reload)
    assert "Failed to execute reload Missing tag" in desk.fails(WRITE, path=HELLO, content="say 1")


def test_an_instance_with_no_save_has_configs_but_no_packs(solo):
    shutil.rmtree(solo.packs.parent)
    solo.approves = True
    solo.ok("write_mod_config", path="config/a.toml", content="a = 1")
    assert "config/a.toml" in solo.ok("list_configs")
    assert "no save" in solo.fails(WRITE, path=HELLO, content="say 1")


def test_a_packs_recipes_go_and_come_as_it_is_switched_whatever_was_saved(desk):
    recipe = {"type": "crafting_shapeless", "ingredients": [{"item": "egg"}], "result": {"id": "torch"}}
    desk.ok(WRITE, path="data/a/recipe/torch.json", content=json.dumps(recipe))
    for switch in ("disable", "enable"):
        desk.game.saver.save()
        assert desk.box.run(f'datapack {switch} "file/gymcraft"').ok
        assert ("egg" in desk.ok("get_recipe", item="torch")) == (switch == "enable")
