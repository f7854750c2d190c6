import dataclasses
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.desk import Desk
from support.undoing import CHEST, World, approving, batch

from gymcraft.assistant.job import Asker
from gymcraft.assistant.undo.files import change_file
from gymcraft.remote.data_packs import reload
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
from gymcraft.sandbox import Sandbox

SAMPLES = Path(__file__).parents[2] / "samples"
ODD = "﻿name = 村庄\r\n".encode("utf-16-le")


@pytest.fixture
def offline(tmp_path):
    """A server's folder with no server."""
    (tmp_path / "server/config").mkdir(parents=True)
    (tmp_path / "server/server.properties").write_text("level-name=world\n")
    (tmp_path / "server/config/a.toml").write_bytes(ODD)
    return Desk(connect(GameFolder(tmp_path / "server")), tmp_path / "desk")


def tree(desk):
    return {path: path.is_file() and path.read_bytes() for path in desk.game.folder.root.rglob("*")}


def write(desk, name, data, job=None, **options):
    change_file(job or desk.job(), desk.game.folder.root / name, data, **options)


def test_files_come_back_byte_for_byte_a_request_at_a_time(offline):
    trees, job = [tree(offline)], offline.job()
    write(offline, "config/a.toml", b"1", job)
    write(offline, "world/datapacks/p/data/x/function/f.mcfunction", b"say 1", job, reloads=True)
    write(offline, "world/datapacks/p/pack.mcmeta", b"", job)
    write(offline, "config/a.toml", b"2", job)
    trees.append(tree(offline))
    write(offline, "config/a.toml", None)
    assert "restored config/a.toml" in offline.ok("undo") and tree(offline) == trees[1]
    assert "Run /reload" in offline.ok("undo") and tree(offline) == trees[0]
    assert offline.ok("undo") == "There is nothing to undo."


def test_a_file_that_was_changed_since_is_kept(offline):
    write(offline, "config/a.toml", b"ours")
    (offline.game.folder.root / "config/a.toml").write_bytes(b"the owner's")
    answer = offline.ok("undo")
    [kept] = offline.folder.glob("undo/kept/*")
    assert kept.read_bytes() == b"the owner's" and str(kept) in answer
    assert (offline.game.folder.root / "config/a.toml").read_bytes() == ODD


def test_a_write_that_fails_leaves_no_entry(offline):
    with pytest.raises(OSError):
        write(offline, "config/a.toml/b.toml", b"1")
    assert offline.ok("undo") == "There is nothing to undo."


@pytest.mark.skipif(os.name != "posix", reason="needs permissions and links")
def test_the_history_is_private_and_follows_no_new_link(offline, tmp_path):
    config = offline.game.folder.root / "config"
    (config / "a.toml").chmod(0o640)
    write(offline, "config/a.toml", None)
    assert not [path for path in offline.folder.rglob("*") if path.stat().st_mode & 0o077]
    config.rename(tmp_path / "elsewhere")
    config.symlink_to(tmp_path / "elsewhere")
    assert "link" in offline.fails("undo") and not list(config.iterdir())
    config.unlink()
    offline.ok("undo")
    assert (config / "a.toml").stat().st_mode & 0o777 == 0o640


def test_players_undo_their_own_and_the_owner_anybodys(offline):
    for name in ("Alex", "Steve", "Kai"):
        offline.asker = Asker("game", name)
        write(offline, f"config/{name}", b"", dataclasses.replace(offline.job(), request=f"for {name}\ud800"))
    offline.asker = Asker("game", "alex")
    assert "Steve" not in offline.ok("undo", action="list") and "for Alex" in offline.ok("undo")
    assert offline.ok("undo") == "There is nothing to undo."
    offline.asker = Asker("game", "Steve", is_guest=True)
    assert "operators" in offline.fails("undo")
    offline.asker = Asker("mcp", "Steve")
    assert "for Kai" in offline.ok("undo")
    assert {path.name for path in offline.game.folder.root.glob("config/*")} == {"a.toml", "Steve"}


def test_only_so_many_requests_are_kept(offline):
    offline.set(undo={"keep_requests": 2})
    for number in range(5):
        write(offline, "config/a.toml", b"%d" % number)
    assert len(list(offline.folder.rglob("*.blob"))) == 2
    assert [offline.ok("undo")[:5] for _ in range(3)] == ["Undid", "Undid", "There"]
    assert (offline.game.folder.root / "config/a.toml").read_bytes() == b"2"


def test_threads_and_processes_lose_no_entry(offline):
    start, root = tree(offline), offline.game.folder.root
    script = f"""
import sys; sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from pathlib import Path
from support.desk import Desk
from gymcraft.assistant.undo.files import change_file
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.remote.game import connect
desk = Desk(connect(GameFolder(Path(sys.argv[1]))), Path(sys.argv[2]))
print(flush=True)
for n in range(10): change_file(desk.job(), Path(sys.argv[1], "config", f"other{{n}}"), b"")
"""
    command = [sys.executable, "-c", script, root, offline.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as other, ThreadPoolExecutor(3) as pool:
        other.stdout.readline()
        list(pool.map(lambda n: write(offline, f"config/{n}", b""), range(10)))
    assert all(offline.ok("undo").startswith("Undid") for _ in range(20)) and tree(offline) == start


@pytest.mark.parametrize(
    ("damage", "cause"), [(("}]}", ""), "is damaged"), (('"format":2', '"format":3'), "has format 3")]
)
def test_a_request_that_cannot_be_read_is_kept_and_holds_up_no_later_one(offline, damage, cause):
    write(offline, "config/a.toml", b"1")
    [file] = offline.folder.glob("undo/*.json")
    file.write_text(text := file.read_text("utf-8").replace(*damage), "utf-8")
    write(offline, "config/a.toml", b"2")
    assert offline.ok("undo").startswith("Undid")
    assert f"{file} {cause}" in offline.fails("undo")
    assert file.read_text("utf-8") == text and len(list(offline.folder.glob("undo/*.blob"))) == 1


def test_the_request_that_changed_something_last_is_undone_first(offline):
    slow, quick = (dataclasses.replace(offline.job(), request=name) for name in ("slow", "quick"))
    for name, job in (("1", slow), ("2", quick), ("3", slow)):
        write(offline, f"config/{name}", b"", job)
    assert '"slow"' in offline.ok("undo") and '"quick"' in offline.ok("undo")
    assert not [path for path in offline.folder.glob("undo/*") if path.suffix != ".lock"]


def test_requests_with_nothing_undoable_take_no_place(desk):
    desk.set(undo={"keep_requests": 3})
    batch(
        desk, "give @s stick", "setblock 0 80 0 stone", "give @s egg", job=approving(desk, request="a stone")
    )
    for _ in range(5):
        assert "not undoable" in batch(desk, "time set day")
    [_, line] = desk.ok("undo", action="list").splitlines()
    assert line.startswith('1. "a stone"') and line.endswith("not undoable: give @s stick; give @s egg")
    desk.ok("undo")
    assert World(desk)[0, 80, 0] == "air"


def test_a_chosen_request_is_previewed_undone_and_redone(any_desk):
    desk, worlds = any_desk, [World(any_desk)]
    for x, words in ((20, "一座塔"), (24, "a wall")):
        batch(
            desk,
            f"fill {x} 80 20 {x} 82 20 bricks",
            f"setblock {x} 83 20 {CHEST}",
            job=approving(desk, request=words),
        )
        worlds.append(World(desk))
    assert '2. "一座塔"' in desk.ok("undo", action="list")
    preview = desk.ok("undo", action="preview", request=2)
    assert "一座塔" in preview and "Put back 4 block(s) from 20 80 20 to 20 83 20: 4 air" in preview
    assert worlds[2].changes_to(World(desk)) == {}
    assert "no request 3" in desk.fails("undo", request=3)
    assert 'Undid "一座塔"' in desk.ok("undo", request=2)
    assert set(worlds[0].changes_to(World(desk))) == set(worlds[1].changes_to(worlds[2]))
    desk.ok("undo")
    assert worlds[0].changes_to(World(desk)) == {}
    assert 'Redid "a wall"' in desk.ok("undo", action="redo") and "一座塔" in desk.ok("undo", action="redo")
    assert worlds[2].changes_to(World(desk)) == {} and not desk.questions
    assert desk.ok("undo", action="redo") == "There is nothing to redo."
    assert "一座塔" in desk.ok("undo") and "a wall" in desk.ok("undo")
    assert worlds[0].changes_to(World(desk)) == {}


def test_files_are_redone(offline):
    trees, job = [tree(offline)], offline.job()
    write(offline, "config/a.toml", b"1", job)
    write(offline, "config/new/b.toml", b"2", job)
    trees.append(tree(offline))
    for _ in range(2):
        offline.ok("undo")
        assert tree(offline) == trees[0]
        offline.ok("undo", action="redo")
        assert tree(offline) == trees[1]


def test_undoing_a_file_that_a_later_request_changed_too_asks(offline):
    for data in (b"1", b"2"):
        write(offline, "config/a.toml", data)
    offline.fails("undo", request=2)
    assert "a later request has changed config/a.toml" in offline.questions[0].reason
    assert (offline.game.folder.root / "config/a.toml").read_bytes() == b"2"


def test_forgetting_asks(offline):
    write(offline, "config/a.toml", b"1")
    offline.fails("undo", action="forget")
    assert "could then never be undone" in offline.questions[0].reason and "1. " in offline.ok(
        "undo", action="list"
    )
    offline.approves = True
    offline.ok("undo", action="forget")
    assert offline.ok("undo") == "There is nothing to undo."
    assert (offline.game.folder.root / "config/a.toml").read_bytes() == b"1"


@pytest.mark.parametrize("has_checksum", [True, False])
def test_a_truncated_copy_overwrites_nothing(offline, has_checksum):
    """Format 1 has no checksums."""
    config = offline.game.folder.root / "config/b.toml"
    config.write_bytes(b"speed = 1\nrange = 20\n")
    offline.approves = True
    offline.ok("write_mod_config", path="config/b.toml", key="speed", value=2)
    [blob], [request] = offline.folder.glob("undo/*.blob"), offline.folder.glob("undo/*.json")
    blob.write_bytes(blob.read_bytes()[:12])
    if not has_checksum:
        request.write_bytes(re.sub(rb'"checksum":"\w*",', b"", request.read_bytes()))
    start = tree(offline)
    assert "is damaged" in offline.fails("undo") and tree(offline) == start


@pytest.mark.parametrize("any_desk", ["paper-1.21.1", "forge-1.20.1"], indirect=True)
def test_an_undo_asks_before_it_reloads_plugins_or_mods(any_desk):
    write(any_desk, "world/datapacks/p/notes.txt", b"", reloads=True)
    any_desk.fails("undo")
    assert "recipes" in any_desk.questions[0].reason and any_desk.stand_in.reloads == 0
    assert (any_desk.box.folder / "world/datapacks/p/notes.txt").exists()


def test_a_data_pack_is_unloaded(desk):
    job = desk.job()
    write(desk, "world/datapacks/p/pack.mcmeta", b'{"pack":{"pack_format":48,"description":""}}', job)
    write(desk, "world/datapacks/p/data/p/function/f.mcfunction", b"say 1", job, reloads=True)
    reload(desk.game.commands)
    assert desk.box.run("function p:f").ok
    assert "reloaded" in desk.ok("undo") and not desk.box.run("function p:f").ok


def test_batches_at_once_are_kept_apart(desk):
    jobs = {x: dataclasses.replace(desk.job(), asker=Asker("game", f"P{x}")) for x in range(3)}
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda x: batch(desk, f"setblock {x} 80 0 stone", job=jobs[x]), jobs))
    desk.ok("undo", job=approving(desk, jobs[1]))
    world = World(desk)
    assert [world[x, 80, 0] for x in jobs] == ["stone", "air", "stone"]


def test_undo_outlasts_restarts_of_both_programs(tmp_path):
    for is_first in (True, False):
        with Sandbox(tmp_path / "server", port=0, seed=1, size=64, realtime=False) as box:
            desk = Desk(connect(GameFolder(box.folder)), tmp_path / "desk", box)
            if is_first:
                start = World(desk)
                batch(desk, "fill ~-4 ~-3 ~-4 ~4 ~-1 ~4 glass")
            else:
                assert "Restored 243" in desk.ok("undo") and start.changes_to(World(desk)) == {}
            desk.game.close()


@pytest.mark.parametrize("sample", ["undo-v1", "undo-v2"])
def test_the_sample_of_each_format_is_undone(desk, sample):
    """In it a chest at 0 80 0 became glass, config/a.toml went from `old` to `new`, and a stick was given."""
    shutil.copytree(SAMPLES / sample, desk.folder / "undo")
    desk.box.run(f"setblock 0 80 0 {CHEST}")
    start = World(desk)
    desk.box.run("setblock 0 80 0 glass")
    (desk.box.folder / "config/a.toml").write_bytes(b"new")
    assert "Not undoable: give @s stick" in desk.ok("undo")
    assert start.changes_to(World(desk)) == {} and (desk.box.folder / "config/a.toml").read_bytes() == b"old"


@pytest.mark.parametrize("number", [1, 2])
def test_format_1_keeps_a_chest_that_was_placed_in_its_columns(desk, number):
    """While each of two setblocks ran, absolute at 20 80 20 and relative at -20 80 20, somebody put a chest
    45 blocks below it."""
    shutil.copytree(SAMPLES / "undo-v1-columns", desk.folder / "undo")
    x = 20 if number == 2 else -20
    desk.box.run(f"setblock {x} 35 20 {CHEST}")
    start = World(desk)
    desk.box.run(f"setblock {x} 80 20 bricks")
    assert "Restored 1 block" in desk.ok("undo", request=number)
    assert start.changes_to(World(desk)) == {}


def test_format_1_takes_back_a_whole_village(desk):
    shutil.copytree(SAMPLES / "undo-v1-village", desk.folder / "undo")
    start = World(desk)
    desk.box.run("place structure village_plains -14 64 14")
    assert len(start.changes_to(World(desk))) > 300
    desk.ok("undo")
    desk.box.step(10)  # its leaves all have distance 1, until they look for their logs
    assert start.changes_to(World(desk)) == {}
